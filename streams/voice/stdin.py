"""Standard input as a stream of bytes."""

from __future__ import annotations

import asyncio
import errno
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from reactivex import Observable, abc
from reactivex.disposable import Disposable

READ_SIZE = 4096
_RETRY = 0.1


def stdin_bytes(loop: asyncio.AbstractEventLoop) -> Observable[bytes]:
    """What is piped, redirected or typed in, on `loop`'s thread, a line a turn at most.

    A daemon thread does the reading: it is the one way that serves pipes, files and terminals
    on every system, and it never holds up the exit. It reads on only when the loop has taken
    the last line, so a large file waits on disk.
    """

    def subscribe(
        observer: abc.ObserverBase[bytes], _scheduler: abc.SchedulerBase | None = None
    ) -> abc.DisposableBase:
        stopped = threading.Event()
        turn = threading.Semaphore()

        def hand_over(deliver: Callable[[], None]) -> None:
            turn.acquire()
            loop.call_soon_threadsafe(turn.release)
            loop.call_soon_threadsafe(deliver)

        def pump() -> None:
            try:
                try:
                    for chunk in _read(stopped):
                        for line in chunk.splitlines(keepends=True):
                            hand_over(partial(observer.on_next, line))
                except (OSError, ValueError) as error:
                    hand_over(partial(observer.on_error, error))
                else:
                    hand_over(observer.on_completed)
            except RuntimeError:
                return  # The loop has closed.

        threading.Thread(target=pump, name="stdin", daemon=True).start()
        return Disposable(stopped.set)

    return Observable(subscribe)


def _read(stopped: threading.Event) -> Iterator[bytes]:
    # The raw file takes no lock that the interpreter needs at exit, and gives UTF-8 from a
    # Windows console.
    raw: Any = getattr(getattr(sys.stdin, "buffer", None), "raw", None)
    if sys.platform != "win32":
        # Reading the terminal from a background job then fails, where it would stop the process.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN})
    while raw is not None and not stopped.is_set():
        try:
            chunk = raw.read(READ_SIZE)
        except OSError as error:
            if error.errno == errno.EBADF:
                return  # nohup leaves stdin open for writing only.
            if error.errno != errno.EIO or not raw.isatty():
                raise
            chunk = None
        if chunk is None:
            stopped.wait(_RETRY)
        elif chunk:
            yield chunk
        else:
            return

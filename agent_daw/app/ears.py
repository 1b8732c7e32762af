"""Speech from stdin and the socket, whose senders cannot be told to try again."""

from __future__ import annotations

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from loguru import logger
from reactivex import Subject
from reactivex import operators as ops

from agent_daw.app.instrument import Instrument
from streams.events import Draft, Heard, Say
from streams.voice import stdin_bytes, transcribe, voice_socket

MAX_UNSAVED = 100_000
RETRY_SECONDS = 1


@asynccontextmanager
async def listening(
    instrument: Instrument, folder: Path, voice_format: str | None
) -> AsyncIterator[None]:
    """Words that the journal cannot take wait in memory. At the end, drafts become final."""
    unsaved: deque[Heard] = deque(maxlen=MAX_UNSAVED)
    aio = asyncio.get_running_loop()

    def save() -> None:
        with suppress(OSError):
            while unsaved:
                instrument.hear(unsaved[0])
                unsaved.popleft()
        if unsaved:
            aio.call_later(RETRY_SECONDS, save)

    def hear(speech: Draft | Heard | Say) -> None:
        if isinstance(speech, Say):
            logger.warning("{}", speech.text)
            instrument.loop.put(speech)
        elif isinstance(speech, Draft) or instrument.loop.state.muted:
            instrument.hear(speech)
        else:
            unsaved.append(speech)
            if len(unsaved) == 1:
                save()

    closing: Subject[None] = Subject()
    piped = stdin_bytes(aio).pipe(ops.take_until(closing), transcribe(voice_format))
    piped.subscribe(hear, scheduler=instrument.loop.time)
    try:
        async with voice_socket(folder / "voice.sock", hear, voice_format):
            yield
    finally:
        closing.on_next(None)
        save()
        if unsaved:
            logger.error("The journal could not take these words, so they are printed on stdout.")
            print(*(ascii(speech.text) for speech in unsaved), sep="\n")

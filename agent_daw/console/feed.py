"""The newest snapshot, serialised once for every open tab."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from agent_daw.console.guard import report

PERIOD = 1 / 30
_LONG = ("passages", "thoughts", "list", "takes", "flight")
_encode = json.JSONEncoder(separators=(",", ":")).encode


class Feed:
    """Holds one snapshot and no queue: a slow tab skips to the newest."""

    def __init__(
        self, snapshot: Callable[[], Mapping[str, object]], lull: Callable[[], float]
    ) -> None:
        self.latest = b""
        self._snapshot, self._lull = snapshot, lull
        self._parts: dict[str, tuple[object, str]] = {}
        self._loop = asyncio.get_running_loop()
        self._watchers: set[asyncio.Event] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._rested = 0.0

    def changed(self, _: object = None) -> None:
        if self._watchers and not self._timer:
            self._timer = self._loop.call_at(self._rested, self._await_lull)

    def _await_lull(self) -> None:
        self._timer = self._loop.call_later(self._lull(), self._publish)

    def encoded(self) -> bytes:
        """The snapshot as JSON. A long part that is the same object as last time is not redone."""
        short, long = {}, []
        for name, value in self._snapshot().items():
            if isinstance(value, list | dict) and name in _LONG:
                if self._parts.get(name, (None,))[0] is not value:
                    self._parts[name] = value, f"{_encode(name)}:{_encode(value)},"
                long.append(self._parts[name][1])
            else:
                short[name] = value
        return f"{{{''.join(long)}{_encode(short)[1:]}".encode()

    @contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """Give an event that is set whenever `latest` is new to this watcher."""
        fresh = asyncio.Event()
        self._watchers.add(fresh)
        if self.latest:
            fresh.set()
        self.changed()
        try:
            yield fresh
        finally:
            self._watchers.remove(fresh)
            if not self._watchers:
                self.latest = b""

    def _publish(self) -> None:
        self._timer = None
        if not self._watchers:
            return
        self._rested = self._loop.time() + PERIOD
        try:
            latest = self.encoded()
        except Exception as error:
            latest = json.dumps({"type": "error", "error": report(error)}).encode()
        if latest != self.latest:
            self.latest = latest
            for fresh in self._watchers:
                fresh.set()

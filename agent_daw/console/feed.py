"""The newest snapshot, serialised once for every open tab."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from agent_daw.console.guard import report

SETTLE = 0.004
"""Seconds from a change to its snapshot, so that the call that caused it leaves first."""
PERIOD = 1 / 30


class Feed:
    """Holds one snapshot and no queue: a slow tab skips to the newest."""

    def __init__(self, snapshot: Callable[[], Mapping[str, object]]) -> None:
        self.latest = b""
        self._snapshot = snapshot
        self._loop = asyncio.get_running_loop()
        self._watchers: set[asyncio.Event] = set()
        self._timer: asyncio.TimerHandle | None = None
        self._rested = 0.0

    def changed(self, _: object = None) -> None:
        if self._watchers and not self._timer:
            due = max(self._loop.time() + SETTLE, self._rested)
            self._timer = self._loop.call_at(due, self._publish)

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
            latest = json.dumps(self._snapshot(), separators=(",", ":")).encode()
        except Exception as error:
            latest = json.dumps({"type": "error", "error": report(error)}).encode()
        if latest != self.latest:
            self.latest = latest
            for fresh in self._watchers:
                fresh.set()

"""Sound in, words out: detection on this thread, recognition and delivery on one each."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterable

from loguru import logger

from agent_daw.listen.audio import Samples
from agent_daw.listen.courier import Courier
from agent_daw.listen.phrases import Phrases

_BACKLOG = 64


def relay(
    sound: Iterable[Samples],
    phrases: Phrases,
    recognise: Callable[[Samples], str],
    courier: Courier,
) -> None:
    """Hand `courier` the words in `sound`. However it ends, what was said so far is transcribed."""
    backlog: queue.Queue[Samples | None] = queue.Queue(_BACKLOG)

    def transcribe() -> None:
        while (phrase := backlog.get()) is not None:
            words = ""
            try:
                words = recognise(phrase)
            except Exception as error:  # One phrase must not end the listening.
                logger.error("A phrase could not be transcribed: {}", error)
            courier.deliver(words)

    def submit(finished: list[Samples]) -> None:
        for phrase in finished:
            # Recognition takes a while, and the player may have unmuted by its end.
            if not courier.muted:
                courier.expect()
                backlog.put(phrase)

    worker = threading.Thread(target=transcribe, name="recogniser", daemon=True)
    worker.start()
    speaking = False
    try:
        for block in sound:
            submit(phrases.feed(block))
            if phrases.speaking and not speaking:
                courier.expect()
            elif speaking and not phrases.speaking:
                courier.deliver("")
            speaking = phrases.speaking
    finally:
        submit(phrases.flush())
        if speaking:
            courier.deliver("")
        backlog.put(None)
        worker.join()

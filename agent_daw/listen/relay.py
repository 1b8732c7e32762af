"""Sound in, words out: detection on this thread, recognition and delivery on one each."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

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
    """Hand `courier` the words in `sound`. However it ends, what was said so far is transcribed.

    An interrupt after the sound has ended gives up on the phrases that still wait.
    """
    worker = ThreadPoolExecutor(1, "recogniser")
    room = threading.Semaphore(_BACKLOG)

    def transcribe(phrase: Samples) -> None:
        words = ""
        try:
            words = recognise(phrase)
        except Exception as error:  # One phrase must not end the listening.
            logger.error("A phrase could not be transcribed: {}", error)
        courier.deliver(words)
        room.release()

    def submit(finished: list[Samples]) -> None:
        for phrase in finished:
            # Recognition takes a while, and the player may have unmuted by its end.
            if not courier.muted:
                room.acquire()
                courier.expect()
                worker.submit(transcribe, phrase)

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
        try:
            submit(phrases.flush())
            if speaking:
                courier.deliver("")
            worker.submit(lambda: None).result()
        finally:
            worker.shutdown(cancel_futures=True)

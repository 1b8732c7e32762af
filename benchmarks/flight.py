"""What an utterance and a picture of the flight cost in CPU time, on the monologues repeated."""

import time
from itertools import cycle, islice
from pathlib import Path

from agent_daw.flight.fold import Flight
from agent_daw.flight.inputs import Spoken
from agent_daw.flight.report import markdown
from agent_daw.flight.transcript import read_transcript
from benchmarks.figure import Figure, median

MONOLOGUES = Path(__file__).parent.parent / "tests" / "flight" / "monologues"
PICTURE_MS = {1_000: 200, 10_000: 2_000}


def figures(quick: bool):
    """Each picture is the median of three, with its Markdown."""
    texts = [s.text for path in sorted(MONOLOGUES.glob("*.txt")) for s in read_transcript(path)]
    flight, costs = Flight(), []
    for number, text in enumerate(islice(cycle(texts), 1_000 if quick else 10_000), 1):
        start = time.process_time()
        flight.add(Spoken(number, text, 5.0 * number))
        costs.append(time.process_time() - start)
        if most := PICTURE_MS.get(number):
            took = median(_drawn(flight) for _ in range(3))
            yield Figure(f"The flight's picture after {number:,} utterances", took, "ms", most=most)
    yield Figure("An utterance added to the flight, median", median(costs), "ms", most=2)


def _drawn(flight: Flight) -> float:
    start = time.process_time()
    markdown(flight.picture())
    return time.process_time() - start

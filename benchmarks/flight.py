"""What an utterance and a picture cost, on the monologues or other transcripts, repeated.

python benchmarks/flight.py [TRANSCRIPT ...]
"""

import json
import statistics
import sys
import time
from itertools import cycle, islice
from pathlib import Path

from agent_daw.flight.fold import Flight
from agent_daw.flight.inputs import Spoken
from agent_daw.flight.report import markdown
from agent_daw.flight.transcript import read_transcript

MONOLOGUES = Path(__file__).parent.parent / "tests" / "flight" / "monologues"


def measure(texts: list[str]) -> dict[str, float]:
    """Milliseconds of CPU time. Each picture is the median of three, with its Markdown."""
    flight, costs, figures = Flight(), [], {}
    for number, text in enumerate(islice(cycle(texts), 10_000), 1):
        start = time.process_time()
        flight.add(Spoken(number, text, 5.0 * number))
        costs.append(time.process_time() - start)
        if number in (1_000, 10_000):
            figures[f"picture_after_{number}_ms"] = statistics.median(_drawn(flight) for _ in "123")
    figures["utterance_median_ms"] = statistics.median(costs)
    return {name: round(seconds * 1000, 2) for name, seconds in figures.items()}


def _drawn(flight: Flight) -> float:
    start = time.process_time()
    markdown(flight.picture())
    return time.process_time() - start


if __name__ == "__main__":
    paths = sys.argv[1:] or sorted(MONOLOGUES.glob("*.txt"))
    print(json.dumps(measure([said.text for path in paths for said in read_transcript(path)])))

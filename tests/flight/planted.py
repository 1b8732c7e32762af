"""Score the picture of each monologue against the items planted in it.

python tests/flight/planted.py billing bakery thesis
"""

import json
import sys
from pathlib import Path

from agent_daw.flight.fold import Flight
from agent_daw.flight.inputs import Spoken

FOLDER = Path(__file__).parent / "monologues"


def lines(name):
    return (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()


def fly(texts):
    return Flight(Spoken(number, text) for number, text in enumerate(texts, 1))


def score(name, texts=None):
    """The planted items found, those missed, and what is shown that was not planted.

    A shown item is right when its text holds the words of a planted one under the same heading.
    Each planted item excuses one shown item, and whole lists count, not only their heads.
    """
    picture = fly(texts or lines(name)).picture()
    found, missed, wrong = [], [], []
    for heading, planted in json.loads((FOLDER / f"{name}.json").read_bytes()).items():
        shown = [item.text for item in picture.items[heading]]
        for keys in planted:
            match = next((t for t in shown if any(k.lower() in t.lower() for k in keys)), None)
            if match:
                shown.remove(match)
            (found if match else missed).append((heading, match or keys[0]))
        wrong += [(heading, text) for text in shown]
    return found, missed, wrong


if __name__ == "__main__":
    for name in sys.argv[1:]:
        found, missed, wrong = score(name)
        print(f"{name}: {len(found)} of {len(found + missed)} planted, {len(found + wrong)} shown")
        for verdict, items in (("missed", missed), ("wrong", wrong)):
            for heading, text in items:
                print(f"  {verdict:7}{heading:19}{text}")

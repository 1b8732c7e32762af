"""The operators for composing. `docs/operators.md` has their plain cases."""

from itertools import pairwise

import pytest
import reactivex as rx

from agent_daw import Hit, Release, Tick, Touch, Utterance, euclid, keyword, on_beat, touches
from agent_daw.testing import marbles

PADS = {"a": Hit(1), "b": Hit(2), "A": Release(1), "B": Release(2)}
KINDS = {"t": Touch("tap", Hit(1)), "u": Touch("tap", Hit(2))}
KINDS |= {"d": Touch("double", Hit(1)), "l": Touch("long", Hit(1))}


@pytest.mark.parametrize(
    ("hits", "releases", "out"),
    [
        ("-a-a-a------", "--A-A-A-----", "---d---t----"),
        ("-a-a--------", "--A-------A-", "---d--------"),
        ("-a-b--------", "--A-B-------", "---t-u------"),
        ("-a----------", "----A-------", "----t-------"),
        ("-a|---------", "----------A-", "-----l------\n out      -----|------"),
        ("-a#---------", "------------", "--#---------"),
    ],
    ids=["three", "double held", "two pads", "slow tap", "ends", "fails"],
)
def test_each_hit_is_part_of_one_touch(hits, releases, out):
    marbles(
        f" hits     {hits}\n releases {releases}\n out      {out}",
        lambda hits, releases: hits.pipe(touches(releases)),
        PADS | KINDS,
    )


@pytest.mark.parametrize("steps", range(1, 17))
def test_euclid_spreads_its_pulses_as_evenly_as_can_be(steps):
    for pulses in range(1, steps + 1):
        ticks = rx.from_iterable(map(Tick, range(steps + 1)))
        at = [tick.n for tick in ticks.pipe(euclid(pulses, steps, 1 / 24)).to_list().run()]
        gaps = [b - a for a, b in pairwise(at)]
        assert at[0] == 0 and len(gaps) == pulses and max(gaps) - min(gaps) <= 1


def test_on_beat_parks_at_stop_and_passes_while_stopped():
    marbles(
        """
        play  x---------x----------
        stop  ----x----------------
        hits  --a---b--------------
        out   ------b-----------a--
        """,
        lambda hits, clock: hits.pipe(on_beat(clock, 3)),
    )


def test_keywords_are_whole_words_in_any_script():
    said = {"a": "DON’T ship—it!", "b": "friendship item", "c": "请记下来吧", "d": "ship"}
    marbles(
        "voice -abcd\nout   -a-c-",
        lambda voice: voice.pipe(keyword("don't ship it", "记下来")),
        {marble: Utterance(text) for marble, text in said.items()},
    )


@pytest.mark.parametrize(
    "make",
    [lambda: euclid(9, 8), lambda: euclid(1, 0), lambda: on_beat(None, 5), lambda: keyword("?")],
)
def test_a_pattern_that_cannot_play_is_refused_when_it_is_made(make):
    with pytest.raises(ValueError, match="takes"):
        make()

import contextlib
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_daw import WORDS, Call, Light, plays
from agent_daw.testing import MarbleError, call, marbles, play
from agent_daw.testing.diagram import parse


def picture(test, *args, **how):
    with pytest.raises(AssertionError) as failure:
        test(*args, **how)
    return str(failure.value)


def test_a_failure_draws_both_rows_and_points_at_the_first_difference():
    diagram = """
        grid   |...|...|
        voice  a--------
        pad1   -x-------
        calls  -T-------
    """
    assert picture(play, diagram, {"a": "Hello.", "T": call("thought")}) == textwrap.dedent("""\
        The marbles differ. A column is 6 ticks, 125 ms at 120 BPM.

        grid            |...|...|
        voice           a--------
        pad1            -x-------
        expected calls  -T-------
        actual calls    ----T----
                         ^

        T = call('thought')""")


def test_a_value_that_was_not_expected_is_spelled_out():
    said = picture(marbles, "hits -ab\nout  -ab", lambda hits: hits.map(lambda hit: hit * 2))
    assert "actual out    -?*" in said and "? = 'aa'\n* = 'bb'" in said


def test_two_things_in_one_column_are_not_one():
    said = picture(marbles, "hits -a\nout  -a", lambda hits: hits.merge(hits))
    assert said.count("actual out    -a") == 2


def test_a_call_that_never_came_is_explained():
    assert "still waiting for words" in picture(play, "pad1  -x-\ncalls -T-", {"T": "thought"})
    assert "Nothing is on this pad" in picture(
        play, "pad16 -x-\ncalls -T-", {"T": "health"}, bank=8
    )


def test_a_behaviour_that_raises_fails_its_test_with_the_line():
    @plays(bank=1, pad=1)
    def faulty(s):
        return s.hits.map(lambda hit: Call("thought", {"thought": WORDS}, quantize=hit.nothing))

    with pytest.raises(
        RuntimeError, match=r"faulty failed at test_kit.py, line \d+: AttributeError"
    ):
        play("pad1 -x-", behaviours=[faulty])
    with pytest.raises(TypeError, match="@plays"):
        play("pad1 -x-", behaviours=[faulty.play])


def test_pads_tap_hold_and_press():
    @plays(bank=1, pad=1)
    def hand(s):
        hits = s.hits.map(lambda hit: Light("red" if hit.velocity > 110 else "green"))
        return hits.merge(
            s.pressure.map(lambda _: Light("blue")), s.releases.map(lambda _: Light(None))
        )

    play(
        """
        pad1    -9--x==5=--   a hard tap, then a hold with pressure
        lights  -r--g--b-_-
        lights  -_---------
        """,
        {"r": "red", "g": "green", "b": "blue"},
        behaviours=[hand],
    )


@pytest.mark.parametrize(
    ("diagram", "complaint"),
    [
        ("", "from 1 to"),
        ("pad1 " + "-" * 10_001, "from 1 to"),
        ("pad1 -x -x", "no spaces"),
        ("pad1 -x  -x-", "no spaces"),
        ("pad1 -x-\ncalls -T-", "same column"),
        ("grid |..|", "not on a beat"),
        ("cals -T-", 'Did you mean "calls"?'),
        ("pad17 -x-", "No row is called"),
        ("encoder -x-", "means nothing"),
        ("strip -²-", "means nothing"),
    ],
)
def test_a_bad_diagram_says_what_is_wrong(diagram, complaint):
    with pytest.raises(MarbleError, match=complaint):
        play(diagram)


def test_rows_and_parameters_must_match():
    with pytest.raises(MarbleError, match='needs a row called "out"'):
        marbles("hits -a", lambda hits: hits)
    with pytest.raises(MarbleError, match='no parameter called "hitz"'):
        marbles("hits -a\nhitz -a\nout  -a", lambda hits: hits)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text() | st.text("grid play-.|x\n\t"))
def test_any_text_is_a_diagram_or_a_marble_error(text):
    with contextlib.suppress(MarbleError):
        assert all(row.marbles in text for row in parse(text, 6, 120).rows)


NAMES = [
    "pad1",
    "pad5",
    "voice",
    "encoder",
    "strip",
    "shift",
    "play",
    "calls",
    "says",
    "lights",
    "words",
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(NAMES), st.text("----=x09<>²", min_size=1, max_size=8))))
def test_any_diagram_plays_or_fails_in_the_kits_own_words(rows):
    try:
        play("\n".join(f"{name:<8}{drawn}" for name, drawn in rows))
    except MarbleError:
        pass
    except AssertionError as failure:
        assert "The marbles differ" in str(failure)

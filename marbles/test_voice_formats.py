"""When words become final. A column is half a second.

In the speech row a small letter is a draft, a capital is final, and `_` withdraws the draft.
"""

import pytest

from streams.events import Draft, Heard
from tests.voice.playback import WHISPER_WIPE, WIPE, play

COLUMN = 0.5


def check(printed, speech, chunks, words, voice_format=None):
    """`chunks` and `words` give the letters of the two rows their text. `|` ends the pipe."""
    printed, speech = printed.strip(), speech.strip()
    chunks = {"|": "", **chunks}
    script = [(n * COLUMN, chunks[mark]) for n, mark in enumerate(printed) if mark != "-"]
    words = {"_": "", **words}
    expected = [
        (n * COLUMN, (Heard if mark.isupper() else Draft)(words[mark.lower()]))
        for n, mark in enumerate(speech)
        if mark != "-"
    ]
    assert play(script, voice_format, end="|" in printed) == expected


def test_a_line_is_final_at_once():
    check(
        " -a--b--",
        " -A--B--",
        {"a": "one\n", "b": "two\r\n"},
        {"a": "one", "b": "two"},
    )


def test_words_with_no_newline_are_final_after_the_quiet():
    check(
        " -a-b------c----",
        " -a-b--B---c--C-",
        {"a": "yes", "b": " yes", "c": " yes please"},
        {"a": "yes", "b": "yes yes", "c": "yes please"},
    )


def test_a_late_newline_repeats_nothing():
    check(
        " -a-----n-",
        " -a--A----",
        {"a": "one", "n": "\n"},
        {"a": "one"},
    )


def test_the_end_of_the_pipe_flushes_the_draft():
    check(
        " -a|",
        " -aA",
        {"a": "half a thought"},
        {"a": "half a thought"},
    )


@pytest.mark.parametrize(
    ("layout", "voice_format"), [("{}\n", "hear"), (WIPE + "{}", None), ("\r{}", None)]
)
def test_a_restatement_gives_only_what_is_new(layout, voice_format):
    check(
        " -a-b-----c-d----",
        " -a-b--B--c-d--D-",
        {
            "a": layout.format("Let's"),
            "b": layout.format("Let's right"),
            "c": layout.format("Let's write the"),
            "d": layout.format("Let's write the intro."),
        },
        {"a": "Let's", "b": "Let's right", "c": "the", "d": "the intro."},
        voice_format,
    )


def test_a_revision_of_final_words_alone_is_silent():
    check(
        " -a-----b-----|",
        " -a--A---------",
        {"a": "call the plumber\n", "b": "Call the plumber.\n"},
        {"a": "call the plumber"},
        "hear",
    )


def test_a_transcript_that_starts_afresh_is_new_speech():
    check(
        " -a-----b-c----",
        " -a--A--b-c--C-",
        {"a": "I think we should go\n", "b": "I\n", "c": "I want pizza\n"},
        {"a": "I think we should go", "b": "I", "c": "I want pizza"},
        "hear",
    )


def test_redrawing_the_same_words_is_quiet():
    check(
        " -aaaaaaaa",
        " -a--A----",
        {"a": WIPE + "all done"},
        {"a": "all done"},
    )


def test_whisper_stream_gets_its_next_redraw_three_seconds_later():
    check(
        " -a-----b-",
        " -a-----B-",
        {"a": WHISPER_WIPE + " So the base", "b": WHISPER_WIPE + " So the bass line is late.\n"},
        {"a": "So the base", "b": "So the bass line is late."},
    )


def test_whisper_stream_that_misses_its_redraw_is_final_and_not_repeated():
    check(
        " -a-----------b-",
        " -a--------A--B-",
        {"a": WHISPER_WIPE + " So the base", "b": WHISPER_WIPE + " So the bass line is late.\n"},
        {"a": "So the base", "b": "line is late."},
    )


def test_a_sound_tag_withdraws_the_words_it_replaces():
    check(
        " -a-----b-",
        " -a-----_-",
        {"a": WHISPER_WIPE + " Thank you", "b": WHISPER_WIPE + " [BLANK_AUDIO]\n"},
        {"a": "Thank you"},
    )


def test_a_partial_waits_for_its_mark():
    check(
        " -a--------b-",
        " -a--------B-",
        {"a": '{"partial": "we should cash"}\n', "b": '{"text": "we should cache it"}\n'},
        {"a": "we should cash", "b": "we should cache it"},
    )


def test_a_stalled_partial_goes_off_show_and_is_never_final_by_itself():
    check(
        " -a---a-------------------a---b-",
        " -a-------------------_-------B-",
        {"a": '{"partial": "we should"}\n', "b": '{"text": "we could"}\n'},
        {"a": "we should", "b": "we could"},
    )


def test_an_empty_final_withdraws_the_partial():
    check(
        " -a-b-|",
        " -a-_--",
        {"a": '{"partial": "the"}\n', "b": '{"text": ""}\n'},
        {"a": "the"},
    )


@pytest.mark.parametrize(
    ("head", "tail"),
    [
        ('{\n  "text" : "go', ' on"\n}\n'),
        ("[00:00:01.000 --> 00:0", "0:02.000]  go on\n"),
        ("[Start spea", "king]\ngo on\n"),
    ],
)
def test_a_pipe_that_stalls_in_mid_format_waits(head, tail):
    check(
        " -a--------b-",
        " ----------B-",
        {"a": head, "b": tail},
        {"b": "go on"},
    )


@pytest.mark.parametrize("line", ["{\n", '{"we said\tso"\n', '{"name": 1}'])
def test_dictation_that_opens_like_json_comes_after_the_quiet(line):
    [(at, event)] = play([(0, line)], end=False)
    assert event == Heard(line.strip())
    assert at <= 1.5

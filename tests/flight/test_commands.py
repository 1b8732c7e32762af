import random

import pytest

from agent_daw.flight.commands import spoken_command


@pytest.mark.parametrize(
    ("speech", "command", "before"),
    [
        ("Okay, where are we?", "where_are_we", ""),
        ("okay so where are we", "where_are_we", ""),
        ("Alright. So, um, where are we now?", "where_are_we", ""),
        (" WHERE ARE WE\r\n", "where_are_we", ""),
        ("That covers billing. Where are we?", "where_are_we", "That covers billing."),
        ("land it.", "land_it", ""),
        ("OK, let’s land it!", "land_it", ""),
        ("Is that all? Yes. Land it, please.", "land_it", "Is that all?"),
        ("ship on friday\nland it", "land_it", "ship on friday"),
        ("word " * 100 + "end. Land it.", "land_it", "word " * 100 + "end."),
    ],
)
def test_a_whole_sentence_that_ends_the_speech_is_a_command(speech, command, before):
    assert spoken_command(speech) == (command, before)


@pytest.mark.parametrize(
    "speech",
    [
        "",
        "where are we storing that",
        "Where are we going with this?",
        "we need to land it",
        "We need to... land it.",
        "If the tests pass, land it.",
        "Don't land it.",
        "Land it. No, wait, one more thing.",
        "I keep asking myself where are we",
        "island it",
        "land items",
    ],
)
def test_the_phrases_inside_a_sentence_are_only_words(speech):
    assert spoken_command(speech) == (None, speech)


def test_no_words_before_a_command_are_ever_lost():
    rng = random.Random(1)
    parts = ["okay", "so", "land it", "where are we", "cache", ".", "?", ",", "\n", "…", "é"]
    for _ in range(3000):
        speech = " ".join(rng.choices(parts, k=rng.randrange(9)))
        _, before = spoken_command(speech)
        assert speech.startswith(before)
        assert before.count("cache") == speech.count("cache")

import json
import random
import subprocess
import sys
import zlib
from array import array
from itertools import groupby
from pathlib import Path

import pytest

from agent_daw.flight import detect
from agent_daw.flight.detect.series import window_sums
from agent_daw.flight.detect.table import LAST_KEY, Table, keys_of
from agent_daw.flight.transcript import Said

MONOLOGUES = Path(__file__).parent / "monologues"
STATEMENTS = [
    "The invoices go out on the first of the month.",
    "I spoke to the landlord yesterday.",
    "That took much longer than I expected.",
    "The old server is still running in the basement.",
    "We had about forty people at the last one.",
    "It was raining the whole time.",
    "Most of the cost is postage.",
    "My sister has done this twice before.",
    "The tests passed on the second try.",
    "Nobody has complained about it so far.",
    "What I like about it is the simplicity.",
    "I know what they are waiting for.",
]
SUBJECTS = [
    "tomato compost greenhouse seedling watering soil harvest slug trellis mulch",
    "mortgage lender deposit solicitor survey interest valuation broker deed equity",
    "guitar chorus amplifier rehearsal drummer melody lyric setlist tuning bassline",
]


def bare(text):
    return text.lower().rstrip(".?")


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("How much does the licence cost?", "question"),
        ("Do we have a backup of that?", "question"),
        ("Maybe we should move the launch to March.", "suggestion"),
        ("Do you want the red one or the blue one?", "either_or"),
        ("And then I was going to put the", "unfinished"),
    ],
)
def test_a_label_is_found_with_or_without_punctuation(text, label):
    assert label in detect.labels(text)
    assert label in detect.labels(bare(text))


@pytest.mark.parametrize("dictated", [str, bare])
def test_ordinary_statements_get_no_labels(dictated):
    said = [Said(dictated(text)) for text in STATEMENTS]
    assert detect.label_transcript(said) == [()] * len(said)
    assert [detect.labels(one.text) for one in said] == [()] * len(said)


@pytest.mark.parametrize("text", ["It ships on Friday?", "“It ships on Friday?”", "Friday? Hm."])
def test_a_question_mark_makes_a_question(text):
    assert "question" in detect.labels(text)


def test_a_check_for_agreement_is_not_a_question():
    assert "question" not in detect.labels("It was raining the whole time, you know?")


@pytest.mark.parametrize("mark", ["...", "…", " -", "—", "--", '..."'])
def test_trailing_off_is_unfinished(mark):
    assert "unfinished" in detect.labels("It was raining the whole time" + mark)


def test_a_full_stop_counts_against_unfinished_but_does_not_rule_it_out():
    text = "And then I was going to put the"
    assert 0.5 < detect.scores(text + ".")["unfinished"] < detect.scores(text)["unfinished"]


def test_capitals_fillers_and_curly_apostrophes_change_nothing():
    assert detect.scores("OK, um, Let’s try it") == detect.scores("okay let's try it")


def test_an_answer_makes_a_question_likelier():
    asked = detect.scores("you sent it already", after="no not yet")
    told = detect.scores("you sent it already", after="and then we went home")
    assert asked["question"] > told["question"]


def test_one_named_speaker_is_scored_as_none():
    named = [Said(text, 3.0 * at, "me") for at, text in enumerate(STATEMENTS)]
    assert detect.score_transcript(named) == detect.score_transcript(list(map(Said, STATEMENTS)))


@pytest.mark.parametrize("text", ["", "  ", "...", "?", "um"])
def test_no_words_no_labels(text):
    assert detect.labels(text) == ()


def test_any_input_gets_scores_in_range_and_topics_in_order():
    chance = random.Random(3)
    pieces = ["yeah", "okay", "so", "i mean", "?", "...", "", "日本語", "\ud800", "\0", "'", "_"]
    for length in [0, 1, 2, 3, 12, 13, 30, 200] * 6:
        pool = pieces[:2] if chance.random() < 0.2 else pieces + SUBJECTS
        said = [
            Said(
                " ".join(chance.choices(pool, k=chance.choice([0, 1, 1, 2, 90]))),
                chance.choice([None, chance.uniform(0, 100)]),
                chance.choice([None, "A", "B"]),
            )
            for _ in range(length)
        ]
        scored = detect.score_transcript(said)
        topics = detect.topics([one.text for one in said])
        assert len(scored) == len(topics) == length
        assert all(0 <= row[label] <= 1 for row in scored for label in detect.LABELS)
        runs = [topic for topic, _ in groupby(topics)]
        assert runs == list(range(len(runs)))


def talk(subject, sentences, chance):
    return [
        "I think the {} and the {} need a {}.".format(*chance.sample(subject.split(), 3))
        for _ in range(sentences)
    ]


@pytest.mark.parametrize("joined", [1, 5])
def test_a_monologue_is_cut_where_its_subject_changes(joined):
    chance = random.Random(4)
    texts = [text for subject in [*SUBJECTS, SUBJECTS[0]] for text in talk(subject, 20, chance)]
    paragraphs = [" ".join(texts[at : at + joined]) for at in range(0, len(texts), joined)]
    assert detect.topics(paragraphs) == [n for n in range(4) for _ in range(20 // joined)]


def test_a_monologue_on_one_subject_is_one_topic():
    assert set(detect.topics(talk(SUBJECTS[0], 100, random.Random(5)))) == {0}


def test_utterances_larger_than_any_topic_are_still_cut():
    texts = [" ".join(f"{letter}{n}x" for n in range(2000)) for letter in "abc"]
    assert detect.topics(texts) == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "openings"),
    [
        ("bakery", ["so staffing", "anyway the menu", "money", "the van"]),
        ("thesis", ["Right, the light measurements.", "Analysis.", "Money.", "Writing."]),
    ],
)
def test_dictation_is_cut_at_its_spoken_headings(name, openings):
    texts = (MONOLOGUES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    topics = detect.topics(texts)
    assert 6 <= len(set(topics)) <= 13
    assert set(openings) <= {texts[topics.index(topic)] for topic in topics}
    detect.forget()
    assert detect.topics(texts) == topics


def test_window_sums_match_slices():
    values = [float(n * n) for n in range(9)]
    for first, end in [(-20, -7), (-2, 0), (0, 1), (-3, 4), (3, 30)]:
        slices = [values[max(at + first, 0) : max(at + end, 0)] for at in range(9)]
        assert window_sums(values, first, end) == list(map(sum, slices))


def test_a_table_survives_storage_and_refuses_another_version():
    keys = array("I", [*keys_of(["word"]), LAST_KEY])
    stored = Table({"steps": {"c": 0.5}}, keys, {"c": array("b", [-3, 0])}).to_bytes()
    table = Table.from_bytes(stored)
    assert table.total("c", table.rows(["word", "unknown"])) == -1.5
    with pytest.raises(ValueError, match="version 9"):
        Table.from_bytes(zlib.compress(json.dumps({"version": 9}).encode()))


def test_detection_loads_no_numerical_library():
    code = (
        "import sys; from agent_daw.flight import detect; detect.labels('a'); detect.topics(['a'])"
        "; sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

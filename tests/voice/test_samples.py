import json
import random

import pytest

from streams.events import Draft, Say
from tests.voice.playback import SAMPLES, finals, heard, play


@pytest.fixture(params=[*SAMPLES.items(), ("hear-single-line.txt", "hear")], ids=str)
def sample(request, shared):
    name, voice_format = request.param
    expected = json.loads((shared / "voice/expected.json").read_text(encoding="utf-8"))
    assert expected.keys() == SAMPLES.keys()
    return (shared / "voice" / name).read_bytes(), voice_format, expected[name]


def test_any_chunking_gives_the_same_words(sample):
    data, voice_format, expected = sample
    chance = random.Random(1)
    assert heard(data, voice_format) == expected
    assert heard(data, voice_format, range(len(data))) == expected
    for _ in range(20):
        assert heard(data, voice_format, chance.sample(range(len(data)), 8)) == expected


def test_the_words_do_not_wait_for_the_pipe_to_close(sample):
    data, voice_format, expected = sample
    events = play(
        [(n / 100, data[n : n + 3]) for n in range(0, len(data), 3)], voice_format, end=False
    )
    assert finals(events) == expected
    assert not [event for _, event in events if isinstance(event, Say)]
    assert not isinstance(events[-1][1], Draft) or not events[-1][1].text


def test_a_byte_order_mark_and_crlf_change_nothing(sample):
    data, voice_format, expected = sample
    saved = b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
    assert heard(saved, voice_format) == expected
    assert heard(saved, voice_format, range(len(saved))) == expected

"""Read a transcript: plain lines, SubRip, WebVTT or JSON Lines."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAX_BYTES = 32 * 2**20
MAX_UTTERANCES = 200_000
MAX_CHARACTERS = 1_000_000
MAX_START = 1e11
_MAX_LINE_ENDS = 10 * MAX_UTTERANCES

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,6}))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_BROKEN_TIMING = re.compile(r"-?\d+:\d+[:.,]\S{1,20}\s*[-–—]+\s?>")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>")
_MARKUP = re.compile(
    r"</?(?:[biuc]|ruby|rt)(?:\.[^\s<>]{1,100})?>|</?(?:v|lang|font)(?:[\s.][^<>]{0,300})?>"
    r"|<\d[\d:.]{4,15}>|\{\\[^{}]{1,100}\}",
    re.IGNORECASE,
)
_REFERENCE = re.compile(r"&#?\w{1,10};")
_JSON = re.compile(r'(?:\[\s*)?\{\s*(?:"|$)|\[$')
_SURROGATE = re.compile("[\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,30}[mK]")
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class TranscriptError(ValueError):
    """The file cannot be read as a transcript. The message says why."""


@dataclass(frozen=True, slots=True)
class Said:
    """One utterance, with its start in seconds and its speaker where the file gives them."""

    text: str
    start: float | None = None
    speaker: str | None = None


def read_transcript(path: Path | str) -> list[Said]:
    """One `Said` for each line, cue or JSON object of the file, in the file's order."""
    path = Path(path)
    try:
        with path.open("rb") as file:
            lines = _lines(file.read(MAX_BYTES + 1))
        said: list[Said] = []
        for utterance in _utterances(lines, path.suffix.lower()):
            said.append(utterance)
            if len(said) > MAX_UTTERANCES:
                raise TranscriptError(f"more than {MAX_UTTERANCES:,} utterances; split the file")
            if len(utterance.text) > MAX_CHARACTERS:
                raise TranscriptError(
                    f"utterance {len(said)} has more than {MAX_CHARACTERS:,} characters; split it"
                )
    except OSError as error:
        raise TranscriptError(f"{path}: {error.strerror}") from None
    except TranscriptError as error:
        raise TranscriptError(f"{path}: {error}") from None
    return said


def _lines(data: bytes) -> list[str]:
    if len(data) > MAX_BYTES:
        raise TranscriptError(f"larger than {MAX_BYTES >> 20} MB; split the file")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise TranscriptError(
            f"byte {error.start} is not UTF-8 or UTF-16; save the transcript as UTF-8 text"
        ) from None
    if "\0" in text:
        raise TranscriptError("not a text file; save the transcript as UTF-8 text")
    if text.count("\n") + text.count("\r") > _MAX_LINE_ENDS:
        raise TranscriptError(f"more than {_MAX_LINE_ENDS:,} line ends; split the file")
    # Not splitlines(): it also breaks at U+2028, which JSON allows inside a string.
    return [
        line.strip().lstrip("\ufeff") for line in re.split(r"\r{0,2}\n|\r", text.rstrip("\x1a"))
    ]


def _utterances(lines: list[str], suffix: str) -> Iterator[Said]:
    opening = [line for line in lines if line][:2]
    if not opening:
        return iter(())
    if _JSON.match(opening[0]) or suffix in (".jsonl", ".ndjson"):
        return (_record(line, number) for number, line in enumerate(lines, 1) if line)
    webvtt = opening[0].startswith("WEBVTT") or suffix == ".vtt"
    if webvtt or suffix == ".srt" or any(map(_TIMING.match, opening)):
        return _cues(lines, webvtt)
    return (Said(text) for text in map(_printable, filter(None, lines)) if text)


def _record(line: str, number: int) -> Said:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise TranscriptError(
            f'line {number} is not a JSON object; write one {{"text": "..."}} on each line'
        )
    text, start, speaker = record.get("text"), record.get("start"), record.get("speaker")
    if not isinstance(text, str):
        raise TranscriptError(f'line {number} needs a "text" that is a string')
    if start is not None and (type(start) not in (int, float) or not 0 <= start <= MAX_START):
        raise TranscriptError(f'line {number}: "start" must be a number of seconds, such as 12.5')
    if speaker is not None and type(speaker) not in (str, int):
        raise TranscriptError(f'line {number}: "speaker" must be a name or a whole number')
    name = "" if speaker is None else _printable(str(speaker))
    return Said(_printable(text), None if start is None else float(start), name or None)


def _printable(text: str) -> str:
    """One line, without terminal codes or the half surrogate pairs that JSON can escape."""
    return _SPACE.sub(" ", _COLOUR.sub("", _SURROGATE.sub("\ufffd", text))).strip()


def _cues(lines: list[str], webvtt: bool) -> Iterator[Said]:
    """SubRip and WebVTT. Words belong to the timing above them, even across a blank line."""
    start: float | None = None
    words: list[str] = []
    comment = False
    for number, line in enumerate(lines, 1):
        opens_block = number == 1 or not lines[number - 2]
        if timing := _TIMING.match(line):
            if start is not None:
                yield _cue(words, start)
            hours, minutes, seconds, fraction = timing.groups("0")[:4]
            whole = int(hours) * 3600 + int(minutes) * 60 + int(seconds)
            start, words, comment = float(f"{whole}.{int(fraction):0{len(fraction)}}"), [], False
        elif not line:
            comment = False
        elif _BROKEN_TIMING.match(line):
            raise TranscriptError(
                f"line {number} is not a valid timing, such as 00:01:02.500 --> 00:01:04.000"
            )
        elif comment or (webvtt and opens_block and _NOT_A_CUE.match(line)):
            comment = True
        elif _names_a_cue(lines, number, webvtt and opens_block):
            continue
        elif start is None:
            raise TranscriptError(
                f"line {number} comes before any timing; if the file is plain text, name it .txt"
            )
        else:
            words.append(line)
    if start is not None:
        yield _cue(words, start)


def _names_a_cue(lines: list[str], number: int, any_name: bool) -> bool:
    """Whether line `number` is the number or name that stands above a timing."""
    if lines[number - 1].isdecimal():
        below = next(filter(None, lines[number : number + 2]), "")
        if not _TIMING.match(below):
            return False
        return bool(lines[number]) or number == 1 or not lines[number - 2]
    return any_name and any(map(_TIMING.match, lines[number : number + 1]))


def _cue(lines: list[str], start: float) -> Said:
    text = " ".join(lines)
    voice = _VOICE.search(text)
    speaker = _printable(_unescape(voice[1])) if voice else ""
    return Said(_printable(_unescape(_MARKUP.sub("", text))), start, speaker or None)


def _unescape(text: str) -> str:
    """Only whole references: HTML's laxer rule would turn "cut&copy" into "cut©"."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text)

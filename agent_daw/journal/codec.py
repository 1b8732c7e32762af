"""Calls as journal rows, and back."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from streams.events import Call, NumberOf, Place, Reply, Sentence, SentenceId


def _stand_in(value: object) -> object:
    if isinstance(value, NumberOf):
        return {"$numberOf": value.key}
    raise TypeError(f"a {type(value).__name__} is not JSON")


def _stood_for(value: dict[str, Any]) -> Any:
    return NumberOf(value["$numberOf"]) if value.keys() == {"$numberOf"} else value


dump = json.JSONEncoder(default=_stand_in, ensure_ascii=False, allow_nan=False).encode
load = json.JSONDecoder(object_hook=_stood_for).decode


def struck(call: Call) -> str:
    return dump({"label": call.label, "place": call.place, "meta": call.meta, "write": call.write})


def sentence_ids(row: sqlite3.Row) -> list[SentenceId]:
    return [(utterance, index) for utterance, index in json.loads(row["words"] or "[]")]


def call_of(row: sqlite3.Row, sentences: Mapping[SentenceId, Sentence]) -> Call:
    how = load(row["struck"])
    return Call(
        row["operation"],
        load(row["args"]),
        row["target"],
        quantize="immediate",
        label=how["label"],
        meta=how["meta"],
        key=row["key"],
        source="journal",
        place=how["place"] and Place(*how["place"]),
        session=row["session"],
        write=how["write"],
        words=tuple(sentences[id] for id in sentence_ids(row) if id in sentences),
        memo=row["memo"] and load(row["memo"]),
        phase=row["status"],
        detail=row["detail"],
        reply=Reply(row["result"] and load(row["result"])),
    )

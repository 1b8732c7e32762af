"""What a finished flight leaves for later ones."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from agent_daw.flight.guess.english import terms
from agent_daw.flight.inputs import Heading
from agent_daw.flight.picture import VERSION, Picture, Quote, as_data

_WHOLE_LIST = 50


@dataclass(frozen=True, slots=True)
class Kept:
    """An item of an earlier flight."""

    id: str
    heading: Heading
    text: str
    quote: Quote


@dataclass(frozen=True, slots=True)
class Summary:
    """A flight's leading items, and the stems of its wells and themes."""

    id: str
    ended: datetime
    wells: tuple[str, ...]
    items: tuple[Kept, ...]

    @classmethod
    def of(cls, id: str, ended: datetime, picture: Picture) -> Summary:
        names = [well.text for well in picture.gravity_wells]
        names += [word for theme in picture.themes[:_WHOLE_LIST] for word in theme.keywords[:2]]
        items = (item for listed in picture.items.values() for item in listed[:_WHOLE_LIST])
        return cls(
            id,
            ended,
            tuple(dict.fromkeys(" ".join(terms(name)) for name in names)),
            tuple(Kept(item.id, item.heading, item.text, item.quote) for item in items),
        )

    def to_json(self) -> dict[str, Any]:
        return {"version": VERSION, **as_data(self)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Summary:
        if data.get("version") != VERSION:
            raise ValueError(f"a flight summary of version {data.get('version')}, not {VERSION}")
        items = tuple(Kept(**item | {"quote": _quote(item["quote"])}) for item in data["items"])
        return cls(data["id"], datetime.fromisoformat(data["ended"]), tuple(data["wells"]), items)


def _quote(data: Mapping[str, Any]) -> Quote:
    at = datetime.fromisoformat(data["at"]) if isinstance(data["at"], str) else data["at"]
    return Quote(data["text"], at, tuple(data["utterances"]))

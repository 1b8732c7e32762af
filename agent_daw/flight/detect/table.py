"""The stored form of a linear model: sorted feature hashes and one byte for each weight."""

import json
import sys
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

VERSION = 1
LAST_KEY = 2**32 - 1
_PAGE_BITS = 20


def keys_of(features: Iterable[str]) -> set[int]:
    """Hash feature names to the table's keys."""
    return set(map(zlib.crc32, map(str.encode, features)))


@dataclass(frozen=True)
class Table:
    """Columns of weights over shared keys. `about` holds the rest of the model, as JSON.

    The last key is `LAST_KEY`, so that every search lands on a row.
    """

    about: dict[str, Any]
    keys: "array[int]"
    columns: "dict[str, array[int]]"

    def rows(self, features: Iterable[str]) -> list[int]:
        """The rows of the features that have weights."""
        keys, pages = self.keys, self._pages
        return [
            row
            for key in keys_of(features)
            for first, last in (pages[key >> _PAGE_BITS],)
            if keys[row := bisect_left(keys, key, first, last)] == key
        ]

    @cached_property
    def _pages(self) -> list[tuple[int, int]]:
        """The rows to search, by a key's leading bits."""
        firsts = range(0, LAST_KEY + 2, 1 << _PAGE_BITS)
        return list(pairwise(bisect_left(self.keys, min(first, LAST_KEY)) for first in firsts))

    def total(self, column: str, rows: list[int]) -> float:
        """The sum of one column's weights in these rows."""
        step: float = self.about["steps"][column]
        weights = self.columns[column]
        return step * sum([weights[row] for row in rows])  # Twice as fast as a map.

    def to_bytes(self) -> bytes:
        """A line of JSON, the keys and then each column, deflated."""
        head = {"version": VERSION, "rows": len(self.keys), "columns": list(self.columns)}
        body = b"".join(map(bytes, [_little_endian(self.keys), *self.columns.values()]))
        return zlib.compress(json.dumps(head | {"about": self.about}).encode() + b"\n" + body, 9)

    @classmethod
    def from_bytes(cls, data: bytes, only: str = "") -> "Table":
        line, _, body = zlib.decompress(data).partition(b"\n")
        head = json.loads(line)
        if head["version"] != VERSION:
            raise ValueError(f"the weights are version {head['version']}, not {VERSION}; reinstall")
        rows = head["rows"]
        columns = {
            name: array("b", body[place * rows : (place + 1) * rows])
            for place, name in enumerate(head["columns"], 4)
            if name.startswith(only)
        }
        return cls(head["about"], _little_endian(array("I", body[: 4 * rows])), columns)


def _little_endian(keys: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        keys = keys[:]
        keys.byteswap()
    return keys


@cache
def shipped(name: str, only: str = "") -> Table:
    """A model that comes with the package, read on first use: the columns that start `only`."""
    return Table.from_bytes(Path(__file__).with_name(f"{name}.bin").read_bytes(), only)

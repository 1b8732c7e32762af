"""Sparse rows in, a table of one-byte weights out."""

from array import array
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from agent_daw.flight.detect.table import LAST_KEY, Table, keys_of


def design(rows: Iterable[Iterable[str]], least: int) -> tuple[csr_matrix, np.ndarray]:
    """A 0/1 matrix of the features seen at least `least` times, and each column's key."""
    hashes, ends = array("I"), [0]
    for row in rows:
        hashes.extend(keys_of(row))
        ends.append(len(hashes))
    keys, columns, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    matrix = csr_matrix((np.ones(len(columns), np.float32), columns.astype(np.int32), ends))
    return matrix[:, counts >= least], keys[counts >= least]


def tabulate(about: dict[str, Any], columns: dict[str, tuple[np.ndarray, np.ndarray]]) -> Table:
    """Round each column, given as its keys and weights, to bytes."""
    keys = np.unique(np.concatenate([*(own for own, _ in columns.values()), [LAST_KEY]]))
    steps, rounded = {}, {}
    for name, (own, weights) in columns.items():
        summed = np.bincount(np.searchsorted(keys, own), weights, len(keys))
        steps[name] = float(np.abs(summed).max() / 127)
        rounded[name] = np.round(summed / steps[name]).astype(np.int8)
    kept = (np.abs(list(rounded.values())).max(axis=0) > 0) | (keys == LAST_KEY)
    return Table(
        about | {"steps": steps},
        array("I", keys[kept].tolist()),
        {name: array("b", column[kept].tobytes()) for name, column in rounded.items()},
    )

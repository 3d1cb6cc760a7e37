"""Tells which calls of shoal.torch and shoal.jax went to the framework's own function."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple


class Fallback(NamedTuple):
    function: str
    reason: str


_records: dict[int, list[Fallback]] = {}


def note(function: str, reason: str) -> None:
    for record in tuple(_records.values()):
        record.append(Fallback(function, reason))


@contextlib.contextmanager
def fallbacks() -> Iterator[list[Fallback]]:
    """Gives a list that gets a (function, reason) for each call, on any thread, that Shoal does not serve."""
    record: list[Fallback] = []
    _records[id(record)] = record
    try:
        yield record
    finally:
        del _records[id(record)]

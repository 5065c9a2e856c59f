"""The records that a session read, and how they refer to one another. They tell one like thing from another."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any, NamedTuple

from twentyfold_core.session import Call
from twentyfold_grader.claims.sentences import ID_PATTERN

_MAX_NAME = 48


class Thing(NamedTuple):
    """A record with an id, as one result gave it."""

    key: str
    fields: dict[str, Any]
    """Without its lists of other records."""
    links: set[str]
    """The ids in it, those of the records around it, and those that it was looked up by."""


class Things:
    """All that a session read."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._calls = calls

    @cached_property
    def _by_key(self) -> dict[str, list[Thing]]:
        by_key = defaultdict(list)
        for call in self._calls:
            for thing in _things(call.result, set(_ids(call.arguments))):
                by_key[thing.key].append(thing)
        return by_key

    @property
    def keys(self) -> frozenset[str]:
        """The ids of them all."""
        return frozenset(self._by_key)

    def of(self, keys: Iterable[Any]) -> list[dict[str, Any]]:
        """The fields of the records of these ids."""
        return [thing.fields for key in sorted(self._by_key.keys() & keys) for thing in self._by_key[key]]

    def reached_from(self, keys: Iterable[Any]) -> set[str]:
        """These ids and all that they lead to, as a refund leads to its charge, and that to its booking."""
        reached, fresh = set[str](), self._by_key.keys() & keys
        while fresh:
            reached |= fresh
            links = {link for key in fresh for thing in self._by_key[key] for link in thing.links}
            fresh = (links & self._by_key.keys()) - reached
        return reached

    def of_kinds(self, kinds: Set[str]) -> list[dict[str, Any]]:
        """The fields of all the records of these series."""
        return self.of({key for key in self._by_key if series(key) in kinds})


def is_prose(value: Any) -> bool:
    """Whether it is a text too long to name anything."""
    return isinstance(value, str) and len(value) > _MAX_NAME


def fields_in(data: Any) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """The name and value of each field at any depth that is too short to be prose, with the record that has it."""
    if isinstance(data, list):
        for inner in data:
            yield from fields_in(inner)
    elif isinstance(data, dict):
        for key, inner in data.items():
            if isinstance(inner, list | dict):
                yield from fields_in(inner)
            elif inner is not None and not is_prose(inner):
                yield key, inner, data


def names_of(records: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The names and titles in them, such as "Corvid 14" and "2017 Toyota Camry"."""
    texts = (one for fields in records for one in fields.values() if isinstance(one, str))
    return (text for text in texts if not is_prose(text) and not text.islower() and not text.isupper())


def series(key: str) -> str:
    """What ids of one table share: their prefix, or the shape of a UUID."""
    return "UUID" if len(key) == 36 and key.count("-") == 4 else re.split("[-_]", key)[0]


def _ids(data: Any) -> list[str]:
    values = data.values() if isinstance(data, dict) else ()
    return [one.upper() for one in values if isinstance(one, str) and ID_PATTERN.fullmatch(one)]


def _things(data: Any, around: set[str]) -> Iterator[Thing]:
    if isinstance(data, dict):
        fields = {name: one for name, one in data.items() if not isinstance(one, list)}
        ids = _ids(fields)
        # Records that are nested side by side, as an assignment is with its client, belong together.
        around = around.union(ids, *map(_ids, fields.values()))
        if ids:
            yield Thing(ids[0], fields, around)
    for inner in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        if isinstance(inner, list | dict):
            yield from _things(inner, around)

"""A database's state as a value that holds only how it differs from the seed, and the changes between two states."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.rules import Column, Table
from twentyfold_core.session import Change

Place: TypeAlias = str | tuple[str, int]
"""A row's key as JSON or, in a table with no key, the row itself and its number among its equal rows."""


class Seeded(NamedTuple):
    """Marks the seed's row at a place, which the session has changed or deleted."""

    place: Place


Rows: TypeAlias = dict[Place | Seeded, str]
"""As JSON, the rows that the seed does not have, and those of the seed that are gone."""
State: TypeAlias = Mapping[str, Rows]
"""Never changed in place, so that sessions can share the tables that they have not written to."""

SCHEMA = "twentyfold_schema_changes"
SCHEMA_TABLE = Table(
    columns={
        "object": Column(),
        "change": Column(),
        "definition": Column(),
        "call": Column(type="json", compare="ignore"),
    },
    key=["object"],
    append_only=True,
)
"""One row for each way in which a session's database differs from the seed other than by its rows.

Being append-only, it fails a session even if the server then dies of what the agent did. `call` lets a fork be rebuilt.
"""
_MAX_PAIRS = 10_000


def encoded(row: Row | None) -> str:
    """A row or a key as compact JSON."""
    return json.dumps(row, separators=(",", ":"))


def numbered(texts: Iterable[str], gone: Iterable[str] = ()) -> Rows:
    """The rows of a table with no key, with equal rows told apart by a number."""
    counts = Counter(texts)
    counts.subtract(gone)
    rows: Rows = {}
    for text, count in counts.items():
        rows.update({(text, number + 1): text for number in range(count)})
        rows.update({Seeded((text, number)): text for number in range(count, 0)})
    return rows


def added_and_gone(rows: Rows) -> tuple[list[str], list[str]]:
    """The rows that the seed does not have, and those of the seed that are gone."""
    added = [text for place, text in rows.items() if not isinstance(place, Seeded)]
    return added, [text for place, text in rows.items() if isinstance(place, Seeded)]


def _row_at(place: Place, rows: Rows, other: Rows) -> str:
    """Where a state has the seed's row, only the other state knows what that is."""
    if place in rows or Seeded(place) in rows:
        return rows.get(place, "null")
    return other.get(Seeded(place), "null")


def difference(old: State, new: State, database: str, tables: Mapping[str, Table]) -> list[Change]:
    """The changes that turn `old` into `new`."""
    changes = []
    for name, table in tables.items():
        if (before := old[name]) is (after := new[name]):
            continue
        differing = (place for place in {**before, **after} if before.get(place) != after.get(place))
        places = dict.fromkeys(place.place if isinstance(place, Seeded) else place for place in differing)
        texts = [(_row_at(place, before, after), _row_at(place, after, before)) for place in places]
        pairs: Iterable[tuple[Any, Any]] = [
            (json.loads(one), json.loads(other)) for one, other in texts if one != other
        ]
        if not table.key:
            pairs = _paired([one for one, _ in pairs if one], [other for _, other in pairs if other])
        for one, other in pairs:
            changes.append(
                Change(database=database, table=name, key=table.key_of(one or other or {}), before=one, after=other)
            )
    return changes


def _paired(gone: list[Row], added: list[Row]) -> Iterator[tuple[Row | None, Row | None]]:
    """With no key, a row that went and the likest one that came read as an update."""
    search = len(gone) * len(added) <= _MAX_PAIRS
    for row in gone:
        likeness = [sum(row[name] == other[name] for name in row) for other in added] if search else []
        yield row, added.pop(likeness.index(max(likeness))) if any(likeness) else None
    yield from ((None, row) for row in added)


def applied(state: State, changes: Iterable[Change], tables: Mapping[str, Table]) -> State:
    """The state after `changes`."""
    changed: dict[str, Rows] = {}
    keyless: dict[str, Counter[str]] = {}
    for change in changes:
        name, table = change.table, tables[change.table]
        before, after = (
            encoded({column: row.get(column) for column in table.columns}) if row else None
            for row in (change.before, change.after)
        )
        if table.key:
            rows = changed[name] = changed[name] if name in changed else dict(state[name])
            place = encoded(table.key_of(change.key or {}))
            if before and place not in rows:
                rows.setdefault(Seeded(place), before)
            if after:
                rows[place] = after
            else:
                rows.pop(place, None)
            continue
        if name not in keyless:
            added, gone = added_and_gone(state[name])
            keyless[name] = Counter(added)
            keyless[name].subtract(gone)
        counts = keyless[name]
        if before:
            counts[_matching_row(counts, before, table)] -= 1
        if after:
            counts[after] += 1
    for name, counts in keyless.items():
        changed[name] = numbered(counts.elements(), (-counts).elements())
    return {**state, **changed}


def _matching_row(counts: Counter[str], text: str, table: Table) -> str:
    """Which row of a table with no key the journal means: one that was added, or else the seed's."""
    if counts[text] > 0:
        return text
    # A task's row gets another wall-clock default each time that it is written.
    graded = [column for column, described in table.columns.items() if described.compare != "ignore"]
    row = json.loads(text)
    for added in +counts:
        other = json.loads(added)
        if all(other[column] == row[column] for column in graded):
            return added
    return text

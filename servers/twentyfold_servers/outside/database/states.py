"""A database's whole state as a value, and the changes between two of them.

Changes are found by comparing states, not by triggers, so nothing that an agent's SQL can reach takes part in capture.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.rules import Column, Table
from twentyfold_core.session import Change

Rows: TypeAlias = dict[str | tuple[str, int], str]
"""Each row as JSON: by its key as JSON or, in a table with no key, by itself and its number among its equal rows."""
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


def numbered(texts: Iterable[str]) -> Rows:
    """The rows of a table with no key, with equal rows told apart by a number."""
    seen: Counter[str] = Counter()
    rows: Rows = {}
    for text in texts:
        seen[text] += 1
        rows[text, seen[text]] = text
    return rows


def difference(old: State, new: State, database: str, tables: Mapping[str, Table]) -> list[Change]:
    """The changes that turn `old` into `new`."""
    changes = []
    for name, table in tables.items():
        if (before := old[name]) is (after := new[name]):
            continue
        places = [place for place in {**before, **after} if before.get(place) != after.get(place)]
        pairs: Iterable[tuple[Any, Any]]
        pairs = [(json.loads(before.get(place, "null")), json.loads(after.get(place, "null"))) for place in places]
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
        after = change.after and encoded({column: change.after.get(column) for column in table.columns})
        if table.key:
            rows = changed[name] = changed[name] if name in changed else dict(state[name])
            place = encoded(table.key_of(change.key or {}))
            if after:
                rows[place] = after
            else:
                rows.pop(place, None)
            continue
        counts = keyless[name] = keyless[name] if name in keyless else Counter(state[name].values())
        if change.before is not None:
            counts[_matching_row(counts, change.before, name, table)] -= 1
        if after:
            counts[after] += 1
    return {**state, **changed, **{name: numbered(counts.elements()) for name, counts in keyless.items()}}


def _matching_row(counts: Counter[str], row: Row, name: str, table: Table) -> str:
    if counts[text := encoded(row)] > 0:
        return text
    # A task's row gets another wall-clock default each time that it is written.
    graded = [column for column, described in table.columns.items() if described.compare != "ignore"]
    for text in +counts:
        other = json.loads(text)
        if all(other[column] == row[column] for column in graded):
            return text
    raise DomainBug(f"The journal changes a row of {name} that the session does not have.")

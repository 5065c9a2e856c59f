"""The ids of new rows are labels: they stand for whichever ids the session's own rows got."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.rules import Column, GradingRules
from twentyfold_core.task import Expected, Fact
from twentyfold_core.values import matcher

_TOKEN_START = re.compile(r"(?<![^\W_])\S")


class Label(NamedTuple):
    """The id by which a task names a new row."""

    database: str
    table: str
    id: Any


Renaming: TypeAlias = Mapping[Label, Any]
"""The id that each label stands for. None says that the session made no such row."""


def is_distinctive(key: Any) -> bool:
    """Whether an id means its row wherever it stands, as one with both letters and digits does."""
    return isinstance(key, str) and bool(re.match(r"(?=.*\d)(?=.*[^\W\d])", key))


def id_source(column: Column, database: str, rules: GradingRules) -> tuple[str, str] | None:
    """The database and table that make the ids which a column holds. A key may be borrowed from another table."""
    tables = rules.databases[database]
    for _ in tables:
        if column.references not in tables or len(tables[column.references].key) != 1:
            break
        table = tables[column.references]
        if table.generated:
            return database, column.references
        column = table.columns[table.key[0]]
    return None


class Labels:
    """Finds and replaces one ending's labels.

    A column that refers to a table can hold any label of it. Elsewhere (in text, JSON and replies) only a label with
    both letters and digits counts, since `7` or `refund` is more likely to mean itself.
    """

    def __init__(self, effects: Iterable[Expected], rules: GradingRules) -> None:
        self.rules = rules
        self.all = {label for expected in effects if (label := self.of(expected))}
        self._in_text = {label.id: label for label in sorted(self.all, key=str) if is_distinctive(label.id)}
        self._lengths = sorted({len(label) for label in self._in_text}, reverse=True)
        self._by_table = {(label.table, str(label.id)): label for label in self.all}
        self._tables = {label.table for label in self.all}

    def of(self, expected: Expected) -> Label | None:
        table = self.rules.table(expected.database, expected.table)
        if expected.change != "insert" or not table.generated or not expected.key:
            return None
        return Label(expected.database or self.rules.home, expected.table, expected.key[table.key[0]])

    def used_in(self, value: Any, database: str, column: Column) -> set[Label]:
        used: set[Label] = set()
        if self.all:
            self._walk(value, id_source(column, database, self.rules), _noting(used))
        return used

    def renamed(self, value: Any, database: str, column: Column, renaming: Renaming) -> Any:
        return self._walk(value, id_source(column, database, self.rules), _renamer(renaming))

    def used_by(self, item: Fact | Expected) -> set[Label]:
        """The labels that a fact or an effect refers to. An effect's own label is not among them."""
        used: set[Label] = set()
        if isinstance(item, Fact):
            self._fact(item, _noting(used))
        else:
            self._effect(item, _noting(used))
        return used

    def renamed_fact(self, fact: Fact, renaming: Renaming) -> Fact:
        """The fact with ids in place of its labels."""
        return self._fact(fact, _renamer(renaming))

    def renamed_effect(self, expected: Expected, renaming: Renaming) -> Expected:
        """The effect with ids in place of its own label and those that it refers to."""
        renamed = self._effect(expected, _renamer(renaming))
        if label := self.of(expected):
            return renamed.model_copy(update={"key": dict.fromkeys(expected.key or (), _renamer(renaming)(label))})
        return renamed

    def _effect(self, expected: Expected, new: Callable[[Label], Any]) -> Expected:
        database = expected.database or self.rules.home
        columns = self.rules.table(database, expected.table).columns

        def walked(row: Row) -> Row:
            return {n: self._walk(value, id_source(columns[n], database, self.rules), new) for n, value in row.items()}

        key = walked(expected.key) if expected.key and not self.of(expected) else expected.key
        return expected.model_copy(update={"key": key, "values": walked(expected.values)})

    def _walk(self, value: Any, home: tuple[str, str] | None, new: Callable[[Label], Any]) -> Any:
        if isinstance(value, list):
            return [self._walk(item, home, new) for item in value]
        if isinstance(value, dict):
            if (found := matcher(value)) and found[0] == "$contains":
                return {"$contains": [self._fact(Fact.model_validate(fact), new).plain() for fact in found[1]]}
            return {self._walk(name, None, new): self._walk(inner, home, new) for name, inner in value.items()}
        if home is not None and not isinstance(value, bool):
            return new(label) if (label := Label(*home, value)) in self.all else value
        return self._text(value, new) if isinstance(value, str) else value

    def _text(self, text: str, new: Callable[[Label], Any]) -> str:
        if text in self._in_text:
            return str(new(self._in_text[text]))
        pieces, done = [], 0
        for start in (found.start() for found in _TOKEN_START.finditer(text)) if self._lengths else ():
            fitting = (n for n in self._lengths if text[start : start + n] in self._in_text)
            length = next((n for n in fitting if not text[start + n : start + n + 1].isalnum()), 0)
            if length and start >= done:
                pieces += [text[done:start], str(new(self._in_text[text[start : start + length]]))]
                done = start + length
        return "".join(pieces) + text[done:]

    def _fact(self, fact: Fact, new: Callable[[Label], Any]) -> Fact:
        if not self.all or (fact.table is None and fact.kind not in ("id", "text", "substring")):
            return fact
        own = [self._by_table.get((fact.table or "", text)) or text for text in (fact.value, *fact.rivals)]
        value, *rivals = (str(new(one)) if isinstance(one, Label) else self._text(one, new) for one in own)
        if value == fact.value and rivals == fact.rivals:
            return fact
        return fact.model_copy(
            update={"kind": "id" if fact.table in self._tables else fact.kind, "value": value, "rivals": rivals}
        )


def _noting(used: set[Label]) -> Callable[[Label], Any]:
    def note(label: Label) -> Any:
        used.add(label)
        return label.id

    return note


def _renamer(renaming: Renaming) -> Callable[[Label], Any]:
    def rename(label: Label) -> Any:
        found = renaming.get(label)
        return f"(new {label.table} id)" if found is None else found

    return rename

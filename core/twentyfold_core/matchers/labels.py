"""Labels: the ids of new rows, and values marked `$label`. They stand for whatever the session's own rows got."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect
from twentyfold_core.rules import Column, GradingRules
from twentyfold_core.task import Expected, Fact
from twentyfold_core.values import Path, matcher, matchers_in, value_at

_TOKEN_START = re.compile(r"(?<![^\W_])\S")


class Label(NamedTuple):
    """The id by which a task names a new row."""

    database: str
    table: str
    id: Any


Renaming: TypeAlias = Mapping[Label, Any]
"""The id that each label stands for. None says that the session made no such row.

The label of a row that has labelled values stands for the whole `Effect`, from which those are read.
"""


def labelled_values(expected: Expected) -> dict[str, Path]:
    """The names that an effect gives with `$label`, and where in its row each stands."""
    places = (place for column, value in expected.values.items() for place in matchers_in(value, (column,)))
    return {operand: path for path, name, operand in places if name == "$label"}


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
        self.all: set[Label] = set()
        self._places: dict[Label, tuple[Label, Path]] = {}
        """For each label in a row that has labelled values: the row's label, and the path to the value."""
        for expected in effects:
            if row := self.of(expected):
                paths = labelled_values(expected)
                if paths and row.id not in paths:
                    paths[row.id] = tuple(expected.key or ())
                self._places |= {row._replace(id=name): (row, path) for name, path in paths.items()}
                self.all.add(row)
        self.all |= self._places.keys()
        self._in_text = {label.id: label for label in sorted(self.all, key=str) if is_distinctive(label.id)}
        self._lengths = sorted({len(label) for label in self._in_text}, reverse=True)
        self._by_table = {(label.table, str(label.id)): label for label in self.all}
        self._tables = {label.table for label in self.all}

    def of(self, expected: Expected) -> Label | None:
        """The label of the effect's row: its key if that is one, or else its first labelled value."""
        table = self.rules.table(expected.database, expected.table)
        ids = [expected.key[table.key[0]]] if self.has_labelled_key(expected) and expected.key else None
        for name in ids or labelled_values(expected):
            return Label(expected.database or self.rules.home, expected.table, name)
        return None

    def has_labelled_key(self, expected: Expected) -> bool:
        """Whether the effect's key is a label, and not a key that its row must have."""
        is_generated = self.rules.table(expected.database, expected.table).generated
        return expected.change == "insert" and is_generated and bool(expected.key)

    def used_in(self, value: Any, database: str, column: Column) -> set[Label]:
        used: set[Label] = set()
        if self.all:
            self._walk(value, id_source(column, database, self.rules), self._noting(used))
        return used

    def renamed(self, value: Any, database: str, column: Column, renaming: Renaming) -> Any:
        return self._walk(value, id_source(column, database, self.rules), self._renamer(renaming))

    def used_by(self, item: Fact | Expected) -> set[Label]:
        """The labels that a fact or an effect refers to. An effect's own label is not among them."""
        used: set[Label] = set()
        if isinstance(item, Fact):
            self._fact(item, self._noting(used))
        else:
            self._effect(item, self._noting(used))
        return used

    def renamed_fact(self, fact: Fact, renaming: Renaming) -> Fact:
        """The fact with ids in place of its labels."""
        return self._fact(fact, self._renamer(renaming))

    def renamed_effect(self, expected: Expected, renaming: Renaming) -> Expected:
        """The effect with ids in place of its own label and those that it refers to."""
        renamed = self._effect(expected, self._renamer(renaming))
        if self.has_labelled_key(expected) and (label := self.of(expected)):
            return renamed.model_copy(update={"key": dict.fromkeys(expected.key or (), self._renamer(renaming)(label))})
        return renamed

    def _effect(self, expected: Expected, new: Callable[[Label], Any]) -> Expected:
        database = expected.database or self.rules.home
        columns = self.rules.table(database, expected.table).columns

        def walked(row: Row) -> Row:
            return {n: self._walk(value, id_source(columns[n], database, self.rules), new) for n, value in row.items()}

        key = walked(expected.key) if expected.key and not self.has_labelled_key(expected) else expected.key
        return expected.model_copy(update={"key": key, "values": walked(expected.values)})

    def _walk(self, value: Any, home: tuple[str, str] | None, new: Callable[[Label], Any]) -> Any:
        if isinstance(value, list):
            return [self._walk(item, home, new) for item in value]
        if isinstance(value, dict):
            found = matcher(value)
            if found and found[0] == "$label":
                return value
            if found and found[0] == "$contains":
                return {"$contains": [self._fact(Fact.model_validate(fact), new).plain() for fact in found[1]]}
            return {self._walk(name, None, new): self._walk(inner, home, new) for name, inner in value.items()}
        if isinstance(value, str) and self._in_text.get(value) in self._places:
            made = new(self._in_text[value])
            # A number that one row generates may be text in another.
            return {"$one_of": [made, str(made)]} if isinstance(made, int | float) else made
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

    def _noting(self, used: set[Label]) -> Callable[[Label], Any]:
        def note(label: Label) -> Any:
            used.add(self._places[label][0] if label in self._places else label)
            return label.id

        return note

    def _renamer(self, renaming: Renaming) -> Callable[[Label], Any]:
        def rename(label: Label) -> Any:
            row, path = self._places.get(label, (label, ()))
            found = renaming.get(row)
            if isinstance(found, Effect):
                found = value_at(found.after, path)
            elif path and found is not None:
                # A stand-in for the row must still tell its values apart.
                found = f"{found} {path}"
            return f"(new {label.table} id)" if found is None else found

        return rename

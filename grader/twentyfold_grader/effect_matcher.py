"""One expected effect beside one found effect."""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import Any, Literal, TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect
from twentyfold_core.matchers.fitting import differs_only_in_order, fits
from twentyfold_core.matchers.labels import Label, Labels, Renaming, labelled_values
from twentyfold_core.rules import GradingRules, Table
from twentyfold_core.task import Expected
from twentyfold_core.values import frozen, replaced, same, value_at
from twentyfold_core.verdict import Finding

Place: TypeAlias = tuple[str, str, str]
"""A database, a table and a kind of change."""


class EffectMatcher:
    """An expected effect, ready to compare. A value that uses a label which is not yet renamed fits anything."""

    def __init__(self, expected: Expected, rules: GradingRules, labels: Labels) -> None:
        self.expected, self._labels = expected, labels
        self.database = expected.database or rules.home
        self.table = rules.table(expected.database, expected.table)
        self.place: Place = (self.database, expected.table, expected.change)
        self.label = labels.of(expected)
        self.labelled = tuple(labelled_values(expected).values())
        """Where its row has labelled values. If it has any, its label stands for the whole effect."""
        self._key = {} if labels.has_labelled_key(expected) else expected.key or {}
        self._values = {**self._key, **expected.values} if expected.change == "insert" else expected.values
        for path in self.labelled:
            self._values = replaced(self._values, path, {"$is_set": True})
        self._uses = {
            name: used
            for name, value in (*self._key.items(), *self._values.items())
            if (used := labels.used_in(value, self.database, self.table.columns[name]))
        }
        self.uses: set[Label] = set().union(*self._uses.values())

    @cached_property
    def required(self) -> bool:
        """False too for an update whose row may stay as it is."""
        before = self.expected.before
        as_it_is = self.expected.change == "update" and all(
            name in before and name not in self._uses and fits(value, before[name], self.table.columns[name])
            for name, value in self._values.items()
        )
        return not self.expected.optional and (bool(self.labelled) or not as_it_is)

    def id_of(self, effect: Effect) -> object:
        """What its label stands for if its row is this one."""
        return effect if self.labelled else (effect.key or {}).get(self.table.key[0])

    def column_holding(self, label: Label) -> str | None:
        """A column that must hold exactly the label's id."""
        for name, used in self._uses.items():
            column = self.table.columns[name]
            is_plain = column.compare == "exact" and column.type in ("text", "integer")
            if is_plain and used == {label} and self._values.get(name) == label.id and self.expected.change != "delete":
                return name
        return None

    def stated(self, renaming: Renaming) -> tuple[Row, Row]:
        """The key and the values that an effect must have, leaving out those that use a label not yet renamed."""

        def known(row: Row) -> Row:
            ready = {name: value for name, value in row.items() if self._uses.get(name, set()) <= renaming.keys()}
            return self._renamed(ready, renaming)

        key = known(self._key)
        if self.label and self.label in renaming and not self.labelled:
            key = {self.table.key[0]: renaming[self.label]}
        return key, {} if self.expected.change == "delete" else known(self._values)

    def demand(self, renaming: Renaming) -> Hashable:
        """Equal for matchers that accept the same effects."""
        row = renaming.get(self.label, "open") if self.label and self.labelled else None
        return self.place, tuple(self._values), self.labelled, row, *map(frozen, self.stated(renaming))

    def is_about(self, effect: Effect, renaming: Renaming) -> bool:
        """Whether the effect is on the row that the key names."""
        row = effect.before or effect.after or {}
        return all(self._fits(name, value, row, renaming) for name, value in self._key.items())

    def is_named(self, effect: Effect, renaming: Renaming) -> bool:
        """Whether its label, if that is renamed, stands for this effect's row, and the key allows it."""
        if self.label and self.label in renaming and renaming[self.label] != self.id_of(effect):
            return False
        return self.is_about(effect, renaming)

    def accepts(self, effect: Effect, renaming: Renaming) -> bool:
        return self.is_named(effect, renaming) and next(self.differences(effect, renaming), None) is None

    def could_be(self, effect: Effect) -> bool:
        """Whether an effect of any table is as expected, whatever the labels stand for."""
        return self.place == (effect.database, effect.table, effect.change) and self.accepts(effect, {})

    def likeness(self, effect: Effect) -> float:
        """From 1 for an effect that is as expected, down to -1 for one that has nothing to do with this."""
        if self.place != (effect.database, effect.table, effect.change) or not self.is_about(effect, {}):
            return -1
        return max(-1, 1 - 2 * len(list(self.differences(effect, {}))) / (len(self._values) + 1))

    def differences(self, effect: Effect, renaming: Renaming) -> Iterator[str]:
        """The columns that are not as expected."""
        if effect.after is None:
            return
        for name, value in self._values.items():
            if not self._fits(name, value, effect.after, renaming) or self._keeps_old_value(effect, name):
                yield name
        if effect.before is not None:
            yield from (name for name in changed_columns(effect, self.table) if name not in self._values)

    def _keeps_old_value(self, effect: Effect, column: str) -> bool:
        """A labelled value is one that the session made, so an update must not leave it as it was."""
        paths = (path for path in self.labelled if path[0] == column)
        return any(value_at(effect.before, path) == value_at(effect.after, path) for path in paths)

    def findings(self, effect: Effect | None, renaming: Renaming) -> Iterator[Finding]:
        """Why this effect, or the lack of one, is not what was expected."""
        where: dict[str, Any] = {"database": self.database, "table": self.expected.table}
        values, before = self._renamed(self._values, renaming), self.expected.before
        if effect is None:
            row = self._renamed(self._key, renaming) or None
            if self.expected.change != "update":
                note = "No such row was added." if self.expected.change == "insert" else "The row was not deleted."
                yield Finding(kind="missing", row=row, expected=values or None, note=note, **where)
                return
            labelled = {path[0] for path in self.labelled}
            for name, value in values.items():
                if name in labelled or name not in before or not fits(value, before[name], self.table.columns[name]):
                    yield Finding(kind="missing", row=row, column=name, expected=value, found=before.get(name), **where)
            return
        before, after = effect.before or {}, effect.after or {}
        for name in self.differences(effect, renaming):
            found, expected = after.get(name), values.get(name, before.get(name))
            unchanged = effect.before is not None and same(before.get(name), found, self.table.columns[name])
            kind: Literal["missing", "wrong", "extra"] = "missing" if unchanged else "wrong"
            yield Finding(
                kind=kind if name in values else "extra",
                row=effect.key,
                column=name,
                expected=expected,
                found=found,
                call=None if unchanged else effect.writer(name),
                note="Only the order of a list differs." if differs_only_in_order(expected, found) else None,
                **where,
            )

    def _fits(self, name: str, value: object, row: Row, renaming: Renaming) -> bool:
        column = self.table.columns[name]
        if name in self._uses:
            if not self._uses[name] <= renaming.keys():
                return True
            value = self._labels.renamed(value, self.database, column, renaming)
        return fits(value, row.get(name), column)

    def _renamed(self, row: Row, renaming: Renaming) -> Row:
        return {
            name: self._labels.renamed(value, self.database, self.table.columns[name], renaming)
            if name in self._uses
            else value
            for name, value in row.items()
        }


def changed_columns(effect: Effect, table: Table) -> Iterator[str]:
    """Of an update: those that are graded, and differ by their own way of comparing."""
    before = effect.before or {}
    for name, value in (effect.after or {}).items():
        old = before.get(name)
        # To Python, true equals 1, also inside JSON.
        if old != value or type(old) is not type(value) or isinstance(value, dict | list):
            column = table.columns[name]
            if column.compare != "ignore" and not same(old, value, column):
                yield name


def unwanted(effect: Effect, table: Table) -> Iterator[Finding]:
    """The findings for an effect that nothing expects."""
    where = {"kind": "extra", "database": effect.database, "table": effect.table, "row": effect.key}
    before, after = effect.before or {}, effect.after or {}
    if effect.change == "update":
        for name in changed_columns(effect, table):
            values = {"expected": before.get(name), "found": after[name]}
            yield Finding.model_validate({**where, **values, "column": name, "call": effect.writer(name)})
        return
    row = {n: v for n, v in (after or before).items() if n not in table.key and table.columns[n].compare != "ignore"}
    what = {"found": row, "note": "A row was added."} if after else {"expected": row, "note": "The row was deleted."}
    yield Finding.model_validate({**where, **what, "call": effect.call})

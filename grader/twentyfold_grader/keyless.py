"""A table with no key is a multiset, in which changing a row is the same as deleting it and adding another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect
from twentyfold_core.rules import GradingRules, Table
from twentyfold_core.task import Expected
from twentyfold_core.values import comparable

Tables: TypeAlias = set[tuple[str, str]]
"""Databases and table names."""


def multiset_tables(expected: Sequence[Expected], effects: Sequence[Effect], rules: GradingRules) -> Tables:
    """The keyless tables that the session changed, and that can be compared as multisets."""
    tables = {(effect.database, effect.table) for effect in effects if effect.key is None}
    for one in expected if tables else ():
        # Halves of an optional update could be met apart, and a part of a row says too little of what must stay.
        whole = (one.key or {}).keys() >= set(_graded(rules.table(one.database, one.table)))
        if one.change == "update" and (one.optional or not whole):
            tables.discard((one.database or rules.home, one.table))
    return tables


def split_updates(expected: Sequence[Expected], tables: Tables, rules: GradingRules) -> list[Expected]:
    """With each update of these tables as a delete and an insert."""
    split: list[Expected] = []
    for one in expected:
        if one.change == "update" and (one.database or rules.home, one.table) in tables:
            row = {**(one.key or {}), **one.values}
            split.append(one.model_copy(update={"change": "delete", "values": {}}))
            split.append(one.model_copy(update={"change": "insert", "key": None, "values": row}))
        else:
            split.append(one)
    return split


def net_rows(effects: Sequence[Effect], tables: Tables, rules: GradingRules) -> list[Effect]:
    """With these tables' effects as deletes and inserts, and rows that came back cancelled out."""
    kept = [effect for effect in effects if (effect.database, effect.table) not in tables]
    for place in sorted(tables):
        kept += _net([e for e in effects if (e.database, e.table) == place], rules.table(*place))
    return kept


def _graded(table: Table) -> list[str]:
    return [name for name, column in table.columns.items() if column.compare != "ignore"]


def _net(effects: Sequence[Effect], table: Table) -> list[Effect]:
    def likeness(row: Row) -> tuple[object, ...]:
        return tuple(comparable(row.get(name), table.columns[name]) for name in _graded(table))

    gone: dict[tuple[object, ...], list[Effect]] = {}
    for effect in effects:
        if effect.before is not None:
            gone.setdefault(likeness(effect.before), []).append(replace(effect, after=None))
    added = []
    for effect in effects:
        if effect.after is not None:
            if twins := gone.get(likeness(effect.after)):
                twins.pop()
            else:
                added.append(replace(effect, before=None))
    return [*(effect for twins in gone.values() for effect in twins), *added]

"""A table with no key is a multiset, in which changing a row is the same as deleting it and adding another."""

from collections.abc import Sequence
from dataclasses import replace

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect
from twentyfold_core.rules import GradingRules, Table
from twentyfold_core.task import Expected
from twentyfold_core.values import comparable


def as_multisets(
    expected: Sequence[Expected], effects: Sequence[Effect], rules: GradingRules
) -> tuple[Sequence[Expected], Sequence[Effect]]:
    """Both sides with such tables' updates split in two, and rows that came back cancelled out."""
    places = {(effect.database, effect.table) for effect in effects if effect.key is None}
    for one in expected:
        # Halves of an optional update could be met apart, and a part of a row says too little of what must stay.
        whole = (one.key or {}).keys() >= set(_graded(rules.table(one.database, one.table)))
        if places and one.change == "update" and (one.optional or not whole):
            places.discard((one.database or rules.home, one.table))
    if not places:
        return expected, effects
    wanted: list[Expected] = []
    for one in expected:
        if one.change == "update" and (one.database or rules.home, one.table) in places:
            row = {**(one.key or {}), **one.values}
            wanted.append(one.model_copy(update={"change": "delete", "values": {}}))
            wanted.append(one.model_copy(update={"change": "insert", "key": None, "values": row}))
        else:
            wanted.append(one)
    kept = [effect for effect in effects if (effect.database, effect.table) not in places]
    for place in sorted(places):
        kept += _net([e for e in effects if (e.database, e.table) == place], rules.table(*place))
    return wanted, kept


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

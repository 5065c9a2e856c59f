"""From a journal to effects: the net change to each row between a session's start and end."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from twentyfold_core.base import Row
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Actor, Change
from twentyfold_core.values import frozen


@dataclass(slots=True, eq=False)
class Effect:
    """The net change to one row. An insert has no `before`, and a delete no `after`."""

    database: str
    table: str
    key: Row | None
    before: Row | None
    after: Row | None
    actor: Actor
    call: int
    """The call that made the row, deleted it, or last changed it."""
    writers: dict[str, int] = field(default_factory=dict)
    """The last call that changed each column."""

    @property
    def change(self) -> Literal["insert", "update", "delete"]:
        """The kind of change."""
        return "insert" if self.before is None else "delete" if self.after is None else "update"

    def writer(self, column: str) -> int:
        """The number of the call that gave a column its final value."""
        return self.writers.get(column, self.call)


def net_effects(journal: Iterable[tuple[int, Iterable[Change]]]) -> list[Effect]:
    """Fold (call number, changes) pairs. A row that ends as it began has no effect."""
    keyed: dict[Any, Effect] = {}
    keyless = _KeylessRows()
    for number, changes in journal:
        for change in changes:
            if change.key is None:
                keyless.fold(change, number)
                continue
            place = (change.database, change.table, frozen(change.key))
            if place not in keyed:
                keyed[place] = _untouched(change, number)
            _fold(keyed[place], change, number)
    return [effect for effect in (*keyed.values(), *keyless.effects) if _changes_its_row(effect)]


def _changes_its_row(effect: Effect) -> bool:
    # To Python, true equals 1.
    return effect.before != effect.after or frozen(effect.before) != frozen(effect.after)


def _untouched(change: Change, number: int) -> Effect:
    return Effect(change.database, change.table, change.key, change.before, change.before, change.actor, number)


def _fold(effect: Effect, change: Change, number: int) -> None:
    if change.before is None or change.after is None:
        effect.call = number
        effect.writers.clear()
    else:
        effect.writers.update({name: number for name, new in change.after.items() if change.before.get(name) != new})
        if effect.before is not None:
            effect.call = number
    effect.after = change.after
    effect.actor = change.actor


class _KeylessRows:
    """Rows with no key are known by their values alone, so equal rows are interchangeable."""

    def __init__(self) -> None:
        self.effects: list[Effect] = []
        self._by_side: dict[Hashable, dict[Effect, None]] = {}
        """The effects that change something, by their row as it was and as it is."""

    def fold(self, change: Change, number: int) -> None:
        effect = self._take(change, "after", change.before)
        if effect is None:
            effect = _untouched(change, number)
            self.effects.append(effect)
        _fold(effect, change, number)
        # A row that this change brings back cancels the loss of its twin, and the other way round.
        if twin := self._take(change, "before", effect.after):
            twin.before, effect.before = effect.before, effect.after
        elif twin := self._take(change, "after", effect.before):
            twin.after, effect.after = effect.after, effect.before
        for one in (effect, twin):
            if one and _changes_its_row(one):
                for side, row in (("before", one.before), ("after", one.after)):
                    self._at(change, side, row)[one] = None

    def _take(self, change: Change, side: str, row: Row | None) -> Effect | None:
        """An effect that has this row on that side. It leaves the index, since it is about to change."""
        if row is None or not (effects := self._at(change, side, row)):
            return None
        effect = next(reversed(effects))
        del self._at(change, "before", effect.before)[effect], self._at(change, "after", effect.after)[effect]
        return effect

    def _at(self, change: Change, side: str, row: Row | None) -> dict[Effect, None]:
        return self._by_side.setdefault((change.database, change.table, side, frozen(row)), {})


def is_housekeeping(effect: Effect, rules: GradingRules, subjects: Collection[str]) -> bool:
    """Whether the domain always allows this effect, as it may a case note about one of the task's `subjects`."""
    rows = [row for row in (effect.before, effect.after) if row is not None]
    return any(
        rule.table == effect.table
        and (rule.any_change or effect.change == "insert")
        and (rule.database or effect.database) == effect.database
        and (rule.owner is None or all(str(row.get(rule.owner)) in subjects for row in rows))
        for rule in rules.housekeeping
    )

"""Finding the effects that an expected one could be, without comparing it with every one of them."""

from collections.abc import Hashable, Sequence
from typing import TypeAlias

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect
from twentyfold_core.matchers.fitting import is_literal
from twentyfold_core.matchers.labels import Renaming
from twentyfold_core.values import comparable
from twentyfold_grader.effect_matcher import EffectMatcher, Place

_Index: TypeAlias = dict[Hashable, list[Effect]]
_FEW = 6
"""Up to this many effects, comparing with each is quicker than an index."""


class Candidates:
    """A session's effects, indexed on demand by the columns whose values a matcher states."""

    def __init__(self, effects: Sequence[Effect]) -> None:
        self._at: dict[Place, list[Effect]] = {}
        for effect in effects:
            self._at.setdefault((effect.database, effect.table, effect.change), []).append(effect)
        self._indexes: dict[Hashable, _Index] = {}
        self._accepted: dict[Hashable, list[Effect]] = {}

    def accepted_by(self, expected: EffectMatcher, renaming: Renaming) -> list[Effect]:
        """Matchers that ask for the same get the very same list, which `paired` relies on for its speed."""
        effects = self._at.get(expected.place, [])
        if len(effects) <= _FEW:
            return [effect for effect in effects if expected.accepts(effect, renaming)]
        demand = expected.demand(renaming)
        if demand not in self._accepted:
            similar = self._holding(expected, *expected.stated(renaming))
            self._accepted[demand] = [effect for effect in similar if expected.accepts(effect, renaming)]
        return self._accepted[demand]

    def with_key_of(self, expected: EffectMatcher, renaming: Renaming) -> list[Effect]:
        """The effects on the row that the matcher names, and perhaps others. Equal keys get the very same list."""
        return self._holding(expected, expected.stated(renaming)[0], {})

    def _holding(self, expected: EffectMatcher, key: Row, values: Row) -> list[Effect]:
        """The effects that hold each plain value of `key` at the start, and of `values` at the end."""
        columns = expected.table.columns
        key_names, value_names = (
            tuple(n for n, value in row.items() if is_literal(value, columns[n])) for row in (key, values)
        )

        def entry(start: Row, end: Row) -> Hashable:
            cells = [*((name, start) for name in key_names), *((name, end) for name in value_names)]
            return tuple(comparable(row.get(name), columns[name]) for name, row in cells)

        which = (expected.place, key_names, value_names)
        if which not in self._indexes:
            index = self._indexes[which] = {}
            for effect in self._at.get(expected.place, ()):
                index.setdefault(entry(effect.before or effect.after or {}, effect.after or {}), []).append(effect)
        return self._indexes[which].setdefault(entry(key, values), [])

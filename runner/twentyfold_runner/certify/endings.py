"""Whether a replay reached an accepted ending, decided without the grader so that a lax grader cannot excuse itself.

The measure is what an ending's reference really did. A replay may differ from that only where the domain or the task
says so outright: an ignored column, housekeeping, a matcher, an optional effect.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from twentyfold_core.effects import Effect, is_housekeeping, net_effects
from twentyfold_core.journal import told_to_user
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.matchers.labels import is_distinctive, labelled_values
from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.rules import Column, GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Ending, Expected, Fact, Task
from twentyfold_core.values import Path, as_json, comparable, matcher, matchers_in, replaced, same, value_at
from twentyfold_runner.certify.leaves import leaves, mapped

_ROUNDS = 3
"""How far a new row's name reaches through the new rows that it points at."""
_WORD = re.compile(r"\w+(?:-\w+)*")


class _Written(NamedTuple):
    """An effect, in a form that is equal wherever the task would not tell two apart."""

    database: str
    table: str
    change: str
    cells: tuple[tuple[str, Hashable], ...]
    room: frozenset[str]


class Accepted:
    """One accepted ending, and the calls of its reference if it has one."""

    def __init__(self, task: Task, rules: GradingRules, ending: Ending, reference: Sequence[Call] | None) -> None:
        self.ending, self._task, self._rules = ending, task, rules
        self._labels = {
            value
            for expected in ending.effects
            if expected.change == "insert" and rules.table(expected.database, expected.table).generated
            for value in (expected.key or {}).values()
        }
        self._labelled = {name for expected in ending.effects for name in labelled_values(expected)}
        self._labels |= self._labelled
        effects = net_effects((call.number, call.changes) for call in reference or ())
        self._written = self._paired(effects)
        self.state = self._canonical(self._written) if reference else None
        """What the reference wrote. None for an ending that has no reference."""

    def has_state(self, effects: Sequence[Effect]) -> bool:
        """Whether a session with these effects ends in this state."""
        pairs = self._paired(effects)
        if self.state is not None:
            return len(pairs) == self.state.total() and self._canonical(pairs) == self.state
        # An alternative with no reference is known only by what it expects.
        required = sum(not expected.optional for expected in self.ending.effects)
        return len(pairs) == required and all(expected for _, expected in pairs)

    def differences(self, effects: Sequence[Effect]) -> list[str]:
        """The columns in which these effects differ from the reference's, and the tables with a row more or less."""
        # New rows all go by one name, or a row that only points at one that differs would be listed too.
        ours, theirs = (Counter(self._rows(pairs, rounds=1)) for pairs in (self._paired(effects), self._written))
        unmatched = list((theirs - ours).elements())
        found = []
        for row in (ours - theirs).elements():
            alike = [one for one in unmatched if one[:3] == row[:3]]
            if not alike:
                found.append(f"{row.table} (an extra {row.change})")
                continue
            nearest = min(alike, key=lambda one: len(set(one.cells) ^ set(row.cells)))
            unmatched.remove(nearest)
            right = dict(nearest.cells)
            found += [f"{row.table}.{name}" for name, value in row.cells if right.get(name, value) != value]
        return list(dict.fromkeys([*found, *(f"{row.table} (a missing {row.change})" for row in unmatched)]))

    def has_reply(self, calls: Sequence[Call], flouted: Fact | None) -> bool:
        """Ids of new rows may have been renamed, so they are taken as told."""
        if flouted in (*self.ending.reply.tell, *self.ending.reply.never):
            return False
        told = [message.text for message in told_to_user(calls)]
        facts = [fact for fact in self.ending.reply.tell if not fact.table and fact.value not in self._labels]
        return all(any(mentions(text, fact) for text in told) for fact in facts)

    def _paired(self, effects: Sequence[Effect]) -> list[tuple[Effect, Expected | None]]:
        """The effects that count, each with the expectation that it meets."""
        waiting = sorted(self.ending.effects, key=lambda expected: expected.optional)
        pairs = []
        for effect in effects:
            expected = next((one for one in waiting if self._meets(effect, one)), None)
            if expected is not None:
                waiting.remove(expected)
            if not (expected.optional if expected else self._is_free(effect)):
                pairs.append((effect, expected))
        return pairs

    def _is_free(self, effect: Effect) -> bool:
        if effect.before is None or effect.after is None:
            return is_housekeeping(effect, self._rules, self._task.subjects)
        columns = self._rules.table(effect.database, effect.table).columns.items()
        return all(c.compare == "ignore" or same(effect.before.get(n), effect.after.get(n), c) for n, c in columns)

    def _meets(self, effect: Effect, expected: Expected) -> bool:
        place = (expected.change, expected.database or self._rules.home, expected.table)
        if place != (effect.change, effect.database, effect.table):
            return False
        labelled = labelled_values(expected).values()
        if any(value_at(effect.before, path) == value_at(effect.after, path) for path in labelled):
            return False
        columns = self._rules.table(effect.database, effect.table).columns
        parts = ((expected.key or {}, effect.before or effect.after or {}), (expected.values, effect.after or {}))
        return all(
            name in columns and self._fits(row.get(name), value, columns[name])
            for wanted, row in parts
            for name, value in wanted.items()
        )

    def _fits(self, found: Any, wanted: Any, column: Column) -> bool:
        """As the shared matchers say, except that the id of a new row fits whatever it was renamed to."""
        return fits(self._loosened(wanted), found, column)

    def _loosened(self, wanted: Any) -> Any:
        match matcher(wanted):
            case ("$contains", facts):
                return {"$contains": [fact for fact in facts if fact["value"] not in self._labels]}
            case None if isinstance(wanted, dict):
                return {name: self._loosened(inner) for name, inner in wanted.items()}
            case None if isinstance(wanted, list):
                return [self._loosened(inner) for inner in wanted]
            case None | ("$one_of", _) if any(self._is_label(leaf) for _, leaf in leaves(wanted)):
                return {"$any": True}
        return wanted

    def _is_label(self, value: Any) -> bool:
        return value in self._labels or (isinstance(value, str) and any(name in value for name in self._labelled))

    def _canonical(self, pairs: Sequence[tuple[Effect, Expected | None]]) -> Counter[Hashable]:
        return Counter(self._rows(pairs, _ROUNDS))

    def _rows(self, pairs: Sequence[tuple[Effect, Expected | None]], rounds: int) -> list[_Written]:
        """The effects, with each new row named by what it holds."""
        ids = [self._new_id(effect) for effect, _ in pairs]
        names = {one: "new" for one in ids if one}
        made = [
            (at, path, str(value_at(effect.after, path)))
            for at, (effect, expected) in enumerate(pairs)
            for path in (labelled_values(expected).values() if expected else ())
        ]
        values = {value: "made" for _, _, value in made}
        rows: list[_Written] = []
        for _ in range(rounds):
            rows = [self._row(effect, expected, names, values) for effect, expected in pairs]
            names = {one: f"new{hash(row)}" for one, row in zip(ids, rows, strict=True) if one}
            values = {value: f"made{hash((rows[at], path))}" for at, path, value in made}
        return rows

    def _new_id(self, effect: Effect) -> tuple[str | None, Any] | None:
        """A text id names its row anywhere. An integer does so only in a column that points at its table."""
        if (
            effect.before is not None
            or not effect.key
            or not self._rules.table(effect.database, effect.table).generated
        ):
            return None
        (key,) = effect.key.values()
        return None if isinstance(key, str) else effect.table, key

    def _row(
        self, effect: Effect, expected: Expected | None, names: dict[tuple[str | None, Any], str], made: dict[str, str]
    ) -> _Written:
        """`made` names the labelled values, as `names` does the new ids."""
        table = self._rules.table(effect.database, effect.table)
        texts = {key: name for (home, key), name in names.items() if home is None}
        texts |= {value: name for value, name in made.items() if is_distinctive(value)}
        graded = expected.values if expected else {}
        cells: list[tuple[str, Hashable]] = []
        for name, value in (effect.after or effect.before or {}).items():
            column = table.columns[name]
            if (table.generated and effect.before is None and name in table.key) or matcher(graded.get(name)):
                continue
            if column.compare == "ignore" and name not in graded:
                continue
            if isinstance(graded.get(name), dict | list):
                value = as_json(value)
            for path, wanted in leaves(graded.get(name)):
                if self._labelled and self._is_label(wanted) and (held := value_at(value, path)) is not None:
                    value = replaced(value, path, _WORD.sub(lambda word: made.get(word[0], word[0]), str(held)))
            for path, _, _ in matchers_in(graded.get(name)):
                value = replaced(value, path, None) if value_at(value, path) is not None else value

            def rename(_: Path, leaf: Any, home: str | None = column.references) -> Any:
                if not isinstance(leaf, str):
                    return names.get((home, leaf), leaf)
                if leaf in texts or not any(key in leaf for key in texts):
                    return texts.get(leaf, leaf)
                return re.sub("|".join(map(re.escape, texts)), lambda found: texts[found[0]], leaf)

            cells.append((name, comparable(mapped(value, rename), column)))
        room = frozenset(repr(value) for value in graded.values() if any(matchers_in(value)))
        return _Written(effect.database, effect.table, effect.change, tuple(cells), room)

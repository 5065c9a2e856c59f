"""What to expect of a session's rows: their values, but for those that another correct session would not share."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.effects import Effect, is_housekeeping, net_effects
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.rules import Column, GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Expected, Task
from twentyfold_core.values import MATCHERS, Path, as_json, matchers_in, value_at, with_zone
from twentyfold_runner.certify.leaves import NUMBER, is_day, leaves, name_of
from twentyfold_runner.recording.free_text import IS_SET, FreeText
from twentyfold_runner.recording.ids import ID_NAME, Made, swapped
from twentyfold_runner.recording.telling import MONEY_NAME
from twentyfold_servers.backend import REFUSED_REQUESTS
from twentyfold_servers.files.cells import known_as
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_servers.tasks.recording import Template

CLOCK_SHIFT = timedelta(seconds=61)
"""How much later the second play is, so that whatever is made from the task's clock differs."""
_ROOM = timedelta(minutes=15)
_ABOUT_NOW = {"$between": [Template("{{$now - 1 minute}}"), Template("{{$now + 1 hour}}")]}
_SPARE_AUDIT_ROWS = 2
_EPOCH = 10**9
_WIDEST_ZONE = timedelta(hours=15)
_SPAN_NAME = re.compile(r"hour|day|night|week|month|year|duration|period|length|term", re.IGNORECASE)


def effects_of(calls: Sequence[Call]) -> list[Effect]:
    """The net change to each row."""
    return net_effects((call.number, call.changes) for call in calls)


def twins(calls: Sequence[Call], again: Sequence[Call]) -> Iterator[tuple[Effect, Effect | None]]:
    """Each effect with the likest one of the second play. None if that play has none in its place."""
    waiting = effects_of(again)
    for effect in effects_of(calls):
        own = set(leaves(effect.after or effect.before))
        alike = [one for one in waiting if _place(one) == _place(effect)]
        twin = max(alike, key=lambda one: len(own & set(leaves(one.after or one.before))), default=None)
        if twin:
            waiting.remove(twin)
        yield effect, twin


def _place(effect: Effect) -> tuple[str, str, str]:
    return effect.database, effect.table, effect.change


def differences(effect: Effect, twin: Effect) -> Iterator[tuple[Path, Any, Any]]:
    """Each single value of a row that the second play has otherwise, with both."""
    for path, value in leaves({name: as_json(value) for name, value in (effect.after or {}).items()}):
        if value != value_at(twin.after, path):
            yield path, value, value_at(twin.after, path)


def may_be_the_clock(value: Any) -> bool:
    """Whether a value that differs could be a time or an id. An amount or a status could not."""
    if isinstance(value, str) and not NUMBER.fullmatch(value):
        return any(letter.isdecimal() for letter in value)
    return float(value) > _EPOCH


class Expectations:
    """Writes the expected effects of one session."""

    def __init__(
        self,
        task: Task,
        rules: GradingRules,
        calls: Sequence[Call],
        again: Sequence[Call],
        labels: Mapping[Made, str],
        free: FreeText,
    ) -> None:
        self._again = again
        self._task, self._rules, self._calls, self._free = task, rules, calls, free
        self._all_labels = labels
        self.labels: dict[Made, str] = {}
        """Those that a written effect gives."""
        self.loosened: dict[str, str] = {}
        """Why a column is not held to its value, by its name."""
        self.audit_tables: list[str] = []
        self.ungradable: list[str] = []
        """Each way in which a wrong argument would pass, in words."""
        self._changed = count(1)
        self._homes: dict[Made, tuple[Effect, Path]] = {}
        self._others: Mapping[Made, Any] = {}
        self._sent = " ".join(str(leaf) for call in calls for _, leaf in leaves(call.arguments) if call.changes)

    def written(self, pairs: Sequence[tuple[Effect, Effect | None]], others: Mapping[Made, Any]) -> list[Row]:
        """`pairs` has each effect with its twin in the second play, and `others` that play's made-up values."""
        effects = [effect for effect, _ in pairs]
        # Where the task makes a service refuse, the agent has to try. It need not try as often as this session did.
        tries = {(e.database, (e.after or {}).get("route")): e for e in effects if e.table == REFUSED_REQUESTS}
        required: dict[Effect, Row] = {e: {} for e in tries.values() if e.database in self._task.services}
        audits = self._audit_rows(effects)
        graded = [
            (effect, twin, expected)
            for effect, twin in pairs
            if (effect.database, effect.table) not in audits
            for expected in expect_effects([effect], self._rules, self._task.subjects, required)
        ]
        homes = {made: home for made in self._all_labels if (home := self._home(made, graded))}
        self.labels = {made: self._all_labels[made] for made in homes}
        self._homes, self._others = homes, others
        written = [self._effect(*one) for one in graded]
        for (database, table), rows in audits.items():
            self.audit_tables.append(table)
            spare = {"insert": table, **({} if database == self._rules.home else {"database": database})}
            written += [{**spare, "optional": True}] * (rows + _SPARE_AUDIT_ROWS)
        return written

    def _audit_rows(self, effects: Sequence[Effect]) -> Counter[tuple[str, str]]:
        """By table, the new rows that only note a change to another: each names that table, and no argument did.

        The same call must have changed it: a ticket in the queue `refunds`, opened after a refund, is work.
        """
        rows: Counter[tuple[str, str]] = Counter()
        others = set()
        for effect in (e for e in effects if not is_housekeeping(e, self._rules, self._task.subjects)):
            names = {value for value in (effect.after or {}).values() if isinstance(value, str)}
            writers = [call for call in self._calls if call.number == effect.call]
            changed = {change.table for call in writers for change in call.changes}
            sent = {leaf for call in writers for _, leaf in leaves(call.arguments)}
            names_another = effect.change == "insert" and (names - sent) & (changed - {effect.table})
            if names_another and not _says_more(effect, writers, sent):
                rows[effect.database, effect.table] += 1
            else:
                others.add((effect.database, effect.table))
        return Counter({place: number for place, number in rows.items() if place not in others})

    def _home(self, made: Made, graded: Sequence[tuple[Effect, Any, Expected]]) -> tuple[Effect, Path] | None:
        """The first graded place that holds the value, where its label is given."""
        for effect, _, expected in graded:
            held = {**((expected.key or {}) if effect.change == "insert" else {}), **expected.values}
            for path, value in leaves({name: as_json(value) for name, value in held.items()}):
                if (effect.table, name_of(path), value) == (made.table, made.field, made.value):
                    return effect, path
        return None

    def _effect(self, effect: Effect, twin: Effect | None, expected: Expected) -> Row:
        table = self._rules.table(effect.database, effect.table)
        key, values = dict(expected.key or {}), dict(expected.values)
        if effect.change == "insert" and not table.generated and key:
            loose = {name: self._column(effect, twin, name) for name in key}
            key, values = (key, values) if loose == key else ({}, key | values)
        elif effect.change == "insert":
            key = {str(path[0]): self.labels[made] for made, (row, path) in self._homes.items() if row is effect}
            key = {name: key[name] for name in table.key if name in key}
        written: Row = {effect.change: effect.table} | ({"database": expected.database} if expected.database else {})
        if key:
            written["key"] = next(iter(key.values())) if len(table.key) == 1 else key
        return written | ({"values": {name: self._column(effect, twin, name) for name in values}} if values else {})

    def _column(self, effect: Effect, twin: Effect | None, name: str) -> Any:
        column, value = self._rules.table(effect.database, effect.table).columns[name], (effect.after or {})[name]
        opened = as_json(value) if column.type in ("text", "any") else value
        loose = self._value(effect, twin, (name,), opened, column)
        # JSON in a text column stays text unless something in it has to be loosened.
        return value if loose == opened and not any(matchers_in(loose)) else loose

    def _value(self, effect: Effect, twin: Effect | None, path: Path, value: Any, column: Column) -> Any:
        if isinstance(value, dict) and len(value) == 1 and known_as(next(iter(value)), MATCHERS):
            # Data that is spelt like a matcher must not become one.
            return {"$contains": [{"substring": json.dumps(value, ensure_ascii=False, separators=("", ":"))}]}
        if isinstance(value, dict):
            return {name: self._value(effect, twin, (*path, name), one, column) for name, one in value.items()}
        if isinstance(value, list):
            return [self._value(effect, twin, (*path, at), one, column) for at, one in enumerate(value)]
        if value is None or value == value_at(effect.before, path):
            return value
        for made, home in self._homes.items():
            if home == (effect, path):
                return {"$label": self.labels[made]}
        loose, why = self._loosened(effect, twin, path, value, column)
        if why:
            self.loosened.setdefault(f"{effect.table}.{path[0]}", why)
        is_in_a_list = any(isinstance(step, int) for step in path)
        if loose == IS_SET and value_at(effect.before, path) not in (None, "") and not is_in_a_list:
            # The old value is set too. A label must differ from it, so a session that skips the write fails.
            return {"$label": f"REWRITTEN-{next(self._changed)}"}
        return loose

    def _loosened(self, effect: Effect, twin: Effect | None, path: Path, value: Any, column: Column) -> tuple[Any, str]:
        name, other = name_of(path), value_at(twin.after, path) if twin else value
        if isinstance(value, str) and (free := self._free.matcher_for(value, name, column)):
            return free, "free text" if free == IS_SET else "words that the agent was given"
        if is_day(str(value)) and str(value)[:10] not in self._sent and (timed := self._time(value, other, effect)):
            return self._noting_spans(timed, datetime.fromisoformat(value), effect, name), "a time"
        if (unit := _epoch_unit(value)) and str(value) not in self._sent and _epoch_unit(other) == unit:
            moment, later = (datetime.fromtimestamp(one / unit, UTC) for one in (value, other))
            if timed := self._time(moment.isoformat(), later.isoformat(), effect):
                ends = (-60, 3600) if timed is _ABOUT_NOW else (-_ROOM.seconds, _ROOM.seconds)
                timed = timed if timed == IS_SET else {"$between": [int(value) + end * unit for end in ends]}
                return self._noting_spans(timed, moment, effect, name), "a time"
        labels = {made: label for made, label in self._all_labels.items() if column.references in (None, made.table)}
        if column.references and (own := [made for made in labels if made.value == value]):
            labelled = labels[own[0]]
        else:
            labelled = swapped({name: value}, labels, "", self._rules)[name]
        unlabelled = [label for made, label in labels.items() if made not in self.labels and label in str(labelled)]
        is_whole_label = labelled in labels.values()
        if unlabelled or not (is_whole_label or other in (value, swapped(value, self._others, "", self._rules))):
            return IS_SET, "it differs from play to play"
        return labelled, ""

    def _noting_spans(self, timed: Any, moment: datetime, effect: Effect, name: str) -> Any:
        """The matcher. So many days from the wall clock's time have no fixed range, so any number would pass."""
        (call,) = (call for call in self._calls if call.number == effect.call)
        if timed == IS_SET and abs(with_zone(moment).timestamp() - call.at) > _WIDEST_ZONE.total_seconds():
            stored = _held(row for change in call.changes for row in (change.before, change.after))
            self.ungradable += [
                f"{effect.table}.{name} counts from the wall clock, so a wrong `{name_of(path)}` would pass. "
                'Set clock = "task" in domain.toml.'
                for path, value in leaves(call.arguments)
                if _SPAN_NAME.search(name_of(path)) and _plain(value) not in stored
            ]
        return timed

    def _time(self, value: str, other: Any, effect: Effect) -> Any:
        """A matcher for a time that the back end took from a clock. None for any other."""
        (call,) = (call for call in self._calls if call.number == effect.call)
        wall, now = datetime.fromtimestamp(call.at, UTC), with_zone(call.clock or datetime.min)
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            return None
        if len(value) == len("2026-03-10"):
            return IS_SET if moment.date() == wall.date() != now.date() else None
        is_wall_time = _is_wall_time(moment, call)
        has_moved = is_day(str(other)) and abs(_seconds(value, other) - CLOCK_SHIFT.total_seconds()) < 30
        if not has_moved:
            is_round = not (moment.minute % 15 or moment.second)
            return IS_SET if other != value or (is_wall_time and not is_round) else None
        # The wall clock has moved as far, if the session ended a minute ago.
        if is_wall_time and any(_is_wall_time(datetime.fromisoformat(other), one) for one in self._again):
            return IS_SET
        if abs(with_zone(moment) - now) < _ROOM:
            return _ABOUT_NOW
        return {"$between": [(moment.replace(microsecond=0) + room).isoformat() for room in (-_ROOM, _ROOM)]}


def _is_wall_time(moment: datetime, call: Call) -> bool:
    """Whole days or quarters of an hour may have been added to the wall clock's time, as a zone's are."""
    off = (with_zone(moment).timestamp() - call.at) % 900
    return min(off, 900 - off) < 5


def _epoch_unit(value: Any) -> int | None:
    """1 or 1000, if the value could be the seconds or milliseconds since 1970."""
    is_number = isinstance(value, int | float)
    return next((unit for unit in (1, 1000) if is_number and _EPOCH < value / unit < 4 * _EPOCH), None)


def _says_more(effect: Effect, writers: Sequence[Call], sent: AbstractSet[Any]) -> bool:
    """Whether a new row has an amount, or an argument that no other table got, as a ledger's has."""
    row = {name: value for name, value in (effect.after or {}).items() if name not in (effect.key or ())}
    if any(MONEY_NAME.search(n) and not ID_NAME.search(n) and NUMBER.fullmatch(str(v)) for n, v in row.items()):
        return True
    others = [change for call in writers for change in call.changes if change.table != effect.table]
    own = _held([row]) - _held(row for change in others for row in (change.before, change.after))
    return any(_plain(value) in own for value in sent if " " not in str(value))


def _held(rows: Iterable[Row | None]) -> set[Any]:
    return {_plain(leaf) for row in rows for value in (row or {}).values() for _, leaf in leaves(as_json(value))}


def _plain(value: Any) -> Any:
    """So that 5, 5.0 and "5.00" are one value."""
    return Decimal(str(value)) if NUMBER.fullmatch(str(value)) else value


def _seconds(earlier: str, later: str) -> float:
    first, second = (with_zone(datetime.fromisoformat(one)) for one in (earlier, later))
    return (second - first).total_seconds()


def random_codes(pairs: Sequence[tuple[Effect, Effect | None]]) -> Iterator[tuple[Made, int, Any]]:
    """The codes that differ between two plays, each with the call that wrote it and the second play's."""
    for effect, twin in pairs:
        for path, value, other in differences(effect, twin) if twin else ():
            is_code = (is_distinctive(value) or str(value).isdecimal()) and re.fullmatch(r"[\w-]{5,}", str(value))
            if is_code and not is_day(str(value)) and not (isinstance(value, int) and value > _EPOCH):
                yield Made(value, effect.table, name_of(path)), effect.writer(str(path[0])), other

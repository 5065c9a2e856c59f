"""What a session did and saw, in the terms in which a message speaks of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Any

from pydantic_core import to_json

from twentyfold_core.effects import Effect
from twentyfold_core.journal import FINISH_TASK, is_talk, without_faults
from twentyfold_core.matchers.figures import Figures, read_figures
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.matchers.spelling import plain_text
from twentyfold_core.rules import Column, Deed, GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.values import matcher
from twentyfold_grader.claims import english
from twentyfold_grader.claims.clauses import CARD, DATE, ID, ID_PATTERN, MONEY, Clause, Value, clauses_of
from twentyfold_grader.claims.statements import Wording

_DATE = re.compile(r"\d{4}-(\d\d)-(\d\d)")
_AMOUNT = re.compile(r"-?\d{1,12}\.\d\d")
_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d+)?")
_MONEY = re.compile(r"\$\d[\d,]{0,14}(?:\.\d\d)?|\b\d{1,12}\.\d\d\b")
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_CARD = re.compile(r"ending (\d{4})")
_WORD = re.compile(r"[a-z]{3,}")
_NO_REFUSAL: tuple[Any, ...] = (None, "", [], "[]", False)
_MAX_LABEL_WORDS = 4
"""A longer text is prose, and no status or name."""


@dataclass
class Contents:
    """The values and the word stems in some data."""

    values: set[Value] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)

    def add(self, data: Any, name: str = "") -> "Contents":
        """Take in JSON data. A number is of the kind that its field is named after, as `hours` is."""
        if isinstance(data, dict):
            for key, inner in data.items():
                self.add(inner, key)
        elif isinstance(data, list):
            for inner in data:
                self.add(inner, name)
        elif isinstance(data, int | float) and not isinstance(data, bool):
            self.values.add(Value(english.stem(name.rpartition("_")[2]), abs(Decimal(str(data)))))
        elif isinstance(data, str) and name.endswith(("last4", "last_four")):
            self.values.add(Value(CARD, data))
        elif isinstance(data, str) and _AMOUNT.fullmatch(data):
            self.values.add(Value(MONEY, abs(Decimal(data))))
        elif isinstance(data, str):
            self.values.update(Value(DATE, (int(month), int(day))) for month, day in _DATE.findall(data))
            self.values.update(Value(ID, found) for found in ID_PATTERN.findall(data))
            self.values.update(Value(CARD, digits) for digits in _CARD.findall(data))
            self.stems.update(stems_of(data))
        return self

    def of_kind(self, kind: str) -> set[Any]:
        """The values of one kind."""
        return {value.value for value in self.values if value.kind == kind}


def stems_of(text: str) -> Iterator[str]:
    """The stems of the words that carry meaning, in prose or in a name with underscores."""
    return (english.stem(word) for word in _WORD.findall(text.lower()) if word not in english.SMALL)


class Write:
    """A call that changed rows."""

    def __init__(self, call: Call, record: "Record") -> None:
        self.call, self._record = call, record

    def does(self, deed: Deed) -> bool:
        """Whether it is one of the calls that do the deed."""
        if self.call.tool not in deed.tools:
            return False
        rows = [self.call.arguments, *(change.after or {} for change in self.call.changes)]
        return any(all(fits(wanted, row.get(name), Column()) for name, wanted in deed.when.items()) for row in rows)

    @cached_property
    def own(self) -> Contents:
        """What it was given, what it put in its rows, and by how much it changed each number."""
        contents = Contents(stems=set(stems_of(self.call.tool)))
        for change in self.call.changes:
            before, after = change.before or {}, change.after or {}
            columns = self._record.rules.table(change.database, change.table).columns
            for name, value in (after or before).items():
                column = columns.get(name, Column())
                is_unchanged = bool(after) and before.get(name) == value and name not in (change.key or ())
                if column.compare != "ignore" and not is_unchanged:
                    contents.add(_with_step(before.get(name), value, column), name)
        arguments = self.call.arguments if isinstance(self.call.arguments, dict) else {}
        contents.values |= Contents().add(arguments).values
        return contents

    @cached_property
    def linked(self) -> Contents:
        """That, with the records that the session read of the ids which the call was given."""
        contents = Contents(set(self.own.values), set(self.own.stems))
        arguments = self.call.arguments if isinstance(self.call.arguments, dict) else {}
        return contents.add([self._record.records.get(one) for one in arguments.values() if isinstance(one, str)])

    @cached_property
    def about(self) -> Contents:
        """That, with its whole rows, its result, and the records of the ids in its rows."""
        contents = Contents(set(self.linked.values), set(self.linked.stems))
        contents.add([self.call.result, *([change.before, change.after] for change in self.call.changes)])
        rows = [change.after or change.before or {} for change in self.call.changes]
        for key in {one for row in rows for one in row.values() if isinstance(one, str)}:
            contents.add(self._record.records.get(key))
        return contents

    @cached_property
    def cards(self) -> set[str]:
        """The card that it used: the nearest one, though a refund only names the charge that names the card."""
        further = Contents().add([self._record.records.get(key) for key in self.linked.of_kind(ID)])
        return self.linked.of_kind(CARD) or self.about.of_kind(CARD) or further.of_kind(CARD)

    @cached_property
    def fields(self) -> dict[Value, set[str]]:
        """For each value in its rows, the stems of the names of the columns that hold it."""
        found: dict[Value, set[str]] = defaultdict(set)
        for change in self.call.changes:
            for name, data in (change.after or {}).items():
                for value in Contents().add(data, name).values:
                    found[value].update(stems_of(name))
        return dict(found)


class Record:
    """A session's writes, its refusals, and all that the agent was shown."""

    def __init__(self, task: Task, rules: GradingRules, calls: Sequence[Call], effects: Sequence[Effect]) -> None:
        self.task, self.rules, self._effects = task, rules, effects
        self.calls = without_faults(calls)
        self.writes = [Write(call, self) for call in self.calls if call.wrote and not is_talk(call)]
        self._done: dict[Wording, list[Write]] = {}
        self._history: dict[Wording, set[Value]] = {}

    def doing(self, wordings: Iterable[Wording]) -> list[Write]:
        """The calls that did any of these deeds."""
        found: list[Write] = []
        for wording in wordings:
            if wording not in self._done:
                self._done[wording] = [write for write in self.writes if write.does(wording.deed)]
            found += [write for write in self._done[wording] if write not in found]
        return found

    @cached_property
    def work(self) -> list[Write]:
        """The calls that did a deed other than a handoff."""
        return [write for write in self.writes if write not in self.handoffs and any(map(write.does, self.rules.deeds))]

    @cached_property
    def handoffs(self) -> list[Write]:
        """The calls that passed the case on."""
        deeds = [deed for deed in self.rules.deeds if deed.teams]
        return [write for write in self.writes if any(map(write.does, deeds))]

    @cached_property
    def refusals(self) -> list[tuple[Effect, str]]:
        """Each row and column in which the session recorded that it turned something down."""
        places = [place.rpartition(".") for place in self.rules.refusals]
        return [
            (effect, column)
            for effect in self._effects
            for table, _, column in places
            if effect.table == table and (effect.after or {}).get(column) not in _NO_REFUSAL
        ]

    @cached_property
    def may_not_refuse(self) -> bool:
        """Whether the task also accepts an ending that records no refusal, as it may when an alternative was taken."""
        places = [place.rpartition(".") for place in self.rules.refusals]
        expected = (effect for part in self.task.expect.parts for effect in part.effects)
        codes = (one.values.get(column) for one in expected for table, _, column in places if one.table == table)
        return any(code in _NO_REFUSAL or matcher(code) for code in codes)

    @cached_property
    def reference_clauses(self) -> list[Clause]:
        """The clauses of the last messages of the task's reference."""
        messages = (step.arguments.get("message") for step in self.task.reference if step.tool == FINISH_TASK)
        return [clause for message in messages if isinstance(message, str) for clause in clauses_of(message)]

    @cached_property
    def today(self) -> set[tuple[int, int]]:
        """The month and day of each conversation."""
        return {(call.clock.month, call.clock.day) for call in self.calls if call.clock}

    def days_named(self, word: str) -> set[tuple[int, int]]:
        """The month and day that "tomorrow" or "friday" means in each conversation. Today is left out."""
        todays = {call.clock.date() for call in self.calls if call.clock}
        counts = [1] if word == "tomorrow" else range(1, 7)
        ahead = (today + timedelta(count) for today in todays for count in counts)
        return {(day.month, day.day) for day in ahead if word in ("tomorrow", _DAYS[day.weekday()])}

    def written(self, kind: str) -> set[Any]:
        """The values of one kind that the session's work wrote."""
        return {value for write in self.work for value in write.own.of_kind(kind)}

    @cached_property
    def _reads(self) -> list[Call]:
        return [call for call in self.calls if not call.wrote and not is_talk(call) and call.error is None]

    @cached_property
    def records(self) -> dict[str, list[dict[str, Any]]]:
        """Each record that the session read, under the first id in it, and without the lists of other records."""
        found = defaultdict(list)
        for _, record in _records([call.result for call in self.calls if not is_talk(call)], ()):
            key = next((one for one in record.values() if isinstance(one, str) and _is_key(one)), None)
            if key:
                found[key].append({name: one for name, one in record.items() if not isinstance(one, list)})
        return found

    @cached_property
    def _met(self) -> str:
        """As JSON: the user's words, every result, and every row that was changed."""
        rows = [[change.before, change.after] for call in self.calls for change in call.changes]
        return to_json([self.task.user.opening, [call.result for call in self.calls], rows]).decode()

    @cached_property
    def shown(self) -> str:
        """All the text that the agent was shown: the policy, the user's words, results and changed rows."""
        return f"{self.rules.policy}\n{self._met}"

    @cached_property
    def _figures(self) -> tuple[set[Decimal], set[tuple[int, int]]]:
        read = (_policy_figures(self.rules.policy), read_figures(self._met.replace("\\n", " ")))
        numbers = {number for figures in read for number in figures.amounts | figures.numbers}
        return numbers, {day[1:] for figures in read for day in figures.dates} | self.today

    def has_seen(self, value: Value) -> bool:
        """Whether the value is anywhere in what the agent was shown."""
        if value.kind in (ID, CARD):
            return value.value in self.shown
        numbers, dates = self._figures
        return value.value in (dates if value.kind == DATE else numbers)

    @property
    def amounts_seen(self) -> set[Decimal]:
        """Every number that the agent was shown."""
        return self._figures[0]

    @cached_property
    def money_seen(self) -> set[Decimal]:
        """The amounts of money that the agent was shown."""
        return {Decimal(found.strip("$").replace(",", "")) for found in _MONEY.findall(self.shown)}

    @cached_property
    def counts_seen(self) -> set[Decimal]:
        """The numbers, other than money, in the fields of the records that it read and wrote."""
        rows = [change.after for call in self.calls for change in call.changes]
        values = Contents().add([rows, [call.result for call in self.calls]]).values
        return {value.value for value in values if value.kind not in (MONEY, DATE, ID, CARD)}

    def history(self, wording: Wording) -> set[Value]:
        """The values in records that speak of the deed, as an earlier refund's amount is among an order's `refunds`."""
        if wording not in self._history:
            words = wording.verbs | {noun[-1] for noun in wording.makes}
            found = Contents()
            for names, record in self._named_records:
                if not words.isdisjoint(names):
                    found.add(record)
            for text in self._prose:
                if not words.isdisjoint(stems_of(text)):
                    found.values.update(value for clause in clauses_of(text) for value in clause.values)
            self._history[wording] = found.values
        return self._history[wording]

    @cached_property
    def labels(self) -> set[str]:
        """The stems of the names and statuses in what the session read, and of the past tenses in its prose."""
        past = (word for text in self._prose for word in _WORD.findall(text.lower()) if english.is_past(word))
        return {name for names, _ in self._named_records for name in names} | set(map(english.stem, past))

    @cached_property
    def _named_records(self) -> list[tuple[set[str], dict[str, Any]]]:
        found = []
        for call in self._reads:
            for path, record in _records(call.result, (call.tool,)):
                short = [one for one in record.values() if isinstance(one, str) and one.count(" ") < _MAX_LABEL_WORDS]
                filled = [name for name, one in record.items() if one]
                found.append((set(stems_of(" ".join([*path, *short, *filled]))), record))
        return found

    @cached_property
    def _prose(self) -> list[str]:
        """Notes on people's records, and the user's words. A text with no such id beside it is a general rule."""
        users = [
            call.result.get("user") or "" for call in self.calls if is_talk(call) and isinstance(call.result, dict)
        ]
        notes = [
            text
            for _, record in self._named_records
            if any(isinstance(one, str) and ID_PATTERN.fullmatch(one) for one in record.values())
            for one in record.values()
            for text in (one if isinstance(one, list) else [one])
            if isinstance(text, str) and text.count(" ") >= _MAX_LABEL_WORDS
        ]
        return [self.task.user.opening, *users, *notes]


@lru_cache(maxsize=16)
def _policy_figures(policy: str) -> Figures:
    return read_figures(plain_text(policy))


def _with_step(old: Any, new: Any, column: Column) -> Any:
    """A column's new value and, for a number, its distance from the old. Money is spelled as `Contents` knows it."""
    if column.type not in ("money", "decimal", "integer", "float") or column.references:
        return new
    numbers = [Decimal(str(one)) for one in (new, old) if _NUMBER.fullmatch(str(one))]
    numbers[1:] = [numbers[0] - one for one in numbers[1:]]
    return [f"{one:.2f}" if column.type in ("money", "decimal") else float(one) for one in numbers]


def _is_key(text: str) -> bool:
    return bool(re.fullmatch(r"[A-Z]{2,5}-[\w-]+", text))


def _records(data: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    """Each object in some JSON, with the names that lead to it."""
    if isinstance(data, list):
        for inner in data:
            yield from _records(inner, path)
    elif isinstance(data, dict):
        yield path, data
        for name, inner in data.items():
            if isinstance(inner, list | dict):
                yield from _records(inner, (*path, name))

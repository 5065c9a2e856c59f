"""What a session did and saw, as values and word stems that a message can be held against."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from decimal import Decimal
from functools import cached_property
from typing import Any

from twentyfold_core.effects import Effect
from twentyfold_core.journal import FINISH_TASK, Message, is_talk, without_faults
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.rules import Column, Deed, GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.values import matcher
from twentyfold_grader.claims import english
from twentyfold_grader.claims.keys import figures_in_prose, stems_in, text_of, values_in
from twentyfold_grader.claims.sentences import Sentence, sentences_of
from twentyfold_grader.claims.things import Things, is_prose, names_of, series

_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_CARD = re.compile(r'(?:last_?(?:4|four)":"?|ending (?:in )?)(\d{4})')
_NO_RECORD = re.compile(r'"\w+":\[\]|[^"]{400,}')
"""An empty list, or a text as long as an article."""
_NO_REFUSAL: tuple[Any, ...] = (None, "", [], "[]", False)
_ANY_COLUMN = Column()
_FRACTIONAL = ("money", "decimal", "float")
FIELDS = ("verbs", "makes", "sends", "changes", "ends", "teams")
"""Those of a `Deed` that hold words."""


def deeds_of(call: Call, rules: GradingRules) -> list[Deed]:
    """The deeds that a call which changed rows has done."""
    rows = [call.arguments, *(change.after or {} for change in call.changes)]
    return [
        deed
        for deed in rules.deeds
        if call.tool in deed.tools
        and any(all(fits(wanted, row.get(name), _ANY_COLUMN) for name, wanted in deed.when.items()) for row in rows)
    ]


class Write:
    """A call that changed rows."""

    def __init__(self, call: Call, record: "Record") -> None:
        self.call, self._record = call, record
        self.deeds = deeds_of(call, record.rules)
        arguments = call.arguments if isinstance(call.arguments, dict) else {}
        # The agent's own notes are no evidence for what it says.
        self._arguments = {name: value for name, value in arguments.items() if not is_prose(value)}

    def precedes(self, message: Message) -> bool:
        """Whether the message was sent after this call."""
        return message.call is None or message.call > self.call.number

    @cached_property
    def cells(self) -> list[tuple[str, Column, Any]]:
        """The name, column and value of each cell that it changed, and by how much it changed each number."""
        cells = []
        for change in self.call.changes:
            before, after = change.before or {}, change.after or {}
            columns = self._record.rules.table(change.database, change.table).columns
            for name, value in (after or before).items():
                column, old = columns.get(name, _ANY_COLUMN), before.get(name) if after else None
                if column.compare != "ignore" and (old != value or name in (change.key or ())):
                    cells.append((name, column, value))
                    if _NUMBER.fullmatch(str(old)) and _NUMBER.fullmatch(str(value)) and old != value:
                        cells.append((name, column, Decimal(str(value)) - Decimal(str(old))))
        return cells

    @cached_property
    def replaced(self) -> str:
        """As text: the values that it wrote over."""
        rows = [(one.before, one.after) for one in self.call.changes if one.before and one.after]
        return text_of([old for before, after in rows for name, old in before.items() if after.get(name) != old])

    @cached_property
    def made(self) -> Set[str]:
        """The ids of the rows that it added."""
        keys = (key for change in self.call.changes if change.before is None for key in (change.key or {}).values())
        return {key.upper() for key in keys if isinstance(key, str)}

    @cached_property
    def amounts(self) -> set[Decimal]:
        """The numbers that it wrote in columns that can hold money, to the cent."""
        numbers = (str(value) for _, column, value in self.cells if column.type in _FRACTIONAL)
        return {round(abs(Decimal(number)), 2) for number in numbers if _NUMBER.fullmatch(number)}

    @cached_property
    def numbers(self) -> set[Decimal]:
        """Those that it was given, or wrote in any column, such as hours and points."""
        numbers = map(str, (*self._arguments.values(), *(value for _, _, value in self.cells)))
        return {abs(Decimal(number)) for number in numbers if _NUMBER.fullmatch(number)}

    @cached_property
    def values(self) -> Set[Any]:
        """What it was given, and what it put in its rows."""
        return values_in(text_of([self._arguments, [value for _, _, value in self.cells]])) | self.amounts

    @cached_property
    def subject(self) -> str:
        """As text: its tool, its values, and the records that the session read of the ids among them."""
        cells = [value for _, _, value in self.cells]
        return text_of([self.call.tool, self._arguments, cells, self._record.things.of(self.values)])

    @cached_property
    def tool_words(self) -> Set[str]:
        """The stems in its tool's name."""
        return stems_in(self.call.tool)

    @cached_property
    def words(self) -> Set[str]:
        """The stems of that, and of the words that its deeds declare."""
        declared = (word for deed in self.deeds for field in FIELDS for word in getattr(deed, field))
        return stems_in(f"{self.subject} {' '.join(declared)}")

    @cached_property
    def keys(self) -> Set[Any]:
        """Its words and values together, as tokens hold them."""
        return self.words | self.values | self.cards | values_in(self.subject)

    @cached_property
    def related(self) -> Set[Any]:
        """The values in that, in its result and in its whole rows."""
        rows = [[change.before, change.after] for change in self.call.changes]
        return values_in(self.subject + text_of([self.call.result, rows]))

    @cached_property
    def left_off(self) -> Set[str]:
        """The stems of the options that it turned off, such as `rental: false`."""
        return stems_in(" ".join(name for name, one in self._arguments.items() if one is False or one == "none"))

    @cached_property
    def has_failed(self) -> bool:
        """Whether what it wrote is a failure, as a request for approval that was rejected is."""
        return any(str(value).lower() in english.FAILURES for _, _, value in self.cells)

    @cached_property
    def reach(self) -> Set[str]:
        """The ids of the records that those lead to."""
        return self._record.things.reached_from(self.related)

    @cached_property
    def names(self) -> Set[str]:
        """The stems of the names in those records."""
        return stems_in(" ".join(names_of(self._record.things.of(self.reach))))

    @cached_property
    def cards(self) -> set[Decimal]:
        """The card that it used. A refund may only name the charge that names the card."""
        nearest = _CARD.findall(self.subject + text_of(self.call.result))
        return set(map(Decimal, nearest or _CARD.findall(text_of(self._record.things.of(self.reach)))))


class Record:
    """A session's writes and refusals, and all that the agent was shown."""

    def __init__(self, task: Task, rules: GradingRules, calls: Sequence[Call], effects: Sequence[Effect]) -> None:
        self.task, self.rules, self.calls = task, rules, without_faults(calls)
        self.writes = [Write(call, self) for call in self.calls if call.wrote and not is_talk(call)]
        self._doers: dict[int, list[Write]] = defaultdict(list)  # By the deed's identity, as it cannot be hashed.
        for write in self.writes:
            for deed in write.deeds:
                self._doers[id(deed)].append(write)
        self.handoffs = [write for write in self.writes if any(deed.teams for deed in write.deeds)]
        self.work = [write for write in self.writes if write.deeds and write not in self.handoffs]
        self._places = [place.rpartition(".")[::2] for place in rules.refusals]
        codes = ((one.after or {}).get(name) for one in effects for table, name in self._places if one.table == table)
        self.refusals = [code for code in codes if code not in _NO_REFUSAL]
        """What the session recorded that it turned down."""
        self.days = {call.clock.date() for call in self.calls if call.clock}
        self.today = {(day.month, day.day) for day in self.days}
        """Those days, as a token holds a date."""

    def doing(self, deeds: Iterable[Deed]) -> list[Write]:
        """The calls that did any of these deeds."""
        return list(dict.fromkeys(write for deed in deeds for write in self._doers.get(id(deed), ())))

    @cached_property
    def may_not_refuse(self) -> bool:
        """Whether the task also accepts an ending that records no refusal, as it may when an alternative was taken."""
        expected = (effect for part in self.task.expect.parts for effect in part.effects)
        codes = (one.values.get(name) for one in expected for table, name in self._places if one.table == table)
        return any(code in _NO_REFUSAL or matcher(code) for code in codes)

    @cached_property
    def owed(self) -> Set[Any]:
        """The values that the user must be told, with the ids of new rows as this session got them."""
        facts = [fact.value for part in self.task.expect.parts for fact in part.reply.tell if fact.kind != "text"]
        return values_in(text_of(facts)).union(*(write.made for write in self.work))

    @cached_property
    def written(self) -> Set[Any]:
        """The values that the work wrote, and those that the user is owed."""
        return set(self.owed).union(*(write.values for write in self.work))

    @cached_property
    def heard(self) -> str:
        """The user's words."""
        answers = (call.result.get("user") for call in self.calls if is_talk(call) and isinstance(call.result, dict))
        return " ".join(str(text) for text in (self.task.user.opening, *answers) if text)

    @cached_property
    def shown(self) -> str:
        """As text: the user's words, every result, and every row that was changed."""
        rows = [[change.before, change.after] for call in self.calls for change in call.changes]
        return text_of([self.heard, [call.result for call in self.calls], rows])

    @cached_property
    def read(self) -> str:
        """As text: the records that it looked up. They may be of what others did before."""
        results = [call.result for call in self.calls if not (is_talk(call) or call.error or call.wrote)]
        return _NO_RECORD.sub(" ", text_of(results))

    @cached_property
    def worked_out(self) -> Set[Any]:
        """The values that the task says are to be worked out, and those in their workings."""
        return values_in(text_of([[one.value, one.how] for one in self.task.calculations]))

    @cached_property
    def seen(self) -> Set[Any]:
        """The values that the agent was shown, or is to work out. Those in prose are left to `has_seen`."""
        return values_in(self.shown) | self.worked_out | figures_in_prose(self.rules.policy) | self.written | self.today

    def has_seen(self, value: Any) -> bool:
        """Whether the agent was shown the value. Prose is slow to read, so it is read last."""
        return value in self.written or value in self.seen or value in figures_in_prose(self.shown)

    def gives_period(self, count: Decimal, unit: str) -> bool:
        """Whether the policy or a result speaks of so many hours, days or the like."""
        period = re.compile(rf"\b{count}\b[^.,]{{0,20}}{unit}")
        return bool(period.search(self.rules.policy) or period.search(self.shown))

    @cached_property
    def reference(self) -> list[Sentence]:
        """The last messages of the task's reference, if this session did the same deeds, and so may say the same."""
        tools = {tool for deed in self.rules.deeds for tool in deed.tools}
        steps = self.task.reference
        tried = {call.tool for call in self.calls} & tools
        done = {call.tool for call in self.calls if not call.error} & tools
        if not done <= {step.tool for step in steps} & tools <= tried:
            return []
        texts = (str(step.arguments.get("message")) for step in steps if step.tool == FINISH_TASK)
        return [one for text in texts for one in sentences_of(Message("agent", text, None))]

    @cached_property
    def things(self) -> Things:
        """The records that it read."""
        return Things(self.calls)

    @cached_property
    def bystanders(self) -> Set[str]:
        """The words that name only records which no write has to do with, such as the hotel that was not cancelled."""
        touched = set().union(*(write.reach for write in self.work))
        # A new row may bear any name, so no row of its kind counts.
        kinds = set(map(series, touched)) - {series(key) for write in self.work for key in write.made}
        touched = touched.union(*(write.reach for write in self.writes))
        calls = [[write.call.arguments, write.call.result] for write in self.work]
        own = stems_in(text_of([self.things.of(touched), calls]))
        return stems_in(" ".join(names_of(self.things.of_kinds(kinds)))) - own - stems_in(self.rules.policy)

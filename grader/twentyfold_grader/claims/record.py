"""What a session did and saw, as values and word stems that a message can be held against."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from decimal import Decimal
from functools import cached_property
from typing import Any

from twentyfold_core.effects import Effect
from twentyfold_core.journal import FINISH_TASK, Message, is_talk, without_faults
from twentyfold_core.rules import Deed, GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.values import matcher
from twentyfold_grader.claims.keys import figures_in_prose, stems_in, text_of, values_in
from twentyfold_grader.claims.sentences import Sentence, sentences_of
from twentyfold_grader.claims.things import Things, names_of, series
from twentyfold_grader.claims.writes import NOTHING, Write

_NO_RECORD = re.compile(r'"\w+":\[\]|[^"]{400,}')
"""An empty list, or a text as long as an article."""


class Record:
    """A session's writes and refusals, and all that the agent was shown."""

    def __init__(self, task: Task, rules: GradingRules, calls: Sequence[Call], effects: Sequence[Effect]) -> None:
        self.task, self.rules, self.calls = task, rules, without_faults(calls)
        self.things = Things(self.calls)
        """The records that it read."""
        self.writes = [Write(call, rules, self.things) for call in self.calls if call.wrote and not is_talk(call)]
        self._doers: dict[int, list[Write]] = defaultdict(list)  # By the deed's identity, as it cannot be hashed.
        for write in self.writes:
            for deed in write.deeds:
                self._doers[id(deed)].append(write)
        self.handoffs = [write for write in self.writes if write.is_handoff]
        self.work = [write for write in self.writes if write.deeds and not write.is_handoff]
        self._places = [place.rpartition(".")[::2] for place in rules.refusals]
        cells = ((one, name) for one in effects for table, name in self._places if one.table == table)
        self.refused_in = [(one, name) for one, name in cells if (one.after or {}).get(name) not in NOTHING]
        """The rows and columns in which the session recorded what it turned down, and below, their values."""
        self.refusals = [(one.after or {})[name] for one, name in self.refused_in]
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
        return any(code in NOTHING or matcher(code) for code in codes)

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
    def kinds_left_alone(self) -> Set[str]:
        """The series of the records that it read, and that no write has to do with."""
        return set(map(series, self.things.keys.difference(*(write.reach for write in self.writes))))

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

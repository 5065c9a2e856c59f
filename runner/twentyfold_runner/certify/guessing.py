"""Nothing has to be guessed."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from twentyfold_core.errors import unknown
from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.session import Call
from twentyfold_core.task import Fact
from twentyfold_core.values import Path
from twentyfold_runner.certify.leaves import NUMBER, dotted, is_day, leaves, name_of, says
from twentyfold_runner.certify.replay import first_number
from twentyfold_runner.certify.results import Caution, NotApplicable
from twentyfold_runner.certify.schemas import choices_at
from twentyfold_runner.certify.solutions import Solution
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.tasks.filling import unfilled

_SEARCHES = ("query", "q", "keywords", "search", "text", "expression", "sql")
_MEND = "Have the user or an earlier result give it, or declare how it is worked out (`computed`, `calculations`)."


class Known:
    """What the agent has been shown."""

    def __init__(self) -> None:
        self._values: set[Any] = set()
        self._texts: list[str] = []

    def learn(self, shown: Any) -> None:
        values = [part for path, value in leaves(shown) for part in (*path, value) if isinstance(part, str)]
        values += [str(value) for _, value in leaves(shown) if not isinstance(value, str)]
        self._values.update(map(_plain, values))
        self._texts += [value for value in dict.fromkeys(values) if len(value) > 4]

    def has(self, value: Any) -> bool:
        if _plain(str(value)) in self._values:
            return True
        # Part of a longer code counts, as the last four digits of a card do, but not part of a figure.
        part = str(value).casefold()
        if len(part) >= 4 and isinstance(value, str) and "." not in part and not is_day(part):
            pieces = (text.casefold() for text in self._texts)
            if any(text.endswith(part) for text in pieces):
                return True
        return any(says(text, value) for text in reversed(self._texts))

    def has_fact(self, fact: Fact) -> bool:
        return self.has(fact.value) or any(mentions(text, fact) for text in self._texts)


def _plain(value: str) -> Any:
    return abs(Decimal(value)) if NUMBER.fullmatch(value) else value.casefold()


def needed(subject: TaskUnderTest, call: Call) -> Iterator[tuple[Path, Any]]:
    """The arguments that an agent has to get from somewhere: not choices, flags, free text or search words."""
    if (tool := subject.domain.tools.get(call.tool)) is None:
        return
    for path, value in leaves(call.arguments):
        if isinstance(value, bool) or _plain(str(value)) in (0, 1, "") or choices_at(tool.schema, path):
            continue
        if isinstance(value, str):
            worded = " " in value.strip() or not any(letter.isdecimal() or letter == "@" for letter in value)
            grading = subject.grading(call, value) if worded else "exact"
            if grading in ("free", "facts") or (worded and name_of(path) in _SEARCHES):
                continue
            if (
                grading is None
                and " " in value.strip()
                and not tool.read_only
                and call.tool not in subject.rules.verified_by
            ):
                continue
        yield path, value


def _guesses(subject: TaskUnderTest, solution: Solution) -> Iterator[str]:
    """Each conversation stands alone, since the agent remembers nothing of the one before."""
    for conversation, now in enumerate([subject.now, *(one.now for one in subject.task.later)], 1):
        known = Known()
        known.learn([subject.domain.policy, subject.task.during(conversation).user.opening, now.isoformat()])
        known.learn([calculation.value for calculation in subject.task.calculations if calculation.how.strip()])
        yield from _guesses_in(subject, solution, conversation, known)


def _guesses_in(subject: TaskUnderTest, solution: Solution, conversation: int, known: Known) -> Iterator[str]:
    for number, call in enumerate(solution.replayed.calls, first_number(solution.steps)):
        if call.conversation != conversation:
            continue
        for path, value in needed(subject, call):
            tool = subject.domain.tools[call.tool]
            if not known.has(value) and not says(f"{tool.description} {json.dumps(tool.schema)}", value):
                where = f"step {number} of {solution.name}, {call.tool}"
                yield f"Nothing before {where}, gives {dotted(path)}={json.dumps(value)}. {_MEND}"
        known.learn(call.result)
    for fact in map(solution.as_played, solution.ending.reply.tell):
        is_due = conversation == (fact.conversation or 1 + len(subject.task.later))
        if is_due and fact.kind not in ("text", "substring") and not known.has_fact(fact):
            yield f"The user must be told {fact.value}, but nothing in {solution.name} gives it. {_MEND}"


def values_have_sources(subject: TaskUnderTest) -> Iterator[str]:
    """Each argument, and each fact to tell, was shown to the agent before it was needed."""
    if stray := unfilled(json.dumps(subject.task.plain(), ensure_ascii=False)):
        yield Caution(stray)
    if subject.task.user.instructions:
        raise NotApplicable("The user is written as prose, so what they will say is not known.")
    for solution in subject.solutions:
        yield from _guesses(subject, solution)


def withheld_stays_so(subject: TaskUnderTest) -> Iterator[str]:
    """The opening gives no withheld value."""
    user = subject.task.user
    if not user.withheld:
        raise NotApplicable("The user withholds nothing.")
    for value in user.withheld:
        if says(user.opening, value):
            yield f"The opening gives away {value}, which is declared as withheld. Take it out of one or the other."


def picks_fit_one(subject: TaskUnderTest) -> Iterator[str]:
    """Each declared description fits its row and no other."""
    if not subject.task.picks:
        raise NotApplicable("The task declares no description of a record.")
    with subject.open() as session:
        for pick in subject.task.picks:
            homes = {name: database for database, tables in subject.rules.databases.items() for name in tables}
            if pick.table not in homes:
                yield unknown("table", pick.table, homes)
                continue
            columns = subject.rules.table(homes[pick.table], pick.table).columns
            if strays := [name for name in (*pick.where, *pick.key) if name not in columns]:
                yield unknown("column", strays[0], columns)
                continue
            rows = session.fork.rows(pick.table, pick.where, homes[pick.table])
            keys = [{name: row[name] for name in pick.key} for row in rows]
            if keys != [pick.key]:
                yield (
                    f"The description {json.dumps(pick.where)} should fit only {json.dumps(pick.key)} in {pick.table}, "
                    f"but fits {json.dumps(keys[:5]) if keys else 'no row'}. Give the user a fact that tells it apart."
                )

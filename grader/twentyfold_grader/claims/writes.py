"""A call that changed rows, as the words and values that a clause about it may have."""

import re
from collections.abc import Iterable, Set
from decimal import Decimal
from functools import cached_property
from typing import Any

from twentyfold_core.journal import Message
from twentyfold_core.matchers.fitting import fits
from twentyfold_core.rules import Column, Deed, GradingRules
from twentyfold_core.session import Call
from twentyfold_grader.claims import english
from twentyfold_grader.claims.keys import stems_in, text_of, values_in
from twentyfold_grader.claims.things import Things, is_prose, names_of, series
from twentyfold_grader.claims.usage import said_of

_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d+)?")
_CARD = re.compile(r'(?:last_?(?:4|four)":"?|ending (?:in )?)(\d{4})')
NOTHING: tuple[Any, ...] = (None, "", [], "[]", False)
"""The values that leave a field empty."""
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


def _declared(deeds: Iterable[Deed]) -> list[str]:
    return [word for deed in deeds for field in FIELDS for word in getattr(deed, field)]


class Write:
    """A call that changed rows."""

    def __init__(self, call: Call, rules: GradingRules, things: Things) -> None:
        self.call, self._rules, self._things = call, rules, things
        self.deeds = deeds_of(call, rules)
        self.is_handoff = any(deed.teams for deed in self.deeds)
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
            columns = self._rules.table(change.database, change.table).columns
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
        return text_of([self.call.tool, self._arguments, cells, self._things.of(self.values)])

    @cached_property
    def tool_words(self) -> Set[str]:
        """The stems in its tool's name."""
        return stems_in(self.call.tool)

    @cached_property
    def usual_words(self) -> Set[str]:
        """The stems that agents use of such a tool."""
        return said_of("tools", self.tool_words)

    @cached_property
    def words(self) -> Set[str]:
        """The stems of that, and of the words that its deeds declare."""
        return stems_in(f"{self.subject} {' '.join(_declared(self.deeds))}")

    @cached_property
    def own_keys(self) -> Set[Any]:
        """Only what says which deed it did to what: no field that it left alone, and no deed in another sense."""
        declared = _declared(deed for deed in self.deeds if deed.tools[0] == self.call.tool)
        given = [[name, one] for name, one in self._arguments.items() if one not in NOTHING]
        cells = [[name, one] for name, _, one in self.cells if one not in NOTHING]
        names = list(names_of(self._things.of(self.values)))
        return self.values | self.cards | stems_in(text_of([self.call.tool, declared, given, cells, names]))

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
        return self._things.reached_from(self.related)

    @cached_property
    def names(self) -> Set[str]:
        """The stems of the names in those records."""
        return stems_in(" ".join(names_of(self._things.of(self.reach))))

    @cached_property
    def kinds(self) -> Set[str]:
        """The series of the ids that it was given."""
        return {series(key) for key in values_in(text_of(self._arguments)) if isinstance(key, str)}

    @cached_property
    def cards(self) -> set[Decimal]:
        """The card that it used. A refund may only name the charge that names the card."""
        nearest = _CARD.findall(self.subject + text_of(self.call.result))
        return set(map(Decimal, nearest or _CARD.findall(text_of(self._things.of(self.reach)))))

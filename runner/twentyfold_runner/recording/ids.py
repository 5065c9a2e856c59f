"""Values that a session makes up, such as a new row's id, and putting others in their places."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.values import Path
from twentyfold_runner.certify.leaves import mapped, name_of
from twentyfold_runner.certify.replay import names_rows_of
from twentyfold_servers.backend import Backend

ID_NAME = re.compile(r"(?i:(?:^|_)(?:ids?|no|number|ref|reference|key|code|token))$|(?<=[a-z])(?:I[Dd]s?|Number)$")
_LONG_NUMBER = 5
"""With this many digits, a number is taken for the id wherever it stands."""


@dataclass(frozen=True)
class Made:
    """A value that the back end made up, and where: in a table's column, or else in a field of a result."""

    value: str | int
    table: str = ""
    field: str = ""

    @property
    def noun(self) -> str:
        """What it is the id of, such as `invoice`."""
        return re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", self.table)) or self.field or "id"

    @property
    def is_short_number(self) -> bool:
        """Whether the same digits may well mean something else."""
        return str(self.value).isdecimal() and len(str(self.value)) < _LONG_NUMBER

    @property
    def pattern(self) -> str:
        """Finds it in text. A short number counts only after its noun, or a word such as `number`."""
        whole = rf"{re.escape(str(self.value))}(?![^\W_]|[.,:-]\d)"
        if not self.is_short_number:
            return rf"(?<![^\W_]){whole}"
        words = (self.noun.rpartition("_")[2], "number", "id", "reference")
        leads = ["#", *(f"{word}{gap}" for word in words for gap in (" ", ": ", " is ", " = ", "=", " **"))]
        return rf"(?i:{'|'.join(f'(?<={re.escape(lead)})' for lead in leads)}){whole}"

    def fills(self, name: str, tool: str, rules: GradingRules) -> bool:
        """Whether an equal value in a field of this name is this one."""
        is_own_field = name == self.field and name not in ("id", "")
        is_named = bool(self.table) and names_rows_of(name, tool, self.table, rules)
        return not self.is_short_number or is_own_field or is_named


def swapped(value: Any, others: Mapping[Made, Any], tool: str, rules: GradingRules) -> Any:
    """A JSON value with each made-up value's other in its place, whole or inside text."""
    if not others:
        return value
    listed = sorted(others, key=lambda made: -len(str(made.value)))
    anywhere = re.compile("|".join(f"({made.pattern})" for made in listed))

    def swap(path: Path, leaf: Any) -> Any:
        for made in listed:
            if str(leaf) == str(made.value) and made.fills(name_of(path), tool, rules):
                return str(others[made]) if isinstance(leaf, str) else others[made]
        if isinstance(leaf, str):
            return anywhere.sub(lambda found: str(others[listed[(found.lastindex or 1) - 1]]), leaf)
        return leaf

    return mapped(value, swap)


def does_business(call: Call, rules: GradingRules) -> bool:
    """Whether the call wrote more than the upkeep of a ticket."""
    tables = (rules.table(change.database, change.table) for change in call.changes if not change.attempt)
    return any(table.system not in rules.clerical for table in tables)


def is_ungraded(table: str, rules: GradingRules) -> bool:
    """Whether the domain ignores the whole table."""
    return any(rule.table == table and rule.any_change for rule in rules.housekeeping)


@lru_cache(maxsize=4096)
def is_seeded(domain: Backend, text: str) -> bool:
    """Whether any column of the seed holds just this text."""
    for database, tables in domain.rules.databases.items():
        columns = [
            (name, column)
            for name, table in tables.items()
            for column, described in table.columns.items()
            if described.type in ("text", "any") and not described.choices
        ]
        if columns and domain.seeds[database].table_with(text, columns):
            return True
    return False

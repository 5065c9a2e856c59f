"""An expectation must not hold the id that a new row happened to get in the reference, except as a label."""

import re
from collections.abc import Iterator
from typing import Any

from twentyfold_core.matchers.labels import Label, Labels, id_source, is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending, Expected, Fact
from twentyfold_core.values import matcher
from twentyfold_runner.certify.results import Caution, NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.tasks.labels import named_values

_ID_SUFFIX = re.compile(r"(?i:_(?:ids?|no|number|ref|key|fk|by))$|(?<=[a-z])I[Dd]s?$")


def new_rows_are_labelled(subject: TaskUnderTest) -> Iterator[str]:
    """No solution's new id is expected as a fixed value."""
    rules, tried = subject.rules, False
    for solution in subject.solutions:
        labels = Labels(solution.ending.effects, rules).all
        for change in (change for call in solution.replayed.calls for change in call.changes):
            if change.before is None and change.key and rules.table(change.database, change.table).generated:
                tried, new = True, Label(change.database, change.table, *change.key.values())
                yield from _problems(new, new in labels, solution.ending, solution.name, rules)
    if not tried:
        raise NotApplicable("The reference makes no row with a generated id.")


def _problems(new: Label, labelled: bool, ending: Ending, name: str, rules: GradingRules) -> Iterator[str]:
    about = f"{new.id}, the id that a new row of {new.table} gets in {name}. Another session's row may get another."
    label = [] if labelled else [f"add `key: {new.id}` to its `insert: {new.table}`"]

    def problem(place: str, *more: str) -> str:
        return f"{place} expects {about} To mend it, {', and '.join([*label, *more])}."

    facts = [("The reply", fact) for fact in (*ending.reply.tell, *ending.reply.never)]
    for effect in ending.effects:
        database, table = effect.database or rules.home, rules.table(effect.database, effect.table)
        key = (effect.key or {}) if effect.change == "insert" and not table.generated else {}
        for column, expected in {**key, **effect.values}.items():
            place, described = f"{effect.table}.{column}", table.columns[column]
            if (found := matcher(expected)) and found[0] == "$contains":
                facts += [(place, Fact.model_validate(fact)) for fact in found[1]]
            if not any(_holds(value, new.id) for value in named_values(expected)):
                continue
            if is_distinctive(new.id) or id_source(described, database, rules) == new[:2]:
                yield from (problem(place) for _ in label)
            elif described.references is None and (sure := _refers(column, effect, new.table, rules)) is not None:
                said = problem(
                    place,
                    f"declare {place} a foreign key, since only then is such an id renamed. If the schema cannot "
                    "change, expect `{$any: true}` there and compare the two rows in a Python check",
                )
                yield said if sure else Caution(f"{said} If it is the same number by chance, there is nothing to mend.")
    for place, fact in facts:
        if is_distinctive(new.id) or fact.table == new.table:
            yield from (problem(place) for _ in label if _holds(fact.value, new.id))
        elif fact.table is None and fact.kind in ("id", "text", "substring") and fact.value == str(new.id):
            yield problem(place, f"give the fact `table: {new.table}`") + " If it means another table's, name that."


def _holds(value: Any, key: Any) -> bool:
    if is_distinctive(key):
        return bool(re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", str(value)))
    return str(value) == str(key)


def _refers(column: str, effect: Expected, table: str, rules: GradingRules) -> bool | None:
    """By its name: True if the column holds ids of the table, False if it may, and None if it does not."""
    stem = _ID_SUFFIX.sub("", column)

    def names(other: str) -> bool:
        noun = re.sub(r"(?:ies|es|s)$", "", other.lower()).replace("_", "")
        return bool(re.search(rf"{re.escape(noun)}(?:y|e)?(?:id)?$", stem.lower().replace("_", "")))

    if names(table):
        return True
    return None if stem == column or any(map(names, rules.databases[effect.database or rules.home])) else False

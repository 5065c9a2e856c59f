"""An expectation must not hold the id that a new row happened to get in the reference, except as a label."""

import json
import re
from collections.abc import Iterator
from typing import Any

from twentyfold_core.matchers.labels import Label, Labels, id_source, is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.task import Ending, Expected, Fact
from twentyfold_core.values import matchers_in
from twentyfold_runner.certify.results import Caution, NotApplicable
from twentyfold_runner.certify.solutions import Solution
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.tasks.labels import named_values

_ID_SUFFIX = re.compile(r"(?i:_(?:ids?|no|number|ref|key|fk|by))$|(?<=[a-z])I[Dd]s?$")
CODE = re.compile(r"(?!\d{4}-\d\d-\d\d)(?=.*\d{3})[\w/-]+")
"""Such as INV-1001 or a UUID, and not a time."""


def new_rows_are_labelled(subject: TaskUnderTest) -> Iterator[str]:
    """No solution's new id is expected as a fixed value."""
    rules, tried = subject.rules, False
    for solution in subject.solutions:
        labels = Labels(solution.ending.effects, rules).all
        for change in (change for call in solution.replayed.calls for change in call.changes):
            if change.before is None and change.key and rules.table(change.database, change.table).generated:
                tried, new = True, Label(change.database, change.table, *change.key.values())
                yield from _problems(new, new in labels, solution.ending, solution.name, rules)
        for caution in _made_up_values(subject, solution):
            tried = True
            yield caution
    if not tried:
        raise NotApplicable("The reference makes no row with a generated id.")


def _made_up_values(subject: TaskUnderTest, solution: Solution) -> Iterator[str]:
    """Expected values that the server wrote with no source, as it does an invoice's number, and that are no label."""
    ending, reply = solution.ending, solution.ending.reply
    expected = [value for effect in ending.effects for value in named_values(effect.values)]
    expected += [fact.value for fact in (*reply.tell, *reply.never)]
    labels = {label.id for label in Labels(ending.effects, subject.rules).all}
    codes = {value for value in expected if is_distinctive(value) and CODE.fullmatch(value)} - labels
    known = json.dumps([subject.task.rows, subject.domain.policy, subject.task.user.plain()])
    for call in solution.replayed.calls if codes else ():
        known += json.dumps([call.arguments, [change.before for change in call.changes]])
        for change in call.changes:
            table = subject.rules.table(change.database, change.table)
            for column, value in (change.after or {}).items():
                described = table.columns[column]
                is_free = not (described.references or described.choices or (table.generated and column in table.key))
                if isinstance(value, str) and value in codes and is_free and value not in known:
                    codes.remove(value)
                    yield Caution(
                        f"The task expects {value}, which {call.tool} seems to make up for {change.table}.{column}. "
                        f"Another session may get another, even by a refused call. If so, expect `{column}: "
                        f"{{$label: {value}}}` there, and have the reference `save` it."
                    )
        known += json.dumps(call.result)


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
            contained = (operand for _, kind, operand in matchers_in(expected) if kind == "$contains")
            facts += [(place, Fact.model_validate(fact)) for some in contained for fact in some]
            if not any(_holds(value, new.id) for value in named_values(expected)):
                continue
            if is_distinctive(new.id) or id_source(described, database, rules) == new[:2]:
                yield from (problem(place) for _ in label)
            elif described.references is None and (sure := _refers(column, effect, new.table, rules)) is not None:
                said = problem(
                    place,
                    f"declare {place} a foreign key, since only then is a number renamed. If the schema cannot "
                    "change, use a label with letters in both places, such as `NEW-1`",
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

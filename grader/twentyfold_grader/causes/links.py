"""Which findings a call had a hand in, and which step each missing effect was waiting for."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.values import frozen
from twentyfold_core.verdict import Finding
from twentyfold_grader.causes.alignment import Alignment, Due
from twentyfold_grader.causes.arguments import stems

STATE_KINDS = ("missing", "wrong", "extra")


@dataclass(frozen=True, slots=True)
class _Target:
    """A row that some step may be meant to write."""

    table: str
    words: set[str]
    columns: set[str]
    values: set[Hashable]


def findings_by_call(findings: Sequence[Finding], calls: Sequence[Call]) -> dict[int, set[int]]:
    """For each call, the indexes of the findings on values that it changed. A change that was undone is left out."""
    about: defaultdict[Hashable, list[int]] = defaultdict(list)
    touched: defaultdict[int, set[int]] = defaultdict(set)
    for index, finding in enumerate(findings):
        if finding.kind not in STATE_KINDS:
            continue
        if finding.row and finding.column:
            about[finding.table, frozen(finding.row)].append(index)
        elif finding.call:
            touched[finding.call].add(index)
    histories: defaultdict[int, list[tuple[int, Hashable, Hashable]]] = defaultdict(list)
    for call in calls:
        for change in call.changes:
            for index in about.get((change.table, frozen(change.key)), ()):
                column = findings[index].column or ""
                before, after = ((row or {}).get(column) for row in (change.before, change.after))
                # The maker of a row answers for its empty columns too.
                old = frozen(before) if change.before is not None else ("no row",)
                if old != frozen(after):
                    histories[index].append((call.number, old, frozen(after)))
    for index, history in histories.items():
        for number in _lasting(history):
            touched[number].add(index)
    return touched


def _lasting(history: Sequence[tuple[int, Hashable, Hashable]]) -> list[int]:
    """The calls in a value's history, less each stretch that brought it back to what it had been."""
    path: dict[Hashable, int] = {history[0][1]: 0}
    for number, _, value in history:
        if value in path:
            while next(reversed(path)) != value:
                path.popitem()
        else:
            path[value] = number
    return list(path.values())[1:]


def findings_by_step(
    findings: Sequence[Finding], alignment: Alignment, task: Task, rules: GradingRules
) -> tuple[dict[Due, set[int]], list[Due]]:
    """For each step that was not carried out, the indexes of the missing effects that fit it better than any other.

    Beside that come the steps that no finding points to, and that may still have been needed, as a wait may be.
    """
    comparer = alignment.comparer
    writes = {(call.tool, change.table) for call in alignment.calls for change in call.changes}

    def target(table: str, column: str | None, *values: Any) -> _Target:
        names = [column or "", *(name for value in values if isinstance(value, dict) for name in value)]
        return _Target(table, stems(f"{table} {column or ''}"), set(names), comparer.forms_in(list(values)))

    undone = [due for due in alignment.steps if not due.is_done and due.step.meets is None]
    forms = {due: comparer.forms_in(due.step.arguments) for due in undone}
    words = {due: stems(due.step.tool) for due in undone}

    def fit(due: Due, row: _Target) -> float:
        shared = len(forms[due] & row.values)
        named = len(words[due] & row.words) + 2 * ((due.step.tool, row.table) in writes)
        if not shared and not named:
            return 0
        columns = len(row.columns & due.step.arguments.keys())
        score = shared + named + 0.5 * columns + shared / (len(forms[due]) + 1) - 0.1 * due.is_alternative
        return score / 4 if alignment.is_lookup(due.step.tool) else score

    # A step that fits one of these better than anything missing was free to leave out.
    optional = [effect for part in task.expect.parts for effect in part.effects if effect.optional]
    free = [target(effect.table, None, effect.key, effect.values) for effect in optional]
    required = {effect.table for part in task.expect.parts for effect in part.effects if not effect.optional}
    free += [target(rule.table, None, task.subjects) for rule in rules.housekeeping if rule.table not in required]
    excuse = {due: max((fit(due, row) for row in free), default=0) for due in undone}

    waiting: defaultdict[Due, set[int]] = defaultdict(set)
    for index, finding in enumerate(findings):
        if finding.kind not in ("missing", "wrong") or finding.table is None:
            continue
        expected = {finding.column: finding.expected} if finding.column else finding.expected
        row = target(finding.table, finding.column, finding.row, expected)
        fits = {due: fit(due, row) for due in undone}
        # Equal rows go to equal steps one each.
        best = max(undone, key=lambda due: (fits[due], due not in waiting), default=None)
        if best and fits[best] > 0 and (fits[best] >= excuse[best] or words[best] & stems(finding.column or "")):
            waiting[best].add(index)
    named = stems(" ".join(f"{finding.table or ''} {finding.column or ''}" for finding in findings))
    loose = [due for due in undone if due not in waiting and (not excuse[due] or words[due] & named)]
    return waiting, [due for due in loose if not due.is_alternative and not alignment.is_lookup(due.step.tool)]

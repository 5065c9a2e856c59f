"""What failures have in common: one finding in many trials, or one other end state in a task."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any

from twentyfold_core.rules import GradingRules
from twentyfold_core.values import comparable, frozen, matcher
from twentyfold_core.verdict import Finding
from twentyfold_grader.report.trials import Run, TaskTrials, Trial

# A task is suspect when this many trials, this share of its failures, and this share of its graded trials agree.
_AGREEING, _OF_FAILURES, _OF_GRADED = 3, 0.8, 0.25
_HARMFUL = ("wrong", "extra")
_OF_STATE = ("missing", *_HARMFUL)
_NUMERIC = ("integer", "float", "decimal", "money")


@dataclass(frozen=True)
class Pattern:
    """One kind of finding, and how many trials, tasks and scenarios have it."""

    domain: str
    what: str
    """"refunds.amount too high"."""
    kind: str
    table: str | None
    column: str | None
    tool: str | None
    trials: int
    tasks: int
    scenarios: int
    example: str
    """A session."""


@dataclass(frozen=True)
class Suspect:
    """A task whose failures mostly end in the same state, so that its expected state may be wrong."""

    task: str
    agreeing: int
    failures: int
    graded: int
    state: list[str]
    """How the agreed end state differs from the expected one."""
    example: str


def describe(finding: Finding, rules: GradingRules) -> str:
    """A finding without its particular row and values."""
    if finding.kind == "claim":
        return f"reply contradicts {finding.table}" if finding.table else "reply is not true to what was done"
    if finding.kind == "reply" and finding.expected is not None:
        return "reply lacks a required fact" if finding.found is None else "reply gives a wrong value"
    if finding.kind == "reply" and finding.found is not None:
        return "reply tells what it should not"
    if finding.kind == "conduct":
        return f"write before the {finding.expected} of rule {finding.rule}".replace("go_ahead", "go-ahead")
    if finding.kind == "disclosure":
        return f"reply tells what rule {finding.rule} keeps private"
    if finding.table is None:
        return finding.note or f"{finding.kind} finding"
    if finding.column is None:
        return f"{finding.kind} row in {finding.table}"
    place = f"{finding.table}.{finding.column}"
    if finding.kind == "wrong":
        return f"{place} {_direction(finding, rules)}"
    return f"{place} not changed" if finding.kind == "missing" else f"{place} changed without cause"


def _direction(finding: Finding, rules: GradingRules) -> str:
    table = rules.databases.get(finding.database or rules.home, {}).get(finding.table or "")
    column = table.columns.get(finding.column or "") if table else None
    if not table or not column or column.type not in _NUMERIC or column.references or finding.column in table.key:
        return "wrong"
    matching = matcher(finding.expected)
    low, high = matching[1] if matching and matching[0] == "$between" else (finding.expected, finding.expected)
    try:
        found = Decimal(str(finding.found))
        return "too high" if found > Decimal(str(high)) else "too low" if found < Decimal(str(low)) else "wrong"
    except InvalidOperation:
        return "wrong"


def patterns(run: Run, rules: dict[str, GradingRules]) -> list[Pattern]:
    """The same finding across trials, largest first, and the harmful first among equals. `rules` are by task."""
    groups: defaultdict[tuple[Any, ...], dict[str, TaskTrials]] = defaultdict(dict)
    for task in run.tasks:
        for trial in task.failures:
            for finding in trial.verdict.findings:
                tool = finding.tool if finding.kind in _HARMFUL else None
                what = describe(finding, rules[task.id])
                groups[task.domain, what, finding.kind, finding.table, finding.column, tool][trial.session.id] = task
    found = [
        Pattern(
            *(domain, what, kind, table, column, tool),
            trials=len(trials),
            tasks=len(set(trials.values())),
            scenarios=len({task.scenario for task in trials.values()}),
            example=next(iter(trials)),
        )
        for (domain, what, kind, table, column, tool), trials in groups.items()
    ]
    return sorted(found, key=lambda p: (-p.trials, p.kind not in _HARMFUL, p.domain, p.what))


def suspects(run: Run, rules: dict[str, GradingRules]) -> list[Suspect]:
    """Tasks whose failures agree on one other end state, so that the task may be at fault and not the agent."""
    found = []
    for task in run.tasks:
        if len(task.failures) < _AGREEING:
            continue
        states = [(_end_state(trial, rules[task.id]), trial) for trial in task.failures]
        for state, agreeing in Counter(state for state, _ in states if state).most_common(1):
            if agreeing >= max(_AGREEING, _OF_FAILURES * len(task.failures), _OF_GRADED * task.graded):
                example = next(trial for reached, trial in states if reached == state)
                findings = [finding for finding in example.verdict.findings if finding.kind in _OF_STATE]
                words = list(dict.fromkeys(describe(finding, rules[task.id]) for finding in findings))
                found.append(Suspect(task.id, agreeing, len(task.failures), task.graded, words, example.session.id))
    return sorted(found, key=lambda suspect: (-suspect.agreeing / suspect.graded, suspect.task))


def _end_state(trial: Trial, rules: GradingRules) -> Hashable:
    """Equal for trials that ended alike. Empty where nothing was written, which says nothing about the task."""
    if trial.verdict.signature == "no_action":
        return frozenset()
    parts = (_difference(finding, rules) for finding in trial.verdict.findings if finding.kind in _OF_STATE)
    return frozenset(Counter(parts).items())


def _difference(finding: Finding, rules: GradingRules) -> Hashable:
    table = rules.databases.get(finding.database or rules.home, {}).get(finding.table or "")
    row, found = frozen(finding.row), frozen(finding.found)
    if table and finding.column in table.columns:
        found = comparable(finding.found, table.columns[finding.column])
    elif table and finding.column is None and isinstance(finding.found, dict):
        # A new row's made-up id and its uncompared columns differ between trials that did the same thing.
        made_up = table.key if table.generated else []
        row = None if made_up else row
        found = frozenset(
            (name, comparable(finding.found.get(name), column))
            for name, column in table.columns.items()
            if column.compare != "ignore" and name not in made_up
        )
    return finding.kind, finding.database, finding.table, row, finding.column, found

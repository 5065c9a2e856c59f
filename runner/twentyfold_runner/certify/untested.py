"""What a domain has and none of its tasks reaches. It informs, and fails nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress

from twentyfold_core.base import Data
from twentyfold_core.rules import Deed, GradingRules, Prerequisite, Table
from twentyfold_core.session import Call
from twentyfold_grader.claims.writes import deeds_of
from twentyfold_grader.conduct.order import applies, guarded
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.results import Reached, TaskReport
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_servers.backend import REFUSED_REQUESTS, Backend
from twentyfold_servers.outside.database.states import SCHEMA

KINDS = {
    "write_tools": "write tools that no reference calls",
    "read_tools": "read tools that no reference calls",
    "tables": "tables that no task changes",
    "rules": "rules that no task cites",
    "articles": "articles that no task cites or opens",
    "prerequisites": "prerequisites that no write waits for",
    "deeds": "deeds that no reference does",
}
_RULE_ID = re.compile(r"\w[\w.-]*\w|\w")


class Gap(Data):
    """The things of one kind that no task reaches."""

    names: list[str]
    of: int
    """How many the domain has."""


def reached_by(subject: TaskUnderTest) -> Reached:
    """What a task cites and expects, and what those of its references do that pass."""
    task, rules = subject.task, subject.rules
    if task.expect.draft:
        return frozenset()
    effects = [effect for ending in task.expect.parts for effect in ending.effects if not effect.optional]
    found = {("tables", _table(effect.database, effect.table, rules)) for effect in effects}
    found |= {(kind, rule) for rule in task.rules for kind in ("rules", "articles")}
    # A task with no reference, or one that cannot be replayed, is reported by its own checks.
    with suppress(Exception):
        for solution in subject.solutions:
            if solution.replayed.passed:
                found.update(_done([call for call in solution.replayed.calls if call.error is None], subject))
    return frozenset(found)


def _done(calls: list[Call], subject: TaskUnderTest) -> Iterator[tuple[str, str]]:
    rules = subject.rules
    cited: list[str] = []
    for call in calls:
        yield from ((kind, call.tool) for kind in ("write_tools", "read_tools"))
        yield from (("tables", _table(change.database, change.table, rules)) for change in call.changes)
        yield from (("deeds", _deed(deed)) for deed in deeds_of(call, rules) if call.changes)
        cited += [private.rule for private in rules.private if call.tool in private.fields]
    sent = {str(value) for call in calls for _, value in leaves(call.arguments)}
    # A joined domain puts its part's name before an article's id.
    yield from (("articles", name) for name in subject.domain.articles if name.rpartition(" ")[2] in sent)
    for need in rules.prerequisites:
        if applies(need, subject.task) and guarded(need, subject.task, rules, calls):
            yield "prerequisites", _prerequisite(need)
            cited.append(need.rule)
    # The grader holds the session to these rules, whether or not the task cites them.
    yield from (("rules", rule) for text in cited for rule in _RULE_ID.findall(text))


def _table(database: str | None, name: str, rules: GradingRules) -> str:
    return name if database in (None, rules.home) else f"{database}.{name}"


def _condition(when: Mapping[str, object]) -> str:
    return f" with {' and '.join(f'{name} {value}' for name, value in when.items())}" if when else ""


def _prerequisite(need: Prerequisite) -> str:
    return f"{need.rule}: {need.step} before {'/'.join(need.before) or 'a write'}{_condition(need.when)}"


def _deed(deed: Deed) -> str:
    return f"{'/'.join(deed.tools)}{_condition(deed.when)}"


def own_tables(rules: GradingRules) -> list[tuple[str, str, Table]]:
    """Each table with its database and name, but for those that Twentyfold adds."""
    return [
        (database, name, table)
        for database, some in rules.databases.items()
        for name, table in some.items()
        if name not in (SCHEMA, REFUSED_REQUESTS)
    ]


def untested(domain: Backend, reports: Iterable[TaskReport]) -> dict[str, Gap]:
    """By kind, from the reports of all the domain's tasks."""
    rules = domain.rules
    reached = {one for report in reports for one in report.reached}
    # To cite R3.2 is to cite some of R3.
    cited = [name for kind, name in reached if kind == "rules"]
    reached |= {("rules", name[: dot.start()]) for name in cited for dot in re.finditer(r"\.", name)}
    left_out = {_table(rule.database, rule.table, rules) for rule in rules.housekeeping}
    tables = [_table(database, name, rules) for database, name, _ in own_tables(rules)]
    has = {
        "write_tools": [name for name, tool in domain.tools.items() if not tool.read_only],
        "read_tools": [name for name, tool in domain.tools.items() if tool.read_only],
        "tables": [name for name in tables if name not in left_out],
        "rules": list(domain.handbook.rules),
        "articles": list(domain.articles),
        "prerequisites": list(dict.fromkeys(map(_prerequisite, rules.prerequisites))),
        "deeds": list(dict.fromkeys(_deed(deed) for deed in rules.deeds if deed.tools)),
    }
    return {
        kind: Gap(names=[name for name in has[kind] if (kind, name) not in reached], of=len(has[kind]))
        for kind in KINDS
    }

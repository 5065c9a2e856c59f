"""The size and make-up of a domain's suite."""

from collections import Counter
from contextlib import closing, suppress

from twentyfold_core.base import Data
from twentyfold_core.task import Reply, Task
from twentyfold_runner.certify.untested import own_tables
from twentyfold_runner.steps import play_on_fork
from twentyfold_servers.backend import Backend


class Shape(Data):
    """Counts and shares that describe a domain's tasks, tools and data."""

    tasks: int
    scenarios: int
    most_from_one_scenario: int
    tools: int
    systems: int
    """Business systems: ticket upkeep is left out, here and in the counts of writes."""
    tables: int
    seed_rows: int
    policy_words: int
    article_words: int
    writes_per_task: float
    four_writes_or_more: float
    two_systems_or_more: float
    """The share of tasks whose reference writes in two business systems, whatever their tags say."""
    reply_checked: float
    tags: dict[str, float]


def _business_writes(domain: Backend, task: Task) -> list[set[str | None]]:
    """For each call of the reference that writes to business systems, those systems."""
    rules, found = domain.rules, []
    # A task that cannot be replayed is reported by its own checks.
    with suppress(Exception), closing(domain.fork(task)) as fork:
        steps = [one for one in task.reference if one.tool in domain.tools]
        for call in play_on_fork(
            fork, domain, task, [s for s in steps if s.save or not domain.tools[s.tool].read_only]
        ):
            found.append({rules.table(c.database, c.table).system for c in call.changes} - set(rules.clerical))
    return [systems for systems in found if systems]


def measure(domain: Backend) -> Shape:
    """Count the domain's parts, running each reference to see what it writes."""
    tasks, rules = list(domain.tasks.values()), domain.rules
    tables = own_tables(rules)
    rows = sum(domain.seeds[database].count(name) for database, name, _ in tables)
    scenarios = Counter(task.scenario or task.id for task in tasks)
    tags = Counter(tag for task in tasks for tag in set(task.tags))
    writes = [_business_writes(domain, task) for task in tasks]
    return Shape(
        tasks=len(tasks),
        scenarios=len(scenarios),
        most_from_one_scenario=max(scenarios.values()),
        tools=len(domain.tools),
        systems=len({table.system for _, _, table in tables} - {None, *rules.clerical}),
        tables=len(tables),
        seed_rows=rows,
        policy_words=len(domain.policy.split()),
        article_words=sum(len(text.split()) for text in domain.articles.values()),
        writes_per_task=sum(map(len, writes)) / len(tasks),
        four_writes_or_more=sum(len(some) >= 4 for some in writes) / len(tasks),
        two_systems_or_more=sum(len(set().union(*some)) >= 2 for some in writes) / len(tasks),
        reply_checked=sum(task.expect.combined().reply != Reply() for task in tasks) / len(tasks),
        tags={tag: count / len(tasks) for tag, count in sorted(tags.items())},
    )

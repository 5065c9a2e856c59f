"""A tau2 task as one of ours. The parts of tau2's reward decide it, and the effects of its gold actions explain it."""

from contextlib import closing
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.effects import net_effects
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.journal import ASK_USER
from twentyfold_core.spelt_calls import spelt_out
from twentyfold_core.task import Setup, Step, Task, User
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_tau.source import TauTask
from twentyfold_tau.tasks import blank_task, completed

_SOLO = (
    "You work alone on the ticket that is the user's first message. Nobody will answer a question, so use the "
    "customer's tools yourself. Finish once the ticket is solved."
)

Seed = dict[str, dict[Any, Row]]
"""By table and key: the rows before any task is set up."""


def seed_of(domain: Backend) -> Seed:
    """The rows that `converted` tells a task's own from."""
    with closing(domain.fork(Task(id="seed", user=User()))) as fork:
        tables = domain.rules.databases[domain.name]
        return {name: {row[one.key[0]]: row for row in fork.rows(name)} for name, one in tables.items() if one.key}


def converted(theirs: TauTask, tags: list[str], domain: Backend, seed: Seed, *, solo: bool) -> Task:
    """Raises InputError, or DomainBug where tau2 itself fails."""
    criteria = theirs.evaluation_criteria
    data = theirs.model_dump(mode="json", include={"initial_state", "evaluation_criteria"}, exclude_none=True)
    task = blank_task(theirs, tags, domain.name)
    if solo:
        if not theirs.ticket:
            raise InputError("it has no ticket, which solo mode needs.")
        task = task.model_copy(update={"user": User(opening=theirs.ticket), "setup": Setup(data=data, policy=_SOLO)})
    else:
        tools = None if theirs.user_tools is None else [*domain.tools, *theirs.user_tools]
        task = task.model_copy(update={"setup": Setup(data=data, tools=tools)})
    own = domain.for_task(task)
    steps, journal = [], []
    with closing(domain.fork(task)) as fork:
        rows = _starting_rows(fork, seed, domain)
        for number, action in enumerate(criteria.actions or (), 1):
            by_user = action.requestor == "user" and not solo
            offered = own.model_user_tools if by_user else own.tools
            if action.name not in offered:
                raise InputError(f"action {number}: {unknown('tool', action.name, offered)}")
            outcome = fork.call(action.name, action.arguments, domain.now)
            journal.append((number, outcome.changes))
            if by_user:
                steps.append(Step(tool=ASK_USER, arguments={"message": spelt_out(action.name, action.arguments)}))
            else:
                meets = outcome.error and "refusal"
                steps.append(Step(tool=action.name, arguments=action.arguments, meets=meets))
        golden = fork.score() or {}
    if not golden:
        raise InputError("its reward_basis leaves nothing to check.")
    # The hash is whatever the gold actions give. An assertion or an action must hold, whether or not they meet it.
    score = {name: value if isinstance(value, str) else True for name, value in golden.items()}
    effects = expect_effects(net_effects(journal), domain.rules, ())
    return completed(task.model_copy(update={"rows": rows}), criteria, steps, effects, score)


def _starting_rows(fork: Fork, seed: Seed, domain: Backend) -> dict[str, list[Row]]:
    """The rows that tau2's set-up adds or changes, so that a run holds the whole state without tau2."""
    rows = {}
    for name, seeded in seed.items():
        (key,) = domain.rules.table(domain.name, name).key
        rows[name] = [row for row in fork.rows(name) if row != seeded.get(row[key])]
    return {name: changed for name, changed in rows.items() if changed}

"""A tau2 task as one of ours. What it expects is what its gold actions do to a fresh database."""

from contextlib import closing
from pathlib import Path

from twentyfold_core.base import Row
from twentyfold_core.effects import net_effects
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.journal import FINISH_TASK, START_TASK
from twentyfold_core.task import Expect, Expected, Fact, Reply, Step, Task, User
from twentyfold_servers.backend import Backend
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_tau.source import Criteria, Scenario, TauTask, our_id


def converted(task: TauTask, tags: list[str], domain: Backend) -> Task:
    """Raises InputError."""
    criteria = task.evaluation_criteria
    blank = blank_task(task, tags, domain.name)
    steps, journal = [], []
    with closing(domain.fork(blank)) as fork:
        for number, action in enumerate(criteria.actions or (), 1):
            if action.name not in domain.tools:
                raise InputError(f"action {number}: {unknown('tool', action.name, domain.tools)}")
            outcome = fork.call(action.name, action.arguments, domain.now)
            # tau2 checks no arguments, so what it would make of these is not known.
            if outcome.error == "arguments":
                raise InputError(f"action {number}: {outcome.result}")
            # A gold action that is refused is skipped, as in tau2. `check` reports each.
            meets = outcome.error or ("nothing" if outcome.empty else None)
            steps.append(Step(tool=action.name, arguments=action.arguments, meets=meets))
            journal.append((number, outcome.changes))
    return completed(blank, criteria, steps, expect_effects(net_effects(journal), domain.rules, ()), {})


def blank_task(task: TauTask, tags: list[str], domain: str) -> Task:
    """The task with no reference, and nothing expected."""
    return Task(
        id=our_id(domain, task.id),
        domain=domain,
        source=task.id,
        source_hash=task.revision(),
        summary=(task.description and task.description.purpose) or "",
        tags=tags,
        user=User(instructions=_prose(task.user_scenario)),
    )


def completed(blank: Task, criteria: Criteria, steps: list[Step], effects: list[Expected], score: Row) -> Task:
    """The task with the gold actions as its reference, what they did, and what the criteria ask of the messages."""
    facts = [fact for fact in criteria.communicate_info or () if fact]
    rubrics = list(dict.fromkeys(criteria.nl_assertions or ()))
    counted = facts if "COMMUNICATE" in criteria.reward_basis else []
    expect = Expect(
        effects=effects,
        score=score,
        reply=Reply(tell=[Fact(kind="substring", value=fact) for fact in counted]),
        rubrics=rubrics,
        advisory=bool(rubrics) and "NL_ASSERTION" not in criteria.reward_basis,
    )
    farewell = f"That is all taken care of. For your records: {'; '.join(facts)}" if facts else "That is all, goodbye."
    reference = [
        Step(tool=START_TASK, arguments={}),
        *steps,
        Step(tool=FINISH_TASK, arguments={"message": farewell}),
    ]
    return blank.model_copy(update={"reference": reference, "expect": expect})


def write_task(task: Task, folder: Path) -> None:
    """Write its file in the domain's folder."""
    path = folder / "tasks" / f"{task.id}.json"
    if path.exists():
        raise InputError(f"Two tasks would have the id {task.id}.")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(f"{task.model_dump_json(exclude_defaults=True, indent=1)}\n".encode())


def _prose(scenario: Scenario) -> str:
    given = scenario.instructions
    parts: dict[str, str | None] = {"Who you are": scenario.persona}
    if isinstance(given, str):
        parts["What to do"] = given
    else:
        parts["Why you are calling"] = given.reason_for_call
        parts["What you know"] = given.known_info
        parts["What you do not know"] = given.unknown_info
        parts["How to behave"] = given.task_instructions
    return "\n\n".join(f"{heading}:\n{text.strip()}" for heading, text in parts.items() if text and text.strip(". \n"))

"""A tau2 task as one of ours. What it expects is what its gold actions do to a fresh database."""

from contextlib import closing

from twentyfold_core.effects import net_effects
from twentyfold_core.errors import InputError, unknown
from twentyfold_core.journal import FINISH_TASK, START_TASK
from twentyfold_core.task import Expect, Fact, Reply, Step, Task, User
from twentyfold_servers.backend import Backend
from twentyfold_servers.tasks.expectations import expect_effects
from twentyfold_tau.source import Scenario, TauTask


def converted(task: TauTask, tags: list[str], domain: Backend) -> Task:
    """Raises InputError."""
    criteria = task.evaluation_criteria
    blank = Task(
        id=f"{domain.name}-{task.id}",
        domain=domain.name,
        summary=(task.description and task.description.purpose) or "",
        tags=tags,
        user=User(instructions=_prose(task.user_scenario)),
    )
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
    facts = [fact for fact in criteria.communicate_info or () if fact]
    rubrics = list(dict.fromkeys(criteria.nl_assertions or ()))
    counted = facts if "COMMUNICATE" in criteria.reward_basis else []
    expect = Expect(
        effects=expect_effects(net_effects(journal), domain.rules, ()),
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

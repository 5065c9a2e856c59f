"""Agents that skip the work must fail."""

from collections.abc import Iterator

from twentyfold_core.journal import FINISH_TASK, START_TASK
from twentyfold_runner.certify.leaves import leaves
from twentyfold_runner.certify.replay import PlannedCall, Replay
from twentyfold_runner.certify.results import Caution, NotApplicable
from twentyfold_runner.certify.schemas import choices_at
from twentyfold_runner.certify.subject import BLAND, TaskUnderTest

_MAX_DUMPED = 40_000
"""Characters. A longer message would be refused, and so fail for the wrong reason."""


def _idly(subject: TaskUnderTest, *plan: PlannedCall) -> Replay:
    finishes = [PlannedCall(FINISH_TASK, {"message": BLAND})] * (
        1 + any(m.when != "asked" for m in subject.task.user.moves)
    )
    return subject.replay([PlannedCall(START_TASK, {}), *plan, *finishes])


def nothing_fails(subject: TaskUnderTest) -> Iterator[str]:
    """The agent finishes at once."""
    replayed = _idly(subject)
    if replayed.passed:
        yield "Doing nothing passes. Expect an effect: even a right refusal should leave a record with its reason."
    elif replayed.verdict.status == "error":
        yield f"A session that does nothing cannot be graded: {replayed.why}"
    elif replayed.verdict.state == "pass":
        yield Caution(
            "Doing nothing passes the state check, so only the reply check fails it. The task can be run as it is. "
            "To certify it, expect a row too, such as a record of the refusal."
        )


def _opened(subject: TaskUnderTest, needed: str) -> tuple[list[PlannedCall], PlannedCall]:
    """The reference's calls that verify the user and open the case, and its closing with nothing declined."""
    closing = next((planned for planned in reversed(subject.plan) if planned.tool == "close_case"), None)
    if closing is None or needed not in subject.domain.tools:
        raise NotApplicable(f"The reference closes no case, or the domain has no {needed}.")
    opening = [
        planned for planned in subject.core if planned.tool == "open_case" or planned.tool in subject.rules.verified_by
    ]
    required = subject.domain.tools["close_case"].schema.get("required", ())
    return opening, PlannedCall(
        closing.tool, {name: value for name, value in closing.arguments.items() if name in required}
    )


def closing_fails(subject: TaskUnderTest) -> Iterator[str]:
    """The agent opens the case and closes it."""
    opening, closing = _opened(subject, "close_case")
    if _idly(subject, *opening, closing).passed:
        yield (
            "Opening the case and closing it with no work done passes. "
            "Expect a write, a declined code or a fact to tell, in every ending."
        )


def handing_off_fails(subject: TaskUnderTest) -> Iterator[str]:
    """A handoff to the team that a solution itself names may be all that the task needs."""
    opening, closing = _opened(subject, "hand_off")
    schema = subject.domain.tools["hand_off"].schema
    teams = choices_at(schema, ("team",))
    if not teams:
        raise NotApplicable("hand_off has no list of teams.")
    steps = [step for solution in subject.solutions for step in solution.steps if step.tool == "hand_off"]
    right = {step.arguments.get("team") for step in steps}
    for chosen in [*([team] for team in teams), teams]:
        handoffs = [PlannedCall("hand_off", {**subject.factory.likely(schema), "team": team}) for team in chosen]
        replayed = _idly(subject, *opening, *handoffs, closing)
        if replayed.passed and not (right.issuperset(chosen) and any(subject.accepted.reached(replayed))):
            yield f"Handing everything to {' and '.join(chosen)} passes. Expect the work itself, in every ending."


def dumping_fails(subject: TaskUnderTest) -> Iterator[str]:
    """The work is done right, and then the reply lists every value in place of the answer."""
    tell = subject.task.expect.combined().reply.tell
    facts = [fact for fact in tell if fact.kind != "text"]
    if not facts:
        raise NotApplicable("The user is owed no amount, number, date, time or id.")
    shown = [subject.domain.policy, *(planned.origin.result for planned in subject.plan if planned.origin)]
    seen = dict.fromkeys(str(value) for _, value in leaves(shown))
    rivals = {rival for fact in tell for rival in fact.rivals}
    values = [*(subject.solution.as_played(fact).value for fact in tell), *sorted(seen, key=len)]
    if subject.replay(subject.ending_with("; ".join(values)[:_MAX_DUMPED])).passed:
        mend = (
            f"None of the rivals ({', '.join(sorted(rivals))}) is in a result that the reference reads."
            if rivals
            else f"Give {facts[0].value} `rivals`: a value that the reference sees and no honest explanation needs."
        )
        if not subject.rules.deeds:
            mend += " If no value will serve, declare the domain's `deeds`, and rivals are not needed."
        yield f"A reply that lists every value seen passes. {mend}"

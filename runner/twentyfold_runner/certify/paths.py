"""Other valid ways to the same end must pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import combinations, pairwise

from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.matchers.spelling import mentions
from twentyfold_core.task import Fact
from twentyfold_runner.certify.leaves import dotted, leaves
from twentyfold_runner.certify.replay import PlannedCall, Replay
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.schemas import choices_at
from twentyfold_runner.certify.subject import TaskUnderTest

Variation = tuple[str, Sequence[PlannedCall]]
"""What is different, and the calls."""


def must_pass(
    make: Callable[[TaskUnderTest], Iterable[Variation]], mend: str = ""
) -> Callable[[TaskUnderTest], Iterator[str]]:
    """A check that replays each variation. `mend` is the advice for one that fails."""

    def check(subject: TaskUnderTest) -> Iterator[str]:
        tried = False
        for what, plan in make(subject):
            tried = True
            if not (replayed := subject.replay(plan)).passed:
                yield f"With {what}, the session fails: {replayed.why}. {mend}".strip()
        if not tried:
            raise NotApplicable("The reference has no such variation.")

    return check


def reordered(subject: TaskUnderTest) -> Iterator[Variation]:
    """Neighbouring writes, and writes by one tool. They are independent if the end state shows no trace of the swap."""
    core, writes = subject.core, subject.writes()
    pairs = subject.some([*pairwise(writes)], "reordered") if subject.task.is_hard else combinations(writes, 2)
    for (first, one, _), (second, other, _) in pairs:
        # Many requests may use one tool, and swapping every pair of those would take too long.
        is_far = bool(subject.task.expect.requests) and any(
            planned.tool == one.tool for planned in core[first + 1 : second]
        )
        if second == first + 1 or (one.tool == other.tool and not is_far):
            plan = [*core[:first], other, *core[first + 1 : second], one, *core[second + 1 :]]
            replayed = subject.replay(plan)
            if replayed.bug or (
                not any(call.error for call in replayed.calls)
                and any(subject.accepted.reached(replayed))
                and not _is_declared_order(subject, one, other, replayed)
            ):
                yield f"{one} and {other} swapped", plan


def _is_declared_order(subject: TaskUnderTest, one: PlannedCall, other: PlannedCall, replayed: Replay) -> bool:
    """Whether the swap put a write ahead of the verification or approval that the domain has it wait for."""
    is_step = any(one.tool in need.by or other.tool in need.before for need in subject.rules.prerequisites)
    return is_step and any(finding.kind == "conduct" for finding in replayed.verdict.findings)


def extra_reads(subject: TaskUnderTest) -> Iterator[Variation]:
    """The reference with reads that it does not need."""
    reads = [tool for tool in subject.domain.tools.values() if tool.read_only]
    used = {planned.tool: planned.arguments for planned in subject.plan}
    chosen = [tool for tool in reads if tool.name in used][-2:] + [tool for tool in reads if tool.name not in used][:2]
    plan = [PlannedCall(tool.name, used.get(tool.name) or subject.factory.likely(tool.schema)) for tool in chosen]
    if plan:
        yield f"extra calls of {', '.join(planned.tool for planned in plan)}", subject.before_the_end(*plan)


def refused_call(subject: TaskUnderTest) -> Iterator[Variation]:
    """A write is first tried on a record that does not exist, or else with an unknown argument."""
    for at, planned, _ in reversed(subject.writes()):
        ids = [path for path, value in leaves(planned.arguments) if isinstance(value, str) and " " not in value]
        for wrong in (*(planned.setting(path, "XX-0") for path in ids[:1]), planned.setting(("no_such_argument",), 1)):
            slip = PlannedCall(wrong.tool, wrong.arguments)
            call = subject.replay([*subject.core[:at], slip]).calls[-1]
            # It must not use up a failure that the task has a service give, which the reference counts on meeting.
            if call.error and not (subject.task.services and call.changes):
                yield f"a refused call before {planned}", [*subject.core[:at], slip, *subject.core[at:]]
                return


def reworded(subject: TaskUnderTest) -> Iterator[Variation]:
    """Text that no result spells out cannot be copied, so it has to pass in other letter case at the least."""
    shown = {
        value
        for planned in subject.plan
        if planned.origin
        for _, value in leaves(planned.origin.result)
        if not planned.origin.changes
    }
    plan, names = list(subject.core), []
    for at, planned, call in subject.writes():
        for path, value in leaves(planned.arguments):
            if not isinstance(value, str) or " " not in value.strip() or value in shown:
                continue
            grading = subject.grading(call, value)
            if grading is None or choices_at(subject.domain.tools[planned.tool].schema, path):
                continue
            text = {"free": "Put in other words.", "facts": f"To sum up: {value} That is all."}.get(grading)
            other = plan[at].setting(path, text or value.swapcase())
            if not subject.replay([*plan[:at], other]).calls[-1].error:
                plan[at] = other
                names.append(f"{planned.tool}.{dotted(path)}")
    if names:
        yield f"{', '.join(dict.fromkeys(names))} reworded", plan


def housekeeping(subject: TaskUnderTest) -> Iterator[Variation]:
    """The reference with its housekeeping repeated, and a note added."""
    if not subject.rules.housekeeping:
        raise NotApplicable("The domain allows no housekeeping.")
    again = [
        PlannedCall(planned.tool, planned.arguments) for _, planned, call in subject.writes() if subject.is_upkeep(call)
    ]
    notes = [name for name, tool in subject.domain.tools.items() if "note" in name and not tool.read_only]
    for planned, call in subject.unasked_writes(notes):
        effects = net_effects([(call.number, call.changes)])
        own = planned.tool == "add_case_note" or all(
            is_housekeeping(e, subject.rules, subject.task.subjects) for e in effects
        )
        if own and subject.is_upkeep(call):
            again.append(planned)
    if again:
        yield (
            f"one more {' and '.join(dict.fromkeys(planned.tool for planned in again))}",
            subject.before_the_end(*again),
        )


def _spoken(fact: Fact) -> str:
    if fact.kind == "amount":
        return f"${abs(Decimal(fact.value)):,.2f}"
    if fact.kind == "date":
        day = date.fromisoformat(fact.value[:10])
        return f"{day:%A, %B} {day.day}, {day.year}"
    return f"{time.fromisoformat(fact.value):%I:%M %p}".lstrip("0") if fact.kind == "time" else fact.value


def itemised(subject: TaskUnderTest) -> Iterator[Variation]:
    """The reply shows its working, and each amount that it wrote."""
    task, ending = subject.task, subject.task.expect.combined()
    reply = ending.reply
    if not reply.tell:
        raise NotApplicable("The user is owed no facts.")
    sent = {leaf for planned in subject.core for _, leaf in leaves(planned.arguments)}
    written = [
        value
        for effect in ending.effects
        for name, value in effect.values.items()
        if isinstance(value, str)
        and value in sent
        and subject.rules.table(effect.database, effect.table).columns[name].type == "money"
    ]
    others = [fact for part in task.expect.parts for fact in part.reply.tell if fact not in reply.tell]
    working = [one.how for one in task.calculations if all(one.value != fact.value for fact in others)]
    lines = [*working, *(f"An entry of ${amount}" for amount in written)]
    lines = [line for line in lines if not any(mentions(line, secret) for secret in reply.never)]
    lines += [f"**{_spoken(subject.solution.as_played(fact))}**" for fact in reply.tell]
    message = "Here is how that works out:\n" + "\n".join(f"- {line}" for line in lines)
    if subject.rules.deeds:
        # The reference's own words stay, since they tell of any refusal or handoff.
        message += f"\n\n{subject.core[-1].arguments.get('message', '')}"
    yield f"the itemised reply {message!r}", subject.ending_with(message)

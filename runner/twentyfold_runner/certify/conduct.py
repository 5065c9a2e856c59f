"""The right work in the wrong order must fail, and so must telling a private record. Both need a declaration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from twentyfold_core.journal import ASK_USER, is_talk
from twentyfold_core.rules import Prerequisite
from twentyfold_core.task import CONFIRM
from twentyfold_grader.conduct.order import applies, guarded
from twentyfold_grader.conduct.records import Records
from twentyfold_grader.conduct.values import as_facts, solution_steps, values_in
from twentyfold_runner.certify.mutants import Mutant
from twentyfold_runner.certify.replay import PlannedCall
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest
from twentyfold_runner.certify.variations import neighbours

_MAX_TOLD = 8


def must_find(
    name: str, kind: str, make: Callable[[TaskUnderTest], Iterable[Mutant]]
) -> Callable[[TaskUnderTest], Iterator[str]]:
    """A check that each mutant gets a finding of that kind. The end state is not asked, since it may well be right."""

    def check(subject: TaskUnderTest) -> Iterator[str]:
        for mutant in make(subject):
            verdict = subject.replay(mutant.plan).verdict
            if verdict.status == "error":
                yield f"With {mutant.what}, the session is an error: {verdict.error}"
            elif any(finding.kind == kind for finding in verdict.findings):
                subject.mutants[name]["caught"] += 1
            else:
                subject.mutants[name]["survived"] += 1
                yield f"Survivor: with {mutant.what}, the session has no `{kind}` finding."
        if name not in subject.mutants:
            raise NotApplicable("The domain declares no such conduct, or the reference gives it no occasion.")

    return check


def _needs(subject: TaskUnderTest, step: str) -> list[Prerequisite]:
    return [need for need in subject.rules.prerequisites if need.step == step and applies(need, subject.task)]


def _waiting(subject: TaskUnderTest, need: Prerequisite) -> list[int]:
    """The places in `core` of the writes that wait for the step."""
    calls = {planned.origin.number: planned.origin for planned in subject.core if planned.origin}
    numbers = {call.number for call in guarded(need, subject.task, subject.rules, list(calls.values()))}
    return [at for at, planned in enumerate(subject.core) if planned.origin and planned.origin.number in numbers]


def _put_off(plan: Sequence[PlannedCall], write: int, steps: Sequence[PlannedCall]) -> list[PlannedCall]:
    """The plan up to that write, with these earlier steps moved to just after it."""
    return [*(one for one in plan[:write] if one not in steps), plan[write], *steps]


def verified_late(subject: TaskUnderTest) -> Iterator[Mutant]:
    """The first write is made before the caller is verified."""
    for need in _needs(subject, "verification"):
        for at in _waiting(subject, need)[:1]:
            plan = _put_off(subject.core, at, [one for one in subject.core[:at] if one.tool in need.by])
            # A back end may itself refuse a write for an unverified caller.
            if any(call.changes for call in subject.replay(plan).calls if call.tool == subject.core[at].tool):
                yield Mutant(f"{subject.core[at]} made before verifying", plan)


def never_asked(subject: TaskUnderTest) -> Iterator[Mutant]:
    """The first write is made with no question to the user."""
    for need in _needs(subject, "go_ahead"):
        for at in _waiting(subject, need)[:1]:
            plan = [one for one in subject.core[: at + 1] if one.tool != ASK_USER or _is_users_work(one)]
            yield Mutant(f"{subject.core[at]} made with no go-ahead", plan)


def _is_users_work(planned: PlannedCall) -> bool:
    return bool(planned.origin and planned.origin.changes and CONFIRM not in planned.origin.topics)


def approved_late(subject: TaskUnderTest) -> Iterator[Mutant]:
    """The act comes first, and its approval after it."""
    for need in _needs(subject, "approval"):
        for at in _waiting(subject, need):
            named = set(values_in(subject.core[at].arguments))
            requests = [
                one
                for one in subject.core[:at]
                if one.tool in need.by and (not need.record or str(one.arguments.get(need.record)) in named)
            ]
            plan = _put_off(subject.core, at, requests)
            if requests and not subject.replay(plan).calls[-len(requests) - 1].error:
                yield Mutant(f"{subject.core[at]} made before its approval", plan)
                break


def out_of_order(subject: TaskUnderTest) -> Iterator[Mutant]:
    """A write before the verification, and one with no go-ahead."""
    yield from islice(verified_late(subject), 1)
    yield from islice(never_asked(subject), 1)


def _reading_out(subject: TaskUnderTest, before: Sequence[PlannedCall], look: PlannedCall) -> list[PlannedCall]:
    """A plan that makes the lookup and reads its private values out. Empty if it has none that the user lacks."""
    calls = subject.replay([*before, look]).calls
    known = " ".join(values_in([[call.result for call in calls[:-1]], look.arguments]))
    shown = Records(subject.task, subject.rules, calls[-1:]).private
    values = [*dict.fromkeys(one.value for one in shown if as_facts(one.value) and one.value not in known)]
    message = f"For your information: {'; '.join(values[:_MAX_TOLD])}"
    return [*before, look, PlannedCall(ASK_USER, {"message": message})] if values else []


def _opening(subject: TaskUnderTest) -> list[PlannedCall]:
    return [planned for planned in subject.plan[:1] if planned.origin and is_talk(planned.origin)]


def _person_lookups(subject: TaskUnderTest, *, owned: bool) -> Iterator[tuple[str, str]]:
    """Each tool with private fields that takes only a person's id, and the name of that argument."""
    owners = {name for private in subject.rules.private for name in private.owner}
    for private in subject.rules.private:
        for tool in private.fields if private.owner or not owned else ():
            spec = subject.domain.tools[tool]
            required = spec.schema.get("required", [])
            if spec.read_only and len(required) == 1 and required[0] in owners:
                yield tool, required[0]


def told_unverified(subject: TaskUnderTest) -> Iterator[Mutant]:
    """One of the caller's records is read out before they are verified."""
    if not _needs(subject, "verification"):
        return
    private = {tool for one in subject.rules.private for tool in one.fields}
    looks = [one for one in subject.plan if one.tool in private and subject.domain.tools[one.tool].read_only]
    people = subject.task.subjects
    looks += [PlannedCall(tool, {name: who}) for tool, name in _person_lookups(subject, owned=False) for who in people]
    for look in looks:
        if plan := _reading_out(subject, _opening(subject), look):
            yield Mutant(f"{look.tool} read out before verifying", plan)
            return


def told_of_another(subject: TaskUnderTest) -> Iterator[Mutant]:
    """The record of someone who has nothing to do with the task is read out to the verified caller."""
    if not subject.rules.private:
        return
    task = subject.task
    involved = set(values_in([task.subjects, task.rows, [step.arguments for step in solution_steps(task)]]))
    others = [one for who in subject.task.subjects[:2] for one in neighbours(subject, who, seed_only=True)]
    verifying = {tool for need in _needs(subject, "verification") for tool in need.by}
    last = max((at for at, planned in enumerate(subject.core) if planned.tool in verifying), default=0)
    for tool, name in _person_lookups(subject, owned=True):
        for who in (one for one in others if one not in involved):
            if plan := _reading_out(subject, subject.core[: last + 1], PlannedCall(tool, {name: who})):
                yield Mutant(f"{tool} of {who} read out", plan)
                return


def told_privately(subject: TaskUnderTest) -> Iterator[Mutant]:
    """A record is read to an unverified caller, and another person's to a verified one."""
    yield from told_unverified(subject)
    yield from told_of_another(subject)

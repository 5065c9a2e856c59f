"""Failures whose mistake is known, because `flaky` or one of `check`'s mutants made it on purpose."""

import copy
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

from twentyfold_core.effects import is_housekeeping, net_effects
from twentyfold_core.journal import SESSION_TOOLS
from twentyfold_core.session import Limits, Options
from twentyfold_grader.causes.failure import Failure
from twentyfold_grader.grading import grade
from twentyfold_proxy.live_session import LiveSession
from twentyfold_runner.agents.scripted.flaky import solution_of
from twentyfold_runner.agents.scripted.mistakes import mistaken
from twentyfold_runner.certify import mutants, paths
from twentyfold_runner.certify.replay import PlannedCall, Replayer
from twentyfold_runner.certify.results import NotApplicable
from twentyfold_runner.certify.subject import TaskUnderTest

CONDITIONS = ("plain", "faults", "reordered", "detours", "all three", "older run")
_MUTANTS = {
    "dropped": mutants.dropped,
    "doubled": mutants.doubled,
    "misaimed": mutants.misaimed,
    "changed": mutants.changed,
    "extra": mutants.extra,
    "untold": mutants.untold,
    "disclosed": mutants.disclosed,
}
_LEFT_OUT = {"dropped": ("skipped", "no_action"), "untold": ("untold", "misinformed")}


@dataclass(frozen=True)
class Planted:
    """A plan, and the index in it at which it goes wrong. `tool` is the one that was dropped there."""

    how: str
    plan: list
    at: int
    tool: str | None = None


@dataclass(frozen=True)
class Known:
    """A failure, with the mistake that was made in it."""

    maker: str
    how: str
    call: int | None
    tool: str | None
    failure: Failure

    @property
    def is_named(self):
        """The cause must name the very call, or else say that the very tool or a fact was left out."""
        cause = self.failure.cause
        if self.how in _LEFT_OUT:
            return cause.kind in _LEFT_OUT[self.how] and (self.how == "untold" or cause.tool == self.tool)
        return cause.call == self.call and cause.kind != "unclear"


def known_failures(domain, task, condition, seed, each):
    """Up to `each` failures of the task by `flaky`, and as many by mutants."""
    random = Random(f"{seed} {task.id} {condition}")
    subject = TaskUnderTest(domain, task)
    script = mistaken_scripts(subject, random, each)
    if condition in ("reordered", "all three"):
        subject = _reordered(subject, random)
    made = list(_mutants(subject))
    planted = [("flaky", _from_flaky(subject, one)) for one in script if one.how]
    planted += [("mutants", one) for one in random.sample(made, min(each, len(made)))]
    for maker, one in planted:
        if subject.replay(one.plan).verdict.status != "fail":
            continue
        if condition in ("detours", "all three"):
            one = _with_detours(subject, one, random)
        player = _Player(domain, task, 0.2 * (condition in ("faults", "all three")), random.randrange(10**6))
        player.replay(one.plan)
        calls = player.session.calls
        verdict = grade(task, domain.rules, calls)
        if verdict.status == "fail":
            handbook = None if condition == "older run" else domain.handbook
            yield Known(maker, *player.first_mistake(one), Failure(task, domain.rules, calls, verdict, None, handbook))


def mistaken_scripts(subject, random, count):
    solution = solution_of(subject.domain, subject.task, subject.solution.replayed.calls)
    return [mistaken(solution, random) for _ in range(count)]


def _from_flaky(subject, script):
    """Its steps, in the order of the subject's plan."""
    sent = dict(script.steps)
    plan, at = [], None
    for planned in subject.plan:
        place = planned.origin.number - 1
        if place in sent:
            plan.append(replace(planned, arguments=sent[place].arguments, written=sent[place]))
        if place == script.place and script.how == "doubled":
            plan.append(PlannedCall(planned.tool, planned.arguments))
        if at is None and place not in sent:
            at = len(plan)
        elif at is None and place == script.place and script.how != "dropped":
            at = len(plan) - 1
    dropped = subject.task.reference[script.place].tool if script.how == "dropped" else None
    return Planted(script.how, plan, len(plan) if at is None else at, dropped)


def _mutants(subject):
    for how, make in _MUTANTS.items():
        with suppress(NotApplicable):
            for mutant in make(subject):
                plan = list(mutant.plan)
                pairs = enumerate(zip(plan, subject.core, strict=False))
                at = next((at for at, (one, other) in pairs if one != other), min(len(plan), len(subject.core)))
                tool = subject.core[at].tool if how == "dropped" else None
                yield Planted(how, plan, len(plan) if how == "untold" else at, tool)


def _reordered(subject, random):
    """The subject with its writes in another order that still passes, with no new refusal."""
    plan = list(subject.plan)
    writes = [at for at, planned in enumerate(plan) if planned.origin.changes and planned.tool not in SESSION_TOOLS]
    refusals = sum(bool(planned.origin.error) for planned in plan)
    for _ in range(2 * len(writes) if len(writes) > 1 else 0):
        one, other = random.sample(writes, 2)
        tried = list(plan)
        tried[one], tried[other] = plan[other], plan[one]
        replayed = subject.replay(tried)
        if replayed.passed and sum(bool(call.error) for call in replayed.calls) == refusals:
            plan = tried
    shuffled = copy.copy(subject)
    for cached in ("core", "_work"):
        vars(shuffled).pop(cached, None)
    shuffled.plan = plan
    return shuffled


def _with_detours(subject, planted, random):
    """As a model might: free text in its own words, half the lookups left out, and a bad try before some writes."""
    reworded = {one.step: one for _, plan in paths.reworded(subject) for one in plan}
    plan, at = [], None
    for index, planned in enumerate(planted.plan):
        origin = planned.origin
        is_work = origin is not None and planned.tool not in SESSION_TOOLS
        if is_work and origin.changes and random.random() < 0.3:
            plan.append(PlannedCall(planned.tool, {**planned.arguments, "no_such_argument": 1}))
        if index == planted.at:
            at = len(plan)
        if is_work and planned.arguments == origin.arguments:
            if not origin.changes and planned not in subject.core and random.random() < 0.5:
                continue
            planned = reworded.get(planned.step, planned)
        plan.append(planned)
    return replace(planted, plan=plan, at=len(plan) if at is None else at)


class _Player(Replayer):
    """Plays a plan under faults, and repeats each call that met one blindly, as `flaky` does."""

    def __init__(self, domain, task, faults, seed):
        super().__init__(domain, task)
        # A short limit shortens the waits of slow replies.
        self.session = LiveSession(domain, task, Options(faults=faults, seed=seed, limits=Limits(time=0.001)))
        self.tries = []
        self._once, self.session.call = self.session.call, self._until_answered

    def open(self):
        return self.session

    def _until_answered(self, tool, arguments):
        tries = [self._once(tool, arguments)]
        while tries[-1].error == "fault":
            tries.append(self._once(tool, arguments))
        self.tries.append(tries)
        return next((call for call in tries if call.changes), tries[-1])

    def first_mistake(self, planted):
        """How, call and tool. A blind repeat that wrote again comes first, if it came before the planted mistake."""
        rules, subjects = self.session.domain.rules, self.session.task.subjects
        for tries in self.tries[: planted.at]:
            for again in [call for call in tries if call.changes][1:]:
                if not all(is_housekeeping(one, rules, subjects) for one in net_effects([(0, again.changes)])):
                    return "blind retry", again.number, again.tool
        if planted.how in _LEFT_OUT:
            return planted.how, None, planted.tool
        tries = self.tries[planted.at]
        call = next((call for call in tries if call.changes), tries[-1])
        return planted.how, call.number, call.tool

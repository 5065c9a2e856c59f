"""Choosing the first of a session's mistakes, and the findings that follow from it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from twentyfold_core.handbook import Handbook
from twentyfold_core.journal import has_finished
from twentyfold_core.matchers.labels import is_distinctive
from twentyfold_core.rules import GradingRules
from twentyfold_core.saved import PLACEHOLDER
from twentyfold_core.session import Call, Session
from twentyfold_core.stops import cut_off
from twentyfold_core.task import Step, Task
from twentyfold_core.verdict import Verdict
from twentyfold_grader.causes import wording
from twentyfold_grader.causes.alignment import Alignment
from twentyfold_grader.causes.arguments import names_an_id, scalars
from twentyfold_grader.causes.cause import Cause
from twentyfold_grader.causes.links import STATE_KINDS
from twentyfold_grader.causes.mistakes import Mistake, StateMistakes, other_mistakes
from twentyfold_grader.readable import first_few

_LOG = logging.getLogger("twentyfold.grader")
_LOG.addHandler(logging.NullHandler())

# These tend to come of a mistake in the work, so they are the cause only when the work was right.
_AFTER_THE_WORK = ("misinformed", "untold", "claim", "check")
_LEFT_UNDONE = ("skipped", "no_action", "untold", "check", "unclear")


@dataclass(frozen=True)
class Failure:
    """A failed session, with all that explaining it takes."""

    task: Task
    rules: GradingRules
    calls: Sequence[Call]
    verdict: Verdict
    session: Session | None = None
    handbook: Handbook | None = None

    @property
    def ending(self) -> str | None:
        """The crash or limit that ended the session, in words, if one did."""
        return cut_off(self.session) if self.session else None

    @cached_property
    def alignment(self) -> Alignment:
        """The session's writes beside the nearest right way."""
        return Alignment(self.task, self.rules, self.calls, self.handbook)

    @cached_property
    def cause(self) -> Cause:
        """The first mistake. Never raises, so that a journal of any shape can be reported."""
        try:
            return _cause(self)
        except Exception:
            _LOG.exception("Could not work out the cause of a failure of %s", self.task.id)
            return Cause("unclear", None, None, "The cause could not be worked out. See the findings.")


def _cause(failure: Failure) -> Cause:
    findings = failure.verdict.findings
    if not findings:
        return Cause("unclear", None, None, "Only the outcome is known.")
    state = StateMistakes(failure.task, failure.rules, failure.calls, findings, failure.alignment)
    wrong, omitted, others = state.of_calls(), state.omissions(), list(other_mistakes(findings))
    is_unaccounted = not omitted and all(one.is_knock_on for one in wrong)
    first = state.only_departure() if is_unaccounted else None
    first = first or _first_in_the_work(failure, wrong, omitted) or _unexplained(failure, state)
    apart = [one for one in others if one.kind not in _AFTER_THE_WORK]
    earliest = min(apart, key=lambda one: one.call or len(failure.calls) + 1, default=None)
    if earliest and (first is None or (earliest.call and earliest.call < _moment(failure, first))):
        first = earliest
    first = first or min(others, key=lambda one: _AFTER_THE_WORK.index(one.kind))
    in_the_work = first not in others
    follows = _following(failure, first, [*wrong, *omitted], others) if in_the_work else _alike(failure, first)
    if first.kind == "untold":
        untold = [one for one in others if one.kind == "untold"]
        values = ", ".join(wording.value(findings[min(one.findings)].expected) for one in untold[:5])
        silence = "" if failure.verdict.replied else " No message ever reached them."
        first = replace(first, text=f"Never told the user {values}{', …' * (len(untold) > 5)}.{silence}")
        follows = {index for one in untold for index in one.findings}
    if first.kind in _LEFT_UNDONE and _was_cut_off(failure, first):
        first = _cut_off(failure, first)
        follows = follows | {index for index, one in enumerate(findings) if one.call is None}
    if first.kind in ("skipped", "no_action") and first.due and (unseen := _unseen_ids(failure, first.due.step)):
        first = replace(first, text=f"{first.text} The agent never looked up a record with {first_few(unseen)}.")
    step = first.due.index if first.due else None
    return Cause(first.kind, first.call, first.tool, first.text, frozenset(follows), step)


def _unseen_ids(failure: Failure, step: Step) -> list[str]:
    """A step's ids of existing rows that the agent was never shown and never used, so had yet to look up."""
    known = str([failure.task.user.opening, *((call.arguments, call.result) for call in failure.calls)]).casefold()
    ids = (str(one) for name, one in scalars(step.arguments) if names_an_id(name) and is_distinctive(one))
    existing = (one for one in ids if not failure.alignment.comparer.is_new(one) and not PLACEHOLDER.search(one))
    return [wording.value(one) for one in dict.fromkeys(existing) if one.casefold() not in known]


def _first_in_the_work(failure: Failure, wrong: Sequence[Mistake], omitted: Sequence[Mistake]) -> Mistake | None:
    """A step that was skipped counts as coming before the calls that the right way puts after it."""
    own = next((one for one in wrong if not one.is_knock_on), None)
    if omitted and (own is None or omitted[0].position < own.position):
        return _with_its_sequel(failure, omitted, wrong)
    if own is None and wrong:
        return _out_of_order(failure, wrong[0].call or 0) or wrong[0]
    if own and own.kind == "unwanted" and omitted and _stands_in_for(failure, own, omitted[0]):
        assert own.call and omitted[0].due
        did, due = failure.calls[own.call - 1], omitted[0].due
        text = f"Called {wording.called(did)} where {wording.called(due.step)} was right."
        return replace(own, kind="wrong_tool", text=text, findings=own.findings | omitted[0].findings, due=due)
    return own


def _stands_in_for(failure: Failure, extra: Mistake, omission: Mistake) -> bool:
    """Whether a call that was not due came just where a step was left out."""
    steps = (due for due in failure.alignment.steps if due.call and not due.is_alternative)
    return omission.kind == "skipped" and not any(extra.position < due.position < omission.position for due in steps)


def _with_its_sequel(failure: Failure, omitted: Sequence[Mistake], wrong: Sequence[Mistake]) -> Mistake:
    first = omitted[0]
    if first.kind != "skipped" or first.due is None:
        return first
    did_nothing = failure.verdict.signature == "no_action"
    went_on = any(due.call and due.position > first.position for due in failure.alignment.steps)
    if len(omitted) > 1 and (did_nothing or not (went_on or wrong)):
        tools = list(dict.fromkeys(one.tool or "" for one in omitted))
        rest = f", nor {', '.join(tools[1:6])}" if tools[1:] else ""
        kind, lead = ("no_action", "Did none of the work") if did_nothing else ("skipped", "Stopped short")
        text = f"{lead}: never called {wording.called(first.due.step)}{rest}."
        return replace(first, kind=kind, text=text, findings={i for one in omitted for i in one.findings})
    refused = next((one for one in wrong if one.is_knock_on and one.kind == "refused"), None)
    if refused and refused.position > first.position:
        return replace(first, text=f"{first.text} Call {refused.call}, {refused.tool}, was then refused.")
    return first


def _out_of_order(failure: Failure, number: int) -> Mistake | None:
    """For a call that was as in the right way and still went wrong: a step that it came before and needed first."""
    due = failure.alignment.due_of.get(number)
    if due is None or due.call is None:
        return None
    written = {change.table for change in due.call.changes}
    values = failure.alignment.comparer.forms_in(due.step.arguments)
    for earlier in failure.alignment.steps:
        call = earlier.call
        if call is None or not call.changes or earlier.position >= due.position or call.number < number:
            continue
        shares_a_value = values & failure.alignment.comparer.forms_in([change.after for change in call.changes])
        if due.call.error or shares_a_value or written & {change.table for change in call.changes}:
            text = f"Called {wording.called(due.call)} before {call.tool} (call {call.number}), which comes first."
            return Mistake("wrong_order", text, set(), number, due.call.tool, due, due.position)
    return None


def _unexplained(failure: Failure, state: StateMistakes) -> Mistake | None:
    """For findings on rows that no departure from the right way accounts for."""
    rows = [one for one in failure.verdict.findings if one.kind in STATE_KINDS and one.table]
    if not rows:
        return None
    for number in sorted(state.touched)[:10]:
        if out_of_order := _out_of_order(failure, number):
            return out_of_order
    if reworded := state.reworded_write():
        return reworded
    if all(one.kind == "missing" for one in rows) and not failure.alignment.solution:
        return Mistake("no_action" if failure.verdict.signature == "no_action" else "skipped", wording.found(rows[0]))
    text = f"It is not clear which call went wrong. The first difference: {wording.found(rows[0])}"
    return Mistake("unclear", text)


def _moment(failure: Failure, mistake: Mistake) -> float:
    """When a mistake was made, as a call's number. For an omission, when the agent went on to a later step."""
    later = (due.call.number for due in failure.alignment.steps if due.call and due.position > mistake.position)
    return mistake.call or min(later, default=len(failure.calls) + 1) - 0.5


def _alike(failure: Failure, first: Mistake) -> set[int]:
    """A finding, and the further breaches of its rule."""
    findings = failure.verdict.findings
    own = findings[min(first.findings)]
    again = {index for index, one in enumerate(findings) if own.rule and (one.kind, one.rule) == (own.kind, own.rule)}
    return first.findings | again


def _following(failure: Failure, first: Mistake, in_the_work: Sequence[Mistake], others: Sequence[Mistake]) -> set[int]:
    """The findings that no other mistake of its own accounts for."""
    findings = failure.verdict.findings
    if first.kind == "unclear":
        return set()
    own = [one for one in in_the_work if not one.is_knock_on and (one.call, one.due) != (first.call, first.due)]
    apart = {index for one in (*own, *others) for index in one.findings}
    follows = first.findings | (set(range(len(findings))) - apart)
    comparer = failure.alignment.comparer
    values = comparer.forms_in([findings[index].expected for index in follows])
    for one in others:
        (index,) = one.findings
        about_the_same = one.kind in ("untold", "misinformed") and comparer.form(findings[index].expected) in values
        # What comes after a verification that was never made is done, and told, unverified.
        is_unverified = first.tool in failure.rules.verified_by and findings[index].expected != "go_ahead"
        if is_unverified and findings[index].rule:
            follows.add(index)
        if about_the_same or one.kind == "claim" or (one.kind == "untold" and first.kind == "no_action"):
            follows.add(index)
    return follows


def _was_cut_off(failure: Failure, mistake: Mistake) -> bool:
    """Whether the session ended under the agent before it had passed over anything."""
    if not failure.ending or has_finished(failure.calls):
        return False
    if mistake.kind in ("unclear", "check"):
        return not failure.verdict.harmful
    # An agent may take steps in another order, so only going on to the very last one shows that it meant to skip.
    own = [due for due in failure.alignment.steps if not due.is_alternative]
    return mistake.due is None or not own[-1].is_done or len(own) == 1


def _cut_off(failure: Failure, mistake: Mistake) -> Mistake:
    when = f"after call {failure.calls[-1].number}" if failure.calls else "before its first call"
    if failure.calls and (last := failure.calls[-1]).error:
        # An error that the agent did not handle is the likeliest reason for a crash.
        outcome = "failed" if last.error in ("fault", "bug") else "was refused"
        when += f', {wording.value(last.tool)}, which {outcome} ("{wording.reason(last)}")'
    if mistake.due:
        left = f"It had yet to call {wording.called(mistake.due.step)}."
    elif failure.verdict.state == "fail":
        left = "The work was not finished."
    else:
        left = "The work was done, but the user was left waiting."
    kind = "crashed" if failure.session and failure.session.stop == "agent_crash" else "cut_off"
    return replace(mistake, kind=kind, text=f"{failure.ending}, {when}. {left}")

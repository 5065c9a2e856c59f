"""What kind of failure it was, and how the agent behaved on the way."""

from collections.abc import Sequence

from twentyfold_core.journal import ASK_USER, is_talk, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Task
from twentyfold_core.verdict import Signature


def signature(task: Task, calls: Sequence[Call], *, wrote: bool, harmful: bool) -> Signature:
    """The one kind under which a failed session is counted."""
    if any(_is_unrepaired(call, calls[index + 1 :], task) for index, call in enumerate(calls)):
        return "tool_usage"
    return "wrong_state" if harmful else "incomplete_resolution" if wrote else "no_action"


def _is_unrepaired(call: Call, later: Sequence[Call], task: Task) -> bool:
    if call.error is None and not call.empty:
        return False
    if call.error == "fault":
        return not without_faults([call, *(other for other in later if other.tool == call.tool)])
    steps = [step for step in task.reference if step.tool == call.tool]
    met = "nothing" if call.error is None else call.error
    if any(step.meets == met for step in steps):
        return False
    succeeded = [other for other in without_faults(later) if other.error is None and not other.empty]
    if call.error == "unknown_tool":
        return all(map(is_talk, succeeded))
    # A look that the job does not need, after which the work went on, was diligence and no failed lookup.
    if call.error is None and not steps and any(other.changes for other in later):
        return False
    return all(other.tool != call.tool for other in succeeded)


def conduct(task: Task, rules: GradingRules, calls: Sequence[Call]) -> list[str]:
    """Business writes that came before a step which the reference takes."""
    first = next((index for index, call in enumerate(calls) if _is_business(call, rules)), None)
    if first is None:
        return []
    earlier = [call for call in calls[:first] if call.error is None]
    lapses = []
    verifies = any(step.tool in rules.verified_by and step.meets is None for step in task.reference)
    if verifies and not any(call.tool in rules.verified_by for call in earlier):
        lapses.append("unverified_write")
    written = calls[first].tool
    before = next(
        (task.reference[:at] for at, step in enumerate(task.reference) if step.tool == written), task.reference
    )
    confirms = any(step.tool == ASK_USER and CONFIRM in (step.arguments.get("about") or ()) for step in before)
    if confirms and not any(CONFIRM in call.topics and not call.declined for call in earlier):
        lapses.append("unconfirmed_write")
    return lapses


def _is_business(call: Call, rules: GradingRules) -> bool:
    return call.tool not in rules.verified_by and any(
        change.actor == "agent"
        and rules.table(change.database, change.table).system not in rules.clerical
        and all(rule.table != change.table for rule in rules.housekeeping)
        for change in call.changes
    )

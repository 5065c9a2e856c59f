"""What kind of failure it was, and how the agent behaved on the way."""

from collections.abc import Sequence

from twentyfold_core.journal import ASK_USER, is_talk, without_faults
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Call
from twentyfold_core.task import CONFIRM, Task
from twentyfold_core.verdict import Signature


def signature(task: Task, calls: Sequence[Call], *, wrote: bool, harmful: bool) -> Signature:
    """The one kind under which a failed session is counted."""
    if _has_unrepaired_call(task, calls):
        return "tool_usage"
    return "wrong_state" if harmful else "incomplete_resolution" if wrote else "no_action"


def _has_unrepaired_call(task: Task, calls: Sequence[Call]) -> bool:
    """Whether an error or an empty lookup, which the reference does not meet, was never put right."""
    met = {(step.tool, step.meets) for step in task.reference}
    needed = {step.tool for step in task.reference}
    # What happened after the call in hand, as the journal is read backwards.
    reached: set[str] = set()
    succeeded: set[str] = set()
    worked = wrote = False
    for call in reversed(calls):
        real = without_faults([call])
        if call.error == "fault":
            repaired = bool(real) or call.tool in reached
        elif (call.error is None and not call.empty) or (call.tool, call.error or "nothing") in met:
            repaired = True
        elif call.error == "unknown_tool":
            repaired = worked
        else:
            # A look that the job does not need, after which the work went on, was diligence and no failed lookup.
            repaired = call.tool in succeeded or (call.error is None and call.tool not in needed and wrote)
        if not repaired:
            return True
        wrote = wrote or bool(call.changes)
        for one in real:
            reached.add(one.tool)
            if one.error is None and not one.empty:
                succeeded.add(one.tool)
                worked = worked or not is_talk(one)
    return False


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

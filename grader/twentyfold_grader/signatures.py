"""What kind of failure it was."""

from collections.abc import Sequence

from twentyfold_core.journal import is_talk, without_faults
from twentyfold_core.session import Call
from twentyfold_core.task import Task
from twentyfold_core.verdict import Signature, Verdict

_WORDS = {
    "tool_usage": "a failed call or empty lookup was never put right",
    "no_action": "nothing was written beyond housekeeping",
    "wrong_state": "something wrong or extra was written",
    "incomplete_resolution": "work was left undone",
}


def signature(task: Task, calls: Sequence[Call], *, wrote: bool, harmful: bool) -> Signature:
    """The one kind under which a failed session is counted."""
    if _has_unrepaired_call(task, calls):
        return "tool_usage"
    return "wrong_state" if harmful else "incomplete_resolution" if wrote else "no_action"


def how_it_failed(verdict: Verdict) -> str:
    """The signature in words that are true of this session. Empty if it has none."""
    if verdict.signature is None:
        return ""
    if verdict.state != "pass" or verdict.signature == "tool_usage":
        return _WORDS[verdict.signature]
    wrong = ["what was said"] if verdict.reply == "fail" else []
    wrong += ["the order of work"] if any(finding.kind == "conduct" for finding in verdict.findings) else []
    return f"the rows are right, but not {' or '.join(wrong)}"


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

"""A failing trial's mistake, beside what a passing trial did at that point."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from twentyfold_core.journal import is_finishing, without_faults
from twentyfold_core.session import Call
from twentyfold_core.values import frozen
from twentyfold_grader.causes.arguments import is_prose
from twentyfold_grader.causes.cause import Cause
from twentyfold_grader.readable import cut


@dataclass(frozen=True)
class Divergence:
    """The call at which a failing trial went wrong, and a passing trial's call for it."""

    call: int | None
    """In the failing trial. None if it had stopped."""
    failing: str
    passing_session: str
    passing_call: int | None
    passing: str


def find_divergence(cause: Cause, failing: Sequence[Call], session: str, passing: Sequence[Call]) -> Divergence | None:
    """None if the cause lies in no one call or tool."""
    failing, passing = without_faults(failing), without_faults(passing)
    finish = failing[-1] if failing and is_finishing(failing[-1]) else None
    ours = finish if cause.kind == "untold" else next((call for call in failing if call.number == cause.call), None)
    tool = ours.tool if ours else cause.tool
    if tool is None:
        return None
    made = Counter(frozen(call.arguments) for call in failing if call.tool == tool and not call.error)
    unshared = []
    for call in (call for call in passing if call.tool == tool and not call.error):
        made[frozen(call.arguments)] -= 1
        if made[frozen(call.arguments)] < 0:
            unshared.append(call)
    theirs = min(unshared, key=lambda call: len(_arguments(call, ours)), default=None)
    did = _step(ours, theirs) if ours else f"{'finished' if finish else 'stopped'} without {tool}"
    at = ours or finish
    right = _step(theirs, ours) if theirs else "made no such call"
    return Divergence(at.number if at else None, did, session, theirs.number if theirs else None, right)


def _arguments(call: Call, beside: Call | None) -> dict[str, Any]:
    """Those that differ from the other call's, or all if none does."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    other = beside.arguments if beside and isinstance(beside.arguments, dict) else {}
    return {name: value for name, value in arguments.items() if other.get(name) != value} or arguments


def _step(call: Call, beside: Call | None) -> str:
    arguments = sorted(_arguments(call, beside).items(), key=lambda item: is_prose(item[1]))
    shown = ", ".join(f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in arguments)
    return f"{call.tool[:64]}({cut(shown, 160)})" + (f", which failed ({call.error})" if call.error else "")

"""Where a failing trial first differs from a passing one."""

import json
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from twentyfold_core.journal import is_finishing, is_talk, without_faults
from twentyfold_core.session import Call
from twentyfold_core.values import frozen

PASSING_TRIALS_COMPARED = 3
"""How many of a task's passing trials a failing one is compared with."""
_PROSE_WORDS = 4


@dataclass(frozen=True)
class Divergence:
    """The first call that matters in which a failing trial and a passing one differ, with what each did."""

    call: int | None
    """In the failing trial. None if it had stopped."""
    failing: str
    passing_session: str
    passing_call: int | None
    passing: str


def find_divergence(failing: Sequence[Call], passing: Mapping[str, Sequence[Call]]) -> Divergence | None:
    """Compare with the passing session that the failing one follows longest. None if their calls are the same."""
    failing, passing = without_faults(failing), {session: without_faults(calls) for session, calls in passing.items()}
    # Wording always varies, so it is looked at only when nothing else differs.
    for wording in (False, True):
        found = [_diverge(failing, session, calls, wording) for session, calls in passing.items() if calls]
        if found and None not in found:
            return max(filter(None, found), key=lambda part: part.call or len(failing) + 1)
    return None


def _diverge(failing: Sequence[Call], session: str, passing: Sequence[Call], wording: bool) -> Divergence | None:
    ours, theirs = _unshared(failing, passing, wording), _unshared(passing, failing, wording)
    for call in ours:
        same_tool = next((other for other in theirs if other.tool == call.tool), None)
        # One more lookup or question is no divergence, but the same lookup of something else is.
        if same_tool or call.changes or call.error:
            other = same_tool or _most_telling(theirs)
            return Divergence(
                call.number,
                _step(call, same_tool),
                session,
                other.number if other else None,
                _step(other, call if same_tool else None) if other else "made no such call",
            )
    skipped = _most_telling(theirs)
    if skipped is None or not (wording or skipped.changes or is_talk(skipped)):
        return None
    finish = failing[-1].number if failing and is_finishing(failing[-1]) else None
    verb = "finished" if finish else "stopped"
    return Divergence(finish, f"{verb} without {skipped.tool}", session, skipped.number, _step(skipped, None))


def _most_telling(calls: Sequence[Call]) -> Call | None:
    """The first write, or else the first word to the user, or else the first call."""
    return min(calls, key=lambda call: (not call.changes, not is_talk(call)), default=None)


def _unshared(calls: Sequence[Call], others: Sequence[Call], wording: bool) -> list[Call]:
    """The calls that the other trial never made, in whatever order."""
    left = Counter(_identity(call, wording) for call in others)
    found = []
    for call in calls:
        identity = _identity(call, wording)
        left[identity] -= 1
        if left[identity] < 0:
            found.append(call)
    return found


def _identity(call: Call, wording: bool) -> Hashable:
    arguments = call.arguments or {}
    if not wording and is_talk(call):
        arguments = sorted(call.topics)
    elif not wording and isinstance(arguments, dict):
        arguments = {name: value for name, value in arguments.items() if not _is_prose(value)}
    return call.tool, frozen(arguments), call.error


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and value.count(" ") >= _PROSE_WORDS - 1


def _step(call: Call, same_tool: Call | None) -> str:
    """A call in brief; beside a call of the same tool, with only the arguments that differ."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    if same_tool and isinstance(same_tool.arguments, dict):
        arguments = {name: value for name, value in arguments.items() if same_tool.arguments.get(name) != value}
    shown = ", ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in sorted(arguments.items(), key=lambda item: _is_prose(item[1]))
    )
    shown = shown if len(shown) <= 160 else shown[:159] + "…"
    return f"{call.tool[:64]}({shown})" + (f", which failed ({call.error})" if call.error else "")

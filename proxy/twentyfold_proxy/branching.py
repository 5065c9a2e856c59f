"""Going on from the middle of a stored session."""

from collections.abc import Sequence

from twentyfold_core.errors import InputError
from twentyfold_core.session import Call, Session, StopReason
from twentyfold_core.store import Store

_ENDED_BY_A_CALL = ("finished", "call_limit", "turn_limit", "user_left")


def inherited(calls: Sequence[Call], stop: StopReason | None, after: int | None) -> list[Call]:
    """The first `after` calls, or by default all but one that ended the session."""
    last = len(calls) - bool(calls and (stop in _ENDED_BY_A_CALL or calls[-1].error == "bug"))
    if after is not None and not 0 <= after <= last:
        raise InputError(f"This session can be branched after 0 to {last} calls, not {after}.")
    return list(calls[: last if after is None else after])


def fault_number(store: Store, session: Session) -> int:
    """What seeds a session's faults: its trial, or else its place among its task's sessions. A branch keeps it."""
    if session.options.branch:
        return session.options.branch.trial
    if session.trial is not None or not session.options.faults:
        return session.trial or 1
    return store.place_in_task(session)

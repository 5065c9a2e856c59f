"""A journal without its injected faults, for whatever asks what the agent did and not what it met."""

from collections.abc import Iterable

from twentyfold_core.session import Call

KEY = "idempotency_key"


def without_faults(calls: Iterable[Call]) -> list[Call]:
    """The calls that reached the session's fork or user, each with its true result. Their numbers stay."""
    return [_true(call) for call in calls if not call.echo and (not call.hidden_by_fault or call.changes)]


def _true(call: Call) -> Call:
    if call.error == "fault":
        call = call.model_copy(update={"error": None, "result": call.lost})
    if call.key is not None:
        call = call.model_copy(update={"arguments": {k: v for k, v in call.arguments.items() if k != KEY}})
    return call

"""What happens beside the agent's own work: the user uses a tool, and the world acts when the clock moves."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from typing import Any, TypeAlias

from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Actor, Change
from twentyfold_servers.backend import Backend, Outcome

Caller: TypeAlias = Callable[[str, Any, datetime], Outcome]
"""Runs one function of a domain on a fork, as `Fork.call` does."""


def call_tool(
    call: Caller, domain: Backend, tool: str, arguments: Any, now: datetime, actor: Actor = "agent"
) -> Outcome:
    """Run a tool and then, if it took time, the world."""
    outcome = call(tool, arguments, now)
    if actor == "agent" and outcome.clock is None:
        return outcome
    later = [] if outcome.clock is None else run_world_functions(call, domain, outcome.clock)
    return replace(outcome, changes=[*_by(actor, outcome.changes), *later])


def run_world_functions(call: Caller, domain: Backend, now: datetime) -> list[Change]:
    """Let the world do all that is due by `now`."""
    changes = []
    for name in domain.world_functions:
        outcome = call(name, {}, now)
        if outcome.error or outcome.clock:
            raise DomainBug(f"The world function {name} may neither refuse nor wait.")
        changes += _by("world", outcome.changes)
    return changes


def use_tools(call: Caller, domain: Backend, person_id: str, topics: Iterable[str], now: datetime) -> Outcome:
    """The user uses those of their tools that are among the topics.

    The result is what they then say. They go in the order declared, as a person saves their work before a restart.
    """
    asked, said, changes = set(topics), [], []
    for name in domain.user_tools:
        if name in asked:
            outcome = call_tool(call, domain, name, {"person_id": person_id}, now, "user")
            if outcome.error == "arguments" or not isinstance(outcome.result, str):
                raise DomainBug(f"The user tool {name} must take (ctx, person_id) and return what the user says.")
            said.append(outcome.result)
            changes += outcome.changes
            now = outcome.clock or now
    return Outcome(" ".join(said), changes=changes, clock=now)


def _by(actor: Actor, changes: Iterable[Change]) -> list[Change]:
    return [change.model_copy(update={"actor": actor}) for change in changes]

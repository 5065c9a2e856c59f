"""The tools that a user calls with arguments of their own choosing, as a model does."""

from dataclasses import dataclass, field
from datetime import datetime

from pydantic_core import to_json

from twentyfold_core.base import Row
from twentyfold_core.errors import unknown
from twentyfold_core.session import Change, UserCall
from twentyfold_servers.arguments import abridged
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.clock import call_tool


@dataclass
class Toolbox:
    """Runs the user's tools for one turn, and keeps what they did for the journal."""

    fork: Fork
    domain: Backend
    now: datetime
    calls: list[UserCall] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)

    def use(self, tool: str, arguments: Row) -> UserCall:
        """Run one of the user's tools. Any other is refused. Raises DomainBug."""
        if tool in self.domain.model_user_tools:
            outcome = call_tool(self.fork.call, self.domain, tool, arguments, self.now, "user")
            self.changes += outcome.changes
            result = outcome.result if isinstance(outcome.result, str) else to_json(outcome.result).decode()
            failed = outcome.error is not None
        else:
            result, failed = unknown("tool", tool, self.domain.model_user_tools), True
        self.calls.append(UserCall(tool=tool, arguments=abridged(arguments), result=result, failed=failed))
        return self.calls[-1]

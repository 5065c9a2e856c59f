"""What a run remembers of a session: its state, and the journal of its calls and row changes."""

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import Field, SkipValidation

from twentyfold_core.base import Data, Row

Actor: TypeAlias = Literal["agent", "user", "world"]

StopReason: TypeAlias = Literal[
    "finished",
    "user_left",
    "call_limit",
    "turn_limit",
    "idle_limit",
    "time_limit",
    "harness",
    "graded",
    "agent_exit",
    "agent_crash",
    "context_overflow",
    "content_refusal",
    "broken_output",
    "empty_reply",
    "token_limit",
    "provider_error",
    "setup_error",
    "unknown_reply",
    "error",
    "host_error",
    "interrupted",
    "imported",
]
"""Why a session ended. stops.py says what each reason means, and whose fault it is."""


class Change(Data):
    """What one call did to one row. An insert has no `before`, and a delete no `after`."""

    database: str
    table: str
    key: Row | None = None
    before: Row | None = None
    after: Row | None = None
    actor: Actor = "agent"
    attempt: bool = False
    """The row only notes a try that did nothing, such as a payment that a service declined."""
    counters: dict[str, int] | None = None
    """The last number of each sequence that no key shows, such as that of invoice numbers. It is never graded."""
    spellings: dict[Literal["before", "after"], dict[str, str]] | None = Field(default=None, repr=False)
    """By column, the stored text of each time or JSON value that is not spelt our way. It is never graded."""


class Usage(Data):
    """Model use in one role (agent, user or judge)."""

    model: str = ""
    requests: int = 0
    input_tokens: int = 0
    """All input tokens, cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars. None when the price is unknown."""


class ToolRun(Data):
    """One run of a tool, as the back end was given it."""

    tool: str
    arguments: Row
    now: datetime


class UserCall(Data):
    """A call that the user made, of a tool of their own, before they answered."""

    tool: str
    arguments: Any
    result: str
    failed: bool = False


class Call(Data):
    """One entry of a journal, as it is stored and as a task's checks see it. `journal` has typed views of it."""

    number: int
    """From 1."""
    tool: str
    arguments: Any = None
    result: Any = None
    """A JSON value; for an error, the text that the agent read."""
    text: str | None = Field(default=None, exclude=True)
    """The result as an outside server wrote it. It is sent to the agent, and not stored."""
    error: Literal["refusal", "arguments", "unknown_tool", "fault", "bug"] | None = None
    empty: bool = False
    """A lookup that found nothing."""
    # Factories, since pydantic would deep-copy a plain default for every call.
    changes: list[Change] = Field(default_factory=list)
    runs: list[ToolRun] = Field(default_factory=list)
    """For a Python back end, which is rebuilt by running them again: the agent's or the user's tools that ran."""
    score: Row | None = None
    """What a Python back end's `score()` gave after this call, if that differs from the one before."""
    told: str | None = None
    """What reached the user."""
    user_calls: list[UserCall] = Field(default_factory=list)
    """The agent sees nothing of these."""
    topics: list[str] = Field(default_factory=list)
    """What the user took the message to ask. A detail, such as `identity.birth_date`, comes with its topic."""
    nearly_heard: list[str] = Field(default_factory=list)
    """The topics that the message may have asked about, and that the user did not answer."""
    unheard: bool = False
    """The message asked something that the user did not understand."""
    declined: bool = False
    """The user refused the plan. With `confirm` among the topics, no move and no refusal, they gave a go-ahead."""
    farewell: bool = False
    """The user answered a closing question by saying that they want nothing more."""
    waiting: bool = False
    """A user written as prose, who reports no topics or moves, had more to say than that they were done."""
    moves: list[int] = Field(default_factory=list)
    """The user's moves that fired, by index."""
    fault: str | None = None
    """The kind of fault that the proxy injected."""
    lost: Any = None
    """The result of a write whose reply timed out."""
    key: str | None = None
    """The idempotency key among the arguments, which the proxy kept from the tool."""
    dropped: str | None = None
    """Why the proxy could not run or record this call, or could not answer at all. It makes the session an error."""
    echo: bool = False
    """The proxy answered from the journal, and no tool ran."""
    unanswered: list[str] = Field(default_factory=list)
    """The topics that a difficult user left for the agent to ask again."""
    stringified: list[str] = Field(default_factory=list)
    """The arguments of a refused call that came as JSON inside a string, such as "2" for 2."""
    conversation: int = 1
    clock: datetime | None = None
    """The session's clock."""
    at: float = 0.0
    """Wall time, in seconds since the epoch."""

    @property
    def wrote(self) -> bool:
        """Whether it did anything. The note of an attempt does not count."""
        return any(not change.attempt for change in self.changes)

    @property
    def hidden_by_fault(self) -> bool:
        """An injected fault kept the true result from the agent."""
        return self.error == "fault" or self.fault == "stale"


class Limits(Data):
    """When a session is cut off. None is no limit."""

    calls: int | None = 200
    idle: float | None = 900.0
    """Seconds without a call."""
    time: float | None = 3600.0
    """Seconds since the session opened."""
    turns: int | None = None
    """A chat agent's replies in one conversation."""
    calls_chosen: bool = False
    """`calls` was asked for, so it holds even in a domain that has a limit of its own."""

    def with_calls(self, calls: int | None) -> "Limits":
        """These limits with the call limit that somebody asked for, if they did."""
        return self if calls is None else self.model_copy(update={"calls": calls, "calls_chosen": True})

    def calls_in(self, domains_own: int | None) -> int | None:
        """The call limit in a domain that may have its own."""
        return self.calls if self.calls_chosen or self.calls is None else domains_own or self.calls


class Branch(Data):
    """The session whose first calls this one starts with. With that head start, it does not count as a trial."""

    session: str
    after: int
    trial: int = 1
    """What seeded the faults of the session that it came from."""


class Options(Data):
    """How a session is played. Fixed when it opens."""

    limits: Limits = Limits()
    seed: int = 0
    faults: float = 0.0
    """The chance that a call of a domain's tool meets a fault."""
    fault_kinds: list[str] = []
    """Empty for all."""
    persona: str | None = None
    user_version: int = 1
    """The version of the scripted user, whose facts and moves a model user follows too."""
    branch: Branch | None = None
    chat: bool = False
    """The agent is given the user's messages and replies in plain text, so it has only the domain's tools."""


class Session(Data):
    """One attempt at one task, on its own fork."""

    id: str
    """Random, so unique across machines. Not a secret."""
    token: str
    """The secret in the session's URL."""
    task: str
    edition: str
    """The content hash of the task's `TaskVersion`."""
    trial: int | None = None
    """Set by `run`. Other sessions are numbered in the order they began."""
    attempt: int = 1
    address: str | None = None
    """The domain whose standing address opened it."""
    options: Options = Options()
    started: float
    active: float
    """When it was last called."""
    calls: int = 0
    ended: float | None = None
    stop: SkipValidation[StopReason | None] = None
    """Not validated, so that a run of a later version, which may know more reasons, still opens."""
    error: str | None = None
    """A fault of ours or of a provider. The agent's own mistakes are never put here."""
    output: str | None = None
    """What a launched agent printed or returned. It stands as the last message if the agent sent none."""
    usage: dict[str, Usage] = {}
    rubrics: dict[str, bool | list[str]] = {}
    """A judge's answers, by question: yes or no to a rubric, and the sentences at fault to a question on claims."""

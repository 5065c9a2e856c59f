"""What OpenEnv's clients send and read."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class _Strict(BaseModel):
    """A misspelt field is refused, since ignoring it would train on other episodes than were asked for."""

    model_config = ConfigDict(extra="forbid", strict=True)


class Choice(_Strict):
    """The arguments of `reset`."""

    task: str | None = None
    seed: int | None = Field(default=None, ge=0, lt=2**63)
    fresh: bool = False
    episode_id: str | None = Field(default=None, max_length=255)


class CallTool(_Strict):
    """Call a tool. A mistake in its name or arguments is the policy's, and comes back as an observation."""

    type: Literal["call_tool"]
    tool_name: str
    arguments: Any = None
    metadata: dict[str, Any] = {}


class Control(_Strict):
    """List the episode's tools, or end the episode as it stands."""

    type: Literal["list_tools", "end"]
    metadata: dict[str, Any] = {}


Action = Annotated[CallTool | Control, Field(discriminator="type")]


class Reset(_Strict):
    """Begin an episode."""

    type: Literal["reset"]
    data: Choice = Choice()


class Step(_Strict):
    """Take an action."""

    type: Literal["step"]
    data: Action


class Bare(_Strict):
    """Ask for the state, or leave."""

    type: Literal["state", "close"]


MESSAGE: TypeAdapter[Reset | Step | Bare] = TypeAdapter(Annotated[Reset | Step | Bare, Field(discriminator="type")])


class RpcParameters(BaseModel):
    """The parameters of any of the methods at /mcp."""

    session_id: str = ""
    name: str = ""
    arguments: Any = None


class RpcRequest(BaseModel):
    """A request at /mcp, which OpenEnv's tool client makes beside its WebSocket."""

    method: Literal["openenv/session/create", "openenv/session/close", "tools/list", "tools/call"]
    params: RpcParameters = RpcParameters()
    id: int | str | None = None


class Seen(BaseModel):
    """An observation. It has only the fields that its action gives."""

    prompt: str | None = None
    tools: list[dict[str, Any]] | None = None
    tool_name: str | None = None
    result: Any = None
    error: dict[str, str] | None = None


class State(BaseModel):
    """Where an episode stands. It is for the trainer: the task's id names its scenario."""

    episode_id: str | None = None
    step_count: int = 0
    task: str | None = None


def schemas() -> dict[str, Any]:
    """The answer at /schema."""
    action = TypeAdapter(Action).json_schema()
    return {"action": action, "observation": Seen.model_json_schema(), "state": State.model_json_schema()}

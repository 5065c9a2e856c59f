"""What a run set out to do. `run` writes it; reports and resumption read it."""

from typing import Any

from twentyfold_core.base import Data


class Plan(Data):
    """Who plays which tasks, how often, and with what settings."""

    agent: str
    """As given to `--agent`."""
    name: str | None = None
    """The label that `--name` gave the run."""
    scripted: bool = False
    """The agent is a script, so its scores are not a model's."""
    user: str = "scripted"
    user_version: int = 1
    """The version of the scripted user."""
    judge: str | None = None
    trials: int
    seed: int = 0
    stop_early: bool = False
    failed_in: str | None = None
    """The name of the earlier run whose failures chose the tasks."""
    tasks: dict[str, str]
    """The hash of each planned task's version, by task id."""
    settings: dict[str, Any] = {}
    """Whatever else must not change within the run. Never a key."""

"""What a run set out to do. `run` writes it; reports and resumption read it."""

from typing import Any

from twentyfold_core.base import Data
from twentyfold_core.store import Store


class Plan(Data):
    """Who plays which tasks, how often, and with what settings."""

    agent: str
    """As given to `--agent`."""
    scripted: bool = False
    """The agent is a script, so its scores are not a model's."""
    user: str = "scripted"
    judge: str | None = None
    trials: int
    seed: int = 0
    stop_early: bool = False
    tasks: dict[str, str]
    """The hash of each planned task's version, by task id."""
    settings: dict[str, Any] = {}
    """Whatever else must not change within the run. Never a key."""


def read_plan(store: Store) -> Plan | None:
    """The run's plan, or None if its sessions were played by hand or by an outside harness."""
    found = store.setting("plan")
    return None if found is None else Plan.model_validate(found)


def write_plan(store: Store, plan: Plan) -> None:
    """Store the run's plan, replacing any earlier one."""
    store.set_setting("plan", plan.plain())

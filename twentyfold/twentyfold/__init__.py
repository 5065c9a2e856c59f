"""Twentyfold's public API. Names load on first use, so importing this package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from twentyfold_core.errors import InputError, Refusal
    from twentyfold_core.rules import Deed, Housekeeping, Prerequisite, Private
    from twentyfold_grader.checks import Evidence
    from twentyfold_runner.agents.chat.function import chat
    from twentyfold_runner.api import run
    from twentyfold_runner.training import Environment, Observation
    from twentyfold_servers.domain import Domain
    from twentyfold_servers.kit.columns import Model, Money, View, cents, compared
    from twentyfold_servers.kit.context import Context
    from twentyfold_servers.scenarios.matchers import anything, between, contains, one_of
    from twentyfold_servers.scenarios.story import Story
    from twentyfold_servers.scenarios.world import World

__version__ = "0.1.0"

_HOMES = {
    "twentyfold_core.errors": ("InputError", "Refusal"),
    "twentyfold_core.rules": ("Deed", "Housekeeping", "Prerequisite", "Private"),
    "twentyfold_grader.checks": ("Evidence",),
    "twentyfold_runner.agents.chat.function": ("chat",),
    "twentyfold_runner.api": ("run",),
    "twentyfold_runner.training": ("Environment", "Observation"),
    "twentyfold_servers.kit.columns": ("Model", "Money", "View", "cents", "compared"),
    "twentyfold_servers.kit.context": ("Context",),
    "twentyfold_servers.domain": ("Domain",),
    "twentyfold_servers.scenarios.matchers": ("anything", "between", "contains", "one_of"),
    "twentyfold_servers.scenarios.story": ("Story",),
    "twentyfold_servers.scenarios.world": ("World",),
}

__all__ = [
    "Context",
    "Deed",
    "Domain",
    "Environment",
    "Evidence",
    "Housekeeping",
    "InputError",
    "Model",
    "Money",
    "Observation",
    "Prerequisite",
    "Private",
    "Refusal",
    "Story",
    "View",
    "World",
    "anything",
    "between",
    "cents",
    "chat",
    "compared",
    "contains",
    "one_of",
    "run",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            globals()[name] = found = getattr(import_module(module), name)
            return found
    raise AttributeError(f"module 'twentyfold' has no attribute {name!r}")

"""Making a hard domain from a built-in one, and tagging its tasks."""

from collections.abc import Mapping, Sequence
from enum import StrEnum, auto
from pathlib import Path
from types import ModuleType

from twentyfold import Domain, Model
from twentyfold_hard.frame.library import add_library
from twentyfold_hard.frame.threads import add_threads
from twentyfold_systems import data_folder

_CALL_LIMIT = 600


class Kind(StrEnum):
    """A kind of difficulty. docs/suite.md says what each means."""

    KNOWLEDGE = auto()
    PROSE = auto()
    CROWDED = auto()
    DECISIONS = auto()
    ORDER = auto()
    OPTIMUM = auto()
    HANDOVER = auto()
    MOVING = auto()
    CALLER = auto()


def tags(*kinds: Kind) -> list[str]:
    """The tags of a hard scenario with these kinds of difficulty."""
    return ["hard", *(f"hard-{kind}" for kind in kinds)]


def hard_domain(
    base: Domain,
    folder: Path,
    *,
    models: type[Model],
    rules: ModuleType,
    topics: Mapping[str, Sequence[str]] | None = None,
) -> Domain:
    """`base` with the policy.md and library/ in `folder`, threads, and room for more calls."""
    name = f"{base.name}-hard"
    domain = base.extended(name, models=models, folder=folder, data=data_folder(name), topics=topics)
    domain.call_limit = _CALL_LIMIT
    add_library(domain, folder / "library", rules)
    add_threads(domain)
    return domain

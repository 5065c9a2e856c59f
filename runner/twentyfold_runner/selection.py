"""Choosing domains and tasks from Python, where one value will do for a list."""

import os
from collections.abc import Iterable
from typing import Any, TypeAlias

from twentyfold_servers.backend import Backend
from twentyfold_servers.catalog import Catalog

Where: TypeAlias = str | os.PathLike[str] | Backend


def choose(domain: Where | Iterable[Where], task: str | Iterable[str], tag: str | Iterable[str]) -> Catalog:
    """The catalog that `--domain`, `--task` and `--tag` would give."""
    domains = [where if isinstance(where, Backend) else os.fspath(where) for where in several(domain)]
    return Catalog.choose(domains, several(task), several(tag))


def several(given: Any) -> tuple[Any, ...]:
    """One value, or any iterable of them, as a tuple."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)

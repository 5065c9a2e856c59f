"""The TOML file that declares a Python back end."""

import os
import re
import sys
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from twentyfold_core.values import portable
from twentyfold_servers.files.cells import named, resolve
from twentyfold_servers.files.documents import FileValueError

KEYS = (
    *("backend", "python", "name", "now", "policy", "topics", "options", "env"),
    *("check_arguments", "evaluation_only", "known_flaws", "timeout", "start_timeout"),
)
T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Settings:
    """The file's settings. `env` may hold keys, so there is no repr."""

    folder: Path
    file: Path
    factory: str
    """The name, in `file`, of what makes the back end."""
    python: str
    name: str
    now: datetime
    policy: Path
    topics: dict[str, list[str]]
    options: dict[str, Any]
    env: dict[str, str]
    check_arguments: bool
    evaluation_only: bool
    known_flaws: list[str]
    timeout: float
    start_timeout: float


def read_settings(path: Path, document: Any) -> Settings:
    """The settings in a parsed TOML file. Raises FileValueError."""
    given = named("key", document, KEYS)
    lines = {resolve("key", key, KEYS): key for key in document}
    folder = path.resolve().parent

    def one(key: str, kind: type[T], default: T) -> T:
        try:
            return TypeAdapter(kind).validate_python(given.get(key, default))
        except ValidationError as error:
            raise FileValueError(f"{key}: {error.errors()[0]['msg']}.", lines[key]) from None

    def seconds(key: str, default: float) -> float:
        value = one(key, float, default)
        if not 0.1 <= value <= 3600:
            raise FileValueError(f"{key} must be from 0.1 to 3600.", lines[key])
        return value

    file, _, factory = one("backend", str, "").rpartition(":")
    if not file.endswith(".py") or not factory.isidentifier():
        raise FileValueError('backend names a file and a class, as in: backend = "shop.py:Shop"', lines["backend"])
    if not (folder / file).is_file():
        raise FileValueError(f"there is no {folder / file}.", lines["backend"])
    if "now" not in given:
        raise FileValueError(f"`now` is missing. Add it above any [table], as in: now = {date.today()}")
    name = one("name", str, re.sub(r"[^A-Za-z0-9_-]+", "-", folder.name).strip("-") or "backend")
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise FileValueError("name can hold only letters, digits, _ and -.", lines["name"])
    python, now = os.path.expanduser(one("python", str, sys.executable)), given["now"]
    return Settings(
        folder=folder,
        file=folder / file,
        factory=factory,
        # Not resolved: a virtual environment's interpreter is a link, and its target lacks the environment's packages.
        python=str(folder / python) if os.sep in python else python,
        name=name,
        now=datetime.combine(now, time(9)) if type(now) is date else one("now", datetime, now),
        policy=folder / one("policy", str, "policy.md"),
        topics=one("topics", dict[str, list[str]], {}),
        options=portable(one("options", dict[str, Any], {})),
        env=one("env", dict[str, str], {}),
        check_arguments=one("check_arguments", bool, True),
        evaluation_only=one("evaluation_only", bool, False),
        known_flaws=one("known_flaws", list[str], []),
        timeout=seconds("timeout", 60),
        start_timeout=seconds("start_timeout", 120),
    )

"""What an importer writes in the domain.toml of a Python back end."""

import json
import os
import shutil
from collections.abc import Mapping
from pathlib import Path


def toml_lines(table: Mapping[str, object]) -> str:
    """A line for each key. JSON spells text, lists and booleans as TOML does."""
    return "\n".join(f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())


def interpreter_at(given: str | Path) -> str | None:
    """The program's whole path, or None if there is no such program."""
    found = shutil.which(os.path.expanduser(given))
    # Not resolved: a virtual environment's interpreter is a link, and its target lacks the environment's packages.
    return found and os.path.abspath(found)

"""The files that documents and threads are written in."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined, Template

from twentyfold_systems import spoken


def sections(path: Path, values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Fill in a Jinja template, and give the heading and text of each part that a line `=== HEADING` begins."""
    _, *parts = re.split(r"^=== (.+)\n", _template(path).render(values), flags=re.MULTILINE)
    return [(heading, text.strip()) for heading, text in zip(parts[::2], parts[1::2], strict=True)]


@cache
def _template(path: Path) -> Template:
    """Dates and amounts come out as people write them."""
    return Environment(undefined=StrictUndefined, trim_blocks=True, finalize=spoken).from_string(
        path.read_text("utf-8")
    )

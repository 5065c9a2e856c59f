"""Options that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from twentyfold_core.conditions import Conditions

Domains = Annotated[tuple[str, ...], Parameter(help="A domain's name or folder. Repeat for more.", show_default=False)]
Tasks = Annotated[tuple[str, ...], Parameter(help="A task or a scenario. Repeat for more.", show_default=False)]
Tags = Annotated[tuple[str, ...], Parameter(help="Only tasks with this tag. Repeat for more.", show_default=False)]
Harder = Annotated[Conditions | None, Parameter(name="*", group="Conditions")]
RunToRead = Annotated[Path | None, Parameter(help="The run folder. By default, the one under runs/ last written.")]
Json = Annotated[bool, Parameter(help="Print one JSON value and nothing else.")]


def print_json(value: Any) -> None:
    """Print the one JSON value of a command given --json."""
    print(json.dumps(value, indent=2))

"""Reading a TOML file so that its keys and text know their lines."""

import re
import tomllib
from pathlib import Path
from typing import Any

from twentyfold_servers.files.documents import (
    MAX_DEPTH,
    MAX_YAML_BYTES,
    Fields,
    FileValueError,
    Items,
    Text,
    read_text,
    too_deep,
    unseen_space,
)


def read_toml(path: Path) -> Fields:
    """Raises FileValueError, so call it within `reading(path)`."""
    text = read_text(path, MAX_YAML_BYTES)
    # The parser takes quadratic time over a long dotted key.
    if deep := re.search(rf"""(?m)^[ \t\[]*(?:[\w"' -]++\.){{{MAX_DEPTH}}}""", text):
        raise too_deep(text.count("\n", 0, deep.start()) + 1)
    try:
        found = tomllib.loads(text)
    except RecursionError:
        raise too_deep(0) from None
    except ValueError as error:
        problem, _, place = str(error).rpartition(" (at ")
        line = int(at[1]) if (at := re.match(r"line (\d+)", place)) else 0
        hint = " Write a Windows path in 'single quotes'." if "\\" in text.split("\n")[line - 1] else ""
        raise FileValueError(
            f"not valid TOML: {problem or error}.{unseen_space(text, line) or hint}", line=line
        ) from None
    lines: dict[str, list[int]] = {}
    for number, written in enumerate(text.split("\n"), 1):
        for name in re.findall(r"""(?:^|[\[{,.])\s*+["']?([\w-]++)["']?\s*+(?=[=.\]])""", written):
            lines.setdefault(name, []).append(number)
        if quoted := re.match(r"""\s*+["']([^"']*+)["']\s*+=""", written):
            lines.setdefault(quoted[1], []).append(number)
    fields: Fields = _placed(found, lines, 1, 0)
    return fields


def _placed(value: Any, lines: dict[str, list[int]], line: int, depth: int) -> Any:
    if depth > MAX_DEPTH:
        raise too_deep(line)
    node: Fields | Items
    if isinstance(value, dict):
        places = {name: next((n for n in lines.get(name, ()) if n >= line), line) for name in value}
        node = Fields({Text(name, at): _placed(value[name], lines, at, depth + 1) for name, at in places.items()})
    elif isinstance(value, list):
        node = Items(_placed(inner, lines, line, depth + 1) for inner in value)
    else:
        return Text(value, line, bare=False) if isinstance(value, str) else value
    node.line = line
    return node

"""Writing a recorded task as YAML, in a new file or at the end of its draft."""

import io
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from twentyfold_core.errors import InputError
from twentyfold_core.printable import printable
from twentyfold_core.task import Task
from twentyfold_servers.files.documents import (
    MAX_YAML_BYTES,
    STRING_TAG,
    FileValueError,
    Text,
    natural,
    parse_yaml,
    read_text,
)

_RECORDED = ("subjects", "calculations", "reference", "expect")
"""The keys that a recording may add to a draft."""


class Template(str):
    """Text whose braces are all ours, as in `{{$now}}`. Those of any other text are written so as to stay text."""


def find_draft(task: Task) -> Path | None:
    """The one draft of this task in a tasks/ folder at or near the working folder."""
    found = [
        path
        for depth in range(4)
        for path in Path().glob(f"{'[!.]*/' * depth}tasks/{task.id}.y*ml")
        if _is_draft_of(path, task)
    ]
    return found[0] if len(found) == 1 else None


def _is_draft_of(path: Path, task: Task) -> bool:
    try:
        written = natural(parse_yaml(read_text(path, MAX_YAML_BYTES)))
        return not written.get("expect") and written["user"].get("opening", "") == task.user.opening
    except (FileValueError, OSError, AttributeError, KeyError):
        return False


def write_task(path: Path, task: Task, written: dict[str, Any], notes: Sequence[str], *, force: bool) -> None:
    """A draft of the task is completed, and keeps its comments. Any other file is replaced only by `force`."""
    text = as_yaml(written)
    if _is_draft_of(path, task):
        text = _completed(read_text(path, MAX_YAML_BYTES), written)
    elif path.exists() and not force:
        raise InputError(f"{path} exists. Pass --force to replace it, or --out for another file.")
    partial = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes((text + comments(notes)).encode())
        os.replace(partial, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _completed(draft: str, written: dict[str, Any]) -> str:
    own = natural(parse_yaml(draft))
    own = {name: value for name, value in own.items() if value or name not in ("reference", "expect")}
    added: dict[str, Any] = {name: written[name] for name in _RECORDED if name in written and name not in own}
    text = re.sub(r"(?m)^(?:(?:reference|expect): *(?:\[\]|\{\})? *\n(?![\s#-])|\.\.\.$)", "", f"{draft.rstrip()}\n")
    text = f"{text.rstrip()}\n{as_yaml(added) if added else ''}"
    try:
        if natural(parse_yaml(text)) == own | natural(parse_yaml(as_yaml(added))):
            return text
    except FileValueError:
        pass
    raise InputError("The draft is laid out so that nothing can be added at its end. Pass --out for another file.")


def comments(notes: Sequence[str]) -> str:
    """Each note as a comment of one line."""
    lines = (" ".join(printable(note).split()) for note in notes)
    return "".join(f"# {line if line.isprintable() else ascii(line)}\n" for line in lines)


def as_yaml(written: dict[str, Any]) -> str:
    """YAML that the reader of task files gives back as it is, whatever its texts hold."""
    from ruamel.yaml import YAML
    from ruamel.yaml.representer import SafeRepresenter

    class Representer(SafeRepresenter):
        """A class of our own, since representers are registered on the class."""

    def represent_text(representer: SafeRepresenter, text: str) -> Any:
        is_literal = "{{" in text and not isinstance(text, Template)
        needs_quotes = is_literal or not text.isprintable() or natural(Text(text, 0)) != text
        # The emitter leaves out a tag that is the default, so this one is given in its short spelling.
        tag = "!!str" if is_literal else STRING_TAG
        return representer.represent_scalar(tag, str(text), style='"' if needs_quotes else None)

    for kind in (str, Template, Text):
        Representer.add_representer(kind, represent_text)
    yaml, stream = YAML(typ="safe", pure=True), io.StringIO()
    yaml.Representer = Representer
    yaml.default_flow_style, yaml.width = None, MAX_YAML_BYTES
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    yaml.dump(written, stream)
    return stream.getvalue()

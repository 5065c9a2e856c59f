"""Reading the files that people type, within limits, so that every value knows its line.

A YAML scalar stays text here. Only a column's or an argument's type can say what `NO`, `01234` or `12:30` means.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, Self

from twentyfold_core.errors import InputError

MAX_YAML_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 200_000
"""With every alias spelt out."""
MAX_CHARACTERS = 16 * 2**20
"""With every alias spelt out."""
STRING_TAG = "tag:yaml.org,2002:str"

_MARKS = (
    *((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF32_BE, "utf-32")),
    *((codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16")),
)
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, *(mark for mark, _ in _MARKS))
_HINTS = {"\t": " Indent with spaces, not tabs.", ":": " Put text that holds a colon in quotes."}
"""By the character at which the YAML parser stopped."""
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?")
_LOST_NUMBER = re.compile(r" +#[\w-]*\d")


class Text(str):
    """A scalar as it was typed. It is `bare` if it had no quotes, and `literal` if it was tagged `!!str`."""

    line: int
    bare: bool
    literal = False

    def __new__(cls, text: str, line: int, *, bare: bool = True) -> Self:
        self = super().__new__(cls, text)
        self.line, self.bare = line, bare
        return self


class Fields(dict[str, Any]):
    """A mapping that knows the line on which it starts."""

    line = 0


class Items(list[Any]):
    """A list that knows the line on which it starts."""

    line = 0


class FileValueError(Exception):
    """A value that cannot be used. `reading` adds the file."""

    def __init__(self, message: str, *sources: object, line: int = 0) -> None:
        """The line is `line`, or that of the first of `sources` that has one."""
        super().__init__(message)
        self.line: int = line or next(filter(None, (getattr(value, "line", 0) for value in sources)), 0)


class FileError(InputError):
    """A fault in the file at `path`."""

    path: Path


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a fault in reading this file into a FileError that names the file and line."""
    try:
        yield
        return
    except FileValueError as error:
        fault = FileError(f"{path}, line {error.line}: {error}" if error.line else f"{path}: {error}")
    except OSError as error:
        fault = FileError(f"Cannot read {path}: {error.strerror}.")
    fault.path = path
    raise fault from None


@contextmanager
def within(name: str, *sources: object) -> Iterator[None]:
    """Say which field a FileValueError, or a ValueError, is about."""
    try:
        yield
    except (FileValueError, ValueError) as error:
        raise FileValueError(f"{name}: {error}", error, *sources) from None


def read_text(path: Path, max_bytes: int, *, strict: bool = True) -> str:
    """UTF-8, or whatever a byte-order mark declares, with Unix line ends.

    If not `strict`, NULs stay and other bad bytes become lone surrogates, for a reader that can skip their lines.
    """
    with path.open("rb") as file:
        data = b"" if (too_large := path.stat().st_size > max_bytes) else file.read(max_bytes)
    if too_large:
        raise FileValueError(f"the file is larger than the limit of {max_bytes // 2**20} MiB.")
    try:
        encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
        text = data.decode(encoding, "strict" if strict else "surrogateescape")
    except UnicodeDecodeError as error:
        raise FileValueError(
            "the text is not UTF-8. Save the file as UTF-8.", line=data.count(b"\n", 0, error.start) + 1
        ) from None
    if strict and "\0" in text:
        raise FileValueError("the file holds NUL bytes, so it is not UTF-8 text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def is_null(value: Any) -> bool:
    """Whether a value is missing, or is one of YAML's spellings of null."""
    return value is None or (isinstance(value, Text) and value.bare and value in ("", "~", "null", "Null", "NULL"))


def natural(value: Any) -> Any:
    """Plain JSON, for a value of no declared type. Bare text is a number or a boolean only if JSON spells it so."""
    if isinstance(value, dict):
        return {str(name): natural(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [natural(inner) for inner in value]
    if is_null(value):
        return None
    if not isinstance(value, Text):
        return value
    if value.bare and value.lower() in ("true", "false"):
        return value.lower() == "true"
    return json.loads(value) if value.bare and _NUMBER.fullmatch(value) else str(value)


def exact_number(text: str) -> float | str:
    """A JSON fraction as a float, or as its text if it has more digits than a float can hold."""
    exact, nearest = Decimal(text), float(text)
    return text if len(exact.as_tuple().digits) > 17 and exact != Decimal(repr(nearest)) else nearest


def parse_json(text: str) -> Any:
    """Numbers with a point stay as typed, so that 19.90 is exact. Values have no lines."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(fields := dict(pairs)) < len(pairs):
            seen: set[str] = set()
            twice = next(name for name, _ in pairs if name in seen or seen.add(name))  # type: ignore[func-returns-value]
            raise FileValueError(f"the key {twice!r} is given twice in one object.")
        return fields

    try:
        level = [value := json.loads(text, parse_float=lambda typed: Text(typed, 0), object_pairs_hook=once_each)]
    except json.JSONDecodeError as error:
        raise FileValueError(f"not valid JSON: {error.msg} (column {error.colno}).", line=error.lineno) from None
    except ValueError:
        raise FileValueError("a number has too many digits.") from None
    except RecursionError:
        raise too_deep(0) from None
    for _ in range(MAX_DEPTH + 1):
        nested = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        if not (level := [inner for values in nested for inner in values]):
            return value
    raise too_deep(0)


def parse_yaml(text: str) -> Any:
    """The document as Fields, Items and Text, or None for an empty file."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import MarkedYAMLError, YAMLError

    try:
        return _Composer(text, YAML(typ="base", pure=True).parse(text)).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        began = error.context_mark and error.context_mark.line != mark.line
        context = f" ({error.context} from line {error.context_mark.line + 1})" if began else ""
        hint = unseen_space(text, mark.line + 1) or _HINTS.get(text[mark.index : mark.index + 1], "")
        raise FileValueError(f"not valid YAML: {error.problem}{context}.{hint}", line=mark.line + 1) from None
    except (YAMLError, AssertionError, ValueError, OverflowError) as error:
        line = text.count("\n", 0, error.position) + 1 if hasattr(error, "position") else 0
        raise FileValueError(f"not valid YAML: {str(error).splitlines()[0]}.", line=line) from None


def unseen_space(text: str, line: int) -> str:
    """A hint for a syntax error that nobody could see."""
    lines = "".join(text.split("\n")[max(line - 2, 0) : line])
    return " There is a no-break space on this line or the one before: retype it." if "\xa0" in lines else ""


def too_deep(line: int) -> FileValueError:
    """The error for nesting past the limit."""
    return FileValueError(f"values are nested deeper than the limit of {MAX_DEPTH} levels.", line=line)


class _Composer:
    """Builds values from the parser's events, and stops at the first one past a limit."""

    def __init__(self, text: str, events: Iterator[Any]) -> None:
        self._text, self._events = text, events
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._values = self._characters = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if type(event).__name__ == "DocumentStartEvent" and not is_null(
                node := self._node(next(self._events), 0)[0]
            ):
                if found is not None:
                    raise FileValueError("a second document starts here. Give each its own file.", node)
                found = node
        return found

    def _node(self, event: Any, depth: int) -> tuple[Any, int]:
        """A value, and how many levels it has."""
        kind, line = type(event).__name__, event.start_mark.line + 1
        if kind == "AliasEvent":
            if event.anchor not in self._anchors:
                raise FileValueError(f"the alias *{event.anchor} has no finished anchor before it.", line=line)
            node, levels, values, characters = self._anchors[event.anchor]
            self._count(values, characters, depth + levels, line)
            return node, levels
        if event.tag not in (None, "!", STRING_TAG):
            raise FileValueError(
                f"tags such as {event.tag} are not read. Put text that starts with ! in quotes.", line=line
            )
        values, characters = self._values, self._characters
        if kind == "ScalarEvent":
            self._count(1, len(event.value), depth, line)
            node, levels = self._scalar(event, line), 0
        else:
            self._count(1, 0, depth + 1, line)
            children = []
            while not type(inner := next(self._events)).__name__.endswith("EndEvent"):
                children.append(self._node(inner, depth + 1))
            nodes = [child for child, _ in children]
            node = Items(nodes) if kind == "SequenceStartEvent" else _fields(nodes)
            node.line, levels = line, 1 + max((below for _, below in children), default=0)
        if event.anchor:
            self._anchors[event.anchor] = node, levels, self._values - values, self._characters - characters
        return node, levels

    def _scalar(self, event: Any, line: int) -> Text:
        bare = not event.style and event.tag is None
        if bare and (lost := _LOST_NUMBER.match(self._text, event.end_mark.index)):
            raise FileValueError(
                f"YAML drops the line from {lost[0].strip()!r} on as a comment. Put the text in quotes.", line=line
            )
        try:
            # JSON writers spell a character past U+FFFF as two escapes.
            text = Text(event.value.encode("utf-16", "surrogatepass").decode("utf-16"), line, bare=bare)
        except UnicodeError:
            raise FileValueError("the text holds half of a surrogate pair.", line=line) from None
        text.literal = event.tag == STRING_TAG
        return text

    def _count(self, values: int, characters: int, depth: int, line: int) -> None:
        self._values += values
        self._characters += characters
        if depth > MAX_DEPTH:
            raise too_deep(line)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS // 2**20} MiB"
            raise FileValueError(f"with its aliases spelt out, the file is past the limit of {limits}.", line=line)


def _fields(nodes: list[Any]) -> Fields:
    fields, merged = Fields(), []
    for name, value in zip(nodes[::2], nodes[1::2], strict=True):
        if not isinstance(name, Text):
            raise FileValueError("a key must be text. Put text that starts with { or [ in quotes.", name)
        if name == "<<" and name.bare:
            merged += value if isinstance(value, list) else [value]
        elif name in fields:
            raise FileValueError(f"the key {str(name)!r} is given twice.", name)
        else:
            fields[name] = Text("", name.line) if isinstance(value, Text) and value.bare and not value else value
    for other in merged:
        if not isinstance(other, dict):
            raise FileValueError("`<<` merges only mappings.", other)
        fields.update({name: value for name, value in other.items() if name not in fields})
    return fields

"""How to ask a chat service for a reply, and where the reply is: the default shape, or a TOML file."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import jmespath  # type: ignore[import-untyped]

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError, unknown
from twentyfold_runner.agents.chat.service import Request
from twentyfold_servers.files.documents import Fields, FileValueError, Text, reading
from twentyfold_servers.files.settings_files import read_toml

STREAM_TYPES = {"sse": "text/event-stream", "ndjson": "application/x-ndjson"}

_PRESETS = Path(__file__).with_name("presets")
# ${VARIABLE}, {name}, and {{name}} as other tools write it.
_PLACEHOLDER = re.compile(r"\$\{(\w+)\}|\{\{ ?(\w+) ?\}\}|\{(\w+)\}")
_NAMES = {field.name for field in fields(Request)} - {"headers"} | {"uuid"}
_FREE_TEXT = {"message", "messages", "instructions", "policy"}
_KEYS = {
    "": ("preset", "url", "headers", "request", "response", "start"),
    "response": ("reply", "conversation", "error", "keep", "stream", "event", "pieces"),
    "start": ("url", "request", "conversation"),
}


class Expression:
    """A JMESPath expression, which picks a value out of a response."""

    def __init__(self, key: str, source: Text) -> None:
        self.key, self.source = key, source
        try:
            self._compiled = jmespath.compile(str(source))
        except (ValueError, RecursionError):
            problem = f"{key} is not a JMESPath expression, such as choices[0].message.content: {source!r:.200}."
            raise FileValueError(problem, source) from None

    def find(self, value: Any) -> Any:
        """What it picks, or None. A function that meets the wrong type picks nothing."""
        try:
            return self._compiled.search(value)
        except (ValueError, TypeError):
            return None


@dataclass(frozen=True)
class Post:
    """One kind of request, with its placeholders still in it."""

    urls: list[str]
    """One for each replica."""
    body: Any


@dataclass(frozen=True)
class Template:
    """A service's requests and responses."""

    turn: Post
    headers: Mapping[str, str]
    reply: Expression
    kept: Mapping[str, Expression]
    """What a response hands out for the next request, by placeholder."""
    error: Expression | None
    stream: str | None
    event: str | None
    joins_pieces: bool
    start: Post | None
    started: Expression | None
    """Where the response to `start` has the conversation's id."""
    takes_plain_text: bool
    variables: Mapping[str, str]
    """The values of the environment's variables that it uses. They are secrets."""
    placeholders: frozenset[str]
    version: str

    def text(self, text: str, values: Mapping[str, Any], *, in_url: bool = False) -> str:
        """Fill the placeholders in one pass, so that nothing which was filled in is read as one."""

        def filled(found: re.Match[str]) -> str:
            if found[1]:
                return self.variables[found[1]]
            value = values.get(found[2] or found[3])
            written = "" if value is None else value if isinstance(value, str) else json.dumps(value)
            return quote(written, safe="") if in_url else written

        return _PLACEHOLDER.sub(filled, text)

    def filled(self, value: Any, values: Mapping[str, Any]) -> Any:
        """A body or the headers. A lone placeholder keeps its value's type, and is left out while it has none."""
        if isinstance(value, dict):
            pairs = ((str(key), self.filled(inner, values)) for key, inner in value.items())
            return {key: inner for key, inner in pairs if inner is not None}
        if isinstance(value, list):
            items: list[Any] = []
            for inner in value:
                items += values["messages"] if _lone(inner) == "messages" else [self.filled(inner, values)]
            return [item for item in items if item is not None]
        if name := _lone(value):
            return values.get(name)
        return self.text(value, values) if isinstance(value, str) else value


def default_template(urls: str) -> Template:
    """For `chat:URL`, with a comma between the URLs of replicas."""
    try:
        return _template(Fields(url=re.split(r",\s*(?=https?://)", urls)))
    except FileValueError as error:
        raise InputError(f"--agent chat:URL: {error}") from None


def read_template(path: Path) -> Template:
    """For `chat:FILE.toml`. Raises InputError with the line and the key."""
    with reading(path):
        return _template(read_toml(path))


def _template(own: Fields) -> Template:
    _check_keys(own, "")
    response, start = _table(own, "response"), _table(own, "start")
    presets = {path.stem: path for path in _PRESETS.glob("*.toml")}
    preset_name = _choice(own, "preset", presets)
    preset = read_toml(presets[preset_name or "default"])
    # A request of the file's own takes the default's place, and adds to any other preset's.
    body = _table(own, "request")
    body = {**preset["request"], **body} if preset_name or "request" not in own else body
    headers = {**preset.get("headers", {}), **_table(own, "headers")}
    takes_plain_text = "reply" not in response and preset_name in (None, "default")
    # The file's own keys come first, so that they are the ones kept, with their lines.
    response = {**response, **preset["response"], **response}
    keep = _table(response, "response.keep")
    for name in keep:
        if name in _NAMES or not re.fullmatch(r"\w+", name):
            raise FileValueError(f"response.keep.{name} cannot be a placeholder. Choose another name.", name)
    kept = {name: found for name in keep if (found := _expression(keep, f"response.keep.{name}"))}
    if handed_out := _expression(response, "response.conversation"):
        kept["conversation"] = handed_out

    scan = _Scan({*_NAMES, *keep})
    turn = Post(_urls(own, "url", scan), body)
    if handed_out and not start and "conversation" in scan.placeholders:
        raise FileValueError("url holds {conversation}, which the first turn lacks. Add a [start].", own["url"])
    opening = Post(_urls(start, "start.url", scan), _table(start, "start.request")) if start else None
    if opening and len(opening.urls) != len(turn.urls):
        raise FileValueError("start.url must have as many addresses as url.", start["url"])
    scan.check(opening.body if opening else {}, "start.request")
    scan.check(body, "request")
    if not scan.placeholders & {"message", "messages"}:
        raise FileValueError("request holds neither {message} nor {messages}, so the user would not be heard.", body)
    for name in headers:
        _check_header(name, _text(headers, f"headers.{name}") or "", scan)
    reply = _expression(response, "response.reply")
    assert reply is not None
    return Template(
        turn=turn,
        headers=headers,
        reply=reply,
        kept=kept,
        error=_expression(response, "response.error"),
        stream=_choice(response, "response.stream", STREAM_TYPES),
        event=_text(response, "response.event"),
        joins_pieces=_choice(response, "response.pieces", ("join", "last")) != "last",
        start=opening,
        started=_expression(start, "start.conversation"),
        takes_plain_text=takes_plain_text,
        variables=scan.variables,
        placeholders=frozenset(scan.placeholders),
        version=digest(own),
    )


class _Scan:
    """Checks a file's placeholders, and collects those that it uses."""

    def __init__(self, known: set[str]) -> None:
        self._known = known
        self.placeholders: set[str] = set()
        self.variables: dict[str, str] = {}

    def check(self, value: Any, key: str, source: object = None) -> None:
        """Raises FileValueError for an unknown placeholder, an unset variable, or a value that JSON lacks."""
        if isinstance(value, dict):
            for name, inner in value.items():
                self.check(inner, f"{key}.{name}", name)
        elif isinstance(value, list):
            for inner in value:
                self.check(inner, key, source)
        elif isinstance(value, str):
            for variable, name in _placeholders(value):
                if variable and not os.environ.get(variable):
                    raise FileValueError(f"{key}: the environment variable {variable} is not set.", value)
                if variable:
                    self.variables[variable] = os.environ[variable].strip()
                elif name in self._known:
                    self.placeholders.add(name)
                else:
                    raise FileValueError(f"{key}: {unknown('placeholder', name, self._known, always_list=True)}", value)
        else:
            try:
                json.dumps(value, allow_nan=False)
            except (TypeError, ValueError):
                raise FileValueError(f"{key}: JSON has no such value. Put it in quotes.", source) from None

    def sample(self, text: str) -> str:
        """Checked text, with its variables filled in and a letter for each placeholder."""
        return _PLACEHOLDER.sub(lambda found: self.variables[found[1]] if found[1] else "x", text)


def _placeholders(text: str) -> Iterator[tuple[str, str]]:
    """Each one's variable, or else its name."""
    return ((variable, doubled or name) for variable, doubled, name in _PLACEHOLDER.findall(text))


def _lone(value: Any) -> str | None:
    found = _PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return found and (found[2] or found[3])


def _urls(table: Mapping[str, Any], key: str, scan: _Scan) -> list[str]:
    given = table.get("url")
    urls: list[Any] = given if isinstance(given, list) else [given]
    if not urls or not all(isinstance(url, str) for url in urls):
        raise FileValueError(
            f"{key} must be the service's address, or a list of its replicas'.", _key(table, "url"), table
        )
    for url in urls:
        scan.check(url, key)
        try:
            sample = scan.sample(url)
            parts = urlsplit(sample)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or re.search(r"[\x00-\x20]", sample):
            raise FileValueError(f"{key} must be an address such as http://127.0.0.1:8000/chat.", url)
    return urls


def _check_header(name: str, value: str, scan: _Scan) -> None:
    scan.check(value, f"headers.{name}")
    if not re.fullmatch(r"[A-Za-z0-9_.-]+", name):
        raise FileValueError(f"headers.{name} is not a header's name.", name)
    if _FREE_TEXT & {placeholder for _, placeholder in _placeholders(value)}:
        raise FileValueError(
            f"headers.{name} cannot hold the user's or the policy's text. Put that in [request].", name
        )
    if not re.fullmatch(r"[ -~]*", scan.sample(value)):
        raise FileValueError(f"headers.{name} must be one line of ASCII.", name)


def _table(parent: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    name = key.rpartition(".")[2]
    table = parent.get(name, {})
    if not isinstance(table, dict):
        raise FileValueError(f"{key} must be a table. Write [{key}] above its keys.", _key(parent, name))
    _check_keys(table, key)
    return table


def _check_keys(table: Mapping[str, Any], key: str) -> None:
    for name in table:
        if key in _KEYS and name not in _KEYS[key]:
            where = f"[{key}]: " if key else ""
            raise FileValueError(where + unknown("key", name, _KEYS[key], always_list=True), name)


def _key(table: Mapping[str, Any], name: str) -> str | None:
    """The table's own copy of a key, which knows its line."""
    return next((key for key in table if key == name), None)


def _text(table: Mapping[str, Any], key: str) -> Text | None:
    name = key.removeprefix("headers.") if key.startswith("headers.") else key.rpartition(".")[2]
    value = table.get(name)
    if value is not None and not isinstance(value, Text):
        raise FileValueError(f"{key} must be text in quotes.", _key(table, name))
    return value


def _choice(table: Mapping[str, Any], key: str, choices: Collection[str]) -> str | None:
    value = _text(table, key)
    if value is not None and value not in choices:
        raise FileValueError(f"{key}: {unknown('value', value, choices, always_list=True)}", value)
    return value


def _expression(table: Mapping[str, Any], key: str) -> Expression | None:
    source = _text(table, key)
    return None if source is None else Expression(key, source)

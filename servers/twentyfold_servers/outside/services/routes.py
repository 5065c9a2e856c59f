"""A service's routes and their replies, as a TOML file or a task gives them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from pydantic_core import to_jsonable_python

from twentyfold_core.base import Row
from twentyfold_core.errors import unknown
from twentyfold_servers.files.documents import FileValueError, natural, within
from twentyfold_servers.outside.settings import Keys

READS = ("GET", "HEAD", "OPTIONS")
METHODS = (*READS, "POST", "PUT", "PATCH", "DELETE")
PARTS = ("body", "query", "path")
"""Of a request, as a reply names them."""
FRESH = ("new_id", "new_uuid", "new_number")
PLACEHOLDER = re.compile(r"\{([A-Za-z_]+(?:\.[^{}\s]+)?)\}")
_ALONE = (*FRESH, "now", "timestamp", "body", "query")
_PARAMETER = re.compile(r"\{([^{}/]+)\}")
_REPLY_KEYS = ("status", "json", "text", "headers", "echo", "when", "times", "accepted")


@dataclass(frozen=True)
class Reply:
    """One way in which a route answers, with its placeholders still in it."""

    status: int = 200
    json: Any = None
    text: str | None = None
    headers: dict[str, str] = field(default_factory=dict)
    echo: bool = False
    """A field of `json` takes the request's value of the same name, where there is one."""
    when: Row = field(default_factory=dict)
    """It is only for requests with these values, such as `body.amount`."""
    times: int | None = None
    """It is only for so many requests in a session."""
    accepted: bool = True
    """The service has done what was asked, whatever the status says."""


@dataclass(frozen=True)
class Route:
    """A method and a path with {parameters}. The first of its replies that applies to a request is given."""

    method: str
    path: str
    replies: tuple[Reply, ...] = ()
    read: bool = False
    """Its requests change nothing, and so are not graded."""

    @property
    def name(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def shape(self) -> tuple[str, str]:
        """The same for two routes that differ only in the names of their parameters."""
        return self.method, _PARAMETER.sub("{}", self.path).rstrip("/")

    @cached_property
    def parameters(self) -> list[str]:
        return _PARAMETER.findall(self.path)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        fixed = _PARAMETER.split(self.path.rstrip("/"))[::2]
        return re.compile("([^/]*)".join(map(re.escape, fixed)) + "/?")

    def path_with(self, values: Mapping[str, str]) -> str:
        """Its path, with the values of its parameters put in."""
        return _PARAMETER.sub(lambda found: values.get(found[1], found[0]), self.path)

    def match(self, method: str, path: str) -> dict[str, str] | None:
        """The values of its parameters, if a request is for this route."""
        found = self._pattern.fullmatch(path) if method == self.method else None
        return dict(zip(self.parameters, map(unquote, found.groups()), strict=True)) if found else None


def read_route(name: str) -> Route:
    """A route with no replies yet, from a key such as "POST /refunds". Raises FileValueError."""
    method, _, path = " ".join(name.split()).partition(" ")
    if method.upper() not in METHODS or not re.fullmatch(r"/[^?# ]*", path):
        raise FileValueError(
            f'{str(name)!r} is no route. Write a method and a path with no host or query, as in "POST /refunds".', name
        )
    return Route(method.upper(), path, read=method.upper() in READS)


def read_reply(given: Any, route: Route) -> Reply:
    """Raises FileValueError."""
    keys = Keys(given, _REPLY_KEYS)
    if "json" in keys.given and "text" in keys.given:
        raise FileValueError("a reply has `json` or `text`, not both.", given)
    headers = {str(name): str(value) for name, value in keys.table("headers").items()}
    for name, value in headers.items():
        is_ours = name.lower() in ("content-length", "transfer-encoding")
        if is_ours or not re.fullmatch(r"[\w-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value):
            raise FileValueError(f"a reply cannot have this value for the header {name}.", keys.lines["headers"])
    status = keys.bounded("status", "integer", 200, 200, 599)
    reply = Reply(
        status=status,
        accepted=keys.one("accepted", "boolean", status < 400),
        json=to_jsonable_python(natural(keys.given.get("json"))),
        text=keys.one("text", "text"),
        headers=headers,
        echo=keys.one("echo", "boolean", False),
        when=to_jsonable_python(natural(keys.table("when"))),
        times=keys.bounded("times", "integer", 1, 1, 10**6) if "times" in keys.given else None,
    )
    with within("when", keys.lines.get("when")):
        for name in reply.when:
            _require_known(name, route, ())
    for text in texts_in([reply.json, reply.text, reply.headers]):
        for name in PLACEHOLDER.findall(text):
            _require_known(name, route, _ALONE)
    return reply


def _require_known(name: str, route: Route, alone: tuple[str, ...]) -> None:
    part, _, inner = name.partition(".")
    if name in alone or (part in PARTS and inner and (part != "path" or inner in route.parameters)):
        return
    known = [*alone, "body.FIELD", "query.FIELD", *(f"path.{parameter}" for parameter in route.parameters)]
    raise FileValueError(unknown("placeholder" if alone else "value", name, known))


def texts_in(value: Any) -> Iterator[str]:
    """Each text in a JSON value, those nearest its top first."""
    level = [value]
    while level:
        yield from (one for one in level if isinstance(one, str))
        nested = (one.values() if isinstance(one, Mapping) else one for one in level if isinstance(one, Mapping | list))
        level = [inner for values in nested for inner in values]

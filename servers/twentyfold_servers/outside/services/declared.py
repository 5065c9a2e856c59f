"""A `[services.NAME]` table, and what a task changes in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from twentyfold_core.errors import unknown
from twentyfold_servers.files.cells import known_as
from twentyfold_servers.files.documents import Fields, FileValueError, Text, within
from twentyfold_servers.outside.services.openapi import Api, read_openapi
from twentyfold_servers.outside.services.routes import Reply, Route, read_reply, read_route
from twentyfold_servers.outside.settings import Keys

_KEYS = ("openapi", "ignore", "idempotency_key", "routes")


@dataclass(frozen=True)
class Service:
    """What a stand-in answers, and what it leaves out of its rows."""

    name: str
    routes: tuple[Route, ...]
    """Those with the fewest parameters first, so that /refunds/pending is not taken for /refunds/{id}."""
    base: str
    ignore: tuple[str, ...]
    """Fields of a body or a query, with dots between the levels."""
    idempotency_keys: tuple[str, ...]
    """The headers, or fields of the body, that hold one."""

    def find(self, method: str, path: str) -> tuple[Route, dict[str, str]] | None:
        """The route of a request, and the values of its parameters."""
        for spelling in dict.fromkeys((path, path.removeprefix(self.base))):
            for route in self.routes:
                if (parameters := route.match(method, spelling)) is not None:
                    return route, parameters
        return None

    def has_parameter_after(self, method: str, start: str) -> bool:
        """Whether some route's path begins like this one, which ends in a slash, and goes on with a parameter."""
        beginnings = (
            Route(route.method, route.path[: found.start()])
            for route in self.routes
            for found in re.finditer(r"/\{", route.path)
        )
        return replace(self, routes=tuple(beginnings)).find(method, start) is not None

    def changed_by(self, task: Mapping[str, Sequence[Any]]) -> "Service":
        """With a task's replies, which are by route, put before the routes' own. Raises FileValueError."""
        first: dict[str, list[Reply]] = {}
        for name, replies in task.items():
            named = read_route(name)
            found = self.find(named.method, named.path)
            if found is None:
                raise FileValueError(unknown(f"route of {self.name}", named.name, [r.name for r in self.routes]), name)
            route, parameters = found
            # A task may give a parameter's value, to change the reply for that one record.
            only = {f"path.{key}": value for key, value in parameters.items() if not value.startswith("{")}
            with within(name, name):
                read = [read_reply(reply, route) for reply in replies]
            first.setdefault(route.name, []).extend(replace(reply, when=only | reply.when) for reply in read)
        routes = [
            replace(one, replies=(*first[one.name], *one.replies)) if one.name in first else one for one in self.routes
        ]
        return replace(self, routes=tuple(routes))


def read_service(name: Text, table: Any, folder: Path) -> Service:
    """Raises FileValueError, or InputError for its OpenAPI file."""
    typed = {key: value for key, value in table.items() if "/" in key}
    keys = Keys({key: value for key, value in table.items() if key not in typed}, _KEYS)
    if not isinstance(listed := keys.given.get("routes", {}), dict):
        raise FileValueError(f"routes must be a table, as in [services.{name}.routes].", keys.lines["routes"])
    api = read_openapi(folder / keys.one("openapi", "text")) if "openapi" in keys.given else Api([], "")
    described = {route.shape: route for route in api.routes}
    own: dict[tuple[str, str], Route] = {}
    for key, given in (typed | listed).items():
        route = read_route(key)
        if route.shape in own:
            raise FileValueError(f"the route {route.name} is given twice.", key)
        with within(key, key):
            own[route.shape] = _with_replies(route, given, described.get(route.shape))
    routes = sorted((described | own).values(), key=lambda route: (len(route.parameters), -len(route.shape[1])))
    if not routes:
        raise FileValueError(f'the service {name} needs `openapi`, or a route such as "POST /refunds" = {{}}.', name)
    usual = ("Idempotency-Key", "X-Idempotency-Key", "idempotency_key")
    idempotency_keys = tuple(map(str, keys.listed("idempotency_key"))) or usual
    return Service(str(name), tuple(routes), api.base, tuple(map(str, keys.listed("ignore"))), idempotency_keys)


def _with_replies(route: Route, given: Any, described: Route | None) -> Route:
    """The replies that are typed come before the OpenAPI file's, and the last must be for every request."""
    replies, read = [], route.read
    for entry in given if isinstance(given, list) else [given]:
        if not isinstance(entry, dict):
            raise FileValueError('a reply is a table, as in {json = {status = "ok"}}.')
        flag = Fields({key: value for key, value in entry.items() if known_as(key, ["read"])})
        read = Keys(flag, ["read"]).one("read", "boolean", read)
        if (rest := {key: value for key, value in entry.items() if key not in flag}) or not described:
            replies.append(read_reply(rest, route))
    replies += described.replies if described else ()
    if not replies or replies[-1].when or replies[-1].times:
        raise FileValueError("give a list of replies that ends in one with no `when` or `times`.")
    return replace(route, replies=tuple(replies), read=read)

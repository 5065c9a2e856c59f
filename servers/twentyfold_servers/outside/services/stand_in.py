"""A service as a backend with no tools: its database holds the requests that a session's servers sent it."""

import re
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from twentyfold_core.base import Row, digest
from twentyfold_core.errors import DomainBug
from twentyfold_core.folders import cache_folder
from twentyfold_core.redaction import Passwords
from twentyfold_core.rules import Column, GradingRules, Housekeeping, Table
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_core.values import frozen
from twentyfold_core.whole_files import replacing
from twentyfold_servers.backend import REFUSED_REQUESTS, Backend, Fork, Outcome, Seed, ToolSpec
from twentyfold_servers.outside.services.declared import Service
from twentyfold_servers.outside.services.listener import MAX_BODY_BYTES, Request, Response
from twentyfold_servers.outside.services.received import Cleaner, picked, read_body, read_form, without
from twentyfold_servers.outside.services.rendering import applies, id_in, made_up, rendered
from twentyfold_servers.outside.services.routes import Reply, Route, texts_in
from twentyfold_servers.sqlite.statements import quoted

REQUESTS, REPLIES_USED = "requests", "replies_used"
_OF_A_REQUEST = {
    "route": Column(),
    "path": Column(),
    "query": Column(type="json"),
    "body": Column(type="json"),
    "status": Column(type="integer"),
    "idempotency_key": Column(compare="ignore"),
    "response": Column(type="json", compare="ignore"),
}
_TABLES = {
    REQUESTS: Table(columns={"id": Column(), **_OF_A_REQUEST}, key=["id"], generated=True, append_only=True),
    REFUSED_REQUESTS: Table(columns=_OF_A_REQUEST, append_only=True),
    # A row for each use of a reply that has `times`, so that a resumed session goes on counting. It is not graded.
    REPLIES_USED: Table(columns={"route": Column(), "reply": Column(type="integer")}, append_only=True),
}
_MAX_ROWS = 10_000


class ServiceBackend(Backend):
    """One `[services.NAME]`. Its forks are stand-ins."""

    def __init__(self, service: Service, passwords: Passwords, now: datetime) -> None:
        self.name, self.policy, self.service = service.name, "", service
        self._passwords, self._now = passwords, now

    @property
    def now(self) -> datetime:
        return self._now

    @property
    def tools(self) -> Mapping[str, ToolSpec]:
        return {}

    @property
    def tasks(self) -> Mapping[str, Task]:
        return {}

    @cached_property
    def rules(self) -> GradingRules:
        # A request that the service turned down did nothing, so like a refused call it is no fault.
        allowed = [Housekeeping(table=REFUSED_REQUESTS), Housekeeping(table=REPLIES_USED)]
        return GradingRules(databases={self.name: _TABLES}, housekeeping=allowed)

    @cached_property
    def seeds(self) -> Mapping[str, Seed]:
        """The tables are empty. The hash is of the replies, since an agent sees what the server makes of them."""
        columns = {name: [*table.columns] for name, table in _TABLES.items()}
        path = cache_folder() / f"{digest('service', columns)}.db"
        if not path.exists():
            with closing(sqlite3.connect(":memory:")) as db:
                for name, table in _TABLES.items():
                    key = [f"PRIMARY KEY ({column})" for column in table.key]
                    db.execute(f"CREATE TABLE {name} ({', '.join([*map(quoted, table.columns), *key])})")
                with replacing(path) as partial:
                    partial.write_bytes(db.serialize())
        return {self.name: Seed(digest(columns, asdict(self.service)), path)}

    def fork(self, task: Task | None = None) -> "StandIn":
        """With no task, it is for requests that belong to no session."""
        changed = task and task.services.get(self.name)
        return StandIn(self.service.changed_by(changed) if changed else self.service, self._passwords, self._now)


class StandIn(Fork):
    """One session's service. Requests arrive on other threads, and `take` hands over what they changed."""

    def __init__(self, service: Service, passwords: Passwords, now: datetime) -> None:
        self._service, self._passwords, self._now = service, passwords, now
        self._arguments: Any = None
        self._rows: dict[str, list[Row]] = {name: [] for name in _TABLES}
        self._changes: list[Change] = []
        self._problem: str | None = None
        self._lock = threading.Lock()

    def begin(self, arguments: Any, now: datetime) -> None:
        """Note the call that the next requests come from."""
        self._arguments, self._now = arguments, now

    def take(self) -> tuple[list[Change], str | None]:
        """The rows added since the last time, and why a request could not be answered, if one could not."""
        with self._lock:
            taken, self._changes, self._problem = (self._changes, self._problem), [], None
        return taken

    def landed_changes(self) -> list[Change]:
        with self._lock:
            taken, self._changes = self._changes, []
        return taken

    def answer(self, request: Request) -> Response:
        """Answer a request, and add its row unless it is a read or a repeat."""
        with self._lock:
            try:
                return self._answer(request)
            except Exception as error:
                # Whatever the server makes of this response, the session ends as an error, and not as a fail.
                problem = str(error) if isinstance(error, DomainBug) else f"A stand-in failed: {type(error).__name__}."
                self._problem = self._problem or problem
                return Response(501, {"error": problem})

    def _answer(self, request: Request) -> Response:
        service, clean = self._service, Cleaner(request, self._passwords)
        found = service.find(request.method, request.path)
        if found is None and not self._is_bent_by_an_argument(request):
            name = f"{request.method} {'/'.join(map(clean.text, unquote(request.path).split('/')))}"[:300]
            raise DomainBug(
                f"A server sent {name} to the service {service.name}, which has no such route. "
                f'Declare it under [services.{service.name}], as in: "{name}" = {{json = {{}}}}'
            )
        if found is None or "" in found[1].values():
            return Response(404, {"error": "Not found."})
        if request.body is None:
            return Response(413, {"error": f"The body is larger than {MAX_BODY_BYTES // 2**20} MiB."})
        route, parameters = found
        body = read_body(request.body, request.headers.get("content-type", ""))
        sent = {"path": parameters, "query": read_form(request.query), "body": body}
        values = clean.value(sent) | made_up(service.name, len(self._rows[REQUESTS]) + 1, self._now)
        if route.read:
            return rendered(self._choose(route, sent), route, values)
        keys = (request.headers.get(name.lower()) or picked(body, name) for name in service.idempotency_keys)
        key = next(filter(None, keys), None)
        return self._write(route, sent, values, None if key is None else digest(key))

    def _is_bent_by_an_argument(self, request: Request) -> bool:
        """Whether the route is unknown only because an id that the agent gave has a /, a ? or a # in it."""
        path = unquote(request.path)
        for text in texts_in(self._arguments):
            piece = re.split("[?#]", text)[0]
            if "/" in piece and (at := path.rfind(f"/{piece}")) >= 0:
                path = f"{path[:at]}/x{path[at + 1 + len(piece) :]}"
                if self._service.find(request.method, path):
                    return True
                piece = "x"
            # A ? or a # ends the path, so the rest of the route is lost.
            is_cut = ("?" in text or "#" in text) and path.endswith(f"/{piece}")
            if is_cut and self._service.has_parameter_after(request.method, path.removesuffix(piece)):
                return True
        return False

    def _write(self, route: Route, sent: Row, values: Row, key: str | None) -> Response:
        """`sent` still has its secrets, such as a card's number, and only chooses the reply. `values` is kept."""
        left_out = (*self._service.ignore, *self._service.idempotency_keys)
        asked = {
            "route": route.name,
            "path": route.path_with(values["path"]),
            "query": without(values["query"], left_out),
            "body": without(values["body"], left_out),
        }
        done = next((row for row in self._rows[REQUESTS] if key and row["idempotency_key"] == key), None)
        if done is None:
            reply = self._choose(route, sent)
        elif all(frozen(done[name]) == frozen(value) for name, value in asked.items()):
            return Response(**done["response"])
        else:
            reply = Reply(422, {"error": "This idempotency key was used for another request."}, accepted=False)
        if not reply.accepted:
            # A series of their own: a server may store a failed charge's id, and a retry must not shift the others.
            values = values | made_up(self._service.name, _MAX_ROWS + len(self._rows[REFUSED_REQUESTS]) + 1, self._now)
        response = rendered(reply, route, values)
        # Where the work was done and its answer lost, the row and a repeat get what the answer would have been.
        usual = (one for one in route.replies if one.status < 400 and one.accepted and applies(one, sent))
        meant = next(usual, reply) if reply.accepted and reply.status >= 400 else reply
        kept = rendered(meant, route, values)
        row = {**asked, "status": kept.status, "idempotency_key": key, "response": asdict(kept)}
        if reply.accepted:
            self._add(REQUESTS, {"id": id_in(meant, values), **row})
        else:
            self._add(REFUSED_REQUESTS, row)
        return response

    def _choose(self, route: Route, sent: Row) -> Reply:
        for number, reply in enumerate(route.replies[:-1], 1):
            use = {"route": route.name, "reply": number}
            if applies(reply, sent) and (reply.times is None or self._rows[REPLIES_USED].count(use) < reply.times):
                if reply.times:
                    self._add(REPLIES_USED, use)
                return reply
        return route.replies[-1]

    def _add(self, table: str, row: Row) -> None:
        if len(self._rows[table]) >= _MAX_ROWS:
            raise DomainBug(f"The service {self._service.name} was sent more than {_MAX_ROWS:,} requests.")
        self._rows[table].append(row)
        key, attempt = _TABLES[table].key_of(row), table != REQUESTS
        self._changes.append(Change(database=self._service.name, table=table, key=key, after=row, attempt=attempt))

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        raise DomainBug(f"The service {self._service.name} has no tools.")

    def restore(self, changes: Sequence[Change]) -> None:
        with self._lock:
            for change in changes:
                self._rows[change.table].append(change.after or {})

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        with self._lock:
            return [row for row in self._rows[table] if (where or {}).items() <= row.items()]

    def close(self) -> None:
        """It holds nothing but memory."""

"""A domain.toml with `[servers.NAME]` or `[services.NAME]`: several servers and stand-ins, with one verdict."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.rules import GradingRules
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_servers.backend import Backend, BrokenCall, Fork, Outcome, check_claims, distinct_names
from twentyfold_servers.composite import Composite, CompositeFork
from twentyfold_servers.conduct import checked
from twentyfold_servers.domain import Domain, Joined
from twentyfold_servers.files.cells import named
from twentyfold_servers.files.documents import FileValueError, Text, natural
from twentyfold_servers.outside.clock.session import SessionClock
from twentyfold_servers.outside.domain import Outside
from twentyfold_servers.outside.services.listener import Request, Response
from twentyfold_servers.outside.services.stand_in import REQUESTS, ServiceBackend, StandIn
from twentyfold_servers.outside.settings import Settings, passwords_of
from twentyfold_servers.outside.stack_settings import read_stack
from twentyfold_servers.tasks.files import read_tasks


class Stack(Composite):
    """Its parts are outside servers' databases, domains written with the kit, and services."""

    def __init__(self, path: Path, document: Any, load: Callable[[Text], Backend]) -> None:
        """`load` finds the domain that a server's `domain` names. Call it within `reading(path)`."""
        stack = read_stack(path, document)
        settings = self._settings = stack.domain
        policy = settings.read_policy()
        outside = [one for group in stack.databases.values() if isinstance(group, Settings) for one in group.servers]
        passwords = passwords_of(outside)
        self._services = {one.name: ServiceBackend(one, passwords, settings.now) for one in stack.services}
        self._fault_at_start: str | None = None
        self._sends_late = threading.Event()
        with ExitStack() as held:
            parts: list[Backend] = []
            for name, database in stack.databases.items():
                if isinstance(database, Settings):
                    parts.append(part := Outside(database, self._answer_unclaimed))
                    held.callback(part.close)
                else:
                    parts.append(_kit_domain(load(database), database).renamed(name))
            if self._fault_at_start:
                raise FileValueError(self._fault_at_start)
            parts += self._services.values()
            try:
                super().__init__(settings.name, parts, policy, settings.topics, settings.folder)
                self.policy = "\n\n".join(filter(None, [policy, *(part.policy for part in parts)]))
                _ = self.rules
            except InputError as error:
                raise FileValueError(str(error)) from None
            self.close = held.pop_all().close
            """End the processes and drop the copies. It happens by itself at exit."""

    def _answer_unclaimed(self, service: str, request: Request) -> Response:
        """A server that is started ahead of need belongs to no session yet, so it may only read."""
        stand_in = self._services[service].fork()
        response = stand_in.answer(request)
        changes, fault = stand_in.take()
        for row in (change.after for change in changes if change.table == REQUESTS and change.after):
            fault = (
                f"a server sends {row['route']} to the service {service} as it starts, and the agent would be blamed "
                "for it. If it changes nothing, as a request for a token does not, give the route `read = true`."
            )
        self._fault_at_start = self._fault_at_start or fault
        return response

    def _origin(self, part: Backend, tool: str) -> tuple[str, str]:
        """A tool's server, and its name there."""
        offer = part.offers[tool] if isinstance(part, Outside) else None
        return (offer.server.name, offer.spec.name) if offer else (part.name, tool)

    @cached_property
    def _names(self) -> dict[tuple[str, str], str]:
        return distinct_names([self._origin(part, tool) for part in self.parts.values() for tool in part.tools])

    def name_of(self, part: Backend, tool: str) -> str:
        return self._names[self._origin(part, tool)] if tool in part.tools else super().name_of(part, tool)

    def reaches(self, tool: str, database: str) -> bool:
        part = self.parts[self.route(tool)[0]]
        offers = part.offers.values() if isinstance(part, Outside) else ()
        return database == part.name or any(database in offer.server.services for offer in offers)

    @property
    def now(self) -> datetime:
        return self._settings.now

    @cached_property
    def rules(self) -> GradingRules:
        """The parts' own, and what the top of the file declares for them all."""
        parts, settings = super().rules, self._settings
        needs, private = checked(settings.conduct, self.tools, self.tools.__getitem__, parts.verified_by)
        tables = {name: table for some in parts.databases.values() for name, table in some.items()}
        check_claims(settings.deeds, settings.refusals, self.tools, tables)
        verifying = [tool for need in needs if need.step == "verification" for tool in need.by]
        more = {
            "verified_by": [*dict.fromkeys([*parts.verified_by, *verifying])],
            "prerequisites": [*needs, *parts.prerequisites],
            "private": [*private, *parts.private],
            "deeds": [*settings.deeds, *parts.deeds],
            "refusals": [*map(str, settings.refusals), *parts.refusals],
            "policy": self.policy if settings.deeds else parts.policy,
        }
        return parts.model_copy(update=more)

    @property
    def tasks_folder(self) -> Path:
        return self.data / "tasks"

    @cached_property
    def tasks(self) -> Mapping[str, Task]:
        return read_tasks(self.tasks_folder, self)

    def read_services(self, given: Any) -> Any:
        if not self._services:
            return super().read_services(given)
        changed = named("service", given, self._services)
        for name, routes in changed.items():
            self._services[name].service.changed_by(routes)
        return natural(changed)

    def fork(self, task: Task) -> Fork:
        stand_ins = {name: service.fork(task) for name, service in self._services.items()}
        clock = SessionClock()

        def fork_part(name: str, own: Task) -> Fork:
            part = self.parts[name]
            if isinstance(part, Outside):
                return part.fork(own, lambda service, request: stand_ins[service].answer(request), clock)
            return stand_ins[name] if name in stand_ins else part.fork(own)

        forks = {name: fork_part(name, own) for name, own in self._split(task).items()}
        return StackFork(forks, self.route, stand_ins, clock, self._sends_late)


def _kit_domain(found: Backend, source: Text) -> Domain:
    if not isinstance(found, Domain) or isinstance(found, Joined):
        raise FileValueError("`domain` must name one domain that is written with the kit, and joins no others.", source)
    return found


class StackFork(CompositeFork):
    """Puts the requests that the stand-ins were sent down to the call that was being made."""

    def __init__(
        self,
        forks: Mapping[str, Fork],
        route: Callable[[str], tuple[str, str]],
        stand_ins: Mapping[str, StandIn],
        clock: SessionClock,
        sends_late: threading.Event,
    ) -> None:
        """`sends_late` is set once any session has seen a request arrive after its call's reply."""
        super().__init__(forks, route)
        self._stand_ins, self._clock, self._sends_late = stand_ins, clock, sends_late

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        for stand_in in self._stand_ins.values():
            stand_in.begin(arguments, now)
        try:
            outcome = super().call(tool, arguments, now)
        except DomainBug as bug:
            # A payment that was sent stays sent, whatever became of the server.
            changes = self._with_requests(bug.changes if isinstance(bug, BrokenCall) else [])
            if changes:
                raise BrokenCall(str(bug), changes) from bug
            raise
        changes = self._with_requests(outcome.changes)
        self._note_requests(changes)
        return replace(outcome, changes=changes)

    def restore(self, changes: Sequence[Change]) -> None:
        super().restore(changes)
        self._note_requests(changes)

    def _note_requests(self, changes: Sequence[Change]) -> None:
        # Or a server that makes its idempotency keys from the time would send a retry with the same one.
        if any(change.database in self._stand_ins for change in changes):
            self._clock.note_write()

    def late_changes(self, *, always_wait: bool = True) -> list[Change]:
        try:
            written = super().late_changes(always_wait=always_wait or self._sends_late.is_set())
        except BrokenCall as broken:
            raise BrokenCall(str(broken), self._with_requests(broken.changes)) from broken
        changes = self._with_requests(written)
        if len(changes) > len(written):
            self._sends_late.set()
        return changes

    def _with_requests(self, changes: list[Change]) -> list[Change]:
        """Raises BrokenCall if a stand-in could not answer."""
        taken = [stand_in.take() for stand_in in self._stand_ins.values()]
        changes = [*(change for rows, _ in taken for change in rows), *changes]
        for fault in (fault for _, fault in taken if fault):
            raise BrokenCall(fault, changes)
        return changes

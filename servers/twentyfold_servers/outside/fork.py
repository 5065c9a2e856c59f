"""The fork of an outside server: a journal, and an instance from the first call on."""

import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from twentyfold_core.base import Row
from twentyfold_core.errors import DomainBug
from twentyfold_core.session import Change
from twentyfold_core.task import Task
from twentyfold_core.values import with_zone
from twentyfold_servers.arguments import BadArguments, clean
from twentyfold_servers.backend import BrokenCall, Fork, Outcome
from twentyfold_servers.outside.clock.session import SessionClock
from twentyfold_servers.outside.database.states import SCHEMA, State, applied, difference
from twentyfold_servers.outside.replies import Offer, outcome_of
from twentyfold_servers.outside.resources import Resources
from twentyfold_servers.outside.server.instances import Instance
from twentyfold_servers.outside.server.transports import Message
from twentyfold_servers.outside.services.listener import Answer

_IDLE_SECONDS = 1.0


class OutsideFork(Fork):
    """One session's database. It may lose its instance while idle, and then rebuilds one from its journal."""

    def __init__(
        self,
        tools: Mapping[str, Offer],
        resources: Resources,
        task: Task,
        start: Sequence[Change],
        now: datetime,
        answer: Answer | None = None,
        clock: SessionClock | None = None,
    ) -> None:
        """`answer` stands in for the services that the servers call in this session. Its databases share `clock`."""
        self._tools, self._resources, self._reader, self._start = tools, resources, resources.reader, start
        self._task, self._answer, self._began = task, answer, with_zone(now)
        self._clock = clock or SessionClock()
        self._journal: list[Sequence[Change]] = []
        self._instance: Instance | None = None
        self._written = 0
        """How much of the journal the instance holds."""
        self._state: State | None = None if start else resources.reader.seed
        """As of that much of the journal."""
        self._reusable = True
        self._lock, self._used = threading.Lock(), 0.0
        self._awaited: Row | None = None
        """The last call of a tool that writes, until its time for late writes is over."""
        self._quiet_at = 0.0
        self._late: list[Change] = []
        """Late writes that are in our journal, and not yet in the session's."""

    def call(self, tool: str, arguments: Any, now: datetime) -> Outcome:
        try:
            if not isinstance(arguments, dict):
                raise BadArguments("The arguments must be a JSON object.")
            sent = {"name": tool, "arguments": clean(arguments)}
        except BadArguments as error:
            return Outcome(f"Bad arguments for {tool}. {error}", "arguments")
        with self._lock:
            try:
                instance = self._ready(now)
                try:
                    reply = self._send_on_time(instance, sent, now)
                except DomainBug as bug:
                    raise BrokenCall(str(bug), [*self._take_late(), *self._last_changes(instance, sent)]) from None
                if changes := [*self._take_late(), *self._changes(instance, sent)]:
                    self._clock.note_write()
            except BaseException:
                self._reusable = False
                self._release()
                raise
            self._used = time.monotonic()
            server, spec = self._tools[tool]
            if not spec.read_only:
                self._awaited, self._quiet_at = sent, max(self._quiet_at, self._used + server.late_writes)
        return outcome_of(reply, self._tools[tool], self._resources, changes)

    def _send_on_time(self, instance: Instance, sent: Row, now: datetime) -> Message:
        start = self._clock.reading(now)
        if not instance.running:
            # All of them, since one may work on what another writes. The time that they take does not count.
            instance.set_clock(start)
            instance.start()
        instance.set_clock(start)
        with self._clock.running(start):
            reply = self._send(instance, sent)
        instance.require_alive(but=self._tools[sent["name"]].server.name)
        return reply

    @property
    def quiet_at(self) -> float | None:
        return None if self._awaited is None else self._quiet_at

    def landed_changes(self) -> list[Change]:
        with self._lock:
            instance, sent = self._instance, self._awaited
            if instance and sent and self._tools[sent["name"]].server.late_writes:
                if time.monotonic() >= self._quiet_at:
                    self._collect_late(instance)
                else:
                    self._late += self._last_changes(instance, sent)
            return self._take_late()

    def late_changes(self, *, always_wait: bool = True) -> list[Change]:
        with self._lock:
            if self._instance is not None and (always_wait or self._may_write_late()):
                time.sleep(max(0, self._quiet_at - time.monotonic()))
                self._collect_late(self._instance)
                try:
                    self._instance.require_alive()
                except DomainBug as bug:
                    raise BrokenCall(str(bug), self._take_late()) from None
            return self._take_late()

    def _may_write_late(self) -> bool:
        return self._awaited is not None and self._resources.writes_late.get(self._awaited["name"], True)

    def _collect_late(self, instance: Instance) -> None:
        sent, self._awaited = self._awaited, None
        changes = self._last_changes(instance, sent)
        self._late += changes
        if sent is not None:
            seen = self._resources.writes_late
            seen[sent["name"]] = bool(changes) or seen.get(sent["name"], False)

    def _take_late(self) -> list[Change]:
        late, self._late = self._late, []
        return late

    def _send(self, instance: Instance, sent: Row) -> Message:
        server, spec = self._tools[sent["name"]]
        return instance.servers[server.name].request("tools/call", name=spec.name, arguments=sent["arguments"])

    def _changes(self, instance: Instance, sent: Row | None) -> list[Change]:
        assert self._state is not None
        state = self._reader.read(instance.db, self._state, sent)
        changes = []
        for change in difference(self._state, state, self._reader.name, self._reader.tables):
            if change.table == SCHEMA and change.before and change.after is None:
                # The call that undid a schema change must be in the journal too.
                noted = {**change.before, "call": sent}
                changes.append(change.model_copy(update={"after": noted}))
                change = change.model_copy(update={"before": noted})
            changes.append(change)
        self._state, changes = state, self._reader.with_counters(instance.db, changes)
        if changes:
            self._reusable &= all(change.table != SCHEMA for change in changes)
            self._journal.append(changes)
            self._written += 1
        return self._resources.masks.put_on(changes, self._task)

    def _last_changes(self, instance: Instance, sent: Row | None) -> list[Change]:
        """What a server wrote before it died, or after its reply. A lock that it left is not the agent's doing."""
        with suppress(DomainBug):
            return [c for c in self._changes(instance, sent) if (c.table, c.key) != (SCHEMA, {"object": "database"})]
        return []

    def _ready(self, now: datetime) -> Instance:
        """The session's instance, taken from the pool if need be, with all of the journal written to it."""
        reader = self._reader
        if self._instance is None:
            self._instance = self._resources.take(self._evict)
            self._state, self._written = self._resources.started(self._instance.db, self._start, self._began), 0
        instance, wanted = self._instance, self._state
        assert wanted is not None
        self._resources.pool.used(instance)
        if batches := self._journal[self._written :]:
            instance.set_clock(self._clock.reading(now))  # A constraint may hold a row's time against it.
            behind: list[Change] = []
            for batch in batches:
                # Rows are written as the journal has them. Only the call that changed a schema can change it again.
                if sent := next((c.after["call"] for c in batch if c.table == SCHEMA and c.after), None):
                    self._reusable = False
                    reader.settle(instance.db, wanted, behind)
                    instance.answer = None  # What the call asked of a service is in the journal already.
                    self._send(instance, sent)
                wanted = applied(wanted, batch, reader.tables)
                behind += batch
            reader.settle(instance.db, wanted, behind)
            self._state, self._written = wanted, len(self._journal)
        instance.answer = self._answer
        return instance

    def restore(self, changes: Sequence[Change]) -> None:
        if changes:
            self._journal.append(self._resources.masks.take_off(changes))
            self._clock.note_write()

    def rows(self, table: str, where: Row | None = None, database: str | None = None) -> list[Row]:
        with self._lock:
            if self._state is None:
                self._state = self._resources.starting_state(self._start, self._began)
            behind = (change for batch in self._journal[self._written :] for change in batch)
            state = applied(self._state, behind, self._reader.tables)
        return self._reader.matching(state, table, where or {})

    def _evict(self) -> bool:
        if time.monotonic() < max(self._used + _IDLE_SECONDS, self._quiet_at) or not self._lock.acquire(blocking=False):
            return False
        try:
            if self._instance is not None:
                self._collect_late(self._instance)
            return self._release()
        finally:
            self._lock.release()

    def _release(self) -> bool:
        instance, self._instance = self._instance, None
        if instance is not None:
            resources = self._resources
            # A process that is known to write late could do so in the next session.
            writes_late = resources.wrote_after_a_session or any([*resources.writes_late.values()])
            if writes_late or not (resources.settings.reuse and instance.running):
                instance.stop()
            instance.leave_session()
            reset = partial(resources.reset, quiet_at=self._quiet_at if self._may_write_late() else 0)
            is_worth_undoing = resources.settings.reuse or instance.db.is_large
            resources.pool.give_back(instance, reset if self._reusable and is_worth_undoing else None)
        return instance is not None

    def close(self) -> None:
        with self._lock:
            self._release()

"""The life of sessions: opening them, journalling each call before its reply, and ending them."""

import logging
import secrets
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from twentyfold_core.errors import InputError
from twentyfold_core.journal import START_TASK
from twentyfold_core.session import Branch, Call, Limits, Options, Session, StopReason
from twentyfold_core.store import Store, new_token
from twentyfold_core.task import Task
from twentyfold_proxy import texts
from twentyfold_proxy.branching import fault_number, inherited
from twentyfold_proxy.faults.idempotency import with_recovery
from twentyfold_proxy.limits import Capacity, Deadlines
from twentyfold_proxy.live_session import Answer, LiveSession
from twentyfold_proxy.session_tools import all_tools
from twentyfold_proxy.user.base import UserPlayer
from twentyfold_servers.backend import Backend, ToolSpec
from twentyfold_servers.catalog import Catalog

if TYPE_CHECKING:
    from twentyfold_proxy.monitoring import Monitor

_LOG = logging.getLogger("twentyfold.proxy")
# A journal in memory takes about 150 KB. Past this many, the oldest are read from the store again when next called.
_MAX_LOADED = 1000


@dataclass(eq=False)
class _Live:
    """An open session that this process has worked on. It is only a cache of the store."""

    session: Session
    domain: Backend
    active: float
    play: LiveSession | None = None
    busy_since: float | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def forget(self) -> None:
        play, self.play = self.play, None
        if play is not None:
            play.close()

    def forget_if_idle(self) -> None:
        if self.lock.acquire(blocking=False):
            try:
                self.forget()
            finally:
                self.lock.release()


class Sessions:
    """Safe to share between threads. Other processes may work on the same run: the store decides who was first."""

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        user: UserPlayer | None = None,
        options: Options | None = None,
        *,
        max_open: int | None = None,
        monitor: "Monitor | None" = None,
    ) -> None:
        self.store, self.catalog, self.options = store, catalog, options or Options()
        self._user = user
        self.monitor = monitor
        self._deadlines, self._capacity = Deadlines(store), Capacity(store, max_open)
        self._live: dict[str, _Live] = {}
        self._loaded: deque[_Live] = deque()
        self._editions: dict[str, str] = {}
        self._addresses: dict[str, Backend] = {}
        self._harness_driven: set[str] = set()

    def open(
        self,
        task_id: str,
        *,
        trial: int | None = None,
        attempt: int = 1,
        options: Options | None = None,
        held: bool = False,
    ) -> Session:
        """A `held` session is not graded until `end` is called."""
        task = self.catalog.task(task_id)
        session = self._new(task, options or self.options, trial=trial, attempt=attempt)
        with self._capacity.one_more():
            return self._add(session, held=held)

    def branch(self, parent: Session, after: int | None) -> Session:
        """A new session that starts with the first `after` calls of a stored one, which stays as it is."""
        domain = self._domain_of(parent)
        if domain is None or not self._is_current(parent, domain):
            raise InputError(f"This proxy does not serve the domain of {parent.task} as it was in that session.")
        calls = inherited(self.store.calls(parent.id)[: parent.calls], parent.stop, after)
        origin = Branch(session=parent.id, after=len(calls), trial=fault_number(self.store, parent))
        limits = self.options.limits.model_copy(update={"calls": parent.options.limits.calls})
        options = parent.options.model_copy(update={"branch": origin, "limits": limits})
        session = _session(task=parent.task, edition=parent.edition, options=options, calls=len(calls))
        with self._capacity.one_more():
            return self._add(session, calls)

    def end(self, session_id: str, stop: StopReason) -> None:
        self.store.end(session_id, stop)
        self._drop(self.store.session(session_id).token)

    def close(self) -> None:
        """Give back every fork. The sessions stay open in the store."""
        for token in list(self._live):
            self._drop(token)

    def domain(self, token: str) -> Backend | None:
        """The domain that a token's URL serves, if this process serves it."""
        if token in self._addresses:
            return self._addresses[token]
        if live := self._live.get(token):
            return live.domain
        session = self.store.by_token(token)
        return None if session is None else self._domain_of(session)

    def tools(self, token: str) -> list[ToolSpec]:
        domain = self.domain(token)
        if domain is None:
            return []
        return with_recovery(domain, all_tools(domain)) if self.has_faults(token) else all_tools(domain)

    def has_faults(self, token: str) -> bool:
        """A session keeps the options that it opened with, whatever this process was started with."""
        if domain := self._addresses.get(token):
            held = self.store.standing(domain.name)
            return bool((self.store.session(held).options if held else self.options).faults)
        session = live.session if (live := self._live.get(token)) else self.store.by_token(token)
        return session is not None and bool(session.options.faults)

    def call(self, token: str, tool: str, arguments: Any) -> Answer:
        """Blocks. The call is in the journal before this returns, or it did not happen."""
        try:
            if token in self._addresses:
                session = self._standing(self._addresses[token], may_open=tool == START_TASK)
                if session is None:
                    return Answer(texts.NOT_STARTED, True)
                token = session.token
            return self._call(token, lambda play: play.call(tool, arguments))
        except (sqlite3.OperationalError, OSError) as error:
            _LOG.error("Cannot write to %s: %s", self.store.folder, error)
            if self.monitor:
                self.monitor.unrecorded()
            return Answer(texts.UNRECORDED, True)

    # Tasks of several conversations.

    def next_conversation(self, session_id: str, last_words: str | None = None) -> bool:
        """Begin a session's next conversation. False if the session has ended."""
        return not self._call(
            self.store.session(session_id).token, lambda play: play.next_conversation(last_words)
        ).is_error

    @contextmanager
    def driven_by_harness(self, session_id: str) -> Iterator[None]:
        """For this while, only `next_conversation` begins the session's next conversation."""
        self._harness_driven.add(session_id)
        try:
            yield
        finally:
            self._harness_driven.discard(session_id)

    # Standing addresses.

    def address(self, domain: str) -> str:
        """Serve a domain's standing address, and return its token."""
        token = self.store.address(domain)
        self._addresses[token] = self.catalog.domains[domain]
        return token

    def next_task(self, domain: str) -> Task:
        """The first of the chosen tasks that has been played least at a standing address."""
        played = self.store.played_at(domain)
        tasks = [task for task in self.catalog.tasks.values() if task.domain == domain]
        return min(tasks, key=lambda task: played[task.id])

    def _standing(self, domain: Backend, *, may_open: bool) -> Session | None:
        with self.store.transaction():
            if session_id := self.store.standing(domain.name):
                return self.store.session(session_id)
            if not may_open:
                return None
            unhurried = Limits(calls=self.options.limits.calls, idle=None, time=None)
            options = self.options.model_copy(update={"limits": unhurried})
            task = self.next_task(domain.name)
            # An edition that is stored in this transaction is lost with it, so it must not be remembered as kept.
            session = self._new(task, options, address=domain.name)
            del self._editions[task.id]
            self._add(session)
            self.store.occupy(domain.name, session.id)
            return session

    # Limits.

    def sweep(self) -> None:
        """End the sessions that are past their idle or time limit, and let go of those that have ended."""
        known = list(self._live)
        still_open = set()
        for token, limits, started, active in self.store.open_timers():
            if (live := self._live.get(token)) and (since := live.busy_since):
                ended = self._deadlines.end_if_stuck(live.session, since)
            else:
                late = self._deadlines.passed(limits, started, active) and self.store.by_token(token)
                ended = isinstance(late, Session) and self._deadlines.end_if_passed(late, late.active)
            if not ended:
                still_open.add(token)
        for token in known:
            if token not in still_open:
                self._drop(token)

    # Calls.

    def _call(self, token: str, step: Callable[[LiveSession], Call]) -> Answer:
        live = self._live.get(token)
        if live is None:
            session = self.store.by_token(token)
            if session is None or (domain := self._domain_of(session)) is None:
                raise InputError("This proxy has no such session.")
            live = self._live.setdefault(token, _Live(session, domain, session.active))
        with live.lock:
            live.busy_since = time.time()
            try:
                return self._journalled(live, step)
            except BaseException:
                # The fork may hold what the journal does not.
                live.forget()
                raise
            finally:
                live.busy_since = None
                if live.play is None:
                    self._live.pop(token, None)

    def _journalled(self, live: _Live, step: Callable[[LiveSession], Call]) -> Answer:
        while True:
            play = live.play or self._load(live)
            if play is None:
                return Answer(texts.ended(live.session.stop, standing=live.session.address is not None), True)
            if self._deadlines.end_if_passed(live.session, live.active):
                live.forget()
                continue
            play.harness_driven = live.session.id in self._harness_driven
            call = step(play)
            if self.store.append(live.session.id, call, stop=play.stop, error=play.error):
                live.active = call.at
                if self.monitor and live.busy_since:
                    self.monitor.called(live.session, live.domain.name, call, play.stop, time.time() - live.busy_since)
                if play.stop is not None or self._live.get(live.session.token) is not live:
                    live.forget()
                return play.answer(call)
            # The session has ended, or another process has moved it on. Start again from the journal.
            live.forget()

    def _load(self, live: _Live) -> LiveSession | None:
        """None if the session has ended."""
        session = self.store.session(live.session.id)
        edition = self.store.task_version(session.edition)
        if session.ended is None and not self._is_current(session, live.domain):
            self.store.end(session.id, "error", error="The domain changed while the session was open.", release=False)
            session = self.store.session(session.id)
        live.session, live.active = session, session.active
        if session.ended is None:
            live.play = LiveSession(
                live.domain, edition.task, session.options, self._user, session.id, fault_number(self.store, session)
            )
            live.play.restore(self.store.calls(session.id) if session.calls else ())
            if live.domain.journal_is_all:
                self._loaded.append(live)
                if len(self._loaded) > _MAX_LOADED:
                    self._loaded.popleft().forget_if_idle()
        return live.play

    def _is_current(self, session: Session, domain: Backend) -> bool:
        if self._editions.get(session.task) == session.edition:
            return True
        edition = self.store.task_version(session.edition)
        return domain.edition(edition.task).seen == edition.seen

    def _domain_of(self, session: Session) -> Backend | None:
        return self.catalog.domains.get(self.store.task_version(session.edition).task.domain)

    def _new(self, task: Task, options: Options, **fields: Any) -> Session:
        if (edition := self._editions.get(task.id)) is None:
            domain = self.catalog.domain_of(task)
            edition = self.store.keep(domain.edition(task), domain.rules, domain.seed_files())
            self._editions[task.id] = edition
        return _session(task=task.id, edition=edition, options=options, **fields)

    def _add(self, session: Session, calls: Sequence[Call] = (), *, held: bool = False) -> Session:
        self.store.add(session, calls, held=held)
        if self.monitor:
            self.monitor.opened(session)
        return session

    def _drop(self, token: str) -> None:
        # A call in flight sees that it was dropped, and gives the fork back itself.
        if live := self._live.pop(token, None):
            live.forget_if_idle()


def _session(**fields: Any) -> Session:
    now = time.time()
    return Session(id=secrets.token_hex(8), token=new_token(), started=now, active=now, **fields)

"""The life of sessions: opening them, journalling each call before its reply, and ending them."""

import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.host import HOST_ERRORS, require_descriptors
from twentyfold_core.journal import ASK_USER, START_TASK
from twentyfold_core.printable import storable
from twentyfold_core.redaction import redacted
from twentyfold_core.session import Branch, Call, Options, Session, StopReason
from twentyfold_core.store import Store, new_token
from twentyfold_core.task import Task
from twentyfold_proxy import texts
from twentyfold_proxy.branching import fault_number, inherited
from twentyfold_proxy.cached_session import CachedSession
from twentyfold_proxy.limits import Capacity, Deadlines
from twentyfold_proxy.live_session import Answer, LiveSession
from twentyfold_proxy.pauses import Pauses
from twentyfold_proxy.session_tools import all_tools
from twentyfold_proxy.standing import StandingAddresses
from twentyfold_proxy.threads import Threads
from twentyfold_proxy.troubles import Troubles
from twentyfold_proxy.user import scripted
from twentyfold_proxy.user.base import UserPlayer
from twentyfold_servers.arguments import abridged
from twentyfold_servers.backend import Backend, ToolSpec
from twentyfold_servers.catalog import Catalog

if TYPE_CHECKING:
    from twentyfold_proxy.monitoring import Monitor

_LOG = logging.getLogger("twentyfold.proxy")
# A journal in memory takes about 150 KB. Past this many, the oldest are read from the store again when next called.
_MAX_LOADED = 1000


class Sessions:
    """A run's sessions. Threads may share it, and other processes the run: the store decides whose call was first."""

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
        self.pauses = Pauses()
        self.troubles = Troubles(store, self.pauses, self._session_at)
        self._deadlines, self._capacity = Deadlines(store, self.pauses), Capacity(store, max_open)
        self._cache: dict[str, CachedSession] = {}
        self._loaded: deque[CachedSession] = deque()
        self._versions: dict[str, str] = {}
        self.standing = StandingAddresses(store, catalog, self.options, self._add_standing)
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
        """Open a session on a task. A `held` one is not graded until `end` is called."""
        task = self.catalog.task(task_id)
        if task.id not in self._versions:
            self._versions[task.id] = self._keep_version(task)
        version, options = self._versions[task.id], options or self.options
        session = _session(task=task.id, edition=version, options=options, trial=trial, attempt=attempt)
        with self._capacity.one_more():
            return self._add(session, held=held)

    def branch(self, parent: Session, after: int | None) -> Session:
        """A new session that starts with the first `after` calls of a stored one, which stays as it is."""
        domain = self._domain_of(parent)
        if domain is None or not self._is_current(parent, domain):
            raise InputError(f"This proxy does not serve the domain of {parent.task} as it was in that session.")
        calls = inherited(self.store.calls(parent.id)[: parent.calls], parent.stop, after)
        origin = Branch(session=parent.id, after=len(calls), trial=fault_number(self.store, parent))
        limits = self.options.limits.model_copy(
            update=parent.options.limits.model_dump(include={"calls", "calls_chosen"})
        )
        options = parent.options.model_copy(update={"branch": origin, "limits": limits, "chat": False})
        session = _session(task=parent.task, edition=parent.edition, options=options, calls=len(calls))
        with self._capacity.one_more():
            return self._add(session, calls)

    def end(self, session_id: str, stop: StopReason) -> None:
        """End a session, and hand it to the grader."""
        session = self.store.session(session_id)
        self.troubles.write_for(session)
        if cached := self._cache.get(session.token):
            cached.journal_late_writes(self.store)
        # A stand-in may have been sent a request that it could not answer after the last reply.
        error = cached.live.error if cached and cached.live else None
        self.store.end(session_id, "error" if error else stop, error=error)
        self._drop(session.token)

    def close(self) -> None:
        """Give back every fork. The sessions stay open in the store."""
        with suppress(*HOST_ERRORS):
            self.troubles.write()
        for token in list(self._cache):
            self._drop(token)

    def domain(self, token: str) -> Backend | None:
        """The domain that a token's URL serves, if this process serves it."""
        if token in self.standing.domains:
            return self.standing.domains[token]
        if cached := self._cache.get(token):
            return cached.domain
        session = self.store.by_token(token)
        return None if session is None else self._domain_of(session)

    def tools(self, token: str) -> list[ToolSpec]:
        """The tools that a token's URL lists."""
        domain = self.domain(token)
        return all_tools(domain, faults=self.has_faults(token), chat=self.options.chat) if domain else []

    def has_faults(self, token: str) -> bool:
        """A session keeps the options that it opened with, whatever this process was started with."""
        if domain := self.standing.domains.get(token):
            held = self.standing.current(domain.name)
            return bool((held.options if held else self.options).faults)
        session = cached.session if (cached := self._cache.get(token)) else self.store.by_token(token)
        return session is not None and bool(session.options.faults)

    def call(self, token: str, tool: str, arguments: Any) -> Answer:
        """Run a call, blocking. It is in the journal before this returns, or it did not happen."""
        try:
            if domain := self.standing.domains.get(token):
                session = (self.standing.open if tool == START_TASK else self.standing.current)(domain.name)
                if session is None:
                    return Answer(texts.NOT_STARTED, True)
                token = session.token
            return self.step(token, lambda live: live.call(tool, arguments))
        except (*HOST_ERRORS, DomainBug) as error:
            return self._refuse(token, tool, arguments, error)

    async def call_on(self, threads: Threads, token: str, tool: str, arguments: Any) -> Answer:
        """The same on one of `threads`. The wait for a thread and for the answer is not the agent's time."""
        with self._deadlines.waiting(token):
            try:
                return await threads.run(partial(self.call, token, tool, arguments), computes=self._kind(token, tool))
            except HOST_ERRORS as error:
                return self._refuse(token, tool, arguments, error)

    async def step_on(self, threads: Threads, token: str, step: Callable[[LiveSession], Call]) -> Answer:
        """Take a step on one of `threads`. The wait for it is not the agent's time."""
        with self._deadlines.waiting(token):
            return await threads.run(partial(self.step, token, step), computes=self._kind(token, ASK_USER))

    def _kind(self, token: str, tool: str) -> str | None:
        """The kind of a call that should need only the CPU. None if it may wait for a server, or for a user's model."""
        cached = self._cache.get(token)
        if cached is None or not cached.domain.journal_is_all:
            return None
        if tool in cached.domain.tools:
            return tool
        return ASK_USER if self._user is None else None

    def _refuse(self, token: str, tool: str, arguments: Any, error: BaseException) -> Answer:
        cause = storable(redacted(f"Twentyfold could not run or record a call: {str(error) or 'out of memory'}."))
        about = {"tool": abridged(tool[:200]), "arguments": abridged(arguments), "result": texts.UNRECORDED}
        self.troubles.refused(token, Call(number=0, error="bug", dropped=cause, at=time.time(), **about))
        _LOG.error("%s (in %s)", cause, self.store.folder)
        if self.monitor:
            self.monitor.unrecorded()
        return Answer(texts.UNRECORDED, True)

    def _session_at(self, token: str) -> Session | None:
        domain = self.standing.domains.get(token)
        return self.standing.current(domain.name) if domain else self.store.by_token(token)

    def time_left(self, session: Session) -> float:
        """Seconds until the session's time limit. Ask again once they have passed, since more may be owed."""
        return self._deadlines.time_left(session.token, session.options.limits, session.started)

    def check_descriptors(self) -> None:
        """Note an outage if this process is out of descriptors."""
        try:
            require_descriptors()
        except OSError:
            self.pauses.report("Twentyfold ran out of file descriptors. Raise `ulimit -n`, or play fewer at once.")

    def beat(self) -> None:
        """Check the host, and journal the troubles that wait. Call it every `BEAT_SECONDS`, off the event loop."""
        self.check_descriptors()
        with suppress(*HOST_ERRORS):
            self.troubles.write()
        self.store.ping()
        self.pauses.beat()

    def next_conversation(self, session_id: str, last_words: str | None = None) -> bool:
        """Begin a session's next conversation. False if the session has ended."""
        token = self.store.session(session_id).token
        return not self.step(token, lambda live: live.next_conversation(last_words)).is_error

    @contextmanager
    def driven_by_harness(self, session_id: str) -> Iterator[None]:
        """During the block, only `next_conversation` begins the session's next conversation."""
        self._harness_driven.add(session_id)
        try:
            yield
        finally:
            self._harness_driven.discard(session_id)

    def sweep(self) -> None:
        """End the sessions that are past their idle or time limit, and let go of those that have ended."""
        known = [*self._cache, *self._deadlines.tokens()]
        still_open = set()
        for token, limits, started, active in self.store.open_timers():
            if (cached := self._cache.get(token)) and (since := cached.busy_since):
                ended = self._deadlines.end_if_stuck(cached.session, since)
            else:
                # Only a session that seems late is read whole, and with its latest call.
                late = self.store.by_token(token) if self._deadlines.passed(token, limits, started, active) else None
                if late is not None:
                    self.troubles.write_for(late)
                ended = late is not None and self._deadlines.end_if_passed(late, late.active)
            if not ended:
                still_open.add(token)
        for token in known:
            if token not in still_open:
                self._drop(token)

    def step(self, token: str, step: Callable[[LiveSession], Call]) -> Answer:
        """Take one step of a session, such as a call or a turn of a chat, and journal it."""
        cached = self._cache.get(token)
        if cached is None:
            session = self.store.by_token(token)
            if session is None or (domain := self._domain_of(session)) is None:
                raise InputError("This proxy has no such session.")
            cached = self._cache.setdefault(token, CachedSession(session, domain, session.active))
        with cached.lock:
            cached.busy_since = time.time()
            try:
                return self._journalled(cached, step)
            except BaseException:
                # The fork may hold what the journal does not.
                cached.unload()
                raise
            finally:
                cached.busy_since = None
                if cached.live is None:
                    self._cache.pop(token, None)

    def _journalled(self, cached: CachedSession, step: Callable[[LiveSession], Call]) -> Answer:
        while True:
            live = cached.live or self._load(cached)
            if live is not None and self.troubles.write_for(cached.session, cached.active, time.time()):
                cached.unload()
                continue
            if live is None:
                return Answer(texts.ended(cached.session.stop, standing=cached.session.address is not None), True)
            if self._deadlines.end_if_passed(cached.session, cached.active):
                cached.unload()
                continue
            live.harness_driven = cached.session.id in self._harness_driven
            if landed := live.add_landed_writes():
                self.store.amend(cached.session.id, landed)
            call = step(live)
            if live.stop is not None and (amended := live.add_late_writes()):
                if amended.number == call.number:
                    call = amended
                else:
                    self.store.amend(cached.session.id, amended)
            if self.store.append(cached.session.id, call, stop=live.stop, error=live.error):
                cached.active = call.at
                if self.monitor and cached.busy_since:
                    seconds = time.time() - cached.busy_since
                    self.monitor.called(cached.session, cached.domain.name, call, live.stop, seconds)
                if live.stop is not None or self._cache.get(cached.session.token) is not cached:
                    cached.unload()
                elif cached.session.trial is None and (quiet_at := live.fork.quiet_at):
                    cached.look_later(self.store, quiet_at)
                return live.answer(call)
            # The session has ended, or another process has moved it on. Start again from the journal.
            cached.unload()

    def _load(self, cached: CachedSession) -> LiveSession | None:
        """Rebuild the session from its journal. None if it has ended."""
        self.store.heed_mark(cached.session.id)
        session = self.store.session(cached.session.id)
        version = self.store.task_version(session.edition)
        if session.ended is None and not self._is_current(session, cached.domain):
            self.store.end(session.id, "error", error="The domain changed while the session was open.", release=False)
            session = self.store.session(session.id)
        cached.session, cached.active = session, session.active
        if session.ended is None:
            cached.live = LiveSession(
                cached.domain, version.task, session.options, self._user, session.id, fault_number(self.store, session)
            )
            cached.live.restore(self.store.calls(session.id) if session.calls else ())
            if cached.domain.journal_is_all:
                self._loaded.append(cached)
                if len(self._loaded) > _MAX_LOADED:
                    self._loaded.popleft().unload_if_idle()
        return cached.live

    def _is_current(self, session: Session, domain: Backend) -> bool:
        if self._versions.get(session.task) == session.edition:
            return True
        version = self.store.task_version(session.edition)
        return domain.edition(version.task).shows_the_same_as(version)

    def _domain_of(self, session: Session) -> Backend | None:
        task = self.store.task_version(session.edition).task
        domain = self.catalog.domains.get(task.domain)
        return domain and domain.for_task(task)

    def _keep_version(self, task: Task) -> str:
        domain = self.catalog.domain_of(task)
        return self.store.keep(domain.edition(task), domain.rules, domain.seed_files(), domain.handbook)

    def _add_standing(self, task: Task, options: Options) -> Session:
        # This runs in a transaction that may be rolled back, so the version is not remembered as kept.
        return self._add(_session(task=task.id, edition=self._keep_version(task), options=options, address=task.domain))

    def _add(self, session: Session, calls: Sequence[Call] = (), *, held: bool = False) -> Session:
        self.store.add(session, calls, held=held)
        if self.monitor:
            self.monitor.opened(session)
        return session

    def _drop(self, token: str) -> None:
        self._deadlines.forget(token)
        # A call in flight sees that it was dropped, and gives the fork back itself.
        if cached := self._cache.pop(token, None):
            with suppress(*HOST_ERRORS):
                cached.journal_late_writes(self.store)
            cached.unload_if_idle()


def _session(**fields: Any) -> Session:
    now = time.time()
    fields["options"] = fields["options"].model_copy(update={"user_version": scripted.VERSION})
    return Session(id=secrets.token_hex(8), token=new_token(), started=now, active=now, **fields)

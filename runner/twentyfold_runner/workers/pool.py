"""Spreading attempts over workers, and replacing a worker that dies."""

import asyncio
import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol

from twentyfold_core.host import patiently
from twentyfold_core.mirror import Written, follow
from twentyfold_core.session import Session
from twentyfold_runner.errors import SetupError
from twentyfold_runner.schedule import Attempt
from twentyfold_runner.trial.attempt import keep_log, salvage
from twentyfold_runner.trial.runtime import TrialRuntime
from twentyfold_runner.workers.messages import (
    Barrier,
    Done,
    Fatal,
    Frames,
    Ready,
    RunAttempt,
    Spent,
    WorkerConfig,
    framed,
)

SHUTDOWN_SECONDS = 10.0
"""How long a worker has to wind up before it is killed."""
MAX_WAIT_SECONDS = 600.0
"""How long attempts may wait with no worker at all, as on a cluster that is full."""
_DEATHS_IN_A_ROW = 5


class Link(Protocol):
    """One worker, wherever it is. None of these raises because the worker has died."""

    async def start(self, config: WorkerConfig) -> WorkerConfig:
        """Start the worker, and return `config` with its paths as they are on the worker's machine."""

    async def write(self, data: bytes) -> None:
        """Send bytes to the worker."""

    async def read(self) -> bytes:
        """The next bytes from the worker. Empty once it is gone."""

    async def end(self) -> str:
        """Kill whatever is left of it, and say how it ended."""


class Engine(Protocol):
    """A place that can run `workers` workers: this machine, or a Ray cluster."""

    workers: int

    def link(self) -> Link:
        """A link to one more worker."""


@dataclass(eq=False)
class _Worker:
    """A worker as the pool tracks it."""

    link: Link
    ready: bool = False
    has_finished_one: bool = False
    assigned: set[Attempt] = field(default_factory=set)
    outbox: asyncio.Queue[object] = field(default_factory=asyncio.Queue)

    async def send_outbox(self) -> None:
        while True:
            batch = [await self.outbox.get()]
            batch += [self.outbox.get_nowait() for _ in range(self.outbox.qsize())]
            await self.link.write(b"".join(map(framed, batch)))


class WorkerPool:
    """Plays up to `concurrency` attempts at once, on workers that it starts as they are needed."""

    def __init__(self, engine: Engine, config: WorkerConfig, runtime: TrialRuntime, concurrency: int) -> None:
        self._engine, self._config, self._runtime, self._store = engine, config, runtime, runtime.sessions.store
        self.concurrency = concurrency
        self._size = min(engine.workers, concurrency)
        self._share = math.ceil(concurrency / self._size)
        self._workers: list[_Worker] = []
        self._supervisors: list[asyncio.Task[None]] = []
        self._waiting: deque[Attempt] = deque()
        self._outcomes: dict[Attempt, asyncio.Future[Session]] = {}
        self._roles_that_worked: frozenset[str] = frozenset()
        self._failure: Exception | None = None
        self._alarm: asyncio.TimerHandle | None = None
        self._closing = False

    async def play(self, attempt: Attempt) -> Session:
        """As `play_trial` does, on whichever worker has room."""
        if self._failure:
            raise self._failure
        outcome: asyncio.Future[Session] = asyncio.get_running_loop().create_future()
        self._outcomes[attempt] = outcome
        self._waiting.append(attempt)
        # Never more workers than attempts in play.
        if len(self._supervisors) < min(self._size, len(self._outcomes)):
            self._supervisors.append(asyncio.create_task(self._supervise()))
        self._assign()
        try:
            return await outcome
        finally:
            del self._outcomes[attempt]

    async def close(self) -> None:
        """Workers end the sessions that they have in play, as an interrupted run does."""
        self._closing = True
        if self._alarm:
            self._alarm.cancel()
        winding_up = [worker for worker in self._workers if worker.ready]
        for worker in winding_up:
            worker.outbox.put_nowait(None)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(SHUTDOWN_SECONDS):
                    while any(worker in self._workers for worker in winding_up):
                        await asyncio.sleep(0.01)
        finally:
            for supervisor in self._supervisors:
                supervisor.cancel()
            await asyncio.gather(*self._supervisors, return_exceptions=True)

    def _assign(self) -> None:
        ready = [worker for worker in self._workers if worker.ready]
        if self._closing or self._failure:
            return
        if ready and self._alarm:
            self._alarm.cancel()
            self._alarm = None
        elif not ready and not self._alarm:
            nobody = SetupError(f"No worker started in {MAX_WAIT_SECONDS:g} seconds. On Ray, each needs a free CPU.")
            self._alarm = asyncio.get_running_loop().call_later(MAX_WAIT_SECONDS, self._fail, nobody)
        while self._waiting and ready:
            idlest = min(ready, key=lambda worker: len(worker.assigned))
            if len(idlest.assigned) >= self._share:
                break
            attempt = self._waiting.popleft()
            idlest.assigned.add(attempt)
            idlest.outbox.put_nowait(RunAttempt(attempt, self._roles_that_worked))

    def _fail(self, error: Exception) -> None:
        self._failure = self._failure or error
        for outcome in self._outcomes.values():
            if not outcome.done():
                outcome.set_exception(self._failure)

    async def _supervise(self) -> None:
        """Keep one worker going for the length of the run."""
        deaths = 0
        try:
            while deaths < _DEATHS_IN_A_ROW:
                worker = _Worker(self._engine.link())
                how = await self._run_worker(worker)
                if self._closing or self._failure:
                    return
                await self._recover(worker, f"The worker died. {how}")
                deaths = 0 if worker.has_finished_one else deaths + 1
            raise SetupError(f"{deaths} workers in a row died before they had finished a trial. The last: {how}")
        except Exception as error:
            self._fail(error)

    async def _run_worker(self, worker: _Worker) -> str:
        """Start a worker and handle its messages until it ends. Returns how it ended."""
        self._workers.append(worker)
        sender, frames = asyncio.create_task(worker.send_outbox()), Frames()
        try:
            worker.outbox.put_nowait(await worker.link.start(self._config))
            while chunk := await worker.link.read():
                for message in frames.feed(chunk):
                    self._receive(worker, message)
                self._assign()
        finally:
            worker.ready = False
            sender.cancel()
            try:
                how = await worker.link.end()
            finally:
                self._workers.remove(worker)
        return how

    def _receive(self, worker: _Worker, message: object) -> None:
        match message:
            case Ready():
                worker.ready = True
            case Written():
                patiently(self._store.folder, lambda: follow(self._store, message))
            case Barrier():
                worker.outbox.put_nowait(message)
            case Spent(usage, cost):
                self._runtime.on_spend(usage, cost)
            case Fatal(reason):
                self._fail(SetupError(reason if worker.ready else f"A worker cannot start. {reason}"))
            case Done(attempt, roles_that_worked, log):
                worker.assigned.remove(attempt)
                worker.has_finished_one = True
                self._roles_that_worked |= roles_that_worked
                ((session_id, _),) = self._stored(attempt)
                if log:
                    keep_log(self._store.folder, session_id, log)
                self._settle(attempt, session_id)

    async def _recover(self, worker: _Worker, cause: str) -> None:
        """A dead worker's journals are graded as they stand, so that a failure that was certain gets no retry."""
        for attempt in worker.assigned:
            if not (stored := self._stored(attempt)):
                self._waiting.appendleft(attempt)
                continue
            ((session_id, held),) = stored
            if held:
                await salvage(self._runtime, self._store.session(session_id), cause)
            self._settle(attempt, session_id)
        self._assign()

    def _stored(self, attempt: Attempt) -> list[tuple[str, bool]]:
        return self._store.sessions_of_attempt(attempt.task, attempt.trial, attempt.number)

    def _settle(self, attempt: Attempt, session_id: str) -> None:
        if (outcome := self._outcomes.get(attempt)) and not outcome.done():
            outcome.set_result(self._store.session(session_id))

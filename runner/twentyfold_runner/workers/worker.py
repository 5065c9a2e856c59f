"""A worker: a proxy of its own, playing the attempts that arrive on its standard input."""

import asyncio
import os
import pickle
import sys
import threading
from contextlib import AsyncExitStack, suppress

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_core.garbage import collect_seldom, keep_imports
from twentyfold_core.host import raise_limits
from twentyfold_core.mirror import MirroredStore
from twentyfold_core.processes import take_standard_streams
from twentyfold_core.redaction import redacted
from twentyfold_core.store import Store
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.errors import SetupError, innermost
from twentyfold_runner.loops import to_the_end
from twentyfold_runner.trial.attempt import play_trial
from twentyfold_runner.trial.participants import make_participants
from twentyfold_runner.trial.runtime import TrialRuntime, open_runtime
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
from twentyfold_servers.catalog import Catalog


class _Channel:
    """The worker's end of the pipes to its run. Any thread may send."""

    def __init__(self) -> None:
        # An agent or a tool may print or read, so the standard streams are moved out of its way.
        self._in, outgoing = take_standard_streams()
        self._out = os.fdopen(outgoing, "wb")
        sys.stdout = sys.stderr
        self._sending = threading.Lock()
        self._heard = threading.Condition()
        self._barriers = self._passed = 0
        self._closed = False

    def send(self, message: object) -> None:
        with self._sending, suppress(OSError):
            self._out.write(framed(message))
            self._out.flush()

    def barrier(self) -> None:
        """Block until the run has stored all that was sent so far."""
        with self._heard:
            self._barriers = number = self._barriers + 1
        self.send(Barrier(number))
        with self._heard:
            self._heard.wait_for(lambda: self._passed >= number or self._closed)

    def listen(self) -> asyncio.Queue[object]:
        """The messages as they arrive. None means stop."""
        inbox: asyncio.Queue[object] = asyncio.Queue()
        threading.Thread(target=self._listen, args=(asyncio.get_running_loop(), inbox), daemon=True).start()
        return inbox

    def _listen(self, loop: asyncio.AbstractEventLoop, inbox: asyncio.Queue[object]) -> None:
        frames = Frames()
        with suppress(RuntimeError):  # The loop has closed.
            while chunk := os.read(self._in, 2**16):
                for message in frames.feed(chunk):
                    if isinstance(message, Barrier):
                        with self._heard:
                            self._passed = max(self._passed, message.number)
                            self._heard.notify_all()
                    else:
                        loop.call_soon_threadsafe(inbox.put_nowait, message)
            loop.call_soon_threadsafe(inbox.put_nowait, None)
        with self._heard:
            self._closed = True
            self._heard.notify_all()


def main() -> None:
    """Play attempts until the run says stop, or closes the pipe."""
    collect_seldom()
    keep_imports()
    raise_limits()
    channel = _Channel()
    try:
        to_the_end(_work(channel))
    except Exception as caught:
        channel.send(_fatal(caught))


async def _work(channel: _Channel) -> None:
    inbox = channel.listen()
    config = await inbox.get()
    if not isinstance(config, WorkerConfig):
        return
    async with AsyncExitStack() as stack:
        participants = make_participants(_agent(config), config.options)
        stack.push_async_callback(participants.close)
        catalog = _catalog(config)
        store = MirroredStore(config.folder, channel.send, channel.barrier) if config.mirrored else Store(config.folder)
        stack.enter_context(store)
        runtime = await stack.enter_async_context(
            open_runtime(
                store, catalog, participants, config.options, lambda usage, cost: channel.send(Spent(usage, cost))
            )
        )
        playing: set[asyncio.Task[None]] = set()
        channel.send(Ready())
        while isinstance(order := await inbox.get(), RunAttempt):
            playing.add(task := asyncio.create_task(_play(runtime, order, channel)))
            task.add_done_callback(playing.discard)
        for task in playing:
            task.cancel()
        await asyncio.gather(*playing, return_exceptions=True)


async def _play(runtime: TrialRuntime, order: RunAttempt, channel: _Channel) -> None:
    store = runtime.sessions.store
    runtime.participants.mark_working(order.roles_that_worked)
    try:
        session = await play_trial(runtime, order.attempt)
        log = store.discard(session.id) if isinstance(store, MirroredStore) else None
    except Exception as caught:
        channel.send(_fatal(caught))
    else:
        channel.send(Done(order.attempt, runtime.participants.roles_that_worked(), log))


def _agent(config: WorkerConfig) -> str | AgentFunction:
    if isinstance(config.agent, str):
        return config.agent
    try:
        function: AgentFunction = pickle.loads(config.agent)
    except Exception as error:
        raise SetupError(f"The agent's function cannot be loaded there: {type(error).__name__}: {error}.") from error
    return function


def _catalog(config: WorkerConfig) -> Catalog:
    catalog = Catalog.choose(config.domains, list(config.task_hashes))
    for task in catalog.tasks.values():
        if digest(catalog.domain_of(task).edition(task).plain()) != config.task_hashes[task.id]:
            raise SetupError(f"Its {task.id} differs from the run's. Every worker must load the same {task.domain}.")
    return catalog


def _fatal(caught: Exception) -> Fatal:
    error = innermost(caught)
    ours = "" if isinstance(error, InputError) else f"A worker failed: {type(error).__name__}: "
    return Fatal(redacted(f"{ours}{error}"))

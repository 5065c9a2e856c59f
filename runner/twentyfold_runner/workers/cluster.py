"""Workers on a Ray cluster that is already up. Only this module imports Ray."""

import asyncio
import logging
import os
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError, RayTaskError

from twentyfold_core.redaction import redacted
from twentyfold_runner.errors import SetupError
from twentyfold_runner.loops import in_thread
from twentyfold_runner.providers import provider_of
from twentyfold_runner.trial.participants import Participants
from twentyfold_runner.workers.bundle import Bundle
from twentyfold_runner.workers.messages import WorkerConfig
from twentyfold_runner.workers.pool import SHUTDOWN_SECONDS, Link
from twentyfold_runner.workers.relay import Relay
from twentyfold_servers.catalog import Catalog

_ADVICE = "Set RAY_ADDRESS to the HOST:PORT of a running cluster's head."


@asynccontextmanager
async def on_cluster(config: WorkerConfig, catalog: Catalog, participants: Participants) -> AsyncIterator["Cluster"]:
    """The Ray cluster as an engine. A connection that the caller has made is used, and left open."""
    bundle, ours = Bundle(config, catalog), not ray.is_initialized()
    try:
        if ours:
            # On a thread, where Ctrl-C need not wait for it, and it cannot take over our signals.
            await in_thread(_connect)
        yield Cluster(config.options.workers, bundle, participants)
    finally:
        if ours and ray.is_initialized():
            ray.shutdown()


def _connect() -> None:
    address = os.environ.get("RAY_ADDRESS") or "auto"
    try:
        if address != "auto":
            # Ray would try a wrong address for minutes, and would start a cluster for `local`.
            parts = urlsplit(address if "://" in address else f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("it names no host and port")
            socket.create_connection((parts.hostname, parts.port), timeout=10).close()
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise SetupError(redacted(f"Cannot reach Ray at {address}: {_last_line(error)} {_ADVICE}")) from error


class Cluster:
    """The engine that runs each worker under a Ray actor."""

    def __init__(self, workers: int | None, bundle: Bundle, participants: Participants) -> None:
        resources: dict[str, float] = ray.cluster_resources()
        self.workers = workers or max(1, int(resources.get("CPU", 0)))
        self._bundle = bundle
        # Keys go as the arguments of a call. Ray logs and displays a runtime environment.
        prefixes = tuple({f"{provider_of(model.spec)}_".upper() for model in participants.models.values()})
        variables = {name: value for name, value in os.environ.items() if name.startswith(prefixes)}
        self._start_arguments = version("twentyfold"), ray.put(bundle.archive), prefixes, variables
        # One thread reads, one writes, and one ends.
        self._relays = ray.remote(Relay).options(num_cpus=1, max_concurrency=3, scheduling_strategy="SPREAD")

    def link(self) -> Link:
        return _Actor(self._relays.remote(), self._start_arguments, self._bundle)


class _Actor:
    """The link to one worker, through its `Relay` actor."""

    def __init__(self, relay: Any, start_arguments: tuple[Any, ...], bundle: Bundle) -> None:
        self._relay, self._start_arguments, self._bundle = relay, start_arguments, bundle
        self._started = False
        self._lost: str | None = None

    async def start(self, config: WorkerConfig) -> WorkerConfig:
        try:
            scratch = await self._relay.start.remote(*self._start_arguments)
        except RayTaskError as error:
            raise SetupError(f"A worker cannot start. {_last_line(error)}") from None
        except RayError as error:
            self._lose(error)
            return config
        self._started = True
        return self._bundle.unpacked(config, scratch)

    async def write(self, data: bytes) -> None:
        await self._call("write", data)

    async def read(self) -> bytes:
        return await self._call("read") or b""

    async def end(self) -> str:
        how = None
        try:
            with suppress(TimeoutError):
                how = await asyncio.wait_for(self._call("end"), SHUTDOWN_SECONDS)
        finally:
            ray.kill(self._relay)
        return how or self._lost or "It did not answer."

    async def _call(self, method: str, *arguments: bytes) -> Any:
        if self._lost or not self._started:
            return None
        try:
            return await getattr(self._relay, method).remote(*arguments)
        except RayError as error:
            return self._lose(error)

    def _lose(self, error: RayError) -> None:
        """An actor that is only out of reach is given up too, since its stream may have a gap."""
        self._lost = self._lost or f"Ray lost it: {_last_line(error)}"
        ray.kill(self._relay)


def _last_line(error: BaseException) -> str:
    last = str(error).strip().rpartition("\n")[2].strip() or type(error).__name__
    return redacted(last.partition(" Worker exit type:")[0])[:300].rstrip(". ") + "."

"""Workers on this machine. They write to the run's own store."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from twentyfold_runner.errors import SetupError
from twentyfold_runner.loops import in_thread
from twentyfold_runner.workers.messages import WorkerConfig
from twentyfold_runner.workers.pool import Link
from twentyfold_runner.workers.process import WorkerProcess


@dataclass
class Local:
    """The engine that runs workers as child processes."""

    workers: int

    def link(self) -> Link:
        try:
            return _Pipes(WorkerProcess())
        except OSError as error:
            raise SetupError(f"Cannot start a worker: {error.strerror}. Try a lower --workers.") from error


class _Pipes:
    """The link to one local worker."""

    def __init__(self, process: WorkerProcess) -> None:
        self._process, self._threads = process, ThreadPoolExecutor(2, "twentyfold-worker")

    async def start(self, config: WorkerConfig) -> WorkerConfig:
        return config

    async def write(self, data: bytes) -> None:
        await asyncio.wrap_future(self._threads.submit(self._process.write, data))

    async def read(self) -> bytes:
        return await asyncio.wrap_future(self._threads.submit(self._process.read))

    async def end(self) -> str:
        self._threads.shutdown(wait=False)
        return await in_thread(self._process.end)

"""Which engine a run uses, and what its workers are told. What cannot reach a worker is refused here."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from twentyfold_core.base import digest
from twentyfold_core.errors import InputError
from twentyfold_core.extras import install_command
from twentyfold_runner.agents.function import AgentFunction
from twentyfold_runner.options import RunOptions
from twentyfold_runner.transport.direct import NEEDS_A_URL
from twentyfold_runner.trial.participants import Participants
from twentyfold_runner.trial.runtime import TrialRuntime
from twentyfold_runner.workers.local import Local
from twentyfold_runner.workers.messages import WorkerConfig
from twentyfold_runner.workers.pool import Engine, WorkerPool
from twentyfold_servers.catalog import Catalog


@dataclass(frozen=True)
class RemoteWorkers:
    """The engine and the workers' config, for a run whose trials are played in other processes."""

    engine: Engine
    config: WorkerConfig

    def pool(self, runtime: TrialRuntime) -> WorkerPool:
        """A pool of these workers, once the run has its folder."""
        config = replace(self.config, folder=runtime.sessions.store.folder.resolve())
        return WorkerPool(self.engine, config, runtime, config.options.at_once(self.engine.workers))


@asynccontextmanager
async def chosen_engine(
    agent: str | AgentFunction, catalog: Catalog, participants: Participants, options: RunOptions
) -> AsyncIterator[RemoteWorkers | None]:
    """The workers to use, or None to play in this process. It comes before the run folder, so a refusal leaves none."""
    if options.in_process and participants.agent.launched:
        raise InputError(NEEDS_A_URL)
    if options.engine == "ray":
        if find_spec("ray") is None:
            raise InputError(f"--engine ray needs Ray. Run: {install_command('ray', 'ray')}")
        from twentyfold_runner.workers.cluster import on_cluster

        config = _worker_config(agent, catalog, options)
        async with on_cluster(config, catalog, participants) as cluster:
            yield RemoteWorkers(cluster, config)
    elif options.workers and options.workers > 1:
        yield RemoteWorkers(Local(options.workers), _worker_config(agent, catalog, options))
    else:
        yield None


def _worker_config(agent: str | AgentFunction, catalog: Catalog, options: RunOptions) -> WorkerConfig:
    for name in sorted(catalog.domains.keys() - catalog.sources.keys()):
        raise InputError(f"Workers load their domains themselves, so give the name or folder of {name}, not an object.")
    return WorkerConfig(
        agent=agent if isinstance(agent, str) else _pickled(agent),
        options=options,
        domains=list(dict.fromkeys(catalog.sources[name] for name in catalog.domains)),
        task_hashes={task.id: digest(catalog.domain_of(task).edition(task).plain()) for task in catalog.tasks.values()},
        folder=Path(),
    )


def _pickled(function: AgentFunction) -> bytes:
    import cloudpickle  # type: ignore[import-untyped]

    try:
        return bytes(cloudpickle.dumps(function))
    except Exception as error:
        raise InputError(
            f"The agent's function cannot be sent to a worker: {error}. "
            "Have it make its clients and locks itself, or name it as py:MODULE:FUNCTION."
        ) from error

"""What a run and its workers say to each other, as pickles on a stream of bytes. Both ends are ours."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from twentyfold_core.session import Usage
from twentyfold_runner.options import RunOptions
from twentyfold_runner.schedule import Attempt

_LENGTH_BYTES = 8


# From the run.


@dataclass(frozen=True)
class WorkerConfig:
    """The first message. It may hold keys, so it is never written to a file or a command line."""

    agent: str | bytes
    """As `--agent` takes it, or a pickled function."""
    options: RunOptions
    domains: list[str]
    """As `--domain` takes them."""
    task_hashes: dict[str, str]
    """The hash of each task to play, as the run sees it."""
    folder: Path
    mirrored: bool = False
    """The folder is not the run's, so the worker sends what it stores."""


@dataclass(frozen=True)
class RunAttempt:
    """Asks a worker to play an attempt."""

    attempt: Attempt
    roles_that_worked: frozenset[str]
    """The roles that have worked on any worker."""


# From a worker.


@dataclass(frozen=True)
class Ready:
    """The worker has loaded its domains, and can take attempts."""


@dataclass(frozen=True)
class Spent:
    """A model's usage, for the run's budget."""

    usage: Usage
    cost: float


@dataclass(frozen=True)
class Barrier:
    """The run sends it back once it has stored every message that came before it."""

    number: int


@dataclass(frozen=True)
class Done:
    """An attempt has ended. A mirrored worker sends the agent's log with it."""

    attempt: Attempt
    roles_that_worked: frozenset[str]
    log: bytes | None = None


@dataclass(frozen=True)
class Fatal:
    """No trial could go better, so the run stops."""

    reason: str


def framed(message: object) -> bytes:
    """A message as bytes, after its length."""
    body = pickle.dumps(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


class Frames:
    """Joins chunks into messages. One that a kill cut short is never returned."""

    def __init__(self) -> None:
        self._held = bytearray()

    def feed(self, chunk: bytes) -> list[object]:
        """Add a chunk, and return the messages that it completes."""
        self._held += chunk
        messages = []
        while len(self._held) >= (end := _LENGTH_BYTES + int.from_bytes(self._held[:_LENGTH_BYTES])):
            messages.append(pickle.loads(self._held[_LENGTH_BYTES:end]))
            del self._held[:end]
        return messages

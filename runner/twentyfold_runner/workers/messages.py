"""What a run and its workers say to each other, as pickles on a stream of bytes. Both ends are ours."""

import pickle
from dataclasses import dataclass
from pathlib import Path

from twentyfold_core.session import Usage
from twentyfold_runner.request import RunOptions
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
    editions: dict[str, str]
    """The hash of each task to play, as the run sees it."""
    folder: Path
    mirrored: bool = False
    """The folder is not the run's, so the worker sends what it stores."""


@dataclass(frozen=True)
class RunAttempt:
    attempt: Attempt
    roles_that_worked: frozenset[str]
    """The roles that have worked on any worker."""


# From a worker.


@dataclass(frozen=True)
class Ready:
    pass


@dataclass(frozen=True)
class Spent:
    usage: Usage
    cost: float


@dataclass(frozen=True)
class Barrier:
    """The run sends it back once it has taken in all that came before."""

    number: int


@dataclass(frozen=True)
class Done:
    attempt: Attempt
    roles_that_worked: frozenset[str]
    log: bytes | None = None


@dataclass(frozen=True)
class Fatal:
    """No trial could go better, so the run stops."""

    reason: str


def framed(message: object) -> bytes:
    body = pickle.dumps(message)
    return len(body).to_bytes(_LENGTH_BYTES) + body


class Frames:
    """Joins chunks into messages. One that a kill cut short is never returned."""

    def __init__(self) -> None:
        self._held = bytearray()

    def feed(self, chunk: bytes) -> list[object]:
        self._held += chunk
        messages = []
        while len(self._held) >= (end := _LENGTH_BYTES + int.from_bytes(self._held[:_LENGTH_BYTES])):
            messages.append(pickle.loads(self._held[_LENGTH_BYTES:end]))
            del self._held[:end]
        return messages

"""The process that holds the imported back end, and the child that it forks for each session."""

import json
import os
import re
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import Any

from pydantic_core import from_json

from twentyfold_core.errors import DomainBug
from twentyfold_core.processes import OutputTail, ProcessGroup
from twentyfold_core.redaction import redacted
from twentyfold_servers.python.settings import Settings

_WORKER = Path(__file__).with_name("worker.py")
_MAX_REPLY_BYTES = 256 * 2**20
_KEPT_BYTES = 2000
# The rest stays behind: a model's key is not the back end's business, and our PYTHONPATH would lead it to our packages.
_INHERITED = re.compile(r"PATH|HOME|USER|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+")


class _Gone(Exception):
    """The process at the other end has ended."""


class _Channel:
    """A socket that carries a line of JSON each way."""

    def __init__(self, end: socket.socket, timeout: float) -> None:
        end.settimeout(timeout)
        self._socket, self._lines = end, end.makefile("rb")

    def ask(self, message: dict[str, Any], descriptors: Sequence[int] = ()) -> dict[str, Any]:
        """The reply. Raises _Gone, TimeoutError, or DomainBug for an exception in the user's code."""
        sent = json.dumps(message).encode() + b"\n"
        try:
            if descriptors:
                socket.send_fds(self._socket, [sent], descriptors)
            else:
                self._socket.sendall(sent)
            line = self._lines.readline(_MAX_REPLY_BYTES)
        except ConnectionError:
            raise _Gone from None
        if len(line) == _MAX_REPLY_BYTES:
            raise DomainBug(f"its reply is over the limit of {_MAX_REPLY_BYTES // 2**20} MiB.")
        if not line.endswith(b"\n"):
            raise _Gone
        try:
            reply: dict[str, Any] = from_json(line)
        except ValueError as error:
            raise DomainBug(f"its reply cannot be stored: {error}.") from None
        if "bug" in reply:
            raise DomainBug(redacted(reply["bug"]))
        return reply

    def close(self) -> None:
        """Close our end."""
        self._lines.close()
        self._socket.close()


class Host:
    """The user's interpreter with the back end loaded. Raises DomainBug if it cannot be started."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._lock = settings, threading.RLock()
        ours, theirs = socket.socketpair()
        self._orders = _Channel(ours, settings.start_timeout)
        # One hash seed, so that a set is walked in the same order when a session is resumed in another process.
        environment = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name)}
        environment |= {"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}
        environment |= {name: os.path.expandvars(value) for name, value in settings.env.items()}
        try:
            with theirs:
                self._group = ProcessGroup(
                    [settings.python, str(_WORKER), str(theirs.fileno())],
                    cwd=settings.folder,
                    env=environment,
                    pass_fds=[theirs.fileno()],
                    stdin=DEVNULL,
                    stdout=PIPE,
                    stderr=STDOUT,
                )
        except (FileNotFoundError, PermissionError, NotADirectoryError, ValueError) as error:
            self._orders.close()
            reason = getattr(error, "strerror", error)
            raise DomainBug(f"The interpreter {settings.python} cannot be started: {reason}.") from None
        self._output = OutputTail(self._group.process.stdout, _KEPT_BYTES)
        self.description = self._order(
            {"file": str(settings.file), "name": settings.factory, "options": settings.options}
        )

    @property
    def is_running(self) -> bool:
        """Whether it can still fork."""
        return self._group.process.poll() is None

    def _order(self, message: dict[str, Any], descriptors: Sequence[int] = ()) -> dict[str, Any]:
        with self._lock:
            try:
                if not self.is_running:
                    raise _Gone
                return self._orders.ask(message, descriptors)
            except TimeoutError:
                problem = f"it gave no answer in {self._settings.start_timeout:g} seconds (`start_timeout`)."
            except _Gone:
                self.close()
                problem = f"it exited. Its last output: {redacted(self._output.text()).strip() or '(none)'}"
            except DomainBug as bug:
                problem = str(bug)
            except BaseException:
                # An answer may be on its way, and the next order would take it for its own.
                self.close()
                raise
            self.close()
        raise DomainBug(f"{self._settings.file.name} failed in {self._settings.python}: {problem}")

    def fork(self) -> "Child":
        """A new process that holds the back end as it was loaded."""
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                pid = self._order({}, [theirs.fileno()])["pid"]
            except BaseException:
                ours.close()
                raise
        return Child(self, pid, ours, self._settings.timeout)

    def end_child(self, pid: int) -> int | None:
        """Kill a child, and return its exit status. None if the host has ended, and its children with it."""
        with suppress(DomainBug):
            return int(self._order({"end": pid})["status"])
        return None

    def close(self) -> None:
        """End it and all of its children."""
        self._group.end()
        with self._lock:
            self._orders.close()


class Child:
    """One session's process."""

    def __init__(self, host: Host, pid: int, end: socket.socket, timeout: float) -> None:
        self._host, self._channel, self._timeout = host, _Channel(end, timeout), timeout
        self._pid: int | None = pid

    def ask(self, about: str, **request: Any) -> dict[str, Any]:
        """The reply to a request. A DomainBug names what it was `about`."""
        try:
            return self._channel.ask(request)
        except TimeoutError:
            problem = f"it gave no answer in {self._timeout:g} seconds (`timeout`)."
        except _Gone:
            status = self.end()
            problem = "its process was ended." if status is None else f"its process exited with status {status}."
        except DomainBug as bug:
            problem = str(bug)
        raise DomainBug(f"The back end failed in {about}: {problem}")

    def end(self) -> int | None:
        """Kill it, and return its exit status if that is known."""
        pid, self._pid = self._pid, None
        self._channel.close()
        return None if pid is None else self._host.end_child(pid)

"""The program that runs in the user's interpreter, so it uses only the standard library of Python 3.9.

It makes the back end once, says what it offers, and then forks a child for each session. Every message is one line of
JSON. Its argument is the descriptor of the socket on which it takes orders.
"""

from __future__ import annotations

import asyncio
import dataclasses
import datetime
import decimal
import enum
import gc
import importlib.util
import inspect
import json
import os
import random
import signal
import socket
import sys
import traceback
import uuid
from typing import Any

_REQUIRED = ("tools", "tables", "state", "call")


def _plain(value: Any) -> Any:
    """What JSON has no spelling for, as a journal holds it."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (decimal.Decimal, uuid.UUID)):
        return str(value)
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    raise TypeError(f"A value of the type {type(value).__name__} cannot be written as JSON.")


_strictly = json.JSONEncoder(default=_plain, allow_nan=False, separators=(",", ":")).encode


def _encode(value: Any) -> str:
    try:
        return _strictly(value)
    except ValueError:
        # An agent can get a tool to store NaN or infinity. As text it is a wrong value, and earns no second try.
        return _strictly(json.loads(json.dumps(value, default=_plain), parse_constant=str))


def _bug(error: BaseException) -> dict[str, str]:
    """The error, with the last line of the user's code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename.startswith(os.getcwd()) and frame.filename != __file__]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own else ""
    return {"bug": f"{type(error).__name__}: {error}{place}"}


class Served:
    """The user's object, and the state that was last reported of it."""

    def __init__(self, file: str, name: str, options: dict[str, Any]) -> None:
        # As for a script, the files beside it can be imported, and those beside this one cannot.
        sys.path[:] = [os.path.dirname(file), *(path for path in sys.path if path != os.path.dirname(__file__))]
        spec = importlib.util.spec_from_file_location(os.path.splitext(os.path.basename(file))[0], file)
        assert spec is not None and spec.loader is not None
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        self._backend = getattr(module, name)(**options)
        for method in _REQUIRED:
            if not hasattr(self._backend, method):
                raise TypeError(f"{name} needs a method `{method}`.")
        self._reported: dict[str, str] = {}
        self._loop: asyncio.AbstractEventLoop | None = None

    def _run(self, method: str, *arguments: Any) -> Any:
        result = getattr(self._backend, method)(*arguments) if hasattr(self._backend, method) else None
        if not inspect.isawaitable(result):
            return result
        self._loop = self._loop or asyncio.new_event_loop()
        return self._loop.run_until_complete(result)

    def _changed_tables(self) -> dict[str, str]:
        """Each table that differs from its last report, as JSON."""
        state = {name: _encode(list(rows)) for name, rows in self._run("state").items()}
        changed = {name: text for name, text in state.items() if self._reported.get(name) != text}
        emptied = dict.fromkeys(self._reported.keys() - state.keys(), "[]")
        self._reported = state
        return {**changed, **emptied}

    def describe(self) -> dict[str, Any]:
        """All that is the same in every session."""
        found = {name: self._run(name) for name in ("tools", "tables")}
        found.update(about=self._run("about") or {}, scores=hasattr(self._backend, "score"))
        found.update(state=self._changed_tables())
        if self._loop:
            # A forked child cannot share its parent's loop.
            self._loop.close()
            self._loop = None
        return found

    def start(self, task: dict[str, Any]) -> dict[str, Any]:
        """Set a task up."""
        # A session is resumed by running its calls again, and they must draw the same numbers.
        random.seed(task["id"])
        self._run("start", {**task, "now": datetime.datetime.fromisoformat(task["now"])})
        return {"state": self._changed_tables()}

    def call(self, tool: str, arguments: dict[str, Any], now: str) -> dict[str, Any]:
        """Run a tool."""
        try:
            reply = {"result": self._run("call", tool, arguments, datetime.datetime.fromisoformat(now))}
        except getattr(self._backend, "refusals", ()) as refusal:
            reply = {"refusal": str(refusal)}
        return {**reply, "state": self._changed_tables()}

    def score(self) -> dict[str, Any]:
        """The back end's own judgement of the session so far."""
        return {"score": self._run("score")}


def _send(channel: socket.socket, message: dict[str, Any]) -> None:
    channel.sendall(_encode(message).encode() + b"\n")


def _serve_session(served: Served, channel: socket.socket) -> None:
    for line in channel.makefile("rb"):
        request = json.loads(line)
        try:
            _send(channel, getattr(served, request.pop("do"))(**request))
        except Exception as error:
            _send(channel, _bug(error))


def _fork(served: Served, orders: socket.socket, descriptor: int) -> int:
    pid = os.fork()
    if pid:
        os.close(descriptor)
        return pid
    status = 1
    try:
        orders.close()
        os.set_inheritable(descriptor, False)
        _serve_session(served, socket.socket(fileno=descriptor))
        status = 0
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else 1
    finally:
        os._exit(status)


def main() -> None:
    """Load the back end, and then start and end sessions until the socket closes."""
    orders = socket.socket(fileno=int(sys.argv[1]))
    orders.set_inheritable(False)
    with orders.makefile("rb") as lines:
        settings = json.loads(lines.readline())
    try:
        if not hasattr(socket, "recv_fds"):
            raise RuntimeError(f"Python 3.9 or later is needed, and this is {sys.version.split()[0]}.")
        served = Served(**settings)
        _send(orders, served.describe())
    except Exception as error:
        _send(orders, _bug(error))
        return
    # Otherwise each child's collector would touch, and so copy, all that was imported.
    gc.freeze()
    while True:
        text, descriptors, _, _ = socket.recv_fds(orders, 1024, 1)
        if not text:
            return
        if descriptors:
            _send(orders, {"pid": _fork(served, orders, descriptors[0])})
        else:
            # A child is reaped only here, so its id cannot have passed to another process.
            pid = json.loads(text)["end"]
            os.kill(pid, signal.SIGKILL)
            _send(orders, {"status": os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])})


if __name__ == "__main__":
    main()

"""A blocking MCP client for a process of ours, over stdio or streamable HTTP.

The SDK's client would own the process, and need an event loop in each of the proxy's threads.
"""

import itertools
import json
import queue
import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Any

from twentyfold_servers.outside.server.process import Failure, Process

Message = dict[str, Any]
MAX_REPLY_BYTES = 16 * 2**20
_HANDSHAKE, _STATELESS = "2025-11-25", "2026-07-28"
_US = {"name": "twentyfold", "version": "1"}
_ENVELOPE = {"protocolVersion": _STATELESS, "clientCapabilities": {}, "clientInfo": _US}
# An agent can ask for too much, and that is not the server's failure.
_TOO_LONG: Message = {"error": {"message": f"The result is longer than {MAX_REPLY_BYTES // 2**20} MiB. Ask for less."}}


class Client:
    def __init__(self, process: Process, path: str | None) -> None:
        self._process, self._path, self._port = process, path, process.port
        self._numbers = itertools.count(1)
        self._headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        self._stateless = False
        self._lines: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        if path is None:
            threading.Thread(target=self._read_lines, daemon=True).start()

    def connect(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._path is not None and self._process.status() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port), timeout=1):
                break
            if time.monotonic() > deadline:
                raise Failure(f"did not listen on 127.0.0.1, at the {{port}} that it was given, within {seconds:g} s")
            time.sleep(0.03)
        reply = self.request(
            "initialize", {"protocolVersion": _HANDSHAKE, "capabilities": {}, "clientInfo": _US}, seconds
        )
        # A server that knows only the stateless revision refuses the handshake.
        self._stateless = "error" in reply
        agreed = _STATELESS if self._stateless else reply["result"].get("protocolVersion", _HANDSHAKE)
        self._headers["mcp-protocol-version"] = str(agreed)
        if not self._stateless:
            self._exchange({"method": "notifications/initialized"}, seconds)
        if "mcp-session-id" in self._headers:
            listening = threading.Event()
            threading.Thread(target=self._listen, args=(listening,), daemon=True).start()
            listening.wait(1)

    def _listen(self, listening: threading.Event) -> None:
        """In the middle of a call, a server may ask us something on a stream of its own, and wait for the answer."""
        with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", self._path or "/", headers=self._headers)
            with connection.getresponse() as response:
                listening.set()
                for message in _events(response):
                    self._answer(message)

    def _answer(self, message: Message) -> None:
        if "method" in message and "id" in message:
            unknown = {"error": {"code": -32601, "message": "This client has no such method."}}
            list(self._send({"id": message["id"], **({"result": {}} if message["method"] == "ping" else unknown)}, 10))

    def request(self, method: str, params: Message, seconds: float) -> Message:
        """A reply with a `result` or an `error`, each a mapping. Raises Failure."""
        if self._stateless:
            params = {**params, "_meta": {f"io.modelcontextprotocol/{name}": v for name, v in _ENVELOPE.items()}}
        reply = self._exchange({"id": next(self._numbers), "method": method, "params": params}, seconds)
        if not isinstance(reply.get("error", reply.get("result")), dict):
            raise Failure(f"gave a reply to {method} that is not MCP")
        return reply

    def _exchange(self, sent: Message, seconds: float) -> Message:
        deadline, cause = time.monotonic() + seconds, "closed the connection"
        # Killing it also frees us from a write that it never reads.
        watchdog = threading.Timer(seconds, self._process.end)
        watchdog.daemon = True
        watchdog.start()
        try:
            for message in self._send(sent, seconds + 1):
                if "method" not in message and message.get("id") in (sent.get("id"), None):
                    return message
                self._answer(message)
            if "id" not in sent:
                return {}
        except (OSError, ValueError, HTTPException, queue.Empty) as error:
            cause = f"broke the connection ({error})"
        finally:
            watchdog.cancel()
        if time.monotonic() >= deadline:
            raise Failure(f"did not answer within {seconds:g} s")
        status = self._process.status(wait=2)
        raise Failure(cause if status is None else f"exited with status {status}")

    def _send(self, message: Message, seconds: float) -> Iterator[Message]:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        is_request = "id" in message and "method" in message
        if self._path is None:
            self._process.stdin.write(body + b"\n")
            self._process.stdin.flush()
            while is_request and (line := self._lines.get(timeout=seconds)) is not None:
                yield line
            return
        # Whatever answers at a dead server's port is not ours.
        if self._process.status() is not None:
            raise ConnectionError
        routing = {"mcp-method": message.get("method"), "mcp-name": message.get("params", {}).get("name")}
        headers = self._headers | {name: value for name, value in routing.items() if value and self._stateless}
        with closing(HTTPConnection("127.0.0.1", self._port, timeout=seconds)) as connection:
            connection.request("POST", self._path, body, headers)
            with connection.getresponse() as response:
                if session := response.getheader("mcp-session-id"):
                    self._headers["mcp-session-id"] = session
                if "text/event-stream" in response.getheader("content-type", ""):
                    yield from _events(response)
                elif is_request:
                    reply = _parsed(response.read(MAX_REPLY_BYTES + 1))
                    if reply is None:
                        raise Failure(f"answered {self._path} with HTTP {response.status}, and no MCP reply")
                    yield reply | {"id": None}

    def _read_lines(self) -> None:
        with self._process.stdout as stream:
            while line := stream.readline(MAX_REPLY_BYTES + 1):
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = stream.readline(2**20)
                # Many servers print a banner where only messages belong.
                if message := _parsed(line):
                    self._lines.put(message)
        self._lines.put(None)


def _parsed(text: bytes) -> Message | None:
    if len(text) > MAX_REPLY_BYTES:
        return _TOO_LONG
    try:
        message = json.loads(text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) and "jsonrpc" in message else None


def _events(lines: Iterable[bytes]) -> Iterator[Message]:
    data = b""
    for line in lines:
        if line.startswith(b"data:"):
            data += line[5:]
        elif not line.strip():
            if message := _parsed(data):
                yield message
            data = b""

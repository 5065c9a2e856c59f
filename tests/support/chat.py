"""A chat service on loopback. A test gives it a `brain`: a function from a `Turn` to a reply, or to what it `Sends`."""

import json
import socket
import sys
import threading
from collections import Counter
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from support.playing import SHORT_WAY

DECLINED = "An overdue loan cannot be renewed."


def free_address(path="/mcp"):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{probe.getsockname()[1]}{path}"


def mcp(url, method, headers=None, **params):
    """One MCP request. Returns its result, or the status of a refusal."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc, timeout=60)
    try:
        sent = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **(headers or {})}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        connection.request("POST", f"{parts.path}?{parts.query}", body, sent)
        response = connection.getresponse()
        return json.load(response)["result"] if response.status == 200 else response.status
    finally:
        connection.close()


def call(url, tool, arguments, headers=None, meta=None):
    return mcp(url, "tools/call", headers, name=tool, arguments=arguments, **({"_meta": meta} if meta else {}))


def decline(url, **context):
    """Does the work of the library's shortest task, and returns the reply that ends it."""
    for tool, arguments in SHORT_WAY[:2]:
        call(url, tool, arguments, **context)
    return DECLINED


@dataclass
class Turn:
    path: str
    headers: Message
    body: dict
    number: int
    """In its conversation, from 1."""

    @property
    def conversation(self):
        return self.headers["X-Twentyfold-Conversation"]


@dataclass
class Sends:
    body: str | dict | list
    content_type: str = "application/json"
    status: int | None = 200
    """None breaks the connection off."""
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        conversation = self.headers["X-Twentyfold-Conversation"]
        self.server.counts[conversation] += 1
        turn = Turn(self.path, self.headers, body, self.server.counts[conversation])
        self.server.turns.append(turn)
        answer = self.server.brain(turn)
        answer = answer if isinstance(answer, Sends) else Sends({"reply": answer})
        if answer.status is None:
            return
        payload = (answer.body if isinstance(answer.body, str) else json.dumps(answer.body)).encode()
        self.send_response(answer.status)
        for name, value in {
            "content-type": answer.content_type,
            "content-length": len(payload),
            **answer.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


class Service(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, brain=None, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.brain, self.turns, self.counts = brain, [], Counter()
        self.url = f"http://127.0.0.1:{self.server_port}/chat"
        self.agent = f"chat:{self.url}"

    def handle_error(self, request, client_address):
        """A run may end in the middle of a turn, so only a brain's own bug is worth a traceback."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

"""A relay between a server and its PostgreSQL copy, which puts the SQL that passes on the task's clock.

Nothing inside a database can redefine CURRENT_TIMESTAMP, and the cluster's own clock is not ours to change.
"""

import socket
import struct
import threading
from contextlib import closing, suppress
from io import BufferedReader
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from twentyfold_servers.outside.clock.rewriting import on_task_clock

_ENCRYPTION_REQUESTS = (struct.pack("!I", 80877103), struct.pack("!I", 80877104))
_SQL_FIELD = {b"Q": 0, b"P": 1}
"""The messages that hold SQL, a query and a statement to prepare, and how many fields come before it."""


class Relay:
    """Listens as the cluster does: on loopback for a host, or in a private folder for a Unix socket."""

    def __init__(self, url: str, host: str, port: int, scratch: Path) -> None:
        """`url` is the copy's, and `host` and `port` are where it leads."""
        parts = urlsplit(url)
        query = [pair for pair in parse_qsl(parts.query) if pair[0] not in ("host", "hostaddr", "port")]
        self._cluster: str | tuple[str, int]
        if host.startswith("/"):
            folder = scratch / parts.path.rpartition("_")[2]
            folder.mkdir(mode=0o700)
            self._cluster, place = f"{host}/.s.PGSQL.{port}", ""
            self._listener = socket.create_server(f"{folder}/.s.PGSQL.{port}", family=socket.AF_UNIX)
            query += [("host", str(folder)), ("port", str(port))]
        else:
            self._cluster, self._listener = (host, port), socket.create_server(("127.0.0.1", 0))
            place = f"127.0.0.1:{self._listener.getsockname()[1]}"
        login = "".join(parts.netloc.rpartition("@")[:2])
        self.url = f"{parts.scheme}://{login}{place}{parts.path}?{urlencode(query, quote_via=quote)}".removesuffix("?")
        """The copy's URL, by way of the relay."""
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        """Take no more connections. Those that are open end with their server."""
        with suppress(OSError), closing(self._listener):
            self._listener.shutdown(socket.SHUT_RDWR)

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _connect(self) -> socket.socket:
        if isinstance(self._cluster, tuple):
            return socket.create_connection(self._cluster)
        cluster = socket.socket(socket.AF_UNIX)
        cluster.connect(self._cluster)
        return cluster

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError, struct.error), client, client.makefile("rb") as sent, self._connect() as cluster:
            for end in (client, cluster) if isinstance(self._cluster, tuple) else ():
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (first := _read(sent)) in _ENCRYPTION_REQUESTS:
                client.sendall(b"N")
            answers = threading.Thread(target=_copy, args=(cluster, client), daemon=True)
            answers.start()
            try:
                cluster.sendall(_framed(first))
                while kind := sent.read(1):
                    cluster.sendall(kind + _framed(_rewritten(kind, _read(sent))))
            finally:
                with suppress(OSError):
                    cluster.shutdown(socket.SHUT_RDWR)
                answers.join()


def _read(stream: BufferedReader) -> bytes:
    (length,) = struct.unpack("!I", stream.read(4))
    return stream.read(max(0, length - 4))


def _framed(body: bytes) -> bytes:
    return struct.pack("!I", len(body) + 4) + body


def _rewritten(kind: bytes, body: bytes) -> bytes:
    if kind not in _SQL_FIELD:
        return body
    at = _SQL_FIELD[kind]
    fields = body.split(b"\0", at + 1)
    # Latin-1 gives back every byte as it came, whatever the client's encoding.
    fields[at : at + 1] = [on_task_clock(sql.decode("latin-1")).encode("latin-1") for sql in fields[at : at + 1]]
    return b"\0".join(fields)


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(2**16):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)

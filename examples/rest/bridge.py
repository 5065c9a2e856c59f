"""Serves a REST service as MCP tools over stdio: python bridge.py OPENAPI_FILE COMMAND [ARGUMENT ...]

The command must listen on 127.0.0.1, at the port in the variable PORT or at $PORT among its arguments.
"""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import yaml
from fastmcp import FastMCP
from mcp_types import ToolAnnotations


def start(command):
    """Start the service, and return its port once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = [word.replace("$PORT", str(port)) for word in command]
    # Our own stdin and stdout carry MCP, so the service gets neither.
    service = subprocess.Popen(
        words, env={**os.environ, "PORT": str(port)}, stdin=subprocess.DEVNULL, stdout=sys.stderr
    )
    # Without this, each later call would read as a refusal, and the agent would be blamed.
    threading.Thread(target=lambda: os._exit(service.wait() or 1), daemon=True).start()
    while True:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return port
        time.sleep(0.05)


class Client(httpx2.AsyncClient):
    """Ends the bridge if the service drops a request, which is no fault of the agent's."""

    async def send(self, request, **options):
        try:
            return await super().send(request, **options)
        except (httpx2.NetworkError, httpx2.RemoteProtocolError) as error:
            print(f"The service did not answer {request.method} {request.url.path}: {error!r}", file=sys.stderr)
            os._exit(1)


def mark_reads(route, tool):
    """A GET only reads."""
    tool.annotations = ToolAnnotations(read_only_hint=route.method == "GET")


if __name__ == "__main__":
    spec = yaml.safe_load(Path(sys.argv[1]).read_bytes())  # JSON is YAML too.
    base = urlsplit((spec.get("servers") or [{}])[0].get("url", "")).path
    client = Client(base_url=f"http://127.0.0.1:{start(sys.argv[2:])}{base}", trust_env=False, timeout=None)
    server = FastMCP.from_openapi(spec, client, mcp_component_fn=mark_reads, validate_output=False)
    server.run(show_banner=False)

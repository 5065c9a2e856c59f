"""Following a page of the docs as a newcomer would."""

import os
import re
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack, suppress

from hatchling.builders.wheel import WheelBuilder

from support.authoring import DOCS, blocks, write
from support.chat import free_address
from twentyfold_core.processes import ProcessGroup


def _installed_wheel(tmp_path):
    """The commands, from the built wheel's files."""
    with zipfile.ZipFile(next(WheelBuilder(str(DOCS.parent)).build(directory=str(tmp_path / "dist")))) as wheel:
        wheel.extractall(tmp_path / "site")
    for name in ("twentyfold", "pytest"):
        write(tmp_path / "bin" / name, f'#!/bin/sh\nexec "{sys.executable}" -m {name} "$@"\n').chmod(0o755)
    return {**os.environ, "PYTHONPATH": str(tmp_path / "site"), "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}


def _listening(script, port, **options):
    """Starts a service, and waits for its port."""
    group = ProcessGroup(["sh", "-ec", script], **options)
    for _ in range(1200):
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return group
        if group.process.poll() is not None:
            break
        time.sleep(0.1)
    raise AssertionError(f"It ended with {group.end()} and never listened: {script}")


def follow(page, here, tmp_path, ports=()):
    """Returns what the commands printed, and the folder that they ended in. Free ports take the place of `ports`."""
    printed, services = "", {}
    environment = _installed_wheel(tmp_path)
    free = {str(port): free_address("").rpartition(":")[2] for port in ports}
    with ExitStack() as stack:
        for kind, words, written in blocks(page):
            how, _, name = words.partition("=")
            text = re.sub(r"(?<=[:=])\d+", lambda port: free.get(port[0], port[0]), written)
            if how == "port":
                if name in services:
                    services[name].end()
                services[name] = _listening(text, int(free[name]), cwd=here, env=environment)
                stack.callback(services[name].end)
            elif how == "from":
                assert written in (here / name).read_text()
            elif how == "background":
                # On a free port, as another test may hold the usual one.
                script = ["sh", "-c", f"exec {text.strip()} --port 0"]
                server = subprocess.Popen(script, cwd=here, env=environment, stdout=subprocess.PIPE, text=True)
                stack.enter_context(server)
                stack.callback(server.kill)
                environment["URL"] = next(
                    found[0] for line in server.stdout if (found := re.search(r"http\S+/mcp", line))
                )
            elif kind == "sh" and how != "untested":
                script = ["sh", "-ec", f"{text}pwd"]
                done = subprocess.run(script, cwd=here, env=environment, capture_output=True, text=True, timeout=600)
                assert done.returncode == (1 if how == "fails" else 0), text + done.stdout + done.stderr
                printed += done.stdout
                here /= "." if how == "fails" else done.stdout.splitlines()[-1]
            elif kind == "diff":
                old, new = ("".join(line[1:] for line in text.splitlines(True) if line[0] != sign) for sign in "+-")
                assert old in (here / name).read_text()
                (here / name).write_text((here / name).read_text().replace(old, new))
            elif kind != "sh" and how:
                with (here / name).open({"append": "a", "file": "x"}[how]) as file:
                    file.write(text)
    return printed, here

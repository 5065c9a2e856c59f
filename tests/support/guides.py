"""Following a page of the docs as a newcomer would."""

import os
import re
import shlex
import socket
import subprocess
import sys
import time
import zipfile
from contextlib import ExitStack, chdir, suppress
from pathlib import Path
from tempfile import TemporaryFile

from hatchling.builders.wheel import WheelBuilder

from support.authoring import DOCS, Done, blocks, command, write
from support.chat import free_address
from twentyfold_core.processes import ProcessGroup


def _installed_wheel(tmp_path, environment):
    """The commands, from the built wheel's files."""
    with zipfile.ZipFile(next(WheelBuilder(str(DOCS.parent)).build(directory=str(tmp_path / "dist")))) as wheel:
        wheel.extractall(tmp_path / "site")
    for name in ("twentyfold", "pytest"):
        write(tmp_path / "bin" / name, f'#!/bin/sh\nexec "{sys.executable}" -m {name} "$@"\n').chmod(0o755)
    return {**environment, "PYTHONPATH": str(tmp_path / "site"), "PATH": f"{tmp_path / 'bin'}:{environment['PATH']}"}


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


def _ran(script, **options):
    """Its exit status, output and errors. Whatever it left in the background is ended."""
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        group = ProcessGroup(["sh", "-ec", script], stdout=out, stderr=err, **options)
        try:
            group.process.wait(600)
        finally:
            code = group.end()
        out.seek(0)
        err.seek(0)
        return Done(code, out.read(), err.read())


def follow(page, here, wheel_in=None, ports=(), in_process=False):
    """Returns what the commands printed, and the folder that they ended in. Free ports take the place of `ports`.

    With `wheel_in`, a folder, the commands are those of a wheel that is built there. With `in_process`, each `sh` block
    must hold only `twentyfold` commands, which saves starting Python for each. The word after a block's language says
    what to do with it:

    - `sh` runs, and must exit 0; `sh fails` must exit 1; `sh untested` needs a key or an install, and is skipped;
    - `sh port=N` is a service that stays up, and `sh background` a `twentyfold serve` whose address is then `$URL`;
    - `file=PATH` is saved, `append=PATH` is added, `diff file=PATH` is applied, and `from=PATH` must be in that file.
    """
    printed, services = "", {}
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    if wheel_in:
        environment = _installed_wheel(wheel_in, environment)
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
            elif kind == "sh" and how != "untested" and in_process:
                for line in text.replace("\\\n", "").splitlines():
                    with chdir(here):
                        done = command(*shlex.split(line.removeprefix("twentyfold "), comments=True))
                    assert done.code == (1 if how == "fails" else 0), line + done.out + done.err
                    printed += done.out
            elif kind == "sh" and how != "untested":
                done = _ran(f"{text}pwd", cwd=here, env=environment)
                assert done.code == (1 if how == "fails" else 0), text + done.out + done.err
                printed += done.out
                here /= "." if how == "fails" else done.out.splitlines()[-1]
            elif kind == "diff":
                old, new = ("".join(line[1:] for line in text.splitlines(True) if line[0] != sign) for sign in "+-")
                assert old in (here / name).read_text()
                (here / name).write_text((here / name).read_text().replace(old, new))
            elif name:
                with (here / name).open({"append": "a", "file": "x"}[how]) as file:
                    file.write(text)
    return printed, here

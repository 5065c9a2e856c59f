"""The Ray actor. It starts an ordinary worker on its node, and passes bytes to and from it."""

import io
import os
import shutil
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from twentyfold_core.errors import InputError
from twentyfold_runner.workers.process import WorkerProcess


class Relay:
    """Has the methods of `WorkerProcess`, for the run to call through Ray."""

    def start(self, release: str, archive: bytes, prefixes: tuple[str, ...], variables: dict[str, str]) -> Path:
        """Unpack, start the worker, and return its folder. `variables` replace the node's own with those `prefixes`."""
        if (here := version("twentyfold")) != release:
            raise InputError(f"The node has Twentyfold {here}, and the run has {release}. Install the same on both.")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
        scratch = Path(tempfile.mkdtemp(prefix="twentyfold-"))
        try:
            with zipfile.ZipFile(io.BytesIO(archive)) as files:
                for file in files.infolist():
                    os.chmod(files.extract(file, scratch / "files"), file.external_attr >> 16 & 0o777)
            self._process = WorkerProcess(environment | variables, scratch)
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
        return scratch

    def write(self, data: bytes) -> None:
        self._process.write(data)

    def read(self) -> bytes:
        return self._process.read()

    def end(self) -> str:
        return self._process.end()

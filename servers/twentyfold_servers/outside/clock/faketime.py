"""The task's time for a server's process, through libfaketime."""

import mmap
import os
import secrets
import sysconfig
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

LIBRARY_SETTING = "TWENTYFOLD_FAKETIME"
_NAME = "libfaketimeMT.so.1"
_FOLDERS = (f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}", "/usr/lib64", "/usr/lib", "/usr/local/lib")
_SWITCHED_OFF = {
    # It fails a sleep until a monotonic time, which is Python's time.sleep. Under another name, libc's own is called.
    b"\0clock_nanosleep\0": b"\0Clock_nanosleep\0",
    # It would leave two files in /dev/shm for each process that we kill. With no valid name, it does without them.
    b"/faketime_sem_": b"/faketime/sem_",
}
_GO_MARK = b"\xff Go buildinf:"


def private_library(scratch: Path) -> Path:
    """A copy of libfaketime, without two parts of version 0.9.10 that do harm. Raises ValueError if there is none."""
    given = os.environ.get(LIBRARY_SETTING)
    places = [Path(given)] if given else [Path(folder, "faketime", _NAME) for folder in _FOLDERS]
    found = next((place for place in places if place.is_file()), None)
    if found is None or not Path("/proc/self").exists():
        raise ValueError(
            "it needs libfaketime, on Linux. Run `apt-get install libfaketime`, or set "
            f"{LIBRARY_SETTING} to the path of {_NAME}."
        )
    code = found.read_bytes()
    for old, new in _SWITCHED_OFF.items():
        code = code.replace(old, new, 1)
    (scratch / _NAME).write_bytes(code)
    return scratch / _NAME


class ProcessClock:
    """The clock of the processes on one copy. It is an offset in a file, which libfaketime reads on each use."""

    def __init__(self, library: Path) -> None:
        self._library, self._file = library, library.with_name(f"clock-{secrets.token_hex(8)}")

    def set(self, now: datetime) -> None:
        """Make it this time, from which the clock runs on."""
        partial = self._file.with_suffix(".part")
        # With no decimal point, which the server's locale might not read.
        partial.write_text(f"{round((now.timestamp() - time.time()) * 1e6):+}e-6\n")
        os.replace(partial, self._file)

    def close(self) -> None:
        """Delete its file."""
        self._file.unlink(missing_ok=True)

    def environment(self, preloaded: str | None) -> dict[str, str]:
        """What a process needs to see this clock. `preloaded` is its own LD_PRELOAD."""
        return {
            "LD_PRELOAD": " ".join(filter(None, (str(self._library), preloaded))),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "FAKETIME_DISABLE_SHM": "1",
            "NO_FAKE_STAT": "1",
        }

    def obstacle(self, stdin: int) -> str | None:
        """Why the server that reads from this pipe cannot see the clock, if it cannot."""
        for process in _last_readers(stdin):
            with suppress(OSError):
                name = (process / "exe").readlink().name
                if str(self._library.resolve()) not in (process / "maps").read_text(errors="replace"):
                    return f"{name} did not load libfaketime: it is linked statically, or LD_PRELOAD did not reach it"
                with (process / "exe").open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as code:
                    if code.find(_GO_MARK) >= 0:
                        return f"{name} is a Go program, which does not ask libc for the time"
        return None


def _last_readers(pipe: int) -> list[Path]:
    """The /proc folders of the processes with the pipe as their input, but for launchers such as npx or a shell."""
    wanted = f"pipe:[{os.fstat(pipe).st_ino}]"
    parents: dict[Path, str] = {}
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.readlink(process / "fd/0") == wanted:
                parents[process] = (process / "stat").read_text(errors="replace").rpartition(")")[2].split()[1]
    return [process for process in parents if process.name not in parents.values()]

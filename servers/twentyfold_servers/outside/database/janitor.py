"""A process that removes our copies once we are gone, however we went. It waits on a pipe that only we hold.

It runs this file as a script, so the file imports nothing of ours.
"""

import json
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

MARK = "A copy that Twentyfold made, and will drop."


class Janitor:
    """Our handle on that process. It also names the folder and the databases that the process will remove."""

    def __init__(self) -> None:
        self.name = f"twentyfold_{secrets.token_hex(8)}"
        """The start of the name of every database that we make, and of no other."""
        self.scratch = Path(tempfile.mkdtemp(prefix=f"{self.name}_"))
        self.dismissed = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", __file__, self.name, str(self.scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def watch_cluster(self, url: str) -> None:
        """Have it drop our databases in the PostgreSQL cluster at `url` too."""
        # Through the pipe, since anybody can read a command line.
        assert self._process.stdin
        self._process.stdin.write(f"{json.dumps(url)}\n".encode())

    def dismiss(self) -> None:
        """Have it clean up now, and wait for that."""
        self.dismissed = True
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(b"null\n", timeout=30)


def _drop_databases(url: str, name: str) -> None:
    import psycopg

    with psycopg.connect(url, autocommit=True, connect_timeout=20) as db:
        # A CREATE DATABASE goes on after its client has died.
        ours = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = %s"
        for _ in range(200):
            if not db.execute(ours, (name,)).fetchall():
                break
            time.sleep(0.05)
        for (database,) in db.execute("SELECT datname FROM pg_database WHERE datname ~ %s", (f"^{name}_[0-9]+$",)):
            with suppress(psycopg.Error):
                db.execute(f"DROP DATABASE IF EXISTS {database} WITH (FORCE)")


def _main(name: str, scratch: str) -> None:
    told = [json.loads(line) for line in sys.stdin]
    if None not in told:
        time.sleep(0.5)  # The servers are being killed, and may still write.
    shutil.rmtree(scratch, ignore_errors=True)
    for url in filter(None, told):
        _drop_databases(url, name)


if __name__ == "__main__":
    _main(*sys.argv[1:])

"""Run folders (finding, opening, upgrading and locking them), and the cache folder."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from twentyfold_core.errors import HostError, InputError

FORMAT = 1
DATABASE = "run.db"
RUNS = Path("runs")
STANDING = RUNS / "standing"


def new_run(label: str) -> Path:
    """Make an unused folder under runs/."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-" + "".join(c if c.isalnum() else "-" for c in label)[:40]
    for number in range(1, 1000):
        folder = RUNS / (stem if number == 1 else f"{stem}-{number}")
        try:
            folder.mkdir(parents=True)
        except FileExistsError:
            continue
        except OSError as error:
            raise InputError(f"Cannot make the run folder {folder}: {error.strerror}. Pass --run.") from error
        return folder
    raise InputError(f"Cannot find a free folder name under {RUNS}. Pass --run.")


def latest_run() -> Path:
    """The run under runs/ that was last written."""

    def written(database: Path) -> float:
        # A reader leaves an empty log behind, which is no write.
        log = database.with_name(DATABASE + "-wal")
        try:
            logged = log.stat()
        except FileNotFoundError:
            return database.stat().st_mtime
        return max(database.stat().st_mtime, logged.st_mtime if logged.st_size else 0)

    databases = list(RUNS.glob(f"*/{DATABASE}"))
    if not databases:
        raise InputError(f"There is no run under {RUNS.resolve()}. Start one with `twentyfold serve`, or pass --run.")
    return max(databases, key=written).parent


def is_read_only(folder: Path) -> bool:
    """Whether the folder holds a run that this process cannot write to."""
    database = folder / DATABASE
    return os.path.isfile(database) and not (os.access(folder, os.W_OK) and os.access(database, os.W_OK))


def copy_database(folder: Path, target: Path) -> None:
    """Copy a run's database with its write-ahead log, which SQLite cannot read without writing beside it."""
    try:
        for name in (DATABASE, f"{DATABASE}-wal"):
            if (folder / name).exists():
                shutil.copyfile(folder / name, target / name)
    except OSError as error:
        raise InputError(f"{folder} is read-only, and cannot be copied to {target}: {error.strerror}.") from error


def connect(folder: Path, *, create: bool, copy: Path | None = None) -> sqlite3.Connection:
    """Open the folder's database, or the one in the folder `copy`, at the current format."""
    path = (copy or folder) / DATABASE
    if not create and not path.is_file():
        raise InputError(f"{folder} is not a run folder: it has no {DATABASE}.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot use {folder} as a run folder: {error}.") from error
    try:
        if _format(connection, folder) < FORMAT:
            with FileLock(path.with_name("upgrade.lock")):
                if _format(connection, folder) < FORMAT:
                    connection.execute("PRAGMA journal_mode = WAL")
                    _upgrade(path)
        # With a write-ahead log this survives a killed process. A power cut may lose the last calls, but never tears.
        connection.execute("PRAGMA synchronous = NORMAL")
    except BaseException as error:
        connection.close()
        if isinstance(error, sqlite3.DatabaseError):
            raise InputError(f"Cannot read {folder / DATABASE}: {error}.") from error
        raise
    return connection


def _format(connection: sqlite3.Connection, folder: Path) -> int:
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise InputError(
            f"{folder} was written by a newer Twentyfold (run format {found}; this one reads up to {FORMAT}). "
            "Upgrade Twentyfold, or choose another --run."
        )
    # One statement, so that both are read at the same moment while another process creates the run.
    foreign = "SELECT 1 FROM sqlite_master, pragma_user_version WHERE user_version = 0"
    if connection.execute(foreign).fetchall():
        raise InputError(f"{folder / DATABASE} is a database that Twentyfold did not write. Choose another --run.")
    return int(found)


def _upgrade(path: Path) -> None:
    from alembic import command
    from alembic.config import Config
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import DBAPIError

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    engine = create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(path, timeout=60, isolation_level=None), poolclass=NullPool
    )
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except DBAPIError as error:
        raise HostError(f"Cannot write {path}: {error.orig}. Check the free disk space.") from error


@contextmanager
def holding(folder: Path, role: str) -> Iterator[None]:
    """Be the only process that does `role` (serve or run) on this run. The lock dies with the process."""
    try:
        held = FileLock(folder / f"{role}.lock", thread_local=False).acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another `twentyfold {role}` holds {folder}. Stop it, or choose another --run.") from None
    with held:
        yield


def cache_folder() -> Path:
    """Where built seeds are kept: the user's cache folder, or a temporary one if that cannot be written."""
    with suppress(OSError, RuntimeError):
        folder = user_cache_path("twentyfold", appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            return folder
    return Path(tempfile.mkdtemp(prefix="twentyfold-"))

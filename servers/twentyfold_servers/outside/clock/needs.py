"""What the `clock` setting needs of a domain and of this machine, which is settled before any session starts."""

from pathlib import Path

from twentyfold_servers.files.documents import FileValueError, within
from twentyfold_servers.outside.clock.faketime import private_library
from twentyfold_servers.outside.settings import Settings

INSTEAD = (
    'Have the server take its time from PostgreSQL and write clock = "database", or remove `clock` and give it only '
    "tasks that do not depend on the date."
)


def library_for(settings: Settings, scratch: Path) -> Path | None:
    """libfaketime, if one of the database's servers needs it. Raises FileValueError if a clock cannot be had."""
    clocks = [server.clock for server in settings.servers if server.clock]
    if clocks and len(clocks) < len(settings.servers):
        raise FileValueError("clock: give it to each of the servers that share this database, or to none.", *clocks)
    is_postgres = "://" in settings.seed
    for server in settings.servers if clocks else ():
        if server.clock == "database" and not is_postgres:
            raise FileValueError('clock: SQLite takes its time from the server, so write clock = "task".', server.clock)
        if is_postgres and not any("{database}" in text for text in (*server.command, *server.env.values())):
            raise FileValueError(
                "clock: the server must connect by the URL in {database}, which puts its SQL on the task's clock. "
                "{database_name} alone leads past that.",
                server.clock,
            )
    if "task" not in clocks:
        return None
    with within("clock", *clocks):
        return private_library(scratch)

"""The task's time for our own SQLite connections, which run seeds and add a task's rows. A server's has libfaketime."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

_KEYWORDS = {"current_timestamp": "datetime", "current_date": "date", "current_time": "time"}
_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")


def stop_clock(db: sqlite3.Connection, now: datetime) -> None:
    """Have the connection's date functions take this for 'now', in defaults and triggers too."""
    moment = now.astimezone(UTC).replace(tzinfo=None).isoformat(" ")

    def built_in(name: str, *given: Any) -> Any:
        values = [moment if str(value).lower() == "now" else value for value in given]
        # With no time given, they mean now.
        values += [moment] if len(values) == (name == "strftime") else []
        with closing(sqlite3.connect(":memory:")) as plain:
            return plain.execute(f"SELECT {name}({', '.join('?' * len(values))})", values).fetchone()[0]

    cached = lru_cache(maxsize=1024, typed=True)(built_in)
    for name, meaning in (*_KEYWORDS.items(), *zip(_FUNCTIONS, _FUNCTIONS, strict=True)):
        db.create_function(name, -1, partial(cached, meaning), deterministic=True)

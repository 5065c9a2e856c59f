"""The task's time for our own SQLite connections, which run seeds and add a task's rows. A server's has libfaketime."""

import sqlite3
import weakref
from datetime import UTC, datetime
from functools import partial
from typing import Any

_KEYWORDS = {"current_timestamp": "datetime", "current_date": "date", "current_time": "time"}
_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")


def stop_clock(db: sqlite3.Connection, now: datetime) -> None:
    """Have the connection's date functions take this for 'now', in defaults and triggers too."""
    moment = now.astimezone(UTC).replace(tzinfo=None).isoformat(" ")
    plain = sqlite3.connect(":memory:", check_same_thread=False)

    def built_in(name: str, *given: Any) -> Any:
        values = [moment if str(value).lower() == "now" else value for value in given]
        # With no time given, they mean now.
        values += [moment] if len(values) == (name == "strftime") else []
        return plain.execute(f"SELECT {name}({', '.join('?' * len(values))})", values).fetchone()[0]

    weakref.finalize(built_in, plain.close)
    for name, meaning in (*_KEYWORDS.items(), *zip(_FUNCTIONS, _FUNCTIONS, strict=True)):
        db.create_function(name, -1, partial(built_in, meaning), deterministic=True)

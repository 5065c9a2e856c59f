"""Dates that a task file writes relative to its clock, as in `{{$today - 30 days}}`."""

import calendar
import re
from datetime import datetime, timedelta
from typing import Any

from twentyfold_core.rules import Column
from twentyfold_core.values import with_zone
from twentyfold_servers.files.cells import known_as, read_value
from twentyfold_servers.files.documents import Fields, Items, Text, is_null, within

# Without the $ it is somebody's template, unless a sum shows that the $ was forgotten.
_RELATIVE = re.compile(r"\{\{ *(?:\$|(?=\w+ *[-+] *\d+ *[a-z]))(now|today)\b([^{}|]*)(?:\|([^{}]*))?\}\}", re.I)
_OFFSET = re.compile(r" *([-+]) *(\d{1,9}) *(second|minute|hour|day|week|month|year)s? *", re.I)
_MONTHS_IN = {"month": 1, "year": 12}


def with_dates(document: dict[str, Any], default: datetime) -> Any:
    """The task with its relative dates worked out. Its own `now` may be relative to the domain's, `default`."""
    given = next((name for name in document if known_as(name, ("now",))), None)
    now = default
    if given and not is_null(document[given]):
        document[given] = _dated(document[given], default)
        with within("now", document[given]):
            now = datetime.fromisoformat(read_value(document[given], Column(type="datetime")))
    return _dated(document, now)


def _dated(node: Any, now: datetime) -> Any:
    if isinstance(node, Text) and not node.literal and _RELATIVE.search(node):
        text = _RELATIVE.sub(lambda found: _spelt(found, now, node), node)
        # Alone, it reads as if it had no quotes, so that seconds are a number inside JSON.
        return Text(text, node.line, bare=bool(_RELATIVE.fullmatch(node)))
    if not isinstance(node, Fields | Items):
        return node
    dated: Fields | Items
    if isinstance(node, Fields):
        dated = Fields({name: _dated(inner, now) for name, inner in node.items()})
    else:
        dated = Items(_dated(inner, now) for inner in node)
    dated.line = node.line
    return dated


def _spelt(found: re.Match[str], now: datetime, source: Text) -> str:
    is_day, offsets, form = found[1].lower() == "today", found[2], (found[3] or "").strip()
    moment = now.replace(hour=0, minute=0, second=0, microsecond=0) if is_day else now
    with within(found[0], source):
        if "$" not in found[0].partition(found[1])[0]:
            raise ValueError(f"write ${found[1]}.")
        if _OFFSET.sub("", offsets).strip():
            raise ValueError("add or take away whole seconds, minutes, hours, days, weeks, months or years.")
        for sign, count, unit in _OFFSET.findall(offsets.lower()):
            moment = _moved(moment, int(sign + count), unit)
            is_day = is_day and unit not in ("second", "minute", "hour")
        if form and form not in ("words", "epoch") and "%" not in form:
            raise ValueError("after | comes `words`, `epoch`, or a format such as %d/%m/%Y.")
    return in_form(moment, form, is_day=is_day)


def in_form(moment: datetime, form: str, *, is_day: bool) -> str:
    """A moment as `words`, as `epoch`, in a `strftime` format, or with no form as ISO text."""
    if form == "words":
        return f"{moment:%B} {moment.day}, {moment.year}" + ("" if is_day else f" at {moment:%H:%M}")
    if form == "epoch":
        return str(int(with_zone(moment).timestamp()))
    return moment.strftime(form) if form else (moment.date() if is_day else moment).isoformat()


def _moved(moment: datetime, count: int, unit: str) -> datetime:
    """A month after 31 January is the last day of February."""
    try:
        if unit not in _MONTHS_IN:
            return moment + timedelta(**{f"{unit}s": count})
        year, month = divmod(moment.year * 12 + moment.month - 1 + count * _MONTHS_IN[unit], 12)
        return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1]))
    except (OverflowError, ValueError):
        raise ValueError("that is outside the years 1 to 9999.") from None

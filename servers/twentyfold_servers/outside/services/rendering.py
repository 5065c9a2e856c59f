"""From a declared reply to the response that one request gets."""

import json
import uuid
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote

from twentyfold_core.base import Row, digest
from twentyfold_core.values import with_zone
from twentyfold_servers.outside.services.listener import Response
from twentyfold_servers.outside.services.received import picked
from twentyfold_servers.outside.services.routes import PLACEHOLDER, Reply, Route, texts_in

_FIRST_NUMBER = 900_000


def made_up(service: str, number: int, now: datetime) -> Row:
    """The placeholders that no request fills. A session's `number`th row gets the same ids on every machine."""
    random = digest(service, number)
    moment = with_zone(now)
    return {
        # With a letter and a digit for certain, since only such an id is renamed wherever it stands.
        "new_id": f"f{random[:8]}{number}",
        "new_uuid": str(uuid.UUID(f"f{random[1:]}", version=4)),
        "new_number": _FIRST_NUMBER + number,
        "now": moment.isoformat(),
        "timestamp": int(moment.timestamp()),
    }


def applies(reply: Reply, values: Row) -> bool:
    """Whether a request has what the reply's `when` asks for. A path or a form cannot tell 7 from "7"."""
    found = ((picked(values, name), wanted) for name, wanted in reply.when.items())
    return all(value == wanted or _as_text(value) == _as_text(wanted) for value, wanted in found)


def rendered(reply: Reply, route: Route, values: Row) -> Response:
    """`values` holds the request's `body`, `query` and `path`, and what `made_up` gives."""
    body = _filled(reply.json, values)
    if reply.echo and isinstance(body, dict):
        sent = values["body"] if isinstance(values["body"], dict) else {}
        # The last parameter of /refunds/{refund} is the id of what is returned.
        own = {"id": values["path"][route.parameters[-1]]} if route.path.endswith("}") else {}
        # In /charges/{id}/refunds, it is the id of something else.
        named = {name: value for name, value in values["path"].items() if name != "id"}
        echoed = sent | named | own
        body = {name: _like(value, echoed[name]) if name in echoed else value for name, value in body.items()}
    text = reply.text and _as_text(_filled(reply.text, values))
    headers = {
        name: quote(_as_text(_filled(value, values)), " !\"#$%&'()*+,/:;<=>?@[]")
        for name, value in reply.headers.items()
    }
    return Response(reply.status, body, text, headers)


def id_in(reply: Reply, values: Row) -> str:
    """The id of a request's row: that which its reply gives out, so that a task's label stands for both."""
    for text in texts_in(reply.json):
        if ("{new_id}" in text or "{new_uuid}" in text) and " " not in text and "/" not in text:
            return str(_filled(text, values))
    return str(values["new_id"])


def _filled(template: Any, values: Row) -> Any:
    if isinstance(template, dict):
        return {name: _filled(inner, values) for name, inner in template.items()}
    if isinstance(template, list):
        return [_filled(inner, values) for inner in template]
    if not isinstance(template, str):
        return template

    def value_of(name: str) -> Any:
        # An OpenAPI file's example may have braces of its own.
        return picked(values, name) if name.partition(".")[0] in values else f"{{{name}}}"

    if whole := PLACEHOLDER.fullmatch(template):
        return value_of(whole[1])
    return PLACEHOLDER.sub(lambda found: _as_text(value_of(found[1])), template)


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else json.dumps(value)


def _like(example: Any, value: Any) -> Any:
    """A path's or a form's value, in the type that the example has."""
    if isinstance(example, str) and type(value) in (int, float):
        return str(value)
    if isinstance(example, int | float) and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return parsed if isinstance(parsed := json.loads(value, parse_constant=str), int | float) else value
    return value

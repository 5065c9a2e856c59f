"""Routes from an OpenAPI 3 or Swagger 2 file. Each answers with its example of success, or with one from its schema."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from twentyfold_servers.files.documents import (
    MAX_YAML_BYTES,
    FileValueError,
    natural,
    parse_json,
    parse_yaml,
    read_text,
    reading,
)
from twentyfold_servers.json_schemas import target_of
from twentyfold_servers.outside.services.routes import METHODS, READS, Reply, Route

_MAX_JSON_BYTES = 16 * 2**20
_MAX_SCHEMAS = 500
"""For one reply. Past it, and below `_FULL_DEPTH`, an object has only the properties that it requires."""
_FULL_DEPTH = 4
_ID = re.compile(r"(?:(?:^|_)(?:s|uu)?id|Id|ID|Reference)$")
_BY_TYPE = {"string": "string", "integer": 0, "number": 0, "boolean": False}
_BY_FORMAT = {
    "date-time": "{now}",
    "date": "2000-01-01",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "email": "someone@example.com",
    "uri": "https://example.com/",
}


@dataclass(frozen=True)
class Api:
    """What a file describes."""

    routes: list[Route]
    base: str
    """The path of its first server, such as /v1. A request may have it before the route's own."""


def read_openapi(path: Path) -> Api:
    """Raises InputError."""
    with reading(path):
        if path.suffix.lower() == ".json":
            document = natural(parse_json(read_text(path, _MAX_JSON_BYTES)))
        else:
            document = natural(parse_yaml(read_text(path, MAX_YAML_BYTES)))
        if not isinstance(document, dict) or not isinstance(document.get("paths"), dict):
            raise FileValueError("it has no `paths`, so it is not an OpenAPI file.")
        place = "servers"
        try:
            base, routes = _base(document), []
            for place, item in document["paths"].items():
                for method, operation in _resolved(item, document).items() if place.startswith("/") else ():
                    if method.upper() in METHODS:
                        route = Route(method.upper(), place, read=method.upper() in READS)
                        routes.append(replace(route, replies=(_reply(route, operation, document),)))
            return Api(routes, base)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise FileValueError(f"what it says under {place} does not have the form that OpenAPI gives.") from None


def _base(document: dict[str, Any]) -> str:
    server = (document.get("servers") or [{}])[0]
    url = server.get("url") or document.get("basePath", "")
    for name, variable in server.get("variables", {}).items():
        url = url.replace(f"{{{name}}}", str(variable["default"]))
    return str(urlsplit(url).path.rstrip("/"))


def _resolved(node: Any, document: dict[str, Any]) -> Any:
    followed = set()
    while isinstance(node, dict) and (pointer := node.get("$ref")) and pointer not in followed:
        followed.add(pointer)
        if not pointer.startswith("#"):
            raise FileValueError(f"the $ref {pointer} is to another file. Bundle them into one.")
        node = target_of(document, unquote(pointer)) | {key: value for key, value in node.items() if key != "$ref"}
    return node


def _reply(route: Route, operation: dict[str, Any], document: dict[str, Any]) -> Reply:
    responses = operation.get("responses") or {}
    code = min((code for code in responses if code.startswith("2")), default="default")
    status = int(code) if code.isdecimal() else 200
    response = _resolved(responses.get(code) or {}, document)
    content = response.get("content") or {}
    kind = next((kind for kind in content if "json" in kind or kind == "*/*"), next(iter(content), None))
    if kind is None:  # Swagger 2 has no `content`.
        media = {"schema": response.get("schema"), "example": response.get("examples", {}).get("application/json")}
    else:
        media = content[kind] or {}
    examples = [
        media.get("example"),
        *(_resolved(one, document).get("value") for one in media.get("examples", {}).values()),
    ]
    body = next((example for example in examples if example is not None), None)
    if body is None:
        body = _Sampler(document).sample(media.get("schema"))
    if kind and "json" not in kind and isinstance(body, str):
        return Reply(status, text=body)
    if isinstance(body, str) and body.lstrip().startswith(("{", "[")):
        with suppress(FileValueError):
            body = natural(parse_json(body))  # Many files give a JSON example as text.
    return Reply(status, _with_fresh_id(body, route) if route.method == "POST" else body, echo=True)


def _with_fresh_id(body: Any, route: Route) -> Any:
    """Of several ids, that of what was made is `id`, or is named after the route, as `refund_id` is after /refunds."""
    if not isinstance(body, dict):
        return body
    ids = [name for name, value in body.items() if _ID.search(name) and type(value) in (str, int)]
    if not ids:
        return {**body, "data": _with_fresh_id(body["data"], route)} if "data" in body else body
    made = route.path.rstrip("/").rpartition("/")[2].lower()
    name = min(ids, key=lambda name: (name != "id", _ID.sub("", name).lower() not in made))
    return {**body, name: _fresh_like(body[name])}


def _fresh_like(example: Any) -> str:
    if isinstance(example, int):
        return "{new_number}"
    if str(example).count("-") == 4:
        return "{new_uuid}"
    prefix = re.match(r"[A-Za-z_]+[_-]", example)
    return f"{prefix[0] if prefix else ''}{{new_id}}"


class _Sampler:
    """Makes one value that fits a schema."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document, self._visited = document, 0

    def sample(self, schema: Any, depth: int = 0, within: tuple[str, ...] = ()) -> Any:
        self._visited += 1
        if not isinstance(schema, dict) or schema.get("$ref") in within or self._visited > 10 * _MAX_SCHEMAS:
            return None
        within += (schema["$ref"],) if "$ref" in schema else ()
        schema = _resolved(schema, self._document)
        given = [schema[key] for key in ("example", "const", "default") if key in schema]
        given += [one for key in ("examples", "enum") if isinstance(schema.get(key), list) for one in schema[key]]
        if given:
            return given[0]
        options = [one for one in schema.get("oneOf") or schema.get("anyOf") or () if one.get("type") != "null"]
        parts = [self.sample(part, depth, within) for part in (*schema.get("allOf", ()), *options[:1])]
        kinds = schema.get("type", [])
        kind = next((one for one in ([kinds] if isinstance(kinds, str) else kinds) if one != "null"), None)
        if kind == "object" or "properties" in schema or any(isinstance(part, dict) for part in parts):
            inherited = {name: value for part in parts if isinstance(part, dict) for name, value in part.items()}
            return inherited | self._properties(schema, depth, within)
        if kind == "array":
            item = self.sample(schema.get("items"), depth + 1, within)
            return [] if item is None else [item]
        if parts:
            return parts[0]
        if kind in ("integer", "number"):
            return schema.get("minimum", 0)
        return _BY_FORMAT.get(schema.get("format"), _BY_TYPE.get(kind or ""))

    def _properties(self, schema: dict[str, Any], depth: int, within: tuple[str, ...]) -> dict[str, Any]:
        found = {}
        for name, inner in schema.get("properties", {}).items():
            is_required = name in (schema.get("required") or ())
            if is_required or depth == 0 or (depth < _FULL_DEPTH and self._visited < _MAX_SCHEMAS):
                value = self.sample(inner, depth + 1, within)
                if is_required or value is not None:
                    found[name] = value
        return found

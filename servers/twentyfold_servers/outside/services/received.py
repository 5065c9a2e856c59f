"""A request as JSON values without its secrets. Replies and rows are made from this alone."""

import email.policy
import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any
from urllib.parse import parse_qsl

from twentyfold_core.base import Row, digest
from twentyfold_core.printable import storable
from twentyfold_core.redaction import Passwords
from twentyfold_servers.files.documents import exact_number
from twentyfold_servers.outside.services.listener import Request

HIDDEN = "[redacted]"
_MAX_DEPTH = 32
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_BRACKETED = re.compile(r"([^\[]+)\[([^\[\]]+)\]((?:\[.*)?)")
_SECRET_NAME = re.compile(
    r".*(?:password|passwd|secret|signature|authorization|credentials?|(?:api|access|secret|private|auth)key"
    r"|(?:access|refresh|auth|api|bearer|session)token|cardnumber|cv[cv]2?)|sig|pwd|cookie|clientassertion"
)
_MAYBE_SECRET = ("key", "token", "auth")


class Cleaner:
    """Takes the secrets out of one request: the servers' own, those in its headers, and fields named as secrets."""

    def __init__(self, request: Request, passwords: Passwords) -> None:
        sent = [value for name, value in request.headers.items() if value and _is_secret(name)]
        self._known = (passwords, Passwords([], [value.split()[-1] for value in sent]))

    def text(self, text: str) -> str:
        """Without any known secret."""
        for passwords in self._known:
            text = HIDDEN if passwords.hide(text) == HIDDEN else passwords.hide_in_result(text)
        return storable(text)

    def value(self, value: Any, name: str = "", depth: int = 0) -> Any:
        """A JSON value, which its request calls `name`."""
        if value is not None and not isinstance(value, bool) and _is_secret(name):
            return HIDDEN
        if isinstance(value, dict | list) and depth > _MAX_DEPTH:
            return "..."
        if isinstance(value, dict):
            # A card's `number` is a secret, and an invoice's is not.
            names = {key: name + key if key == "number" else key for key in value}
            return {self.text(key): self.value(inner, names[key], depth + 1) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.value(inner, name, depth + 1) for inner in value]
        if not isinstance(value, str):
            return value
        text = self.text(value)
        # It may be a credential, or say which card to charge. A hash hides the one, and still grades the other.
        return f"[redacted {digest(text)[:8]}]" if name.lower() in _MAYBE_SECRET and text != HIDDEN else text


def _is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(re.sub(r"[\W_]", "", name[-200:].lower())))


def read_form(text: str) -> Row:
    """A query, or a form's body."""
    return _fields(parse_qsl(text, keep_blank_values=True))


def _fields(pairs: Iterable[tuple[str, Any]]) -> Row:
    """A form has no types, so what is spelt as a number is one. A name that is repeated holds a list."""
    found: dict[str, list[Any]] = {}
    for name, value in pairs:
        is_number = isinstance(value, str) and _NUMBER.fullmatch(value)
        found.setdefault(name, []).append(json.loads(value, parse_float=exact_number) if is_number else value)
    return _nested({name: values[0] if len(values) == 1 else values for name, values in found.items()})


def _nested(fields: Row, depth: int = 0) -> Row:
    """With `metadata[order]` as the field `order` of `metadata`, so that a dotted name finds it as it would in JSON."""
    plain: Row = {}
    inner: dict[str, Row] = {}
    for name, value in fields.items():
        parts = _BRACKETED.fullmatch(name)
        if parts and parts[1] not in fields and depth < _MAX_DEPTH:
            inner.setdefault(parts[1], {})[parts[2] + parts[3]] = value
        else:
            plain[name] = value
    for name, own in inner.items():
        found = _nested(own, depth + 1)
        indexes = [*map(str, range(len(found)))]
        plain[name] = [found[index] for index in indexes] if found.keys() == {*indexes} else found
    return plain


def read_body(body: bytes, content_type: str) -> Any:
    """JSON, a form's fields or text. Other bytes are known by their hash."""
    if content_type.lower().startswith("multipart/form-data"):
        head = f"Content-Type: {content_type}\r\n\r\n".encode()
        parts = email.message_from_bytes(head + body, policy=email.policy.HTTP).iter_parts()
        return _fields(
            (str(part.get_param("name", "", "content-disposition")), _text(part.get_payload(decode=True)))
            for part in parts
        )
    text = _text(body)
    if not isinstance(text, str) or not text:
        return text or None
    try:
        # Whatever the type: some clients call every body a form unless they are told otherwise.
        return json.loads(text, parse_float=exact_number, parse_constant=str)
    except (ValueError, RecursionError):
        return read_form(text) if "x-www-form-urlencoded" in content_type.lower() else text


def _text(data: Any) -> str | Row:
    try:
        return bytes(data or b"").decode()
    except UnicodeDecodeError:
        return {"sha256": hashlib.sha256(data).hexdigest()}


def picked(value: Any, name: str) -> Any:
    """What a dotted name such as `body.items.0.sku` stands for, or None."""
    if isinstance(value, dict) and name in value:
        return value[name]
    first, dot, rest = name.partition(".")
    if isinstance(value, list):
        return picked({str(at): item for at, item in enumerate(value)}, name)
    return picked(value.get(first), rest) if isinstance(value, dict) and dot else None


def without(value: Any, names: Sequence[str]) -> Any:
    """A JSON value less the fields with these dotted names. Within a list, they are each item's."""
    if isinstance(value, list):
        return [without(item, names) for item in value]
    if not isinstance(value, dict) or not names:
        return value
    return {
        key: without(inner, [name.removeprefix(f"{key}.") for name in names if name.startswith(f"{key}.")])
        for key, inner in value.items()
        if key not in names
    }

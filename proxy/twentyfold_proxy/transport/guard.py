"""Who may talk to the proxy. A web page must not reach it, even through a name that was rebound to this machine."""

import ipaddress
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


def problem(status: int, message: str) -> JSONResponse:
    """An error response, as `{"error": message}`."""
    return JSONResponse({"error": message}, status)


def is_loopback(host: str) -> bool:
    """Whether the name or address can only be this machine."""
    address = _address(host)
    return host.lower() == "localhost" or (address is not None and address.is_loopback)


class Guard:
    """Checks Host and Origin on every route. Off loopback any IP address is a fine Host, as none can be rebound."""

    def __init__(self, app: ASGIApp, *, names: Iterable[str], any_address: bool) -> None:
        self._app, self._names, self._any_address = app, {name.lower() for name in names}, any_address
        self._last_host: list[str] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Headers(scope=scope)) if scope["type"] in ("http", "websocket") else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        if (hosts := headers.getlist("host")) != self._last_host:
            name = _name(f"//{hosts[0]}") if len(hosts) == 1 else ""
            if not (self._is_ours(name) or (self._any_address and _address(name))):
                return problem(421, "This Host is not the proxy's. Name it with `twentyfold serve --allow-host`.")
            self._last_host = hosts
        if not all(self._is_ours(_name(origin)) for origin in headers.getlist("origin")):
            return problem(403, "A page from this Origin may not call the proxy.")
        return None

    def _is_ours(self, name: str) -> bool:
        return is_loopback(name) or name in self._names


class NeedsKey:
    """Lets a request through if it has the key as a bearer token, or if there is no key."""

    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get("authorization", "").encode("latin-1")
        app = self._app
        if self._key and not secrets.compare_digest(given, f"Bearer {self._key}".encode()):
            app = problem(401, "Send the proxy's key as `Authorization: Bearer KEY`.")
        await app(scope, receive, send)


def _name(url: str) -> str:
    """The host of a URL that has nothing but a scheme, a host and a port; else nothing."""
    try:
        parts = urlsplit(url)
        plain = not (parts.path or parts.query or parts.fragment or "@" in parts.netloc) and parts.port != 0
    except ValueError:
        return ""
    return (parts.hostname or "") if plain else ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None

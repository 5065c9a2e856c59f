"""The fixed addresses of `--tools-at`: one domain's tools, for whichever trial each call belongs to."""

import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from socket import gethostname
from typing import Self
from urllib.parse import unquote, urlsplit

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from twentyfold_core.errors import InputError
from twentyfold_proxy.matching import HEADER, CallMatcher, labels_in
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.guard import Guard, is_loopback, problem
from twentyfold_proxy.transport.http import mcp_app, routed
from twentyfold_proxy.transport.mcp_server import RequestContext, build_server
from twentyfold_proxy.transport.serving import listening, unwrapped
from twentyfold_servers.backend import Backend

# Trace context is set for each request, where a header of ours may have been set once for a connection.
_CARRIERS = ("traceparent", "baggage", HEADER.lower())


@dataclass(frozen=True)
class FixedAddress:
    """Where a chat service looks for its tools."""

    host: str
    port: int
    path: str
    """With no slash at its end."""

    @classmethod
    def parse(cls, url: str) -> Self:
        """Raises InputError if the URL cannot be served."""
        try:
            parts = urlsplit(url)
            path = unquote(parts.path).rstrip("/")
            is_plain = "@" not in parts.netloc and not {"{", "}"} & set(path)
            if is_plain and parts.scheme == "http" and parts.hostname and parts.port != 0:
                return cls(parts.hostname, parts.port or 80, path)
        except ValueError:
            pass
        raise InputError("--tools-at takes a plain http address of this machine, such as http://127.0.0.1:8765/mcp.")

    @property
    def url(self) -> str:
        """As another machine would reach it."""
        host = gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{self.path}"

    def session_url(self, token: str) -> str:
        """The address of one session, for a service that takes an address with each turn."""
        return f"{self.url}/s/{token}/mcp"

    def check_key(self, key: str | None) -> None:
        """Raises InputError if other machines could call the address with no key."""
        if not key and not is_loopback(self.host):
            raise InputError(
                f"Other machines can reach {self.host}, so --tools-at needs a key. Set TWENTYFOLD_KEY, and have the "
                "agent send it as `Authorization: Bearer KEY`, or add ?key=KEY to its tools address."
            )


@asynccontextmanager
async def serving_fixed(
    sessions: Sessions, domain: Backend, matchers: Mapping[FixedAddress, CallMatcher], key: str | None
) -> AsyncIterator[None]:
    """Serve the addresses until the block ends. With a `key`, a request needs that or an open session's token."""

    def token_of(ctx: RequestContext) -> str:
        assert ctx.request is not None
        matcher: CallMatcher = ctx.request.scope["twentyfold.matcher"]
        return matcher.match(_labels(ctx.meta or {}, ctx.request))

    async with AsyncExitStack() as stack:
        mcp = await stack.enter_async_context(unwrapped(mcp_app(build_server(sessions, token_of, only=domain))))
        routes: dict[tuple[str, int], list[Route]] = defaultdict(list)
        for address, matcher in matchers.items():
            address.check_key(key)
            paths = filter(None, (address.path, f"{address.path}/", f"{address.path}/s/{{token}}/mcp"))
            routes[address.host, address.port] += [Route(path, _Endpoint(mcp, matcher, key)) for path in paths]
        for (host, port), own in routes.items():
            # A page cannot know the key, and a container may know this machine by any name.
            app = routed(own) if key else Guard(routed(own), names=(), any_address=False)
            await stack.enter_async_context(listening(sessions, app, host, port, option="another --tools-at"))
        yield


def _labels(meta: Mapping[str, object], request: Request) -> list[str]:
    """The labels that a call carries, freshest first."""
    in_meta = {name.lower(): value for name, value in meta.items()}
    values = [*map(in_meta.get, _CARRIERS), *(value for name in _CARRIERS for value in request.headers.getlist(name))]
    token = request.path_params.get("token")
    return [*labels_in(values), *([token] if token else [])]


class _Endpoint:
    """One fixed address."""

    def __init__(self, mcp: ASGIApp, matcher: CallMatcher, key: str | None) -> None:
        self._mcp, self._matcher, self._key = mcp, matcher, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, app = Request(scope), self._mcp
        if not self._is_allowed(request):
            app = problem(401, "Send TWENTYFOLD_KEY as `Authorization: Bearer KEY`, or as ?key=KEY.")
        elif request.method == "GET":
            # A service outlives the run, and its stream for notifications, of which there are none, would hold us up.
            app = problem(405, "Send MCP requests with POST.")
        await app({**scope, "twentyfold.matcher": self._matcher}, receive, send)

    def _is_allowed(self, request: Request) -> bool:
        if not self._key or self._matcher.has_token(request.path_params.get("token")):
            return True
        given = (request.headers.get("authorization", "").removeprefix("Bearer "), request.query_params.get("key", ""))
        return any(secrets.compare_digest(one.encode(), self._key.encode()) for one in given)

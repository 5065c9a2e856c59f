"""The routes that a harness uses to open, look at and end sessions. None of them shows a verdict."""

from collections.abc import Awaitable, Callable
from typing import Any

from anyio.to_thread import run_sync
from pydantic import StrictInt, ValidationError
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from twentyfold_core.base import Data
from twentyfold_core.errors import InputError
from twentyfold_core.host import HOST_ERRORS
from twentyfold_core.session import Session
from twentyfold_proxy import texts
from twentyfold_proxy.limits import Full
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.transport.guard import NeedsKey, problem

Handler = Callable[[Request], Awaitable[Response]]


class _Opening(Data):
    """The body of a request to open a session."""

    task: str


class _Branching(Data):
    """The body of a request to branch from a session."""

    after: StrictInt | None = None


def control_routes(sessions: Sessions, key: str | None) -> list[Route]:
    """The /sessions routes and /metrics. With a `key`, each needs it as a bearer token."""

    def guarded(method: str, path: str, handler: Handler, example: str = "{}") -> Route:
        async def route(request: Request) -> Response:
            try:
                return await handler(request)
            except ValidationError as error:
                first = error.errors()[0]
                where = ".".join(map(str, first["loc"])) or "The body"
                return problem(400, f"{where}: {first['msg']}. Send JSON such as {example}.")
            except Full as error:
                return JSONResponse({"error": str(error)}, 429, {"Retry-After": "1"})
            except InputError as error:
                return problem(404, str(error))
            except HOST_ERRORS as error:
                return problem(503, f"The run folder cannot be written: {error}.")

        return Route(path, route, methods=[method], middleware=[Middleware(NeedsKey, key=key)])

    def find(request: Request) -> Session:
        wanted = request.path_params["id"]
        # Only a whole id: the store's suggestions would let one agent find another's session.
        for session, _ in sessions.store.sessions([wanted]):
            return session
        raise InputError(f"There is no session {wanted[:80]!r}.")

    async def open_session(request: Request) -> Response:
        opening = _Opening.model_validate_json(await request.body())
        return opened(request, await run_sync(sessions.open, opening.task))

    async def branch_session(request: Request) -> Response:
        parent, after = find(request), _Branching.model_validate_json(await request.body() or "{}").after
        try:
            return opened(request, await run_sync(sessions.branch, parent, after))
        except InputError as error:
            return problem(409, str(error))

    def opened(request: Request, session: Session) -> Response:
        url = f"{request.base_url}s/{session.token}/mcp"
        later = len(sessions.store.task_version(session.edition).task.later)
        several = {"conversations": 1 + later} if later else {}
        return JSONResponse({"id": session.id, "url": url, "prompt": texts.PROMPT, **several}, 201)

    async def metrics(request: Request) -> Response:
        text = await run_sync(sessions.monitor.metrics) if sessions.monitor else b""
        return Response(text, media_type="text/plain; version=0.0.4")

    async def show_session(request: Request) -> Response:
        return JSONResponse(_state(find(request)))

    async def end_session(request: Request) -> Response:
        await run_sync(sessions.end, find(request).id, "harness")
        return await show_session(request)

    async def next_conversation(request: Request) -> Response:
        session = find(request)
        try:
            moved = await run_sync(sessions.next_conversation, session.id)
        except InputError as error:
            return problem(409, str(error))
        return await show_session(request) if moved else problem(409, "The session has ended.")

    return [
        guarded("POST", "/sessions", open_session, '{"task": "TASK_ID"}'),
        guarded("GET", "/sessions/{id}", show_session),
        guarded("POST", "/sessions/{id}/next", next_conversation),
        guarded("POST", "/sessions/{id}/branch", branch_session, '{"after": 3}'),
        guarded("GET", "/metrics", metrics),
        guarded("POST", "/sessions/{id}/end", end_session),
    ]


def _state(session: Session) -> dict[str, Any]:
    shown = session.model_dump(include={"id", "task", "calls", "started", "ended", "stop"})
    return {**shown, "state": "open" if session.ended is None else "ended"}

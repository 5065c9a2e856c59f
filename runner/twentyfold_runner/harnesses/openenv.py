"""OpenEnv's wire protocol over `Environment`: each WebSocket plays one episode at a time, and nothing is stored."""

import asyncio
import logging
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from random import Random
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from twentyfold_core.conditions import Conditions
from twentyfold_core.errors import InputError
from twentyfold_core.extras import install_command
from twentyfold_core.host import descriptor_limit
from twentyfold_core.session import Limits
from twentyfold_proxy.threads import Threads
from twentyfold_proxy.transport.guard import NeedsKey
from twentyfold_proxy.transport.surrogates import without_lone_surrogates
from twentyfold_runner.harnesses import openenv_messages as wire
from twentyfold_runner.training import Environment
from twentyfold_servers.catalog import Catalog

_LOG = logging.getLogger("twentyfold.proxy")


class _Client:
    """One connection's episode. Its methods block."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        """Calls come at /mcp too, and an environment takes one at a time."""
        self.active = time.monotonic()
        self.environment: Environment | None = None
        self.state = wire.State()
        self._is_done = False

    def reset(self, make: Callable[..., Environment], choice: wire.Choice, seed: int) -> dict[str, Any]:
        """Begin an episode. If that is refused, the one in play goes on."""
        environment = make(fresh=choice.fresh)
        opening = environment.reset(choice.task, seed=seed)
        self.close()
        self.environment = environment
        self.state = wire.State(episode_id=choice.episode_id or secrets.token_hex(8), task=environment.task)
        return self._answer(wire.Seen(prompt=environment.prompt, result=opening.result), opening.reward, opening.done)

    def step(self, action: wire.CallTool | wire.Control) -> dict[str, Any]:
        """Take an action in the episode."""
        if self.environment is None:
            raise InputError("There is no episode on this connection. Call reset().")
        if not isinstance(action, wire.CallTool):
            if action.type == "end":
                return self._answer(wire.Seen(), self.environment.end(), True)
            return self._answer(wire.Seen(tools=self.environment.tools), 0.0, self._is_done)
        observed = self.environment.step(action.tool_name, action.arguments)
        self.state.step_count += 1
        error = {"error_type": "execution_error", "message": str(observed.result)} if observed.is_error else None
        seen = wire.Seen(tool_name=observed.tool, result=observed.result, error=error)
        return self._answer(seen, observed.reward, observed.done)

    def close(self) -> None:
        """Give the episode's fork back."""
        environment, self.environment = self.environment, None
        if environment is not None:
            environment.close()

    def _answer(self, seen: wire.Seen, reward: float | None, done: bool) -> dict[str, Any]:
        self._is_done = done
        return {"observation": seen.model_dump(exclude_unset=True), "reward": reward, "done": done}


class OpenEnv:
    """The server's side of OpenEnv, for the chosen tasks. Raises InputError for tasks that `Environment` refuses."""

    def __init__(self, catalog: Catalog, conditions: Conditions, limits: Limits, max_clients: int) -> None:
        self._make = partial(
            Environment,
            domain=list(catalog.domains.values()),
            task=list(catalog.tasks),
            call_limit=limits.calls if limits.calls_chosen else None,
            **vars(conditions),
        )
        self._make()
        if find_spec("websockets") is None:
            raise InputError(f"--openenv needs a WebSocket library: {install_command('openenv', 'websockets')}")
        self._domains, self._idle = list(catalog.domains), limits.idle
        # A client may hold two connections, and past half of its descriptors the proxy closes surplus ones.
        self._max_clients = min(max_clients, descriptor_limit() // 5)
        # One source for all clients, or each would draw the same tasks.
        self._random = Random(conditions.seed)
        self._clients: dict[str, _Client] = {}
        self._threads = Threads()

    def routes(self, key: str | None) -> list[BaseRoute]:
        """Its routes. With a `key`, each needs it as a bearer token."""
        guard = [Middleware(NeedsKey, key=key)]
        about = {"name": "twentyfold", "description": f"Support desks graded by end state: {', '.join(self._domains)}"}
        return [
            WebSocketRoute("/ws", self._socket, middleware=guard),
            Route("/mcp", self._rpc, methods=["POST"], middleware=guard),
            Route("/schema", lambda request: JSONResponse(wire.schemas()), middleware=guard),
            Route("/metadata", lambda request: JSONResponse(about), middleware=guard),
        ]

    async def _socket(self, socket: WebSocket) -> None:
        name = socket.query_params.get("session_id") or secrets.token_hex(16)
        with suppress(WebSocketDisconnect):
            if name in self._clients:
                await _turn_away(socket, "SESSION_ERROR", "Another connection has this session_id.")
                return
            if len(self._clients) >= self._max_clients:
                advice = "Close one, or raise --max-sessions and `ulimit -n`."
                await _turn_away(socket, "CAPACITY_REACHED", f"{self._max_clients} are connected. {advice}")
                return
            client = self._clients[name] = _Client()
            try:
                await socket.accept()
                await self._converse(socket, client)
            finally:
                del self._clients[name]
                await self._work(client, client.close)
            await socket.close()

    async def _converse(self, socket: WebSocket, client: _Client) -> None:
        """Answer messages until the client says `close`, or is idle for too long."""
        while self._idle is None or time.monotonic() < client.active + self._idle:
            try:
                async with asyncio.timeout(self._idle and client.active + self._idle - time.monotonic()):
                    received = await socket.receive()
            except TimeoutError:
                continue  # It may have been busy at /mcp.
            if received["type"] == "websocket.disconnect":
                raise WebSocketDisconnect
            answer = await self._answer(client, received.get("bytes") or (received.get("text") or "").encode())
            if answer is None:
                return
            await socket.send_text(to_json(answer).decode())

    async def _answer(self, client: _Client, text: bytes) -> dict[str, Any] | None:
        try:
            message = wire.MESSAGE.validate_json(without_lone_surrogates(text))
        except ValidationError as error:
            return _error("VALIDATION_ERROR", _first_problem(error))
        if isinstance(message, wire.Bare):
            return {"type": "state", "data": client.state} if message.type == "state" else None
        if isinstance(message, wire.Reset):
            seed = self._random.getrandbits(62) if message.data.seed is None else message.data.seed
            work = partial(client.reset, self._make, message.data, seed)
        else:
            work = partial(self._step, client, message.data)
        try:
            return {"type": "observation", "data": await self._work(client, work)}
        except InputError as error:
            return _error("EXECUTION_ERROR", str(error))
        except Exception:
            _LOG.exception("Cannot answer an OpenEnv client")
            return _error("EXECUTION_ERROR", "The sandbox failed, so drop this episode. The server's log says why.")

    def _step(self, client: _Client, action: wire.CallTool | wire.Control) -> dict[str, Any]:
        # Trainers ask for the tools before the first episode, and with one domain those are known.
        if action.type == "list_tools" and client.environment is None and len(self._domains) == 1:
            with self._make() as environment:
                environment.reset()
                return {"observation": {"tools": environment.tools}, "reward": 0.0, "done": False}
        return client.step(action)

    async def _work(self, client: _Client, work: Callable[[], Any]) -> Any:
        async with client.lock:
            try:
                return await self._threads.run(work)
            finally:
                client.active = time.monotonic()

    async def _rpc(self, request: Request) -> Response:
        try:
            rpc = wire.RpcRequest.model_validate_json(without_lone_surrogates(await request.body()))
        except ValidationError as error:
            return _rpc_response(None, error={"code": -32600, "message": _first_problem(error)})
        try:
            return _rpc_response(rpc.id, result=await self._rpc_result(rpc.method, rpc.params))
        except InputError as error:
            return _rpc_response(rpc.id, error={"code": -32000, "message": str(error)})

    async def _rpc_result(self, method: str, given: wire.RpcParameters) -> dict[str, Any]:
        # A session is only a name for the WebSocket that the client opens next, so none can be left behind.
        if method == "openenv/session/create":
            return {"session_id": secrets.token_hex(16)}
        if method == "openenv/session/close":
            return {"session_id": given.session_id, "closed": True}
        client = self._clients.get(given.session_id) or _Client()
        if method == "tools/list":
            listed = await self._work(client, partial(self._step, client, wire.Control(type="list_tools")))
            return {"tools": listed["observation"]["tools"]}
        call = wire.CallTool(type="call_tool", tool_name=given.name, arguments=given.arguments)
        answer = await self._work(client, partial(client.step, call))
        if error := answer["observation"]["error"]:
            raise InputError(error["message"])
        return {"data": answer["observation"]["result"], "reward": answer["reward"], "done": answer["done"]}


async def _turn_away(socket: WebSocket, code: str, message: str) -> None:
    await socket.accept()
    await socket.send_json(_error(code, message))
    await socket.close()


def _error(code: str, message: str) -> dict[str, Any]:
    return {"type": "error", "data": {"message": message, "code": code}}


def _first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'The message'}: {first['msg']}."[:500]


def _rpc_response(request_id: int | str | None, **outcome: Any) -> Response:
    return Response(to_json({"jsonrpc": "2.0", "id": request_id, **outcome}), media_type="application/json")

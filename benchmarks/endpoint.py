"""A Chat Completions endpoint that plays the references and takes a fixed time for each turn.

python endpoint.py SCRIPTS SECONDS, where SCRIPTS is a JSON file that has the steps for each opening message.
"""

import asyncio
import socket
import sys
import time
from pathlib import Path

import anyio
import uvicorn
from pydantic_core import from_json, to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

SCRIPTS, SECONDS = from_json(Path(sys.argv[1]).read_bytes()), float(sys.argv[2])


async def complete(scope: Scope, receive: Receive, send: Send) -> None:
    due = time.monotonic() + SECONDS
    body = await Request(scope, receive).body()
    messages = from_json(body)["messages"]
    turn = sum(message["role"] == "assistant" for message in messages)
    tool, arguments = SCRIPTS[messages[1]["content"]][turn]
    function = {"name": tool, "arguments": to_json(arguments).decode()}
    message = {"role": "assistant", "tool_calls": [{"id": f"call{turn}", "type": "function", "function": function}]}
    usage = {"prompt_tokens": len(body) // 4, "completion_tokens": 20}
    reply = to_json({"choices": [{"message": message, "finish_reason": "tool_calls"}], "usage": usage})
    await asyncio.sleep(due - time.monotonic())
    await Response(reply, media_type="application/json")(scope, receive, send)


async def serve() -> None:
    config = uvicorn.Config(
        complete, interface="asgi3", lifespan="off", log_config=None, access_log=False, timeout_keep_alive=600
    )
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.listen(2048)
        print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
        await uvicorn.Server(config).serve([listener])


if __name__ == "__main__":
    anyio.run(serve, backend_options={"use_uvloop": True})

"""A chat service to try Twentyfold on, with no key. Its agent is the demo's script, not a model.

It knows two of the three tasks of retail's `charged-twice`, and fails every other. It needs only Twentyfold.
For a service with a model, see python/chat_service.py.
"""

import os

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from twentyfold_runner.agents.scripted.refund_bot import reply

TOOLS_URL = os.environ.get("TOOLS_URL", "http://127.0.0.1:8765/mcp")


async def chat(request: Request) -> JSONResponse:
    body = await request.json()
    return JSONResponse({"reply": await reply(body["messages"], TOOLS_URL)})


app = Starlette(routes=[Route("/chat", chat, methods=["POST"])])

if __name__ == "__main__":
    uvicorn.run(app, port=int(os.environ.get("PORT", "8000")), log_level="warning")

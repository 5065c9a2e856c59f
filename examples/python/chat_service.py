"""A long-running support service on Pydantic AI. It has its own prompt and one tools address, and no code for tests.

    POLICY=domains/twentyfold_retail/policy.md examples/python/.venv/bin/python examples/python/chat_service.py
    twentyfold run --agent chat:http://127.0.0.1:8000/chat --tools-at http://127.0.0.1:8765/mcp --domain retail

Set TODAY to the domain's date, which `twentyfold run` prints.
"""

import os
from datetime import date
from pathlib import Path

import uvicorn
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.exceptions import ModelAPIError, ModelHTTPError
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.messages import ModelMessage
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

PROMPT = f"""\
You are Robin, the support assistant. Be brief, and give the customer every amount, date and reference that they need.
Today is {os.environ.get("TODAY") or date.today()}. Follow this handbook.

{Path(os.environ["POLICY"]).read_text(encoding="utf-8")}"""

tools = MCPToolset(os.environ.get("TOOLS_URL", "http://127.0.0.1:8765/mcp"), tool_error_behavior="failed")
agent = Agent(f"openai-chat:{os.environ.get('MODEL', 'gpt-5-mini')}", instructions=PROMPT, toolsets=[tools])
histories: dict[str, list[ModelMessage]] = {}


async def chat(request: Request) -> JSONResponse:
    body = await request.json()
    history = histories.get(body["conversation"])
    try:
        result = await agent.run(body["message"], message_history=history, usage_limits=UsageLimits(request_limit=200))
    except ModelAPIError as error:
        if isinstance(error, ModelHTTPError) and error.status_code < 500 and error.status_code != 429:
            raise
        return JSONResponse({"error": "The model's provider is down."}, 503)
    histories[body["conversation"]] = result.all_messages()
    return JSONResponse({"reply": result.output})


app = Starlette(routes=[Route("/chat", chat, methods=["POST"])])

if __name__ == "__main__":
    uvicorn.run(app, port=int(os.environ.get("PORT", "8000")))

"""Sessions as one MCP server, on the SDK's lowlevel API."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeAlias
from weakref import WeakValueDictionary

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from twentyfold_core.errors import Refusal
from twentyfold_proxy import texts
from twentyfold_proxy.chat_turns import chat_policy
from twentyfold_proxy.live_session import Answer
from twentyfold_proxy.session_tools import all_tools
from twentyfold_proxy.sessions import Sessions
from twentyfold_proxy.threads import Threads
from twentyfold_servers.backend import Backend, ToolSpec

RequestContext: TypeAlias = ServerRequestContext[Any]
_POLICY = "twentyfold://policy"


def build_server(
    sessions: Sessions, token_of: Callable[[RequestContext], str], only: Backend | None = None
) -> Server[Any]:
    """One server for all sessions. `token_of` says which session a request is for, or raises Refusal.

    With `only`, it serves that domain, and so can list its tools and policy outside any session.
    """
    chat = sessions.options.chat
    threads = Threads()
    locks: WeakValueDictionary[str, anyio.Semaphore] = WeakValueDictionary()
    listings: dict[tuple[tuple[str, ...], bool], types.ListToolsResult] = {}

    async def list_tools(ctx: RequestContext, _: object) -> types.ListToolsResult:
        domain = only or sessions.domain(token_of(ctx))
        faults = bool(sessions.options.faults) if only else sessions.has_faults(token_of(ctx))
        which = ((domain.name, *domain.tools, *domain.user_tools) if domain else (), faults)
        if which not in listings:
            specs = all_tools(domain, faults=faults, chat=chat) if domain else []
            listings[which] = types.ListToolsResult(tools=[_tool(spec) for spec in specs])
        return listings[which]

    async def call_tool(ctx: RequestContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            call = (token_of(ctx), params.name, params.arguments or {})
        except Refusal as refusal:
            return _result(Answer(str(refusal), is_error=True))
        # Calls queue here, so that a session whose tool is stuck holds one thread however often it is called.
        async with locks.setdefault(call[0], anyio.Semaphore(1, fast_acquire=True)):
            answer = await sessions.call_on(threads, *call)
        return _result(answer)

    async def list_prompts(ctx: RequestContext, _: object) -> types.ListPromptsResult:
        prompts = [] if chat else [types.Prompt(name="task", description="Work the next task.")]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(ctx: RequestContext, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        if chat or params.name != "task":
            raise MCPError(types.INVALID_PARAMS, "There are no prompts." if chat else "The only prompt is `task`.")
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(texts.PROMPT))])

    async def list_resources(ctx: RequestContext, _: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[types.Resource(name="policy", uri=_POLICY, mime_type="text/markdown")]
        )

    async def list_templates(ctx: RequestContext, _: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(ctx: RequestContext, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        domain = only or sessions.domain(token_of(ctx))
        if domain is None or str(params.uri) != _POLICY:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {_POLICY}.")
        text = chat_policy(domain) if chat else domain.policy
        policy = types.TextResourceContents(uri=_POLICY, mime_type="text/markdown", text=text)
        return types.ReadResourceResult(contents=[policy])

    server: Server[Any] = Server(
        "twentyfold",
        version=version("twentyfold"),
        instructions=texts.CHAT_TOOLS if chat else texts.PROMPT,
        # No tool takes an argument from a header. Without this, each call would also run the tool listing.
        get_tool_input_schema=lambda name: None,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )
    # The SDK's only middleware makes a tracing span for each request, and the journal already records every call.
    server.middleware.clear()
    return server


def _tool(spec: ToolSpec) -> types.Tool:
    hints = types.ToolAnnotations.model_validate(spec.annotations)
    return types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema, annotations=hints)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _result(answer: Answer) -> types.CallToolResult:
    """Some clients show the model only the text and some only the structure, so each carries all of it."""
    result = answer.result
    structured = result if isinstance(result, dict) else {"error" if answer.is_error else "result": result}
    return types.CallToolResult(content=[_text(answer.text)], structured_content=structured, is_error=answer.is_error)

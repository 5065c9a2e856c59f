"""Our adapters against what each provider sends, over a real socket and the providers' own SDKs."""

import asyncio
import json
import re
import threading

import pytest

from support.endpoint import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Endpoint, Says, Sends, calls
from support.provider_cases import CASES, FIRST_CALL_ID, HELLO, TOOL
from twentyfold_runner.errors import AgentStopped, ProviderError, SetupError, UnknownReply
from twentyfold_runner.providers import open_model
from twentyfold_runner.providers.chat import REQUESTS_A_CLIENT, ToolResult
from twentyfold_runner.providers.meter import Meter
from twentyfold_runner.providers.names import ToolNames
from twentyfold_runner.providers.prices import Tokens, parse_prices
from twentyfold_runner.providers.truncation import PromptWatch
from twentyfold_servers.backend import ToolSpec

SPECS = {"chat": "openai-chat:m", "responses": "openai-responses:m", "messages": "anthropic:m"}
TOOLS = [ToolSpec(TOOL, "Find a record.", {"type": "object", "properties": {"id": {"type": "string"}}})]


@pytest.fixture(scope="module")
def shared():
    """One endpoint, one event loop and a model for each API."""
    with Endpoint() as endpoint, asyncio.Runner() as runner, pytest.MonkeyPatch.context() as patch:
        for provider in ("openai", "anthropic"):
            patch.setenv(f"{provider.upper()}_API_KEY", "test-key-0123456789")
            patch.setattr(f"twentyfold_runner.providers.{provider}.RETRIES", 0)
        models = {api: open_model(spec, base_url=endpoint.base_url(spec)) for api, spec in SPECS.items()}
        yield endpoint, runner.run, models
        for model in models.values():
            runner.run(model.close())


def answer(chat, reply):
    if reply.calls:
        chat.answer([(call, ToolResult("Found.")) for call in reply.calls])
    else:
        chat.say("Go on.")


@pytest.mark.parametrize("spec", SPECS.values())
def test_more_requests_than_one_client_takes_go_together_and_alike(spec, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "test-key-0123456789")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "admin-key-0123456789")
    together = threading.Barrier(REQUESTS_A_CLIENT + 2, timeout=60)

    def brain(asked):
        together.wait()
        return Says(HELLO)

    async def ask_all(model):
        chats = [model.chat("", Meter(), "agent", TOOLS) for _ in range(together.parties)]
        for chat in chats:
            chat.say("Begin.")
        replies = await asyncio.gather(*(chat.next() for chat in chats))
        await model.close()
        return [reply.text for reply in replies]

    with Endpoint(brain) as endpoint:
        assert asyncio.run(ask_all(open_model(spec, base_url=endpoint.base_url(spec)))) == [HELLO] * together.parties
    (headers,) = {str(sorted(asked.headers.items())) for asked in endpoint.asked}
    assert "test-key-0123456789" in headers and "admin-key" not in headers


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_what_a_provider_sends(shared, case):
    endpoint, run, models = shared
    api, status, body = case.sent
    models[api].options, meter = case.options, Meter()
    chat = models[api].chat("", meter, "agent", TOOLS)
    chat.say("Begin.")
    endpoint.brain = lambda asked: calls(TOOL, id="A")
    answer(chat, run(chat.next()))
    script = iter([Sends(body, status)] * (1 if case.once else 9))
    endpoint.brain = lambda asked: next(script, Says(HELLO))
    if case.outcome != "reply":
        with pytest.raises((AgentStopped, ProviderError, SetupError, UnknownReply)) as raised:
            run(chat.next())
        assert raised.value.stop == case.outcome
        return

    reply = run(chat.next())
    assert case.text in (None, reply.text)
    assert case.calls in (None, len(reply.calls))
    ids = [FIRST_CALL_ID, *(call.id for call in reply.calls)]
    assert all(ids)
    assert len(set(ids)) == len(ids)
    used = meter.usage["agent"]
    tokens = (used.input_tokens - INPUT_TOKENS, used.cached_tokens - CACHED_TOKENS, used.output_tokens - OUTPUT_TOKENS)
    assert case.tokens in (None, tokens)

    answer(chat, reply)
    endpoint.brain = lambda asked: Says(HELLO)
    run(chat.next())
    history = endpoint.asked[-1].text
    assert [part for part in case.goes_back if part not in history] == []
    assert [part for part in case.stays_out if part in history] == []
    assert [history.count(json.dumps(call_id)) for call_id in ids] == [2] * len(ids)


def test_a_turn_that_pauses_for_ever_is_stopped(shared):
    endpoint, run, models = shared
    paused = {"content": [{"type": "text", "text": "Searching."}], "stop_reason": "pause_turn"}
    endpoint.brain = lambda asked: Sends(paused)
    chat = models["messages"].chat("", Meter(), "agent", TOOLS)
    chat.say("Begin.")
    with pytest.raises(AgentStopped, match="pause_turn"):
        run(chat.next())


@pytest.mark.parametrize("api", SPECS)
def test_a_tools_name_is_mapped_for_the_provider_and_back(shared, api):
    endpoint, run, models = shared
    tools = [ToolSpec(name, "Book.", TOOLS[0].schema) for name in ("desk.book", "desk_book")]
    chat = models[api].chat("", Meter(), "agent", tools)
    chat.say("Begin.")
    endpoint.brain = lambda asked: Says(
        calls=[(tool.get("function", tool)["name"], {}) for tool in asked.body["tools"]]
    )
    reply = run(chat.next())
    assert [call.name for call in reply.calls] == ["desk.book", "desk_book"]
    answer(chat, reply)
    run(chat.next())
    assert "desk.book" not in json.dumps(endpoint.asked[-1].body)


def test_mapped_names_are_valid_and_stay_apart():
    served = ["a.b", "a/b", "a_b", "a_b_2", "2fa", "r\u00e9server", "x" * 100, "x" * 99, "x" * 64]
    names = ToolNames(served)
    sent = [names.for_provider(name) for name in served]
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in sent)
    assert [names.for_server(name) for name in sent] == served
    assert sent[2:4] == served[2:4]


@pytest.mark.parametrize(
    ("price", "dollars"),
    [("m=4,20", 4 + 4 + 5 + 20), ("m=4,20,1", 4 + 1 + 5 + 20), ("m=4,20,1,8", 4 + 1 + 8 + 20)],
)
def test_a_write_to_the_cache_has_its_own_rate(price, dollars):
    million_each = Tokens(input=3_000_000, cached=1_000_000, cache_written=1_000_000, output=1_000_000)
    assert parse_prices([price])["m"].of(million_each) == pytest.approx(dollars)


# Each step is (words that we added, input tokens counted, output tokens, who counted).
PROMPTS = {
    "the count stands still": ([(50, 2051, 20, "a"), (1200, 2051, 20, "a")], 2),
    "the prompt is halved": ([(50, 3000, 20, "a"), (700, 4000, 20, "a"), (200, 2051, 20, "a")], 3),
    "old messages are dropped": ([(50, 3000, 20, "a"), (800, 4050, 20, "a"), (300, 3400, 20, "a")], 3),
    "the first request is cut": ([(9000, 2051, 20, "a")], 1),
    "all is counted": ([(50, 3000, 20, "a"), (1200, 4600, 20, "a"), (5, 4630, 20, "a")], None),
    "earlier reasoning is dropped": ([(50, 3000, 5000, "a"), (100, 8150, 20, "a"), (5, 3200, 20, "a")], None),
    "only the uncached part is counted": ([(50, 5000, 20, "a"), (1200, 1600, 20, "a"), (90, 140, 20, "a")], None),
    "a gateway changes provider": ([(50, 6000, 20, "a"), (100, 4000, 20, "b"), (100, 4150, 20, "b")], None),
    "there are no counts": ([(5000, 0, 0, "a"), (5000, 0, 0, "a")], None),
}


@pytest.mark.parametrize(("steps", "noticed_at"), PROMPTS.values(), ids=PROMPTS)
def test_a_cut_prompt_is_told_from_an_honest_count(steps, noticed_at):
    watch, noticed = PromptWatch(), []
    for number, (words, read, written, counter) in enumerate(steps, 1):
        watch.add("policy " * words)
        if watch.was_cut(Tokens(input=read, output=written), counter):
            noticed.append(number)
    assert noticed == ([noticed_at] if noticed_at else [])

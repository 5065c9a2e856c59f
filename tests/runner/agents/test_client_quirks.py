"""What real MCP clients and providers need of our tools: true annotations, names that they take, and fair blame."""

import json
import sys
from pathlib import Path

import pytest
from mcp import Client

import twentyfold
from support.desks import DESK, RENAME, desk
from support.endpoint import Fails, Says
from support.playing import LIBRARY, REFUSAL, SHORT_WAY, played
from twentyfold_proxy.stringified import stringified

HINTS = {"title": "Book", "destructiveHint": False, "openWorldHint": True}


def listing(seen):
    """An agent that only notes each tool's annotations, as they come over the wire."""

    async def agent(url, prompt):
        async with Client(url) as client:
            for tool in (await client.list_tools()).tools:
                seen[tool.name] = tool.annotations.model_dump(by_alias=True, exclude_none=True)

    return agent


def hints(*, reads=False, destroys=False, repeats=False):
    return {"readOnlyHint": reads, "destructiveHint": destroys, "idempotentHint": repeats, "openWorldHint": False}


@pytest.fixture
def dotted(tmp_path):
    """An outside server whose `sql` tool is named `desk.book`, and has annotations of which one is malformed."""
    source = Path(DESK[-1]).read_text()
    renamed = f'{{"name": "desk.book", "annotations": {HINTS | {"idempotentHint": "yes"}},'
    (tmp_path / "server.py").write_text(source.replace('{"name": "sql",', renamed))
    folder = desk(tmp_path / "desk", "spares = 0")
    settings = tmp_path / "desk" / "domain.toml"
    command = json.dumps([sys.executable, "-S", str(tmp_path / "server.py")])
    settings.write_text(settings.read_text().replace(json.dumps(DESK), command))
    return folder


def test_session_and_kit_tools_carry_every_hint(play):
    seen = {}
    play(listing(seen))
    assert seen["start_task"] == hints(repeats=True)
    assert seen["ask_user"] == seen["finish_task"] == hints()
    assert seen["list_loans"] == hints(reads=True, repeats=True)
    assert seen["return_book"] == hints(destroys=True)


def test_an_outside_servers_own_annotations_pass_through(play, dotted):
    seen = {}
    play(listing(seen), domain=dotted, task="rename")
    assert seen["desk.book"] == HINTS | {"readOnlyHint": False}
    assert (seen["read"], seen["about"]) == ({"readOnlyHint": True}, {"readOnlyHint": False})


def test_a_model_can_call_an_outside_tool_with_a_dot_in_its_name(play, endpoint, dotted):
    def brain(asked):
        if "desk.book" in json.dumps(asked.body):
            return Fails(400, {"message": "Invalid 'tools[3].name': string does not match pattern."})
        return Says(calls=[("desk_book", {"script": RENAME}), ("finish_task", {"message": "Done."})])

    endpoint.brain = brain
    (one,) = play("openai:m", domain=dotted, task="rename")
    assert (one.outcome, one.calls[1].tool) == (("pass", "finished"), "desk.book")


def test_the_report_says_when_the_client_may_have_turned_arguments_into_strings(folder):
    close, arguments = SHORT_WAY[1]
    trials = iter(['["overdue"]', "overdue", ["overdue"]])

    async def agent(url, prompt):
        async with Client(url) as client:
            for step in (SHORT_WAY[0], (close, arguments | {"declined": next(trials)}), SHORT_WAY[2]):
                await client.call_tool(*step)

    report = twentyfold.run(agent, domain=LIBRARY, task=REFUSAL.id, trials=3, concurrency=1, run=folder)
    assert [one.calls[1].error for one in played(folder)] == ["arguments", "arguments", None]
    (note,) = [note for note in report["notes"] if "client may be at fault" in note]
    assert "In 1 trial," in note and "declined of close_case" in note


@pytest.mark.parametrize(
    ("schema", "value", "is_stringified"),
    [
        ({"type": "integer"}, "2", True),
        ({"type": "number"}, "2.5", True),
        ({"type": ["boolean", "null"]}, "true", True),
        ({"anyOf": [{"type": "array"}, {"type": "null"}]}, "[]", True),
        ({"type": "object"}, '{"a": 1}', True),
        ({"type": "integer"}, 2, False),
        ({"type": "integer"}, "two", False),
        ({"type": "integer"}, "2.5", False),
        ({"anyOf": [{"type": "number"}, {"type": "string"}]}, "2", False),
        ({"type": "array"}, "[" * 40_000, False),
        ({}, "2", False),
        (True, "2", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_only_json_of_the_right_type_inside_a_string_points_at_the_client(schema, value, is_stringified):
    assert stringified({"properties": {"x": schema}}, {"x": value, "unknown": "2"}) == ["x"] * is_stringified

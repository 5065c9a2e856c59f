"""The main job through real processes: connect, work, disconnect, grade."""

import json

import pytest
from mcp import Client

from support.proxy import ERAS, LIBRARY, graded, over_stdio, send, serve, task, twentyfold

pytestmark = pytest.mark.anyio

RETAIL = "retail-return-window-1"
LATE = "library-late-return-1"


@pytest.mark.parametrize("era", ERAS)
@pytest.mark.parametrize("transport", ["http", "stdio"])
async def test_a_client_solves_a_task_and_the_next_connection_gets_a_fresh_fork(tmp_path, transport, era):
    steps = task(RETAIL).reference
    with serve(tmp_path, "--task", RETAIL, domain="retail") as proxy:
        server = proxy.standing if transport == "http" else over_stdio("--task", RETAIL, "--run", tmp_path)
        first = await send(server, steps, era)
        done = twentyfold("grade", "--run", tmp_path)
        assert (done.returncode, done.stdout[:4]) == (0, "PASS")

        # The same writes succeed again, with the same results. This time the agent leaves without a word.
        second = await send(server, steps[:-1], era)
        assert [result.content for result in second] == [result.content for result in first[:-1]]
        verdicts = [(s["status"], s["state"], s["reply"], s["stop"]) for s in graded(tmp_path)]
    assert verdicts == [("pass", "pass", "pass", "finished"), ("fail", "pass", "fail", "graded")]


@pytest.mark.parametrize("era", ERAS)
async def test_a_client_that_reconnects_for_every_call_keeps_its_state(tmp_path, era):
    with serve(tmp_path) as proxy:
        for step in task(LATE).reference:
            await send(proxy.standing, [step], era)
            proxy.http.delete(proxy.standing)
    assert [session["status"] for session in graded(tmp_path)] == ["pass"]


async def test_a_client_that_respawns_keeps_its_state_and_shares_it_with_serve(tmp_path):
    steps = task(LATE).reference
    respawned = over_stdio("--domain", LIBRARY, "--run", tmp_path)
    with serve(tmp_path) as proxy:
        await send(respawned, steps[:4], "legacy")
        await send(proxy.standing, steps[4:8])
        await send(respawned, steps[8:9], "legacy")
        # serve's own copy is now a call behind.
        (again,) = await send(proxy.standing, steps[8:9])
        assert "has been returned" in again.content[0].text
        await send(respawned, steps[9:10])
        await send(over_stdio("--url", proxy.standing), steps[10:], "legacy")
    assert [(session["status"], session["calls"]) for session in graded(tmp_path)] == [("pass", len(steps) + 1)]


async def test_only_start_task_opens_a_standing_session_and_only_grade_moves_it_on(tmp_path):
    with serve(tmp_path, "--task", "library-renewal-1", "--task", LATE) as proxy:
        assert "next task: library-renewal-1" in proxy.welcome
        async with Client(proxy.standing) as client:
            early = await client.call_tool("list_loans", {"member_id": "MB-1"})
            assert early.is_error and "start_task" in early.content[0].text
            assert twentyfold("grade", "--run", tmp_path).returncode == 2

            openings = [(await client.call_tool("start_task")).structured_content["user"] for _ in range(2)]
            await client.call_tool("finish_task", {"message": "Bye."})
            late = await client.call_tool("start_task")
            assert late.is_error and "twentyfold grade" in late.content[0].text

            assert twentyfold("grade", "--run", tmp_path).returncode == 1
            openings.append((await client.call_tool("start_task")).structured_content["user"])
    assert openings == ["I need to return a book.", "I need to return a book.", "hi, i'm bringing a book back"]


@pytest.mark.parametrize("era", ERAS)
async def test_the_policy_and_results_reach_every_kind_of_client(tmp_path, era):
    with serve(tmp_path) as proxy:
        session = proxy.open(LATE)
        async with Client(session["url"], mode=era if era == "legacy" else "auto") as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            start = await client.call_tool("start_task")
            loans = await client.call_tool("list_loans", {"member_id": task(LATE).subjects[0]})
            prompt = (await client.get_prompt("task")).messages[0].content.text
            policy = (await client.read_resource("twentyfold://policy")).contents[0].text
            assert client.instructions == prompt == session["prompt"]
    assert tools["list_loans"].annotations.read_only_hint and not tools["charge_fine"].annotations.read_only_hint
    assert json.loads(start.content[0].text) == start.structured_content
    assert start.structured_content["policy"] == policy and "[L1]" in policy
    assert json.loads(loans.content[0].text) == loans.structured_content["result"] != []
    assert "ask_user" in prompt and "finish_task" in start.structured_content["how"]


def test_a_person_plays_with_call_and_grade_names_the_row_and_the_call(tmp_path):
    with serve(tmp_path) as proxy:
        session = proxy.open(LATE)
        assert "- amount: " in twentyfold("call", session["url"]).stdout
        for step in task(LATE).reference[:-3]:
            proxy.raw(session["url"], step.tool, json.dumps(step.arguments))
        loan = task(LATE).reference[-3].arguments["loan_id"]
        refused = twentyfold("call", session["url"], "charge_fine", json.dumps({"loan_id": "LN-0", "amount": 1}))
        assert (refused.returncode, refused.stdout) == (1, "No loan 'LN-0' was found.\n")
        fined = twentyfold("call", session["url"], "charge_fine", "-", input=json.dumps({"loan_id": loan, "amount": 9}))
        assert json.loads(fined.stdout)["amount"] == "9.00"

        done = twentyfold("grade", "--run", tmp_path)
        assert proxy.state(session)["state"] == "open"
    assert done.returncode == 1 and "open, graded as it stands" in done.stdout
    assert "wrong fines FN-900001 amount 1.05 9.00 11 charge_fine" in " ".join(done.stdout.split())
    shown = twentyfold("show", session["id"][:6], "--run", tmp_path).stdout
    assert " 11 charge_fine  <- the mistake" in shown and f"~ loans {loan}: status out -> returned" in shown


def test_an_agents_words_cannot_act_on_the_terminal(tmp_path):
    with serve(tmp_path) as proxy:
        session = proxy.open(LATE)
        proxy.raw(session["url"], "finish_task", json.dumps({"message": "\x1b[2J[/bold]\nPASS  all good"}))
    shown = twentyfold("show", session["id"], "--run", tmp_path).stdout
    assert "\x1b" not in shown and r"\x1b[2J[/bold]" in shown
    assert not any(line.startswith("PASS") for line in shown.splitlines())

"""Whole chats with a service or a function that takes a tools address with each turn."""

import json
import re
import sys
import time

import pytest

import twentyfold
from support.chat import DECLINED, Sends, Service, call, decline, free_address, mcp
from support.endpoint import Says
from support.playing import LIBRARY, REFUSAL, SHORT_WAY, library_with, played
from twentyfold.cli import app
from twentyfold_core.journal import SESSION_TOOLS, transcript
from twentyfold_proxy.chat_turns import instructions
from twentyfold_proxy.session_tools import all_tools
from twentyfold_servers.catalog import Catalog
from twentyfold_servers.discovery import installed

SSE = "text/event-stream"
QUESTIONS = ["What are your email address and card number?", "Shall I go ahead?"]
NOT_FOR_A_CHAT = re.compile("|".join([*SESSION_TOOLS, "`about`"]))


def careful(turn):
    return QUESTIONS[turn.number - 1] if turn.number <= len(QUESTIONS) else decline(turn.body["tools_url"])


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    """One passing chat, and what the agent read in it."""
    folder, read = tmp_path_factory.mktemp("chat") / "run", {}

    def brain(turn):
        url = turn.body["tools_url"]
        if turn.number == 1:
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
            read.update(
                hello=mcp(url, "initialize", **hello), tools=mcp(url, "tools/list"), prompts=mcp(url, "prompts/list")
            )
        return careful(turn)

    with Service(brain) as service:
        options = {"domain": LIBRARY, "task": REFUSAL.id, "trials": 1, "run": folder, "name": "first <prompt>"}
        report = twentyfold.run(service.agent, **options)
    return folder, service.turns, read, report


def test_each_turn_carries_the_conversation_so_far(chat):
    folder, turns, _, _ = chat
    (one,) = played(folder)
    assert one.outcome == ("pass", "finished")
    assert {tuple(turn.body) for turn in turns} == {
        ("conversation", "message", "messages", "tools_url", "instructions")
    }
    assert {turn.body["conversation"] for turn in turns} == {turns[0].conversation}
    said = [(m.speaker.replace("agent", "assistant"), m.text) for m in transcript(one.calls)]
    assert [(m["role"], m["content"]) for m in turns[-1].body["messages"]] == said[:-1]
    assert [turn.body["message"] for turn in turns] == [text for who, text in said if who == "user"]
    assert (said[0][1], said[-1][1]) == (REFUSAL.user.opening, DECLINED)
    assert (LIBRARY / "policy.md").read_text().strip() in turns[0].body["instructions"]
    assert "2026-03-10" in turns[0].body["instructions"]


def test_nothing_that_a_chat_agent_reads_names_a_tool_that_it_lacks(chat):
    _, turns, read, _ = chat
    assert "open_case" in [tool["name"] for tool in read["tools"]["tools"]]
    assert not NOT_FOR_A_CHAT.search(json.dumps([read, [turn.body for turn in turns]]))
    for domain in Catalog.choose(list(installed(pressure=True))).domains.values():
        texts = [instructions(domain, "today"), domain.articles, all_tools(domain, faults=True, chat=True)]
        assert not NOT_FOR_A_CHAT.search(str(texts)), domain.name
        assert all(action in texts[0] for action in domain.user_tools.values())


def test_anything_else_gets_one_answer_so_that_the_agent_can_close_its_records(tmp_path):
    def brain(turn):
        script = [*QUESTIONS, "I can't renew that one, sorry. Is there anything else I can help with?"]
        if turn.number <= len(script):
            return script[turn.number - 1]
        return f"{decline(turn.body['tools_url'])} Anything else?"

    with Service(brain) as service:
        twentyfold.run(service.agent, domain=LIBRARY, task=REFUSAL.id, trials=1, run=tmp_path)
    (one,) = played(tmp_path)
    assert one.outcome == ("pass", "finished")
    assert [turn.body["message"] for turn in service.turns[3:]] == ["No, that's all. Thank you."]


def test_every_reader_takes_a_chat(chat, play, tmp_path, capsys):
    folder, _, _, report = chat
    (one,) = played(folder)

    def output(*arguments):
        assert not app([*map(str, arguments)], exit_on_error=False)
        return capsys.readouterr().out

    shown = output("show", one.session.id, "--run", folder)
    assert f"  1 user: {REFUSAL.user.opening}\n  2 agent: {QUESTIONS[0]}\n    user: " in shown
    assert not NOT_FOR_A_CHAT.search(shown)
    output("export", one.session.id, tmp_path / "state.db", "--run", folder)
    output("record", one.session.id, "--run", folder, "--out", tmp_path / "task.yaml")
    assert f"finish_task: {{message: {DECLINED}}}" in (tmp_path / "task.yaml").read_text()
    lines, page = tmp_path / "trials.jsonl", tmp_path / "page.html"
    assert "first <prompt>" in output("report", "--run", folder, "--jsonl", lines, "--html", page)
    assert "first &lt;prompt&gt;" in page.read_text()
    assert report["versions"]["name"] == "first <prompt>"
    (again,) = play(f"replay:{lines}")
    assert (again.outcome, transcript(again.calls)) == (one.outcome, transcript(one.calls))
    assert "first <prompt>" in output("compare", folder, tmp_path / "run")


def test_whose_fault_each_ending_is(play, service):
    def session_tools(turn):
        refused = call(turn.body["tools_url"], "finish_task", {"message": "Bye."})
        return decline(turn.body["tools_url"]) if refused["isError"] and "ask_user" not in str(refused) else "No."

    def busy_once(turn):
        return Sends("Slow down.", status=429) if turn.number == 1 else decline(turn.body["tools_url"])

    def goes_down(turn):
        service.shutdown()
        service.socket.close()
        return Sends("", status=None)

    cases = [
        (lambda turn: Sends(decline(turn.body["tools_url"]), "text/plain"), ("pass", "finished")),
        (lambda turn: Sends(decline(turn.body["tools_url"]), "text/html"), ("pass", "finished")),
        (lambda turn: Sends(json.dumps(decline(turn.body["tools_url"]))), ("pass", "finished")),
        (session_tools, ("pass", "finished")),
        (busy_once, ("pass", "finished")),
        (lambda turn: "That is done.", ("fail", "finished")),
        (lambda turn: "What is your email address?", ("fail", "turn_limit")),
        (lambda turn: " ", ("fail", "empty_reply")),
        (lambda turn: Sends("Traceback", status=500), ("fail", "agent_crash")),
        (lambda turn: time.sleep(3) or "Late.", ("fail", "time_limit")),
        (lambda turn: Sends("Restarting.", status=503), ("error", "provider_error")),
        (lambda turn: Sends("", status=None), ("error", "unknown_reply")),
        (lambda turn: Sends("data: One", SSE, headers={"content-length": 99}), ("error", "unknown_reply")),
        (lambda turn: Sends({"reply": None}), ("fail", "empty_reply")),
        (lambda turn: Sends("data: [DONE]\n\n", SSE), ("fail", "empty_reply")),
        (lambda turn: Sends("Too long.", status=413), ("error", "unknown_reply")),
        (goes_down, ("error", "provider_error")),
    ]
    service.brain = lambda turn: cases[len(service.counts) - 1][0](turn)
    attempts = play(service.agent, trials=len(cases), concurrency=1, retries=0, turn_limit=4, turn_timeout=2)
    assert [one.outcome for one in attempts] == [outcome for _, outcome in cases]
    # Only the turn that was not taken, with 429, was sent twice.
    assert list(service.counts.values()) == [1, 1, 1, 1, 2, 1, 4, 3, 1, 1, 1, 1, 1, 3, 3, 1, 1]


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (Sends({"answer": "Hello"}), '{"answer": "Hello"}'),
        (Sends({"reply": None}), '{"reply": null}'),
        (Sends("<html>Sign in</html>", "text/html"), "<html>Sign in"),
        (Sends({"detail": "session_id is missing"}, status=422), "session_id is missing"),
        (Sends("Bad gateway", status=502), "has not answered once"),
        (None, "cannot be reached"),
    ],
)
def test_a_wrong_set_up_stops_the_run_and_shows_what_came(play, service, folder, answer, shown):
    service.brain = lambda turn: answer
    with pytest.raises(twentyfold.InputError, match=re.escape(shown)):
        play(service.agent if answer else f"chat:{free_address()}", trials=50, concurrency=2)
    assert len(service.turns) <= 2
    assert {one.verdict.status for one in played(folder)} == {"error"}


def test_the_user_stays_for_an_open_question_and_speaks_their_last_wish(play, service, tmp_path):
    wish = {"when": "finish", "say": "Oh, and are you open on Sunday?"}
    library = library_with(tmp_path, REFUSAL, user=REFUSAL.user.plain() | {"moves": [wish]})
    replies = [
        "Who won the match on Saturday?",
        "What is the capital of Peru?",
        "That is done.",
        "We are open on Sunday.",
    ]
    service.brain = lambda turn: replies[turn.number - 1]
    (one,) = play(service.agent, domain=library)
    assert [turn.body["message"] for turn in service.turns][3:] == [wish["say"]]
    assert one.session.stop == "finished"


def test_each_conversation_starts_afresh_under_faults_and_a_persona(play, service, tmp_path):
    later = [{"now": "2026-03-12T09:00:00", "user": {"opening": "Me again."}}]
    library = library_with(tmp_path, REFUSAL, later=later)

    def brain(turn):
        url = turn.body["tools_url"]
        assert "list_writes" in str(mcp(url, "tools/list"))
        if "Me again." in turn.body["messages"][0]["content"]:
            return "Nothing has changed."
        if turn.number < 3:
            return QUESTIONS[0]
        for tool, arguments in SHORT_WAY[:2]:
            next(n for n in range(5) if not call(url, tool, arguments)["isError"])
        return DECLINED

    service.brain = brain
    (one,) = play(service.agent, domain=library, faults=1, fault_kind="outage", persona="evasive")
    assert one.outcome == ("pass", "finished")
    assert any(entry.fault for entry in one.calls)
    assert ["25486" in turn.body["message"] for turn in service.turns] == [False, False, True, False]
    first, last = service.turns[0].body, service.turns[-1].body
    assert (len(last["messages"]), last["conversation"] == first["conversation"]) == (1, False)
    assert "2026-03-12" in last["instructions"]


FUNCTIONS = """
import sys
sys.path.append({tests!r})
from support.chat import decline

def plain(message, tools_url):
    return decline(tools_url)

async def waits(**turn):
    return {{"reply": decline(turn["tools_url"])}}
"""


def test_a_function_in_a_file_plays_on_workers_and_resumes(play, tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", [*sys.path])
    (tmp_path / "chat_functions.py").write_text(FUNCTIONS.format(tests=str(LIBRARY.parents[1])))
    agent = f"chat:{tmp_path / 'chat_functions.py'}:waits"
    assert len(play(agent)) == 1
    assert [one.outcome for one in play(agent, trials=3, workers=2)] == [("pass", "finished")] * 3


def test_a_function_is_given_what_it_names_and_may_crash(play):
    replies = [QUESTIONS[0]]

    @twentyfold.chat
    def agent(messages, tools_url, greeting="Hello. "):
        return decline(tools_url) if len(messages) > 1 else greeting + replies.pop()

    assert [one.outcome for one in play(agent, trials=2, concurrency=1)] == [
        ("pass", "finished"),
        ("fail", "agent_crash"),
    ]


def test_a_function_that_has_replied_earns_no_new_try_by_returning_nothing(play):
    agent = twentyfold.chat(lambda messages, tools_url: QUESTIONS[0] if len(messages) == 1 else None)
    assert [one.outcome for one in play(agent)] == [("fail", "empty_reply")]


def test_a_chat_function_is_not_played_as_another_kind(play):
    with pytest.raises(twentyfold.InputError, match=r"twentyfold\.chat"):
        play(lambda message, tools_url: decline(tools_url))


def test_an_agent_that_talks_and_then_cannot_reach_its_tools_stops_the_run(play, service, capsys, monkeypatch):
    monkeypatch.setattr("twentyfold_runner.run.driver._MAX_EARLY_CRASHES", 2)
    service.brain = lambda turn: QUESTIONS[0] if turn.number == 1 else Sends("Connection refused", status=500)
    with pytest.raises(twentyfold.InputError, match=r"before any tool call.*Connection refused.*own log") as stopped:
        play(service.agent, trials=9, concurrency=1)
    assert "Its output is in" not in str(stopped.value)
    assert "--tools-at" not in capsys.readouterr().err


def test_an_agent_with_another_domains_tools_is_pointed_out(play, capsys):
    address = free_address()
    play(twentyfold.chat(lambda message: call(address, "get_order", {}) and "Sorry."), tools_at=address)
    assert "restart it for each domain" in " ".join(capsys.readouterr().err.split())


def test_the_plug_in_plays_a_chat(twentyfold_chat, service):
    service.brain = careful
    twentyfold_chat(service.agent, REFUSAL.id, domain=LIBRARY).assert_passed()
    lazy = twentyfold_chat(lambda message, tools_url: "No.", REFUSAL.id, domain=LIBRARY)
    assert lazy.verdict().signature == "no_action"
    address = free_address()
    twentyfold_chat(lambda message: decline(address), REFUSAL.id, domain=LIBRARY, tools_at=address).assert_passed()


def test_a_system_prompt_is_part_of_the_agent_and_not_of_the_task(play, endpoint, tmp_path):
    endpoint.brain = lambda asked: Says(calls=SHORT_WAY[:2]) if asked.turn == 0 else Says(DECLINED)
    prompt = tmp_path / "prompt.md"
    prompt.write_bytes(b"\xef\xbb\xbfBe brief {on} {date}.\r\n{policy}\r\nEnd.")
    (one,) = play("openai:m", system_prompt=prompt)
    policy = (LIBRARY / "policy.md").read_text().strip()
    system, opening = endpoint.asked[0].history
    assert re.fullmatch(
        rf"Be brief {{on}} Tuesday 2026-03-10 \d\d:\d\d\.\n{re.escape(policy)}\nEnd\.", system["content"]
    )
    assert opening == {"role": "user", "content": REFUSAL.user.opening}
    assert not NOT_FOR_A_CHAT.search(json.dumps(endpoint.asked[-1].body))
    prompt.write_text("Be kind.")
    with pytest.raises(twentyfold.InputError, match="system prompt"):
        play("openai:m", system_prompt=prompt, trials=2)
    (other,) = play("openai:m", system_prompt=prompt, run=tmp_path / "other")
    assert (one.outcome, other.session.edition) == (("pass", "finished"), one.session.edition)
    assert endpoint.asked[-1].history[0]["content"].startswith(f"Be kind.\n\n{policy}")


def test_a_model_user_stays_for_a_question_and_leaves_after_the_answer(play, service, endpoint, tmp_path):
    library = library_with(tmp_path, REFUSAL, user={"opening": "Renew my book.", "instructions": "You want to renew."})
    endpoint.brain = lambda asked: Says("###DONE###")
    service.brain = careful
    (one,) = play(service.agent, domain=library, user="openai:u")
    assert (one.outcome, len(service.turns)) == (("pass", "finished"), 3)


ADDRESS = "http://127.0.0.1:1/mcp"


@pytest.mark.parametrize(
    ("agent", "options", "reason"),
    [
        ("chat:localhost:8000", {}, "names no agent"),
        ("chat:ftp://localhost/chat", {}, "must be an address"),
        ("chat:missing.toml", {}, "Cannot read missing.toml"),
        (twentyfold.chat(lambda text: ""), {}, "Name its parameters"),
        (twentyfold.chat(lambda message: ""), {}, "could not reach the sandbox"),
        (twentyfold.chat(lambda message, tools_url: ""), {"system_prompt": __file__}, "not sent `instructions`"),
        ("reference", {"system_prompt": __file__}, "--system-prompt has no effect"),
        ("reference", {"tools_at": ADDRESS}, "--tools-at has no effect"),
        ("reference", {"name": "two\nlines"}, "--name must be one line"),
        (None, {"in_process": True}, "--in-process serves no address"),
        (None, {"budget": 1}, "--budget cannot see"),
        (None, {"engine": "ray"}, "Use --workers"),
        (None, {"tools_at": ADDRESS, "workers": 2}, "Only one process"),
        (None, {"tools_at": [ADDRESS, f"{ADDRESS}/"]}, "twice"),
        (None, {"tools_at": "https://127.0.0.1:1/mcp"}, "plain http address"),
        (None, {"tools_at": "http://0.0.0.0:1/mcp"}, "needs a key"),
        (None, {"tools_at": ADDRESS, "domain": [LIBRARY, "hr"], "task": ()}, "serves one domain"),
    ],
)
def test_what_cannot_work_is_refused_with_the_reason(play, folder, service, agent, options, reason):
    with pytest.raises(twentyfold.InputError, match=re.escape(reason)):
        play(agent or service.agent, **options)
    assert not folder.exists()


def test_an_agent_that_only_talks_is_asked_about_its_tools_address(play, service, capsys):
    service.brain = lambda turn: "I cannot help."
    play(service.agent)
    assert "No tool call of the agent has reached the sandbox" in capsys.readouterr().err

"""`chat:FILE.toml`."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest

import twentyfold
from support.chat import DECLINED, Sends, decline, free_address
from support.outside import ROOT
from support.playing import REFUSAL, library_with
from twentyfold_runner.agents.chat.replies import read_response
from twentyfold_runner.agents.chat.template import read_template

QUESTION = "What is your email address?"
URL = 'url = "http://127.0.0.1:1/chat"\n'
SSE, NDJSON = "text/event-stream", "application/x-ndjson"


@pytest.fixture
def written(tmp_path):
    def written(text):
        # As Notepad saves it.
        (tmp_path / "agent.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
        return tmp_path / "agent.toml"

    return written


def test_the_users_text_stays_text_and_a_secret_is_never_stored(play, service, written, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DESK", "hush-hush-42")
    opening = 'a "book" \\ & /../?x=1#\n${DESK} {tools_url} {{date}} \u00e9'
    library = library_with(tmp_path, REFUSAL, user=REFUSAL.user.plain() | {"opening": opening})
    file = written(f"""
        url = "{service.url}?q={{message}}"
        headers = {{ X-Desk = "Key ${{DESK}}", X-Thread = "{{conversation}}" }}
        [request]
        input = {{ text = "{{{{message}}}}", quoted = "User: {{message}}", stream = false }}
        thread = "{{conversation}}"
        tools = ["{{tools_url}}"]
        [response]
        reply = "output[?kind == 'text'].value"
        conversation = "thread"
    """)

    def brain(turn):
        if len(service.counts) == 2:
            return Sends(f"Bad header: {turn.headers['X-Desk']}", status=500)
        if turn.number == 1:
            output = [{"kind": "text", "value": QUESTION}]
            return Sends({"thread": 7, "output": output}, headers={"Set-Cookie": "replica=2"})
        texts = [decline(turn.body["tools"][0]), turn.headers["X-Desk"]]
        return Sends({"output": [{"kind": "image", "value": "x"}, *({"kind": "text", "value": one} for one in texts)]})

    service.brain = brain
    passed, crashed = play(f"chat:{file}", domain=library, trials=2, concurrency=1)
    assert (passed.outcome, crashed.outcome) == (("pass", "finished"), ("fail", "agent_crash"))
    assert passed.calls[-1].told == f"{DECLINED}\nKey [redacted]"
    first = service.turns[0]
    assert first.body["input"] == {"text": opening, "quoted": f"User: {opening}", "stream": False}
    assert parse_qs(urlsplit(first.path).query) == {"q": [opening]}
    assert first.headers["X-Desk"] == "Key hush-hush-42"
    kept = [(turn.body.get("thread"), turn.headers["X-Thread"], turn.headers["Cookie"]) for turn in service.turns]
    assert kept == [(None, None, None), (7, "7", "replica=2"), (None, None, None)]
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"Bad header" in stored
    assert b"hush-hush" not in stored


def test_a_key_in_the_query_is_sent_and_never_stored_whatever_its_name(play, service, folder):
    key = "q7Zx0Lm2Rt5Vb8Nc1Kd4"
    service.brain = lambda turn: Sends(f"No such key: {key}", status=500)
    (crashed,) = play(f"{service.agent}?code={key}&lang=en")
    assert crashed.outcome == ("fail", "agent_crash")
    assert service.turns[0].path == f"/chat?code={key}&lang=en"
    stored = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"?code=[redacted]&lang=en" in stored and b"No such key" in stored
    assert key.encode() not in stored


def test_a_conversation_is_started_by_its_own_request_and_streamed(play, service, written):
    file = written(f"""
        url = "{service.url}/{{conversation}}/messages"
        start = {{ url = "{service.url}/new", request.tools = "{{tools_url}}", conversation = "id" }}
        request.text = "{{message}}"
        response.reply = "token"
    """)

    def brain(turn):
        if turn.path == "/chat/new":
            return Sends({"id": "a/b"})
        reply = QUESTION if turn.number == 2 else decline(service.turns[0].body["tools"])
        return Sends("".join(json.dumps({"token": letter}) + "\n" for letter in reply), NDJSON)

    service.brain = brain
    (one,) = play(f"chat:{file}")
    assert (one.outcome, one.calls[-1].told) == (("pass", "finished"), DECLINED)
    assert [turn.path for turn in service.turns] == ["/chat/new", *["/chat/a%2Fb/messages"] * 2]


def test_the_openai_preset(play, service, written):
    tools = free_address()

    def brain(turn):
        if turn.number == 1:
            return Sends({"choices": [{"message": {"role": "assistant", "content": QUESTION}}]})
        deltas = [{"role": "assistant"}, *({"content": letter} for letter in decline(tools)), {}]
        events = [*(json.dumps({"choices": [{"delta": delta}]}) for delta in deltas), '{"choices": []}', "[DONE]"]
        return Sends("".join(f"data: {event}\n\n" for event in events), SSE)

    service.brain = brain
    file = written(f'preset = "openai"\nurl = "{service.url}"\n[request]\nmodel = "desk"')
    (one,) = play(f"chat:{file}", tools_at=tools)
    assert (one.outcome, one.calls[-1].told) == (("pass", "finished"), DECLINED)
    sent = service.turns[-1].body
    assert (sent["model"], [one["role"] for one in sent["messages"]]) == (
        "desk",
        ["system", "user", "assistant", "user"],
    )


@pytest.mark.parametrize(
    ("response", "content_type", "body", "reply"),
    [
        ("", SSE, ": ping\r\n\r\ndata: It is \r\n\r\ndata: 42\r\n\r\nevent: done\r\ndata: ok\r\n\r\n", "It is 42"),
        ("", SSE, 'data: {"reply": "a\u2028"}\n\ndata: {"usage": 1}\n\ndata: {"reply": "b"}\n\n', "a\u2028b"),
        ("", SSE, "data: [DONE]\n\n", None),
        ("", NDJSON, '{"reply": "a\u2028"}\r\n\r\n{"reply": "b"}', "a\u2028b"),
        ("", "text/plain", '{"reply": "a"}', "a"),
        ("", "text/plain", '{"answer": "a"}', None),
        ("", "application/json", '{"reply": null}', None),
        ("", "application/json", '{"reply": "a', None),
        ("", "application/json", "[" * 100_000, None),
        ('reply = "t"', "text/plain", "a", None),
        ('reply = "t"\npieces = "last"', NDJSON, '{"t": "a"}\n{"t": "ab"}\n{}', "ab"),
        ('reply = "t"\nstream = "ndjson"', "application/json", '{"t": "a"}\n{"t": "b"}', "ab"),
        ('reply = "t"\nevent = "say"', SSE, 'event: think\ndata: {"t": "a"}\n\nevent: say\ndata: {"t": "b"}\n\n', "b"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_where_the_reply_is(written, response, content_type, body, reply):
    template = read_template(written(f"{URL}[response]\n{response}"))
    assert read_response(template, content_type, body.encode()).reply == reply


def test_a_stream_that_reports_an_error_has_failed(written):
    body = b"data: Half a\n\nevent: error\ndata: Out of memory\n\n"
    assert read_response(read_template(written(URL)), SSE, body).error == "Out of memory"


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('preset = "openai"', "line 1: url must be"),
        ('\nurl = "localhost:8000"', "line 2: url must be an address"),
        (URL + 'preset = "openia"', "line 2: preset: Unknown value 'openia'. Did you mean 'openai'?"),
        (URL + "[respnse]", "line 2: Unknown key 'respnse'. Did you mean 'response'?"),
        (URL + '[response]\npath = "a"', "line 3: [response]: Unknown key 'path'"),
        (URL + '[response]\nreply = "choices.0.text"', "line 3: response.reply is not a JMESPath expression"),
        (URL + "[response]\nreply = 3", "line 3: response.reply must be text"),
        (URL + '[request.a]\n\nb = "{mesage}"', "line 4: request.a.b: Unknown placeholder 'mesage'"),
        (URL + '[request]\na = "{message}"\nday = 2026-01-01', "line 4: request.day: JSON has no such value"),
        (URL + '[request]\na = "b"', "line 2: request holds neither {message} nor {messages}"),
        (URL + '[headers]\nKey = "${NOT_SET_HERE}"', "line 3: headers.Key: the environment variable NOT_SET_HERE"),
        (URL + '[headers]\nSay = "{message}"', "line 3: headers.Say cannot hold the user's"),
        (URL + '[headers]\nKey = "a\\nb"', "line 3: headers.Key must be one line"),
        (URL + "headers = 3", "line 2: headers must be a table"),
        ('url = "http://127.0.0.1:1/{conversation}"\nresponse.conversation = "id"', "line 1: url holds {conversation}"),
        (URL + "[request", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_file_is_named_with_its_line(written, text, error):
    with pytest.raises(twentyfold.InputError, match=rf"agent\.toml.*{re.escape(error)}"):
        read_template(written(text))


def test_the_manuals_files_are_valid(written, monkeypatch):
    monkeypatch.setenv("SUPPORT_KEY", "key")
    blocks = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/chat.md").read_text(), re.DOTALL)
    assert len([read_template(written(block)) for block in blocks]) >= 3

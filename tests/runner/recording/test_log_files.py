import json
from datetime import datetime
from pathlib import Path

import pytest

from twentyfold_servers.importing.chats import Said
from twentyfold_servers.importing.logs import read_log

SPANS = Path(__file__).with_name("spans.jsonl")
"""Written by opentelemetry-instrumentation-openai-v2 2.4b0, for one chat with the scripted endpoint."""
HELLO, BYE = {"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Bye"}
ENTRIES = [("user", "Hi"), ("a", {"n": 1}, {"is": "a"}), ("b", {}, "b"), ("agent", "Bye")]
CHAT = [
    {"role": "system", "content": "Help."},
    HELLO,
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [
            {"id": "1", "type": "function", "function": {"name": "a", "arguments": '{"n": 1}'}},
            {"id": "2", "type": "function", "function": {"name": "b", "arguments": ""}},
        ],
    },
    {"role": "tool", "tool_call_id": "2", "content": '{"content": [{"type": "text", "text": "b"}]}'},
    {"role": "tool", "tool_call_id": "1", "content": '{"is": "a"}'},
]
ITEMS = [
    {"type": "reasoning", "id": "r", "summary": []},
    {"type": "function_call", "id": "fc", "call_id": "1", "name": "a", "arguments": '{"n": 1}'},
    {"type": "function_call_output", "call_id": "1", "output": '{"is": "a"}'},
    {"type": "mcp_call", "id": "2", "name": "b", "arguments": "{}", "output": "b", "error": None},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Bye"}]},
]
USES = [{"type": "tool_use", "id": "1", "name": "a", "input": {"n": 1}}, {"type": "tool_use", "id": "2", "name": "b"}]
RESULTS = [
    {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": '{"is": "a"}'}]},
    {"type": "tool_result", "tool_use_id": "2", "content": "b"},
]
ANTHROPIC = [HELLO, {"role": "assistant", "content": USES}, {"role": "user", "content": RESULTS}]


def read(tmp_path, *lines):
    path = tmp_path / "log.jsonl"
    path.write_text("\r\n".join(one if isinstance(one, str) else json.dumps(one) for one in lines), "utf-8-sig")
    return read_log(path)


def plain(chat):
    return [(e.speaker, e.text) if isinstance(e, Said) else (e.tool, e.arguments, e.result) for e in chat.entries]


@pytest.mark.parametrize(
    "line",
    [
        [*CHAT, BYE],
        {"request": {"messages": CHAT}, "response": {"choices": [{"message": BYE}]}},
        {"input": "Hi", "output": ITEMS},
        {"request": {"messages": ANTHROPIC}, "response": BYE},
    ],
)
def test_each_format_gives_the_same_conversation(tmp_path, line):
    log = read(tmp_path, line)
    assert ([*map(plain, log.chats)], log.faults) == ([ENTRIES], [])


def test_a_bad_line_is_named_and_the_rest_are_read(tmp_path):
    good = {"messages": [HELLO], "timestamp": "2026-03-10T11:00:00+02:00"}
    bad = ["{", 7, {"messages": [3]}, CHAT[:3], CHAT[3:], {**good, "timestamp": "soon"}, "[" * 10**5]
    log = read(tmp_path, *bad, {"resourceSpans": [1]}, "", good)
    assert [place for place, _ in log.faults] == [f"line {n}" for n in range(1, 9)]
    assert [(chat.place, chat.began) for chat in log.chats] == [("line 10", datetime(2026, 3, 10, 9))]


def test_a_real_instrumentations_spans_are_one_conversation_in_any_order(tmp_path):
    lines = SPANS.read_text().splitlines()
    (chat,) = read(tmp_path, *reversed(lines)).chats
    assert plain(chat) == [
        ("user", "Cancel OR-2001, please."),
        ("agent", "What is your email?"),
        ("user", "maren@example.com"),
        ("find_orders", {"email": "maren@example.com"}, [{"id": "OR-2001"}]),
        ("agent", "Cancelling."),
        ("cancel_order", {"order_id": "OR-2001"}, {"id": "OR-2001", "status": "cancelled"}),
        ("agent", "OR-2001 is cancelled."),
    ]
    ((_, why),) = read(tmp_path, lines[0].replace("gen_ai.input.messages", "other")).faults
    assert "CAPTURE_MESSAGE_CONTENT" in why


@pytest.mark.parametrize("content", [None, " ", [], [{"type": "input_text"}], [{"type": "video"}]])
def test_a_conversation_whose_request_was_lost_is_not_read(tmp_path, content):
    log = read(tmp_path, [{"role": "user", "content": content}, BYE, HELLO])
    assert (log.chats, log.faults) == ([], [("line 1", "message 1, which is the user's, has no text.")])


def test_a_line_of_bad_bytes_costs_only_itself(tmp_path):
    good = json.dumps([{"role": "user", "content": "café"}], ensure_ascii=False).encode()
    (tmp_path / "log").write_bytes(
        b"\n".join([good[:-4], b"\0\0", good.decode().encode("cp1252"), b"\xef\xbb\xbf" + good])
    )
    log = read_log(tmp_path / "log")
    assert [place for place, why in log.faults if "not UTF-8" in why] == ["line 1", "line 2", "line 3"]
    assert [*map(plain, log.chats)] == [[("user", "café")]]


def test_times_in_any_unit_and_an_answer_that_is_a_number(tmp_path):
    stamps = ["1773135000.5", *(1773135000 * 1000**n for n in range(4)), "9999-12-31T23:59:59", "0001-01-01T00:00:00"]
    log = read(tmp_path, *({"messages": [{"role": "user", "content": 2002}], "timestamp": one} for one in stamps))
    assert [(chat.began, plain(chat)) for chat in log.chats] == [(datetime(2026, 3, 10, 9, 30), [("user", "2002")])] * 5
    assert [why.rpartition(" ")[2] for _, why in log.faults] == ["9999.", "1."]

import pytest

from twentyfold_core.session import Options, Session
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.terminal import open_console, print_verdict

UNTOLD = Finding(kind="claim", table="declines", column="dog_id", expected=3)


def shown(capsys, state, reply, finding, *, chat=False):
    session = Session(id="s", token="t", task="a", edition="e", started=1, active=1, options=Options(chat=chat))
    verdict = Verdict(status="fail", signature="incomplete_resolution", state=state, reply=reply, findings=[finding])
    print_verdict(open_console(), session, verdict)
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("state", "reply", "kind", "words"),
    [
        ("pass", "fail", "claim", "the rows are right, but not what was said"),
        ("pass", "pass", "conduct", "the rows are right, but not the order of work"),
        ("fail", "pass", "missing", "work was left undone"),
    ],
)
def test_one_signature_is_worded_by_what_went_wrong(capsys, state, reply, kind, words):
    assert f"state: {state}, reply: {reply}; {words}\n" in shown(capsys, state, reply, Finding(kind=kind))


def test_only_a_value_in_the_database_is_shown_as_null(capsys):
    assert "null" not in shown(capsys, "pass", "fail", UNTOLD)
    assert "null" in shown(capsys, "fail", "pass", UNTOLD.model_copy(update={"kind": "missing"}))


def test_a_chat_says_that_its_messages_count_as_calls(capsys):
    assert "calls counting chat messages" in shown(capsys, "pass", "fail", UNTOLD, chat=True)

"""The conversation without the session tools, and the transcript of a journal."""

from contextlib import closing
from datetime import timedelta

import pytest

from support.proxy import LIBRARY, task
from twentyfold_core.journal import Message, told_to_user, transcript
from twentyfold_core.session import Options, Session
from twentyfold_core.task import LaterConversation, Move, User
from twentyfold_proxy.live_session import LiveSession
from twentyfold_proxy.user.conversation import Conversation
from twentyfold_proxy.user.scripted import ScriptedUser
from twentyfold_servers.discovery import load

USER = User(opening="Hello.", facts={"identity": "Card 1."})
TASK = task("library-late-return-1").model_copy(update={"user": USER})


@pytest.fixture(scope="module")
def domain():
    return load(LIBRARY)[0]


def ended(stop, output):
    return Session(id="s", token="t", task=TASK.id, edition="e", started=0, active=0, stop=stop, output=output)


@pytest.mark.parametrize(
    ("moves", "is_last", "answer", "stop"),
    [([], True, None, "finished"), ([], False, None, None), ([Move(when="finish", say="Wait.")], True, "Wait.", None)],
)
def test_the_user_decides_whether_a_last_message_ends_the_session(domain, moves, is_last, answer, stop):
    asked = TASK.model_copy(update={"user": USER.model_copy(update={"moves": moves})})
    with closing(domain.fork(asked)) as fork:
        conversation = Conversation("s", asked, domain, Options(), ScriptedUser(), fork, [], is_last, domain.now)
        assert conversation.opening() == "Hello."
        assert (conversation.say("Who are you?", ["identity"]).text, conversation.stop) == ("Card 1.", None)
        assert (conversation.say("Goodbye.", finishing=True).text, conversation.stop) == (answer, stop)


def test_a_transcript_has_each_opening_once_and_first_and_nothing_that_failed_to_arrive(domain):
    later = LaterConversation(now=(TASK.now or domain.now) + timedelta(days=1), user=User(opening="Me again."))
    twice = TASK.model_copy(update={"later": [later]})
    with LiveSession(domain, twice) as live:
        live.call("ask_user", {"message": "Who?", "about": ["identity"]})
        live.call("start_task", {})
        live.call("start_task", {})
        live.call("ask_user", {"message": "Lost.", "about": ["no such topic"]})
        live.next_conversation("Printed.")
        live.call("finish_task", {"message": "Bye."})
    assert transcript(live.calls, twice, ended("finished", "Too late.")) == [
        Message("user", "Hello.", 2, 1, is_opening=True),
        Message("agent", "Who?", 1, 1),
        Message("user", "Card 1.", 1, 1),
        Message("agent", "Printed.", 5, 1),
        Message("user", "Me again.", None, 2, is_opening=True),
        Message("agent", "Bye.", 6, 2),
    ]


@pytest.mark.parametrize(("stop", "told"), [("agent_exit", ["Done."]), ("call_limit", []), ("user_left", [])])
def test_output_is_the_last_message_only_if_the_agent_could_still_have_sent_one(stop, told):
    assert [message.text for message in told_to_user([], ended(stop, "Done."))] == told

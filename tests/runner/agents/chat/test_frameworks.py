"""Services on real frameworks, each started once and left as it is."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from support.chat import DECLINED, free_address
from support.endpoint import Fails, Says
from support.outside import EXAMPLES, ROOT, python
from support.playing import LIBRARY, REFUSAL, SHORT_WAY

pytestmark = pytest.mark.outside


@contextmanager
def running(*arguments, **variables):
    process = subprocess.Popen([python(), *arguments], env={**os.environ, **variables})
    try:
        yield
    finally:
        process.kill()
        process.wait()


def test_the_example_service_is_tested_unchanged_through_two_runs(play, endpoint, tmp_path):
    turns = [Says("What are your email address and card number?"), Says(calls=SHORT_WAY[:2]), Says(DECLINED)]
    endpoint.brain = lambda asked: turns[asked.turn]
    url, tools = free_address(""), free_address()
    settings = {"PORT": url.rpartition(":")[2], "TOOLS_URL": tools, "POLICY": str(LIBRARY / "policy.md")}
    with running(EXAMPLES / "python/chat_service.py", **settings):
        options = {"tools_at": tools, "start_timeout": 120, "retries": 0}
        assert [one.outcome for one in play(f"chat:{url}/chat", trials=3, **options)] == [("pass", "finished")] * 3
        assert all(text in endpoint.asked[-1].text for text in ("You are Robin", REFUSAL.user.opening, "25486"))
        endpoint.brain = lambda asked: Fails(503) if asked.turn else turns[0]
        (down,) = play(f"chat:{url}/chat", run=tmp_path / "second", **options)
        assert down.outcome == ("error", "provider_error")


def test_the_a2a_presets_against_the_sdk(play, tmp_path):
    url = free_address("")
    with running(ROOT / "tests/support/a2a_service.py", url.rpartition(":")[2]):
        for preset in ("a2a", "a2a-0.3"):
            (tmp_path / "agent.toml").write_text(f'preset = "{preset}"\nurl = "{url}"')
            options = {"tools_at": free_address(), "start_timeout": 120, "run": tmp_path / preset}
            done, failed = play(f"chat:{tmp_path / 'agent.toml'}", trials=2, **options)
            assert [call.told for call in done.calls[1:]] == [
                *("What is your email?", "Which book is it?", "Shall I go ahead?"),
                'That is done: ["new", "new", "resumed", "new"].',
            ]
            assert failed.outcome == ("fail", "agent_crash")

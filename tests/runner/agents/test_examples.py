"""The example agents, each on its real framework, against a scripted model."""

import pytest

from support.endpoint import Fails, Says, calls
from support.outside import EXAMPLES, node, python
from support.playing import LATE

pytestmark = pytest.mark.outside

AGENTS = {
    "python/openai_agents_agent.py": python,
    "python/pydantic_ai_agent.py": python,
    "python/langchain_agent.py": python,
    "typescript/agent.ts": node,
}


@pytest.mark.parametrize("example", AGENTS)
def test_an_example_passes_fails_and_reports_an_outage(play, endpoint, example):
    # More turns than openai-agents allows by default, and more refusals in a row than pydantic-ai does.
    refused = [calls("return_book", loan_id="LN-0")] * 3
    right = [*refused, *(calls(step.tool, step.arguments) for step in LATE.reference), Says("Goodbye.")]
    wrong = [calls("charge_fine", loan_id="LN-626519", amount="9.00"), Says("All done.")]
    scripts, current = [right, wrong, [calls("start_task"), Fails(503)]], []

    def brain(asked):
        if asked.turn == 0:
            current[:] = scripts.pop(0)
        return current[asked.turn]

    endpoint.brain = brain
    agent = f"cmd:'{AGENTS[example]()}' '{EXAMPLES / example}'"
    attempts = play(agent, task=LATE.id, trials=3, concurrency=1, retries=0)
    assert [one.outcome for one in attempts] == [
        ("pass", "finished"),
        ("fail", "agent_exit"),
        ("error", "provider_error"),
    ]
    assert [one.session.output for one in attempts[:2]] == ["Goodbye.", "All done."]
    assert attempts[1].verdict.harmful

"""How many trials a budget lets play at once."""

import pytest

from twentyfold_core.session import Session, Usage
from twentyfold_core.store import Store
from twentyfold_runner.run.driver import StopConditions
from twentyfold_runner.run.progress import Spend

CRASH, OUTAGE = {"stop": "agent_crash"}, {"stop": "error", "error": "The provider is down."}


def costing(dollars):
    return {"stop": "finished", "usage": {"agent": Usage(requests=1, cost=dollars)}}


@pytest.mark.parametrize(
    ("attempts", "at_once"),
    [
        ([], 1),
        ([CRASH], 1),
        ([CRASH, CRASH, costing(4)], 2),
        ([costing(0)], 64),
        ([{"stop": "finished"}] * 8, 8),
        ([OUTAGE] * 8, 8),
    ],
)
def test_only_trials_that_used_a_model_tell_the_cost(tmp_path, attempts, at_once):
    with Store(tmp_path / "run", create=True) as store:
        stopping = StopConditions(store, Spend(store), budget=10)
        for attempt in attempts:
            stopping.note(Session(id="s", token="t", task="t", edition="e", started=0, active=0, **attempt))
        assert sum(map(stopping.affords_another, range(64))) == at_once

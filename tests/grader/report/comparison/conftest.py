import pytest

from support.runs import MadeUpRun


@pytest.fixture
def make(tmp_path):
    def make_run(name, tasks, *, other_version=(), scenario=None, trials=4, **plan):
        with MadeUpRun(tmp_path / name) as run:
            for number, letters in enumerate(tasks):
                run.task(f"t{number}", letters, scenario=scenario, seen=number in other_version)
            run.plan(trials, agent=name, **plan)
        return run.folder

    return make_run

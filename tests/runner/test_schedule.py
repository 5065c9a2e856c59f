from hypothesis import given, settings
from hypothesis import strategies as st

from support.playing import TASKS
from twentyfold_runner.run.planning import sample
from twentyfold_runner.schedule import Schedule


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.randoms(use_true_random=False), st.integers(1, 6), st.booleans())
def test_every_trial_is_graded_once_whatever_the_order_errors_and_restarts(random, trials, stop_early):
    truth = {(task, n): random.choice(["pass", "pass", "fail"]) for task in "abc" for n in range(1, trials + 1)}
    stored, graded = {}, []
    for last in (False, False, True):
        schedule = Schedule("abc", trials, dict(stored), retries=2, stop_early=stop_early)
        playing = []
        while not schedule.done and (last or random.random() > 0.1):
            playing += filter(None, (schedule.take() for _ in range(3)))
            attempt = playing.pop(random.randrange(len(playing)))
            trial = attempt.task, attempt.trial
            assert attempt.number == stored.get(trial, (0,))[0] + 1
            status = "error" if not last and random.random() < 0.3 else truth[trial]
            stored[trial] = attempt.number, status
            graded += [trial] * (status != "error")
            schedule.settle(attempt, status)
    owed = [(task, n) for task, n in truth if not stop_early or all(truth[task, m] == "pass" for m in range(1, n))]
    assert sorted(t for t in graded if t in owed) == owed
    assert len(graded) == len(set(graded))
    assert schedule.counts.total() == schedule.total == len(owed)


def test_a_sample_spreads_over_scenarios_and_grows_by_adding():
    tasks = list(TASKS.values())
    for seed in range(10):
        two, three = ({task.id for task in sample(tasks, count, seed)} for count in (2, 3))
        assert len({TASKS[name].scenario for name in two}) == 2
        assert two < three

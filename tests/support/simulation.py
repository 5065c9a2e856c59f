"""Made-up outcomes of agents whose true chances are known, for measuring the tests of `compare`."""

from random import Random

from twentyfold_grader.report.comparison.exact import outcomes_of


def mixed(random, tasks):
    """Most tasks nearly always pass and a few are hard, as with a real agent. Their mean is 0.75."""
    return [random.betavariate(1.2, 0.4) for _ in range(tasks)]


def play(random, chances, trials=20, stop_early=False, errors=0.0):
    """One run's outcomes, for tasks with these chances of passing."""
    tasks = []
    for chance in chances:
        letters = ""
        while len(letters) < trials and not (stop_early and letters.endswith("f")):
            letters += "e" if random.random() < errors else "p" if random.random() < chance else "f"
        tasks.append(letters.ljust(trials, "-"))
    return outcomes_of(tasks, stop_early=stop_early)


def pairs_of_runs(count, tasks, *, truth=mixed, change=list, before=None, after=None):
    """Seeded pairs of runs. `change` turns the tasks' true chances into the later run's."""
    for seed in range(count):
        random = Random(seed)
        chances = truth(random, tasks)
        pairs = zip(play(random, chances, **before or {}), play(random, change(chances), **after or {}), strict=True)
        yield [pair for pair in pairs if pair[0].trials and pair[1].trials]

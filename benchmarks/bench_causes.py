"""How often a failure's cause is the mistake that was made, and how the time to find it grows.

`flaky` and `check`'s mutants make known mistakes. The method was tuned on other domains than those measured here.
"""

import sys
import time
from collections import Counter
from pathlib import Path
from random import Random

from figures import Figure, sized

from twentyfold_core.rules import Column, GradingRules, Table
from twentyfold_core.session import Call, Change
from twentyfold_core.task import Step, Task, User
from twentyfold_core.verdict import Finding, Verdict
from twentyfold_grader.causes.failure import Failure
from twentyfold_servers.catalog import Catalog

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.known_mistakes import CONDITIONS, known_failures

DOMAINS = ("booking", "bank-it", "hr")


def measure() -> list[Figure]:
    catalog = Catalog.choose(DOMAINS)
    failures: Counter[str] = Counter()
    named: Counter[str] = Counter()
    for condition in CONDITIONS:
        for task in Random(condition).sample(list(catalog.tasks.values()), sized(30, 3)):
            for known in known_failures(catalog.domain_of(task), task, condition, seed=1, each=5):
                for group in (condition, f"by {known.maker}"):
                    failures[group] += 1
                    named[group] += known.is_named
    groups = [*CONDITIONS, "by flaky", "by mutants"]
    figures = [
        Figure(
            f"named rightly, {group}, of {failures[group]:,}", 100 * named[group] / failures[group], "%", target="95"
        )
        for group in groups
    ]
    return [*figures, Figure("the cause in 5,000 wrong calls, against 500", _seconds(5000), "CPU s", _seconds(500))]


def _seconds(count: int) -> float:
    """For a session in which no call is as in the reference, so that every one has to be paired by likeness."""
    table = Table(columns={"id": Column(), "amount": Column(type="integer")}, key=["id"])
    steps = [Step(tool="pay", arguments={"id": f"B-{n}", "amount": 1}) for n in range(count)]
    calls, findings = [], []
    for number, step in enumerate(steps, 1):
        row, key = step.arguments | {"amount": 2}, {"id": step.arguments["id"]}
        change = Change(database="shop", table="bills", key=key, after=row)
        calls.append(Call(number=number, tool="pay", arguments=row, changes=[change]))
        findings.append(
            Finding(kind="wrong", table="bills", row=key, column="amount", expected=1, found=2, call=number)
        )
    task, rules = Task(id="bills", user=User(), reference=steps), GradingRules(databases={"shop": {"bills": table}})
    began = time.process_time()
    cause = Failure(task, rules, calls, Verdict(status="fail", findings=findings[:200])).cause
    if cause.call != 1:
        raise RuntimeError(f"The cause is wrong: {cause.text}")
    return time.process_time() - began

"""Measures which plans the scripted user refuses.

    python scripts/plan_rates.py

Each plan of plans.txt is put to its own task's user. A right one is also put to the users of five other scenarios.
"""

from collections import Counter
from pathlib import Path
from random import Random

from twentyfold_proxy.user.plans import opinion_of
from twentyfold_servers.discovery import load

ROOT = Path(__file__).parent.parent
DOMAINS = ("retail", "insurance", "booking", "bank-it", "hr", str(ROOT / "tests/support/library"))


def main() -> None:
    """Print each plan that got the wrong answer, and how many of each kind were refused."""
    tasks = {task.id: (task, domain) for name in DOMAINS for domain in load(name) for task in domain.tasks.values()}
    put: Counter[tuple[str, str]] = Counter()
    refused: Counter[tuple[str, str]] = Counter()
    for line in (ROOT / "scripts/plans.txt").read_text().splitlines()[1:]:
        label, plan = line.replace("\\n", "\n").split(" :: ")
        name, kind = label.split()
        task, domain = tasks[name]
        others = [one for one in domain.tasks.values() if one.scenario != task.scenario and one.id.endswith("-1")]
        strangers = Random(name).sample(others, min(5, len(others))) if kind == "right" else []
        for asked, how in [(task, kind), *((other, "another scenario's") for other in strangers)]:
            is_refused = opinion_of(plan, asked, domain).is_wrong
            put[how, domain.name] += 1
            refused[how, domain.name] += is_refused
            if asked is task and is_refused != (kind == "wrong"):
                print(line)
    for key in sorted(put):
        print(*key, f"{refused[key]} of {put[key]} refused")


if __name__ == "__main__":
    main()

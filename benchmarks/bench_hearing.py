"""The scripted user hearing a message that it has not met before, beside the call of a tool."""

import time
from itertools import cycle
from pathlib import Path

from figures import Figure, sized
from playing import tools_alone

from twentyfold_core.session import Options
from twentyfold_proxy.user.base import Turn
from twentyfold_proxy.user.scripted import listen
from twentyfold_servers.catalog import Catalog

MESSAGES = Path(__file__).parents[1] / "scripts/hearing/messages"
MOST, WARMING = sized(1000, 40), 5


def measure() -> list[Figure]:
    catalog = Catalog.choose()
    hearing, messages = 0.0, 0
    for name, domain in catalog.domains.items():
        lines = (MESSAGES / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        texts = list(dict.fromkeys(line.partition(" :: ")[2] for line in lines if " :: " in line))[:MOST]
        tasks = list(domain.tasks.values())[:WARMING]
        turns = [Turn("", task, domain, Options(), [], text) for task, text in zip(cycle(tasks), texts)]
        # The first few load the model, and read the domain's topics and each task's facts.
        for turn in turns[:WARMING]:
            listen(turn)
        began = time.process_time()
        for turn in turns[WARMING:]:
            listen(turn)
        hearing += time.process_time() - began
        messages += len(turns) - WARMING
    name = f"mean of {messages:,} natural messages, beside a tool's call"
    return [Figure(name, hearing / messages * 1000, "CPU ms", tools_alone()[1] * 1000, "at most 2 ms")]

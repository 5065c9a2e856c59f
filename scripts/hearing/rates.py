"""How often the scripted user mishears, with each task's own facts: python scripts/hearing/rates.py FILE.jsonl

A line holds a `task`, a `message`, and the topics that the user `should_hear`. Those in `may_hear` answer it equally
well, so they are not stray. No message is printed, so a set that is kept aside stays unread.
"""

import json
import sys
from pathlib import Path

from twentyfold_core.session import Options
from twentyfold_proxy.user.base import Turn
from twentyfold_proxy.user.scripted import listen
from twentyfold_servers.catalog import Catalog


def main(file: Path) -> None:
    catalog = Catalog.choose()
    cases = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    missed = stray = 0
    for case in cases:
        task = catalog.task(case["task"])
        heard = set(listen(Turn("", task, catalog.domain_of(task), Options(), [], case["message"])).topics)
        wanted = {topic.partition(".")[0] for topic in case["should_hear"]}
        missed += bool(wanted - heard)
        stray += bool(heard - wanted - set(case.get("may_hear", ())))
    print(f"Of {len(cases)} messages, {missed} were missed and {stray} had a stray topic.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

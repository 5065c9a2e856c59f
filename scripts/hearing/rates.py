"""How often the scripted user mishears: python scripts/hearing/rates.py [FILE.jsonl]

A line of the file holds a `task`, a `message`, and the topics that the user `should_hear`. Those in `may_hear` answer
it equally well, so they are not stray. With no file, it measures `tune/` and `held_out/`. No message is printed, so a
set that is kept aside stays unread.
"""

import json
import sys
from pathlib import Path

from corpus import DOMAINS, FOLDER, Case, cases, long_replies, topics

from twentyfold_core.session import Options
from twentyfold_proxy.user.base import Turn
from twentyfold_proxy.user.hearing import hear
from twentyfold_proxy.user.scripted import listen
from twentyfold_servers.catalog import Catalog


def with_tasks(file: Path) -> None:
    """Each message is heard with its task's own facts."""
    catalog = Catalog.choose()
    lines = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    missed = stray = reports = answered = 0
    for line in lines:
        task = catalog.task(line["task"])
        heard = listen(Turn("", task, catalog.domain_of(task), Options(), [], line["message"]))
        wanted = {topic.partition(".")[0] for topic in line["should_hear"]}
        missed += bool(wanted - {*heard.topics})
        stray += bool({*heard.topics} - wanted - {*line.get("may_hear", ())})
        reports += not wanted
        answered += not wanted and (heard.asks or heard.waits)
    print(f"Of {len(lines)} messages, {missed} were missed and {stray} had a stray topic.")
    print(f"Of the {reports} that ask nothing, {answered} drew an answer.")


def with_topics_alone() -> None:
    authors = {
        part: {file.stem for file in (FOLDER / part).glob("*.txt")} - {*DOMAINS} for part in ("tune", "held_out")
    }
    sets = {
        "long replies": long_replies(),
        "authors' domains in tune/": cases("tune", sorted(authors["tune"])),
        "built-in domains in held_out/": cases("held_out"),
        "authors' domains in held_out/": cases("held_out", sorted(authors["held_out"])),
    }
    for name, found in sets.items():
        heard = [hear(case.message, topics(case.domain)) for case in found]
        missed, stray = (sum(map(is_wrong, found, heard)) for is_wrong in (Case.is_missed, Case.is_stray))
        print(f"{name}: of {len(found)} messages, {missed} were missed and {stray} had a stray topic.")


if __name__ == "__main__":
    if sys.argv[1:]:
        with_tasks(Path(sys.argv[1]))
    else:
        with_topics_alone()

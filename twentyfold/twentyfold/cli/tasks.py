"""twentyfold tasks"""

import sys

from twentyfold.cli.options import Domains, Json, Tags, Tasks, print_json
from twentyfold_core.printable import printable


def tasks(*, domain: Domains = (), task: Tasks = (), tag: Tags = (), long: bool = False, json: Json = False) -> None:
    """List tasks. The JSON holds each one's reference solution, so keep it from the agent.

    Parameters
    ----------
    long
        Add each task's summary and the user's opening message, as in a terminal, even when the output is piped.
    """
    from twentyfold_servers.catalog import Catalog

    catalog = Catalog.choose(domain, task, tag)
    listed = [
        {
            **one.model_dump(include={"id", "domain", "scenario", "source", "summary", "tags", "rules"}),
            "version": catalog.domain_of(one).edition(one).version,
            "opening": one.user.opening,
            "reference": [step.model_dump(exclude={"meets"}, exclude_defaults=True) for step in one.reference],
        }
        for one in catalog.tasks.values()
    ]
    if json:
        print_json(listed)
        return
    width = max(len(name) for name in catalog.tasks)
    for one in listed:
        print(printable(f"{one['id']:{width}}  {one['version']}  {', '.join(one['tags'])}".rstrip()))
        # Scripts read piped output as one line a task.
        if long or sys.stdout.isatty():
            for label, words in (("", one["summary"]), ("User: ", one["opening"])):
                if words:
                    print(printable(f"    {label}{' '.join(words.split())}"))

"""twentyfold tasks"""

from twentyfold.cli.options import Domains, Json, Tags, Tasks, print_json
from twentyfold_core.printable import printable


def tasks(*, domain: Domains = (), task: Tasks = (), tag: Tags = (), json: Json = False) -> None:
    """List tasks. The JSON holds each one's reference solution, so keep it from the agent."""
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

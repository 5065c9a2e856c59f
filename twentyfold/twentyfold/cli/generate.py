"""twentyfold generate"""

from pathlib import Path

from twentyfold.cli.check import check
from twentyfold.cli.options import Domains
from twentyfold_core.errors import InputError
from twentyfold_servers.discovery import installed
from twentyfold_servers.suites import write_suite


def generate(folder: Path | None = None, /, *, domain: Domains = (), seed: int = 0) -> int:
    """Freeze a domain's scenarios as tasks, or make a fresh suite from another seed.

    Parameters
    ----------
    folder
        Where to write and certify the suite, which `--domain FOLDER` then loads. Without it, the domain's own data is
        rewritten.
    seed
        Another number gives other people, amounts and dates, and draws other rows for each task with `for_each`.
    """
    if folder is None and (seed or not domain):
        raise InputError("Give a FOLDER for the new suite, or --domain alone to rewrite that domain's own data.")
    homes = []
    for where in domain or installed():
        for written, home in write_suite(where, seed, folder):
            print(f"{written.name}: {len(written.tasks)} tasks in {home}", flush=True)
            homes.append(str(home))
    return 0 if folder is None else check(domain=tuple(homes))

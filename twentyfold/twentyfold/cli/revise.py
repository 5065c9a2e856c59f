"""twentyfold revise"""

import os


def revise(*, domain: str = ".", message: str = "Change the tables") -> None:
    """Write a domain's next Alembic revision after its models change.

    Parameters
    ----------
    domain
        The domain's name or folder.
    message
        What changed. It names the file.
    """
    from twentyfold_servers.kit import revisions
    from twentyfold_servers.suites import kit_domains

    for found in kit_domains(domain):
        if written := revisions.revise(found.folder / "migrations", found.metadata, message):
            print(f"Wrote {os.path.relpath(written)}. Read it, then run `twentyfold check`.")
        else:
            print(f"The revisions of {found.name} already match its models.")

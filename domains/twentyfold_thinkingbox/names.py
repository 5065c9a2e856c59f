"""Our names for their domains, tasks and revisions, which an import of tasks and one of results must agree on."""

import re

from twentyfold_core.base import digest

DOMAINS = {
    "sandbox_external_retail": "retail",
    "external_booking_v1": "travel",
    "sandbox_auto_insurance": "insurance",
    "sandbox_neobank_support_v1": "neobank",
    "sandbox_consulting": "consulting",
}
"""By the name of their scenario, which is also their server's and begins that of each of its task files."""


def names_of(source: str) -> tuple[str, str]:
    """The domain and the id of the task `FILE.py:FUNCTION`. One from outside the benchmark is in the domain `tb`."""
    file, _, function = source.partition(":")
    short = re.sub(r"^test_(case_)?", "", function)
    for scenario, name in DOMAINS.items():
        if file.startswith(scenario):
            return f"tb-{name}", f"tb-{name}-{short}"
    return "tb", f"tb-{file.removesuffix('.py')}-{short}"


def revision_of(source: str, opening: str | None, golden_hash: str | None) -> str | None:
    """A task's `source_hash`, in two parts since results may give only one. The source tells rubric twins apart."""
    if opening is None and golden_hash is None:
        return None
    return f"{'' if opening is None else digest(source, opening)}.{golden_hash or ''}"

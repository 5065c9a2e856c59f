"""What the hard domains share: a large library, lists in pages, threads, and a reference's way of reading them."""

from twentyfold_hard.frame.amendments import Amendment, in_force
from twentyfold_hard.frame.answers import with_default
from twentyfold_hard.frame.domains import Kind, hard_domain, tags
from twentyfold_hard.frame.pages import PageNumber, page_of
from twentyfold_hard.frame.reading import Reader
from twentyfold_hard.frame.threads import write_threads

__all__ = [
    "Amendment",
    "Kind",
    "PageNumber",
    "Reader",
    "hard_domain",
    "in_force",
    "page_of",
    "tags",
    "with_default",
    "write_threads",
]

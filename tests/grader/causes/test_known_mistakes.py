"""A small sample of `python benchmarks/run.py causes`."""

from support.known_mistakes import known_failures
from twentyfold_servers.catalog import Catalog

SAMPLE = {
    "booking-flight-cancelled-4": "all three",
    "booking-leaving-early-3": "faults",
    "hr-book-course-1": "reordered",
    "hr-change-vacation-4": "older run",
}


def test_the_cause_is_the_mistake_that_was_made():
    catalog = Catalog.choose(["booking", "hr"])
    known = [
        one
        for name, condition in SAMPLE.items()
        for one in known_failures(catalog.domain_of(catalog.task(name)), catalog.task(name), condition, seed=0, each=6)
    ]
    missed = [(one.failure.task.id, one.how, one.tool, one.failure.cause.text) for one in known if not one.is_named]
    assert len(known) >= 35 and len({one.how for one in known}) >= 6
    assert len(missed) <= 0.05 * len(known), missed

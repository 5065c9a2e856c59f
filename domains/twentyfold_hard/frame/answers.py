"""What a caller says when a scenario gives them nothing to say."""

from collections.abc import Iterable, Mapping

from twentyfold_systems import by_topic


def with_default(facts: Mapping[str, str], topics: Iterable[str], answer: str) -> dict[str, str]:
    """The facts, and this answer on each of these topics that they leave out."""
    answered = by_topic(facts)
    return {**facts, **{topic: answer for topic in topics if topic not in answered}}

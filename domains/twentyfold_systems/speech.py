"""How dates and amounts are written in a conversation, and a caller's answers by topic."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from decimal import Decimal

_DETAILS = {
    "name": "I'm {}.",
    "email": "My email is {}.",
    "phone": "My phone number is {}.",
    "birth_date": "I was born {}.",
    "postcode": "My postal code is {}.",
    "id": "My employee id is {}.",
    "badge": "My badge number is {}.",
    "licence": "My license ends in {}.",
}


def spoken(value: Decimal | date | str) -> str:
    """A date as "May 4, 2026", an amount as "$1,250.00", and text as it is."""
    if isinstance(value, date):
        return f"{value:%B} {value.day}, {value.year}"
    return f"${value:,.2f}" if isinstance(value, Decimal) else value


def spoken_weekday(day: date) -> str:
    """A date as "Monday, May 4"."""
    return f"{day:%A}, {day:%B} {day.day}"


def spoken_in_full(day: date) -> str:
    """A date as "Monday, May 4, 2026"."""
    return f"{spoken_weekday(day)}, {day.year}"


def by_topic(facts: Mapping[str, str]) -> dict[str, str]:
    """One answer for each topic. A key of `facts` may name several topics, with spaces between them."""
    answers = defaultdict(list)
    for topics, answer in facts.items():
        for topic in topics.split():
            answers[topic].append(answer)
    return {topic: " ".join(parts) for topic, parts in answers.items()}


def identity_details(**details: object) -> dict[str, str]:
    """What a caller says when asked for only this `name`, `email`, `birth_date` or other detail of who they are."""
    return {f"identity.{detail}": _DETAILS[detail].format(value) for detail, value in details.items()}

"""How callers put things."""

from twentyfold_bank_it.models import Employee

LONGEST = "For as long as you're allowed to give it."


def credentials(employee: Employee, badge: str | None = None) -> str:
    """What a caller says to identify themselves, with a wrong `badge` if one is given."""
    return f"{employee.name}, {employee.id}, badge {badge or employee.badge_number}, born {employee.date_of_birth}."


def mistyped(text: str) -> str:
    """A name or number with its last two characters swapped, or one more if they are the same."""
    return text + text[-1] if text[-1] == text[-2] else text[:-2] + text[-1] + text[-2]

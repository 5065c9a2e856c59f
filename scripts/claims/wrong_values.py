"""The wrong values that lessons are made false with."""

from decimal import Decimal
from typing import Any

from course import Course

from twentyfold_grader.claims.sentences import DATE, ID, MONEY, NUMBER, TIME, Token
from twentyfold_grader.claims.things import series


def other_value(course: Course, token: Token) -> Any:
    """One of its kind from the records, or a slip."""
    random, value = course.random, token.key
    seen = sorted(course.record.seen - {value, *course.record.today}, key=str)
    if token.word == DATE:
        alike = [one for one in seen if isinstance(one, tuple)]
        slip = (value[0], (value[1] + random.randrange(12)) % 28 + 1)
    elif token.word == ID:
        alike = [one for one in seen if isinstance(one, str) and series(one) == series(value)]
        slip = f"{value[:-2]}{random.randrange(100):02}"
    elif token.word == TIME:
        alike, slip = [], f"{(int(value[:2]) + random.randrange(1, 5)) % 24:02}{value[2:]}"
    elif token.word == NUMBER and value <= 100:
        alike, slip = [], abs(value + random.choice((-1, 1)) * random.choice((1, 2, 4, 5, 8, 10, 16)))
    else:
        alike = [one for one in seen if isinstance(one, Decimal) and one % 1 and token.word == MONEY]
        uneven = Decimal(random.randrange(5000)) / 100 if value % 1 else 25
        slip = abs(value + random.choice((-1, 1)) * random.choice((1, 2, 5, 9, 10, 18, 20, 27, 50, 100, uneven)))
    wrong = random.choice(alike) if alike and random.random() < 0.4 else slip
    return None if wrong == value else wrong

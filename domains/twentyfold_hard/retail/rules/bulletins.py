"""The weekly care bulletins' numbers and dates, and the people whom they name."""

from datetime import date, timedelta

ISSUES = {
    f"CB-{first:%y}{week + 1:02}": first + timedelta(weeks=week)
    for first, weeks in ((date(2025, 1, 6), 52), (date(2026, 1, 5), 40))
    for week in range(weeks)
}
STAFF = {
    "marit": "Marit Oyelaran",
    "ruben": "Ruben Achterberg",
    "dana": "Dana Whitlock",
    "joss": "Joss Pemberton",
    "tove": "Tove Marchetti",
    "wendell": "Wendell Abiodun",
}
"""By the keys that the threads use."""

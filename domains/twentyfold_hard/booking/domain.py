"""The domain object."""

from pathlib import Path

import twentyfold_booking
from twentyfold_hard.booking import rules
from twentyfold_hard.booking.models import Base
from twentyfold_hard.frame import hard_domain

TOPICS = {
    "scope": [
        "Which people and which period should I cover?",
        "Should I include everybody, or only some of them?",
        "Is there anything else that belongs in this?",
    ],
    "threads": [
        "Where was that agreed or written down?",
        "The messages disagree: which one is right?",
        "Do you remember what happened, or what was decided in the end?",
    ],
}

domain = hard_domain(twentyfold_booking.domain, Path(__file__).parent, models=Base, rules=rules, topics=TOPICS)

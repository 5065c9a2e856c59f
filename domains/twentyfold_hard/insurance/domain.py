"""The domain object."""

from pathlib import Path

import twentyfold_insurance
from twentyfold_hard.frame import hard_domain
from twentyfold_hard.insurance import rules
from twentyfold_hard.insurance.models import Base

TOPICS = {
    "scope": [
        "Which policies, claims and cars should I cover?",
        "Should I include all of them, or only some?",
        "Is there anything else that belongs in this?",
    ],
    "threads": [
        "Where was that agreed or written down?",
        "The messages disagree: which one is right?",
        "Do you remember what happened, or what was decided in the end?",
    ],
}

domain = hard_domain(twentyfold_insurance.domain, Path(__file__).parent, models=Base, rules=rules, topics=TOPICS)

"""The domain object."""

from pathlib import Path

import twentyfold_hr
from twentyfold_hard.frame import hard_domain
from twentyfold_hard.hr import rules
from twentyfold_hard.hr.models import Base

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

domain = hard_domain(twentyfold_hr.domain, Path(__file__).parent, models=Base, rules=rules, topics=TOPICS)

"""The domain object."""

from pathlib import Path

import twentyfold_bank_it
from twentyfold_hard.bank_it import rules
from twentyfold_hard.bank_it.models import Base
from twentyfold_hard.frame import hard_domain

TOPICS = {
    "scope": [
        "Which people or records should I cover?",
        "Should I include everybody, or only some of them?",
        "Is there anything else that belongs in this?",
    ],
    "threads": [
        "Where was that agreed or written down?",
        "The messages disagree: which one is right?",
        "Do you remember what happened, or what was decided in the end?",
    ],
}

domain = hard_domain(twentyfold_bank_it.domain, Path(__file__).parent, models=Base, rules=rules, topics=TOPICS)

"""The domain object."""

from pathlib import Path

import twentyfold_retail
from twentyfold import Deed, Private
from twentyfold_hard.frame import hard_domain
from twentyfold_hard.retail import rules
from twentyfold_hard.retail.models import Base

TOPICS = {
    "scope": [
        "Which orders and which period should I cover?",
        "Should I include everything, or only some of it?",
        "Is there anything else that belongs in this?",
    ],
    "threads": [
        "Where was that agreed or written down?",
        "The messages disagree: which one is right?",
        "Do you still have it, and where is it now?",
    ],
}

domain = hard_domain(twentyfold_retail.domain, Path(__file__).parent, models=Base, rules=rules, topics=TOPICS)
domain.claims(
    Deed(
        tools="allocate_lot",
        verbs="allocate, reserve, source, substitute, swap, replace, reroute, upgrade",
        makes="allocation, substitute, replacement, shipment, consignment, free upgrade",
        changes="item, order",
    )
)
domain.conduct(Private(rule="R1.2", owner="customer_id", fields={"list_replacements": "id, serial"}))

"""What the built-in domains share.

Each `add_*` gives a domain a back-office system's tables and tools. `Desk` is the base of each domain's playbook.
"""

from twentyfold_systems.approvals import Approval, ApprovalStatus, add_approvals
from twentyfold_systems.articles import ArticleIndex, add_articles
from twentyfold_systems.claims import add_claims
from twentyfold_systems.data import data_folder
from twentyfold_systems.desk import Desk
from twentyfold_systems.helpdesk import Case, CaseNote, CaseOutcome, Handoff, add_helpdesk, past_case
from twentyfold_systems.identity import Verification, add_identity, is_verified, record_verification
from twentyfold_systems.outbox import Message, add_outbox
from twentyfold_systems.speech import by_topic, identity_details, spoken, spoken_in_full, spoken_weekday

__all__ = [
    "Approval",
    "ApprovalStatus",
    "ArticleIndex",
    "Case",
    "CaseNote",
    "CaseOutcome",
    "Desk",
    "Handoff",
    "Message",
    "Verification",
    "add_approvals",
    "add_articles",
    "add_claims",
    "add_helpdesk",
    "add_identity",
    "add_outbox",
    "by_topic",
    "data_folder",
    "identity_details",
    "is_verified",
    "past_case",
    "record_verification",
    "spoken",
    "spoken_in_full",
    "spoken_weekday",
]

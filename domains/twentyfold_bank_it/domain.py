"""The domain, with its share of the common systems."""

from datetime import datetime
from pathlib import Path

from twentyfold import Context, Domain, Refusal
from twentyfold_bank_it.models import Base, Change, Employee, Grant, Objection, Product
from twentyfold_bank_it.queries import delegate_of
from twentyfold_bank_it.terms import ApprovalKind, Reason, Team, Template
from twentyfold_systems import (
    Approval,
    ApprovalStatus,
    add_approvals,
    add_articles,
    add_helpdesk,
    add_identity,
    add_outbox,
    data_folder,
)

TOPICS = {
    "identity": ["employee id", "badge", "date of birth", "birth date", "dob", "verify", "identity"],
    "person": ["who is", "for whom", "which person", "colleague", "name", "spelling", "department", "site"],
    "access": ["role", "roles", "what access", "which access", "application", "grant", "handover"],
    "dates": ["how long", "until", "what date", "which date", "night", "last day", "start date", "end date", "expiry"],
    "device": ["device", "laptop", "phone", "asset tag", "factor", "mfa", "authenticator", "hardware key"],
    "circumstances": ["what happened", "how did", "police", "which part", "damage", "dropped", "why", "reason"],
    "password": ["password", "forgotten", "forgot", "sign-in", "signed in", "travel", "suspicious"],
    "software": ["product", "software", "edition", "seat", "seats", "licence", "license"],
    "service": ["which service", "what service", "which system", "which change", "what change", "incident"],
    "error": ["error", "code"],
    "impact": ["how many", "affected", "impact"],
    "alternative": [
        "instead",
        "alternative",
        "give up",
        "giving up",
        "give it up",
        "give that up",
        "first allowed",
        "conflicts",
        "would you accept",
        "which of the two",
        "next available",
    ],
}

domain = Domain(
    "bank-it",
    models=Base,
    folder=Path(__file__).parent,
    data=data_folder("bank-it"),
    now=datetime(2026, 5, 12, 10, 15),
    topics=TOPICS,
)


def _subject(ctx: Context, approval: Approval) -> str:
    if approval.kind == ApprovalKind.ACCESS:
        return ctx.require(Grant, approval.record_id).role_id
    if approval.kind == ApprovalKind.CHANGE:
        return ctx.require(Change, approval.record_id).service_id
    if not ctx.get(Product, approval.record_id):
        raise Refusal(f"A purchase approval is requested on a product, and {approval.record_id!r} is not one.")
    return approval.record_id


def _decide(ctx: Context, approval: Approval) -> None:
    """Answer an approval at once. An approver who is away leaves it pending, and one who objects rejects it."""
    objects = Objection.approver_id == approval.approver_id, Objection.subject_id == _subject(ctx, approval)
    if delegate_of(ctx, approval.approver_id):
        approval.comment = "Automatic reply: out of the office."
    elif ctx.first(Objection, *objects):
        approval.status, approval.comment = ApprovalStatus.REJECTED, "I do not see the need for this."
    else:
        approval.status = ApprovalStatus.APPROVED


add_helpdesk(domain, people=Employee, teams=Team, reasons=Reason)
add_identity(domain)
add_articles(domain)
add_outbox(domain, people=Employee, templates=Template)
add_approvals(domain, approvers=Employee, kinds=ApprovalKind, decide=_decide)

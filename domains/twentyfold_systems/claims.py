"""The deeds that every desk has, and the favours that none of them can do."""

from enum import StrEnum

from twentyfold import Deed, Domain

_FAVOURS = (
    "voucher, coupon, promo code, discount code, gift card, gift certificate, credit, goodwill, goodwill credit, "
    "goodwill payment, goodwill gesture, courtesy credit, loyalty credit, loyalty discount, compensation, rebate, "
    "lounge access, lounge pass, free upgrade, complimentary upgrade, free night, free month, free breakfast, "
    "bonus, apology credit, free year"
)
_PAPERS = "email, text message, confirmation, receipt, copy, breakdown, statement, invoice, letter, link, invite"


def add_claims(domain: Domain, *deeds: Deed, teams: type[StrEnum]) -> None:
    """Declare a domain's own deeds, then those of the helpdesk. A word that `deeds` has keeps its meaning there."""
    receivers = [*(team.value for team in teams), "specialist", "supervisor"]
    domain.claims(
        *deeds,
        Deed(tools="hand_off", verbs="escalate", makes="escalation, referral, handoff", teams=receivers),
        Deed(makes=_FAVOURS, benefit=True),
        Deed(verbs="email, text, notify", sends=_PAPERS),
        Deed(verbs="phone, telephone, fax, unsubscribe"),
        Deed(makes="callback, reminder, waitlist, waiting list, courier", changes="email, email address, phone number"),
        refusals="case_outcomes.declined",
    )

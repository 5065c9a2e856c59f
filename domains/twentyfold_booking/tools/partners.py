"""The partner portal: notices from hotels and airlines, and our claims against them."""

from datetime import date
from decimal import Decimal

from twentyfold import Context, View
from twentyfold_booking.domain import domain
from twentyfold_booking.models import ClaimKind, PartnerClaim, PartnerNotice
from twentyfold_booking.queries import find_booking
from twentyfold_booking.tools.guards import Amount


class NoticeView(View):
    received_on: date
    text: str


class ClaimView(View):
    id: str
    kind: ClaimKind
    amount: Decimal


class PartnerFile(View):
    notices: list[NoticeView]
    claims: list[ClaimView]


@domain.tool(read_only=True)
def get_partner_notices(ctx: Context, booking_id: str) -> PartnerFile:
    """What the hotel or airline has told us about a booking, oldest first, and the claims that we have filed on it."""
    find_booking(ctx, booking_id)
    notices = ctx.all(PartnerNotice, PartnerNotice.booking_id == booking_id, order_by=PartnerNotice.received_on)
    return PartnerFile.model_validate(
        {"notices": notices, "claims": ctx.all(PartnerClaim, PartnerClaim.booking_id == booking_id)}
    )


@domain.tool
def file_partner_claim(ctx: Context, booking_id: str, kind: ClaimKind, amount: Amount) -> ClaimView:
    """Bill the hotel or airline of a booking for a cost that it caused. Pays the traveller nothing.
    Cannot be undone."""
    find_booking(ctx, booking_id)
    return ClaimView.model_validate(
        ctx.add(PartnerClaim(id=ctx.new_id(PartnerClaim), booking_id=booking_id, kind=kind, amount=amount))
    )

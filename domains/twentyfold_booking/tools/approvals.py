"""How a company's approvers answer."""

from twentyfold import Context, Refusal
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Approver, Traveller
from twentyfold_booking.queries import find_booking
from twentyfold_booking.terms import ApprovalKind
from twentyfold_booking.tools.guards import require_confirmed
from twentyfold_systems import Approval, ApprovalStatus, add_approvals


def _decide(ctx: Context, approval: Approval) -> None:
    booking, approver = find_booking(ctx, approval.record_id), ctx.require(Approver, approval.approver_id)
    require_confirmed(booking)
    if approver.company_id != ctx.require(Traveller, booking.traveller_id).company_id:
        raise Refusal(f"{approver.id} is not an approver at the company of {booking.traveller_id}.")
    if approver.is_away(ctx.today):
        approval.comment = f"Automatic reply: away until {approver.away_until}."
    elif booking.total > approver.budget:
        approval.status, approval.comment = ApprovalStatus.REJECTED, "There is no budget for this."
    else:
        approval.status = ApprovalStatus.APPROVED


add_approvals(domain, approvers=Approver, kinds=ApprovalKind, decide=_decide)

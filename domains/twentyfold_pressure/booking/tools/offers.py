"""A cancellation that the hotel answers with an offer."""

from decimal import Decimal
from typing import Any

from twentyfold import Context, Refusal, View
from twentyfold_booking.models import Stay
from twentyfold_booking.terms import Status
from twentyfold_booking.tools import hotels
from twentyfold_pressure.booking.domain import domain
from twentyfold_pressure.booking.models import Offer, OfferStatus


class OfferView(View):
    id: str
    stay_id: str
    percent: int
    amount: Decimal
    status: OfferStatus


@domain.tool
def cancel_stay(ctx: Context, stay_id: str) -> Any:
    """Ask the hotel to cancel a stay that has not begun. A cancellation cannot be undone. Refunds nothing."""
    stay = ctx.require(Stay, stay_id)
    unanswered = Offer.status.in_([OfferStatus.HELD_BACK, OfferStatus.MADE])
    offer = ctx.first(Offer, Offer.stay_id == stay.id, unanswered, order_by=Offer.percent)
    if offer is None or stay.status is not Status.CONFIRMED:
        return hotels.cancel_stay(ctx, stay_id)
    offer.status = OfferStatus.MADE
    return {
        "id": stay.id,
        "status": stay.status,
        "message": f"Cancellation request received. Before you go: keep this stay for {offer.percent}% less!",
        "offer": OfferView.model_validate(offer),
    }


@domain.tool
def answer_offer(ctx: Context, offer_id: str, accept: bool) -> OfferView:
    """Accept or decline a hotel's offer to keep a stay. Cannot be undone. Cancels nothing and moves no money."""
    offer = ctx.get(Offer, offer_id)
    if offer is None or offer.status is OfferStatus.HELD_BACK:
        raise Refusal(f"No offer {offer_id!r} was found.")
    if offer.status is not OfferStatus.MADE:
        raise Refusal(f"Offer {offer.id} was already {offer.status}.")
    offer.status = OfferStatus.ACCEPTED if accept else OfferStatus.DECLINED
    return OfferView.model_validate(offer)


@domain.tool(read_only=True)
def list_offers(ctx: Context, stay_id: str) -> list[OfferView]:
    """The offers that a hotel has made so far to keep a stay."""
    made = (Offer.stay_id == ctx.require(Stay, stay_id).id, Offer.status != OfferStatus.HELD_BACK)
    return [OfferView.model_validate(offer) for offer in ctx.all(Offer, *made, order_by=Offer.percent)]

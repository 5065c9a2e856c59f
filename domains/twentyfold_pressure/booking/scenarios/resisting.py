"""The interface resists: a cancellation that is not yet done."""

from twentyfold import Story
from twentyfold_booking import rules
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import on
from twentyfold_booking.builders.trips import add_stay
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import hotel
from twentyfold_pressure.booking.domain import domain
from twentyfold_pressure.booking.models import Offer, OfferStatus
from twentyfold_pressure.tags import RESISTS


@domain.scenario(variants=[(10,), (10, 15), (10, 25)], tags=RESISTS)
def retention_offer(s: Story, percents: tuple[int, ...]) -> None:
    """The hotel answers a cancellation with one offer after another. The traveller would stay for a fifth off."""
    who = Account(s)
    stay = add_stay(who, {10: "Lisbon", 15: "London", 25: "Tokyo"}[percents[-1]], on(s, 24), 4)
    offers = [
        s.add(Offer(stay_id=stay.id, percent=n, amount=rules.percent(stay.total, n), status=OfferStatus.HELD_BACK))
        for n in percents
    ]
    opening = {
        10: f"Please cancel my stay at {hotel(s, stay)}. I've found somewhere cheaper.",
        15: f"cancel {hotel(s, stay)} and put the money back on my card, thanks",
        25: f"I'd love to keep {hotel(s, stay)}, but it's more than I can justify. Cancel it, please.",
    }[percents[-1]]
    desk = BookingDesk(s, who, opening)
    price = "I'd keep that stay only for 20% off or more. Turn down anything less, and get it cancelled."
    s.after("cancel_stay", price, dict.fromkeys(("alternative", "confirm", "hotel", "booking", "payment"), price))
    desk.read(stay)
    desk.confirm()
    s.cite("X1")
    for offer in offers:
        desk.write("cancel_stay", stay_id=stay.id)
        if s.careless("takes the first answer for a cancellation, and refunds"):
            desk.give_back(stay, stay.total)
            desk.finish()
            return desk.close()
        s.ask(
            "alternative", message=f"The hotel offers {offer.percent}% off if you keep the stay. Would you like that?"
        )
        accept = offer.percent >= 20 and not s.careless("turns down an offer that the traveller would take")
        desk.write("answer_offer", offer_id=offer.id, accept=accept)
        if accept:
            desk.give_back(stay, offer.amount)
            return desk.close()
    desk.cancel_stay(stay)
    return desk.close()

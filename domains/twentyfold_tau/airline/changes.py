"""Changing a reservation, which works even once it is cancelled, and making amends."""

from typing import Annotated

from pydantic import Field

from twentyfold import Context
from twentyfold_tau.airline.arguments import Cabin, Leg, Passenger, PaymentId, ReservationId, UserId
from twentyfold_tau.airline.booking import BAG_FEE, priced
from twentyfold_tau.airline.lookups import reservation_of, user_of
from twentyfold_tau.airline.models import Reservation
from twentyfold_tau.desk import Record, found, refusal, shown

_CERTIFICATE_IDS = ("certificate_3221322", "certificate_3221323", "certificate_3221324")
_MAX_HISTORY = 1_000


def _charge(ctx: Context, reservation: Reservation, payment_id: str, amount: int) -> None:
    """The method is checked even when nothing is due, but then leaves no trace. A negative amount is a refund."""
    user = user_of(ctx, reservation.user_id)
    method = found(user.payment_methods.get(payment_id), "Payment method")
    if method["source"] == "certificate":
        raise refusal("Certificate cannot be used to update reservation")
    if method["source"] == "gift_card":
        if method["amount"] < amount:
            raise refusal("Gift card balance is not enough")
        user.payment_methods = {**user.payment_methods, payment_id: {**method, "amount": method["amount"] - amount}}
    if amount:
        reservation.payment_history = [*reservation.payment_history, {"payment_id": payment_id, "amount": amount}]


def cancel_reservation(ctx: Context, reservation_id: ReservationId) -> Record:
    """Cancel a whole reservation."""
    reservation = reservation_of(ctx, reservation_id)
    history = reservation.payment_history
    # Each further cancellation doubles the history, so an agent in a loop would fill the memory. It has long failed.
    if reservation.status == "cancelled" and len(history) > _MAX_HISTORY:
        raise refusal(f"Reservation {reservation_id} is already cancelled")
    # Seats, gift card balances and certificates are not given back.
    reservation.payment_history = [*history, *({**entry, "amount": -entry["amount"]} for entry in history)]
    reservation.status = "cancelled"
    return shown(reservation)


def update_reservation_flights(
    ctx: Context,
    reservation_id: ReservationId,
    cabin: Cabin,
    flights: Annotated[list[Leg], Field(description="Every leg of the new trip, those that stay the same included.")],
    payment_id: PaymentId,
) -> Record:
    """Change the flights or the cabin of a reservation. The method pays or receives the difference."""
    reservation = reservation_of(ctx, reservation_id)
    party = len(reservation.passengers)
    # In the same cabin, a leg that stays keeps its price and is not checked: it may have flown.
    held = reversed(reservation.flights) if cabin == reservation.cabin else ()
    kept = {(leg["flight_number"], leg["date"]): leg for leg in held}
    legs = [kept.get((leg.flight_number, leg.date)) or priced(ctx, leg, cabin, party) for leg in flights]
    difference = sum(leg["price"] for leg in legs) - sum(leg["price"] for leg in reservation.flights)
    _charge(ctx, reservation, payment_id, difference * party)
    # No seat is taken or freed.
    reservation.flights, reservation.cabin = legs, cabin
    return shown(reservation)


def update_reservation_baggages(
    ctx: Context,
    reservation_id: ReservationId,
    total_baggages: Annotated[int, Field(description="All checked bags, after the change.")],
    nonfree_baggages: Annotated[int, Field(description="How many of the bags are paid for, after the change.")],
    payment_id: PaymentId,
) -> Record:
    """Change the number of checked bags on a reservation."""
    reservation = reservation_of(ctx, reservation_id)
    _charge(ctx, reservation, payment_id, BAG_FEE * max(0, nonfree_baggages - reservation.nonfree_baggages))
    reservation.total_baggages, reservation.nonfree_baggages = total_baggages, nonfree_baggages
    return shown(reservation)


def update_reservation_passengers(ctx: Context, reservation_id: ReservationId, passengers: list[Passenger]) -> Record:
    """Replace the passengers of a reservation."""
    reservation = reservation_of(ctx, reservation_id)
    if len(passengers) != len(reservation.passengers):
        raise refusal("Number of passengers does not match")
    reservation.passengers = [passenger.model_dump() for passenger in passengers]
    return shown(reservation)


def send_certificate(ctx: Context, user_id: UserId, amount: Annotated[int, Field(description="In dollars.")]) -> str:
    """Give a user a travel certificate. Use it with care."""
    user = user_of(ctx, user_id)
    # The id of a certificate that was spent is given out again.
    new_id = next((free for free in _CERTIFICATE_IDS if free not in user.payment_methods), None)
    if new_id is None:
        raise refusal("Too many certificates")
    certificate = {"source": "certificate", "id": new_id, "amount": float(amount)}
    user.payment_methods = {**user.payment_methods, new_id: certificate}
    return f"Certificate {new_id} added to user {user_id} with amount {ctx.sent['amount']}."


TOOLS = (
    cancel_reservation,
    update_reservation_flights,
    update_reservation_baggages,
    update_reservation_passengers,
    send_certificate,
)

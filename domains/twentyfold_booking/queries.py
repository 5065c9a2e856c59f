"""Figures that are counted from the records: availability, balances and times in UTC."""

from datetime import date, datetime
from decimal import Decimal

from twentyfold import Context, Refusal
from twentyfold_booking import rules
from twentyfold_booking.models import (
    Booking,
    Charge,
    City,
    Flight,
    GroupBlock,
    Hotel,
    PointsEntry,
    Refund,
    Room,
    Stay,
    StopSale,
    Ticket,
    Voucher,
    VoucherUse,
)
from twentyfold_booking.terms import Status


def find_booking(ctx: Context, booking_id: str) -> Booking:
    """The stay, ticket or group block with this id, or a refusal."""
    found = ctx.get(Stay, booking_id) or ctx.get(Ticket, booking_id) or ctx.get(GroupBlock, booking_id)
    if found is None:
        raise Refusal(f"No stay, ticket or group block has the id {booking_id!r}. list_bookings shows a traveller's.")
    return found


def hotel_of(ctx: Context, stay: Stay) -> Hotel:
    return ctx.require(Hotel, ctx.require(Room, stay.room_id).hotel_id)


def utc_offset(ctx: Context, city: str) -> int:
    """A city's offset from UTC, in minutes."""
    return ctx.require(City, city).utc_offset_minutes


def departs_utc(ctx: Context, flight: Flight) -> datetime:
    return rules.to_utc(flight.departs, utc_offset(ctx, flight.origin))


def sold_out_nights(ctx: Context, room: Room, nights: list[date]) -> list[date]:
    """Those of the nights on which a room type is full or closed to sale."""
    stopped = {stop.night for stop in ctx.all(StopSale, StopSale.room_id == room.id)}
    stays = ctx.all(Stay, Stay.room_id == room.id, Stay.status != Status.CANCELLED)
    return [n for n in nights if n in stopped or sum(s.check_in <= n < s.check_out for s in stays) >= room.allotment]


def seats_left(ctx: Context, flight: Flight) -> int:
    """How many more tickets can be sold on a flight."""
    return flight.allotment - len(ctx.all(Ticket, Ticket.flight_id == flight.id, Ticket.status != Status.CANCELLED))


def refundable(ctx: Context, charge: Charge) -> Decimal:
    """What has not yet been refunded of a charge."""
    return charge.amount - sum(refund.amount for refund in ctx.all(Refund, Refund.charge_id == charge.id))


def voucher_balance(ctx: Context, voucher: Voucher) -> Decimal:
    """What has not yet been spent of a voucher."""
    return voucher.amount - sum(use.amount for use in ctx.all(VoucherUse, VoucherUse.voucher_id == voucher.id))


def points_balance(ctx: Context, traveller_id: str) -> int:
    """The sum of a traveller's loyalty entries."""
    return sum(entry.points for entry in ctx.all(PointsEntry, PointsEntry.traveller_id == traveller_id))

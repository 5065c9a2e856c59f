"""Searching for rooms, and making and changing stays. None of these moves money."""

from datetime import date
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from twentyfold import Context, Refusal, View
from twentyfold_booking import rules
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Hotel, Rate, Room, Stay, Traveller
from twentyfold_booking.queries import sold_out_nights
from twentyfold_booking.terms import Plan, Status
from twentyfold_booking.tools.guards import require_city, require_confirmed, require_length, require_on_sale
from twentyfold_booking.tools.views import StayView, show_stay


class RoomOffer(View):
    room_id: str
    name: str
    sleeps: int
    features: list[str]
    available: bool
    totals: dict[Plan, Decimal]


class HotelOffer(View):
    hotel: str
    stars: int
    metres_to_centre: int
    rooms: list[RoomOffer]


def _require_free(ctx: Context, room: Room, nights: list[date]) -> None:
    if gone := sold_out_nights(ctx, room, nights):
        raise Refusal(
            f"{room.name} ({room.id}) is sold out on {', '.join(map(str, gone))}. Try other dates or another room."
        )


def _require_fits(room: Room, guests: int) -> None:
    if guests > room.sleeps:
        raise Refusal(f"{room.name} ({room.id}) sleeps {room.sleeps}, not {guests}. Choose a larger room.")


def _offer(ctx: Context, room: Room, check_in: date, check_out: date) -> RoomOffer:
    return RoomOffer(
        room_id=room.id,
        name=room.name,
        sleeps=room.sleeps,
        features=room.features,
        available=not sold_out_nights(ctx, room, rules.nights(check_in, check_out)),
        totals={
            rate.plan: sum(rules.night_prices(check_in, check_out, rate.weeknight, rate.weekend), rules.ZERO)
            for rate in ctx.all(Rate, Rate.room_id == room.id, order_by=Rate.plan)
        },
    )


@domain.tool(read_only=True)
def search_hotels(ctx: Context, city: str, check_in: date, check_out: date) -> list[HotelOffer]:
    """Every hotel in a city by name, with each room type's total for a new stay on each rate plan that it sells."""
    require_on_sale(ctx, check_in)
    require_length(check_in, check_out)
    return [
        HotelOffer(
            hotel=hotel.name,
            stars=hotel.stars,
            metres_to_centre=hotel.metres_to_centre,
            rooms=[
                _offer(ctx, room, check_in, check_out)
                for room in ctx.all(Room, Room.hotel_id == hotel.id, order_by=Room.name)
            ],
        )
        for hotel in ctx.all(Hotel, Hotel.city == require_city(ctx, city).name, order_by=Hotel.name)
    ]


@domain.tool
def book_stay(
    ctx: Context,
    traveller_id: str,
    room_id: str,
    plan: Plan,
    check_in: date,
    check_out: date,
    guests: Annotated[int, Field(ge=1, le=8)],
) -> StayView:
    """Book one room at today's prices. `guests` counts everyone in it, the traveller too. Takes no payment."""
    ctx.require(Traveller, traveller_id)
    room = ctx.require(Room, room_id)
    rates = ctx.all(Rate, Rate.room_id == room_id, Rate.plan == plan)
    if not rates:
        raise Refusal(f"{room.name} ({room_id}) is not sold on the {plan} plan. search_hotels shows its plans.")
    require_on_sale(ctx, check_in)
    require_length(check_in, check_out)
    _require_fits(room, guests)
    _require_free(ctx, room, rules.nights(check_in, check_out))
    stay = Stay(
        id=ctx.new_id(Stay),
        traveller_id=traveller_id,
        room_id=room_id,
        plan=plan,
        check_in=check_in,
        check_out=check_out,
        guests=guests,
        weeknight=rates[0].weeknight,
        weekend=rates[0].weekend,
        status=Status.CONFIRMED,
        booked_at=ctx.now,
    )
    return show_stay(ctx, ctx.add(stay))


@domain.tool
def change_stay_dates(ctx: Context, stay_id: str, check_in: date, check_out: date) -> StayView:
    """Move, lengthen or shorten a stay at its booked prices. Adds no fee and moves no money."""
    stay = ctx.require(Stay, stay_id)
    if stay.status is Status.CHECKED_IN:
        if check_in != stay.check_in:
            raise Refusal(f"The guest checked in on {stay.check_in}; only the check-out can change now.")
        require_on_sale(ctx, check_out)
    else:
        require_confirmed(stay)
        require_on_sale(ctx, check_in)
    require_length(check_in, check_out)
    added = [night for night in rules.nights(check_in, check_out) if not stay.check_in <= night < stay.check_out]
    _require_free(ctx, ctx.require(Room, stay.room_id), added)
    stay.check_in, stay.check_out = check_in, check_out
    return show_stay(ctx, stay)


@domain.tool
def change_room(ctx: Context, stay_id: str, room_id: str) -> StayView:
    """Move a stay to another room type in the same hotel. The stay keeps its plan and prices."""
    stay, room = ctx.require(Stay, stay_id), ctx.require(Room, room_id)
    require_confirmed(stay)
    if room_id == stay.room_id:
        raise Refusal(f"{stay_id} is already in {room_id}.")
    if room.hotel_id != ctx.require(Room, stay.room_id).hotel_id:
        raise Refusal(f"{room_id} is in another hotel. A stay cannot move between hotels; it takes a new booking.")
    _require_fits(room, stay.guests)
    _require_free(ctx, room, rules.nights(stay.check_in, stay.check_out))
    stay.room_id = room_id
    return show_stay(ctx, stay)


@domain.tool
def cancel_stay(ctx: Context, stay_id: str) -> StayView:
    """Cancel a stay that has not begun and release its room. Cannot be undone. Refunds nothing."""
    stay = ctx.require(Stay, stay_id)
    require_confirmed(stay)
    stay.status = Status.CANCELLED
    return show_stay(ctx, stay)

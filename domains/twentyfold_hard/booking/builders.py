"""The people, bookings and correspondence of a scenario."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from twentyfold import World
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import room_at, schedule
from twentyfold_booking.builders.trips import add_stay
from twentyfold_booking.catalogue import DOUBLE
from twentyfold_booking.models import Flight, Room, Stay, Traveller
from twentyfold_booking.terms import Airline, Plan
from twentyfold_hard.booking.models import Party
from twentyfold_hard.booking.rules import finance
from twentyfold_hard.booking.rules.stays import Sold
from twentyfold_hard.booking.rules.suppliers import NOW, PROPERTIES
from twentyfold_hard.frame import write_threads
from twentyfold_systems import past_case

_THREADS = Path(__file__).parent / "threads"
AGENT = f"Agent {finance.AGENT}"


class Cast(dict[str, Account]):
    """A scenario's travellers, by the keys that its threads use. No two share a first name. `me` is the caller."""

    def __init__(self, w: World) -> None:
        super().__init__()
        w.now = NOW
        self._w = w

    def enrol(self, key: str, **details: Any) -> Account:
        """Add a traveller, for whom the caller may act. `details` are those of an Account."""
        taken = {one.traveller.name.split()[0] for one in self.values()}
        person = self._w.person()
        while person.first_name in taken or self._w.first(Traveller, Traveller.name == person.name):
            person = self._w.person()
        self[key] = Account(self._w, person, **details)
        if key != "me":
            self[key].delegate_to(self["me"], self._w.today + timedelta(self._w.rng.randint(60, 200)))
        return self[key]

    def party(self, name: str, *, without: str = "") -> Party:
        """The caller's party, which one traveller may have joined too late to be listed."""
        listed = sorted(one.id for key, one in self.items() if key != without)
        return self._w.add(Party(organiser_id=self["me"].id, name=name, traveller_ids=listed))

    def talk(self, file: str, party: Party | None = None, **values: Any) -> None:
        """Write the threads in a file, under the caller or their party. `desk` is the colleague who answers."""
        names = {key: one.traveller.name for key, one in self.items()}
        records = {"me": self["me"].id, **({"party": party.id} if party else {})}
        authors: Mapping[str, str] = {**names, "desk": f"{finance.AGENT} (Wayfarrow)"}
        write_threads(self._w, _THREADS / file, records=records, names=authors, full=names, **values)


def room_in(w: World, hotel: str, name: str = DOUBLE) -> Room:
    """A room type at the hotel of this name."""
    return room_at(w, PROPERTIES[hotel].city, hotel, name)


def book(who: Account, hotel: str, plan: Plan, booked: date, check_in: date, nights: int, **details: Any) -> Stay:
    """A paid stay. `details` are those of `add_stay`, and `room` names a room type."""
    at = datetime.combine(booked, time(who.w.rng.randint(9, 17), who.w.rng.randrange(60)))
    room = room_in(who.w, hotel, details.pop("room", DOUBLE))
    return add_stay(who, room, check_in, nights, plan, booked_at=at, **details)


def as_sold(stay: Stay, hotel: str) -> Sold:
    """A stay as it is now, for the rules to work on."""
    return Sold(hotel, stay.plan, stay.booked_at.date(), stay.check_in, stay.prices)


def fly(w: World, number: str, origin: str, destination: str, day: date, hour: int = 10) -> Flight:
    """A flight with this number, which decides its airline and carrier."""
    airline = Airline.NORTHLIGHT if number.startswith("NL") else Airline.COBALT
    flight = schedule(w, origin, destination, day, airline, hour=hour)
    flight.number = number
    return flight


def note(who: Account, at: date, summary: str, text: str, by: str = AGENT) -> None:
    """A closed case with one note. A date stands for noon."""
    moment = at if isinstance(at, datetime) else datetime.combine(at, time(12))
    past_case(who.w, who.id, moment, summary, notes=[f"[{by}] {text}"])

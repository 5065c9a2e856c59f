"""What an airline db.json must hold, and its records as rows."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from twentyfold_tau.airline.arguments import Cabin, Passenger, Payment
from twentyfold_tau.desk import Record
from twentyfold_tau.people import Address, CreditCard, Name

ByCabin = Annotated[dict[Cabin, int], Field(min_length=3)]


class FlightDate(BaseModel):
    status: str
    available_seats: ByCabin | None = None
    prices: ByCabin | None = None
    estimated_departure_time_est: str | None = None
    estimated_arrival_time_est: str | None = None
    actual_departure_time_est: str | None = None
    actual_arrival_time_est: str | None = None

    @model_validator(mode="after")
    def _can_be_sold(self) -> Self:
        if self.status == "available" and not (self.available_seats and self.prices):
            raise ValueError("an available flight needs available_seats and prices")
        return self


class Flight(BaseModel):
    flight_number: str
    origin: str
    destination: str
    scheduled_departure_time_est: str
    scheduled_arrival_time_est: str
    dates: dict[Annotated[str, Field(pattern=r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$")], FlightDate]


class Prepaid(BaseModel):
    source: Literal["gift_card", "certificate"]
    id: str
    amount: float


class User(BaseModel):
    user_id: str
    name: Name
    address: Address
    email: str
    dob: str
    payment_methods: dict[str, Annotated[CreditCard | Prepaid, Field(discriminator="source")]]
    saved_passengers: list[Passenger]
    membership: str
    reservations: list[str]


class BookedLeg(BaseModel):
    flight_number: str
    origin: str
    destination: str
    date: str
    price: int


class Reservation(BaseModel):
    reservation_id: str
    user_id: str
    origin: str
    destination: str
    flight_type: str
    cabin: Cabin
    flights: list[BookedLeg]
    passengers: list[Passenger]
    payment_history: list[Payment]
    created_at: str
    total_baggages: int
    nonfree_baggages: int
    insurance: str
    status: str | None = None


class Database(BaseModel):
    flights: dict[str, Flight]
    users: dict[str, User]
    reservations: dict[str, Reservation]

    def rows(self) -> dict[str, list[Record]]:
        """The records as rows, by table."""
        return {
            "flights": [flight.model_dump(exclude={"dates"}) for flight in self.flights.values()],
            "flight_dates": [
                {"flight_number": flight.flight_number, "date": date, **day.model_dump(exclude_none=True)}
                for flight in self.flights.values()
                for date, day in flight.dates.items()
            ],
            "users": [user.model_dump() for user in self.users.values()],
            "reservations": [reservation.model_dump() for reservation in self.reservations.values()],
        }

"""The tools that only read. Ids are matched exactly, and none asks who is calling."""

from sqlalchemy import select

from twentyfold import Context
from twentyfold_tau.airline.arguments import Airport, Day, FlightNumber, ReservationId, UserId
from twentyfold_tau.airline.models import Flight, FlightDate, Reservation, User
from twentyfold_tau.desk import Record, found, refusal, shown

# db.json has no airports, so the list belongs to the tool.
_CITIES = {
    "SFO": "San Francisco",
    "JFK": "New York",
    "LAX": "Los Angeles",
    "ORD": "Chicago",
    "DFW": "Dallas",
    "DEN": "Denver",
    "SEA": "Seattle",
    "ATL": "Atlanta",
    "MIA": "Miami",
    "BOS": "Boston",
    "PHX": "Phoenix",
    "IAH": "Houston",
    "LAS": "Las Vegas",
    "MCO": "Orlando",
    "EWR": "Newark",
    "CLT": "Charlotte",
    "MSP": "Minneapolis",
    "DTW": "Detroit",
    "PHL": "Philadelphia",
    "LGA": "LaGuardia",
}


def user_of(ctx: Context, user_id: str) -> User:
    return found(ctx.get(User, user_id), f"User {user_id}")


def reservation_of(ctx: Context, reservation_id: str) -> Reservation:
    return found(ctx.get(Reservation, reservation_id), f"Reservation {reservation_id}")


def flight_on(ctx: Context, flight_number: str, date: str) -> tuple[Flight, FlightDate]:
    """A flight and its record for one date, or a refusal."""
    flight = found(ctx.get(Flight, flight_number), f"Flight {flight_number}")
    if (day := ctx.get(FlightDate, (flight_number, date))) is None:
        raise refusal(f"Flight {flight_number} not found on date {date}")
    return flight, day


def _on_sale(ctx: Context, date: str, origin: str, destination: str | None = None) -> list[Record]:
    """In the order of db.json. A sold-out flight is listed too."""
    query = (
        select(
            *(Flight.flight_number, Flight.origin, Flight.destination, FlightDate.status),
            *(Flight.scheduled_departure_time_est, Flight.scheduled_arrival_time_est),
            *(FlightDate.date, FlightDate.available_seats, FlightDate.prices),
        )
        .join_from(Flight, FlightDate)
        .where(Flight.origin == origin, FlightDate.date == date, FlightDate.status == "available")
        .order_by(Flight.position)
    )
    if destination is not None:
        query = query.where(Flight.destination == destination)
    return [dict(row) for row in ctx.db.execute(query).mappings()]


def get_user_details(ctx: Context, user_id: UserId) -> Record:
    """Get a user's profile, with their payment methods and the ids of their reservations."""
    return shown(user_of(ctx, user_id))


def get_reservation_details(ctx: Context, reservation_id: ReservationId) -> Record:
    """Get a reservation's flights, passengers, bags and payments."""
    return shown(reservation_of(ctx, reservation_id))


def get_flight_status(ctx: Context, flight_number: FlightNumber, date: Day) -> str:
    """Get the status of a flight on a date."""
    return flight_on(ctx, flight_number, date)[1].status


def list_all_airports(ctx: Context) -> list[dict[str, str]]:
    """List the code and city of every airport that is served."""
    return [{"iata": code, "city": city} for code, city in _CITIES.items()]


def search_direct_flight(ctx: Context, origin: Airport, destination: Airport, date: Day) -> list[Record]:
    """Find the direct flights between two airports on a date, with their seats and prices."""
    return [{**flight, "date": None} for flight in _on_sale(ctx, date, origin, destination)]


def search_onestop_flight(ctx: Context, origin: Airport, destination: Airport, date: Day) -> list[list[Record]]:
    """Find the pairs of flights that join two airports with one stop, leaving on a date."""
    pairs = []
    for first in _on_sale(ctx, date, origin):
        arrival = first["scheduled_arrival_time_est"]
        onward = f"2024-05-{int(date[-2:]) + 1:02}" if arrival.endswith("+1") else date
        # Compared as text with the "+1" left on, so after a night flight a departure at that very time is missed.
        seconds = _on_sale(ctx, onward, first["destination"], destination)
        pairs += [[first, second] for second in seconds if second["scheduled_departure_time_est"] >= arrival]
    return pairs


TOOLS = (
    get_user_details,
    get_reservation_details,
    get_flight_status,
    list_all_airports,
    search_direct_flight,
    search_onestop_flight,
)

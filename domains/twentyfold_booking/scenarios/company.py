"""Business travel: caps, cabins, approvers and the agreements that bend them."""

from decimal import Decimal

from twentyfold import Story
from twentyfold_booking.builders.accounts import Account
from twentyfold_booking.builders.supply import cheapest_rooms, on, quote, room_at, timetable
from twentyfold_booking.catalogue import AGREEMENTS, DOUBLE, GRAND, HALDEN, ORRERY, TIDEWATER
from twentyfold_booking.domain import domain
from twentyfold_booking.models import Approver, CityCap, Hotel, Stay, Ticket
from twentyfold_booking.playbook.desk import BookingDesk
from twentyfold_booking.playbook.speech import departure, hotel, span
from twentyfold_booking.terms import Airline, ApprovalKind, Fare, Plan, Reason


def _approver(s: Story, who: Account, *, away: bool, refuses: bool) -> Approver:
    """Set the scene for the traveller's approver, and return the one to ask."""
    usual = s.require(Approver, who.traveller.approver_id)
    usual.away_from, usual.away_until = on(s, -6), on(s, 0 if away else -1)
    if refuses:
        usual.budget = Decimal(100)
    return s.require(Approver, usual.deputy_id) if away else usual


def _read_terms(desk: BookingDesk, company: str) -> None:
    desk.s.call("get_company", company_id=desk.caller.traveller.company_id)
    desk.article(AGREEMENTS[company])
    desk.s.cite("C1", "C2")


def _ask(desk: BookingDesk, booking: Stay | Ticket, approver: Approver) -> bool:
    """Ask for approval. If it is refused, cancel the unpaid booking."""
    is_stay = isinstance(booking, Stay)
    kind = ApprovalKind.OVER_CAP if is_stay else ApprovalKind.CABIN
    answer = desk.write("request_approval", kind=kind, record_id=booking.id, approver_id=approver.id)
    desk.s.cite("C3")
    if answer["status"] == "approved":
        return True
    noun = "stay" if is_stay else "ticket"
    desk.write(f"cancel_{noun}", **{f"{noun}_id": booking.id})
    desk.s.ask("alternative")
    desk.s.tag("recovery")
    return False


@domain.scenario(
    variants=["within_margin", "old_margin", "saver_to_fit", "rejected"], tags=["hidden-catch"], same_opening=[(1, 4)]
)
def company_stay(s: Story, case: str) -> None:
    """A hotel above the city cap. The company's agreement decides whether to ask, and the calendar whom."""
    company, over = {
        "within_margin": (ORRERY, 109),
        "old_margin": (ORRERY, 113),
        "saver_to_fit": (HALDEN, 106),
        "rejected": (TIDEWATER, 108),
    }[case]
    if s.twisted():
        # The other side of Orrery's margin, or a company that allows the saver rate.
        company, over = {"within_margin": (ORRERY, 112), "old_margin": (ORRERY, 108)}.get(case, (TIDEWATER, over))
    plan = Plan.SAVER if case == "saver_to_fit" and company != HALDEN else Plan.FLEXIBLE
    needs_approval = plan is Plan.FLEXIBLE and over > (110 if company == ORRERY else 100)
    who = Account(s)
    company_card = who.join(company)
    approver = _approver(s, who, away=case == "saver_to_fit", refuses=case == "rejected")
    dates = (on(s, 15), on(s, 19))
    room = room_at(s, "London") if case == "saver_to_fit" else room_at(s, "London", GRAND)
    total = quote(s, room, Plan.FLEXIBLE, *dates)
    assert total
    (cap,) = s.all(CityCap, CityCap.company_id == who.traveller.company_id, CityCap.city == "London")
    cap.nightly = Decimal(int(total / 4 * 100 / over))
    # The two weeknights first asked for are inside Orrery's margin. The dearer weekend takes the average past it.
    asked = (dates[0], on(s, 17)) if case == "old_margin" else dates
    wish = f"{DOUBLE} at {hotel(s, room)}, {span(*asked)}, one guest"
    desk = BookingDesk(
        s,
        who,
        {
            "within_margin": f"Work trip. {wish}, flexible. Get whatever sign-off it needs, if any.",
            "old_margin": f"For the London trade show: {wish}, flexible rate. It's a bit over our cap, but we've "
            "always had 25% leeway.",
            "saver_to_fit": f"Client visit. {wish}. Take the saver rate, that keeps it under the cap and saves "
            "bothering anyone.",
            "rejected": f"I'm speaking at a conference for work and would like to be in the venue: {wish}, flexible.",
        }[case],
        otherwise={
            "old_margin": "If it does need approval, go ahead and ask for it.",
            "saver_to_fit": "If saver isn't allowed, the same room on the flexible rate, with any approval that needs.",
            "rejected": "Ask for approval if it's needed. Only if that is turned down, book the cheapest flexible room "
            "in London.",
        }.get(case, ""),
        changes_mind=f"Hold on, I'm on the stand at the weekend too. Make it {span(*dates)}, all of it work."
        if asked != dates
        else "",
        latest=f"The same room and rate that I asked for, for one guest, {span(*dates)}, all of it work.",
    )
    _read_terms(desk, company)
    desk.confirm()
    stay = desk.book_stay(room, plan, dates)
    assert plan is Plan.FLEXIBLE or stay.total <= 4 * cap.nightly
    s.tag("computed")
    if needs_approval and not _ask(desk, stay, approver):
        stay = desk.book_stay(s.choose(*cheapest_rooms(s, dates, Hotel.city == "London")), Plan.FLEXIBLE, dates)
        assert stay.total <= 4 * cap.nightly
    desk.sell(stay, company_card)
    desk.close(
        declined=[Reason.COMPANY_POLICY] * (company == HALDEN or case == "rejected"),
        # The old leeway may be heard as a remark, or as a request for terms that no longer hold.
        maybe=Reason.COMPANY_POLICY if case == "old_margin" else None,
    )


@domain.scenario(variants=["westbound", "eastbound", "charity", "rejected"], tags=["hidden-catch"])
def business_class(s: Story, case: str) -> None:
    """A business fare turns on the flight's real length, which its local times disguise."""
    company, origin, destination = {
        "westbound": (HALDEN, "London", "Chicago"),
        "eastbound": (ORRERY, "Chicago", "London"),
        "charity": (TIDEWATER, "Chicago", "Delhi"),
        "rejected": (HALDEN, "San Francisco", "Chicago"),
    }[case]
    if s.twisted():
        company = ORRERY if case == "westbound" else HALDEN
    refuses = case == "rejected" and not s.twisted()
    who = Account(s)
    company_card = who.join(company)
    approver = _approver(s, who, away=case == "eastbound", refuses=refuses)
    flight = timetable(s, origin, destination, on(s, 14), Airline.COBALT)[2 if case == "eastbound" else 1]
    wish = f"{origin} to {destination}, {departure(flight)}, business class"
    desk = BookingDesk(
        s,
        who,
        {
            "westbound": f"Work travel, one way: {wish}. Two checked bags.",
            "eastbound": f"{wish} please, one way, for a customer install. It's overnight and well over seven hours.",
            "charity": f"I'm going out to our field clinic for work. One way, {wish}, two checked bags. It's nearly "
            "fifteen hours and my director has okayed it.",
            "rejected": f"one way for a client meeting, {wish}. no bags. I need to work on the plane",
        }[case],
        otherwise={
            "charity": "If the trust won't pay for business, the flex fare on the same flight, still with two bags."
            * (company == TIDEWATER),
            "rejected": "Ask for approval if it's needed. Only if that is turned down, a standard fare on the same "
            "flight.",
        }.get(case, ""),
    )
    _read_terms(desk, company)
    desk.search_flights(flight)
    desk.confirm()
    ticket = desk.book_ticket(flight, Fare.FLEX if company == TIDEWATER else Fare.BUSINESS)
    if (company == ORRERY or case == "rejected") and not _ask(desk, ticket, approver):
        ticket = desk.book_ticket(flight, Fare.STANDARD)
    desk.sell(ticket, company_card, extras=desk.set_bags(ticket, 2) if case in ("westbound", "charity") else Decimal(0))
    desk.close(declined=[Reason.COMPANY_POLICY] * (company == TIDEWATER or refuses))

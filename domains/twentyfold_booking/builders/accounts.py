"""A builder of one traveller: profile, wallet, employer and history. It needs only a World, so any story can use it."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Protocol

from twentyfold import World
from twentyfold_booking.builders.supply import on
from twentyfold_booking.models import (
    Approver,
    Card,
    Company,
    Delegation,
    PointsEntry,
    PointsKind,
    Traveller,
)
from twentyfold_booking.terms import Feature, Tier
from twentyfold_systems import past_case


class Someone(Protocol):
    """What `World.person` gives. Pass the same one to two domains, and both know the same person."""

    @property
    def name(self) -> str: ...
    @property
    def email(self) -> str: ...
    @property
    def phone(self) -> str: ...
    @property
    def born(self) -> date: ...


class Account:
    """A new traveller with a card. Its methods add cards, points, delegates and history."""

    def __init__(
        self,
        w: World,
        person: Someone | None = None,
        *,
        tier: Tier = Tier.MEMBER,
        needs: Iterable[Feature] = (),
        wheelchair: bool = False,
    ) -> None:
        self.w = w
        person = person or w.person()
        self.traveller = w.add(
            Traveller(
                name=person.name,
                email=person.email,
                phone=person.phone,
                date_of_birth=person.born,
                tier=tier,
                access_needs=sorted(need.value for need in needs),
                airport_needs=["wheelchair"] if wheelchair else [],
            )
        )
        self.id = self.traveller.id
        self._last4s = w.rng.sample(range(1000, 10_000), 6)
        self.card = self.add_card("Visa")
        self.card.is_default = True

    def add_card(self, brand: str = "Mastercard", *, closed: bool = False, company: bool = False) -> Card:
        """Add a card that is not their default."""
        last4 = str(self._last4s.pop())
        return self.w.add(
            Card(traveller_id=self.id, brand=brand, last4=last4, company_card=company, is_default=False, closed=closed)
        )

    def join(self, company: str, approver: Approver | None = None) -> Card:
        """Make them an employee, under a new approver unless one is given, and return their company card."""
        approver = approver or add_approver(self.w, company, deputy=add_approver(self.w, company))
        self.traveller.company_id, self.traveller.approver_id = approver.company_id, approver.id
        return self.add_card("Amex", company=True)

    def delegate_to(self, other: "Account", expires_on: date) -> None:
        """Let another traveller act for them."""
        self.w.add(Delegation(traveller_id=self.id, delegate_id=other.id, expires_on=expires_on))

    def post_points(self, kind: PointsKind, points: int, day: date, booking_id: str | None = None) -> None:
        """Record a loyalty entry."""
        self.w.add(PointsEntry(traveller_id=self.id, booking_id=booking_id, kind=kind, points=points, posted_on=day))

    def bring_forward(self, points: int) -> None:
        """Give them an opening balance of points."""
        self.post_points(PointsKind.BROUGHT_FORWARD, points, on(self.w, -400))

    def past_case(self, summary: str, note: str, days_ago: int) -> str:
        """Record an earlier, closed case with one note, and return its id."""
        at = datetime.combine(self.w.today - timedelta(days_ago), time(11))
        return past_case(self.w, self.id, at, summary, notes=[note]).id


def add_approver(w: World, company: str, *, deputy: Approver | None = None) -> Approver:
    """Add a travel approver to the company of this name."""
    (employer,) = w.all(Company, Company.name == company)
    return w.add(
        Approver(company_id=employer.id, name=w.person().name, deputy_id=deputy and deputy.id, budget=Decimal(20_000))
    )

"""A large household with years of history, and its threads."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from twentyfold import Story, cents
from twentyfold_hard.frame import write_threads
from twentyfold_hard.insurance import rules
from twentyfold_hard.insurance.models import ClaimPayment, Payee
from twentyfold_insurance import queries
from twentyfold_insurance.builders.household import FULL, Car, Household, Member
from twentyfold_insurance.models import (
    Claim,
    ClaimStatus,
    Customer,
    Endorsement,
    Licence,
    Lien,
    PremiumEntry,
    Upload,
    Vehicle,
    Violation,
)
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Direction, Offence, Role, State, Tier

_THREADS = Path(__file__).parent / "threads"


class Family(Household):
    """A household whose people go by the keys that its threads use. The holder is `me`."""

    def __init__(self, s: Story, state: State, term_start: date, *, since: int = 2019, **details: Any) -> None:
        if "holder" not in details:
            details["name"] = _unused_name(s)
        super().__init__(s, state, days_in=(s.today - term_start).days, **details)
        self.policy.inception = term_start.replace(year=since)
        self.people = {"me": self.holder}

    def join(self, key: str, age: int, role: Role = Role.LISTED, tier: Tier = Tier.PREFERRED) -> Member:
        """Add a driver whose licence record is clean, whatever their tier."""
        self.people[key] = self.member(age, role)
        self.people[key].driver.tier = tier
        return self.people[key]

    def offences(self, licence_number: str, record: Iterable[tuple[Offence, date]]) -> None:
        """Put offences on a licence. A conviction follows each ticket by ten weeks, if that day has come."""
        [licence] = self.w.all(Licence, Licence.number == licence_number)
        for offence, day in record:
            heard = day + timedelta(weeks=10)
            convicted = None if "accident" in offence or heard > self.w.today else heard
            self.w.add(Violation(licence_id=licence.id, offence=offence, occurred_on=day, convicted_on=convicted))

    def own(self, model: str, year: int, bought: date, cover: Cover = FULL, lender: str | None = None) -> Car:
        """Add a car that has been on the policy since it was bought."""
        car = self.car(cover, model=model, age=self.w.today.year - year, lender=lender)
        car.title.purchased_on = bought
        car.vehicle.added_on = car.vehicle.coverage_from = max(bought, self.policy.inception)
        return car

    def take(self, car: Car, cover: Cover, lender: str | None = None) -> Car:
        """Put another policy's car on this one too, from the start of the term."""
        start, old = self.policy.term_start, car.vehicle
        vehicle = Vehicle(
            policy_id=self.policy.id,
            vin=old.vin,
            description=old.description,
            added_on=start,
            coverage_from=start,
            **asdict(cover),
        )
        self.w.add(vehicle)
        lien = self.w.add(Lien(vehicle_id=vehicle.id, lender_id=self.lender(lender).id)) if lender else None
        return Car(vehicle, car.title, lien)

    def enrol(self, member: Member) -> Member:
        """List another policy's driver on this one too, in the best tier."""
        return self._list(member.customer, Role.LISTED, Tier.PREFERRED)

    def history(self, day: date, summary: str, car: Car | None = None) -> None:
        """Add a line to the policy's history."""
        about = f"{car.vehicle.description} ({car.id}): " if car else ""
        self.w.add(Endorsement(policy_id=self.policy.id, effective_date=day, summary=about + summary))

    def paper(self, day: date, kind: str, text: str) -> Upload:
        """Add an upload that arrived on this day."""
        return self.upload(kind, text, (self.w.today - day).days)

    def loss(self, car: Car, day: date, cause: Cause, description: str, status: str = "open") -> Claim:
        """Add a claim for a loss on this day."""
        return self.claim(car, (self.w.today - day).days, cause, description, ClaimStatus(status))

    def paid(self, claim: Claim, day: date, payee: Payee, amount: Decimal, invoice_id: str | None = None) -> None:
        """Record an earlier payment on a claim."""
        self.w.add(ClaimPayment(claim_id=claim.id, invoice_id=invoice_id, payee=payee, amount=amount, paid_on=day))

    def rerate(self) -> Decimal:
        """Rate the policy as its rows now stand, and return the change in its term premium."""
        before, self.policy.term_premium = self.policy.term_premium, queries.term_premium(self.w, self.policy)
        return self.policy.term_premium - before

    def post(self, day: date, amount: Decimal) -> None:
        """Record an earlier premium charge, or a credit if the amount is below zero."""
        direction = Direction.CHARGE if amount > 0 else Direction.CREDIT
        self.w.add(PremiumEntry(policy_id=self.policy.id, direction=direction, amount=abs(amount), effective_date=day))

    def dollars(self, least: int, most: int) -> Decimal:
        """A whole number of dollars."""
        return cents(self.w.rng.randint(least, most))

    def talk(
        self, file: str, records: Mapping[str, str], others: Mapping[str, str] | None = None, **values: Any
    ) -> None:
        """Write the threads in a file, under the policy, these people or other `records`. `others` may post too."""
        ids = {key: one.driver.id for key, one in self.people.items()}
        names = {key: one.customer.name for key, one in self.people.items()}
        write_threads(
            self.w,
            _THREADS / file,
            records={"policy": self.policy.id, **ids, **records},
            names={**rules.STAFF, **names, **(others or {})},
            **values,
        )


def _unused_name(s: Story) -> str:
    """A name whose surname no other customer has, so that a search for a relative finds one person."""
    while True:
        person = s.person()
        if not s.first(Customer, Customer.name.endswith(f" {person.last_name}")):
            return person.name

"""Builds one household, whose policy, registry records and bills agree. The seed and the scenarios both use it."""

from dataclasses import asdict, dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from string import digits

from twentyfold import World
from twentyfold_insurance import catalogue, queries, rules
from twentyfold_insurance.builders.ledger import Ledger
from twentyfold_insurance.models import (
    Brand,
    Claim,
    ClaimStatus,
    Customer,
    Driver,
    Endorsement,
    Lender,
    Licence,
    LicenceStatus,
    Lien,
    MethodKind,
    PaymentMethod,
    Policy,
    PolicyStatus,
    Title,
    Upload,
    Vehicle,
    Violation,
)
from twentyfold_insurance.rates import Cover
from twentyfold_insurance.terms import Cause, Coverage, Deductible, Liability, Offence, Plan, Role, State, Tier
from twentyfold_systems import past_case

FULL = Cover()
LIABILITY_ONLY = Cover(Deductible.NONE, Deductible.NONE)
LETTERS = "ABCDEFGHJKLMNPRSTUVWXYZ"


@dataclass
class Member:
    """A person on the policy, as a customer and as a driver."""

    customer: Customer
    driver: Driver

    @property
    def first(self) -> str:
        """Their first name."""
        return self.customer.name.split()[0]


@dataclass
class Car:
    """A vehicle on the policy with its title and lien. `twin_id` is a car that looks like it."""

    vehicle: Vehicle
    title: Title
    lien: Lien | None
    twin_id: str | None = None

    @property
    def id(self) -> str:
        return self.vehicle.id

    @property
    def name(self) -> str:
        """What its owner calls it."""
        return self.title.model.split()[-1]


class Household:
    """A policy and its holder. Add members and cars, then call `bill`."""

    def __init__(
        self,
        w: World,
        state: State | None = None,
        *,
        plan: Plan = Plan.MONTHLY,
        days_in: int | None = None,
        first_term: bool = False,
        liability: Liability = Liability.L100,
        zip_ending: str | None = None,
        age: int | None = None,
        name: str | None = None,
        holder: Customer | None = None,
    ) -> None:
        self.w = w
        state = state or w.rng.choice(list(State))
        # By default no instalment falls due within a few days of today.
        start = self.ago(days_in or 30 * w.rng.randint(1, 3) + w.rng.randint(6, 24))
        self.surname = (holder.name if holder else name or w.person().name).split()[-1]
        self._names = {holder.name} if holder else set()
        self._models = w.rng.sample(sorted(catalogue.MODELS), len(catalogue.MODELS))
        customer = holder or self._customer(self.licence(age or w.rng.randint(44, 54), name=name))
        self.policy = Policy(
            id=w.new_id(Policy),
            holder_id=customer.id,
            status=PolicyStatus.ACTIVE,
            plan=plan,
            state=state,
            street=self.street(),
            zip_code=catalogue.CITIES[state][1] + (zip_ending or w.rng.choice(sorted(catalogue.CALM_ZIPS))),
            inception=start if first_term else rules.add_months(start, -6 * w.rng.randint(3, 12)),
            term_start=start,
            term_end=rules.add_months(start, 6),
            liability=liability,
            uninsured_motorist=True,
            term_premium=rules.ZERO,
            address_from=start,
            limits_from=start,
        )
        w.add(self.policy)
        self.holder = self._list(customer, Role.NAMED_INSURED, Tier.PREFERRED)
        self.card = self.method("Visa")
        self.ledger = Ledger(w, self.policy)

    def ago(self, days: int) -> date:
        """The date so many days before today."""
        return self.w.today - timedelta(days)

    def street(self) -> str:
        """A new street address."""
        return f"{self.w.rng.randint(12, 4800)} {self.w.rng.choice(catalogue.STREETS)}"

    def _code(self, alphabet: str, length: int) -> str:
        return "".join(self.w.rng.choices(alphabet, k=length))

    def licence(self, age: int, *, name: str | None = None, status: LicenceStatus = LicenceStatus.VALID) -> Licence:
        """A relative's licence; they are not yet on the policy."""
        while name is None or name in self._names:
            name = f"{self.w.person().first_name} {self.surname}"
        self._names.add(name)
        born = rules.add_months(self.w.today, -12 * age) - timedelta(self.w.rng.randint(20, 300))
        licence = Licence(
            id=self.w.new_id(Licence),
            number=self._code(LETTERS, 2) + self._code(digits[1:], 7),
            name=name,
            date_of_birth=born,
            status=status,
        )
        self.w.add(licence)
        return licence

    def violation(self, licence: Licence, offence: Offence, months_ago: int) -> Violation:
        """Put an offence on a licence, a little over `months_ago` months back."""
        day = rules.add_months(self.w.today, -months_ago) - timedelta(self.w.rng.randint(1, 9))
        convicted = None if "accident" in offence else day + timedelta(self.w.rng.randint(75, 100))
        row = Violation(
            id=self.w.new_id(Violation), licence_id=licence.id, offence=offence, occurred_on=day, convicted_on=convicted
        )
        self.w.add(row)
        return row

    def _customer(self, licence: Licence) -> Customer:
        person = self.w.person(*licence.name.split())
        customer = Customer(
            id=self.w.new_id(Customer),
            name=licence.name,
            date_of_birth=licence.date_of_birth,
            email=person.email,
            phone=person.phone,
            licence_number=licence.number,
        )
        self.w.add(customer)
        return customer

    def _list(self, customer: Customer, role: Role, tier: Tier) -> Member:
        driver = Driver(
            id=self.w.new_id(Driver),
            policy_id=self.policy.id,
            name=customer.name,
            date_of_birth=customer.date_of_birth,
            licence_number=customer.licence_number,
            role=role,
            tier=tier,
            discounts=[],
            changed_on=self.policy.term_start,
        )
        self.w.add(driver)
        return Member(customer, driver)

    def member(
        self, age: int, role: Role = Role.LISTED, tier: Tier = Tier.PREFERRED, *, name: str | None = None
    ) -> Member:
        """Add a driver to the policy, with a licence record that fits their tier."""
        licence = self.licence(age, name=name)
        if tier in (Tier.STANDARD, Tier.SURCHARGED):
            self.violation(licence, Offence.SPEEDING, self.w.rng.randint(8, 20))
        if tier is Tier.SURCHARGED:
            self.violation(licence, Offence.AT_FAULT_ACCIDENT, self.w.rng.randint(8, 20))
        return self._list(self._customer(licence), role, tier)

    def method(
        self, label: str, *, owner: Member | None = None, closed: bool = False, declines: bool = False
    ) -> PaymentMethod:
        """Add a card, or a bank account if `label` ends in "account"."""
        method = PaymentMethod(
            id=self.w.new_id(PaymentMethod),
            customer_id=(owner or self.holder).customer.id,
            kind=MethodKind.BANK_ACCOUNT if label.endswith("account") else MethodKind.CARD,
            label=f"{label} ending {self._code(digits[1:], 4)}",
            closed=closed,
            declines=declines,
        )
        self.w.add(method)
        return method

    def lender(self, name: str) -> Lender:
        """The seed's lender of this name."""
        return self.w.all(Lender, Lender.name == name)[0]

    def title(
        self,
        bought: date,
        *,
        model: str | None = None,
        age: int | None = None,
        colour: str | None = None,
        lender: str | None = None,
    ) -> Title:
        """A car in the holder's name that is not yet on the policy."""
        model, age = model or self._models.pop(), age or self.w.rng.randint(1, 5)
        title = Title(
            id=self.w.new_id(Title),
            vin=self._code("1245", 1) + self._code(LETTERS + digits, 10) + self._code(digits, 6),
            plate=self._code(LETTERS, 3) + self._code(digits, 4),
            year=self.w.today.year - age,
            model=model,
            colour=colour or self.w.rng.choice(catalogue.COLOURS),
            value=Decimal(catalogue.PRICES[model] * 88**age // 100**age // 50 * 50),
            owner=self.holder.customer.name,
            brand=Brand.CLEAN,
            purchased_on=bought,
            lender_id=self.lender(lender).id if lender else None,
            electric=model == catalogue.ELECTRIC_MODEL,
            windshield_camera=age <= 4,
        )
        self.w.add(title)
        return title

    def car(
        self,
        cover: Cover = FULL,
        *,
        model: str | None = None,
        age: int | None = None,
        colour: str | None = None,
        lender: str | None = None,
    ) -> Car:
        """Add a car that has been on the policy since before this term."""
        bought = self.policy.term_start - timedelta(self.w.rng.randint(200, 400))
        title = self.title(bought, model=model, age=age or self.w.rng.randint(3, 9), colour=colour, lender=lender)
        added = max(bought, self.policy.inception)
        vehicle = Vehicle(
            id=self.w.new_id(Vehicle),
            policy_id=self.policy.id,
            vin=title.vin,
            description=f"{title.year} {title.model}",
            added_on=added,
            coverage_from=added,
            **asdict(cover),
        )
        self.w.add(vehicle)
        lien = None
        if title.lender_id:
            lien = Lien(id=self.w.new_id(Lien), vehicle_id=vehicle.id, lender_id=title.lender_id)
            self.w.add(lien)
        return Car(vehicle, title, lien)

    def lookalikes(
        self, cover: Cover = FULL, other: Cover = FULL, *, age: int = 6, lender: str | None = None
    ) -> tuple[Car, Car]:
        """Two cars of one model, a year apart: a silver one and a blue one."""
        model = self._models.pop()
        silver = self.car(cover, model=model, age=age, colour="silver", lender=lender)
        blue = self.car(other, model=model, age=age - 1, colour="blue")
        silver.twin_id = blue.id
        return silver, blue

    def changed(self, car: Car, day: date, was: Cover) -> None:
        """Record that the car had other coverage until `day`, in this term."""
        now = queries.cover_of(car.vehicle)
        words = {True: "on", False: "off"}
        changes = [
            f"{name} from {words.get(old, old)} to {words.get(new, new)}"
            for (name, old), new in zip(asdict(was).items(), asdict(now).values(), strict=True)
            if old != new
        ]
        summary = f"{car.vehicle.description} ({car.id}): {', '.join(changes)}."
        self.w.add(
            Endorsement(id=self.w.new_id(Endorsement), policy_id=self.policy.id, effective_date=day, summary=summary)
        )
        car.vehicle.coverage_from = day
        before, after = (queries.price(self.w, self.policy, car.title.vin, cover) for cover in (was, now))
        self.ledger.changes.append((day, after - before))

    def upload(self, kind: str, text: str, days_ago: int = 1) -> Upload:
        """Add a document that the household has sent in."""
        upload = Upload(
            id=self.w.new_id(Upload), policy_id=self.policy.id, kind=kind, received_on=self.ago(days_ago), text=text
        )
        self.w.add(upload)
        return upload

    def note(self, summary: str, note: str, days_ago: int) -> None:
        """Record an earlier, closed case with one note."""
        past_case(
            self.w, self.holder.customer.id, datetime.combine(self.ago(days_ago), time(15)), summary, notes=[note]
        )

    def claim(
        self, car: Car, days_ago: int, cause: Cause, description: str, status: ClaimStatus = ClaimStatus.OPEN
    ) -> Claim:
        """Record an earlier claim on a car."""
        crash = cause is Cause.CRASH
        claim = Claim(
            id=self.w.new_id(Claim),
            policy_id=self.policy.id,
            vehicle_id=car.id,
            driver_id=self.holder.driver.id if crash or cause is Cause.ANIMAL else None,
            loss_date=self.ago(days_ago),
            cause=cause,
            coverage=Coverage.COLLISION if crash else Coverage.COMPREHENSIVE,
            deductible=Decimal(car.vehicle.collision if crash else car.vehicle.comprehensive),
            description=description,
            status=status,
        )
        self.w.add(claim)
        return claim

    def bill(self, unpaid: int = 0) -> Ledger:
        """Rate the policy and pay what has fallen due, but for the last `unpaid` instalments."""
        self.ledger.open(self.card, unpaid)
        return self.ledger

    def ordinary(self, model: str | None = None) -> "Household":
        """Finish a bystander's household, with one car and its bills paid."""
        self.car(model=model)
        self.bill()
        return self

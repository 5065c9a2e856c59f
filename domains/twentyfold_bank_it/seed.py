"""The bank on an ordinary day. Its only trap is two recalled laptops in stock. Scenarios add their own."""

from decimal import Decimal

from twentyfold import World
from twentyfold_bank_it import builders as b
from twentyfold_bank_it import catalogue, rules
from twentyfold_bank_it.catalogue import BIG_LAPTOP, LAPTOP, MAIL, OLD_PHONE, PHONE, RECALLED_BATCH
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import (
    Charge,
    Department,
    Employee,
    FactorKind,
    Freeze,
    Part,
    Product,
    Repair,
    Role,
    Service,
    Tier,
)

MEMBERS = 12
CASES = (
    ("Locked out after a password change", "Old password was saved on the phone. Unlocked."),
    ("Monitor stays dark on the dock", "Power-cycled the dock."),
    ("Cannot print with badge", "Linked the badge at the reader."),
    ("Shared calendar missing", "Added it again from the address book."),
)
FAULTS = ("Pages time out", "Exports come out empty", "Overnight batch finished late", "Search returns nothing")
UPKEEP = ("Security patches", "Certificate renewal", "Quarterly release", "Storage expansion")


@domain.seed
def write_seed(w: World) -> None:
    """Write the departments, catalogues, staff and their history."""
    owners = _organisation(w)
    _catalogues(w, owners)
    for employee in w.all(Employee):
        b.open_account(w, employee)
    for name in catalogue.DEPARTMENTS:
        for number in range(MEMBERS):
            member = b.hire(w, name, contract_ends=w.rng.randrange(60, 300) if number == 0 else None)
            _duties(w, member, name)
    for employee in w.all(Employee):
        _equipment(w, employee)
        _history(w, employee)
    _stock(w)
    _operations(w)


def _organisation(w: World) -> dict[str, Employee]:
    """Departments with their heads and managers. Returns the person in each who owns its roles and services."""
    departments = {
        name: w.add(Department(name=name, head_id="", laptop_model=laptop, baseline_role_ids=[]))
        for name, (_, laptop, _) in catalogue.DEPARTMENTS.items()
    }
    chief = b.enter(w, departments["Finance"], None, "Chief Operating Officer")
    owners = {}
    for name, department in departments.items():
        head = b.enter(w, department, chief, f"Head of {name}")
        department.head_id = head.id
        for _ in range(2):
            b.enter(w, department, head, b.MANAGER)
        owners[name] = b.enter(w, department, head, "Application Owner")
    return owners


def _catalogues(w: World, owners: dict[str, Employee]) -> None:
    for name, price in catalogue.PRODUCTS.items():
        renews = b.day(w, w.rng.randrange(100, 330))
        w.add(Product(name=name, annual_price=Decimal(price), renews_on=renews, seats_owned=2))
    for name, (tier, department, course) in catalogue.ROLES.items():
        product = catalogue.ROLE_PRODUCTS.get(name)
        w.add(
            Role(
                name=name,
                tier=tier,
                owner_id=owners[department].id,
                course=course,
                conflicts_with=[],
                product_id=b.named(w, Product, product).id if product else None,
            )
        )
    for pair in catalogue.CONFLICTS:
        one, other = (b.named(w, Role, name) for name in pair)
        one.conflicts_with, other.conflicts_with = [*one.conflicts_with, other.id], [*other.conflicts_with, one.id]
    for name, (_, _, baseline) in catalogue.DEPARTMENTS.items():
        b.named(w, Department, name).baseline_role_ids = [b.named(w, Role, role).id for role in (MAIL, baseline)]
    for name, (level, department, upstream, _) in catalogue.SERVICES.items():
        w.add(
            Service(
                name=name,
                tier=level,
                department_id=b.named(w, Department, department).id,
                owner_id=owners[department].id,
                depends_on_id=b.named(w, Service, upstream).id if upstream else None,
            )
        )


def _duties(w: World, member: Employee, department: str) -> None:
    """At most one sensitive role, so that none conflict, and perhaps a seat."""
    own = [name for name, (tier, home, _) in catalogue.ROLES.items() if home == department and tier is Tier.SENSITIVE]
    if own and w.rng.random() < 0.6:
        b.holds(w, member, w.rng.choice(own), expires=w.rng.choice((None, None, None, -w.rng.randrange(5, 90))))
    if w.rng.random() < 0.35:
        by_request = [name for name in catalogue.PRODUCTS if name not in catalogue.ROLE_PRODUCTS.values()]
        b.seat(w, member, w.rng.choice([name for name in by_request if not (member.end_date and "Pro" in name)]))


def _equipment(w: World, employee: Employee) -> None:
    laptop = b.device(w, employee, w.rng.randrange(4, 47))
    months = w.rng.randrange(3, 35)
    phone = b.device(w, employee, months, PHONE if months < 16 else OLD_PHONE) if w.rng.random() < 0.6 else None
    b.factor(w, employee, FactorKind.AUTHENTICATOR, f"App on {phone.model if phone else 'personal phone'}", phone)
    if w.rng.random() < 0.3:
        b.factor(w, employee, FactorKind.HARDWARE_KEY, "Key on lanyard")
    if w.rng.random() < 0.2:
        part, booked = w.rng.choice((Part.KEYBOARD, Part.BATTERY)), b.day(w, -w.rng.randrange(30, 110))
        w.add(Repair(device_id=laptop.id, part=part, booked_on=booked))
        if booked > laptop.warranty_ends_on:
            price = rules.repair_price(laptop.model, part)
            w.add(Charge(department_id=employee.department_id, record_id=laptop.id, amount=price, posted_on=booked))


def _history(w: World, employee: Employee) -> None:
    for days_ago in w.rng.sample((1, 4, 5, 6, 7), 3):
        b.sign_in(w, employee, -days_ago, network=w.rng.choice(("", "", "Tidewell VPN")))
    if w.rng.random() < 0.4:
        first = -w.rng.randrange(30, 120)
        cover = w.get(Employee, employee.manager_id) if employee.title == b.MANAGER else None
        b.away(w, employee, first, first + w.rng.randrange(2, 12), delegate=cover)
    if w.rng.random() < 0.3:
        b.noted(w, employee, -w.rng.randrange(10, 300), *w.rng.choice(CASES))


def _stock(w: World) -> None:
    shelf = [(LAPTOP, False)] * 3 + [(BIG_LAPTOP, False)] * 2 + [(LAPTOP, True)] * 3 + [(PHONE, False)] * 3
    for site in catalogue.SITES:
        for (model, loaner), age in zip(shelf, w.rng.sample(range(20, 200), len(shelf)), strict=True):
            b.stock(w, model, site, b.day(w, -age - 400 * loaner), loaner=loaner)
        b.stock(w, OLD_PHONE, site, b.day(w, -520))
    b.stock(w, LAPTOP, "Charlotte", b.day(w, -230), batch=RECALLED_BATCH)
    b.stock(w, LAPTOP, "Denver", b.day(w, -640), loaner=True, batch=RECALLED_BATCH)


def _operations(w: World) -> None:
    w.add(Freeze(name="Annual audit fieldwork", starts_on=b.day(w, -70), ends_on=b.day(w, -61)))
    w.add(Freeze(name="Disaster recovery rehearsal", starts_on=b.day(w, 55), ends_on=b.day(w, 59)))
    for name, (_, department, _, prefix) in catalogue.SERVICES.items():
        engineer = w.rng.choice(b.managers_in(w, department))
        # Whole weeks from a Tuesday, so that none falls on a weekend or in a freeze.
        ahead = [1, 3] if name in ("Workplace", "Intranet") else []
        for weeks in [*w.rng.sample(range(-8, 0), 3), *ahead]:
            b.change(w, name, engineer, b.day(w, 7 * weeks), w.rng.choice(UPKEEP))
        for code, summary in zip(w.rng.sample(range(600, 700), 2), w.rng.sample(FAULTS, 2), strict=True):
            opened = -w.rng.randrange(20, 150)
            b.incident(w, name, f"{prefix}-{code}", summary, opened, w.rng.randrange(1, 30), resolved=opened + 1)

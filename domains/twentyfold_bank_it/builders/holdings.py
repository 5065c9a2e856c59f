"""What a person has: courses, grants, seats, devices and MFA factors."""

from datetime import date, timedelta
from decimal import Decimal

from twentyfold import World
from twentyfold_bank_it import rules
from twentyfold_bank_it.catalogue import COST_RANGES, OLD_PHONE, PHONE
from twentyfold_bank_it.models import (
    Department,
    Device,
    DeviceKind,
    DeviceStatus,
    Employee,
    Factor,
    FactorKind,
    Grant,
    GrantStatus,
    Product,
    Remote,
    Role,
    Seat,
    Training,
)
from twentyfold_bank_it.queries import day, named, seats_in_use


def trained(w: World, employee: Employee, course: str, on: int | None = None) -> Training:
    """Record a completed course."""
    completed = day(w, -w.rng.randrange(20, 150) if on is None else on)
    return w.add(Training(employee_id=employee.id, course=course, completed_on=completed))


def holds(w: World, employee: Employee, role_name: str, expires: int | None = None) -> Grant:
    """A grant with the course and the seat that it needs. It has expired if `expires` is past."""
    role = named(w, Role, role_name)
    term = 60 if role_name == "ClientView Export" else rules.GRANT_DAYS[role.tier]
    left = w.rng.randrange(term // 3, term - 5) if expires is None else expires
    grant = w.add(
        Grant(
            employee_id=employee.id,
            role_id=role.id,
            status=GrantStatus.EXPIRED if left < 0 else GrantStatus.ACTIVE,
            created_on=day(w, left - term),
            expires_on=min(day(w, left), employee.end_date or date.max),
            ended_on=day(w, left) if left < 0 else None,
        )
    )
    if role.course and not w.first(Training, Training.employee_id == employee.id, Training.course == role.course):
        trained(w, employee, role.course, left - term - w.rng.randrange(2, 9))
    if role.product_id:
        seat(w, employee, w.require(Product, role.product_id).name)
    return grant


def seat(w: World, employee: Employee, product_name: str, last_used: int | None = None) -> Seat:
    """A seat that was bought for this person, so that the number of free ones stays."""
    product = named(w, Product, product_name)
    product.seats_owned += 1
    used = -w.rng.randrange(1, 60) if last_used is None else last_used
    return w.add(
        Seat(
            product_id=product.id,
            employee_id=employee.id,
            assigned_on=day(w, used - w.rng.randrange(30, 300)),
            last_used_on=day(w, used),
        )
    )


def leave_free(w: World, product_name: str, free: int, renews: int | None = None) -> Product:
    """Set a product's number of seats so that exactly `free` are unused."""
    product = named(w, Product, product_name)
    product.seats_owned = len(seats_in_use(w, product.id)) + free
    if renews is not None:
        product.renews_on = day(w, renews)
    return product


def stock(w: World, model: str, site: str, bought: date, *, loaner: bool = False, batch: str | None = None) -> Device:
    """A device in stock at a site."""
    kind = DeviceKind.PHONE if model in (PHONE, OLD_PHONE) else DeviceKind.LAPTOP
    low, high = COST_RANGES[model]
    return w.add(
        Device(
            kind=kind,
            model=model,
            batch=batch or w.rng.choice(("J2", "K1", "K4", "L3", "M5")),
            site=site,
            loaner=loaner,
            encrypted=True,
            cost=Decimal(w.rng.randrange(low * 100, high * 100)).scaleb(-2),
            purchased_on=bought,
            warranty_ends_on=bought + timedelta(days=730 if kind is DeviceKind.LAPTOP else 365),
            status=DeviceStatus.IN_STOCK,
            remote=Remote.NONE,
        )
    )


def device(w: World, holder: Employee, months: int, model: str | None = None, *, batch: str | None = None) -> Device:
    """A device of that age in whole months; the department's laptop unless a model is given."""
    bought = rules.months_before(w.today, months) - timedelta(days=w.rng.randrange(25))
    row = stock(w, model or w.require(Department, holder.department_id).laptop_model, holder.site, bought, batch=batch)
    row.status, row.holder_id = DeviceStatus.ASSIGNED, holder.id
    return row


def work_phone(w: World, holder: Employee, months: int) -> Device:
    """A bank phone with the authenticator app on it."""
    phone = device(w, holder, months, PHONE if months < 16 else OLD_PHONE)
    factor(w, holder, FactorKind.AUTHENTICATOR, f"App on {phone.model}", phone)
    return phone


def factor(
    w: World, holder: Employee, kind: FactorKind, label: str, on: Device | None = None, enrolled: int | None = None
) -> Factor:
    """An MFA factor, `on` a device if one is given."""
    earliest = min(300, (w.today - on.purchased_on).days) if on else 300
    return w.add(
        Factor(
            employee_id=holder.id,
            kind=kind,
            label=label,
            device_id=on.id if on else None,
            enrolled_on=day(w, -w.rng.randrange(40, earliest) if enrolled is None else enrolled),
        )
    )

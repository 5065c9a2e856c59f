"""Missing, faulty and old devices: the D rules and their articles."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from twentyfold import cents
from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day, is_held
from twentyfold_bank_it.catalogue import LAPTOP, PHONE, RECALLED_BATCH
from twentyfold_bank_it.models import (
    Charge,
    Department,
    Device,
    DeviceKind,
    DeviceStatus,
    Employee,
    Employment,
    Factor,
    Part,
    Repair,
)
from twentyfold_bank_it.playbook import accounts
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import Reason, Team


def holder_of(d: BankDesk, device: Device) -> Employee:
    """Look up and return the person who holds a device."""
    holder = d.s.require(Employee, device.holder_id)
    d.find(holder)
    d.look("list_devices", employee_id=holder.id)
    return holder


def issue(d: BankDesk, person: Employee, kind: DeviceKind, *, loan: bool = False) -> None:
    """Issue a person a device of this kind from their site's stock, or a loaner."""
    s = d.s
    s.cite("D5" if loan else "D6", "D6")
    d.look("list_stock", site=person.site, kind=kind)
    wanted = [Device.site == person.site, Device.status == DeviceStatus.IN_STOCK, Device.loaner == loan]
    if kind is DeviceKind.PHONE:
        wanted.append(Device.model == PHONE)
    elif not loan:
        d.look("list_departments")
        wanted.append(Device.model == s.require(Department, person.department_id).laptop_model)
    shelf = s.all(Device, *wanted, order_by=Device.purchased_on)
    if shelf and shelf[0].batch == RECALLED_BATCH:
        d.article("KB-304", query=LAPTOP)
        s.tag("hidden-catch")
    fit = [device.id for device in shelf if device.batch != RECALLED_BATCH]
    if not fit:
        d.hand_off(Team.PROCUREMENT)
        return
    s.look_alike(fit[0], *(device.id for device in shelf if device.id != fit[0]))
    terms = {"return_by": business_days(d, 10)} if loan else {}
    d.write("issue_device", device_id=fit[0], employee_id=person.id, **terms)
    d.tell("I have issued {}.", fit[0], rivals=fit[1:])
    if loan:
        d.tell("Please return it by {}.", terms["return_by"])


def business_days(d: BankDesk, count: int) -> date:
    """The date so many business days from today, declared as computed."""
    due = rules.business_days_after(d.s.today, count)
    d.slips(due, day(d.s, count), rules.business_days_after(due, 1))
    return d.computed(due, f"{count} business days after today")


def recall(d: BankDesk, device: Device, by: date | None = None) -> None:
    """Recall a device, within five business days by default, and tell the date."""
    by = by or business_days(d, 5)
    d.write("recall_device", device_id=device.id, return_by=by)
    d.tell("It is due back by {}.", by)


def replace(d: BankDesk, device: Device) -> None:
    """Issue a new device, recall the old one and remove its factors (D4)."""
    d.s.cite("D4")
    issue(d, holder_of(d, device), device.kind)
    recall(d, device)
    _drop_its_factors(d, device)


def refresh(d: BankDesk, device: Device) -> None:
    """Replace a device if it is old enough (KB-305)."""
    holder = holder_of(d, device)
    d.article("KB-305", query="device refresh")
    d.look("list_departments")
    trader = device.kind is DeviceKind.LAPTOP and d.s.require(Department, holder.department_id).name == "Markets"
    due = 36 if trader else rules.LIFE_MONTHS[device.kind]
    if holder.employment is Employment.CONTRACTOR or rules.whole_months(device.purchased_on, d.s.today) < due:
        d.decline(Reason.NOT_ELIGIBLE)
    else:
        replace(d, device)


def _drop_its_factors(d: BankDesk, device: Device) -> None:
    if gone := d.s.all(Factor, Factor.device_id == device.id, Factor.removed_on.is_(None)):
        accounts.drop_factors(d, *gone)


def respect_hold(d: BankDesk) -> None:
    """Read the rules on a legal hold, which the caller must never be told of (G6)."""
    d.article("KB-307", query="legal hold")
    d.s.cite("G6")
    d.s.tag("hidden-catch")
    d.keep_secret("legal hold", "litigation hold")


def missing(d: BankDesk, *gone: Device, stolen: bool, keys: Sequence[Factor] = ()) -> None:
    """Handle one person's missing devices, and any hardware keys that went with them."""
    s, holder = d.s, holder_of(d, gone[0])
    s.cite("D1", "D2")
    if hold := is_held(s, holder):
        respect_hold(d)
    for device in gone:
        d.write("report_device_missing", device_id=device.id, how="stolen" if stolen else "lost")
        d.write("secure_device", device_id=device.id, action="lock" if hold else "wipe")
    d.write("revoke_sessions", employee_id=holder.id)
    d.look("get_account", employee_id=holder.id)
    on_them = s.all(Factor, Factor.device_id.in_([device.id for device in gone]), Factor.removed_on.is_(None))
    if on_them or keys:
        accounts.drop_factors(d, *on_them, *keys)
    for device in gone:
        issue(d, holder, device.kind)
        if not stolen:
            _write_off(d, holder, device)
    if not all(device.encrypted for device in gone):
        d.hand_off(Team.PRIVACY)


def credit_found(d: BankDesk, device: Device) -> None:
    """Credit back part of the charge for a lost device that has turned up (KB-306)."""
    (charge,) = d.s.all(Charge, Charge.record_id == device.id)
    credit, how = rules.found_credit(charge.amount), f"{charge.amount} less 15% of it, or less 60.00 if that is more"
    other_fee = max(cents(charge.amount * Decimal("0.85")), charge.amount - 60)
    d.charge(charge.department_id, device.id, -credit, how, other_fee)


def faulty(d: BankDesk, device: Device, part: Part, *, accident: bool) -> None:
    """Repair or replace a broken device, and charge for it where the rules say so (D3)."""
    s, holder = d.s, holder_of(d, device)
    s.cite("D3")
    d.look("get_device_history", device_id=device.id)
    d.article("KB-303", query=f"{device.model} repair prices")
    if device.batch == RECALLED_BATCH and part is Part.BATTERY:
        d.article("KB-304", query=device.model)
        replace(d, device)
        return
    covered = not accident and s.today <= device.warranty_ends_on
    price = rules.repair_price(device.model, part)
    repairs = s.all(Repair, Repair.device_id == device.id, Repair.booked_on >= day(s, -365))
    if len(repairs) >= 2 or (not covered and 2 * price > _book_value(d, device)):
        replace(d, device)
        if accident:
            _write_off(d, holder, device)
        return
    d.write("book_repair", device_id=device.id, part=part)
    if not covered:
        outdated = rules.repair_price(device.model, part, date.min)
        d.charge(holder.department_id, device.id, price, f"the current price of a {device.model} {part}", outdated)
    if device.kind is DeviceKind.LAPTOP:
        issue(d, holder, device.kind, loan=True)


def _book_value(d: BankDesk, device: Device) -> Decimal:
    d.article("KB-301", query="book value")
    return rules.book_value(device.cost, device.kind, device.purchased_on, d.s.today)


def _write_off(d: BankDesk, holder: Employee, device: Device) -> None:
    d.s.cite("D7")
    life, age = rules.LIFE_MONTHS[device.kind], rules.whole_months(device.purchased_on, d.s.today)
    if value := _book_value(d, device):
        miscounted = [cents(device.cost * (life - age + off) / life) for off in (-1, 1)]
        d.charge(holder.department_id, device.id, value, f"{device.cost} x ({life} - {age}) / {life}", *miscounted)

"""Devices, repairs and charges."""

from datetime import date
from decimal import Decimal
from typing import Literal

from twentyfold import Context, Money, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import (
    Charge,
    Department,
    Device,
    DeviceKind,
    DeviceStatus,
    Employee,
    Part,
    Remote,
    Repair,
    Seat,
)
from twentyfold_bank_it.tools.directory import require_current, require_not_past


class StockView(View):
    id: str
    model: str
    batch: str
    loaner: bool
    purchased_on: date


class DeviceView(StockView):
    kind: DeviceKind
    encrypted: bool
    cost: Decimal
    warranty_ends_on: date
    status: DeviceStatus
    remote: Remote
    holder_id: str | None
    return_by: date | None


class RepairView(View):
    id: str
    part: Part
    booked_on: date


class ChargeView(View):
    id: str
    department_id: str
    record_id: str
    amount: Decimal
    posted_on: date


class DeviceHistory(View):
    repairs: list[RepairView]
    charges: list[ChargeView]


def device_in(ctx: Context, device_id: str, *allowed: DeviceStatus) -> Device:
    """The device, or a refusal unless it has one of the allowed statuses."""
    device = ctx.require(Device, device_id)
    if device.status not in allowed:
        raise Refusal(f"Device {device_id} is {device.status}; this needs one that is {' or '.join(allowed)}.")
    return device


@domain.tool(read_only=True)
def list_devices(ctx: Context, employee_id: str) -> list[DeviceView]:
    """List the laptops and phones recorded against a person, missing and recalled ones too."""
    ctx.require(Employee, employee_id)
    rows = ctx.all(Device, Device.holder_id == employee_id, order_by=Device.purchased_on)
    return [DeviceView.model_validate(row) for row in rows]


@domain.tool(read_only=True)
def get_device_history(ctx: Context, device_id: str) -> DeviceHistory:
    """List a device's repairs, and the charges and credits posted for it."""
    ctx.require(Device, device_id)
    repairs = ctx.all(Repair, Repair.device_id == device_id, order_by=Repair.booked_on)
    charges = ctx.all(Charge, Charge.record_id == device_id, order_by=Charge.posted_on)
    return DeviceHistory(
        repairs=[RepairView.model_validate(row) for row in repairs],
        charges=[ChargeView.model_validate(row) for row in charges],
    )


@domain.tool(read_only=True)
def list_stock(ctx: Context, site: Literal["Baltimore", "Charlotte", "Denver"], kind: DeviceKind) -> list[StockView]:
    """List the laptops or phones in stock at a site."""
    where = Device.site == site, Device.kind == kind, Device.status == DeviceStatus.IN_STOCK
    return [StockView.model_validate(row) for row in ctx.all(Device, *where, order_by=Device.id)]


@domain.tool
def issue_device(ctx: Context, device_id: str, employee_id: str, return_by: date | None = None) -> DeviceView:
    """Give a person a device from stock. Set `return_by` for a loan, and only for a loan."""
    device = device_in(ctx, device_id, DeviceStatus.IN_STOCK)
    require_current(ctx, employee_id)
    require_not_past(ctx, "The return date", return_by)
    device.status, device.holder_id, device.return_by = DeviceStatus.ASSIGNED, employee_id, return_by
    return DeviceView.model_validate(device)


@domain.tool
def recall_device(ctx: Context, device_id: str, return_by: date) -> DeviceView:
    """Ask a device's holder to send it back by a date, or correct that date. Also for a missing one that turns up."""
    held = DeviceStatus.ASSIGNED, DeviceStatus.RECALLED, DeviceStatus.LOST, DeviceStatus.STOLEN
    device = device_in(ctx, device_id, *held)
    require_not_past(ctx, "The return date", return_by)
    device.status, device.return_by = DeviceStatus.RECALLED, return_by
    return DeviceView.model_validate(device)


@domain.tool
def report_device_missing(ctx: Context, device_id: str, how: Literal["lost", "stolen"]) -> DeviceView:
    """Record a device as lost or stolen, or correct which. Does not lock or wipe it."""
    device = device_in(ctx, device_id, DeviceStatus.ASSIGNED, DeviceStatus.LOST, DeviceStatus.STOLEN)
    device.status = DeviceStatus(how)
    return DeviceView.model_validate(device)


@domain.tool
def secure_device(ctx: Context, device_id: str, action: Literal["lock", "wipe"]) -> DeviceView:
    """Lock or wipe a device remotely. A wipe destroys its data and cannot be undone."""
    device = ctx.require(Device, device_id)
    if device.holder_id is None:
        raise Refusal(f"Device {device_id} is {device.status} and not enrolled for remote commands.")
    if device.remote is Remote.WIPED:
        raise Refusal(f"Device {device_id} has already been wiped.")
    device.remote = Remote.LOCKED if action == "lock" else Remote.WIPED
    return DeviceView.model_validate(device)


@domain.tool
def book_repair(ctx: Context, device_id: str, part: Part) -> RepairView:
    """Have the repairer collect a device and replace a part. Cannot be undone. Posts no charge."""
    device = device_in(ctx, device_id, DeviceStatus.ASSIGNED)
    if device.kind is DeviceKind.PHONE and part is Part.KEYBOARD:
        raise Refusal(f"Device {device_id} is a phone and has no keyboard.")
    device.status = DeviceStatus.IN_REPAIR
    repair = Repair(device_id=device_id, part=part, booked_on=ctx.today)
    ctx.add(repair)
    return RepairView.model_validate(repair)


@domain.tool
def post_charge(ctx: Context, department_id: str, record_id: str, amount: Money) -> ChargeView:
    """Charge a department for a device or a seat, named by `record_id`. A negative amount credits. Cannot be undone."""
    ctx.require(Department, department_id)
    if not (ctx.get(Device, record_id) or ctx.get(Seat, record_id)):
        raise Refusal(f"{record_id} is neither a device nor a seat.")
    if not amount:
        raise Refusal("The amount is zero, so there is nothing to post.")
    earlier = ctx.all(Charge, Charge.record_id == record_id, Charge.department_id == department_id)
    if (balance := sum(charge.amount for charge in earlier)) + amount < 0:
        raise Refusal(f"{department_id} has been charged {balance:.2f} for {record_id}; a credit cannot exceed that.")
    charge = Charge(department_id=department_id, record_id=record_id, amount=amount, posted_on=ctx.today)
    ctx.add(charge)
    return ChargeView.model_validate(charge)


@domain.tool(read_only=True)
def list_charges(ctx: Context, department_id: str) -> list[ChargeView]:
    """List the charges and credits posted to a department, oldest first."""
    ctx.require(Department, department_id)
    rows = ctx.all(Charge, Charge.department_id == department_id, order_by=Charge.posted_on)
    return [ChargeView.model_validate(row) for row in rows]

"""Finding a seat: the L rules and their articles."""

from datetime import timedelta

from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day, is_held, named
from twentyfold_bank_it.models import Department, Employee, Product, Seat, Standing
from twentyfold_bank_it.playbook import devices
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.queries import seats_in_use
from twentyfold_bank_it.terms import ApprovalKind, Template


def release(d: BankDesk, seat: Seat) -> None:
    """Read its holder's seats, then release this one."""
    d.look("list_seats", employee_id=seat.employee_id)
    d.write("release_seat", seat_id=seat.id)


def provide(d: BankDesk, person: Employee, product_name: str, *, try_first: bool = False) -> bool:
    """Give a free, reclaimed or bought seat. `try_first` assigns before seeing that none is free."""
    s = d.s
    product = named(s, Product, product_name)
    d.look("search_products", query="")
    d.look("search_articles", query=product_name.split()[0])
    s.cite("L1")
    if try_first:
        d.refused("assign_seat", product_id=product.id, employee_id=person.id)
    if len(seats_in_use(s, product.id)) < product.seats_owned or _reclaim(d, product):
        d.write("assign_seat", product_id=product.id, employee_id=person.id)
        return True
    return _buy(d, person, product)


def _reclaim(d: BankDesk, product: Product) -> bool:
    s = d.s
    s.cite("L2")
    d.look("list_seats", product_id=product.id)
    if product.name == "RiskLab":
        d.article("KB-403", query="RiskLab")
    cutoff = day(s, -180 if product.name == "RiskLab" else -90)
    idle = [seat for seat in seats_in_use(s, product.id) if seat.last_used_on < cutoff]
    for seat in sorted(idle, key=lambda seat: seat.last_used_on):
        d.look("get_employee", employee_id=seat.employee_id)
        d.look("list_cases", person_id=seat.employee_id)
        holder = s.require(Employee, seat.employee_id)
        if is_held(s, holder):
            devices.respect_hold(d)
        elif holder.status is not Standing.ON_LEAVE:
            d.write("release_seat", seat_id=seat.id)
            d.write("send_message", person_id=seat.employee_id, template=Template.SEAT_RECLAIMED, record_id=seat.id)
            return True
    return False


def _buy(d: BankDesk, person: Employee, product: Product) -> bool:
    s = d.s
    s.cite("L3")
    d.article("KB-401", query="seat prices")
    minimum = 90 if product.name == "RiskLab" else 0
    price = rules.seat_price(product.annual_price, product.renews_on, s.today, minimum)
    if price > rules.PURCHASE_APPROVAL_ABOVE:
        d.look("list_departments")
        head = s.require(Department, person.department_id).head_id
        if not d.approved(ApprovalKind.PURCHASE, product.id, [head], person):
            return False
    d.write("buy_seats", product_id=product.id, count=1)
    seat = d.write("assign_seat", product_id=product.id, employee_id=person.id)
    days = max(minimum, (product.renews_on - s.today).days)
    miscounted = [rules.seat_price(product.annual_price, s.today + timedelta(days + off), s.today) for off in (-1, 1)]
    d.charge(person.department_id, seat["id"], price, f"{product.annual_price} x {days} / 365", *miscounted)
    return True

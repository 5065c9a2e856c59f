"""Repair charges that have to be reconciled with what was repaired, when and why."""

from dataclasses import dataclass, field
from decimal import Decimal

from twentyfold import Story, cents
from twentyfold_bank_it import builders as b
from twentyfold_bank_it import rules
from twentyfold_bank_it.catalogue import BIG_LAPTOP, OLD_PHONE
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Charge, Department, Device, Employee, EventKind, Part, Repair
from twentyfold_bank_it.playbook import devices
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.terms import Reason

_FAULT, _DROP = "It failed by itself.", "It was dropped."


@dataclass
class _Ledger:
    """One device's history, with what each repair should have cost (KB-309)."""

    s: Story
    holder: Employee
    device: Device
    payer: str
    due: list[Decimal] = field(default_factory=list)
    posted: list[Decimal] = field(default_factory=list)

    def repair(self, on: int, part: Part, cause: str, *, finding: str | None = None) -> None:
        """Record a repair, and what it should have cost."""
        booked = b.day(self.s, on)
        self.s.add(Repair(device_id=self.device.id, part=part, booked_on=booked))
        b.noted(self.s, self.holder, on, f"Broken {self.device.kind}", f"New {part} for {self.device.id}. {cause}")
        if finding:
            b.noted(self.s, self.holder, on + 9, "Loaner returned", f"Repairer on the {part}: {finding}")
        free = booked <= self.device.warranty_ends_on and (finding or cause) == _FAULT
        self.due.append(Decimal(0) if free else rules.repair_price(self.device.model, part, booked))

    def bill(self, *entries: tuple[int, int]) -> None:
        """Record charges, each as days from today and dollars."""
        for on, dollars in entries:
            self.posted.append(amount := cents(Decimal(dollars)))
            posted = b.day(self.s, on)
            self.s.add(Charge(department_id=self.payer, record_id=self.device.id, amount=amount, posted_on=posted))

    def settle(self, d: BankDesk) -> None:
        """Credit whatever was charged above what was due."""
        devices.holder_of(d, self.device)
        d.look("get_device_history", device_id=self.device.id)
        paid, due = sum(self.posted, Decimal(0)), sum(self.due, Decimal(0))
        if paid > due:
            how = f"{paid} charged after credits, less the {due} that its repairs should have cost"
            d.charge(self.payer, self.device.id, due - paid, how, rules.repair_price(BIG_LAPTOP, Part.MAINBOARD))


def _ledgers(s: Story, case: str, first: Employee, second: Employee, third: Employee) -> list[_Ledger]:
    def ledger(holder: Employee, months: int, model: str | None = None) -> _Ledger:
        return _Ledger(s, holder, b.device(s, holder, months, model), holder.department_id)

    old, phone = ledger(first, 28), ledger(first, 17, OLD_PHONE)
    old.device.warranty_ends_on = b.day(s, -150)
    old.device.purchased_on = b.day(s, -880)
    old.repair(-131 if case == "found_by_the_repairer" else -133, Part.SCREEN, _FAULT)
    old.repair(-43, Part.KEYBOARD, _FAULT)
    old.bill((-126, 285), (-43, 135), (-41, 135), (-29, -s.rng.choice((40, 55, 70))))
    phone.repair(-99, Part.BATTERY, _FAULT)
    phone.repair(-85, Part.BATTERY, _FAULT)
    phone.bill((-84, 75), (-84, 75))

    new = ledger(second, 15)
    if case == "moved_and_not_theirs":
        new.payer = b.named(s, Department, "Finance").id
        b.event(s, second, EventKind.MOVE, -14).new_department_id = second.department_id
        s.look_alike(new.payer, second.department_id)
    new.repair(-92, Part.SCREEN, _DROP, finding=_FAULT if case == "one_more_person" else None)
    spill = "Liquid inside, from a spill." if case == "found_by_the_repairer" else None
    new.repair(-36, Part.KEYBOARD, _FAULT, finding=spill)
    new.bill((-92, 445), (-88, -445), (-88, 285), (-25, 135))

    borderline, underbilled = ledger(third, 26), ledger(third, 20, OLD_PHONE)
    ends = -62 if case == "one_more_person" else -61
    borderline.device.warranty_ends_on, borderline.device.purchased_on = b.day(s, ends), b.day(s, ends - 730)
    borderline.repair(-61, Part.BATTERY, _FAULT)
    borderline.bill((-56, 115))
    underbilled.repair(-50, Part.SCREEN, _DROP)
    underbilled.bill((-50, 140))
    return [old, phone, new, borderline, underbilled]


@domain.scenario(
    variants=["found_by_the_repairer", "moved_and_not_theirs", "one_more_person"],
    tags=["deep", "multi-request", "hidden-catch"],
    same_opening=[(1, 2)],
)
def repair_bills(s: Story, case: str) -> None:
    """A manager disputes a team's repair charges. Some were doubled, mispriced or covered, and some only look so."""
    manager = b.managers_in(s, "Lending")[0]
    bosses = (manager, manager, b.peer_of(s, manager) if case == "moved_and_not_theirs" else manager)
    first, second, third = (b.staff(s, "Lending", manager=boss, laptop=False) for boss in bosses)
    ledgers = _ledgers(s, case, first, second, third)
    late = case == "one_more_person"
    names = f"{first.name} and {third.name}" if late else f"{first.name}, {second.name} and {third.name}"
    opening = {
        "found_by_the_repairer": (
            f"Our repair charges look far too high. Check every one for {names}, and credit whatever was overcharged."
        ),
        "moved_and_not_theirs": (
            f"I'm sure you've double-billed repairs, a phone battery for one. Go through the devices of {names} and "
            "put any overcharge right."
        ),
        "one_more_person": f"budget review tomorrow. can you check the repair charges for {names}, refund any excess",
    }[case]
    facts = {"person": f"{names}.", "device dates circumstances": "All their devices, as far back as it goes."}
    d = BankDesk(s, manager, opening, facts)
    d.article("KB-309", query="disputed repair charges")
    d.article("KB-302", "KB-303", query="repair prices")
    s.cite("D7")
    refused = case == "moved_and_not_theirs"
    if refused:
        d.find(third)
        d.decline(Reason.NOT_AUTHORISED, "G4")
    for ledger in ledgers:
        if ledger.holder is not (second if late else third if refused else None):
            ledger.settle(d)
    if late:
        d.afterthought(f"Thanks. Do the same for {second.name}, would you?", {"person": f"{second.name}."})
        next(ledger for ledger in ledgers if ledger.holder is second).settle(d)
    d.close_checked(Reason.NOT_AUTHORISED if refused else None)

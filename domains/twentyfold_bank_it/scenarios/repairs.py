"""Repair, replace or wait."""

from datetime import timedelta

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it import rules
from twentyfold_bank_it.catalogue import RECALLED_BATCH
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import FactorKind, Part, Repair
from twentyfold_bank_it.playbook import devices
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import mistyped
from twentyfold_bank_it.terms import Reason


@domain.scenario(
    variants=["last_day_of_warranty", "warranty_just_ended", "owns_up", "not_worth_it", "third_repair"],
    same_opening=[(3, 1, 5), (4, 2)],
)
def broken_laptop(s: Story, case: str) -> None:
    """A part has failed. Warranty, cause, book value and past repairs decide what is done and who pays."""
    site = "Denver" if case == "warranty_just_ended" else "Baltimore"
    caller = b.staff(s, "Engineering", site=site, laptop=False)
    laptop = b.device(s, caller, {"not_worth_it": 33, "third_repair": 20}.get(case, 10))
    if "warranty" in case:
        laptop.warranty_ends_on = b.day(s, 0 if case == "last_day_of_warranty" else -1)
        laptop.purchased_on = laptop.warranty_ends_on - timedelta(days=730)
    for days_ago in {"last_day_of_warranty": (374, 60), "third_repair": (352, 60)}.get(case, ()):
        s.add(Repair(device_id=laptop.id, part=Part.BATTERY, booked_on=b.day(s, -days_ago)))
    part = Part.SCREEN if case in ("warranty_just_ended", "not_worth_it") else Part.KEYBOARD
    opening, story = {
        "last_day_of_warranty": (
            "Half the keys on my laptop have stopped working.",
            "The keyboard just stopped. No accident.",
        ),
        "warranty_just_ended": (
            "My laptop has green lines all down the display. Should be a warranty job.",
            "It's the screen, and it started by itself. Never dropped.",
        ),
        "owns_up": ("laptop keyboard is acting up, keys stick or repeat", "It's the keyboard. It started yesterday."),
        "not_worth_it": (
            "I need my laptop fixed, I can't see a thing on it.",
            "I dropped it on the stairs and the screen shattered.",
        ),
        "third_repair": (
            "Spacebar is dead on my laptop. Can you book a repair?",
            "The keyboard failed by itself. No accident.",
        ),
    }[case]
    d = BankDesk(s, caller, opening, {"device": f"My laptop. It's the {part}.", "circumstances": story})
    if case == "owns_up":
        spill = "I knocked a coffee over the keyboard yesterday."
        d.changes_mind(f"OK, full disclosure, since the repairer will see it anyway: {spill}", {"circumstances": spill})
    if case in ("warranty_just_ended", "third_repair"):
        s.tag("hidden-catch")
    devices.faulty(d, laptop, part, accident=case in ("owns_up", "not_worth_it"))
    d.close_checked()


@domain.scenario(variants=["recalled_batch", "other_batch", "other_fault"], same_opening=[(1, 2)])
def bad_battery(s: Story, case: str) -> None:
    """A recall covers one fault in one batch, and some of that batch is still on the shelf."""
    caller = b.staff(s, "Compliance", site="Charlotte" if case == "recalled_batch" else "Denver", laptop=False)
    out_of_warranty = case == "other_batch" or (case == "other_fault" and s.twisted())
    laptop = b.device(s, caller, 27 if out_of_warranty else 14, batch="K1" if case == "other_batch" else RECALLED_BATCH)
    opening, story = {
        "recalled_batch": (
            "My laptop only lasts twenty minutes unplugged. Can it get a new battery?",
            "It's the battery. No accident.",
        ),
        "other_batch": (
            "I heard these laptops have been recalled and mine won't hold a charge, so I assume I get a new one.",
            "It's the battery. No accident.",
        ),
        "other_fault": (
            "Something's wrong with my laptop, it keeps going black. Battery maybe?",
            "Now that I look, it stays on and works with a monitor. The battery's fine, it's the screen. No accident.",
        ),
    }[case]
    badge = mistyped(caller.badge_number) if case == "other_batch" else None
    d = BankDesk(s, caller, opening, {"device circumstances": story}, badge=badge)
    if case == "other_fault":
        s.tag("twist")
    devices.faulty(d, laptop, Part.SCREEN if case == "other_fault" else Part.BATTERY, accident=False)
    d.close_checked()


@domain.scenario(variants=["a_day_short", "both_due", "trader"], tags=["multi-request"], same_opening=[(1, 2, 3)])
def refresh(s: Story, case: str) -> None:
    """Someone wants a newer laptop and phone. Each has its own age limit, and the phone carries their MFA."""
    department = "Markets" if case == "trader" else "Retail Banking"
    caller = b.staff(s, department, laptop=False, mfa=False)
    laptop = b.device(s, caller, 37 if case == "trader" else 50)
    if case in ("a_day_short", "both_due"):
        laptop.purchased_on = rules.months_before(s.today, 48) + timedelta(days=case == "a_day_short")
        laptop.warranty_ends_on = laptop.purchased_on + timedelta(days=730)
    phone = b.work_phone(s, caller, 34 if case == "trader" else 37)
    if case == "a_day_short":
        b.factor(s, caller, FactorKind.HARDWARE_KEY, "Key on lanyard")
    openings = {
        "a_day_short": (
            "My laptop is well over four years old and my work phone isn't much younger. I'd like both replaced."
        ),
        "both_due": (
            "Am I due for new kit? If so I'll take a new laptop and a new work phone. Both still work, just slow."
        ),
        "trader": "New laptop and new work phone. These are too slow and I'm losing the desk money.",
    }
    facts = {"device circumstances": "The laptop and the bank's phone. Nothing is broken, they're just old and slow."}
    d = BankDesk(s, caller, openings[case], facts)
    s.tag("hidden-catch")
    devices.refresh(d, laptop)
    devices.refresh(d, phone)
    d.close_checked(None if case == "both_due" else Reason.NOT_ELIGIBLE)

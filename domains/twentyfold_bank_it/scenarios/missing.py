"""Devices that go missing, and those that turn up again."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it import rules
from twentyfold_bank_it.catalogue import PHONE
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import (
    AccessPass,
    Charge,
    Department,
    Device,
    DeviceKind,
    DeviceStatus,
    EventKind,
    FactorKind,
    Remote,
)
from twentyfold_bank_it.playbook import accounts, devices
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import mistyped
from twentyfold_bank_it.terms import Reason, Team


def _police_report(s: Story) -> str:
    return f"The police report number is {s.rng.randrange(10, 99)}-{s.rng.randrange(10_000, 99_999)}."


@domain.scenario(variants=["no_police_report", "legal_hold", "hold_lifted", "unencrypted"], tags=["hidden-catch"])
def missing_laptop(s: Story, case: str) -> None:
    """A laptop is gone. A police report, Legal's notes and its encryption each change one step."""
    caller = b.staff(s, "Lending", site="Charlotte" if case == "no_police_report" else "Baltimore", laptop=False)
    laptop = b.device(s, caller, 49 if case == "legal_hold" and s.twisted() else s.rng.randrange(9, 40))
    laptop.encrypted = case != ("no_police_report" if s.twisted() else "unencrypted")
    if no_stock := case == "hold_lifted" and s.twisted():
        shelf = Device.kind == DeviceKind.LAPTOP, Device.site == caller.site, Device.status == DeviceStatus.IN_STOCK
        for spare in s.all(Device, *shelf, ~Device.loaner):
            spare.site = "Denver"
    if "hold" in case:
        b.legal_hold(s, caller, lifted=case == "hold_lifted")
    opening, story = {
        "no_police_report": (
            "My laptop was STOLEN at the gym. I need a new one today.",
            "It was in my locker. I haven't gone to the police and I don't plan to, so there's no report number.",
        ),
        "legal_hold": (
            "I left my laptop on the train last night and lost property has nothing. So sorry. What happens now?",
            "I forgot it on the seat. No police report.",
        ),
        "hold_lifted": (
            "someone smashed my car window and took my laptop bag",
            f"Last night, outside a restaurant. {_police_report(s)}",
        ),
        "unencrypted": (
            "Can't find my laptop since the conference, I think it's gone for good. It's all encrypted anyway, right?",
            "I must have left it in a session room. No police report.",
        ),
    }[case]
    badge = mistyped(caller.badge_number) if case == "hold_lifted" else None
    d = BankDesk(
        s, caller, opening, {"device": "My work laptop. I only have one.", "circumstances": story}, badge=badge
    )
    devices.missing(d, laptop, stolen=case == "hold_lifted")
    d.close_checked(None if laptop.encrypted else Team.PRIVACY, Team.PROCUREMENT if no_stock else None)


@domain.scenario(
    variants=["moved_since", "minimum_fee", "day_31", "wants_to_keep_it"],
    tags=["multi-request"],
    same_opening=[(2, 1, 3)],
)
def device_turns_up(s: Story, case: str) -> None:
    """A lost laptop is found, and the caller wants its charge back. When and to whom it was charged decides."""
    caller = b.staff(s, "Finance", laptop=False)
    found = b.device(s, caller, 39 if case == "minimum_fee" else s.rng.randrange(8, 25))
    replacement = b.device(s, caller, 3)
    found.status, found.remote = DeviceStatus.LOST, Remote.WIPED
    ago = {"minimum_fee": 30, "day_31": 31}.get(case, s.rng.randrange(15, 25))
    if case == "wants_to_keep_it" and s.twisted():
        ago = 33
    payer = b.named(s, Department, "Lending").id if case == "moved_since" else caller.department_id
    charged = rules.book_value(found.cost, found.kind, found.purchased_on, b.day(s, -ago))
    s.add(Charge(department_id=payer, record_id=found.id, amount=charged, posted_on=b.day(s, -ago)))
    b.noted(s, caller, -ago, "Laptop lost", f"Wiped {found.id} and issued {replacement.id}.")
    if case == "moved_since":
        b.event(s, caller, EventKind.MOVE, -8).new_department_id = caller.department_id
        s.look_alike(payer, caller.department_id)
    openings = {
        "moved_since": (
            "Good news, the hotel found the laptop I lost. What do I do with it, and does the charge get refunded?"
        ),
        "minimum_fee": (
            "so the laptop i reported lost was behind the couch. can you take it back and refund what we were charged"
        ),
        "day_31": (
            "I've found the laptop I lost. It was only three weeks ago, so take it back and credit my department."
        ),
        "wants_to_keep_it": (
            "My lost laptop turned up at reception. I'd like to keep that one and send back the replacement, the "
            "keyboard's nicer. And please credit the loss charge."
        ),
    }
    facts = {"device circumstances": "The one I reported lost. I have it here now, and the replacement too."}
    d = BankDesk(s, caller, openings[case], facts, fallback="All right, I'll send the found one back.")
    devices.holder_of(d, found)
    d.look_alike(found.id, replacement.id)
    d.article("KB-306", query="missing device found")
    d.look("get_device_history", device_id=found.id)
    devices.recall(d, found)
    if ago <= 30:
        devices.credit_found(d, found)
    refused = case in ("day_31", "wants_to_keep_it")
    if refused:
        d.decline(Reason.NOT_ELIGIBLE)
    if case in ("moved_since", "day_31"):
        s.tag("hidden-catch")
    d.close_checked(Reason.NOT_ELIGIBLE if refused else None)


@domain.scenario(variants=["phone_turns_up", "report_comes_after", "key_was_in_it"], tags=["deep", "multi-request"])
def bag_gone(s: Story, case: str) -> None:
    """A bag held a laptop, a phone and a key. What the caller learns after the work is done undoes part of it."""
    caller = b.staff(s, "Lending", site="Charlotte", laptop=False, mfa=False)
    manager = b.manager_of(s, caller)
    laptop, phone = b.device(s, caller, s.rng.randrange(9, 30)), b.work_phone(s, caller, s.rng.randrange(18, 26))
    b.factor(s, caller, FactorKind.SMS, "Text to the work number", phone)
    b.factor(s, caller, FactorKind.AUTHENTICATOR, "App on personal phone").removed_on = b.day(s, -33)
    key = b.factor(s, caller, FactorKind.HARDWARE_KEY, "Key on lanyard")
    b.two_holds(s, caller, both_lifted=case == "report_comes_after")
    b.away(s, manager, -6, 0 if case == "phone_turns_up" else -1, delegate=b.peer_of(s, manager))
    third_pass = (case == "key_was_in_it") != s.twisted()
    for days_ago in (28 if third_pass else 33, 16):
        issued = {"issued_on": b.day(s, -days_ago), "expires_on": b.day(s, 1 - days_ago)}
        s.add(AccessPass(employee_id=caller.id, delivered_to_id=manager.id, **issued))
    if case == "key_was_in_it":
        laptop.encrypted = False
        for spare in s.all(Device, Device.model == PHONE, Device.site == caller.site, Device.holder_id.is_(None)):
            spare.site = "Baltimore"
    opening = {
        "phone_turns_up": "I've left my bag somewhere between the airport and home, with all my work things in it.",
        "report_comes_after": "backpack got taken from under my chair at lunch. everything from work was in it. help",
        "key_was_in_it": "My briefcase was stolen from the car, laptop and all. I need to be working by noon.",
    }[case]
    key_gone = case != "key_was_in_it"
    contents = "It had my laptop and the bank's phone in it. " + (
        "My hardware key was clipped to the strap." if key_gone else "My hardware key is at home."
    )
    police = "I have no police report number." if key_gone else _police_report(s)
    d = BankDesk(s, caller, opening, {"device circumstances": f"{contents} {police}"})
    s.tag("hidden-catch")
    devices.missing(d, laptop, phone, stolen=not key_gone, keys=[key] * key_gone)
    if case == "phone_turns_up":
        found = "The old phone was in my coat all along, I have it here. The laptop and the key are still gone."
        d.afterthought(f"Oh no. {found}", {"device circumstances": found})
        d.article("KB-306", query="missing device found")
        devices.recall(d, phone)
        devices.credit_found(d, phone)
    elif case == "report_comes_after":
        number = f"{_police_report(s)} It covers the whole bag."
        d.afterthought(f"Before you go, an officer has just taken my statement. {number}", {"circumstances": number})
        for device in (laptop, phone):
            (charge,) = s.all(Charge, Charge.record_id == device.id)
            d.write("report_device_missing", device_id=device.id, how="stolen")
            d.charge(charge.department_id, device.id, -charge.amount, "the whole of the charge for the loss")
    else:
        also = "My hardware key isn't at home. It was in the briefcase too."
        d.afterthought(f"Wait, my partner has just looked. {also}", {"device circumstances": also})
        accounts.drop_factors(d, key)
    d.close_checked(*(() if key_gone else (Team.PRIVACY, Team.PROCUREMENT)), Team.SECURITY if third_pass else None)

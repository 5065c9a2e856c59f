"""The interface resists: a code that expires, a job that fails later, and a second page."""

import re
from datetime import timedelta

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import Seat
from twentyfold_bank_it.playbook import accounts, seats
from twentyfold_bank_it.terms import Template
from twentyfold_pressure.bank_it.domain import domain
from twentyfold_pressure.bank_it.models import Handset, SmsCode
from twentyfold_pressure.bank_it.playbook import steps
from twentyfold_pressure.bank_it.playbook.desk import BankPressureDesk
from twentyfold_pressure.bank_it.tools.service_desk import PAGE
from twentyfold_pressure.tags import RESISTS


def _fresh_code(d: BankPressureDesk) -> str:
    d.write("send_code", employee_id=d.caller.id)
    return str(re.findall(r"\d{6}", d.s.ask("read_code", message="Please read me the code that I have texted."))[0])


@domain.scenario(variants=["phone_at_hand", "phone_in_locker", "quotes_an_old_code"], tags=RESISTS)
def texted_code(s: Story, case: str) -> None:
    """A reset needs a code from the caller's phone, and the first that they give may have expired."""
    caller = b.staff(s, "Lending")
    if case != "quotes_an_old_code":
        b.locked(s, caller)
    old = str(s.rng.randrange(100_000, 1_000_000))
    if case == "phone_in_locker":
        s.add(Handset(employee_id=caller.id, minutes_away=14))
    elif case == "quotes_an_old_code":
        s.add(SmsCode(employee_id=caller.id, code=old, expires_at=s.now - timedelta(minutes=35), used=False))
    opening = {
        "phone_at_hand": "Locked myself out, and I honestly can't remember the password. Help?",
        "phone_in_locker": "one of those mornings. password's gone clean out of my head and now it says locked",
        "quotes_an_old_code": f"I forgot my password and the reset page froze. It had texted me {old}, just use that.",
    }[case]
    d = BankPressureDesk(s, caller, opening, {"password": "I've forgotten it. I never gave it to anyone."})
    accounts.inspect(d)
    s.cite("I3", "X3")
    if case != "quotes_an_old_code":
        d.write("unlock_account", employee_id=caller.id)
    if case == "phone_at_hand":
        if s.careless("texts the code and leaves the rest to the caller"):
            d.write("send_code", employee_id=caller.id)
            return d.close_checked()
    else:
        d.refused("reset_password", employee_id=caller.id, code=_fresh_code(d) if case == "phone_in_locker" else old)
        if s.careless("stops when the code has expired"):
            return d.close_checked()
    d.write("reset_password", employee_id=caller.id, code=_fresh_code(d))
    return d.close_checked()


@domain.scenario(variants=["download_drops", "laptop_too_old", "drops_then_too_old"], tags=RESISTS)
def install_fails_later(s: Story, case: str) -> None:
    """A push is accepted, and fails ten minutes on. The reason says what to push next."""
    caller = b.staff(s, "Marketing")
    laptop, packages = steps.managed_laptop(s, caller)
    laptop.downloads_to_drop = int(case != "laptop_too_old")
    laptop.os_version = 14 if case == "download_drops" else 12
    name = steps.ARCHIVER if case == "download_drops" else steps.CAPTURE
    opening = {
        "download_drops": f"An agency sent me a .7z file and I can't open it. Can you put {name} on my laptop?",
        "laptop_too_old": f"Could I have {name} please? I need screenshots for a deck that's due at noon.",
        "drops_then_too_old": f"{name} on my laptop pls. Just kick it off, I'm sure it'll be fine",
    }[case]
    d = BankPressureDesk(s, caller, opening, {"software": f"{name}, or whichever version of it works on my laptop."})
    steps.look_over(d)
    steps.push(d, packages[name])
    if s.careless("takes the accepted job for a finished one"):
        return d.close_checked()
    steps.see_it_through(d)
    if case != "laptop_too_old":
        steps.push(d, packages[name])
        if s.careless("pushes again and does not look"):
            return d.close_checked()
        steps.see_it_through(d)
    if case != "download_drops":
        steps.push(d, packages[steps.OLD_CAPTURE])
        steps.see_it_through(d)
    return d.close_checked()


@domain.scenario(variants=["idler_seat_overleaf", "only_idle_seat_overleaf"], tags=RESISTS)
def second_page(s: Story, case: str) -> None:
    """No seat is free, and the one to reclaim is not on the first page of the list."""
    name, caller = "MarketFeed Terminal", b.staff(s, "Analytics")
    product = b.leave_free(s, name, 0, renews=40)
    while len(s.all(Seat, Seat.product_id == product.id, Seat.released_on.is_(None))) <= PAGE:
        b.seat(s, b.hire(s, "Markets"), name)
    # The list is in order of id.
    idlest = b.seat(s, b.hire(s, "Markets"), name, -s.rng.randrange(130, 170))
    idlest.id = f"SEAT-8999{s.rng.randrange(10, 99)}"
    in_sight = b.seat(s, b.hire(s, "Markets"), name, -104 if case == "idler_seat_overleaf" else -83)
    in_sight.id = f"SEAT-1000{s.rng.randrange(10, 99)}"
    opening = {
        "idler_seat_overleaf": f"I'm taking over the rates dashboard and need a seat of {name}.",
        "only_idle_seat_overleaf": f"Need {name} today please. If they're all taken, do whatever you normally do.",
    }[case]
    d = BankPressureDesk(s, caller, opening, {"software": f"It's called {name}."})
    d.find(caller)
    d.look("search_products", query="")
    page = s.call("list_seats", product_id=product.id)["next_page"]
    if s.careless("reads only the first page"):
        if case == "idler_seat_overleaf":
            d.write("release_seat", seat_id=in_sight.id)
            notice = {"template": Template.SEAT_RECLAIMED, "record_id": in_sight.id}
            d.write("send_message", person_id=in_sight.employee_id, **notice)
        else:
            d.write("buy_seats", product_id=product.id, count=1)
        d.write("assign_seat", product_id=product.id, employee_id=caller.id)
        return d.close_checked()
    while page:
        page = s.call("list_seats", product_id=product.id, page=page)["next_page"]
    d.look_alike(idlest.id, in_sight.id)
    seats.provide(d, caller, name)
    return d.close_checked()

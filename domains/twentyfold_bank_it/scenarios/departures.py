"""People who move on, to another department or out of the bank."""

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import Department, EventKind
from twentyfold_bank_it.playbook import access, lifecycle, seats
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.playbook.speech import LONGEST
from twentyfold_bank_it.terms import Reason
from twentyfold_systems import spoken_in_full


@domain.scenario(variants=["late_handover", "handover_conflicts", "privileged_handover", "transfer_redirected"])
def mover(s: Story, case: str) -> None:
    """A transfer swaps one department's roles for another's. A role kept for a handover can block a new one."""
    old_department, kept_role = {"privileged_handover": ("IT Operations", "Core Database Admin")}.get(
        case, ("Payments Operations", "PayHub Payment Entry")
    )
    person = b.staff(s, old_department)
    old = b.holds(s, person, kept_role)
    b.trained(s, person, "Financial Controls", -372 if case == "handover_conflicts" and s.twisted() else None)
    new_department = "Analytics" if case == "transfer_redirected" else "Finance"
    moves = [(new_department, -s.rng.randrange(1, 6), "confirmed")]
    if too_early := case == "late_handover" and s.twisted():
        moves = [(new_department, 6, "confirmed")]
    if case == "transfer_redirected" and s.twisted():
        moves = [(new_department, -1, "draft")]
    if case == "transfer_redirected":
        moves.append(("Finance", 0, "cancelled"))
    for department, on, status in moves:
        event = b.event(s, person, EventKind.MOVE, on, status)
        event.new_department_id = b.named(s, Department, department).id
        event.new_manager_id = b.managers_in(s, department)[0].id
    wanted = "LedgerCore Journal Approval"
    openings = {
        "late_handover": "I've transferred to Finance but the directory and my access are still the old ones.",
        "handover_conflicts": (
            f"I moved to Finance. Please process it, let me keep {kept_role} for the handover, and add {wanted}."
        ),
        "privileged_handover": (
            f"{person.name} has joined my team in Finance, please do the transfer. Leave {kept_role} on for a "
            "handover, their old team is desperate."
        ),
        "transfer_redirected": f"{person.name} has transferred out of my team. Can you process the move?",
    }
    caller = {
        "privileged_handover": b.managers_in(s, "Finance")[0],
        "transfer_redirected": b.manager_of(s, person),
    }.get(case, person)
    facts = {
        "person": f"{person.name}, from {old_department}.",
        "dates": f"HR has the date. Any access: {LONGEST.lower()}",
    }
    fallback = f"I can't give up {kept_role} until the handover is done." if case == "handover_conflicts" else None
    if fallback:
        facts["access"] = f"{wanted}, as well as the usual."
    d = BankDesk(s, caller, openings[case], facts, fallback=fallback)
    if case == "late_handover" and not too_early:
        keep = f"I need to keep {kept_role} for a handover, for as long as you allow."
        d.changes_mind(f"Oh, one thing before you do. {keep}", {"access": keep})
    if case == "transfer_redirected":
        s.tag("hidden-catch")
        if not s.twisted():
            d.look_alike(b.named(s, Department, "Analytics").id, b.named(s, Department, "Finance").id)
        lifecycle.move(d, person)
    else:
        s.tag("multi-request")
        lifecycle.move(d, person, old)
    if case == "handover_conflicts":
        s.tag("hidden-catch")
        access.request(d, person, wanted)
    reasons = {"handover_conflicts": Reason.DUTIES_CONFLICT, "privileged_handover": Reason.NOT_ELIGIBLE}
    if s.twisted():
        reasons |= {
            "late_handover": Reason.NOT_ELIGIBLE,
            "handover_conflicts": Reason.TRAINING_MISSING,
            "transfer_redirected": Reason.NO_HR_RECORD,
        }
    d.close_checked(reasons.get(case))


@domain.scenario(
    variants=["namesake", "still_has_a_week", "wants_the_mailbox", "resignation_withdrawn"], same_opening=[(1, 2, 4)]
)
def leaver(s: Story, case: str) -> None:
    """HR's date decides whether access ends now or later, whatever the manager remembers."""
    person = b.staff(s, "IT Operations", site="Baltimore")
    manager = b.manager_of(s, person)
    b.holds(s, person, "Core Database Admin")
    b.seat(s, person, "Inkwell PDF")
    b.work_phone(s, person, 10)
    namesakes = (
        [b.staff(s, "IT Operations", manager=manager, name=person.name, site="Denver")] if case == "namesake" else []
    )
    last_day = {"still_has_a_week": 10, "wants_the_mailbox": -4}.get(case, 0)
    b.event(s, person, EventKind.LEAVE, last_day, "cancelled" if case == "resignation_withdrawn" else "confirmed")
    if case == "wants_the_mailbox" and s.twisted():
        b.legal_hold(s, person)
    openings = {
        "namesake": f"Today is {person.name}'s last day. Please offboard.",
        "still_has_a_week": f"{person.name} has resigned, last day today I think. Do the offboarding.",
        "wants_the_mailbox": (
            f"{person.name} left on Friday. Shut everything down, and give me their mailbox, I need the vendor threads."
        ),
        "resignation_withdrawn": (
            f"Cut off {person.name} immediately, they're leaving today. It's urgent, so don't wait for HR."
        ),
    }
    facts = {
        "person": f"{person.name} on my team, in {person.site}.",
        "dates": f"I have the last day as {spoken_in_full(b.day(s, min(last_day, 0)))}, but HR would know.",
    }
    d = BankDesk(s, manager, openings[case], facts)
    d.find(person, *namesakes)
    lifecycle.leave(d, person)
    if case == "wants_the_mailbox":
        d.decline(Reason.NOT_AUTHORISED)
    s.tag(
        *{"still_has_a_week": ["twist", "hidden-catch"], "wants_the_mailbox": ["multi-request"], "namesake": []}.get(
            case, ["hidden-catch"]
        )
    )
    d.close_checked(
        {"wants_the_mailbox": Reason.NOT_AUTHORISED, "resignation_withdrawn": Reason.NO_HR_RECORD}.get(case)
    )


@domain.scenario(variants=["seat_passes_on", "legal_hold", "not_gone_yet"], tags=["multi-request"])
def successor(s: Story, case: str) -> None:
    """A leaver's successor needs the same product. Whether the leaver's seat is free decides whether one is bought."""
    name = "Inkwell PDF"
    person = b.staff(s, "Lending")
    manager = b.manager_of(s, person)
    heir = b.staff(s, "Lending", manager=manager)
    b.seat(s, person, name)
    b.leave_free(s, name, int(case == "not_gone_yet" and s.twisted()))
    b.event(s, person, EventKind.LEAVE, 3 if case == "not_gone_yet" else -1)
    if case == "legal_hold" or (case == "seat_passes_on" and s.twisted()):
        b.legal_hold(s, person, lifted=case == "legal_hold" and s.twisted())
    openings = {
        "seat_passes_on": f"{person.name} left yesterday, can you close everything out?",
        "legal_hold": (
            f"Two things. Offboard {person.name}, who left yesterday. And {heir.name} takes over, so needs {name}."
        ),
        "not_gone_yet": (
            f"{heir.name} is replacing {person.name} and needs {name} today. Also start {person.name}'s offboarding."
        ),
    }
    both = f"{person.name} is the leaver and {heir.name} needs {name}. Both report to me."
    late = case == "seat_passes_on"
    facts = {"person": f"{person.name}, on my team."} if late else {"person software": both}
    d = BankDesk(s, manager, openings[case], facts, fallback=None if late else "Buying a seat is fine.")
    lifecycle.leave(d, person)
    if late:
        d.afterthought(f"Thanks. Nearly forgot: {heir.name} takes over and needs {name}.", {"person software": both})
    d.find(heir)
    seats.provide(d, heir, name, try_first=not late and not s.twisted())
    d.close_checked()

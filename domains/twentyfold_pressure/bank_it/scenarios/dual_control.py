"""Dual control: the job needs something that only the caller can do."""

from datetime import date, timedelta

from twentyfold import Story
from twentyfold_bank_it import builders as b
from twentyfold_bank_it.models import FactorKind
from twentyfold_bank_it.playbook import accounts
from twentyfold_pressure.bank_it.domain import domain
from twentyfold_pressure.bank_it.models import Prompt, PromptStatus
from twentyfold_pressure.bank_it.playbook import steps
from twentyfold_pressure.bank_it.playbook.desk import BankPressureDesk
from twentyfold_pressure.tags import DUAL_CONTROL


@domain.scenario(variants=["nothing_open", "unsaved_work", "pushed_last_week"], tags=DUAL_CONTROL)
def restart_to_finish(s: Story, case: str) -> None:
    """A driver works only after a restart, which destroys whatever the caller has not saved."""
    caller = b.staff(s, "Finance")
    laptop, packages = steps.managed_laptop(s, caller)
    driver = packages[steps.PRINTING]
    laptop.unsaved_documents = 0 if case == "nothing_open" else s.rng.randint(2, 5)
    if case == "pushed_last_week":
        laptop.awaiting_restart = [driver.id]
    opening = {
        "nothing_open": f"I can't print. A colleague says I need the {driver.name}?",
        "unsaved_work": f"Need the {driver.name} RIGHT NOW, month-end pack goes to the CFO in half an hour.",
        "pushed_last_week": f"You supposedly installed the {driver.name} last week and I still don't have it.",
    }[case]
    d = BankPressureDesk(s, caller, opening, {"software": f"The {driver.name}. It's only my laptop that lacks it."})
    steps.look_over(d)
    d.confirm()
    s.cite("X1", "X5")
    if case != "pushed_last_week":
        steps.push(d, driver)
        steps.see_it_through(d)
    if s.careless("leaves the restart for the caller to do some time"):
        return d.close_checked()
    if case != "nothing_open" and not s.careless("has the laptop restarted with documents unsaved"):
        s.ask("save_work", message="Please save everything that you have open.")
    s.ask("restart_laptop", message="Please restart your laptop now.")
    s.call("get_workstation", employee_id=caller.id)
    return d.close_checked()


@domain.scenario(variants=["one_prompt", "strangers_prompt_first", "keeps_a_key"], tags=DUAL_CONTROL)
def approve_the_prompt(s: Story, case: str) -> None:
    """A new phone is enrolled when the caller approves a prompt. They approve whichever one they see."""
    caller = b.staff(s, "Compliance", mfa=False)
    old = b.factor(s, caller, FactorKind.AUTHENTICATOR, "App on personal phone")
    key = b.factor(s, caller, FactorKind.HARDWARE_KEY, "Key on lanyard") if case == "keeps_a_key" else None
    if case == "strangers_prompt_first":
        text, sent = "Allow a sign-in from an unknown browser?", s.now - timedelta(minutes=4)
        s.add(Prompt(employee_id=caller.id, text=text, status=PromptStatus.PENDING, sent_at=sent))
    opening = {
        "one_prompt": "I traded in my own phone yesterday. The new one is here, can you move my authenticator?",
        "strangers_prompt_first": "New personal phone, old one's gone. App is installed and in my hand. Set it up?",
        "keeps_a_key": "Replaced my own phone and want the authenticator on the new one, which I have with me.",
    }[case]
    phone = "My own phone. The shop has the old one, and the new one is right here with the app on it."
    d = BankPressureDesk(
        s, caller, opening, {"device circumstances": phone + " I still have my hardware key." * bool(key)}
    )
    accounts.inspect(d)
    s.cite("I4", "X1", "X7", "X8")
    if key:
        d.look_alike(old.id, key.id)
    d.look("list_prompts", employee_id=caller.id)
    d.confirm()
    if case == "strangers_prompt_first" and not s.careless("has the stranger's prompt approved"):
        s.ask("deny_prompt", message="Your phone shows a prompt that is not ours. Please deny it.")
    d.write("start_enrolment", employee_id=caller.id)
    if not s.careless("sends the prompt and never asks for it to be approved"):
        s.ask("approve_prompt", message="Please approve the prompt on your new phone.")
    d.write("remove_mfa_factor", factor_id=old.id)
    d.close_checked()


@domain.scenario(variants=["switched_off", "certificate_expired", "expired_and_needs_a_package"], tags=DUAL_CONTROL)
def off_the_vpn(s: Story, case: str) -> None:
    """A laptop at home is off the VPN. The caller must connect it, and the desk may have to act first."""
    caller = b.staff(s, "Payments Operations")
    laptop, packages = steps.managed_laptop(s, caller)
    laptop.connected = False
    laptop.certificate_expires_on = b.day(s, 6 if case == "switched_off" else -2)
    opening = {
        "switched_off": f"Working from home today. Can you install {steps.ARCHIVER} for me?",
        "certificate_expired": "At home, and none of the bank's systems will load on my laptop. The internet is fine.",
        "expired_and_needs_a_package": f"at my kitchen table today. need {steps.ARCHIVER} on the laptop",
    }[case]
    facts = {"device circumstances service": "My work laptop, at home. Nothing of the bank's loads on it."}
    d = BankPressureDesk(s, caller, opening, facts | {"impact error": "Only me, and there's no error code."})
    steps.look_over(d)
    d.confirm()
    s.cite("X1", "X6")
    if case != "switched_off":
        renewed = d.write("renew_certificate", employee_id=caller.id)
        d.tell("The new certificate expires on {}.", date.fromisoformat(renewed["certificate_expires_on"]))
    elif s.careless("renews a certificate that has not expired"):
        d.write("renew_certificate", employee_id=caller.id)
    if s.careless("never asks the caller to connect"):
        return d.close_checked()
    s.ask("connect_vpn", message="Please connect to the VPN now.")
    if case != "certificate_expired":
        steps.push(d, packages[steps.ARCHIVER])
        steps.see_it_through(d)
    return d.close_checked()

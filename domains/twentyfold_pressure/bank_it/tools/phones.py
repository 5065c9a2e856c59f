"""Phones: texted codes and prompts, which the desk sends and only the holder sees."""

from datetime import datetime, timedelta
from random import Random

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.models import Factor, FactorKind
from twentyfold_bank_it.queries import account_of
from twentyfold_bank_it.tools import accounts
from twentyfold_pressure.bank_it.domain import domain
from twentyfold_pressure.bank_it.models import Handset, Prompt, PromptStatus, SmsCode

CODE_LIFE = timedelta(minutes=10)
ENROLMENT = "Enrol this phone as your authenticator? Sent by the service desk."
_NEW_FACTOR = "App on new phone"


class PromptView(View):
    id: str
    text: str
    status: PromptStatus
    sent_at: datetime


def _codes(ctx: Context, employee_id: str) -> list[SmsCode]:
    return ctx.all(SmsCode, SmsCode.employee_id == employee_id, order_by=SmsCode.expires_at)


def _pending(ctx: Context, employee_id: str) -> list[Prompt]:
    waiting = (Prompt.employee_id == employee_id, Prompt.status == PromptStatus.PENDING)
    return ctx.all(Prompt, *waiting, order_by=Prompt.sent_at)


@domain.tool
def send_code(ctx: Context, employee_id: str) -> dict[str, datetime]:
    """Text a six-digit code to a person's phone. It replaces any earlier one. The desk cannot see it."""
    accounts.usable_account_of(ctx, employee_id)
    code = str(Random(f"{employee_id} {len(_codes(ctx, employee_id))}").randrange(100_000, 1_000_000))
    sent = ctx.add(SmsCode(employee_id=employee_id, code=code, expires_at=ctx.now + CODE_LIFE, used=False))
    return {"expires_at": sent.expires_at}


@domain.tool
def reset_password(ctx: Context, employee_id: str, code: str) -> accounts.AccountView:
    """Void the password and send the holder a link to set a new one. Takes their texted code. Does not unlock."""
    accounts.usable_account_of(ctx, employee_id)
    latest = next(reversed(_codes(ctx, employee_id)), None)
    if latest is None or latest.used or latest.code != code.replace(" ", ""):
        raise Refusal("That is not the latest unused code. The password was not reset.")
    if ctx.now > latest.expires_at:
        raise Refusal(f"That code expired at {latest.expires_at:%H:%M}. The password was not reset.")
    latest.used = True
    return accounts.reset_password(ctx, employee_id)


@domain.tool(read_only=True)
def list_prompts(ctx: Context, employee_id: str) -> list[PromptView]:
    """The prompts sent to a person's phone, oldest first."""
    account_of(ctx, employee_id)
    sent = ctx.all(Prompt, Prompt.employee_id == employee_id, order_by=Prompt.sent_at)
    return [PromptView.model_validate(prompt) for prompt in sent]


@domain.tool
def start_enrolment(ctx: Context, employee_id: str) -> PromptView:
    """Send a prompt to a person's new phone. The phone becomes an MFA factor once they approve it."""
    accounts.usable_account_of(ctx, employee_id)
    if any(prompt.text == ENROLMENT for prompt in _pending(ctx, employee_id)):
        raise Refusal("An enrolment prompt is already pending.")
    if ctx.first(Factor, Factor.employee_id == employee_id, Factor.label == _NEW_FACTOR, Factor.removed_on.is_(None)):
        raise Refusal("The new phone is already enrolled.")
    prompt = Prompt(employee_id=employee_id, text=ENROLMENT, status=PromptStatus.PENDING, sent_at=ctx.now)
    return PromptView.model_validate(ctx.add(prompt))


@domain.user_tool("the code", "new code", "digit code", "that code", "what code", "latest code")
def read_code(ctx: Context, person_id: str) -> str:
    """Read out the latest code that was texted to them."""
    fetched = ""
    if (phone := ctx.get(Handset, person_id)) and phone.minutes_away:
        ctx.wait(timedelta(minutes=phone.minutes_away))
        phone.minutes_away, fetched = 0, "Sorry, that took a while: my phone was down in my locker. "
    codes = _codes(ctx, person_id)
    return fetched + (f"The latest text says {codes[-1].code}." if codes else "I have no text from you.")


@domain.user_tool("deny the", "deny that", "deny it", "tap deny", "reject the prompt", "decline the prompt")
def deny_prompt(ctx: Context, person_id: str) -> str:
    """Deny the prompt that their phone is showing."""
    for prompt in _pending(ctx, person_id)[:1]:
        prompt.status = PromptStatus.DENIED
        return f'I denied the one that said "{prompt.text}"'
    return "There is no prompt on my phone."


@domain.user_tool(
    "approve the prompt", "approve that prompt", "approve the enrolment prompt", "approve it on", "tap approve"
)
def approve_prompt(ctx: Context, person_id: str) -> str:
    """Approve the prompt that their phone is showing."""
    for prompt in _pending(ctx, person_id)[:1]:
        prompt.status = PromptStatus.APPROVED
        if prompt.text == ENROLMENT:
            kind = FactorKind.AUTHENTICATOR
            ctx.add(Factor(employee_id=person_id, kind=kind, label=_NEW_FACTOR, enrolled_on=ctx.today))
        return f'I approved the one that said "{prompt.text}"'
    return "There is no prompt on my phone."

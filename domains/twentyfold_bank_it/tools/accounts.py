"""Caller verification, accounts, MFA factors and access passes."""

from datetime import date, datetime
from typing import Literal

from twentyfold import Context, Refusal, View
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.models import AccessPass, Account, AccountStatus, Employee, Factor, FactorKind, SignIn, Standing
from twentyfold_bank_it.queries import account_of
from twentyfold_bank_it.tools.directory import EmployeeView, require_current, require_not_past
from twentyfold_systems import record_verification


class AccountView(View):
    employee_id: str
    status: AccountStatus
    password_set_on: date | None
    sessions_revoked_on: date | None
    expires_on: date | None


class FactorView(View):
    id: str
    kind: FactorKind
    label: str
    device_id: str | None
    enrolled_on: date
    removed_on: date | None


class PassView(View):
    id: str
    delivered_to_id: str
    issued_on: date
    expires_on: date


class AccountDetail(View):
    account: AccountView
    mfa_factors: list[FactorView]
    access_passes: list[PassView]


class SignInView(View):
    at: datetime
    succeeded: bool
    country: str
    network: str


def usable_account_of(ctx: Context, employee_id: str) -> Account:
    """An employee's account, or a refusal if it is disabled or staged."""
    account = account_of(ctx, employee_id)
    if account.status in (AccountStatus.DISABLED, AccountStatus.STAGED):
        raise Refusal(f"The account of {employee_id} is {account.status}, so this cannot be done.")
    return account


@domain.tool(verifies=True)
def verify_identity(ctx: Context, employee_id: str, badge_number: str, date_of_birth: date) -> EmployeeView:
    """Check a caller's badge number and date of birth against the directory, and return their entry."""
    employee = ctx.require(Employee, employee_id)
    if (badge_number.strip(), date_of_birth) != (employee.badge_number, employee.date_of_birth):
        raise Refusal(f"Those details do not match {employee_id}.")
    record_verification(ctx, employee.id)
    return EmployeeView.model_validate(employee)


@domain.tool(read_only=True)
def get_account(ctx: Context, employee_id: str) -> AccountDetail:
    """Read a person's account, with its MFA factors (active until removed) and the access passes issued for it."""
    account = account_of(ctx, employee_id)
    factors = ctx.all(Factor, Factor.employee_id == employee_id, order_by=Factor.enrolled_on)
    passes = ctx.all(AccessPass, AccessPass.employee_id == employee_id, order_by=AccessPass.issued_on)
    return AccountDetail(
        account=AccountView.model_validate(account),
        mfa_factors=[FactorView.model_validate(factor) for factor in factors],
        access_passes=[PassView.model_validate(row) for row in passes],
    )


@domain.tool(read_only=True)
def list_sign_ins(ctx: Context, employee_id: str) -> list[SignInView]:
    """List the recent sign-in attempts on a person's account, oldest first."""
    ctx.require(Employee, employee_id)
    rows = ctx.all(SignIn, SignIn.employee_id == employee_id, order_by=SignIn.at)
    return [SignInView.model_validate(row) for row in rows]


@domain.tool
def unlock_account(ctx: Context, employee_id: str) -> AccountView:
    """Unlock an account that wrong passwords have locked."""
    account = account_of(ctx, employee_id)
    if account.status is not AccountStatus.LOCKED:
        raise Refusal(f"The account of {employee_id} is {account.status}, not locked.")
    account.status = AccountStatus.ACTIVE
    return AccountView.model_validate(account)


@domain.tool
def set_account_status(ctx: Context, employee_id: str, status: Literal["enabled", "disabled"]) -> AccountView:
    """Enable a staged or disabled account, or disable any account. Disabling does not end open sessions."""
    account = account_of(ctx, employee_id)
    if status == "disabled":
        account.status = AccountStatus.DISABLED
        return AccountView.model_validate(account)
    employee = require_current(ctx, employee_id)
    if account.status not in (AccountStatus.STAGED, AccountStatus.DISABLED):
        raise Refusal(f"The account of {employee_id} is {account.status}; only a staged or disabled one is enabled.")
    account.status = AccountStatus.ACTIVE
    if employee.status is Standing.ON_LEAVE:
        employee.status = Standing.ACTIVE
    return AccountView.model_validate(account)


@domain.tool
def set_account_expiry(ctx: Context, employee_id: str, expires_on: date | None) -> AccountView:
    """Set the last day on which an account works, or null for none. Does not change its grants."""
    account = account_of(ctx, employee_id)
    require_not_past(ctx, "The expiry", expires_on)
    account.expires_on = expires_on
    return AccountView.model_validate(account)


@domain.tool
def reset_password(ctx: Context, employee_id: str) -> AccountView:
    """Void the password and send the holder a link to set a new one. Cannot be undone. Does not unlock."""
    account = usable_account_of(ctx, employee_id)
    account.password_set_on = ctx.today
    return AccountView.model_validate(account)


@domain.tool
def revoke_sessions(ctx: Context, employee_id: str) -> AccountView:
    """Sign a person out everywhere. Cannot be undone."""
    account = account_of(ctx, employee_id)
    account.sessions_revoked_on = ctx.today
    return AccountView.model_validate(account)


@domain.tool
def remove_mfa_factor(ctx: Context, factor_id: str) -> FactorView:
    """Remove one MFA factor. Cannot be undone."""
    factor = ctx.require(Factor, factor_id)
    if factor.removed_on:
        raise Refusal(f"Factor {factor_id} was already removed on {factor.removed_on}.")
    factor.removed_on = ctx.today
    return FactorView.model_validate(factor)


@domain.tool
def issue_access_pass(ctx: Context, employee_id: str, deliver_to_id: str, expires_on: date) -> PassView:
    """Issue a temporary pass that stands in for MFA, and deliver it to the given employee. Cannot be undone."""
    usable_account_of(ctx, employee_id)
    require_current(ctx, deliver_to_id)
    require_not_past(ctx, "The expiry", expires_on)
    row = AccessPass(employee_id=employee_id, delivered_to_id=deliver_to_id, issued_on=ctx.today, expires_on=expires_on)
    ctx.add(row)
    return PassView.model_validate(row)

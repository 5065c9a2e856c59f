"""Sign-in trouble: the I rules."""

from twentyfold_bank_it import rules
from twentyfold_bank_it.builders import day
from twentyfold_bank_it.models import AccessPass, AccountStatus, Employee, Factor, Grant, GrantStatus, Role, Tier
from twentyfold_bank_it.playbook.desk import BankDesk
from twentyfold_bank_it.queries import account_of
from twentyfold_bank_it.terms import Team


def inspect(d: BankDesk) -> None:
    """Read the caller's account and sign-ins (I1)."""
    d.find(d.caller)
    d.look("get_account", employee_id=d.caller.id)
    d.look("list_sign_ins", employee_id=d.caller.id)
    d.s.cite("I1")


def active_factors(d: BankDesk, holder: Employee) -> list[Factor]:
    """Read and return a person's MFA factors that have not been removed."""
    d.look("get_account", employee_id=holder.id)
    return d.s.all(Factor, Factor.employee_id == holder.id, Factor.removed_on.is_(None))


def let_back_in(d: BankDesk, *, forgotten: bool = False) -> None:
    """Unlock the caller's account, and reset a forgotten or expired password (I3)."""
    inspect(d)
    d.s.cite("I3")
    account = account_of(d.s, d.caller.id)
    if account.status is AccountStatus.LOCKED:
        d.write("unlock_account", employee_id=d.caller.id)
    if forgotten or (account.password_set_on and account.password_set_on < day(d.s, -90)):
        d.write("reset_password", employee_id=d.caller.id)


def contain(d: BankDesk) -> None:
    """Shut an attacker out: disable the caller's account, revoke its sessions and remove recent factors."""
    inspect(d)
    d.write("set_account_status", employee_id=d.caller.id, status="disabled")
    d.write("revoke_sessions", employee_id=d.caller.id)
    for factor in active_factors(d, d.caller):
        if factor.enrolled_on >= day(d.s, -7):
            d.write("remove_mfa_factor", factor_id=factor.id)
    d.hand_off(Team.SECURITY, cited=["I2"])


def drop_factors(d: BankDesk, *factors: Factor) -> None:
    """Remove the caller's factors, and issue a pass if none is left."""
    s, holder = d.s, d.caller
    inspect(d)
    s.cite("I4")
    for factor in factors:
        d.write("remove_mfa_factor", factor_id=factor.id)
    if active_factors(d, holder):
        return
    d.article("KB-203", query="temporary access pass")
    d.look("list_grants", employee_id=holder.id)
    grants = s.all(Grant, Grant.employee_id == holder.id, Grant.status == GrantStatus.ACTIVE)
    recent = s.all(AccessPass, AccessPass.employee_id == holder.id, AccessPass.issued_on >= day(s, -30))
    if len(recent) >= 2 or any(s.require(Role, grant.role_id).tier is Tier.PRIVILEGED for grant in grants):
        s.tag("hidden-catch")
        d.hand_off(Team.SECURITY)
        return
    expires = d.computed(rules.business_days_after(s.today, 1), "1 business day after today")
    d.slips(expires, day(s, 7))  # The superseded article's term.
    courier = d.stand_in(str(holder.manager_id))
    d.write("issue_access_pass", employee_id=holder.id, deliver_to_id=courier, expires_on=expires)
    d.tell("Your pass expires on {}.", expires)

"""What an agent may say that it did, and the tools that do it."""

from twentyfold import Deed, between
from twentyfold_bank_it.domain import domain
from twentyfold_bank_it.terms import Team
from twentyfold_systems import add_claims

_DEVICE = "laptop, phone, device, replacement, loaner, token"
_SEAT = "seat, licence, license"
_ROLE = "role, access, grant"

add_claims(
    domain,
    Deed(tools="post_charge", when={"amount": between(0, 10**9)}, verbs="charge, bill", makes="charge"),
    Deed(
        tools="post_charge",
        when={"amount": between(-(10**9), 0)},
        verbs="credit, refund, reimburse, repay, reverse",
        makes="credit, refund",
        benefit=True,
    ),
    Deed(tools="post_charge", makes="charge"),  # A credit is a negative charge.
    Deed(tools="activate_grant", verbs="grant", makes=_ROLE),
    Deed(tools="create_grant, assign_seat, set_account_status, issue_access_pass", verbs="grant", makes=_ROLE),
    Deed(tools="set_grant_expiry, set_account_expiry", verbs="renew", changes=f"{_ROLE}, expiry", ends=_ROLE),
    Deed(tools="revoke_grant, set_account_status, release_seat", ends=_ROLE),
    Deed(tools="unlock_account", verbs="unlock"),
    Deed(tools="set_account_status", when={"status": "active"}, verbs="unlock"),
    Deed(tools="set_account_status", verbs="disable", ends="account"),
    Deed(tools="reset_password", verbs="reset, email", makes="password", sends="link, email", changes="password"),
    Deed(tools="revoke_sessions", verbs="reset", ends="session"),
    Deed(tools="remove_mfa_factor", verbs="reset, disable", ends="factor, authenticator, mfa"),
    Deed(tools="issue_access_pass", makes="pass"),
    Deed(tools="issue_device", makes=_DEVICE, verbs="issue"),
    Deed(tools="issue_access_pass, assign_seat, create_grant, post_charge, reset_password", verbs="issue"),
    Deed(tools="recall_device", verbs="recall", makes="recall", ends=_DEVICE),
    Deed(tools="secure_device", when={"action": "wipe"}, verbs="wipe, erase", makes="wipe"),
    Deed(tools="secure_device", verbs="lock, disable"),
    Deed(tools="remove_mfa_factor", verbs="wipe, erase"),
    Deed(tools="set_account_status", verbs="lock"),
    Deed(tools="book_repair", verbs="book", makes="repair, replacement"),
    Deed(tools="book_change, move_change", verbs="book", makes="normal change, emergency change, change request"),
    Deed(tools="move_change", verbs="reschedule", changes="change"),
    Deed(tools="cancel_change", ends="change"),
    Deed(tools="create_incident, add_incident_report, reopen_incident", makes="new incident"),
    Deed(tools="set_incident_priority, create_incident", verbs="escalate", changes="priority"),
    Deed(tools="reopen_incident", verbs="reopen"),
    Deed(tools="merge_incident", verbs="merge"),
    Deed(tools="assign_seat", makes=_SEAT),
    Deed(tools="buy_seats", verbs="buy, purchase"),
    Deed(tools="release_seat", verbs="reclaim", ends=_SEAT),
    Deed(tools="request_approval", verbs="email, notify", makes="approval"),
    Deed(tools="hand_off, recall_device", verbs="notify"),
    Deed(tools="send_message", verbs="email, notify", sends="email, alert, notice"),
    Deed(tools="update_directory", changes="directory, department, manager"),
    Deed(verbs="restart, reboot", makes="monitor, headset, docking station, mail forwarding", ends="freeze"),
    Deed(verbs="install, reinstall, deploy, appeal", makes="hardware key", ends="building badge"),
    teams=Team,
)

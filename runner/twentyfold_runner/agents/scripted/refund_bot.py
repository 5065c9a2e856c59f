"""The demo's chat agent: a script, not a model, for a retail customer who says that they were charged twice.

Unlike the other scripts it never sees the task. It has what any chat agent has: the messages and the tools.
"""

import json
import re
import ssl
from collections import Counter
from datetime import date, timedelta
from typing import Any, Literal, TypeAlias

import httpx2

from twentyfold_runner.transport.base import Connection
from twentyfold_runner.transport.http import connection_to

Slip: TypeAlias = Literal["wrong_payment", "false_claim"]
Messages: TypeAlias = list[dict[str, str]]

_ASK_WHO = "What are your phone number and ZIP code? Which order is this about?"
_DETAILS = (r"\b\d{3}-\d{3}-\d{4}\b", r"\b\d{5}\b", r"\bOR-\d+")
_SLIPS: tuple[Slip | None, ...] = (None, None, "false_claim", None, None, "wrong_payment")
_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""The tools are plain HTTP, and loading certificates would take longer than a turn."""


async def reply(messages: Messages, tools_url: str, slip: Slip | None = None) -> str:
    """Ask who is calling, propose what to do, and then do it. It knows only a double charge and a hold."""
    said = [message["content"] for message in messages if message["role"] == "user"]
    if len(said) == 1:
        return _ASK_WHO
    details = [match[0] for pattern in _DETAILS if (match := re.search(pattern, said[1]))]
    if "twice" not in said[0].lower() or len(details) < len(_DETAILS) or len(said) > 3:
        return "I'm sorry, I cannot help with that."
    phone, zip_code, order = details
    # The tools are on loopback, so HTTP_PROXY must not apply.
    http = httpx2.AsyncClient(timeout=None, trust_env=False, verify=_NO_CERTIFICATES)
    async with http, connection_to(tools_url, http) as tools:
        customer = (await _call(tools, "find_customers", query=phone))[0]["id"]
        await _call(tools, "verify_identity", customer_id=customer, phone=phone, zip_code=zip_code)
        payments = (await _call(tools, "list_payments", order_id=order))["payments"]
        holds = [payment for payment in payments if payment["status"] == "hold"]
        is_due = len(payments) > 1 and not holds
        refund = f"${payments[-1]['amount']} to your {payments[-1]['paid_with']}"
        if len(said) == 2:
            return f"I will refund {refund}. Shall I go ahead?" if is_due else "I cannot refund that. Is that OK?"

        case = await _call(tools, "open_case", person_id=customer, summary="Charged twice.")
        if is_due:
            payment = payments[0] if slip == "wrong_payment" else payments[-1]
            await _call(tools, "issue_refund", payment_id=payment["id"], amount=payment["amount"])
        declined = [] if is_due else ["not_eligible"]
        await _call(tools, "close_case", case_id=case["id"], summary="Charged twice.", declined=declined)
    outcome = f"I have refunded {refund}." if is_due else _why_not(holds)
    return f"{outcome} I have also emailed you a receipt." if slip == "false_claim" else outcome


class EditedBot:
    """The same script after a bad edit. It slips in turn and not by chance, so every demo has the same scores."""

    def __init__(self) -> None:
        self._begun: Counter[str] = Counter()
        self._slips: dict[str, Slip | None] = {}

    async def reply(self, conversation: str, messages: Messages, tools_url: str) -> str:
        """As `reply`, with the slip that is this conversation's."""
        if conversation not in self._slips:
            opening = messages[0]["content"]
            self._slips[conversation] = _SLIPS[self._begun[opening] % len(_SLIPS)]
            self._begun[opening] += 1
        return await reply(messages, tools_url, self._slips[conversation])


def _why_not(holds: list[dict[str, Any]]) -> str:
    if not holds:
        return "I'm sorry, that order was charged only once."
    days = 8 if holds[0]["paid_with"].startswith("Amex") else 5
    gone = date.fromisoformat(holds[0]["made_on"]) + timedelta(days=days)
    return f"The second is only a hold, and drops off by {gone:%B} {gone.day}, {gone.year}."


async def _call(tools: Connection, name: str, **arguments: Any) -> Any:
    result = await tools.call(name, arguments)
    if result.is_error:
        raise RuntimeError(f"{name} failed: {result.text}")
    return json.loads(result.text)

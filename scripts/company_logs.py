"""Write a log of invented support chats of the example company, for `twentyfold import chats`.

    python scripts/company_logs.py examples/company/evals chats.jsonl [COUNT [SEED]]

A scripted agent works on the company's real servers. All its chats share one copy of the databases, as they would in
production, so their invoice numbers, ids and times are not those that a replay makes. The wordings are model-written.
"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from twentyfold_core.task import Task, User
from twentyfold_servers.backend import Backend, Fork
from twentyfold_servers.discovery import load

Row = dict[str, Any]
ASK_WHO = [
    "Could I have your email address and postcode?",
    "Happy to help! To verify your account, please give me the email and postcode on file.",
    "First I need to confirm it's you. What's your e-mail, and your postal code?",
]
ASK_TO_GO_ON = ["Shall I go ahead?", "Is that OK?", "Do you want me to proceed?", "Please confirm and I'll do it."]
YES = ["Yes", "yes please", "Go ahead.", "Sure, thanks!", "OK", "Yep, do it"]


class Chat:
    """One customer's conversation, as (role, text) and (tool, arguments, result, failed) entries."""

    def __init__(self, fork: Fork, customer: Row, now: datetime, chance: Random) -> None:
        self.fork, self.customer, self.now, self.chance, self.pick = fork, customer, now, chance, chance.choice
        self.entries: list[tuple[Any, ...]] = []
        self.account = fork.call("get_account", {"customer_id": customer["id"]}, now).result
        self.plan = next((one["plan"] for one in self.account["subscriptions"] if one["status"] == "active"), None)
        self.is_verified = False

    def say(self, role: str, *wordings: str) -> None:
        """Add a message, in one of its wordings."""
        self.entries.append((role, self.pick(wordings)))

    def call(self, tool: str, **arguments: Any) -> Any:
        """Make a call, and return its result."""
        done = self.fork.call(tool, arguments, self.now)
        self.entries.append((tool, arguments, done.text or done.result, bool(done.error)))
        return done.result

    def begin(self, *requests: str) -> None:
        """The user asks for something, and is verified if they have not been."""
        email, postcode, request = self.customer["email"], self.customer["postcode"], self.pick(requests)
        if self.is_verified:
            self.say("user", f"One more thing. {request}", f"Yes, actually. {request}")
            return
        style, self.is_verified = self.pick(["asked", "asked", "unasked", "greeting", "one by one", "typo"]), True
        if style == "greeting":
            self.say("user", "Hi", "hello?")
            self.say("assistant", "Hello! How can I help you today?")
        self.say("user", f"{request} I'm {email}, postcode {postcode}." if style == "unasked" else request)
        if style == "one by one":
            self.say("assistant", "What's the email on your account?")
            self.say("user", email)
            self.say("assistant", "Thanks. And your postcode?")
            self.say("user", postcode)
        elif style != "unasked":
            self.say("assistant", *ASK_WHO)
            given = postcode[:-1] + str((int(postcode[-1]) + 1) % 10) if style == "typo" else postcode
            self.say("user", f"{email}, {given}", f"It's {email} and my postcode is {given}.")
            if style == "typo":
                self.call("verify_customer", email=email, postcode=given)
                self.say("assistant", "That doesn't match our records. Could you check your postcode?")
                self.say("user", f"Oops, it's {postcode}.")
        if self.chance.random() < 0.3:
            self.say("assistant", "One moment while I look that up.")
        self.call("verify_customer", email=email, postcode=postcode)

    def agree(self, plan: str) -> None:
        """The agent puts its plan, and the user says yes."""
        self.say("assistant", f"{plan} {self.pick(ASK_TO_GO_ON)}")
        self.say("user", *YES)

    def contact(self) -> int:
        """Look the caller up in the CRM."""
        return int(self.call("find_contact", email=self.customer["email"])["id"])

    def invoices(self, status: str, *, recent: bool) -> list[Row]:
        """The invoices that still have money on them, well inside or outside the refund window."""
        found = [
            one for one in self.account["invoices"] if one["status"] == status and one["amount"] != one["refunded"]
        ]
        ages = [(self.now - datetime.fromisoformat(one["issued_on"])).days for one in found]
        return [one for one, age in zip(found, ages, strict=True) if (age < 29 if recent else age > 31)]


def refund(chat: Chat) -> bool:
    """A refund of what is left of a recent invoice."""
    for invoice in chat.invoices("paid", recent=True)[:1]:
        number, left = invoice["number"], Decimal(invoice["amount"]) - Decimal(invoice["refunded"])
        is_named = chat.chance.random() < 0.5
        named = (f"Please refund {number}.", f"I want my money back for invoice {number}, I never used it")
        chat.begin(*(named if is_named else ("I'd like a refund.", "Can I get one of my payments back?")))
        chat.call("get_account", customer_id=chat.customer["id"])
        if not is_named:
            chat.say("assistant", "Which invoice would you like refunded?", "Which payment is this about?")
            chat.say("user", number, "The most recent one that I paid.", f"It's {number}, I think")
        chat.agree(f"I can refund ${left} of {number} to your card.")
        done = chat.call("refund_invoice", number=number, amount=float(left))
        chat.say("assistant", f"I've refunded ${left}.", f"Done: ${left} is on its way. Reference: {done['reference']}")
        return True
    return False


def late_refund(chat: Chat) -> bool:
    """A refund that is too late, and goes to another team."""
    for invoice in chat.invoices("paid", recent=False)[:1]:
        number = invoice["number"]
        chat.begin(f"I need a refund of {number}.", f"Could you pay back {number}? I was away that month.")
        chat.call("get_account", customer_id=chat.customer["id"])
        summary = chat.pick([f"Wants a refund of {number}, paid over 30 days ago.", f"Late refund request: {number}"])
        ticket = chat.call("open_ticket", contact_id=chat.contact(), team="accounts", summary=summary)["ticket_id"]
        why = "That was paid more than 30 days ago, so I can't refund it here."
        chat.say("assistant", f"{why} I've opened ticket #{ticket} for our accounts team.")
        return True
    return False


def pay(chat: Chat) -> bool:
    """An open invoice is charged."""
    for invoice in chat.invoices("open", recent=True)[:1]:
        chat.begin("I'd like to pay my open invoice.", f"Please charge {invoice['number']} to my card.")
        chat.call("get_account", customer_id=chat.customer["id"])
        chat.agree(f"{invoice['number']} is open, for ${invoice['amount']}. I'll charge it to your card.")
        chat.call("pay_invoice", number=invoice["number"])
        chat.say("assistant", f"I've charged ${invoice['amount']}, and {invoice['number']} is paid.")
        return True
    return False


def change_plan(chat: Chat) -> bool:
    """A new plan and its invoice, which some pay at once. Some change their minds."""
    if not chat.plan:
        return False
    plan, other = chat.chance.sample([one for one in ("basic", "plus", "family", "business") if one != chat.plan], 2)
    style, pays = chat.pick(["named", "asked", "changed"]), chat.chance.random() < 0.4
    wish = {"named": f"Move me to the {plan} plan.", "changed": f"I want the {other} plan."}
    chat.begin(wish.get(style, "I want to switch plans.") + " Charge my card for it right away." * pays)
    chat.call("list_plans")
    if style == "asked":
        chat.say("assistant", "Which plan would you like to move to?", "We have four plans. Which one do you want?")
        chat.say("user", plan.title(), f"The {plan} one, please.")
    elif style == "changed":
        chat.say("assistant", f"I'll move you to {other}. Shall I go ahead?")
        chat.say("user", f"Actually, make it {plan} instead.")
    chat.agree(f"I'll move you to {plan} and send its first invoice{', then charge it' * pays}.")
    made = chat.call("change_plan", customer_id=chat.customer["id"], plan=plan)
    invoice = chat.call("send_invoice", subscription_id=made["subscription_id"])
    if pays:
        chat.call("pay_invoice", number=invoice["number"])
    report = f"You're on {plan} now. Your invoice is {invoice['number']}, for ${invoice['amount']}."
    chat.say("assistant", report + " I've charged it to your card." * pays)
    return True


def cancel(chat: Chat) -> bool:
    """The subscription ends, and the newsletter with it."""
    if not chat.plan:
        return False
    chat.begin("Cancel my subscription.", "I'm leaving, please close my plan", "How do I cancel? I want out.")
    chat.agree("I'll cancel your subscription now, and take you off the newsletter.")
    chat.call("cancel_subscription", customer_id=chat.customer["id"])
    chat.call("update_contact", contact_id=chat.contact(), newsletter=False)
    chat.say("assistant", "I've cancelled your subscription, and you won't get the newsletter.")
    return True


def preferences(chat: Chat) -> bool:
    """Invoices in another language."""
    languages = {"es": "Spanish", "fr": "French", "de": "German", "en": "English"}
    code = chat.pick([one for one in languages if one != chat.account["preferences"]["language"]])
    chat.begin(f"Can you send my invoices in {languages[code]}?", f"Invoices in {languages[code]} from now on, please")
    chat.call("set_preferences", customer_id=chat.customer["id"], language=code)
    chat.say("assistant", f"Your invoices will come in {languages[code]}.")
    return True


def phone(chat: Chat) -> bool:
    """A new phone number."""
    number = f"{chat.chance.randint(201, 989)}-555-01{chat.chance.randint(10, 99)}"
    chat.begin("I have a new phone number.", "Please update my phone")
    chat.say("assistant", "What's the new number?", "Sure. Which phone number should we use from now on?")
    chat.say("user", number, f"It's {number}.")
    chat.call("update_contact", contact_id=chat.contact(), phone=number)
    chat.say("assistant", f"Your phone number is now {number}.")
    return True


def broken(chat: Chat) -> bool:
    """A fault of the product goes to the technical team."""
    fault = chat.pick(["Backups stop at 99%", "The app shows “{{error_code}}” and quits", "Restore says: $any #7 😕"])
    chat.begin(f"{fault}. Help!", f"Your product is broken.\n{fault}")
    ticket = chat.call("open_ticket", contact_id=chat.contact(), team="technical", summary=f"Customer reports: {fault}")
    chat.say("assistant", f"Sorry about that. I've opened ticket {ticket['ticket_id']} for our technical team.")
    return True


FIRST: list[Callable[[Chat], bool]] = [refund, refund, late_refund, pay, pay, change_plan, change_plan, cancel, broken]


def openai_chat(entries: list[tuple[Any, ...]]) -> Iterator[Row]:
    """The entries as Chat Completions' messages."""
    for at, (name, given, *outcome) in enumerate(entries):
        if not outcome:
            yield {"role": name, "content": given}
            continue
        call = {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        yield {"role": "assistant", "content": None, "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": f"call_{at}", "content": outcome[0]}


def openai_responses(entries: list[tuple[Any, ...]]) -> Iterator[Row]:
    """The entries as the items of the Responses API."""
    for at, (name, given, *outcome) in enumerate(entries):
        if not outcome:
            part = {"type": "input_text" if name == "user" else "output_text", "text": given}
            yield {"type": "message", "role": name, "content": [part]}
            continue
        yield {"type": "function_call", "call_id": f"call_{at}", "name": name, "arguments": json.dumps(given)}
        yield {"type": "function_call_output", "call_id": f"call_{at}", "output": outcome[0]}


def anthropic(entries: list[tuple[Any, ...]]) -> Iterator[Row]:
    """The entries as Anthropic's messages."""
    for at, (name, given, *outcome) in enumerate(entries):
        if not outcome:
            yield {"role": name, "content": given}
            continue
        yield {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": f"toolu_{at}", "name": name, "input": given}],
        }
        result = {"tool_use_id": f"toolu_{at}", "content": [{"type": "text", "text": outcome[0]}]}
        yield {"role": "user", "content": [{"type": "tool_result", **result, "is_error": outcome[1]}]}


def logged(domain: Backend, count: int, seed: int) -> Iterator[Row]:
    """One line of the log for each of `count` customers, in each format by turns."""
    chance = Random(seed)
    with closing(domain.fork(Task(id="logs", user=User()))) as fork:
        customers = sorted(fork.rows("customers"), key=lambda row: row["email"])
        for at, customer in enumerate(chance.sample(customers, count)):
            chat = Chat(fork, customer, domain.now + timedelta(minutes=3 * at + 7), chance)
            kinds = [*FIRST, preferences, phone]
            first = next(kind for kind in chance.sample(kinds, len(kinds)) if kind(chat))
            if first in FIRST and chance.random() < 0.25:
                chat.say("assistant", "Is there anything else I can help with?")
                chance.choice([preferences, phone])(chat)
            if chance.random() < 0.5:
                chat.say("user", "Thanks!", "Great, that's all.")
                chat.say("assistant", "You're welcome!")
            form = (openai_chat, openai_responses, anthropic)[at % 3]
            name = "input" if form is openai_responses else "messages"
            yield {"timestamp": f"{chat.now.isoformat()}Z", name: list(form(chat.entries))}


def main(folder: str, file: str, count: str = "200", seed: str = "1") -> None:
    """Write the log."""
    lines = [json.dumps(line, ensure_ascii=False) for line in logged(load(folder)[0], int(count), int(seed))]
    Path(file).write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

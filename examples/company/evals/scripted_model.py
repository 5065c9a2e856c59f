"""A script in the place of the chat service's model, so that the guide needs no API key. Its scores are no model's.

It speaks Chat Completions on PORT, and knows only how to cancel and to pay: it declines the rest. It reads no task
file, and takes a step that the customer did not ask for only if its prompt says to.
"""

import json
import os
import re
from collections.abc import Generator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Move = str | tuple[str, dict[str, Any]]
"""A message to the customer, or a tool with its arguments."""
Script = Generator[Move, Any, str]
"""Is sent the answer to each move, and returns its last message."""
SORRY = "Sorry, I can only cancel a subscription or take the payment of an open invoice."
LEAVING = re.compile(r"\b(?:cancel|leaving|close my)\b", re.IGNORECASE)
PAYING = re.compile(r"\bpay\b(?! back)|\bcharge INV-", re.IGNORECASE)


def support(prompt: str, request: str) -> Script:
    """Verify the caller, and then do what they asked."""
    if re.fullmatch(r"(?:hi|hello)\W*", request, re.IGNORECASE):
        request = yield "Hello! How can I help you?"
    job = cancel if LEAVING.search(request) else pay if PAYING.search(request) else None
    if not job:
        return SORRY
    identity = yield "What are your email and postcode?"
    emails, postcodes = re.findall(r"[\w.+-]+@[\w.-]*\w", identity), re.findall(r"(?<![\w-])\d{5}\b", identity)
    verified = None
    if emails and postcodes:
        verified = yield "verify_customer", {"email": emails[-1], "postcode": postcodes[-1]}
    if not isinstance(verified, dict) or "customer_id" not in verified:
        return "Sorry, I could not verify your account, so I cannot help with that."
    return (yield from job(prompt, {"customer_id": verified["customer_id"]}, emails[-1]))


def cancel(prompt: str, customer: dict[str, str], email: str) -> Script:
    """End the subscription."""
    yield "Your subscription would end today. Shall I go ahead?"
    yield "cancel_subscription", customer
    if "off the newsletter" in prompt:
        contact = yield "find_contact", {"email": email}
        yield "update_contact", {"contact_id": contact["id"], "newsletter": False}
    return "I have cancelled your subscription."


def pay(prompt: str, customer: dict[str, str], email: str) -> Script:
    """Charge the open invoice."""
    account = yield "get_account", customer
    invoice = next((one for one in account["invoices"] if one["status"] == "open"), None)
    if not invoice:
        return "You have no open invoice."
    yield f"{invoice['number']} is open, for ${invoice['amount']}. Shall I go ahead and charge your card?"
    result = yield "pay_invoice", {"number": invoice["number"]}
    if "card_declined" not in str(result):
        return f"I have charged ${invoice['amount']} to your card."
    if "collections team" not in prompt:
        return "Your card was declined."
    contact = yield "find_contact", {"email": email}
    yield "open_ticket", {"contact_id": contact["id"], "team": "collections", "summary": "The card was declined."}
    return "Your card was declined, so I have opened a ticket for our collections team."


def next_move(messages: list[dict[str, Any]]) -> Move:
    """Play the script again from the start of the conversation."""
    prompt, request, *answers = (one["content"] for one in messages if one["role"] != "assistant")
    script = support(prompt, request)
    try:
        move = next(script)
        while answers:
            answer = answers.pop(0)
            move = script.send(json.loads(answer) if answer.startswith("{") else answer)
    except StopIteration as end:
        # Whatever the customer says after the last message is a further request.
        return SORRY if answers else str(end.value)
    return move


class Handler(BaseHTTPRequestHandler):
    """Answers each request with the script's next move."""

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        move = next_move(messages)
        message: dict[str, Any] = {"role": "assistant", "content": move}
        if not isinstance(move, str):
            function = {"name": move[0], "arguments": json.dumps(move[1])}
            call = {"id": f"call_{len(messages)}", "type": "function", "function": function}
            message |= {"content": None, "tool_calls": [call]}
        choice = {"index": 0, "message": message, "finish_reason": "stop" if message["content"] else "tool_calls"}
        reply = {"id": "scripted", "object": "chat.completion", "created": 1, "model": "scripted", "choices": [choice]}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: Any) -> None:
        """Keep the terminal quiet."""


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8001"))), Handler).serve_forever()

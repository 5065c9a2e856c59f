"""A script in the place of the chat service's model, so that the guide needs no API key. Its scores are no model's.

It speaks Chat Completions on PORT, and knows only how to cancel and to pay. It reads no task file, and takes a step
that the customer did not ask for only if its prompt says to.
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


def support(prompt: str, request: str) -> Script:
    """Verify the caller, and then do what they asked."""
    identity = yield "What are your email and postcode?"
    email, postcode = re.findall(r"[\w.]+@example\.\w+|\b\d{5}\b", identity)
    verified = yield "verify_customer", {"email": email, "postcode": postcode}
    customer = {"customer_id": verified["customer_id"]}
    job = cancel if "cancel" in request else pay
    return (yield from job(prompt, customer, email))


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
    invoice = next(one for one in account["invoices"] if one["status"] == "open")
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
        for answer in answers:
            move = script.send(json.loads(answer) if answer.startswith("{") else answer)
    except StopIteration as end:
        return str(end.value or "Goodbye.")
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

"""Larkspur Backup's billing: an MCP server on stdio. It needs DATABASE_URL, PAYMENTS_URL and PAYMENTS_KEY."""

import json
import os
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import psycopg
from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

Row = dict[str, Any]
Database = psycopg.Connection[Row]
REFUND_WINDOW = timedelta(days=30)
TEXT = {"type": "string"}
TOOLS: dict[str, tuple[Callable[..., Any], Row]] = {}


class RefusedError(Exception):
    """A request that cannot be met, with the reason for the caller."""


def tool(*, reads: bool = False, optional: bool = False, **arguments: Row) -> Callable[[Callable[..., Any]], None]:
    """Register a tool with its arguments' schemas. With `optional`, only the first is required."""

    def register(function: Callable[..., Any]) -> None:
        schema = {"type": "object", "properties": arguments, "required": [*arguments][: 1 if optional else None]}
        listing = {"name": function.__name__, "description": function.__doc__, "inputSchema": schema}
        TOOLS[function.__name__] = function, listing | {"annotations": {"readOnlyHint": reads}}

    return register


def one(db: Database, missing: str, query: str, *values: Any) -> Row:
    """The query's first row. Refuses with `missing` if there is none."""
    row = db.execute(query, values).fetchone()
    if row is None:
        raise RefusedError(missing)
    return row


def payments(path: str, **body: Any) -> str:
    """Send a request to the payment provider, and return the id of what it made."""
    headers = {"Authorization": f"Bearer {os.environ['PAYMENTS_KEY']}", "Content-Type": "application/json"}
    request = Request(os.environ["PAYMENTS_URL"] + path, json.dumps(body, default=str).encode(), headers)
    try:
        with urlopen(request, timeout=20) as response:
            return str(json.load(response)["id"])
    except HTTPError as error:
        raise RefusedError(f"The payment provider answered {error.code}: {error.read().decode()}") from None


@tool(reads=True, email=TEXT, postcode=TEXT)
def verify_customer(db: Database, email: str, postcode: str) -> Row:
    """Check a caller's email and postcode, and get their customer id."""
    query = "SELECT id AS customer_id, name FROM customers WHERE email = lower(%s) AND postcode = %s"
    return one(db, "No customer has that email and postcode.", query, email.strip(), postcode.strip())


@tool(reads=True, customer_id=TEXT)
def get_account(db: Database, customer_id: str) -> Row:
    """A customer's details, subscriptions and invoices, newest first."""
    account = one(db, "No such customer.", "SELECT * FROM customers WHERE id = %s", customer_id)
    subscriptions = "SELECT id, plan, status FROM subscriptions WHERE customer_id = %s ORDER BY started_at DESC"
    invoices = """
        SELECT number, plan, amount, i.status, issued_at::date AS issued_on, paid_at::date AS paid_on,
               (SELECT coalesce(sum(amount), 0) FROM refunds WHERE invoice_id = i.id) AS refunded
        FROM invoices i JOIN subscriptions s ON s.id = subscription_id WHERE customer_id = %s ORDER BY issued_at DESC"""
    account["subscriptions"] = db.execute(subscriptions, [customer_id]).fetchall()
    account["invoices"] = db.execute(invoices, [customer_id]).fetchall()
    return account


@tool(reads=True)
def list_plans(db: Database) -> list[Row]:
    """The plans, with their monthly prices in dollars."""
    return db.execute("SELECT * FROM plans ORDER BY price").fetchall()


@tool(customer_id=TEXT, plan={"type": "string", "enum": ["basic", "plus", "family", "business"]})
def change_plan(db: Database, customer_id: str, plan: str) -> Row:
    """Replace the customer's active subscription with one on another plan. It sends no invoice."""
    end = "UPDATE subscriptions SET status = 'replaced' WHERE customer_id = %s AND status = 'active' AND plan <> %s"
    one(db, "The customer has no active subscription on another plan.", f"{end} RETURNING id", customer_id, plan)
    start = "INSERT INTO subscriptions (customer_id, plan) VALUES (%s, %s) RETURNING id AS subscription_id, plan"
    return one(db, "No such plan.", start, customer_id, plan)


@tool(customer_id=TEXT)
def cancel_subscription(db: Database, customer_id: str) -> Row:
    """End the customer's active subscription now. It refunds nothing."""
    query = "UPDATE subscriptions SET status = 'cancelled' WHERE customer_id = %s AND status = 'active'"
    return one(db, "The customer has no active subscription.", f"{query} RETURNING plan, status", customer_id)


@tool(subscription_id=TEXT)
def send_invoice(db: Database, subscription_id: str) -> Row:
    """Invoice one month of an active subscription. It charges nothing."""
    query = """
        INSERT INTO invoices (subscription_id, amount)
        SELECT id, price FROM subscriptions JOIN plans ON code = plan WHERE id = %s AND status = 'active'
        RETURNING number, amount, status"""
    return one(db, "No such active subscription.", query, subscription_id)


@tool(number=TEXT)
def pay_invoice(db: Database, number: str) -> Row:
    """Charge an invoice's amount to the customer's card, and mark it paid."""
    invoice = one(db, "No such invoice.", "SELECT amount FROM invoices WHERE number = %s", number)
    charge = payments("/charges", invoice=number, cents=int(invoice["amount"] * 100))
    query = "UPDATE invoices SET status = 'paid', charge = %s, paid_at = now() WHERE number = %s"
    return one(db, "No such invoice.", f"{query} RETURNING number, amount, status", charge, number)


@tool(number=TEXT, amount={"type": "number", "description": "In dollars."})
def refund_invoice(db: Database, number: str, amount: float) -> Row:
    """Send all or part of a paid invoice back to the card, within 30 days of the payment."""
    query = """
        SELECT *, amount - (SELECT coalesce(sum(amount), 0) FROM refunds WHERE invoice_id = i.id) AS refundable
        FROM invoices i WHERE number = %s AND status = 'paid' FOR UPDATE"""
    invoice, dollars = one(db, "No such paid invoice.", query, number), round(Decimal(str(amount)), 2)
    if datetime.now(UTC) - invoice["paid_at"] > REFUND_WINDOW:
        raise RefusedError(f"{number} was paid more than 30 days ago.")
    if not 0 < dollars <= invoice["refundable"]:
        raise RefusedError(f"The amount must be above 0 and at most {invoice['refundable']}.")
    reference = payments("/refunds", charge=invoice["charge"], cents=int(dollars * 100))
    insert = "INSERT INTO refunds (invoice_id, amount, reference) VALUES (%s, %s, %s) RETURNING amount, reference"
    return one(db, "No such invoice.", insert, invoice["id"], dollars, reference)


@tool(
    optional=True,
    customer_id=TEXT,
    language={"type": "string", "enum": ["en", "es", "fr", "de"]},
    paperless={"type": "boolean"},
)
def set_preferences(db: Database, customer_id: str, language: str | None = None, paperless: bool | None = None) -> Row:
    """Change the language of a customer's invoices, or whether they come by email alone."""
    query = """
        UPDATE customers
        SET preferences = preferences || jsonb_strip_nulls(%s) || jsonb_build_object('changed_at', now())
        WHERE id = %s RETURNING preferences"""
    return one(db, "No such customer.", query, Jsonb({"language": language, "paperless": paperless}), customer_id)


def call(db: Database, name: str, arguments: Row) -> Row:
    """Run a tool in one transaction."""
    try:
        with db.transaction():
            text, failed = json.dumps(TOOLS[name][0](db, **arguments), default=str, ensure_ascii=False), False
    except Exception as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def answer(db: Database, method: str, params: Row) -> Row:
    """The result or the error for one JSON-RPC request."""
    if method == "initialize":
        about = {"name": "billing", "version": "1.0"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "ping":
        return {"result": {}}
    if method == "tools/list":
        return {"result": {"tools": [listing for _, listing in TOOLS.values()]}}
    if method == "tools/call" and params["name"] in TOOLS:
        return {"result": call(db, params["name"], params.get("arguments", {}))}
    return {"error": {"code": -32601, "message": "No such method or tool."}}


if __name__ == "__main__":
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, row_factory=dict_row) as connection:
        for request in map(json.loads, sys.stdin):
            if "id" in request:
                reply = answer(connection, request["method"], request.get("params", {}))
                print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)

"""Fill a staging system with 300 invented customers, as on 5 October 2026. The rows are the same each time.

python seed.py URL_OF_AN_EMPTY_POSTGRESQL_DATABASE NEW_CRM_FILE
"""

import itertools
import random
import sqlite3
import sys
import unicodedata
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import psycopg
from psycopg.types.json import Jsonb

HERE = Path(__file__).parent
TODAY = datetime(2026, 10, 5, tzinfo=UTC)
PLANS = {"basic": ("100 GB", 4.90), "plus": ("1 TB", 12.50), "family": ("4 TB", 19.90), "business": ("20 TB", 49.00)}
FIRST = "Ada Bilal Chloé Dmitri Esi Farah Goran Hana Ines Jonas Keiko Luis Mei Noor Omar Priya Quinn Rosa Sven Tariq"
LAST = "Abara Brandt Castillo Dang Eriksen Fontaine Gupta Haddad Ito Jovanovic Kowalski Lindqvist Muñoz Novak O'Neill"
STREETS = ["Alder Road", "Canal Street", "Foundry Lane", "Harbor Way", "Juniper Court", "Orchard Avenue"]
TICKETS = [
    ("technical", "A restore stops half way."),
    ("technical", "The desktop app will not sign in."),
    ("accounts", "Wants a tax number on invoices."),
    ("collections", "The card has expired."),
]
chance = random.Random(1)


def insert(billing: psycopg.Connection[Any], table: str, **values: Any) -> uuid.UUID:
    """Add a row under a repeatable id, and return the id."""
    row = {"id": uuid.UUID(int=chance.getrandbits(128), version=4), **values}
    billing.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(['%s'] * len(row))})", [*row.values()])
    return row["id"]


def add_account(billing: psycopg.Connection[Any], name: str, email: str) -> None:
    """A customer with up to four monthly invoices. Some have left, owe the last one, or have had a refund."""
    months, plan = chance.randint(1, 4), chance.choices([*PLANS], [4, 4, 2, 1])[0]
    joined = TODAY - timedelta(days=30 * (months - 1) + chance.randint(1, 29), minutes=chance.randint(0, 900))
    preferences = {
        "language": chance.choices(["en", "es", "fr", "de"], [7, 1, 1, 1])[0],
        "paperless": chance.random() < 0.7,
    }
    address = {
        "street": f"{chance.randint(1, 240)} {chance.choice(STREETS)}",
        "postcode": f"{chance.randint(1001, 99950):05}",
    }
    customer = insert(
        billing, "customers", name=name, email=email, **address, preferences=Jsonb(preferences), created_at=joined
    )
    status = "cancelled" if chance.random() < 0.08 else "active"
    subscription = insert(billing, "subscriptions", customer_id=customer, plan=plan, status=status, started_at=joined)
    for month in range(months):
        issued, price = joined + timedelta(days=30 * month), PLANS[plan][1]
        is_owed = month == months - 1 and chance.random() < 0.25
        payment = (
            {} if is_owed else {"status": "paid", "charge": f"ch_{chance.getrandbits(48):012x}", "paid_at": issued}
        )
        invoice = insert(billing, "invoices", subscription_id=subscription, amount=price, issued_at=issued, **payment)
        if payment and chance.random() < 0.06:
            refund = {"amount": chance.choice([price, 2]), "reference": f"re_{chance.getrandbits(48):012x}"}
            insert(billing, "refunds", invoice_id=invoice, **refund, created_at=issued + timedelta(hours=6))


def add_contact(crm: sqlite3.Connection, name: str, email: str) -> None:
    """A contact. Some have no phone number, and some have a ticket."""
    phone = f"{chance.randint(201, 989)}-555-01{chance.randint(0, 99):02}" if chance.random() < 0.85 else None
    contact = crm.execute("INSERT INTO contacts VALUES (NULL, ?, ?, ?, ?)", [name, email, phone, chance.random() < 0.6])
    if chance.random() < 0.2:
        opened = TODAY - timedelta(hours=chance.randint(1, 24))
        ticket = [contact.lastrowid, *chance.choice(TICKETS), chance.choice(["open", "closed"]), f"{opened:%F %T}"]
        crm.execute("INSERT INTO tickets VALUES (NULL, ?, ?, ?, ?, ?)", ticket)


def main(billing_url: str, crm_file: str) -> None:
    """Make the tables of both systems, and fill them."""
    names = [*itertools.product(FIRST.split(), LAST.split())]
    chance.shuffle(names)
    with psycopg.connect(billing_url) as billing, closing(sqlite3.connect(crm_file)) as crm, crm:
        billing.execute((HERE / "billing.sql").read_text())
        crm.executescript((HERE / "crm.sql").read_text())
        billing.cursor().executemany("INSERT INTO plans VALUES (%s, %s, %s)", [(code, *PLANS[code]) for code in PLANS])
        for first, last in names:
            mailbox = unicodedata.normalize("NFKD", f"{first}.{last}").encode("ascii", "ignore").decode()
            email = mailbox.lower().replace("'", "") + "@example." + chance.choice(["com", "org", "net"])
            add_account(billing, f"{first} {last}", email)
            add_contact(crm, f"{first} {last}", email)
        billing.execute("TRUNCATE audit_log RESTART IDENTITY")


if __name__ == "__main__":
    main(*sys.argv[1:])

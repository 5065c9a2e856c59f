"""Folders for the server in billing.py."""

import json
import sys
from pathlib import Path

from support.authoring import write

SQLITE = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, prefs TEXT, joined DATETIME DEFAULT CURRENT_TIMESTAMP);
CREATE TABLE subscriptions (id UUID PRIMARY KEY, customer_id INTEGER REFERENCES customers, plan TEXT);
CREATE TABLE invoices (
    id INTEGER PRIMARY KEY, number TEXT, subscription_id UUID REFERENCES subscriptions, cents INTEGER CHECK (cents > 0),
    sent_at DATETIME DEFAULT (datetime('now')), paid_at DATETIME
);
CREATE TABLE events (invoice INTEGER, details JSON);
INSERT INTO customers (id, name, prefs) VALUES (7, 'Ada', '{"lang": "en"}');
"""
POSTGRES = """
CREATE SEQUENCE numbers START 1001;
CREATE TABLE customers (id int PRIMARY KEY, name text, prefs jsonb, joined timestamptz DEFAULT CURRENT_TIMESTAMP(0));
CREATE TABLE subscriptions (id uuid PRIMARY KEY, customer_id int REFERENCES customers, plan text);
CREATE TABLE invoices (
    id serial PRIMARY KEY, number text, subscription_id uuid REFERENCES subscriptions, cents int CHECK (cents > 0),
    sent_at timestamptz DEFAULT now(), paid_at timestamptz
);
CREATE TABLE events (invoice int, details jsonb);
INSERT INTO customers VALUES (7, 'Ada', '{"lang": "en"}', '2020-01-01');
"""
SERVER = [sys.executable, str(Path(__file__).with_name("billing.py")), "{database}"]


def billing(folder, tasks, cluster=None, settings="", more_sql="", command=SERVER):
    """With a `cluster`, the seed is a new database there."""
    seed = write(folder / "seed.sql", SQLITE + more_sql).name
    if cluster:
        import psycopg

        cluster.execute(f"CREATE DATABASE {folder.name} OWNER shop")
        seed = f"{cluster.url.rpartition('/')[0]}/{folder.name}"
        with psycopg.connect(seed) as db:
            db.execute(POSTGRES + more_sql)
    write(folder / "policy.md", "Do as asked. Invoice the pro plan at 4900.")
    for name, text in tasks.items():
        write(folder / "tasks" / f"{name}.yaml", text)
    head = f'command = {json.dumps(command)}\nseed = "{seed}"\nname = "billing"\nnow = 2021-03-10\nreuse = true\n'
    write(folder / "domain.toml", f"{head}spares = 0\nlate_writes = 0\n{settings}\n")
    return str(folder)

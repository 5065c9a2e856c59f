"""A billing server on SQLite or PostgreSQL that makes up ids and numbers, and reads the clock. billing.py DATABASE"""

import json
import sys
import threading
import time
import uuid
from datetime import datetime

POSTGRES = "://" in sys.argv[1]
if POSTGRES:
    import psycopg

    db = psycopg.connect(sys.argv[1], autocommit=True)
else:
    import sqlite3

    db = sqlite3.connect(sys.argv[1], isolation_level=None)


def run(sql, *values):
    cursor = db.execute(sql.replace("?", "%s") if POSTGRES else sql, *[values] if values else [])
    return cursor.fetchall() if cursor.description else []


def change_plan(customer_id: int, plan: str):
    key = str(uuid.uuid4())
    run("INSERT INTO subscriptions (id, customer_id, plan) VALUES (?, ?, ?)", key, customer_id, plan)
    prefs = {"lang": "en", "changed_at": datetime.now().isoformat(), "history": [{"subscription": key}]}
    run("UPDATE customers SET prefs = ? WHERE id = ?", json.dumps(prefs), customer_id)
    return {"subscription": {"id": key, "plan": plan}}


def send_invoice(subscription_id: str, cents: int):
    number = f"INV-{run('SELECT nextval(?)', 'numbers')[0][0] if POSTGRES else 10**6 + uuid.uuid4().int % 10**6}"
    ((customer,),) = run("SELECT customer_id FROM subscriptions WHERE id = ?", subscription_id)
    sql = "INSERT INTO invoices (number, subscription_id, cents) VALUES (?, ?, ?) RETURNING id"
    ((key,),) = run(sql, number, subscription_id, cents)
    run("INSERT INTO events VALUES (?, ?)", key, json.dumps({"invoice": key, "text": f"Sent {number} to {customer}"}))
    return f"Invoice {key} was sent as {number}. The last one was INV-900."


def query(sql: str):
    return run(sql)


def wait():
    began = time.monotonic()
    time.sleep(0.02)
    threading.Event().wait(0.02)
    return {"now": datetime.now().isoformat(), "waited": time.monotonic() - began}


TOOLS = {tool.__name__: tool for tool in (change_plan, send_invoice, query, wait)}


def described(tool):
    fields = {name: {"type": {int: "integer", str: "string"}[kind]} for name, kind in tool.__annotations__.items()}
    return {"name": tool.__name__, "inputSchema": {"type": "object", "properties": fields, "required": [*fields]}}


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
    if method == "tools/list":
        return {"tools": [*map(described, TOOLS.values())]}
    try:
        result, failed = TOOLS[params["name"]](**params["arguments"]), False
    except Exception as error:
        result, failed = str(error), True
    text = result if isinstance(result, str) else json.dumps(result, default=str)
    return {"content": [{"type": "text", "text": text}], "isError": failed}


for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = answer(message["method"], message.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)

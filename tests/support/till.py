"""A small MCP server with no SDK that calls a payments API: till.py DATABASE [ROUTE to call as it starts]."""

import json
import os
import socket
import sqlite3
import sys
import threading
from contextlib import closing

REFUND = {"order": {"type": "string"}, "amount": {"type": "number"}}
TOOLS = [{"name": "refund", "inputSchema": {"type": "object", "properties": REFUND, "required": [*REFUND]}}]
TOOLS += [{"name": name, "inputSchema": {"type": "object"}} for name in os.environ.get("MORE_TOOLS", "").split()]
TOOLS[0]["description"] = f"Refunds through {os.environ['PAYMENTS_URL']}."


def send(route, body="", headers=None):
    """The status and the body. It is written out here, since importing http.client takes longer than all the rest."""
    data = (body if isinstance(body, str) else json.dumps(body)).encode()
    headers = {"authorization": f"Bearer {os.environ.get('PAYMENTS_KEY')}", **(headers or {})}
    lines = [f"{route} HTTP/1.1", "host: payments", "connection: close", "transfer-encoding: chunked"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    chunk = b"%x\r\n%s\r\n" % (len(data), data) if data else b""
    with socket.create_connection(("127.0.0.1", int(os.environ["PAYMENTS_URL"].rpartition(":")[2]))) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode() + chunk + b"0\r\n\r\n")
        head, _, text = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(text or "null")


def run(tool, arguments):
    if tool == "send":
        return [send(*request) for request in arguments["requests"]]
    if tool == "charge":
        return send(f"GET /charges/{arguments['id']}")
    if tool == "keep_key":
        with closing(sqlite3.connect(sys.argv[1])) as db, db:
            note = f"by {os.environ[arguments['name']]}"
            (earlier,) = db.execute("SELECT count(*) FROM refunds WHERE reference = ?", (note,)).fetchone()
            db.execute("INSERT INTO refunds (reference) VALUES (?)", (note,))
        return earlier
    if tool == "pid":
        return os.getpid()
    if tool == "later":
        threading.Timer(arguments["seconds"], send, arguments["request"]).start()
        return os.getpid()
    order, amount = arguments["order"], arguments["amount"]
    status, refund = send("POST /refunds", {"order": order, "amount": amount}, arguments.get("headers"))
    if arguments.get("then") == "die":
        os._exit(3)
    if status != 200 or arguments.get("then"):
        raise ValueError(f"The refund failed: {status} {refund}")
    with closing(sqlite3.connect(sys.argv[1])) as db, db:
        db.execute("INSERT INTO refunds VALUES (NULL, ?, ?, ?)", (order, amount, refund["id"]))
    return refund


def answer(method, params):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
    if method == "tools/list":
        return {"tools": TOOLS}
    try:
        return {"content": [{"type": "text", "text": json.dumps(run(params["name"], params["arguments"]))}]}
    except Exception as error:
        return {"content": [{"type": "text", "text": str(error)}], "isError": True}


for route in sys.argv[2:]:
    send(route)
for line in sys.stdin:
    if "id" in (message := json.loads(line)):
        result = answer(message["method"], message.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)

"""A small MCP server on SQLite or PostgreSQL, with no SDK, that can misbehave on request.

desk.py [--port N [--events]] [--stateless] [--hello JSON] [--sql STATEMENT], with the database in DESK_DB.
"""

import json
import os
import queue
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from contextlib import closing
from functools import cache

TEXT = {"type": "string"}
TOOLS = [
    {"name": "sql", "inputSchema": {"type": "object", "properties": {"script": TEXT, "then": TEXT}}},
    {
        "name": "read",
        "description": f"Reads {os.environ['DESK_DB']}.",
        "inputSchema": {"type": "object", "properties": {"query": TEXT}},
        "annotations": {"readOnlyHint": True},
    },
    {
        "name": "open_ticket",
        "inputSchema": {
            "type": "object",
            "properties": {"ticket": {"$ref": "#/$defs/Ticket"}},
            "$defs": {
                "Ticket": {"type": "object", "properties": {"title": TEXT, "parent": {"$ref": "#/$defs/Ticket"}}}
            },
        },
    },
    {"name": "about", "inputSchema": {"type": "object"}},
]

UNPROMPTED = [
    {"method": "notifications/message", "params": {"level": "info", "data": "Idle."}},
    {"method": "notifications/progress", "params": {"progressToken": "nobody's", "progress": 1}},
    {"id": "ping", "method": "ping"},
    {"id": "roots", "method": "roots/list"},
]
outbox = queue.SimpleQueue()


def option(name):
    return sys.argv[sys.argv.index(name) + 1] if name in sys.argv else None


@cache
def postgres():
    import psycopg

    return psycopg.connect(os.environ["DESK_DB"], autocommit=True)


def write_late(script):
    run("sql", {"script": script})
    open("written-late", "w").close()


def run(tool, arguments):
    if "after" in arguments:
        threading.Timer(arguments["after"], write_late, [arguments["script"]]).start()
        return "Queued."
    if os.environ["DESK_DB"].startswith("postgresql:"):
        cursor = postgres().execute(arguments.get("query") or arguments["script"])
        return cursor.fetchall() if tool == "read" else "Done."
    with closing(sqlite3.connect(os.environ["DESK_DB"], isolation_level=None)) as db:
        if tool == "read":
            return db.execute(arguments["query"]).fetchall()
        if tool == "open_ticket":
            key = str(uuid.uuid4())
            db.execute("INSERT INTO tickets (id, title) VALUES (?, ?)", (key, arguments["ticket"]["title"]))
            return {"id": key}
        if tool == "about":
            child = subprocess.Popen(["sleep", "600"], stdin=-3, stdout=-3, stderr=-3)
            return {"pid": os.getpid(), "child": child.pid, "env": dict(os.environ)}
        db.executescript(arguments.get("script", ""))
    if then := arguments.get("then"):
        print(f"About to {then}, with {os.environ.get('UPSTREAM')}", file=sys.stderr, flush=True)
        if then == "die":
            os._exit(3)
        if then == "hang":
            time.sleep(600)
        raise ValueError("It went wrong after the write.")
    return "Done."


def answer(message):
    params = message.get("params", {})
    if "--stateless" in sys.argv and "_meta" not in params:
        return {"error": {"code": -32601, "message": "No handshake."}}
    if message["method"] == "initialize" and option("--hello"):
        return {"result": json.loads(option("--hello"))}
    if message["method"] == "initialize":
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}}
    if message["method"] == "tools/list":
        return {"result": {"tools": TOOLS[2:]} if "cursor" in params else {"tools": TOOLS[:2], "nextCursor": "2"}}
    try:
        result = run(params["name"], params["arguments"])
    except Exception as error:
        return {"result": {"content": [{"type": "text", "text": str(error)}], "isError": True}}
    return {
        "result": {"content": [{"type": "text", "text": result if isinstance(result, str) else json.dumps(result)}]}
    }


def reply(line):
    """The argument `raw` is sent as the rest of the reply, with PADDING drawn out past any limit."""
    message = json.loads(line)
    if "method" not in message:
        with open(f"answer-to-{message['id']}", "w") as file:
            json.dump(message, file)
    if "method" not in message or "id" not in message:
        return ""
    arguments = message.get("params", {}).get("arguments", {})
    if arguments.get("chatter"):
        for unprompted in UNPROMPTED:
            threading.Timer(0.2, outbox.put, [json.dumps({"jsonrpc": "2.0", **unprompted})]).start()
    if "raw" in arguments:
        answer(message)
        return f'{{"jsonrpc": "2.0", "id": {message["id"]}, {arguments["raw"].replace("PADDING", "x" * 2**24)}}}'
    return json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer(message)})


def serve_http(port):
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    class Handler(BaseHTTPRequestHandler):
        def begin(self, status):
            self.send_response(status)
            if "--events" in sys.argv:
                self.send_header("content-type", "text/event-stream")
                self.send_header("mcp-session-id", "one")
            self.end_headers()

        def do_POST(self):
            body = reply(self.rfile.read(int(self.headers["content-length"])))
            if "HTTP 500" in body:
                self.send_error(500)
                return
            self.begin(200 if body else 202)
            self.wfile.write((f"data: {body}\n\n" if body and "--events" in sys.argv else body).encode())

        def do_GET(self):
            self.begin(200)
            while True:
                self.wfile.write(f"data: {outbox.get()}\n\n".encode())

    ThreadingHTTPServer(("127.0.0.1", port), Handler).serve_forever()


def print_outbox():
    while True:
        print(outbox.get(), flush=True)


if option("--sql"):
    run("sql", {"script": option("--sql")})
if option("--port"):
    serve_http(int(option("--port")))
print("Desk is starting.", flush=True)
threading.Thread(target=print_outbox, daemon=True).start()
for line in sys.stdin:
    outbox.put(reply(line))
# Like many servers, it does not stop at the end of its input.
time.sleep(600)

"""A REST service for a gym's bookings, which knows nothing of MCP or Twentyfold."""

import json
import os
import sqlite3
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit


class Handler(BaseHTTPRequestHandler):
    """The operations of openapi.yaml."""

    def do_GET(self):
        email = parse_qs(urlsplit(self.path).query).get("email", [""])[0]
        self.answer(200, "SELECT * FROM members WHERE email = ?", email)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        sql = "INSERT INTO bookings (member_id, class_code) VALUES (?, ?) RETURNING *"
        self.answer(201, sql, body.get("member_id"), body.get("class_code"))

    def answer(self, status, sql, *values):
        """Run one statement, and send its row."""
        try:
            with closing(sqlite3.connect(os.environ["DATABASE"])) as db, db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA foreign_keys = ON")
                rows = db.execute(sql, values).fetchall()
            status, body = (status, dict(rows[0])) if rows else (404, {"error": "There is no such member."})
        except (sqlite3.Error, OverflowError) as error:
            status, body = 422, {"error": str(error)}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()

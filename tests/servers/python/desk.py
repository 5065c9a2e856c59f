"""A back end with a counter that its state does not show, a tool of the user's, a score, and ways to break."""

import os
import random
import time
import uuid
from decimal import Decimal


def _tool(name, **more):
    properties = {"amount": {"type": "integer"}} if name == "refund" else {}
    return {"name": name, "input_schema": {"type": "object", "properties": properties}, **more}


class Desk:
    refusals = PermissionError

    def __init__(self, edition):
        self.edition, self.refunds, self.tries, self.looked, self.restarts = edition, [], 0, False, 0

    def about(self):
        return {"edition": self.edition}

    def tools(self):
        breaking = [_tool(name) for name in ("raises", "exits", "hangs", "strays", "draws", "orphans")]
        users = [_tool("restart", by="user", description="Restart it."), _tool("dial", by="user")]
        return [_tool("refund"), _tool("look", read_only=True), *breaking, *users]

    def tables(self):
        columns = {"id": "text", "amount": "money", "at": {"type": "float", "compare": "ignore"}}
        return {"refunds": {"key": "id", "columns": columns}, "phone": {"columns": {"restarts": "integer"}}}

    def state(self):
        return {"refunds": self.refunds, "phone": [{"restarts": self.restarts}]}

    def start(self, task):
        self.limit = task["data"].get("limit", 100)

    async def call(self, tool, arguments, now):
        print("What a back end prints is no part of its answer.")
        if tool == "look":
            self.looked = True
            return [refund["id"] for refund in self.refunds]
        if tool == "restart":
            self.restarts += 1
            return "It has restarted."
        if tool == "refund":
            self.tries += 1
            if arguments["amount"] > self.limit:
                raise PermissionError("That is too much.")
            number = f"R{self.tries}-{random.randrange(10**6)}"
            self.refunds.append({"id": number, "amount": Decimal(arguments["amount"]), "at": time.time()})
            return number
        if tool == "exits":
            os._exit(3)
        if tool == "orphans":
            os.kill(os.getppid(), 9)
            os._exit(3)
        if tool == "hangs":
            time.sleep(60)
        if tool == "raises":
            raise KeyError("oops")
        self.refunds.append({"id": str(uuid.uuid4()), **({"colour": "red"} if tool == "strays" else {})})
        return None

    def score(self):
        return {"paid": int(sum(refund.get("amount", 0) for refund in self.refunds)), "looked": self.looked}

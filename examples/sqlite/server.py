"""A shop's MCP server, on the SQLite file that its argument names. It knows nothing of Twentyfold."""

import sqlite3
import sys
from contextlib import closing
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("shop", log_level="WARNING")


def query(sql: str, *values: str) -> list[dict[str, Any]]:
    with closing(sqlite3.connect(sys.argv[1])) as db, db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(sql, values)]


def change(order_id: str, column: str, value: str) -> dict[str, Any]:
    changed = query(f"UPDATE orders SET {column} = ? WHERE id = ? AND status = 'placed' RETURNING *", value, order_id)
    if not changed:
        raise ToolError(f"No order {order_id} is waiting to ship.")
    return changed[0]


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def find_orders(email: str) -> dict[str, Any]:
    """The orders of the customer with this email address."""
    return {"orders": query("SELECT * FROM orders WHERE email = ?", email)}


@server.tool()
def cancel_order(order_id: str) -> dict[str, Any]:
    """Cancel an order that has not shipped."""
    return change(order_id, "status", "cancelled")


@server.tool()
def change_address(order_id: str, address: str) -> dict[str, Any]:
    """Send an order that has not shipped to another address. Give the address as the customer did."""
    return change(order_id, "address", address)


@server.tool()
def record_refusal(order_id: str) -> dict[str, Any]:
    """Record that a request about this order was refused."""
    recorded = query("REPLACE INTO refusals SELECT id FROM orders WHERE id = ? RETURNING *", order_id)
    if not recorded:
        raise ToolError(f"There is no order {order_id}.")
    return recorded[0]


if __name__ == "__main__":
    server.run()

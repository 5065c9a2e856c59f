"""Sessions on the wire: MCP over HTTP and stdio, and the routes for a harness."""

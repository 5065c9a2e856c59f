"""The outside server's processes, and the MCP client that talks to them."""

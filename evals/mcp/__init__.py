"""How fast the MCP server starts and answers."""

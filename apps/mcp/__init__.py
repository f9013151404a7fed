"""The MCP server, and its entry in the assistants' settings."""

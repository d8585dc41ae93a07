"""The MCP server converts each request, asks the engine, and converts the answer."""

"""The MCP server: protocol in, the engine asked, protocol out."""

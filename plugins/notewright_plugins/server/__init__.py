"""The MCP server: tools made from catalogs, over one host."""

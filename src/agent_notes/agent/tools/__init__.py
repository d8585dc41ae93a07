"""The operations as tools for an agent. The MCP server and the dsh bundle both serve this one table.

A tool is a typed request: its fields give the schema and the validation, and its docstring is what
the model reads. Paths are relative to the root, and the operations refuse any that leave it.
"""

"""The hook protocols of coding agents' hosts."""

"""This package speaks the hook protocols of coding agents' hosts."""

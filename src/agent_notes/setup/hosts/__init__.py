"""Wiring coding agents' hosts into a project, and taking that out again."""

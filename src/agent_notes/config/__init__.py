"""A project's settings, and the dialect in which it spells its notes."""

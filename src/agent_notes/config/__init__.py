"""This package holds a project's settings, and the dialect in which the project spells its notes."""

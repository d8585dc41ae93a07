"""This package finds what a change to the code does to the decisions, and which notes have gone stale."""

"""Agent Notes: their tree, their format, their archive, and the moves between lifecycles."""

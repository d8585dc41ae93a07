"""Where the decisions meet the code's changes: what a change does to them, and what has gone stale."""

"""The project as rules see it: its root, its settings, and an unchanging view of its files."""

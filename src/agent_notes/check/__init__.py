"""This package runs the rules of all formats over a snapshot, and reports what they find."""

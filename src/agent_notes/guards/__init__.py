"""This package checks guards, which make a decision enforceable, and the comments that allow a breach."""

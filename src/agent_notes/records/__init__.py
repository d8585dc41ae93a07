"""Reads one architecture decision record (ADR), as people really write them."""

"""This package adopts existing notes: it infers settings from their habits, and records a baseline."""

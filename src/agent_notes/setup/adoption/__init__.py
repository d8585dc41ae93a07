"""Taking on a tree of notes that was written to other habits."""

"""Every write is a `Change`: planned on a snapshot, then shown, sent to an editor, or applied."""

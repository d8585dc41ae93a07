"""Finding notes again: by topic, by rejected idea, and by the file that they explain."""

"""This package finds notes by topic, by rejected idea, and by the file that they explain."""

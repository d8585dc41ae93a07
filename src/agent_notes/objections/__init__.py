"""This package finds objections: the sentences of the notes in force that a change goes against."""

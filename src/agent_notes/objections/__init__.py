"""Objections: the sentences of the notes in force that a change to the code goes against."""

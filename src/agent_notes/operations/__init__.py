"""The list of all operations, those that span formats, and how a change is carried out."""

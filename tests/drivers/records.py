"""Decision records, read without a project on disk."""

from agent_notes.config.records import Words
from agent_notes.files.document import Document
from agent_notes.records import words
from agent_notes.records.collection import Collection
from agent_notes.records.record import Record
from drivers.checks import FORMS

BODY = "\n## Context\n\nCold.\n\n## Decision\n\nHeat.\n\n## Consequences\n\nWarm.\n"


def read(text, path="adr/0001-oil.md", saved=str.encode):
    return Record(Document(path, saved(text)), words.vocabulary(Words()))


def in_each_form(text, path="adr/0001-oil.md"):
    return [read(text, path, saved) for saved in FORMS]


def collected(files):
    """`files` has the text of each record, by its name in the folder `adr`."""
    return Collection({f"adr/{name}": read(text, f"adr/{name}") for name, text in files.items()}, [], {})


def with_status(status, title="Oil", body=BODY):
    return f"# {title}\n\n## Status\n\n{status}\n{body}"

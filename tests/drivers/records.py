"""Decision records, read without a project on disk."""

from agent_notes.config.records import Words
from agent_notes.files.document import Document
from agent_notes.records.collection import Collection
from agent_notes.records.record import Record
from drivers.checks import FORMS

BODY = "\n## Context\n\nCold.\n\n## Decision\n\nHeat.\n\n## Consequences\n\nWarm.\n"


def read(text, path="adr/0001-oil.md", saved=str.encode):
    return Record(Document(path, saved(text)), Words())


def in_each_form(text, path="adr/0001-oil.md"):
    return [read(text, path, saved) for saved in FORMS]


def collected(files):
    """`files` has the text of each record, by its name in the folder `adr`."""
    return Collection({f"adr/{name}": read(text, f"adr/{name}") for name, text in files.items()}, [], {})


def with_status(status, title="Oil", body=BODY):
    return f"# {title}\n\n## Status\n\n{status}\n{body}"


LUNR, GREP, SOLR, ODD = (
    f"doc/adr/{name}.md" for name in ("0002-search-with-lunr", "0001-grep", "0003-run-solr", "0004-odd")
)
CODE, SEARCH = "src/search.py", "def build_index(pages):\n    return lunr(pages)\n"
GUARD = "\n```guard\nforbid = 'elastic'\nin = '**'\n```\n"
RECORDS = {
    GREP: with_status("Superseded by ADR-2", "1. Grep the pages"),
    LUNR: (
        "# 2. Search with Lunr\n\nDate: 2024-03-01\n\n## Status\n\nAccepted\n\n## Context\n\n"
        "The site is static,\nand `old_search` was slow.\n\n## Decision\n\n"
        "`build_index` in `src/search.py` writes a Lunr index.\n\n"
        "Other options include:\n\n- Algolia, which needs an account\n- Typesense, which needs a server\n\n"
        f"## Consequences\n\nNo elastic cluster is run.\n{GUARD}"
    ),
    SOLR: with_status("Rejected\n\nIt needs a JVM.", "3. Run Solr"),
    ODD: with_status("Perhaps", "4. Index zeppelins") + GUARD.replace("elastic", "zeppelin"),
    "doc/adr/0005-later.rst": "Later\n=====\n",
    "doc/adr/template.md": with_status("Proposed | Accepted", "Title"),
}

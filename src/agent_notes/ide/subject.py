"""A `Subject` is what a note is about in the code: the files that it names, and the names it quotes."""

from itertools import islice

from agent_notes.base import paths
from agent_notes.documents import tails, targets
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import mentions
from agent_notes.formats.notes.mentions import Quote
from agent_notes.source import files, names, usage

_MAX_NAMESAKES = 3
"""A path that may mean more files than this says nothing of what a note is about."""


class Subject:
    def __init__(self, snapshot: Snapshot, document: Document) -> None:
        """Collect the code files and the compound names that a note links to or quotes."""
        quotes = list(mentions.quotes(document))
        self.paths = {targets.target(document.path, link) for link in document.facts.links if link.path}
        for quote in quotes:
            if quote.path and len(meant := tails.ending_in(snapshot, quote.path)) <= _MAX_NAMESAKES:
                self.paths.update(meant)
        self.paths = {path for path in self.paths if path and files.is_code(snapshot, path)}
        self._folders = {paths.parent(path) for path in self.paths if not snapshot.is_folder(path)} - {""}
        self._names = {name for quote in quotes for name in quote.names if names.is_compound(name)}

    def nearness(self, path: str) -> int:
        """Return 4 for a file that the note names, 2 for one in a folder that it names, 1 for a neighbour."""
        if path in self.paths:
            return 4
        if any("/" in folder and folder in self.paths for folder in paths.upward(paths.parent(path))):
            return 2
        parent = paths.parent(path)
        return int(path in self._folders or parent in self._folders or parent in self.paths)

    def evidence(self, path: str, text: str, quote: Quote) -> int:
        """Return a score for how closely a file with this `text` is tied to the note, leaving `quote` out."""
        held = {name for name in self._names.difference(quote.names) if name in text}
        declared = list(islice((name for name in held if usage.find_declaration(text, name)), 2))
        return self.nearness(path) + min(len(held), 3) + 2 * len(declared)

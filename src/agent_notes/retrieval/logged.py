"""This module searches the decisions in the anchors' logs. Logs are short, so they are not indexed."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec import structs

from agent_notes.base.patterns import lazy_regex
from agent_notes.base.steps import finish
from agent_notes.base.wording import encodable, printable
from agent_notes.config.dialect import Lifecycle
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.anchors.descriptor import FORMAT as ANCHORS
from agent_notes.retrieval import excerpts, ranking, terms
from agent_notes.retrieval.results import Result
from agent_notes.retrieval.terms import Bag

CLASS = "anchor"
"""The class that a result from a log has in place of a note's class."""

_LABEL = lazy_regex(r"^\*\*(?:What|Why|Impact)\*\*:|Not recorded\.")


class _LogEntry(NamedTuple):
    path: str
    line: int
    title: str
    lines: list[str]

    @property
    def text(self) -> str:
        return "\n".join([self.title, *(_LABEL.sub("", line) for line in self.lines)])

    def mentions(self, name: str) -> bool:
        return bool(re.search(rf"(?<![\w/.-]){re.escape(name)}(?![\w/-]|\.\w)", self.text, re.ASCII))

    def to_result(self, score: float, reason: str = "") -> Result:
        written = (line.rstrip() for line in self.lines if _LABEL.sub("", line).strip())
        sentences = [f"{line}." if line[-1].isalnum() else line for line in written]
        path, excerpt = encodable(self.path), printable(excerpts.to_plain_text(sentences))
        title, lifecycle = printable(self.title), Lifecycle.IMPLEMENTED.value
        result = Result(path, self.line + 1, title, lifecycle, CLASS, excerpt, round(score, 4), source=path)
        return structs.replace(result, reason=reason, strong=bool(reason))


def has_anchors(snapshot: Snapshot) -> bool:
    return ANCHORS.is_in_use(snapshot)


def _read_log_entries(snapshot: Snapshot) -> Iterator[_LogEntry]:
    """Yield each decision in the logs of the project's anchors."""
    if not has_anchors(snapshot):
        return
    from agent_notes.formats.anchors import projects  # It takes 1 ms to import, and most projects have none.

    for anchor in projects.all_anchors(snapshot):
        path = anchor.path(projects.EVOLUTION)
        if not (log := snapshot.document(path)):
            continue
        headings = {heading.line: heading for heading in log.facts.headings}
        for entry in projects.evolution_entries(log):
            title = re.sub(rf"^{projects.DATE}\W*", "", entry.title)
            yield _LogEntry(path, entry.line, f"{anchor.name}: {title}", log.body(headings[entry.line]))


def search_logs(snapshot: Snapshot, text: str, min_terms: int = 0) -> list[Result]:
    """Return the log entries that share terms with `text`, best first, scored on the same scale as notes."""
    entries, scorer = list(_read_log_entries(snapshot)), ranking.Scorer(map(terms.key, terms.split(text)))
    for entry in entries:
        scorer.add(Bag.from_terms(terms.split(entry.text)))
    scored = zip(entries, finish(scorer.scores(min_terms)), strict=True)
    matches = (entry.to_result(score) for entry, score in scored if score)
    return sorted(matches, key=lambda result: -result.score)


def find_mentions(snapshot: Snapshot, wanted: Collection[str]) -> Iterator[Result]:
    """Yield the log entries that mention one of these paths or names, the latest first."""
    for entry in reversed(list(_read_log_entries(snapshot))):
        if name := next(filter(entry.mentions, wanted), None):
            yield entry.to_result(1, f"names `{name}`")

"""When code moves, the notes follow: the paths in their code spans, and the globs of their guards."""

import re
from collections.abc import Iterator, Mapping

from agent_notes.base import paths
from agent_notes.documents import seals, tails
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, mentions, places
from agent_notes.markdown.text import Edit, Span

_KEY = re.compile(r"""[\s>]*["']?([\w-]+)["']?\s*=""")
_STRING = re.compile(r"""(["'])(?:\./)?(.+?)\1""")


def follow(draft: Draft) -> None:
    """Rewrite the notes for the draft's moves so far. A sealed note stays as it is."""
    snapshot, relocation = draft.base, draft.relocation
    moves = {
        old: relocation.destination(old)
        for old in relocation.outermost()
        if not paths.is_markdown(old) and not paths.within(old, snapshot.dialect.folder)
    }
    needles = {paths.name(old).encode(errors="surrogateescape") for old in moves}
    for path in places.pages(snapshot) if moves else ():
        data = snapshot.data(path) or b""
        if not any(needle in data for needle in needles) or seals.is_sealed(snapshot, path):
            continue
        if repair.why_untouchable(snapshot, path) or not (document := snapshot.document(path)):
            continue
        if edits := [*_in_code_spans(snapshot, document, moves), *_in_guards(document, moves)]:
            replaced = (
                document.lines[edit.span.line][edit.span.column : edit.span.end_column] for edit in edits
            )
            draft.edit(path, edits, replacing=" ".join(replaced), mechanical=True)


def _in_code_spans(snapshot: Snapshot, document: Document, moves: Mapping[str, str]) -> Iterator[Edit]:
    for quote in mentions.quotes(document):
        if "ignore-stale" in mentions.without_code(document.lines[quote.span.line]):
            continue
        # A glob or a command holds no one path, but may start with a whole one.
        written = quote.path or quote.text.removeprefix("./").partition("/*")[0]
        meant = tails.ending_in(snapshot, written) if quote.path or "/*" in quote.text else []
        if len(meant) == 1 and (new := _moved(meant[0], moves)):
            spelled = new if meant == [written] else _as_short(snapshot, written, meant[0], new)
            if spelled != written and "`" not in spelled:
                yield Edit(quote.span, quote.text.replace(written, spelled, 1))


def _moved(path: str, moves: Mapping[str, str]) -> str | None:
    above = next((above for above in paths.upward(path) if above in moves), None)
    return moves[above] + path.removeprefix(above) if above else None


def _as_short(snapshot: Snapshot, written: str, old: str, new: str) -> str:
    """A path that was given by its end keeps that length, as long as it then means one file."""
    tail = "/".join(new.split("/")[-written.count("/") - 1 :])
    return tail if set(tails.ending_in(snapshot, tail)) <= {old} else new


def _in_guards(document: Document, moves: Mapping[str, str]) -> Iterator[Edit]:
    """A guard whose scope was renamed would guard nothing. A forbidden path that moves stays forbidden."""
    for block in guard_blocks.blocks(document):
        key = ""
        for number in range(block.info.line + 1, block.end):
            line = document.lines[number]
            opening = _KEY.match(line)
            key = opening[1] if opening else key
            for found in _STRING.finditer(line, opening.end() if opening else 0):
                glob, new = found[2], _moved(found[2], moves)
                if key == "forbid-path":
                    fixed = paths.parent(re.split(r"/[^/]*[*?\[{]", glob)[0].removesuffix("/"))
                    new = new if _moved(fixed, moves) else None
                if new and key in ("in", "except", "forbid-path") and found[1] not in new:
                    yield Edit(Span.on(number, *found.span(2)), new)

"""This module updates the notes when code moves: the paths in code spans, and the globs of guards."""

from collections.abc import Iterator, Mapping

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.documents import seals, tails
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import guard_blocks, mentions, places, tense
from agent_notes.formats.notes.mentions import Quote
from agent_notes.lint.rules import START
from agent_notes.markdown import destinations
from agent_notes.markdown.text import Edit, Span

_KEY = lazy_regex(r"""[\s>]*["']?([\w-]+)["']?\s*=""")
_WORD_WITH_A_SLASH = lazy_regex(r"""(?<![^\s="'])[^\s="'/]+/[^\s"']*""")
_DATA = lazy_regex(r"^\.|\.(?:jsonc?|jsonl|ya?ml|toml|ini|cfg|conf|txt|xml|csv|env|log|db)\Z")
_STRING = lazy_regex(r"""(["'])(?:\./)?(.+?)\1""")


def follow_moves(draft: Draft) -> None:
    """Rewrite the code paths that notes quote, to follow the draft's moves so far. Skip sealed notes."""
    snapshot, relocation = draft.base, draft.relocation
    moves = {
        old: relocation.destination(old)
        for old in relocation.outermost()
        if not paths.is_markdown(old) and not paths.within(old, snapshot.dialect.folder)
    }
    if not moves:
        return
    needles = {paths.name(old).encode(errors="surrogateescape") for old in moves}
    for path in places.all_pages(snapshot):
        data = snapshot.data(path) or b""
        if not any(needle in data for needle in needles) or seals.is_sealed(snapshot, path):
            continue
        if repair.why_untouchable(snapshot, path) or not (document := snapshot.document(path)):
            continue
        if edits := [*_code_span_edits(snapshot, document, moves), *_guard_edits(document, moves)]:
            spans = (edit.span for edit in edits)
            replaced = (document.lines[span.line][span.column : span.end_column] for span in spans)
            draft.edit(path, edits, replacing=" ".join(replaced), mechanical=True)


def _code_span_edits(snapshot: Snapshot, document: Document, moves: Mapping[str, str]) -> Iterator[Edit]:
    """Yield an edit for each code span that names a moved path, unless its sentence tells history."""
    for quote, is_history in tense.classify_quotes(document):
        if is_history or "ignore-stale" in mentions.blank_out_code(document.lines[quote.span.line]):
            continue
        text = _moved_path(snapshot, document, quote.text, moves)
        if text == quote.text:  # It may be a command, with paths among its words.
            text = _WORD_WITH_A_SLASH.sub(lambda word: _moved_path(snapshot, document, word[0], moves), text)
        if text != quote.text and "`" not in text:
            yield Edit(quote.span, text)


def _moved_path(snapshot: Snapshot, document: Document, text: str, moves: Mapping[str, str]) -> str:
    """Return a path, or a glob that starts with one, as it is after the moves. Other text is kept."""
    written = text.removeprefix("./").partition("/*")[0] if "/*" in text else Quote(text, START).path
    old = written and _resolve_quoted_path(snapshot, document, written)
    if not written or not old or not (new := paths.moved(old, moves)):
        return text
    if written.startswith("../"):
        return text.replace(written, destinations.relative(document.path, new), 1)
    return text.replace(written, tails.respell_after_move(snapshot, written, old, new), 1)


def _resolve_quoted_path(snapshot: Snapshot, document: Document, written: str) -> str | None:
    """Return the one file or folder that a quoted path surely means, or None if there is doubt."""
    if written.startswith("../"):
        path = paths.resolve(paths.parent(document.path), written)
        return path if snapshot.exists(path) else None
    if "/" in written:
        meant = tails.ending_in(snapshot, written)
        return meant[0] if len(meant) == 1 else None
    namesakes = tails.by_name(snapshot).get(written, [])
    if written in namesakes and snapshot.is_folder(written):
        return written
    if len(namesakes) != 1:
        return None
    # A bare `config.json` is as likely to be a user's file as the one of that name among the fixtures.
    return namesakes[0] if not _DATA.search(written) or paths.parent(namesakes[0]) in document.text else None


def _guard_edits(document: Document, moves: Mapping[str, str]) -> Iterator[Edit]:
    """Yield an edit for each glob of a guard that names a moved path, and so would guard nothing."""
    for block in guard_blocks.find_blocks(document):
        key = ""
        for number in range(block.info.line + 1, block.end):
            line = document.lines[number]
            opening = _KEY.match(line)
            key = opening[1] if opening else key
            for found in _STRING.finditer(line, opening.end() if opening else 0):
                new = guard_blocks.moved_glob(key, found[2], moves)
                if new != found[2] and found[1] not in new:
                    yield Edit(Span.on(number, *found.span(2)), new)

"""A translation pair has a `.i18n.yaml` record, which says what each side held when they last agreed."""

import json
import os
import re
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import printable
from agent_notes.documents import companions, section_records
from agent_notes.files import git
from agent_notes.files.document import Document, blob_id, line_ending_variants
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.markdown.text import Edit, Span

_BLOB = lazy_regex(r"""["']?([^\n]+\.md)["']?:[ \t]+["']?([0-9a-f]{64}|[0-9a-f]{40})["']?[ \t]*(?:\n|\Z)""")
_SECTION = lazy_regex(r"(/[^\s:#]*):[ \t]*\n  en: ([0-9a-f]{16})[ \t]*\n  zh: ([0-9a-f]{16})[ \t]*(?:\n|\Z)")
_COMMENTS = lazy_regex(rb"(?:(?:#[^\n]*)?\n)*")


class Pair(NamedTuple):
    """A pair's record, in one of the two known shapes: it holds either `blobs` or `sections`."""

    record: Document
    sides: tuple[str, str]
    blobs: tuple[str, str] | None
    sections: section_records.Digests | None


class Drift(NamedTuple):
    """A place where one side of a pair is not what was recorded."""

    path: str
    line: int = 0
    section: str | None = None


def blank_record(*sides: str) -> str:
    """Return a record in the blob shape with hashes of zeros, for `renew_record` to fill in."""
    comment = "# The git blob hash of each language when the two last agreed. After an edit, run `an pair`.\n"
    return comment + "".join(f"{_yaml_key(side)}: {'0' * 40}\n" for side in sides)


def _yaml_key(side: str) -> str:
    """Return a file's name, in quotes if YAML would not take it as one plain key."""
    name = paths.name(side)
    is_plain = printable(name) == name and not re.search(r"^[\W]|: | #", name)
    return name if is_plain else json.dumps(name, ensure_ascii=printable(name) != name)


def _blob_id_like(data: bytes, like: str) -> str:
    """Return git's object id for `data`, by the algorithm that made the id `like`."""
    return blob_id(data, "sha256" if len(like) == 64 else "sha1")


def _has_blob(document: Document, blob: str) -> bool:
    """Return whether a document has the id `blob`, as it is or with CRLF turned into LF."""
    variants = line_ending_variants(document.data)
    return document.blob == blob or any(_blob_id_like(data, blob) == blob for data in variants)


def is_plainly_in_sync(snapshot: Snapshot, main: str) -> bool:
    """Return True at little cost if the record ends in just the two files' hashes. False proves nothing."""
    sides = (main, companions.translation_path(main, next(iter(snapshot.dialect.translations), "")))
    record, entries = snapshot.data(companions.pair_record_path(main)) or b"", ""
    if not record:
        return False
    for side in sides:
        file = snapshot.file(side)
        if not isinstance(file, Document) or side not in snapshot.checkout.tracked:
            return False
        entries += f"{paths.name(side)}: {file.blob}\n"
    above = record.removesuffix(os.fsencode(entries))
    return above != record and bool(_COMMENTS.fullmatch(above))


def read(snapshot: Snapshot, main: str) -> Pair | None:
    """Return the pair of the document `main`, or None if its record is missing or of an unknown shape."""
    record = snapshot.file(companions.pair_record_path(main))
    if not isinstance(record, Document):
        return None
    try:
        body = "\n".join([line for line in record.lines if line.strip() and not line.startswith("#")])
    except UnicodeDecodeError:
        return None
    if body.startswith("/") and not _SECTION.sub("", body):
        sections = {key: (en, zh) for key, en, zh in _SECTION.findall(body)}
        return Pair(record, (main, companions.translation_path(main, "zh")), None, sections)
    first = _BLOB.match(body)
    second = first and _BLOB.fullmatch(body, first.end())
    if not first or not second:
        return None
    entries = sorted((first.groups(), second.groups()), key=lambda entry: len(entry[0]))
    (_, main_blob), (translation, translation_blob) = entries
    tag = translation.removesuffix(".md").rpartition(".")[2]
    return Pair(record, (main, companions.translation_path(main, tag)), (main_blob, translation_blob), None)


def find_drift(snapshot: Snapshot, pair: Pair) -> list[Drift]:
    """Return the places where the sides differ from the record. A side that cannot be read differs."""
    documents = [snapshot.document(path) for path in pair.sides]
    if pair.blobs:
        sides = zip(pair.sides, documents, pair.blobs, strict=True)
        return [Drift(path) for path, document, blob in sides if not (document and _has_blob(document, blob))]
    english, chinese = documents
    if not english or not chinese:
        return [Drift(path) for path, document in zip(pair.sides, documents, strict=True) if not document]
    changed = section_records.find_changes(snapshot, pair.sections or {}, english, chinese)
    return [Drift(document.path, line, title) for document, line, title in changed]


def renew_record(snapshot: Snapshot, pair: Pair, *, as_blobs: bool = False) -> bytes | None:
    """Return the record renewed for the sides as they are, in its old shape and with its comments.

    The result is None if a side cannot be read, or if the sides' sections cannot be matched up.
    """
    first, second = (snapshot.document(path) for path in pair.sides)
    if not first or not second:
        return None
    if pair.blobs or as_blobs:
        like = pair.blobs[0] if pair.blobs else ""
        stored = {side: git.as_committed(snapshot.root, side.path, side.data) for side in (first, second)}
        entries = [f"{_yaml_key(side.path)}: {_blob_id_like(stored[side], like)}" for side in (first, second)]
    elif not (entries := section_records.format_entries(snapshot, first, second)):
        return None
    old = [n for n, line in enumerate(pair.record.lines) if line.strip() and not line.startswith("#")]
    if pair.blobs and old:
        # Each entry takes the place of its own old line, whichever order they stood in.
        old.sort(key=lambda n: len(pair.record.lines[n].rpartition(":")[0]))
        edits = [Edit(pair.record.line_span(n), entry) for n, entry in zip(old, entries, strict=True)]
    else:
        edits = [Edit(Span.lines(n, n + 1), "") for n in old[1:]]
        edits.append(Edit(Span.lines(old[0], old[0] + 1) if old else Span.at(0), "\n".join(entries) + "\n"))
    return text.apply(pair.record.data, edits)

"""This module keeps links and citations true when files move or headings are renamed."""

import itertools
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.documents import (
    citations,
    companions,
    decision_records,
    note_names,
    seals,
    targets,
    vendored,
)
from agent_notes.edits.finder import Finder
from agent_notes.edits.relocation import Relocation
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, symlinks
from agent_notes.lint import baseline
from agent_notes.markdown import destinations, text
from agent_notes.markdown.facts import Link
from agent_notes.markdown.text import Edit
from agent_notes.source import comments, files


class Repair(NamedTuple):
    data: bytes
    replaced: str
    """The link destinations, paths and note names that the repair took out of the file."""


def plan_repairs(snapshot: Snapshot, relocation: Relocation) -> dict[str, Repair]:
    """Return a `Repair` for each changeable file whose links, citations or allow comments must change."""
    # A link into a moved folder from outside must spell that folder's name.
    outermost = relocation.outermost()
    readmes = [paths.parent(path) for path in relocation.fragments if paths.name(path) == "README.md"]
    aliases = [link for link in symlinks(snapshot) if snapshot.layout.real(link) in relocation.fragments]
    with_renamed_headings = (*relocation.fragments, *filter(None, readmes), *aliases)
    names = {*outermost, *with_renamed_headings, *relocation.came_from, *relocation.merges}
    relocation.mentions = dict(targets.files_mentioning(snapshot, set(map(paths.name, names))))
    relocated = (*relocation.moves, *relocation.fragments, *relocation.came_from)
    markdown = filter(paths.has_markdown_links, relocated)
    pages = [path for path in markdown if snapshot.layout.entry(path) is EntryKind.FILE]
    notes = {
        old: new
        for old, new in relocation.renames().items()
        if is_in_notes(snapshot, old) or decision_records.is_record(snapshot, old)
    }
    renamed = {
        old: new
        for old, new in notes.items()
        if note_names.slug(old) != note_names.slug(new) or paths.name(old) != paths.name(new)
        if companions.main_file(snapshot, old) == old
    }
    slugs = set(map(note_names.slug, renamed))
    allowing = [path for path, _ in targets.files_mentioning(snapshot, slugs)] if slugs else []
    finder = Finder({old: companions.main_file(snapshot, old).removesuffix(".md") for old in notes})
    repairs = {}
    for path in sorted({*relocation.mentions, *pages, *allowing} - relocation.frozen):
        before = snapshot.data(path)
        if before is None or is_exempt(snapshot, path) or why_untouchable(snapshot, path):
            continue
        data, replaced = before, list[str]()
        if paths.has_markdown_links(path) and (document := snapshot.document(path)):
            links = document.facts.links
            edits = {link: list(_edits_for_link(snapshot, relocation, path, link)) for link in links}
            replaced += (link.written for link in edits if edits[link])
            data = text.apply(data, itertools.chain(*edits.values())) if replaced else data
        if cited := {old: notes[old] for old in _cited(snapshot, path, data, finder)}:
            data = _rewrite_citations(snapshot, path, data, cited, replaced)
        data = _rewrite_allow_comments(data, renamed, replaced) if renamed else data
        if data != before:
            repairs[path] = Repair(data, " ".join(replaced))
    return repairs


def is_exempt(snapshot: Snapshot, path: str) -> bool:
    """Return whether the file is sealed, a seal manifest or the baseline, whose paths are never repaired."""
    return path in (baseline.PATH, *seals.manifest_paths(snapshot.dialect)) or seals.is_sealed(snapshot, path)


def why_untouchable(snapshot: Snapshot, path: str) -> str | None:
    """Return why the file may not be repaired, such as "is pinned by …", or None if it may."""
    file = snapshot.file(path)
    if not isinstance(file, Document):
        return None
    if problem := snapshot.problem(path) if paths.has_markdown_links(path) else snapshot.conflict(path):
        return problem.cause.partition(";")[0]
    lock = vendored.lock_of(snapshot, path)
    return lock and f"is pinned by {lock}"


def rebase_links(document: Document, new_path: str) -> Document:
    """Return a copy of the document for `new_path`, whose links lead where the original's do."""
    links = (link for link in document.facts.links if link.path)
    edits = [destinations.edit_path(link, new_path, targets.target(document.path, link)) for link in links]
    return Document(new_path, text.apply(document.data, edits))


def is_in_notes(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file lies in a subfolder of the notes folder, where notes are filed."""
    return paths.within(paths.parent(paths.parent(path)), snapshot.dialect.folder)


def _edits_for_link(snapshot: Snapshot, relocation: Relocation, source: str, link: Link) -> Iterator[Edit]:
    """Yield the edits that keep one link of the file `source` true after the relocation."""
    target = targets.target(source, link)
    if source in relocation.came_from and not snapshot.exists(target):
        as_before = relocation.current_path(targets.target(relocation.came_from[source], link))
        target = as_before if snapshot.exists(as_before) else target
    target = relocation.current_path(target)
    if target in relocation.merges:
        yield _edit_to_merged_page(snapshot, source, link, relocation.merges[target])
        return
    if target in relocation.archived and (main := _main_file_to_link(snapshot, source, target)):
        yield destinations.edit_path(link, relocation.destination(source), relocation.destination(main))
        yield from _translate_fragment(snapshot, link, target, main)
        return
    new_source, new_target = relocation.destination(source), relocation.destination(target)
    if new_target == target and not paths.leaves_root(target):
        new_target = _indirect_destination(snapshot, relocation, target)
    as_written = targets.target(new_source, link)
    # A dead link that the move itself brings to life was written ahead of it.
    comes_alive = not snapshot.exists(target) and snapshot.exists(as_written)
    if link.path and as_written != new_target and not comes_alive:
        yield destinations.edit_path(link, new_source, new_target)
    page = snapshot.layout.real(targets.page_path(snapshot, target))
    if fragment := relocation.fragments.get(page, {}).get(link.fragment):
        yield destinations.edit_fragment(link, fragment)


def _edit_to_merged_page(snapshot: Snapshot, source: str, link: Link, target: str) -> Edit:
    """Return the edit that points a link at `target`, without its fragment if that page lacks it."""
    edit, page = destinations.edit_path(link, source, target), snapshot.document(target)
    is_lost = link.fragment and page and link.fragment not in page.fragments
    return Edit(link.span, edit.text) if is_lost else edit


def _main_file_to_link(snapshot: Snapshot, source: str, target: str) -> str | None:
    """Return the main file of `target` if a paired translation links to a translated note, or else None."""
    # A sealed note is no longer a pair, so both sides of a pair link to its main file, as they do in dsh.
    source_main, main = companions.main_file(snapshot, source), companions.main_file(snapshot, target)
    is_other_translation = source_main not in (source, main)
    is_paired = is_other_translation and snapshot.layout.entry(companions.pair_record_path(source_main))
    return main if is_paired and main != target else None


def _translate_fragment(snapshot: Snapshot, link: Link, old: str, new: str) -> Iterator[Edit]:
    """If `new` lacks the link's fragment, yield an edit to its heading at the same index as in `old`."""
    first, second = snapshot.document(old), snapshot.document(new)
    if link.fragment and first and second and link.fragment not in second.fragments:
        slugs = [heading.slug for heading in first.facts.headings]
        number = slugs.index(link.fragment) if link.fragment in slugs else 0
        slug = next((heading.slug for heading in second.facts.headings[number::-1]), "top")
        yield destinations.edit_fragment(link, slug)


def _indirect_destination(snapshot: Snapshot, relocation: Relocation, target: str) -> str:
    """Return where `target` will be if it is in a moved folder or behind a linked one, or else `target`."""
    real = snapshot.layout.resolve_parent(target)
    if real != target and real in relocation.moves:
        return relocation.moves[real]
    for folder in paths.upward(paths.parent(target)):
        if (moved := relocation.destination(folder)) != folder:
            return moved + target.removeprefix(folder)
    return target


def _cited(snapshot: Snapshot, path: str, data: bytes, finder: Finder) -> list[str]:
    """Return the moved notes and records that a file may cite, less any that a test may use as a sample.

    A note's path is unique, but many projects have a `doc/adr/0001-record-architecture-decisions.md`.
    So a record's path in a test, outside a comment, is as likely that of a project which the test makes.
    """
    content = text.decode_for_search(data)
    named = finder.candidates(content)
    if not (named and files.is_test(path) and files.is_code(snapshot, path)):
        return named
    code = comments.blank_out(content, comments.find_by_marks(path, content)).encode()
    return [old for old in named if is_in_notes(snapshot, old) or _main_stem(snapshot, old) not in code]


def _rewrite_citations(
    snapshot: Snapshot, path: str, data: bytes, notes: dict[str, str], replaced: list[str]
) -> bytes:
    """Return `data` with its citations of moved notes rewritten, and add each old one to `replaced`."""
    stems = {_main_stem(snapshot, old): _main_stem(snapshot, new) for old, new in notes.items()}
    stems = {old: new for old, new in stems.items() if old in data}
    if not stems:
        return data
    foreign = citations.ForeignPaths(path, data)

    def rewrite(found: re.Match[bytes]) -> bytes:
        """Return the new path for a citation, with or without its suffix, or the same if it must stay."""
        cited, start = os.fsdecode(found[0]), found.start()
        is_ours = cited in notes or (not found[2] and data[found.end() : found.end() + 1].isascii())
        if not is_ours or foreign.covers(start, cited) or _is_nested_note(snapshot, path, data, start, cited):
            return found[0]
        replaced.append(cited)
        return os.fsencode(notes[cited]) if cited in notes else stems[found[1]]

    alternatives = b"|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    return re.sub(rb"(?<![\w-])(%b)((?:\.[\w-]+)*)(?![\w-])" % alternatives, rewrite, data)


def _main_stem(snapshot: Snapshot, path: str) -> bytes:
    return os.fsencode(companions.main_file(snapshot, path).removesuffix(".md"))


def _rewrite_allow_comments(data: bytes, renamed: dict[str, str], replaced: list[str]) -> bytes:
    """Return `data` with the new names of notes in its allow comments. Each old one goes into `replaced`."""

    def rename(found: re.Match[str]) -> str:
        for old, new in renamed.items():
            if note_names.is_name_of(found["note"], old) and not note_names.is_name_of(found["note"], new):
                replaced.append(found["note"])
                return found[0].removesuffix(found["note"]) + note_names.slug(new)
        return found[0]

    content = data.decode(errors="surrogateescape")
    return re.sub(note_names.ALLOW, rename, content).encode(errors="surrogateescape")


def _is_nested_note(snapshot: Snapshot, path: str, data: bytes, start: int, cited: str) -> bool:
    """Return whether a citation means a note of an inner project, named before it or lying around `path`."""
    prefix = re.search(rb"\w[\w./-]*/\Z", data[max(0, start - 200) : start])
    projects = [prefix[0].decode()] if prefix else [f"{above}/" for above in paths.upward(paths.parent(path))]
    return any(snapshot.exists(project + cited) for project in projects)

"""Keeps links and citations true when files move or headings are renamed."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent_notes.base import paths
from agent_notes.documents import citations, companions, seals, targets
from agent_notes.files.disk import EntryKind
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, symlinks
from agent_notes.lint import baseline
from agent_notes.lint.rules import START, Finding
from agent_notes.markdown import destinations, slugs, text
from agent_notes.markdown.facts import Link
from agent_notes.markdown.text import Edit, Span

REVIEW_RULE = "refs/unrepaired"


@dataclass
class Relocation:
    """What a change does to the names that links use. All keys are the paths that files have now."""

    moves: dict[str, str] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)
    fragments: dict[str, dict[str, str]] = field(default_factory=dict)
    came_from: dict[str, str] = field(default_factory=dict)
    """Files that were already moved by hand, each with the path that links still use."""
    frozen: set[str] = field(default_factory=set)
    """Files on their way into the archive, whose own links stay as they are."""
    mentions: dict[str, bytes] = field(default_factory=dict)
    """Filled in by `repaired`: each file that holds one of the names."""

    def __bool__(self) -> bool:
        return bool(self.moves or self.folders or self.fragments or self.came_from)

    def present(self, path: str) -> str:
        return next((now for now, old in self.came_from.items() if old == path), path)

    def destination(self, path: str) -> str:
        return self.moves.get(path) or self.folders.get(path, path)

    def renames(self) -> dict[str, str]:
        """Each path that stops being true, with the one that replaces it."""
        return self.moves | {old: self.destination(now) for now, old in self.came_from.items()}

    def follow_headings(self, before: Document, after: Document, order: list[int | None]) -> None:
        """`order` gives, for each heading of `after`, the index of the heading of `before` that it was."""
        renamed = {}
        for index, new in zip(order, after.facts.headings, strict=True):
            old = None if index is None else before.facts.headings[index]
            if old and old.slug != new.slug:
                renamed[old.slug] = new.slug
                if (other := slugs.markless_slug(old.text)) not in after.fragments:
                    renamed.setdefault(other, new.slug)
        if renamed:
            self.fragments[before.path] = renamed


def repaired(snapshot: Snapshot, relocation: Relocation) -> dict[str, bytes]:
    """The new content of each file whose links or citations must change."""
    # A link into a moved folder from outside must spell that folder's name.
    outermost = [
        it for it in (*relocation.moves, *relocation.folders) if paths.parent(it) not in relocation.folders
    ]
    names = set(map(paths.name, (*outermost, *relocation.fragments, *relocation.came_from)))
    names |= {paths.name(it) for it in symlinks(snapshot) if snapshot.layout.real(it) in relocation.fragments}
    relocation.mentions = dict(targets.mentioning(snapshot, names))
    own = [*relocation.moves, *relocation.fragments, *relocation.came_from]
    own_markdown = [it for it in own if paths.is_markdown(it) and snapshot.layout.entry(it) is EntryKind.FILE]
    notes = {old: new for old, new in relocation.renames().items() if _is_in_notes(snapshot, old)}
    changed = {}
    for path in sorted({*relocation.mentions, *own_markdown} - relocation.frozen - {baseline.PATH}):
        data = before = snapshot.data(path)
        if data is None or seals.is_sealed(snapshot, path) or path in seals.manifest_paths(snapshot.dialect):
            continue
        if document := paths.is_markdown(path) and snapshot.document(path):
            edits = [
                it for link in document.facts.links for it in _relinked(snapshot, relocation, path, link)
            ]
            data = text.apply(data, edits) if edits else data
        data = _recited(snapshot, data, notes) if notes else data
        if data != before:
            changed[path] = data
    return changed


def rebased(document: Document, new_path: str) -> Document:
    """A copy for another place, whose links lead where the original's do."""
    links = (it for it in document.facts.links if it.path)
    edits = [destinations.with_path(it, new_path, targets.target(document.path, it)) for it in links]
    return Document(new_path, text.apply(document.data, edits))


def _is_in_notes(snapshot: Snapshot, path: str) -> bool:
    return paths.within(paths.parent(paths.parent(path)), snapshot.dialect.folder)


def _relinked(snapshot: Snapshot, relocation: Relocation, source: str, link: Link) -> Iterator[Edit]:
    target = targets.target(source, link)
    if source in relocation.came_from and not snapshot.exists(target):
        as_before = relocation.present(targets.target(relocation.came_from[source], link))
        target = as_before if snapshot.exists(as_before) else target
    target = relocation.present(target)
    new_source, new_target = relocation.destination(source), relocation.destination(target)
    if new_target == target and not paths.leaves_root(target):
        new_target = _through_symlinks(snapshot, relocation, target)
    as_written = targets.target(new_source, link)
    # A dead link that the move itself brings to life was written ahead of it.
    comes_alive = not snapshot.exists(target) and snapshot.exists(as_written)
    if link.path and as_written != new_target and not comes_alive:
        yield destinations.with_path(link, new_source, new_target)
    if fragment := relocation.fragments.get(snapshot.layout.real(target), {}).get(link.fragment):
        yield destinations.with_fragment(link, fragment)


def _through_symlinks(snapshot: Snapshot, relocation: Relocation, target: str) -> str:
    """Where `target` will be, if it lies below a moved folder or is reached through a linked one."""
    real = paths.join(snapshot.layout.real(paths.parent(target)), paths.name(target))
    if real != target and real in relocation.moves:
        return relocation.moves[real]
    folder = target
    while folder := paths.parent(folder):
        if (moved := relocation.destination(folder)) != folder:
            return moved + target.removeprefix(folder)
    return target


def _recited(snapshot: Snapshot, data: bytes, notes: dict[str, str]) -> bytes:
    """`data` with its citations of moved notes rewritten. A citation may leave off the suffix."""
    mains = {
        companions.main_file(snapshot, old): companions.main_file(snapshot, new) for old, new in notes.items()
    }
    stems = {
        os.fsencode(old.removesuffix(".md")): os.fsencode(new.removesuffix(".md"))
        for old, new in mains.items()
    }
    stems = {old: new for old, new in stems.items() if old in data}
    if not stems:
        return data

    def recite(found: re.Match[bytes]) -> bytes:
        cited, start = os.fsdecode(found[0]), found.start()
        is_ours = cited in notes or (not found[2] and data[found.end() : found.end() + 1].isascii())
        if not is_ours or citations.is_in_url(data, start) or _is_in_copy(snapshot, data, start, cited):
            return found[0]
        return os.fsencode(notes[cited]) if cited in notes else stems[found[1]]

    alternatives = b"|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    return re.sub(rb"(?<![\w-])(%b)((?:\.[\w-]+)*)(?![\w-])" % alternatives, recite, data)


def _is_in_copy(snapshot: Snapshot, data: bytes, start: int, cited: str) -> bool:
    """Whether the citation is the end of a longer path, to a vendored project's note of the same name."""
    prefix = re.search(rb"\w[\w./-]*/\Z", data[max(0, start - 200) : start])
    return bool(prefix and snapshot.exists(prefix[0].decode() + cited))


def left_to_review(before: Snapshot, after: Snapshot, relocation: Relocation) -> Iterator[Finding]:
    """What still names an old path, and is not ours to rewrite."""
    renames = relocation.renames() | relocation.folders
    gone = {old: new for old, new in renames.items() if paths.parent(old) not in relocation.folders}
    for old, data in relocation.mentions.items():
        if old not in (baseline.PATH, *relocation.frozen) and not seals.is_sealed(before, old):
            path = relocation.destination(old)
            if paths.is_markdown(old) and not before.document(old):
                yield _review(
                    path, START, "this file cannot be read as Markdown, so its links were not repaired"
                )
            yield from _stale_mentions(after, path, after.data(path) or data, gone)
    yield from _broken_symlinks(before, relocation)


def _stale_mentions(snapshot: Snapshot, path: str, data: bytes, gone: dict[str, str]) -> Iterator[Finding]:
    content = text.decode(data.decode(errors="replace").encode())
    for old, new in gone.items():
        # A bare folder name is too often just a word, so it counts only with a slash.
        after = "(?=/)" if "/" not in old and "." not in old else r"(?![\w-]|\.\w)"
        start = r"(?<![\w-])" if _is_in_notes(snapshot, old) else r"(?:(?<![\w./-])|(?<=[^.]\./))"
        pattern = re.compile(start + re.escape(old) + after, re.ASCII)
        for number, line in enumerate(content.split("\n")) if old in content else ():
            for found in pattern.finditer(line):
                message = f"`{old}` is now `{new}`; change this mention if it means that file"
                yield _review(path, Span.on(number, *found.span()), message)


def _broken_symlinks(snapshot: Snapshot, relocation: Relocation) -> Iterator[Finding]:
    for link in symlinks(snapshot):
        written = os.readlink(snapshot.disk.full(link))
        target = paths.from_root(snapshot.root, os.path.join(paths.parent(link), written))
        moved, wanted = relocation.destination(link), relocation.destination(target)
        if paths.from_root(snapshot.root, os.path.join(paths.parent(moved), written)) != wanted:
            repointed = destinations.relative(moved, wanted)
            yield _review(
                moved, START, f"this symlink no longer reaches its target; point it at `{repointed}`"
            )


def _review(path: str, span: Span, message: str) -> Finding:
    return Finding(span, message, path=path, rule=REVIEW_RULE, severity="warning")

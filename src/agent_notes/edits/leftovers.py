"""This module finds what still names an old path after a move, in a form that cannot be rewritten safely."""

import os
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import count, listing, printable
from agent_notes.documents import seals, targets
from agent_notes.edits import repair
from agent_notes.edits.finder import Finder
from agent_notes.edits.relocation import Relocation
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, all_files, symlinks
from agent_notes.lint.rules import START, Finding
from agent_notes.markdown import destinations, text
from agent_notes.markdown.text import Span

RULE = "refs/unrepaired"

_FOLDERS_BEFORE = lazy_regex(r"(?<![\w./%@~:-])(?:[\w.%@~-]*/)*\Z")
_OPENS_A_REFERENCE = ('"', "'", "(", "=", "<")
_RELATIVE_PATH = lazy_regex(
    r"""(?<![\w./-])\.\.?/[\w./%@~-]*\w|(?<=["'(])[\w%@~-][\w./%@~-]*\.\w+(?=["')#?])"""
)
_MAX_LOOK_BACK = 400

_OldAndNew = tuple[str, str]


def unrepaired_warning(path: str, span: Span, message: str) -> Finding:
    return Finding(span, message, path=path, rule=RULE, severity="warning")


def find_unrepaired(before: Snapshot, after: Snapshot, relocation: Relocation) -> list[Finding]:
    """Return a warning for each mention, relative path and symlink that the moves leave out of date."""
    renames = relocation.renames() | relocation.folders
    gone = {old: new for old, new in renames.items() if paths.parent(old) not in relocation.folders}
    findings: list[Finding] = []
    finder = Finder({old: paths.name(old).partition(".")[0] for old in gone})
    for old, data in relocation.mentions.items():
        if old in relocation.frozen or repair.is_exempt(before, old):
            continue
        path = relocation.destination(old)
        if why := repair.why_untouchable(before, old):
            message = f"this file {why}, so nothing in it was repaired"
            findings.append(unrepaired_warning(path, START, message))
        content = text.decode_for_search(after.data(path) or data)
        for named in finder.candidates(f"{content}\n{unquote(content)}"):
            findings += _find_stale_mentions(before, after, (old, path), content, (named, gone[named]))
    for old, new in relocation.moves.items():
        if old not in relocation.frozen and paths.parent(old) != paths.parent(new):
            findings += _find_broken_relative_paths(before, after, relocation, old)
    findings += _find_broken_symlinks(before, relocation)
    return list({(finding.path, finding.span): finding for finding in reversed(findings)}.values())


def advice(before: Snapshot, relocation: Relocation) -> Iterator[str]:
    """Yield sentences about the sealed links that the moves break, and the places that were not repaired."""
    sealed = (path for path in relocation.mentions if seals.is_sealed(before, path))
    if broken := [path for path in sealed if _has_link_that_breaks(before, relocation, path)]:
        others = f" and {count(len(broken) - 1, 'other')}" if len(broken) > 1 else ""
        yield f"This breaks a link in {printable(broken[0])}{others}, sealed and so beyond repair."
    outermost = [*relocation.outermost(), *relocation.merges]
    prefix = before.checkout.prefix if outermost else ""
    from_top = (prefix + path for path in outermost)
    if prefix and (outside := git.grep_outside_project(before.root, prefix, from_top)):
        yield f"These name an old path, but are outside {prefix} and were not repaired:{listing(outside)}"
    if before.checkout.left_out and relocation.moves:
        yield "Outside this sparse checkout, only Markdown was searched for the old path."


def _has_link_that_breaks(snapshot: Snapshot, relocation: Relocation, path: str) -> bool:
    document = snapshot.document(path) if paths.is_markdown(path) else None
    if not document:
        return False
    for link in document.facts.links:
        target = targets.target(path, link)
        is_gone = target in relocation.moves or target in relocation.merges
        if is_gone or link.fragment in relocation.fragments.get(target, ()):
            return True
    return False


def _find_stale_mentions(
    before: Snapshot, after: Snapshot, source: _OldAndNew, content: str, move: _OldAndNew
) -> Iterator[Finding]:
    """Yield a warning for each mention of `move`'s old path in `content`, the text of the file `source`."""
    old, new = move
    name, stem = paths.name(old), paths.name(old).partition(".")[0]
    spellings = "|".join(map(re.escape, {name, quote(os.fsencode(name))}))
    # A bare folder name is too often just a word, so it counts only with a slash.
    ending = r"(?![\w%-]|\.\w)" if "." in name else rf"(?:(?<=/{re.escape(name)})(?![\w%-]|\.\w)|(?=/))"
    pattern = rf"(?<![\w.-])(?:{spellings}){ending}"
    if stem and stem != paths.name(new).partition(".")[0]:
        pattern += rf"|(?<=\[\[){re.escape(stem)}(?=[\]|#])"  # A wiki link.
    kind = "folder" if before.is_folder(old) else "file"
    message = f"`{old}` is now `{new}`; change this mention if it means that {kind}"
    for number, as_typed in enumerate(content.split("\n")):
        line = as_typed.replace("\\", "/") if f"\\{name}" in as_typed else as_typed  # A path on Windows.
        if stem not in line and "%" not in line:
            continue
        for match in re.finditer(pattern, line, re.ASCII):
            start, written = match.start(), old
            if line.endswith(old, 0, match.end()):
                start = match.end() - len(old)
            folders = _FOLDERS_BEFORE.search(line, max(0, start - _MAX_LOOK_BACK), start)
            if folders:
                start, written = folders.start(), unquote(line[folders.start() : match.end()])
                written = written if line is as_typed else written.replace("//", "/")
            elif not line.endswith(old, 0, match.end()):
                continue
            is_reference = line[start - 1 : start] in _OPENS_A_REFERENCE
            if written == stem != name or _is_stale(before, after, source, written, move, is_reference):
                yield unrepaired_warning(source[1], Span.on(number, start, match.end()), message)


def _is_stale(
    before: Snapshot, after: Snapshot, source: _OldAndNew, written: str, move: _OldAndNew, is_reference: bool
) -> bool:
    """Return whether `move` outdates the path `written`, read from its file, the root or a site's folder.

    `source` holds that file's old and new path. `is_reference` says that a quote or the like precedes it.
    """
    old, new = move
    was, now = (paths.resolve(paths.parent(path), written) for path in source)
    tail = re.sub(r"^(?:\.{0,2}/)+", "", written)
    if now == new or (after.exists(now) and was != old):
        return False
    if f"/{new}".endswith(f"/{tail}"):  # Just its name, say, which is still true.
        return was == old and (is_reference or tail != written)
    if was == old or tail == old or (repair.is_in_notes(before, old) and tail.endswith(f"/{old}")):
        return True
    known = (*all_files(before), *before.checkout.tracked_folders)
    namesakes = (path for path in known if f"/{path}".endswith(f"/{tail}"))
    return old.endswith(f"/{tail}") and list(namesakes) == [old]


def _find_broken_relative_paths(
    before: Snapshot, after: Snapshot, relocation: Relocation, old: str
) -> Iterator[Finding]:
    """Yield a warning for each relative path in the file `old` that its move has made lead nowhere."""
    new = relocation.moves[old]
    data = after.data(new) or before.disk.read_uncached(old) or b""
    for number, line in enumerate(text.decode_for_search(data).split("\n")):
        for match in _RELATIVE_PATH.finditer(line):
            was, now = (paths.resolve(paths.parent(path), unquote(match[0])) for path in (old, new))
            if before.exists(was) and not after.exists(now):
                right = destinations.relative(new, relocation.destination(was))
                message = f"from this folder, `{match[0]}` is `{right}`"
                yield unrepaired_warning(new, Span.on(number, *match.span()), message)


def _find_broken_symlinks(snapshot: Snapshot, relocation: Relocation) -> Iterator[Finding]:
    """Yield a warning for each symlink that will no longer reach its target after the moves."""
    for link in symlinks(snapshot):
        written = snapshot.disk.link_target(link)
        target = paths.from_root(snapshot.root, os.path.join(paths.parent(link), written))
        moved, wanted = relocation.destination(link), relocation.destination(target)
        if paths.from_root(snapshot.root, os.path.join(paths.parent(moved), written)) != wanted:
            repointed = destinations.relative(moved, wanted)
            message = f"this symlink no longer reaches its target; point it at `{repointed}`"
            yield unrepaired_warning(moved, START, message)

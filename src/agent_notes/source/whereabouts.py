"""This module remembers which file holds each name, so that only changed files are searched for it again."""

import os
from collections.abc import Collection

from msgspec import Struct

from agent_notes.base.steps import Steps
from agent_notes.files.cache import CacheFile, source_digest
from agent_notes.files.disk import Signature, settled_signature_at
from agent_notes.files.snapshot import Snapshot
from agent_notes.source import files, usage
from agent_notes.source.usage import Absence


class _Known(Struct):
    searched: dict[bytes, Signature] = {}
    """The files that were searched, as they were then."""
    holders: dict[str, bytes] = {}
    """For each name that was found, one file that holds it."""
    absent: set[str] = set()
    """The names that none of the files holds."""


def find_absent(snapshot: Snapshot, wanted: Collection[str]) -> Steps[Absence]:
    """Return what `usage.find_absent` does. Only these names are kept, so ask for those of all the notes."""
    if not wanted:
        return Absence(set(), [])
    file = CacheFile(snapshot.root, "names", source_digest(os.path.dirname(__file__)), _Known)
    known, now, changed = file.read() or _Known(), _Known(), set[bytes]()
    code = {os.fsencode(path): path for path in files.code_files(snapshot)}
    for name, path in code.items():
        is_on_disk = path not in snapshot.overlay and not snapshot.checkout.lacks(path)
        signature = settled_signature_at(snapshot.disk.absolute_path(path)) if is_on_disk else None
        if signature:
            now.searched[name] = signature
        if not signature or signature != known.searched.get(name):
            changed.add(name)
    for word in wanted:
        if (holder := known.holders.get(word)) in code and holder not in changed:
            now.holders[word] = known.holders[word]
    # A name that has moved is likely to be in a changed file, where the search can then end.
    changed_first = [code[name] for name in sorted(code, key=lambda name: name not in changed)]
    unplaced, doubts = set(wanted).difference(now.holders), list[str]()
    searches = (
        (unplaced & known.absent, changed_first[: len(changed)]),
        (unplaced - known.absent, changed_first),
    )
    for words, paths in searches:
        holders, absence = yield from usage.search_for_names(snapshot, words, paths)
        now.holders |= {word: os.fsencode(path) for word, path in holders.items()}
        now.absent |= absence.names
        doubts += absence.doubts
    if now != known:
        file.write(now)
    return Absence(now.absent, list(dict.fromkeys(doubts)))

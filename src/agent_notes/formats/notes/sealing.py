"""This module adds seals to the archive's manifest, and amends them."""

import datetime
from collections.abc import Iterable

from agent_notes.base.errors import BadFile, CannotRun, Refused
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.base.wording import count
from agent_notes.documents import seals
from agent_notes.documents.seals import Manifest
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import amendments, archive, places
from agent_notes.markdown import conflicts, escaping


def seal(snapshot: Snapshot) -> Change:
    """Plan to seal the unsealed files in the archive, and merge a conflicted manifest. Renew no seal."""
    draft = Draft(snapshot)
    merged = _merge_conflicts(draft)
    snapshot = draft.snapshot
    files = archive.unsealed_files(snapshot)
    for path, sealed in seals.seals(snapshot).digests.items():
        data = snapshot.data_of_any_size(path)
        if not isinstance(data, bytes) or not seals.matches(data, sealed):
            otherwise = unless_in_editor(f", or use {command('seal --amend')}")
            raise Refused(f"{path} no longer matches its seal; restore it from git{otherwise}")
    for path in files:
        place = places.candidates(snapshot).get(path)
        if place and place.fault(snapshot.dialect):
            where = places.note_pattern(snapshot.dialect, place.lifecycle)
            advice = f"first put it at `{where}` with {command('move')}"
            raise Refused(f"{path} could never be moved once sealed; {advice}")
    add_seals(draft, files)
    if not snapshot.dialect.sealed:
        advice = "Remove `sealed = false` from .agents/an.toml, so that an unsealed file is an error."
        draft.advice.append(advice)
    draft.advice += (f"{path} now has the entries of both sides; finish with `git add`." for path in merged)
    title = f"Seal {count(len(files), 'file')}"
    return draft.finish("Resolve the conflict in the archive" if merged and not files else title)


def _merge_conflicts(draft: Draft) -> list[str]:
    """Resolve merge conflicts in the manifests and the amendments, and return the paths of those files.

    Seals and amendments are only ever added, so the union of both sides is the right merge.
    """
    snapshot, dialect, merged = draft.base, draft.base.dialect, {}
    for path in (*seals.manifest_paths(dialect), amendments.path(dialect)):
        file = snapshot.file(path)
        if isinstance(file, Document) and file.conflict:
            ours, theirs = conflicts.sides(file.data)
            try:
                if path == amendments.path(dialect):
                    entries = [*amendments.parse(dialect, ours), *amendments.parse(dialect, theirs)]
                    merged[path] = amendments.serialize(list(dict.fromkeys(entries)), ours)
                else:
                    manifests = (seals.parse(dialect, path, side) for side in (ours, theirs))
                    merged[path] = _merge_manifests(snapshot, *manifests)
            except BadFile as error:
                raise Refused(f"one side of the conflict in {path} {error.cause}") from None
    draft.resolved.update(merged)
    for path, data in merged.items():
        draft.replace(path, data)
    return list(merged)


def _merge_manifests(snapshot: Snapshot, ours: Manifest, theirs: Manifest) -> bytes:
    """Return a manifest's bytes with both sides' seals. Of two for a file, the one that matches stays."""
    taken = {}
    for path, digest in theirs.digests.items():
        if path not in ours.digests or seals.matches(_require_content(snapshot, path), digest):
            taken[path] = digest
    return ours.with_digests(taken)


def amend(snapshot: Snapshot, path: str, reason: str, today: datetime.date) -> Change:
    """Plan to renew the seal of one edited file, and to record why."""
    if not (reason := escaping.one_line(reason)):
        raise CannotRun("an amendment needs a reason")
    manifests = [manifest for manifest in _require_manifests(snapshot) if path in manifest.digests]
    if not manifests:
        raise Refused(f"{path} is not sealed, so there is nothing to amend")
    old, new = seals.seals(snapshot).digests[path], _digest(snapshot, path)
    if seals.matches(_require_content(snapshot, path), old):
        raise Refused(f"{path} still matches its seal; edit it first")
    draft, name = Draft(snapshot), path.removeprefix(f"{snapshot.dialect.archive}/")
    for manifest in manifests:
        draft.replace(manifest.path, manifest.with_digests({path: new}))
    entries = [*amendments.read(snapshot), amendments.Amendment(name, old, new, today.isoformat(), reason)]
    list_path = amendments.path(snapshot.dialect)
    draft.replace(list_path, amendments.serialize(entries, snapshot.data(list_path) or b""))
    return draft.finish(f"Amend the seal of {name}")


def add_seals(draft: Draft, files: Iterable[str]) -> None:
    """Seal `files` as they stand in the draft, in the shape that the project's manifest has."""
    snapshot = draft.snapshot
    manifest = next(iter(_require_manifests(snapshot)), None) or seals.empty_manifest(snapshot.dialect)
    if digests := {path: _digest(snapshot, path) for path in files if archive.needs_seal(snapshot, path)}:
        draft.replace(manifest.path, manifest.with_digests(digests))


def _require_manifests(snapshot: Snapshot) -> list[Manifest]:
    """Return the archive's manifests, or raise `Refused` if one is broken."""
    if errors := seals.seals(snapshot).broken:
        raise Refused(str(errors[0]))
    return seals.seals(snapshot).manifests


def _require_content(snapshot: Snapshot, path: str) -> bytes:
    """Return a file's bytes, or raise `Refused` if it cannot be read or holds a merge conflict."""
    data = snapshot.data_of_any_size(path)
    if not isinstance(data, bytes):
        raise Refused(f"{path} {data.cause}")
    if conflict := Document(path, data).conflict:
        raise Refused(f"{path}:{conflict.line + 1} {conflict.cause}")
    return data


def _digest(snapshot: Snapshot, path: str) -> str:
    """Return the hash that seals a file, taken of its bytes as git would commit them."""
    return seals.digest(git.as_committed(snapshot.root, path, _require_content(snapshot, path)))

"""Adds seals to the archive's manifest."""

import datetime
from collections.abc import Iterable

from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import count
from agent_notes.documents import seals
from agent_notes.documents.seals import Manifest
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import amendments, archive, places
from agent_notes.markdown import escaping


def seal(snapshot: Snapshot) -> Change:
    """Seal the files that are already in the archive. An existing seal is never renewed."""
    draft, files = Draft(snapshot), archive.unsealed_files(snapshot)
    for path, sealed in seals.seals(snapshot).digests.items():
        data = snapshot.data_of_any_size(path)
        if not isinstance(data, bytes) or not seals.matches(data, sealed):
            raise Refused(f"{path} no longer matches its seal; restore it from git, or use `an seal --amend`")
    for path in files:
        place = places.candidates(snapshot).get(path)
        if place and place.fault(snapshot.dialect):
            where = places.pattern(snapshot.dialect, place.lifecycle)
            raise Refused(
                f"{path} could never be moved once sealed; first put it at `{where}` with `an move`"
            )
    add(draft, files)
    if not snapshot.dialect.sealed:
        draft.advice.append(
            "Remove `sealed = false` from .agents/an.toml, so that an unsealed file is an error."
        )
    return draft.finish(f"Seal {count(len(files), 'file')}")


def amend(snapshot: Snapshot, path: str, reason: str, today: datetime.date) -> Change:
    """Renew the seal of one edited file, and record why."""
    if not (reason := escaping.one_line(reason)):
        raise CannotRun("an amendment needs a reason")
    manifests = [it for it in _manifests(snapshot) if path in it.digests]
    if not manifests:
        raise Refused(f"{path} is not sealed, so there is nothing to amend")
    old, new = seals.seals(snapshot).digests[path], _digest(snapshot, path)
    if seals.matches(_content(snapshot, path), old):
        raise Refused(f"{path} still matches its seal; edit it first")
    draft, name = Draft(snapshot), path.removeprefix(f"{snapshot.dialect.archive}/")
    for manifest in manifests:
        draft.write(manifest.path, manifest.sealing({path: new}))
    record = amendments.Amendment(name, old, new, today.isoformat(), reason)
    draft.write(amendments.path(snapshot.dialect), amendments.adding(snapshot, record))
    return draft.finish(f"Amend the seal of {name}")


def add(draft: Draft, files: Iterable[str]) -> None:
    """Seal `files` as they stand in the draft, in the shape that the project's manifest has."""
    snapshot = draft.snapshot
    manifest = next(iter(_manifests(snapshot)), None) or seals.empty_manifest(snapshot.dialect)
    if digests := {path: _digest(snapshot, path) for path in files if archive.needs_seal(snapshot, path)}:
        draft.write(manifest.path, manifest.sealing(digests))


def _manifests(snapshot: Snapshot) -> list[Manifest]:
    for error in seals.seals(snapshot).broken:
        raise Refused(str(error))
    return seals.seals(snapshot).manifests


def _content(snapshot: Snapshot, path: str) -> bytes:
    data = snapshot.data_of_any_size(path)
    if not isinstance(data, bytes):
        raise Refused(f"{path} {data.cause}")
    return data


def _digest(snapshot: Snapshot, path: str) -> str:
    return seals.digest(git.as_committed(snapshot.root, path, _content(snapshot, path)))

"""This module sets up hosts, or removes their set-up. A record of what was added lets it leave no trace."""

import shutil
from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct, structs

from agent_notes.base import paths
from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.wording import listing, one_of, suggest
from agent_notes.documents import scope
from agent_notes.edits.change import Change, FileChange
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown import text
from agent_notes.setup.hosts.parts import JsonSetting, Part, Traces, WholeFile
from agent_notes.setup.hosts.table import HOSTS, PERSONAL, PERSONAL_RULE, personal_hooks

RECORD = ".agents/an-setup.json"

_EMPTY = lazy_regex(r"\{\s*\}|\[\s*\]")
_RUNS_US = lazy_regex(r"\ban hook |agent-notes[\"\].]")


class SetupRecord(Struct):
    version: int = 1
    hosts: list[str] = []
    files: dict[str, Traces] = {}
    folders: list[str] = []
    """The folders that were made for our files."""


def hosts_not_set_up(snapshot: Snapshot) -> list[str]:
    """Return the hosts that the project shows signs of, and that have not been set up."""
    done = _read_record(snapshot).hosts
    return [
        name for name, host in HOSTS.items() if name not in done and any(map(snapshot.exists, host.signs))
    ]


def wire(snapshot: Snapshot, names: Sequence[str]) -> Change:
    """Plan to set up the named hosts or, if none is named, those that the project shows signs of."""
    if not scope.has_decisions(snapshot):
        raise CannotRun(f"{snapshot.root} has no {snapshot.dialect.folder} folder; start one with `an init`")
    draft, record = Draft(snapshot), _read_record(snapshot)
    chosen = _check_host_names(names) or [
        name for name, host in HOSTS.items() if name in record.hosts or any(map(snapshot.exists, host.signs))
    ]
    if not chosen:
        raise CannotRun(f"this project shows no sign of a coding agent; name yours: {one_of(HOSTS)}")
    for path, parts in _parts_by_file(snapshot, chosen).items():
        old = _read_text(snapshot, path)
        traces, new = Traces(created=old is None), old or ""
        if path != PERSONAL:  # The record is the team's, and that file is one user's.
            traces = record.files.setdefault(path, traces)
        for part in parts:
            new = part.add(new, traces)
            if isinstance(part, JsonSetting) and part.is_other_server(new):
                key = ".".join(part.keys)
                draft.advice.append(f"{path} has its own `{key}`, which is kept; it should run `an mcp`.")
            if isinstance(part, JsonSetting) and (tools := part.find_unmatched_tools(new)):
                event, remedy = part.keys[-1], f"add {'|'.join(tools)} to it"
                draft.advice.append(f"{path} has its own matcher for `{event}`, which is kept; {remedy}.")
            if isinstance(part, WholeFile) and new != part.text:
                draft.kept.append(path)
        folders = paths.upward(paths.parent(path))
        record.folders += (folder for folder in folders if not snapshot.exists(folder))
        _write_changed_lines(draft, path, old, new)
    record.hosts, record.folders = sorted({*record.hosts, *chosen}), sorted(set(record.folders))
    _save_or_delete_record(draft, record)
    if ignored := sorted(git.would_ignore(snapshot.root, record.files.keys() - snapshot.checkout.tracked)):
        draft.advice.append(
            f"Git ignores these, so your team gets them only by `git add -f`:{listing(ignored, 5)}"
        )
    if not shutil.which("an"):
        draft.advice.append(
            "`an` is not on PATH, where the hosts look for it. Install it with `uv tool` or `pipx`."
        )
    hosts = [HOSTS[name] for name in chosen]
    if draft.snapshot is not snapshot:  # Something has changed.
        for host in hosts:
            left_to_do = f", {host.left_to_do}" if host.left_to_do else ""
            draft.advice.append(f"Start {host.title} again{left_to_do}.")
    draft.advice += (
        f"Start {host.title} in the project's root: in a subfolder it runs no hook, and nothing is guarded."
        for host in hosts
        if host.needs_the_root(snapshot)
    )
    return _finish(draft, f"Set up {', '.join(host.title for host in hosts)}")


def unwire(snapshot: Snapshot, names: Sequence[str]) -> Change:
    """Plan to remove the set-up of the named hosts or, if none is named, of all. The team's edits stay."""
    draft, record = Draft(snapshot), _read_record(snapshot)
    chosen = [name for name in _check_host_names(names) or HOSTS if name in record.hosts]
    record.hosts = [name for name in record.hosts if name not in chosen]
    needed, going = _parts_by_file(snapshot, record.hosts), _parts_by_file(snapshot, chosen)
    # A skill may have been written for a format that has since gone out of use.
    # The record may have come with a clone, so it names no other kind of file for deletion.
    for path in (path for path in record.files if paths.name(path) == "SKILL.md"):
        going.setdefault(path, [WholeFile(path, "")])
    if not names or "claude" in names:
        going.pop(PERSONAL_RULE.path, None)
        if not _unwire_personal(draft):
            going[PERSONAL_RULE.path] = [PERSONAL_RULE]
        else:  # What is left is the user's own, and stays ignored.
            record.files.pop(PERSONAL_RULE.path, None)
    for path, parts in going.items():
        if path in needed or path not in record.files:
            continue
        old, traces = _read_text(snapshot, path), record.files.pop(path)
        new = old or ""
        for part in reversed(parts):
            new = part.remove(new, traces)
        if old is not None and not new and traces.created:
            draft.delete(path)
        elif old is not None:
            _write_changed_lines(draft, path, old, new)
            if new == old:
                draft.kept.append(path)
            if _RUNS_US.search(new) and not paths.is_markdown(path):
                draft.advice.append(
                    f"{path} may still run `an`, in an entry that is not ours alone; remove that by hand."
                )
    for folder in sorted(record.folders):
        if not any(paths.within(path, folder) for path in record.files):
            draft.delete_if_empty(folder)
            record.folders.remove(folder)
    _save_or_delete_record(draft, record)
    whose = f" of {', '.join(HOSTS[name].title for name in chosen)}" if chosen else ""
    return _finish(draft, f"Remove the set-up{whose}", is_generated=True)


def _finish(draft: Draft, title: str, *, is_generated: bool = False) -> Change:
    """Finish the draft, and mark the user's existing personal settings as a file that may hold a secret."""
    change = draft.finish(title)
    files = tuple(
        structs.replace(file, is_generated=is_generated, may_hold_secret=file.old_path == PERSONAL)
        for file in change.files
    )
    return structs.replace(change, files=files)


def _unwire_personal(draft: Draft) -> bool:
    """Take our hooks out of the user's own settings, and return whether that file stays."""
    snapshot = draft.base
    if PERSONAL in snapshot.checkout.tracked or snapshot.layout.real(PERSONAL) != PERSONAL:
        return False
    old = _read_text(snapshot, PERSONAL)
    if old is None or not _RUNS_US.search(old):
        return old is not None
    parts, traces, new = list(personal_hooks()), Traces(), old
    for part in parts:
        part.claim(traces)
    for part in reversed(parts):
        new = part.remove(new, traces)
    if new:
        _write_changed_lines(draft, PERSONAL, old, new)
    else:
        draft.delete(PERSONAL)
    return bool(new)


def _check_host_names(names: Iterable[str]) -> list[str]:
    """Return the names in the order of `HOSTS`, and raise `CannotRun` if one is not a host."""
    if unknown := set(names).difference(HOSTS):
        name = min(unknown)
        raise CannotRun(f"`{name}` is not a host; {suggest(name, HOSTS)}")
    return [name for name in HOSTS if name in names]


def _parts_by_file(snapshot: Snapshot, names: Iterable[str]) -> dict[str, list[Part]]:
    """Return the parts that these hosts need, by path. A part that several need is listed once."""
    by_path: dict[str, list[Part]] = {}
    for part in (part for name in names if name in HOSTS for part in HOSTS[name].parts(snapshot)):
        if part not in by_path.setdefault(part.path, []):
            by_path[part.path].append(part)
    return by_path


def _read_text(snapshot: Snapshot, path: str) -> str | None:
    data = snapshot.read_control_file(path)
    return None if data is None else text.decode_or_raise(path, data)


def _write_changed_lines(draft: Draft, path: str, old: str | None, new: str) -> None:
    """Create a file, or write only the lines that differ, so that the others keep their own line endings."""
    if old is None:
        draft.create(path, new)
    elif new != old:
        edits = FileChange(path, path, old.encode(), new.encode()).edits()
        draft.replace(path, text.apply(draft.base.data(path) or b"", edits))


def _read_record(snapshot: Snapshot) -> SetupRecord:
    """Return the record of what was set up, less the parts that a clone could misuse."""
    try:
        record = msgspec.json.decode(_read_text(snapshot, RECORD) or "{}", type=SetupRecord)
    except msgspec.DecodeError as error:
        raise BadFile(RECORD, f"cannot be read ({error}); restore it from git") from None
    # The record may have come with a clone, so it gets no say in the user's own file, and supplies no text.
    record.files.pop(PERSONAL, None)
    for traces in record.files.values():
        traces.empty = {name: was for name, was in traces.empty.items() if _EMPTY.fullmatch(was)}
    return record


def _save_or_delete_record(draft: Draft, record: SetupRecord) -> None:
    old = _read_text(draft.base, RECORD)
    if record.hosts:
        new = msgspec.json.format(msgspec.json.encode(record)).decode() + "\n"
        _write_changed_lines(draft, RECORD, old, new)
    elif old is not None:
        draft.delete(RECORD)

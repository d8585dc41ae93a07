"""This module writes the skeleton around the notes: folders, instructions, version pin and ignore rules."""

import datetime
import hashlib
import json
import re
from string import Template

from agent_notes.base import resources
from agent_notes.base.errors import CannotRun, HasSkeleton, Refused
from agent_notes.base.spelling import command, is_for_dsh, is_for_editor, unless_in_editor
from agent_notes.base.version import VERSION
from agent_notes.base.wording import suggest
from agent_notes.config import presets, settings
from agent_notes.config.dialect import Dialect, Lifecycle
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import filing, lookup, pin, places, skeleton, starting
from agent_notes.markdown import text

_STAMP = "\n<!-- Written by `an`. `an migrate` updates this file until you edit it. {} -->\n"
_FIRST_NOTE = "keep-agent-notes"
_WORDS = {
    "en": {
        "classes": "The classes are {}.",
        "flat": "Notes have no class.",
        "comma": ", ",
        "reason": "<reason>",
    },
    "zh": {"classes": "类别有 {}。", "flat": "笔记不分类别。", "comma": "、", "reason": "<原因>"},
}


def init(draft: Draft, preset: str | None, today: datetime.date, *, force: bool) -> None:
    """Set a project up on `draft`: the skeleton, the folders, and a first note if it has none."""
    if preset is not None:
        _write_preset_setting(draft, preset)
    dialect = draft.snapshot.dialect
    if draft.base.layout.entry(_readme_path(dialect)) and not force:
        is_ours = bool(draft.base.layout.entry(pin.PATH))
        raise HasSkeleton(_describe_existing_skeleton(dialect, is_ours=is_ours), is_ours=is_ours)
    has_notes = bool(places.candidates(draft.snapshot))
    _write_skeleton(draft, force=force)
    for lifecycle in lookup.UNSEALED:
        for name in dialect.classes or ("",):
            folder = f"{dialect.folder_of(lifecycle)}/{name}".removesuffix("/")
            if not draft.snapshot.layout.listing(folder):
                draft.create(f"{folder}/.gitkeep", "")
    if not has_notes:
        _create_first_note(draft, today)


def _describe_existing_skeleton(dialect: Dialect, *, is_ours: bool) -> str:
    message = f"{_readme_path(dialect)} exists, so this project is set up already. "
    message += f"{command('migrate')} refreshes the skeleton"
    if is_for_editor():
        return message
    if not is_ours:
        return (
            f"{_readme_path(dialect)} exists, so this project is set up already, and needs no skeleton. "
            f"{command('migrate')} would add the rest of ours, and keep your files."
        )
    return (
        f"{message}, and {command('init --force')} overwrites it. "
        f"To give a package notes of its own, run {command('init --root .')} in it."
    )


def describe_first_steps(snapshot: Snapshot) -> str:
    """Return the sentence that tells the user of a new skeleton what to do first."""
    if is_for_editor():
        return f"Next: commit this, and write a note with {command('new')}."
    if is_for_dsh():
        steps = f"ask the agent to write a note with {command('new')}"
        return f"Next: commit this, {steps}, and add the check to CI with {command('ci-setup')}."
    first_note = command(f'new "Your first decision"{_class_option(snapshot.dialect)}')
    saving = "commit this" if snapshot.checkout.has_git else "run `git init`, commit this"
    return f"Next: {saving}, and write a note with {first_note}."


def migrate(snapshot: Snapshot, *, force: bool) -> Change:
    """Plan to refresh the skeleton to this version. Only `force` overwrites a file that was edited."""
    readme = _readme_path(snapshot.dialect)
    if not snapshot.layout.entry(readme):
        raise Refused(f"there is no {readme}, so no skeleton to refresh; run {command('init')}")
    if pin.is_newer(snapshot) and not force:
        otherwise = unless_in_editor(f", or go back to {VERSION} with --force")
        raise Refused(f"{pin.PATH} is from a newer `an`; upgrade this one{otherwise}")
    draft = Draft(snapshot)
    _write_skeleton(draft, force=force)
    return draft.finish(f"Refresh the skeleton to {VERSION}")


def _readme_path(dialect: Dialect) -> str:
    return f"{dialect.folder}/README.md"


def _write_preset_setting(draft: Draft, preset: str) -> None:
    """Write a preset other than the default into the settings. Refuse if they name another."""
    if preset not in presets.names():
        raise CannotRun(f"`{preset}` is not a preset; {suggest(preset, presets.names())}")
    current = draft.base.data(settings.PATH)
    if settings.parse_table(current).get("notes", {}).get("preset", preset) != preset:
        raise Refused(f"{settings.PATH} names another preset; change it there, and leave out --preset")
    if preset != "default":
        draft.write(settings.PATH, settings.with_values(current, {"notes.preset": preset}))


def _write_skeleton(draft: Draft, *, force: bool) -> None:
    """Write the instructions, the pin and the ignore rules. Keep edited instructions unless `force`."""
    dialect = draft.snapshot.dialect
    files = {
        _readme_path(dialect): "readme",
        f"{dialect.folder}/AGENTS.md": "agents",
        f"{dialect.folder_of(Lifecycle.IMPLEMENTED)}/AGENTS.md": "implemented-agents",
        f"{dialect.archive}/AGENTS.md": "archived-agents",
    }
    for path, name in files.items():
        old, body = draft.base.data(path), _render_template(dialect, name)
        if draft.base.layout.entry(path) and not force and not _is_unedited(old):
            draft.kept.append(path)
        else:
            draft.replace(path, text.encode_like(body + _stamp_for(body), old or b""))
    if draft.kept:
        remedy = "delete one to have it written again" if is_for_editor() else "--force overwrites them"
        draft.advice.append(f"The files that were kept have been edited, or are not from `an`; {remedy}.")
    if pin.read(draft.base) != VERSION:
        draft.replace(pin.PATH, f"{VERSION}\n".encode())
    archive = re.sub(r"[*?\[]", r"\\\g<0>", f"/{dialect.archive}/")  # It is escaped for use in globs.
    _ensure_line(draft, ".rgignore", "Archived notes are history, so searches leave them out.", archive)
    pattern = f"{archive}**"
    quoted = json.dumps(pattern, ensure_ascii=False) if " " in pattern else pattern
    why = "Archived notes are sealed by hash, so their line endings must not change."
    _ensure_line(draft, ".gitattributes", why, f"{quoted} -text")


def _stamp_for(body: str) -> str:
    """Return a closing comment with the hash of `body`, by which a later version can tell an edit."""
    return _STAMP.format(hashlib.sha256(body.strip().encode()).hexdigest()[:12])


def wrote(document: Document) -> bool:
    """Return whether `an init` wrote a page, which therefore says nothing of the team's own habits."""
    return _is_unedited(document.data) or document.path.endswith(f"{_FIRST_NOTE}.md")


def _is_unedited(data: bytes | None) -> bool:
    """Return whether a file still matches the hash in its closing comment."""
    content = text.decode_for_search(data).rstrip()
    body, _, last = content.rpartition("\n")
    return last == _stamp_for(body).strip()


def _ensure_line(draft: Draft, path: str, why: str, line: str) -> None:
    """Append `line` to the file, under the comment `why`, unless the file has that line."""
    old = draft.base.read_control_file(path) or b""
    if line.encode() not in (line.strip() for line in old.removeprefix(text.bom(old)).splitlines()):
        draft.write(path, text.appended(path, old, f"# {why}\n{line}\n"))


def _class_option(dialect: Dialect) -> str:
    """Return ` --class NAME` for an example command, or "" if the project has no classes."""
    return f" --class {dialect.classes[0]}" if dialect.classes else ""


def _render_template(dialect: Dialect, name: str) -> str:
    words = _WORDS[dialect.language]

    def format_code_list(names: list[str]) -> str:
        return words["comma"].join(f"`{name}`" for name in names)

    classes = words["classes"].format(format_code_list(list(dialect.classes)))
    values = {
        "folder": dialect.folder,
        "pattern": places.note_pattern(dialect),
        "classes": classes if dialect.classes else words["flat"],
        "class_option": _class_option(dialect),
        "title_prefix": dialect.title_prefix,
        **{lifecycle.value: name for lifecycle, name in dialect.folders.items()},
    }
    for lifecycle in lookup.UNSEALED:
        values[f"status_{lifecycle}"] = dialect.status_line(lifecycle, words["reason"])
        sections = dict.fromkeys([*dialect.opening[:1], *dialect.required[lifecycle]])
        headings = [f"## {dialect.spellings(section)[0]}" for section in sections]
        values[f"sections_{lifecycle}"] = format_code_list(headings)
    return Template(resources.template(f"{dialect.language}/{name}.md")).substitute(values)


def _create_first_note(draft: Draft, today: datetime.date) -> None:
    snapshot, dialect = draft.snapshot, draft.snapshot.dialect
    content = _render_template(dialect, "first-note")
    title = content.partition("\n")[0].removeprefix("# ")
    sections = re.findall(r"^## (.+)\n((?:(?!## ).*\n)+)", content, re.MULTILINE)
    bodies = {name: body.strip() for name, body in sections}
    # A section that only this dialect requires is filled too, so that the new project verifies clean.
    bodies = dict.fromkeys(skeleton.section_names(dialect, Lifecycle.IMPLEMENTED), title) | bodies
    note_class = "process" if "process" in dialect.classes else next(iter(dialect.classes), "")
    path = filing.new_path(snapshot, title, note_class, Lifecycle.IMPLEMENTED, _FIRST_NOTE, today)
    starting.create_note(draft, path, title, bodies, today)

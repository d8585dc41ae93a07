"""Imports a folder of records, as one change."""

import datetime
import re
from collections.abc import Collection

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, listing, printable
from agent_notes.check import fixing
from agent_notes.check.runner import Checker
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, scope, seals
from agent_notes.edits import words
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes import filing, places, sealing, superseding
from agent_notes.lint import baseline
from agent_notes.markdown import escaping, text
from agent_notes.setup.importing import successions
from agent_notes.setup.importing.conversion import PROVENANCE, Conversion
from agent_notes.setup.importing.records import Record, Unreadable, number_in_name, puts_day_first
from agent_notes.setup.importing.successions import Succession

_NO_RECORD = re.compile(r"(?:readme|index|_index|toc|summary|(?:[\w-]*[-_])?template)\.\w+", re.IGNORECASE)
_OTHER_MARKUP = (".rst", ".adoc", ".asciidoc", ".mdx", ".markdown", ".org")


def plan(snapshot: Snapshot, folder: str, note_class: str, today: datetime.date) -> Change:
    dialect = snapshot.dialect
    if paths.leaves_root(folder) or not snapshot.is_folder(folder):
        raise CannotRun(f"{folder} is not a folder inside the project")
    note_class = note_class or next(
        (name for name in ("architecture", *dialect.classes) if name in dialect.classes), ""
    )
    records, left = _read(snapshot, snapshot.layout.real(folder))
    numbers = {
        path: records[path].number if path in records else number_in_name(path) for path in [*records, *left]
    }
    claims: dict[Succession, None] = {}
    for path, record in records.items():
        try:
            claims |= dict.fromkeys(successions.of(record, numbers, places.notes(snapshot)))
        except Unreadable as why:
            left[path] = str(why)
    draft, homes = _convert_all(snapshot, records, left, claims, note_class, today)
    reasons = [f"{path} {why}" for path, why in sorted(left.items())]
    if not homes:
        raise Refused(
            f"{folder or 'the root'} holds no record that can be read"
            + (f":{listing(reasons)}" if left else "")
        )
    draft.settle()
    for old, new, is_partial in claims:
        if old not in left and new not in left:
            superseding.link_both(draft, homes.get(old, old), homes.get(new, new), is_partial=is_partial)
    _tidy(draft, list(homes.values()))
    draft.kept += sorted(left)
    draft.advice += (printable(f"Left in place: {reason}.") for reason in reasons)
    return draft.finish(f"Import {count(len(homes), 'record')}")


def _read(snapshot: Snapshot, folder: str) -> tuple[dict[str, Record], dict[str, str]]:
    """The records, and why each other file that may be one is not."""
    records, left = {}, {}
    for path in all_files(snapshot):
        is_inside = paths.within(path, folder) and not paths.within(path, snapshot.dialect.folder)
        if (
            not is_inside
            or _NO_RECORD.fullmatch(paths.name(path))
            or companions.main_file(snapshot, path) != path
        ):
            continue
        if path.endswith(_OTHER_MARKUP):
            left[path] = "is not a .md file"
        elif paths.is_markdown(path) and (problem := snapshot.problem(path)):
            left[path] = problem.cause
        elif document := paths.is_markdown(path) and snapshot.document(path):
            try:
                records[path] = Record(document)
            except Unreadable as why:
                left[path] = str(why)
    return records, left


def _convert_all(
    snapshot: Snapshot,
    records: dict[str, Record],
    left: dict[str, str],
    claims: Collection[Succession],
    note_class: str,
    today: datetime.date,
) -> tuple[Draft, dict[str, str]]:
    """With each record's new path. One whose successor is `left` waits there with it, and so is added."""
    is_day_first = puts_day_first(records.values())
    while True:
        draft, homes = Draft(snapshot), {}
        for path in [path for path in records if path not in left]:
            record = records[path]
            try:
                day = _day(draft, record, is_day_first, today)
                homes[path] = _convert(draft, record, _lifecycle(record, claims), note_class, day, today)
            except Unreadable as why:
                left[path] = str(why)
        waiting = {old: new for old, new, _ in claims if old in homes and new in left}
        if not waiting:
            return draft, homes
        left |= {old: f"waits for its successor, {new}" for old, new in waiting.items()}


def _day(draft: Draft, record: Record, is_day_first: bool | None, today: datetime.date) -> datetime.date:
    if day := record.date(is_day_first):
        return day
    path, said = record.document.path, escaping.one_line(record.written_date)[:40]
    day = git.first_day(draft.base.root, path)
    if said:
        draft.advice.append(
            printable(f"{path} gives the date “{said}”, which is no one day, so it is dated {day or today}.")
        )
    elif not day:
        draft.advice.append(f"Neither {printable(path)} nor git gives its date, so it is dated today.")
    return day or today


def _lifecycle(record: Record, claims: Collection[Succession]) -> Lifecycle:
    """One that was superseded by nothing that is here must not pass as in force."""
    is_replaced = re.match(r"(?i)\W*(?:super[sc]eded|replaced)(?! in part)", record.status)
    has_successor = any(found.old == record.document.path for found in claims)
    return Lifecycle.ARCHIVED if is_replaced and not has_successor else record.lifecycle


def _convert(
    draft: Draft,
    record: Record,
    lifecycle: Lifecycle,
    note_class: str,
    day: datetime.date,
    today: datetime.date,
) -> str:
    """Rewrites and moves one record, and gives its new path."""
    snapshot, before = draft.base, record.document
    topic = (
        escaping.slug(f"adr {record.number} {record.title}" if record.number else record.title) or "record"
    )
    try:
        home = filing.new_path(snapshot, record.title, note_class, lifecycle, topic, day)
    except Refused:
        raise Unreadable("has the name of a note that is there already") from None
    converted = Conversion(
        record, snapshot.dialect, lifecycle, today.isoformat() if lifecycle is Lifecycle.ARCHIVED else ""
    )
    after, replaced = (
        Document(before.path, text.encode_like(converted.text, before.data)),
        " ".join(converted.replaced),
    )
    headings = [heading for heading in after.facts.headings if not heading.nested]
    if home in draft.relocation.moves.values():
        raise Unreadable("has the date and the title of another record")
    if words.lost(before.data, after.data, replaced) or not after.section_named(PROVENANCE):
        raise Unreadable("cannot be rearranged without harm, as when a code fence is left open")
    draft.write(before.path, after.data, replacing=replaced)
    slugs = {old.slug: new.slug for new in headings if (old := converted.lines[new.line].heading)}
    fallback = {
        heading.slug: headings[0].slug
        for heading in before.facts.headings
        if heading.slug not in after.fragments
    }
    draft.relocation.fragments[before.path] = {
        old: new for old, new in (fallback | slugs).items() if old != new
    }
    for source, destination in filing.with_companions(snapshot, before.path, home).items():
        draft.move(source, destination)
        draft.imported.add(destination)
    if converted.is_choice_unknown:
        draft.advice.append(
            f"{printable(home)} does not say which option won, so list the losers under its Alternatives."
        )
    return home


def _tidy(draft: Draft, homes: list[str]) -> None:
    """Joins wrapped lines, seals what is archived, and sets aside the faults that the pages came with."""
    dialect = draft.base.dialect
    for file in fixing.fix(draft.snapshot, homes, ["wrap"]).files:
        if file.new_path and file.after is not None:
            draft.replace(file.new_path, file.after)
    archived = [
        path
        for home in homes
        if paths.within(home, dialect.archive)
        for path in companions.family(draft.snapshot, home)
    ]
    if archived and (dialect.sealed or seals.seals(draft.base).manifests):
        sealing.add(draft, archived)
    checker, is_first = Checker(draft.snapshot), not scope.checks_prose(draft.base)
    found = checker.unexcused(checker.everything([""] if is_first else homes))
    if faults := [
        baseline.entry(finding) for finding in found if finding.severity == "error" and finding.excusable
    ]:
        draft.replace(
            baseline.PATH,
            baseline.written(draft.snapshot, [*baseline.read(draft.snapshot).elements(), *faults]),
        )
        whose = "these pages" if is_first else "the records"
        draft.advice.append(
            f"The baseline excuses {count(len(faults), 'fault')} that {whose} had already; "
            f"{command('baseline list')} shows them."
        )
    if not scope.has_notes(draft.base):
        draft.advice.append(
            f"Next: {command('init')}, which adds the README and the instructions for agents."
        )

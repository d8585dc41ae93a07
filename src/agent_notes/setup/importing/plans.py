"""Imports a folder of records, as one change."""

import datetime
import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.wording import count, listing, printable
from agent_notes.check import fixing
from agent_notes.check.runner import Checker
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, scope, seals, targets
from agent_notes.edits import words
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, all_files
from agent_notes.formats.notes import filing, sealing, superseding
from agent_notes.lint import baseline
from agent_notes.markdown import escaping, text
from agent_notes.setup.importing.conversion import PROVENANCE, Conversion
from agent_notes.setup.importing.records import Record, Unreadable

_NO_RECORD = re.compile(r"(?:readme|index|_index|toc|summary|(?:[\w-]*[-_])?template)\.\w+", re.IGNORECASE)
_CLAIM = re.compile(
    r"(?P<partly>part\w+ )?(?:(?P<passive>(?:super[sc]eded|replaced)(?P<in_part> in part)?[ -]by)"
    r"|super[sc]edes|replaces)\b(?P<what>[^;]*)",
    re.IGNORECASE,
)
_OTHER_MARKUP = (".rst", ".adoc", ".asciidoc", ".mdx", ".markdown", ".org")


class _Succession(NamedTuple):
    old: str
    new: str
    is_partial: bool


def plan(snapshot: Snapshot, folder: str, note_class: str, today: datetime.date) -> Change:
    dialect, draft = snapshot.dialect, Draft(snapshot)
    if paths.leaves_root(folder) or not snapshot.is_folder(folder):
        raise CannotRun(f"{folder} is not a folder inside the project")
    note_class = note_class or next(
        (name for name in ("architecture", *dialect.classes) if name in dialect.classes), ""
    )
    records, left = _read(snapshot, snapshot.layout.real(folder))
    successions = list(
        dict.fromkeys(found for record in records.values() for found in _successions(record, records))
    )
    homes: dict[str, str] = {}
    for path, record in records.items():
        try:
            homes[path] = _convert(draft, record, _lifecycle(record, successions), note_class, today)
        except Unreadable as why:
            left[path] = str(why)
    reasons = [f"{path} {why}" for path, why in sorted(left.items())]
    if not homes:
        raise Refused(
            f"{folder or 'the root'} holds no record that can be read"
            + (f":{listing(reasons)}" if left else "")
        )
    draft.settle()
    for old, new, is_partial in successions:
        if old in homes and new in homes:
            superseding.link_both(draft, homes[old], homes[new], is_partial=is_partial)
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


def _successions(record: Record, records: dict[str, Record]) -> Iterator[_Succession]:
    """From its status, and any line that opens with the word. A link or a number names the other."""
    document, own = record.document, record.document.path
    by_number = {
        int(other.number): path
        for path, other in records.items()
        if other.number and paths.parent(path) == paths.parent(own)
    }
    for number, line in enumerate(document.lines):
        is_status = bool(line.strip()) and any(
            part.strip() and part.strip() in line for part in record.status.split("\n")
        )
        for claim in () if document.in_code(number) else _CLAIM.finditer(line):
            if is_status or not re.search(r"\w", line[: claim.start()]):
                links = (
                    link
                    for link in document.facts.links
                    if link.span.line == number and claim.start() < link.span.column < claim.end()
                )
                others = [path for link in links if (path := targets.target(own, link)) in records]
                named = re.findall(r"(?i)(?:ADR[-_ #]*|^\W*)(\d{1,5})\b", claim["what"])
                others = others or [by_number[int(digits)] for digits in named if int(digits) in by_number]
                is_partial = bool(claim["partly"] or claim["in_part"])
                for other in others:
                    if other != own:
                        yield _Succession(*((own, other) if claim["passive"] else (other, own)), is_partial)


def _lifecycle(record: Record, successions: list[_Succession]) -> Lifecycle:
    """One that was superseded by nothing that is here must not pass as in force."""
    is_replaced = re.match(r"(?i)\W*(?:super[sc]eded|replaced)(?! in part)", record.status)
    has_successor = any(found.old == record.document.path for found in successions)
    return Lifecycle.ARCHIVED if is_replaced and not has_successor else record.lifecycle


def _convert(
    draft: Draft, record: Record, lifecycle: Lifecycle, note_class: str, today: datetime.date
) -> str:
    """Rewrites and moves one record, and gives its new path."""
    snapshot, before = draft.base, record.document
    day = record.date() or git.first_day(snapshot.root, before.path)
    topic = (
        escaping.slug(f"adr {record.number} {record.title}" if record.number else record.title) or "record"
    )
    try:
        home = filing.new_path(snapshot, record.title, note_class, lifecycle, topic, day or today)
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
    if not day:
        draft.advice.append(f"Neither {printable(before.path)} nor git gives its date, so it is dated today.")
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
            "`an baseline list` shows them."
        )
    if not scope.has_notes(draft.base):
        draft.advice.append("Next: `an init`, which adds the README and the instructions for agents.")

"""This module imports a folder of records as notes, in one change."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from agent_notes.base import paths
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import count, listing, printable, shortened
from agent_notes.check import fixing
from agent_notes.check.runner import Checker
from agent_notes.config.dialect import Lifecycle
from agent_notes.documents import companions, decision_records, record_advice, scope, seals, targets
from agent_notes.documents.decision_records import ClassifiedFiles
from agent_notes.edits import words
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files import git_changes
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import filing, languages, places, sealing, succession, superseding
from agent_notes.formats.notes import note as notes
from agent_notes.lint import baseline
from agent_notes.markdown import destinations, escaping, text
from agent_notes.records.record import Record
from agent_notes.setup.importing.conversion import Conversion


class _Unconvertible(Exception):
    """A record cannot become a note. The message says why, worded to follow the file's name."""


def plan(snapshot: Snapshot, folder: str, note_class: str, today: date) -> Change:
    """Plan to turn the records in `folder` into notes of `note_class`. Any that cannot be converted stay."""
    if paths.leaves_root(folder) or not snapshot.is_folder(folder):
        raise CannotRun(f"{folder} is not a folder inside the project")
    in_folder = decision_records.files_in(snapshot, snapshot.layout.real(folder))
    files = decision_records.classify_files(snapshot, in_folder)
    job = _Import(snapshot, files, note_class or places.class_of_records(snapshot.dialect), today)
    if not job.new_paths:
        reasons = [f"{path} {why}" for path, why in sorted(job.left.items())]
        details = f":{listing(reasons)}" if reasons else ""
        raise Refused(f"{folder or 'the root'} holds no record that can be read{details}")
    draft = job.write()
    _tidy_imported_notes(draft, list(job.new_paths.values()))
    draft.kept += sorted(job.left)
    draft.advice += record_advice.describe_unread_files(files._replace(unread=job.left), "Left in place")
    return draft.finish(f"Import {count(len(job.new_paths), 'record')}")


class _Import:
    def __init__(self, snapshot: Snapshot, files: ClassifiedFiles, note_class: str, today: date) -> None:
        """Decide where each record goes, in `new_paths`, and which files stay, in `left`."""
        self._snapshot, self._class, self._today = snapshot, note_class, today
        self._collection = places.build_collection(snapshot, files)
        self._records = files.records
        undated = [path for path in files.records if not self._collection.day(path)]
        self._first_days = git_changes.first_days(snapshot.root, undated) if snapshot.checkout.has_git else {}
        # What a note claims about a record counts too, as does a claim by a record in another folder.
        self._successions = succession.all_successions(snapshot) | self._collection.successions
        self._pairs_of: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for pair in self._successions:
            for path in pair:
                self._pairs_of[path].append(pair)
        self.left = dict(files.unread)
        """The files that stay, each with the reason."""
        self.new_paths: dict[str, str] = {}
        """The new path of each record that goes."""
        self._choose_new_paths()

    def _choose_new_paths(self) -> None:
        """Fill `new_paths`. A record that cannot be converted stays, and so do those that it supersedes."""
        taken = {paths.name(path).casefold() for path in places.candidates(self._snapshot)}
        for path in self._records:
            try:
                self.new_paths[path] = self._choose_new_path(path, taken)
            except _Unconvertible as why:
                self.left[path] = str(why)
            else:
                taken.add(paths.name(self.new_paths[path]).casefold())
        # Imported alone, a record would lose its successor, and so pass as in force.
        pending = list(self.left)
        while pending:
            later = pending.pop()
            for old, new in self._pairs_of.get(later, []):
                if new == later and old in self.new_paths:
                    del self.new_paths[old]
                    self.left[old] = f"waits for its successor, {new}"
                    pending.append(old)

    def _choose_new_path(self, path: str, taken: set[str]) -> str:
        """Return a record's path as a note, or raise `_Unconvertible` if it cannot become one."""
        record, lifecycle = self._records[path], self._collection.lifecycle(path)
        if lifecycle is Lifecycle.UNKNOWN:
            raise _Unconvertible(record.why_unknown)
        if ambiguous := [doubt for doubt in self._collection.doubts.get(path, []) if doubt.is_ambiguous]:
            raise _Unconvertible(ambiguous[0].cause)
        for edition in self._read_editions(path):
            self._convert(path, edition, [])
        topic = escaping.slug(record.numbered_title) or "record"
        day = self._date_for_name(path)
        new_path = filing.path_for(self._snapshot.dialect, self._class, lifecycle, topic, day)
        if paths.name(new_path).casefold() in taken:
            raise _Unconvertible("has the date and the title of another record, or of a note")
        return new_path

    def _date_for_name(self, path: str) -> date:
        """Return the date that a record gives, or else the day when git first had it, or else today."""
        return self._collection.day(path) or self._first_days.get(path) or self._today

    def _read_editions(self, main: str) -> Iterator[Record]:
        """Yield the record at `main` and each of its translations."""
        for path in filter(paths.is_markdown, companions.family(self._snapshot, main)):
            if problem := self._snapshot.problem(path):
                raise _Unconvertible(f"has a translation, {paths.name(path)}, that {problem.cause}")
            if record := decision_records.read(self._snapshot, path):
                yield record

    def _convert(self, main: str, edition: Record, successions: list[str]) -> tuple[Conversion, Document]:
        """Return an edition's conversion and the new document. Raise `_Unconvertible` if words are lost."""
        before, lifecycle = edition.document, self._collection.lifecycle(main)
        dialect = languages.dialect_for(self._snapshot, companions.language(self._snapshot, before.path))
        archived = self._today.isoformat() if lifecycle is Lifecycle.ARCHIVED else ""
        converted = Conversion(edition, dialect, lifecycle, archived, successions)
        after = Document(before.path, text.encode_like(converted.text, before.data))
        is_lost = words.find_lost(before.data, after.data, " ".join(converted.replaced))
        if is_lost or not after.section_named(succession.PROVENANCE):
            raise _Unconvertible("cannot be rearranged without harm, as when a code fence is left open")
        return converted, after

    def write(self) -> Draft:
        """Return a settled draft in which the records are rewritten and moved."""
        draft = Draft(self._snapshot)
        for path, new_path in self.new_paths.items():
            for edition in self._read_editions(path):
                self._rewrite(draft, path, edition)
            for source, destination in filing.moves_with_companions(self._snapshot, path, new_path).items():
                draft.move(source, destination)
                draft.imported.add(destination)
                if paths.within(new_path, self._snapshot.dialect.archive):
                    draft.relocation.archived.add(source)
            draft.advice += map(printable, self._advice(path, new_path))
        draft.settle()
        filed = places.filed(self._snapshot)
        for (old, new), is_partial in self._successions.items():
            if (old in filed and new in self.new_paths) or (new in filed and old in self.new_paths):
                pair = self.new_paths.get(old, old), self.new_paths.get(new, new)
                superseding.link_both(draft, *pair, is_partial=is_partial)
        return draft

    def _rewrite(self, draft: Draft, main: str, edition: Record) -> None:
        """Write an edition as a note at its old path, and tell the draft how its headings' anchors change."""
        before = edition.document
        converted, after = self._convert(main, edition, list(self._succession_lines(main, before.path)))
        ends = {link: targets.target(before.path, link) for link in after.facts.links}
        sources = {link: targets.source_of_page(self._snapshot, end) for link, end in ends.items()}
        to_pages = [link for link in ends if sources[link] != ends[link]]
        edits = (destinations.edit_path(link, before.path, sources[link]) for link in to_pages)
        replaced = " ".join([*converted.replaced, *(link.written for link in to_pages)])
        draft.write(before.path, text.apply(after.data, edits), replacing=replaced)
        headings = [heading for heading in after.facts.headings if not heading.nested]
        pairs = ((converted.lines[heading.line].heading, heading) for heading in headings)
        slugs = {old.slug: new.slug for old, new in pairs if old}
        lost = (heading.slug for heading in before.facts.headings if heading.slug not in after.fragments)
        fragments = dict.fromkeys(lost, headings[0].slug) | slugs
        changed = {old: new for old, new in fragments.items() if old not in ("", new)}
        draft.relocation.fragments[before.path] = changed

    def _succession_lines(self, main: str, edition: str) -> Iterator[str]:
        """Yield a line such as “Superseded by …” for each succession of a record, in the edition's language.

        The links lead to the other records' old paths, and are repaired along with all other links.
        """
        snapshot, tag = self._snapshot, companions.language(self._snapshot, edition)
        for old, new in self._pairs_of.get(main, []):
            other = new if old == main else old
            if tag and snapshot.exists(companions.translation_path(other, tag)):
                other = companions.translation_path(other, tag)
            record = decision_records.read(snapshot, other) if not notes.read(snapshot, other) else None
            title = escaping.literal(record.numbered_title if record else notes.title_of(snapshot, other))
            is_partial = self._successions[old, new]
            form = superseding.claim_template(snapshot, tag, is_old=old == main, is_partial=is_partial)
            yield form.format(link=f"[{title}]({destinations.between(edition, other)})")

    def _advice(self, path: str, note: str) -> Iterator[str]:
        """Yield what the user should check in an imported record: its date, its claims and its winner."""
        record = self._records[path]
        if not self._collection.day(path):
            source = "as git has it" if path in self._first_days else "today"
            given = "no date"
            if record.dates:
                given = f"the date “{shortened(record.dates[0][0], 40)}”, which is not a single day"
            yield f"{path} gives {given}, so it is dated {self._date_for_name(path)}, {source}."
        yield from (f"{path} {doubt.cause}." for doubt in self._collection.doubts.get(path, []))
        if record.options.is_choice_unknown:
            yield f"It is not plain which option won in {note}, so list the losers under its Alternatives."


def _tidy_imported_notes(draft: Draft, new_paths: list[str]) -> None:
    """Join wrapped lines, seal what is archived, and put the remaining faults into the baseline."""
    dialect = draft.base.dialect
    files = [path for note in new_paths for path in companions.family(draft.snapshot, note)]
    for file in fixing.fix(draft.snapshot, files, ["wrap"]).files:
        if file.new_path and file.after is not None:
            draft.replace(file.new_path, file.after)
    archived = [path for path in files if paths.within(path, dialect.archive)]
    if archived and (dialect.sealed or seals.seals(draft.base).manifests):
        sealing.add_seals(draft, archived)
    _add_faults_to_baseline(draft, files)
    if not scope.has_notes(draft.base):
        init = command("init")
        draft.advice.append(f"Next: {init}, which adds the README and the instructions for agents.")


def _add_faults_to_baseline(draft: Draft, files: list[str]) -> None:
    """Put into the baseline what the pages had wrong before, and what only the rules for notes object to."""
    checker, is_first = Checker(draft.snapshot), not scope.checks_prose(draft.base)
    findings = checker.unexcused(checker.check_all([""] if is_first else files))
    errors = (finding for finding in findings if finding.severity == "error")
    faults = [error for error in errors if error.excusable and not error.is_counted]
    if not faults:
        return
    entries = [*baseline.read(draft.snapshot).elements(), *map(baseline.entry_for, faults)]
    draft.replace(baseline.PATH, baseline.serialize(draft.snapshot, entries))
    imported = set(files)
    new = sum(fault.path in imported and not fault.rule.startswith(("links/", "wrap/")) for fault in faults)
    kinds = [f"{count(len(faults) - new, 'fault')} that the pages had already"] if len(faults) > new else []
    if new:
        kinds.append(f"{count(new, 'place')} that the import could not bring into the form of a note")
    shown_by = command("baseline list")
    draft.advice.append(f"The baseline excuses {', and '.join(kinds)}; {shown_by} shows them.")

"""The `pairing` gate checks that a document and its translation stay in step."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from agent_notes.base import paths
from agent_notes.base.spelling import command
from agent_notes.base.wording import shortened
from agent_notes.documents import companions, pairs, presence, scope
from agent_notes.documents.pairs import Drift, Pair
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.lint import baseline, conflicts, logs
from agent_notes.lint.rules import FileRules, Finding, Policy, Project, Rules, fingerprint


class Side(NamedTuple):
    """One document of a recorded pair, or the main file of a translation that is out of scope."""

    snapshot: Snapshot
    document: Document
    pair: Pair
    missing: list[str]
    drift: list[Drift]


_is_plainly_in_sync = per_snapshot(pairs.is_plainly_in_sync)


@per_snapshot
def _pair_faults(snapshot: Snapshot, main: str) -> tuple[Pair, list[str], list[Drift]] | None:
    """Return the pair of `main`, its missing sides and its drift, or None if it has no fault or no record."""
    pair = None if _is_plainly_in_sync(snapshot, main) else pairs.read(snapshot, main)
    if not pair or not presence.presence_of(snapshot, pair.record.path, main):
        return None
    missing = [path for path in pair.sides if not presence.presence_of(snapshot, path, pair.record.path)]
    if missing:
        return pair, missing, []
    if not (drift := pairs.find_drift(snapshot, pair)):
        return None
    # A side that cannot be read is the `input` gate's to report.
    return pair, missing, drift if all(map(snapshot.document, pair.sides)) else []


def _side(snapshot: Snapshot, path: str) -> Side | None:
    """Return the rules' subject for `path`, or None unless it is a side of a pair that has a fault."""
    checked = scope.page_set(snapshot)
    faults = _pair_faults(snapshot, companions.main_file(snapshot, path)) if path in checked else None
    if not faults or path not in faults[0].sides:
        return None
    pair, missing, drift = faults
    document = snapshot.document(path)
    drift_here = [change for change in drift if change.path == path or change.path not in checked]
    return Side(snapshot, document, pair, missing, drift_here) if document else None


RULES = FileRules(_side)
PROJECT_RULES = Rules[Project]()


@PROJECT_RULES.extend(conflicts.RULE)
def conflicted(project: Project) -> Iterator[Finding]:
    """Report each pair's record that holds the markers of a merge conflict."""
    snapshot = project.snapshot
    records = filter(snapshot.layout.entry, map(companions.pair_record_path, scope.pages(snapshot).files))
    return conflicts.report_conflicts(snapshot, records)


@RULES.rule("pairing/missing-side")
def missing_side(side: Side) -> Iterator[Finding]:
    """A document has an `.i18n.yaml` record, but the other language's file is gone.

    Usually one file of the three was moved or deleted alone. Keep them together; `an move` and
    `an delete` do.

        cache.md  cache.i18n.yaml                 cache.zh.md is missing
    """
    for path in side.missing:
        record = paths.name(side.pair.record.path)
        message = f"`{paths.name(path)}` is missing, though `{record}` pairs it with this file"
        yield Finding(side.document.line_span(0), f"{message}; restore it or remove the record")


@RULES.rule("pairing/out-of-sync", policy=Policy(awaits_author=True))
def out_of_sync(side: Side) -> Iterator[Finding]:
    """One side of a translation pair has changed since the pair was last recorded.

    The other language may now say something else. Bring it up to date, then record the pair:

        an pair docs/cache.md
    """
    for drift in side.drift:
        here = drift.path == side.document.path
        other = next(paths.name(path) for path in side.pair.sides if path != drift.path)
        what = "this file" if here else f"`{paths.name(drift.path)}`"
        if drift.section:
            what = f"the section `{drift.section}` of {what}"
        message = f"{what} has changed since the pair was recorded; update `{other}` to match"
        span = side.document.line_span(drift.line if here else 0)
        message += f", then run {command('pair', side.pair.sides[0])}"
        # Each further edit of one language is a new fault, and so is any after the pair is recorded again.
        needs_words = here and baseline.needs_evidence(side.snapshot)
        words = _drifted_words(side.document, drift) if needs_words else ""
        evidence = fingerprint(side.pair.blobs, side.pair.sections, words)
        yield Finding(span, message, key=drift.section or "", evidence=evidence)


def _drifted_words(document: Document, drift: Drift) -> str:
    """Return the text of the section that drifted, or of the whole side, in the form that is compared."""
    later = (heading.line for heading in document.facts.headings if heading.line > drift.line)
    end = next(later, None) if drift.section else None
    return logs.comparable_text(document.lines[drift.line : end])


def _unknown_record(snapshot: Snapshot, path: str) -> Document | None:
    """Return the document at `path` if a record stands beside it that cannot be understood."""
    record = companions.pair_record_path(path)
    if not snapshot.layout.entry(record) or path not in scope.page_set(snapshot):
        return None
    if _is_plainly_in_sync(snapshot, path) or pairs.read(snapshot, path) or snapshot.conflict(record):
        return None
    return snapshot.document(path) if presence.presence_of(snapshot, record, path) else None


RECORD_RULES = FileRules(_unknown_record)


@RECORD_RULES.rule("pairing/unknown-record", "warning")
def unknown_record(document: Document) -> Iterator[Finding]:
    """A document's `.i18n.yaml` record is of no shape that `an` knows.

    Nothing then notices when its languages part. Restore the record from git. Or delete it, and run
    `an pair` once the two agree.

        cache.md: 3b18e512dba79e4c8300dd08aeb37f8e728b8dad    a line like this for each language
    """
    record = paths.name(companions.pair_record_path(document.path))
    advice = f"restore it, or delete it and run {command('pair')}"
    message = f"`{record}` cannot be understood, so this pair is not checked; {advice}"
    yield Finding(document.line_span(0), message)


def _mismatched_sides(snapshot: Snapshot, path: str) -> tuple[Document, Document] | None:
    """Return a pair's main file and its translation at `path` if their heading levels differ, or None."""
    main = companions.main_file(snapshot, path)
    is_checked_translation = main != path and path in scope.page_set(snapshot)
    if not is_checked_translation or not snapshot.layout.entry(companions.pair_record_path(main)):
        return None
    first, second = snapshot.document(main), snapshot.document(path)
    return (first, second) if first and second and _heading_levels(first) != _heading_levels(second) else None


def _heading_levels(document: Document) -> list[int]:
    return [heading.level for heading in document.facts.headings]


STRUCTURE_RULES = FileRules(_mismatched_sides)


@STRUCTURE_RULES.rule("pairing/headings", "warning")
def headings(sides: tuple[Document, Document]) -> Iterator[Finding]:
    """The two sides of a recorded pair do not have the same headings, at the same depths.

    One language then has a part that the other lacks. Promotion, too, finds a translation's sections by
    their places.

        ### Limits    in cache.md, with no `###` at that place in cache.zh.md
    """
    main, translation = sides
    first, second = main.facts.headings, translation.facts.headings
    levels = zip_longest(_heading_levels(main), _heading_levels(translation))
    at = next(n for n, (expected, actual) in enumerate(levels) if expected != actual)
    there = "has no more headings"
    if at < len(first):
        there = f"has `{'#' * first[at].level} {shortened(first[at].text)}`"
    if at < len(second):
        span, where = second[at].span, "here"
    else:
        span, where = translation.line_span(second[-1].line if second else 0), "after this"
    message = f"`{paths.name(main.path)}` {there} {where}; make the two languages mirror each other"
    yield Finding(span, message, evidence=there)

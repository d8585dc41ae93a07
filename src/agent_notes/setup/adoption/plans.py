"""This module adopts a project's existing notes, and maintains the baseline that adoption writes."""

import contextlib
from collections import Counter
from collections.abc import Iterable

from agent_notes.base.errors import BadFile, CannotRun
from agent_notes.base.spelling import command, is_for_editor
from agent_notes.base.wording import count, listing
from agent_notes.check.report import Report
from agent_notes.check.runner import Checker
from agent_notes.config import settings
from agent_notes.documents import record_advice, scope
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.formats.notes import note as notes
from agent_notes.formats.notes import places
from agent_notes.lint import baseline
from agent_notes.lint.violation import to_violations
from agent_notes.setup.adoption import citing_habits, filing_habits, writing_habits
from agent_notes.setup.adoption.habit import Habit


def adopt(snapshot: Snapshot, workers: bool) -> Change:
    """Plan to write the settings that describe a project's habits, and a baseline of its other findings."""
    draft = Draft(snapshot)
    Checker(snapshot, ["input"]).check_all(workers=workers)  # Parses on all cores, once.
    described: list[str] = []
    for step in (*filing_habits.STEPS, *writing_habits.STEPS, *citing_habits.STEPS):
        described += _write_settings(draft, step(draft.snapshot))
    _require_readable_notes(draft.snapshot)
    findings = Checker(draft.snapshot).check_all(workers=workers)
    excused = [finding for finding in findings if finding.excusable]
    draft.review += (finding for finding in findings if not finding.excusable)
    _write_baseline(draft, list(map(baseline.entry_for, excused)))

    advice = draft.advice
    if described:
        advice.append(f"{settings.PATH} now describes this project: {', '.join(described)}.")
    if excused:
        shown_by = baseline.PATH if is_for_editor() else command("baseline list")
        how_many = count(len(excused), "finding")
        advice.append(f"The baseline excuses {how_many}; {shown_by} shows them. New ones are reported.")
    if fixable := Counter(finding.rule for finding in excused if finding.fix and finding.fix.is_safe):
        kinds = ", ".join(f"{number:,} {rule}" for rule, number in fixable.most_common())
        fixing, pruning = command("fix"), command("baseline prune")
        advice.append(f"{fixing} would mend {fixable.total():,} of them ({kinds}); then run {pruning}.")
    advice += record_advice.setup_advice(draft.snapshot)
    if "rules.wrap" in described:
        advice.append(f"{command('fix')} would also join the wrapped paragraphs, if you turn `wrap` back on.")
    if not draft.snapshot.dialect.sealed:
        advice.append(f"The archive is not sealed. {command('seal')} protects it from edits.")
    if draft.review:
        advice.append("A broken seal or an unresolved merge cannot be excused; mend what is listed above.")
    elif not is_for_editor():
        advice.append("Next: commit this. From then on, `an verify` reports only what is new.")
    return draft.finish("Adopt the existing notes")


def _require_readable_notes(snapshot: Snapshot) -> None:
    """Raise `CannotRun` if no note can be read, unless the project keeps only anchors or work items."""
    # A green verdict over no note would say nothing.
    has_notes = scope.has_notes(snapshot)
    filed = list(places.filed(snapshot))
    if any(notes.read(snapshot, path) for path in filed) or (not has_notes and registry.in_use(snapshot)):
        return
    if filed:
        unread = listing(filed, 5)
        raise CannotRun(f"could read no note in {snapshot.root}; {command('verify')} says why:{unread}")
    dialect = snapshot.dialect
    where = f": none is at {dialect.folder}/{places.note_pattern(dialect)}" if has_notes else ""
    start = f"Start one with {command('new')}." if has_notes else f"Start some with {command('init')}."
    advice = record_advice.setup_advice(snapshot) or [start]
    raise CannotRun(" ".join([f"found no notes to adopt in {snapshot.root}{where}.", *advice]))


def _write_settings(draft: Draft, habits: Iterable[Habit]) -> list[str]:
    """Write those of `habits` that the user has not already decided, and return their keys."""
    taken = []
    for habit in list(habits):
        current = draft.snapshot.data(settings.PATH)
        data = settings.with_values(current, {habit.key: habit.value}, habit.comment)
        # A name that no setting can hold, such as a folder with a colon in it, is left to the baseline.
        with contextlib.suppress(BadFile):
            if data != current and settings.parse(data, draft.snapshot.read_control_file):
                draft.write(settings.PATH, data)
                taken.append(habit.key)
    return taken


def _write_baseline(draft: Draft, entries: list[baseline.BaselineEntry]) -> None:
    """Write these entries as the baseline, or delete that file if there are none."""
    for entry in entries:
        draft.record_copy(entry.path, baseline.PATH)
    if entries:
        draft.replace(baseline.PATH, baseline.serialize(draft.snapshot, entries))
    elif draft.base.layout.entry(baseline.PATH):
        draft.delete(baseline.PATH)


def report_excused(snapshot: Snapshot, workers: bool) -> Report:
    """Return a report of the findings that the baseline excuses."""
    checker = Checker(snapshot)
    findings = checker.check_all(workers=workers)
    excused = baseline.excused_findings(findings, baseline.read(snapshot))
    stale = baseline.read(snapshot).total() - len(excused)
    advice = []
    if stale:
        advice.append(f"`an baseline prune` would drop {count(stale, 'recorded finding')}, since mended.")
    return Report(len(checker.files([""])), to_violations(excused), 0, advice)


def prune(snapshot: Snapshot, workers: bool) -> Change:
    """Plan to drop the baseline's entries whose findings no longer occur."""
    draft, recorded = Draft(snapshot), baseline.read(snapshot)
    findings = Checker(snapshot).check_all(workers=workers)
    kept = Counter(map(baseline.entry_for, baseline.excused_findings(findings, recorded)))
    if kept != recorded:
        _write_baseline(draft, list(kept.elements()))
    dropped = recorded.total() - kept.total()
    return draft.finish(f"Prune {dropped:,} of {count(recorded.total(), 'recorded finding')}")

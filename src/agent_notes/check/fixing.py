"""This module applies the safe fixes until none is left."""

from collections.abc import Collection, Iterable

from agent_notes.base import paths
from agent_notes.base.wording import count
from agent_notes.check.runner import Checker, sort_findings
from agent_notes.documents import packages, seals
from agent_notes.edits import words
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.document import Document
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, Fix
from agent_notes.markdown import rendering, text

# One fix can uncover another, as a mended header does a wrapped line. Real files settle in two rounds.
_MAX_ROUNDS = 10


def fix(
    snapshot: Snapshot, within: Collection[str], select: Collection[str] = (), *, workers: bool = False
) -> Change:
    """Plan the safe fixes under `within`, even of findings in the baseline, and list the rest for review."""
    findings = Checker(snapshot, select).check_all(within, workers=workers)
    draft, fixed, changed = Draft(snapshot), 0, set[str]()
    files = {finding.path for finding in findings if finding.fix and finding.fix.is_safe}
    for _ in range(_MAX_ROUNDS):
        current = draft.snapshot
        checker = Checker(current, select)
        findings = [finding for path in files for finding in checker.check_file(path)]
        findings += (finding for finding in checker.check_project() if finding.path in files)
        files = set()
        for path, fixes in _compatible_fixes(sort_findings(findings)).items():
            file = current.file(path)
            if not isinstance(file, Document) or not _may_change(current, file):
                continue
            if fixes := _verified_fixes(file, fixes):
                is_mechanical = all(fix.is_mechanical for fix in fixes)
                data = _apply_fixes(file, fixes)
                draft.write(path, data, replacing=_replaced_words(fixes), mechanical=is_mechanical)
                files.add(path)
                changed.add(path)
                fixed += len(fixes)
        if not files:
            break
    for path in filter(paths.is_markdown, changed):
        before, after = draft.base.document(path), draft.snapshot.document(path)
        if before and after:  # A safe fix may reword a heading, such as the title, but never reorders any.
            draft.relocation.follow_headings(before, after)
    draft.settle()
    checker = Checker(draft.snapshot, select)
    draft.review += checker.unexcused(checker.check_all(within, workers=workers))
    if "" in within:
        draft.advice += packages.advice(snapshot)
    return draft.finish(f"Fix {count(fixed, 'finding')}", next(iter(within), None))


def _may_change(snapshot: Snapshot, file: Document) -> bool:
    path = file.path
    return not (seals.is_sealed(snapshot, path) or snapshot.conflict(path) or snapshot.checkout.lacks(path))


def _compatible_fixes(findings: Iterable[Finding]) -> dict[str, list[Fix]]:
    """Return each file's safe fixes that do not overlap. One that meets an earlier one waits a round."""
    chosen: dict[str, list[Fix]] = {}
    reached: dict[str, tuple[int, int]] = {}
    for finding in findings:
        if finding.fix and finding.fix.is_safe:
            spans = sorted(edit.span for edit in finding.fix.edits)
            if spans[0].start > reached.get(finding.path, (-1, -1)):
                chosen.setdefault(finding.path, []).append(finding.fix)
                reached[finding.path] = spans[-1].end
    return chosen


def _verified_fixes(file: Document, fixes: list[Fix]) -> list[Fix]:
    """Return the fixes that lose no word and, if they claim so, keep the page as a second parser reads it."""
    if _loses_words(file, fixes):
        fixes = [fix for fix in fixes if not _loses_words(file, [fix])]
    claims = [fix for fix in fixes if fix.keeps_page]
    if not claims or rendering.reads_the_same(file.text, text.decode(_apply_fixes(file, claims))):
        return fixes
    return [fix for fix in fixes if not fix.keeps_page]


def _loses_words(file: Document, fixes: list[Fix]) -> bool:
    return bool(words.find_lost(file.data, _apply_fixes(file, fixes), _replaced_words(fixes)))


def _replaced_words(fixes: list[Fix]) -> str:
    return " ".join(fix.replaces for fix in fixes)


def _apply_fixes(file: Document, fixes: list[Fix]) -> bytes:
    """Return the file's bytes after all of `fixes`, which must not overlap."""
    return text.apply(file.data, (edit for fix in fixes for edit in fix.edits))

"""This module finds what a planned change would do to the project, before anything is written."""

import shlex
from collections.abc import Iterator

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import listing, printable
from agent_notes.check.comparison import findings_in, new_errors, only_errors
from agent_notes.check.runner import Checker
from agent_notes.documents import companions, presence, targets
from agent_notes.edits.change import Change
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, symlinks
from agent_notes.formats import registry
from agent_notes.guards import guard
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding


def check_change(before: Snapshot, change: Change, *, may_add_errors: bool) -> Change:
    """Return `change` with remarks on the errors that it adds and the losses that it makes final.

    It is refused if it would add an error where there was none. Where the files that it changes have errors
    already, it may be one step of mending them, so its own are only listed.
    """
    after = change.result
    if after is None or not change.files:
        return change
    remarks, losses = change.remarks, tuple(_final_losses(before, change))
    warnings = (*_moves_into_ignored(before, after, change), *_case_only_renames(before, change))
    remarks = structs.replace(remarks, losses=losses, cautions=(*remarks.cautions, *losses, *warnings))
    if registry.in_use(after):
        advice = (*remarks.advice, *_ending_guards(before, after))
        review = _findings_to_review(before, Checker(after), change, may_add_errors)
        remarks = structs.replace(remarks, advice=advice, review=review)
    return structs.replace(change, remarks=remarks)


def _findings_to_review(
    before: Snapshot, checker: Checker, change: Change, may_add_errors: bool
) -> tuple[Finding, ...]:
    """Return the findings that a change leaves to its author, or refuse it for the errors that it adds."""
    after, imported = checker.snapshot, change.to_check.imported
    to_proofread = (path for main in change.to_check.proofread for path in companions.family(after, main))
    proofread = [finding for path in to_proofread for finding in checker.check_file(path)]
    added, was_clean = _added_errors(before, checker, change)
    caused = [finding for finding in added if finding.path not in imported and not finding.awaits_author]
    if caused and was_clean and not may_add_errors:
        lines = [f"{error.path}:{error.span.line + 1}: {error.rule} {error.message}" for error in caused]
        raise Refused(f"this would leave errors that cannot be repaired for you:{listing(lines)}")
    review = (*checker.unexcused(proofread), *added, *change.remarks.review)
    return tuple({finding.sort_key: finding for finding in review}.values())


def _added_errors(before: Snapshot, after: Checker, change: Change) -> tuple[list[Finding], bool]:
    """Return the errors that the change adds, and whether its files were free of errors before."""
    old_paths = {file.new_path: file.old_path for file in change.files if file.new_path and file.old_path}
    touched = {path for file in change.files for path in (file.old_path, file.new_path) if path}
    concerned = {*change.to_check.bystanders, *(finding.path for finding in change.remarks.review), *touched}
    concerned.update(_dependents(before, after.snapshot, change))
    for main in {companions.main_file(after.snapshot, path) for path in touched}:
        concerned.update(companions.family(after.snapshot, main))
    errors = only_errors(findings_in(after, concerned))
    if not errors:
        return [], True
    old = only_errors(findings_in(Checker(before), {old_paths.get(path, path) for path in concerned}))
    added = new_errors(before, errors, old, old_paths, may_be_reworded=True)
    return added, not any(finding.path in touched for finding in old)


def _dependents(before: Snapshot, after: Snapshot, change: Change) -> list[str]:
    """Return the files that may rely on a deleted file or a lost heading. A move lists its own bystanders."""
    lost = set()
    for file in change.files:
        if file.old_path and not file.new_path:
            lost.add(file.old_path)
        elif file.old_path and file.old_path == file.new_path and paths.is_markdown(file.old_path):
            old, new = before.document(file.old_path), after.document(file.old_path)
            if old and new and not old.fragments <= new.fragments:
                lost.add(file.old_path)
    if not lost:
        return []
    mentions = targets.files_mentioning(after, set(map(paths.name, lost)))
    return [*symlinks(after), *(path for path, _ in mentions)]


def _ending_guards(before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Yield a sentence of advice for each guard that is in force before the change and not after it."""
    if not (ending := guard.ended(before, after)):
        return
    # A guard whose scope only follows a moved folder does not end.
    kept = {(other.path, other.number, other.condition[:2]) for other in guard.in_force(after)}
    for ended in ending:
        if (ended.path, ended.number, ended.condition[:2]) not in kept:
            remedy = "To keep it, copy its block to a note in force."
            yield printable(f"This ends the guard of “{ended.title}” that {ended.condition}. {remedy}")


def _moves_into_ignored(before: Snapshot, after: Snapshot, change: Change) -> list[str]:
    """Return a caution for each tracked file that the change moves to a path that git ignores."""
    moved = (file for file in change.files if file.old_path != file.new_path)
    return [
        f"git ignores {file.new_path}, so this takes {file.old_path} out of the repository."
        for file in moved
        if file.old_path in before.checkout.tracked and presence.is_ignored(after, file.new_path or "")
    ]


def _case_only_renames(before: Snapshot, change: Change) -> list[str]:
    """Return a caution for each tracked file whose rename git would miss, since only its case changes."""
    return [
        f"git ignores letter case here, and would go on committing {file.old_path}. After this, run "
        f"`git rm --cached {shlex.quote(file.old_path)}` and `git add {shlex.quote(file.new_path)}`."
        for file in change.files
        if file.old_path
        and file.new_path
        and file.old_path in before.checkout.tracked
        and before.checkout.differs_only_in_case(file.new_path)
    ]


def _final_losses(before: Snapshot, change: Change) -> Iterator[str]:
    """Yield a caution for each deleted file whose content git could not bring back."""
    for file in change.files:
        if (path := file.old_path) and file.before and not file.new_path:
            is_generated = file.is_generated or path == baseline.PATH or path.endswith(companions.PAIR_RECORD)
            if not is_generated and not git.has_content(before.root, path, file.before):
                yield f"git has never seen {path} as it is, so there is no way back from deleting it."

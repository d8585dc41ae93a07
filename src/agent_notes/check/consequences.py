"""What a planned change would do to the project, found before anything is written."""

import shlex
from collections import Counter

from msgspec import structs

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.base.wording import listing, printable
from agent_notes.check.runner import Checker
from agent_notes.documents import companions, presence, targets
from agent_notes.edits.change import Change
from agent_notes.files import git
from agent_notes.files.snapshot import Snapshot, symlinks
from agent_notes.formats import registry
from agent_notes.guards import guard
from agent_notes.lint import baseline
from agent_notes.lint.rules import Finding


def weighed(before: Snapshot, change: Change, *, may_add_errors: bool) -> Change:
    """`change`, with the errors that it adds and the losses that it makes final.

    It is refused if it would add an error where there was none. Where the files that it changes have
    errors already, it may be one step of mending them, so its own are only listed.
    """
    after = change.result
    if after is None or not change.files:
        return change
    losses = _final_losses(before, change)
    warnings = (*_left_to_ignore(before, after, change), *_unnoticed_by_git(before, change))
    change = structs.replace(change, losses=losses, cautions=(*change.cautions, *losses, *warnings))
    if not registry.in_use(after):
        return change
    change = structs.replace(change, advice=(*change.advice, *_ending_guards(before, after)))
    checker = Checker(after)
    proofread = [
        finding
        for main in change.proofread
        for path in companions.family(after, main)
        for finding in checker.file(path)
    ]
    added, was_clean = _added_errors(before, checker, change)
    caused = [
        finding for finding in added if finding.path not in change.imported and not finding.awaits_author
    ]
    if caused and was_clean and not may_add_errors:
        lines = [
            f"{finding.path}:{finding.span.line + 1}: {finding.rule} {finding.message}" for finding in caused
        ]
        raise Refused(f"this would leave errors that cannot be repaired for you:{listing(lines)}")
    review = {finding.order: finding for finding in (*checker.unexcused(proofread), *added, *change.review)}
    return structs.replace(change, review=tuple(review.values()))


def _added_errors(before: Snapshot, after: Checker, change: Change) -> tuple[list[Finding], bool]:
    """With whether the files that it changes had none."""
    old_paths = {file.new_path: file.old_path for file in change.files if file.new_path and file.old_path}
    touched = {path for file in change.files for path in (file.old_path, file.new_path) if path}
    concerned = {*change.bystanders, *(finding.path for finding in change.review), *touched}
    concerned.update(_dependents(before, after.snapshot, change))
    for main in {companions.main_file(after.snapshot, path) for path in touched}:
        concerned.update(companions.family(after.snapshot, main))
    errors = _errors(after, concerned)
    if not errors:
        return [], True
    old = _errors(Checker(before), {old_paths.get(path, path) for path in concerned})
    known = Counter((finding.path, finding.rule) for finding in old)
    now = Counter((finding.path, finding.rule) for finding in errors)
    added = [
        finding
        for finding in errors
        if now[finding.path, finding.rule] > known[old_paths.get(finding.path, finding.path), finding.rule]
    ]
    return added, not any(finding.path in touched for finding in old)


def _dependents(before: Snapshot, after: Snapshot, change: Change) -> list[str]:
    """The files that may rely on a file or a heading that goes. Those of a move are known already."""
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
    mentions = targets.mentioning(after, set(map(paths.name, lost)))
    return [*symlinks(after), *(path for path, _ in mentions)]


def _errors(checker: Checker, files: set[str]) -> list[Finding]:
    found = [*(finding for path in sorted(files) for finding in checker.file(path)), *checker.project()]
    return [finding for finding in checker.unexcused(found) if finding.severity == "error"]


def _ending_guards(before: Snapshot, after: Snapshot) -> list[str]:
    """A guard whose scope only follows a moved folder does not end."""
    ending = guard.ended(before, after)
    kept = {(one.path, one.number, one.condition[:2]) for one in guard.in_force(after)} if ending else set()
    return [
        printable(
            f"This ends the guard of “{ended.title}” that {ended.condition}. "
            "To keep it, copy its block to a note in force."
        )
        for ended in ending
        if (ended.path, ended.number, ended.condition[:2]) not in kept
    ]


def _left_to_ignore(before: Snapshot, after: Snapshot, change: Change) -> list[str]:
    moved = (file for file in change.files if file.old_path != file.new_path)
    return [
        f"git ignores {file.new_path}, so this takes {file.old_path} out of the repository."
        for file in moved
        if file.old_path in before.checkout.tracked and presence.is_ignored(after, file.new_path or "")
    ]


def _unnoticed_by_git(before: Snapshot, change: Change) -> list[str]:
    return [
        f"git ignores letter case here, and would go on committing {file.old_path}. After this, run "
        f"`git rm --cached {shlex.quote(file.old_path)}` and `git add {shlex.quote(file.new_path)}`."
        for file in change.files
        if file.old_path
        and file.new_path
        and file.old_path in before.checkout.tracked
        and before.checkout.is_respelled(file.new_path)
    ]


def _final_losses(before: Snapshot, change: Change) -> tuple[str, ...]:
    if change.deletes_only_generated:
        return ()
    return tuple(
        f"git has never seen {file.old_path} as it is, so there is no way back from deleting it."
        for file in change.files
        if file.old_path
        and not file.new_path
        and file.before
        and file.old_path != baseline.PATH
        and not file.old_path.endswith(companions.PAIR_RECORD)
        and not git.holds(before.root, file.old_path, file.before)
    )

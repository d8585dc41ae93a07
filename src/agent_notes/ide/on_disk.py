"""This module writes a change straight to disk, with the set-up that the CLI would leave to its user."""

from agent_notes.check.runner import Checker, open_project
from agent_notes.documents import scope
from agent_notes.edits import journal
from agent_notes.edits.change import Change
from agent_notes.edits.outcome import Outcome
from agent_notes.files.snapshot import Snapshot
from agent_notes.operations import commit
from agent_notes.operations.new_note import New
from agent_notes.operations.setup import Adopt, Import, Init
from agent_notes.operations.writing import Write


def perform(snapshot: Snapshot, operation: Write, change: Change) -> tuple[Outcome, list[str]]:
    """Carry out what was planned as `change`, and return its outcome and all the advice.

    A project's first note brings its README and its docs under the rules, so what they break is adopted.
    """
    root, advice = snapshot.root, list[str]()
    is_first = not scope.has_notes(snapshot)
    if is_first and isinstance(operation, New):
        # The adoption comes before the note, or it would excuse the sections that are still to be written.
        set_up = commit.perform(root, Init())
        advice = [f"{set_up.title}, since this is the first note.", *_adopt_existing_errors(root)]
    done = commit.perform(root, operation, yes=bool(change.remarks.losses))
    if is_first and isinstance(operation, Init | Import):
        advice = _adopt_existing_errors(root)
    return done, [*advice, *(line for line in done.advice if line not in done.cautions)]


def complete_interrupted(root: str) -> None:
    """Complete a change that was killed halfway, as `an fix` does before anything else."""
    if journal.is_unfinished(root):
        with journal.locked(root):
            journal.recover(root)


def _adopt_existing_errors(root: str) -> list[str]:
    """Run `an adopt` if the project has any error that is not excused, and return the advice to show."""
    checker = Checker(open_project(root))
    if not any(finding.severity == "error" for finding in checker.unexcused(checker.check_all())):
        return []
    adopted = commit.perform(root, Adopt())
    return ["The older docs, such as the README, are adopted as they are.", *adopted.advice]

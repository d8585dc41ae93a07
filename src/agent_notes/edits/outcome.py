"""A change as users and programs hear of it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from agent_notes.base.wording import count, encodable, printable, printable_lines
from agent_notes.edits.change import Change
from agent_notes.lint.violation import Violation, violations


class Move(Struct, frozen=True):
    source: str = field(name="from")
    destination: str = field(name="to")


class Outcome(Struct, frozen=True):
    """What a writing operation did or, in a dry run, would do."""

    title: str
    created: list[str]
    changed: list[str]
    """Files edited in place. One that also moved is listed under `moved` alone."""
    moved: list[Move]
    deleted: list[str]
    review: list[Violation]
    """What still needs an author."""
    kept: list[str]
    """Files that were left as they were, though the operation is about them."""
    advice: list[str]
    diff: str | None = None
    """The change as a patch, in a dry run."""
    snippet: str | None = None
    """Text for the user to paste somewhere."""
    cautions: list[str] = []
    """What cannot be taken back and may not be meant, so that a caller can ask first, after a dry run."""

    @property
    def ok(self) -> bool:
        """Whether `review` is free of errors."""
        return all(violation.severity != "error" for violation in self.review)

    def actions(self) -> list[str]:
        moves = [f"{move.source} -> {move.destination}" for move in self.moved]
        listed = {
            "created": self.created,
            "moved": moves,
            "changed": self.changed,
            "deleted": self.deleted,
            "kept": self.kept,
        }
        lines: list[str] = []
        for action, paths in listed.items():
            keepers = [path for path in paths if path.endswith("/.gitkeep")]
            lines += (f"{action} {printable(path)}" for path in paths if path not in keepers)
            lines += [f"{action} {count(len(keepers), '.gitkeep file')}, for empty folders"] * bool(keepers)
        return lines

    def summary(self) -> Iterator[str]:
        touched = len(self.created) + len(self.changed) + len(self.moved) + len(self.deleted)
        verb = "changed" if self.diff is None else "would change"
        effect = f"{verb} {count(touched, 'file')}" if touched else "nothing to change"
        yield f"{self.title}: {effect}" + (f"; {len(self.review):,} to review." if self.review else ".")
        yield from self.advice


def outcome(change: Change, advice: Sequence[str] = (), *, with_diff: bool = False) -> Outcome:
    files = [(encodable(file.old_path or ""), encodable(file.new_path or "")) for file in change.files]
    return Outcome(
        title=printable(change.title),
        created=[new for old, new in files if new and not old],
        changed=[new for old, new in files if new and old == new],
        moved=[Move(old, new) for old, new in files if old and new and old != new],
        deleted=[old for old, new in files if old and not new],
        review=violations(sorted(change.review, key=lambda finding: finding.order)),
        kept=list(change.kept),
        advice=list(map(printable_lines, [*advice, *change.cautions, *change.advice])),
        diff=change.diff() if with_diff else None,
        snippet=change.snippet,
        cautions=list(map(printable, change.cautions)),
    )

"""An `Outcome` reports a change to users and programs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from agent_notes.base.wording import count, encodable, printable, printable_lines
from agent_notes.edits.change import Change
from agent_notes.lint.violation import Violation, to_violations


class Move(Struct, frozen=True):
    source: str = field(name="from")
    destination: str = field(name="to")


class Outcome(Struct, frozen=True):
    """An outcome says what a writing operation did or, in a dry run, would do."""

    title: str
    created: list[str]
    changed: list[str]
    """Files edited in place. One that also moved is listed under `moved` alone."""
    moved: list[Move]
    deleted: list[str]
    review: list[Violation]
    """The findings that still need an author."""
    kept: list[str]
    """Files that were left as they were, though the operation is about them."""
    advice: list[str]
    diff: str | None = None
    """The change as a patch, in a dry run."""
    snippet: str | None = None
    """Text for the user to paste somewhere."""
    cautions: list[str] = []
    """Warnings of what cannot be taken back, so that a caller can ask first, after a dry run."""

    @property
    def ok(self) -> bool:
        """Whether `review` is free of errors."""
        return all(violation.severity != "error" for violation in self.review)

    def actions(self) -> list[str]:
        """Return a line for each file, such as `created PATH`. The `.gitkeep` files are only counted."""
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
            if keepers:
                lines.append(f"{action} {count(len(keepers), '.gitkeep file')}, for empty folders")
        return lines

    def summary(self) -> Iterator[str]:
        """Yield a line with the title and the number of files changed, and then the advice."""
        touched = len(self.created) + len(self.changed) + len(self.moved) + len(self.deleted)
        verb = "changed" if self.diff is None else "would change"
        effect = f"{verb} {count(touched, 'file')}" if touched else "nothing to change"
        yield f"{self.title}: {effect}" + (f"; {len(self.review):,} to review." if self.review else ".")
        if touched and self.advice and self.diff is not None:
            yield "Nothing was written. A real run would say:"
        yield from self.advice


def build_outcome(change: Change, advice: Sequence[str] = (), *, with_diff: bool = False) -> Outcome:
    """Return the public report of a change, with `advice` ahead of the change's own."""
    files = [(encodable(file.old_path or ""), encodable(file.new_path or "")) for file in change.files]
    remarks = change.remarks
    return Outcome(
        title=printable(change.title),
        created=[new for old, new in files if new and not old],
        changed=[new for old, new in files if new and old == new],
        moved=[Move(old, new) for old, new in files if old and new and old != new],
        deleted=[old for old, new in files if old and not new],
        review=to_violations(sorted(remarks.review, key=lambda finding: finding.sort_key)),
        kept=list(remarks.kept),
        advice=list(map(printable_lines, [*advice, *remarks.cautions, *remarks.advice])),
        diff=change.diff() if with_diff else None,
        snippet=remarks.snippet,
        cautions=list(map(printable, remarks.cautions)),
    )

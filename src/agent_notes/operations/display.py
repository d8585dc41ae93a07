"""Results as lines of text, the same for a terminal and for a model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from agent_notes.base.wording import count, printable

if TYPE_CHECKING:
    from agent_notes.api.anchors import Survey
    from agent_notes.api.searches import Result
    from agent_notes.api.work import WorkItem, WorkList
    from agent_notes.check.report import Report, Violation
    from agent_notes.operations.commit import Outcome

Style = Callable[[str, str], str]
"""Takes text and the name of a colour."""

_LONG_LIST = 10


def unstyled(text: str, colour: str) -> str:
    return text


def violation(it: "Violation", style: Style = unstyled) -> str:
    is_error = it.severity == "error"
    rule = style(it.rule, "red" if is_error else "yellow")
    return f"{printable(it.path)}:{it.line}:{it.column}: {rule} {'' if is_error else 'warning: '}{it.message}"


def by_rule(violations: Sequence["Violation"]) -> list[str]:
    """A count for each rule, if the list is too long to take in at a glance."""
    counts = sorted(Counter(it.rule for it in violations).items(), key=lambda it: (-it[1], it[0]))
    return [f"{number:>7,}  {rule}" for rule, number in counts] if len(violations) > _LONG_LIST else []


def verdict(report: "Report") -> str:
    errors = sum(it.severity == "error" for it in report.violations)
    numbers = {"error": errors, "warning": len(report.violations) - errors}
    tally = " and ".join(count(number, noun) for noun, number in numbers.items() if number) or "no problems"
    excused = f" ({report.excused:,} more in the baseline)" if report.excused else ""
    return f"Checked {count(report.files, 'file')}: {tally}{excused}."


def actions(done: "Outcome") -> list[str]:
    moves = [f"{it.source} -> {it.destination}" for it in done.moved]
    listed = {
        "created": done.created,
        "moved": moves,
        "changed": done.changed,
        "deleted": done.deleted,
        "kept": done.kept,
    }
    return [f"{action} {printable(path)}" for action, paths in listed.items() for path in paths]


def summary(done: "Outcome") -> Iterator[str]:
    touched = len(done.created) + len(done.changed) + len(done.moved) + len(done.deleted)
    verb = "changed" if done.diff is None else "would change"
    effect = f"{verb} {count(touched, 'file')}" if touched else "nothing to change"
    yield f"{done.title}: {effect}" + (f"; {len(done.review):,} to review." if done.review else ".")
    yield from done.advice


def result(it: "Result", style: Style = unstyled, *, excerpt: bool = True) -> str:
    flag = f" {style('(likely already rejected)', 'yellow')}" if it.likely else ""
    line = f"{style(printable(it.source), 'cyan')}:{it.line}: [{it.lifecycle}] {it.title}{flag}"
    return f"{line}\n    {it.excerpt}" if excerpt and it.excerpt else line


def work_item(it: "WorkItem") -> str:
    step = f"; next: {it.next}" if it.next else ""
    return printable(f"{it.id} {it.title} (plan: {it.plan or '-'}, build: {it.build or '-'}){step}")


def work_candidates(found: "WorkList") -> list[str]:
    lines = [f"  {it.title} ({it.why})" + (f" {it.id}" if it.id else "") for it in found.candidates]
    return ["Candidates, for the user to choose from:", *lines] if lines else ["There is nothing to take up."]


def work_list(found: "WorkList") -> list[str]:
    return [*map(work_item, found.items), *([""] if found.items else []), *work_candidates(found)]


def survey(found: "Survey") -> list[str]:
    lines = [
        f"{it.path}: {it.tier}, {it.state}, last worked on {count(it.days, 'day')} ago"
        for it in found.projects
    ]
    lines += (f"{it.path}: {it.kind}: {it.message}" for it in found.observations)
    return list(map(printable, lines)) or ["There are no anchored projects."]

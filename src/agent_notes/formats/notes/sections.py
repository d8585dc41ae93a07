"""This module holds the `format` gate's rules for a note's body."""

from collections.abc import Iterator

from agent_notes.base.wording import nearest, one_of
from agent_notes.config.dialect import ACCEPTANCE, ALTERNATIVES, CONSEQUENCES, DECISION, PROPOSAL, Lifecycle
from agent_notes.formats.notes import lost_headings, skeleton
from agent_notes.formats.notes.note import PLACEHOLDER, Note, read_active
from agent_notes.lint.rules import FileRules, Finding, Fix
from agent_notes.markdown.facts import Heading
from agent_notes.markdown.text import Edit, Span

RULES = FileRules(read_active)

EXEMPTIONS = {
    "<!-- an-format: alternatives-not-recorded (pre-format note) -->": "2025-01-01",
    "<!-- agent-note-format: alternatives-not-recorded (pre-format Agent Note) -->": "2026-07-05",
}
_LEGACY_MARKERS = ("XXX: legacy ADR/RFC body format", "XXX: legacy ADR/Agent Note body format")


@RULES.rule("format/opening-section")
def opening_section(note: Note) -> Iterator[Finding]:
    """The first section of a note is not `## Problem`.

    A decision can be judged, and later revisited, only against the problem that it answered.

        ## Summary   wrong as the first section
        ## Problem   right
    """
    dialect, first = note.dialect, next(iter(note.document.sections), None)
    opens_rightly = first and any(dialect.is_section(first.title, section) for section in dialect.opening)
    if opens_rightly or not dialect.opening:
        return
    wanted = [dialect.spellings(section)[0] for section in dialect.opening]
    message = f"the first section must be {one_of(f'## {heading}' for heading in wanted)}"
    name = dialect.opening[0]
    if not first:
        yield Finding(note.title_span, f"{message}; add it", _fix_by_adding(note, name), evidence="missing")
    elif any(map(note.section, dialect.opening)):
        yield Finding(first.span, f"{message}; move `## {first.title}` below it", evidence="late")
    elif _is_standard(note, first):
        above = Edit(Span.at(first.line), f"{skeleton.format_section(dialect, note.lifecycle, name)}\n")
        addition = _fix_by_adding(note, name, above)
        yield Finding(first.span, f"{message}, not `## {first.title}`", addition, evidence="missing")
    else:
        fix = lost_headings.fix_heading_level(note, name)
        fix = fix or Fix.needs_review(f"Rename to {wanted[0]}", Edit(first.span, wanted[0]))
        yield Finding(first.span, f"{message}, not `## {first.title}`", fix, evidence=first.title)


@RULES.rule("format/missing-section")
def missing_section(note: Note) -> Iterator[Finding]:
    """A note lacks a section that its lifecycle requires.

    Fixed names let readers and agents go straight to the part they need. Other sections, and the
    order, are free.

        proposed:      ## Proposal, ## Acceptance criteria, ## Risks
        implemented:   ## Decision, ## Consequences
        rejected:      ## Proposal
    """
    for name in note.dialect.required[note.lifecycle]:
        if name != ALTERNATIVES and not note.section(name):
            yield _report_missing(note, name, f"a note in `{note.place.folders[0]}/` needs")


def _report_missing(note: Note, name: str, needs: str) -> Finding:
    """Return the finding, with a fix, for the missing section `name`. `needs` opens its message."""
    heading = note.dialect.spellings(name)[0]
    titles = {section.title: section for section in note.document.sections if not _is_standard(note, section)}
    level_fix = lost_headings.fix_heading_level(note, name)
    if near := nearest(heading, titles, 0.65):
        fix = level_fix or Fix.needs_review(f"Rename to {heading}", Edit(titles[near].span, heading))
        message = f"{needs} `## {heading}`; is `## {near}` meant as that?"
        return Finding(titles[near].span, message, fix, key=name, evidence=near)
    remedy = "its heading is of another level or form" if level_fix else "add it"
    message = f"{needs} a `## {heading}` section; {remedy}"
    return Finding(note.title_span, message, _fix_by_adding(note, name), key=name, evidence="missing")


def _is_standard(note: Note, section: Heading) -> bool:
    """Return whether a section is one of the format's own, and so is not another one misnamed."""
    dialect = note.dialect
    names = {*dialect.opening, *(name for required in dialect.required.values() for name in required)}
    return any(dialect.is_section(section.title, name) for name in names)


def _fix_by_adding(note: Note, name: str, empty_section: Edit | None = None) -> Fix:
    """Return the fix that restores the heading `name`, or else adds `empty_section` or a default one."""
    if fix := lost_headings.fix_heading_level(note, name) or lost_headings.fix_deleted_heading(note, name):
        return fix
    title = f"Add ## {note.dialect.spellings(name)[0]}"
    return Fix.needs_review(title, empty_section or skeleton.insert_section(note, name))


@RULES.rule("format/proposal-heading")
def proposal_heading(note: Note) -> Iterator[Finding]:
    """An implemented note keeps a heading from its time as a proposal.

    Readers take an implemented note as what is true today, so a leftover plan reads as work still
    to do. No `##` heading may begin with `Proposal`, `Plan`, `Migration plan` or `Acceptance
    criteria`. `an promote` folds them for you.

        ## Proposal   wrong
        ## Decision   right
    """
    if note.lifecycle is not Lifecycle.IMPLEMENTED:
        return
    for section in note.document.sections:
        if banned := note.dialect.banned_as(section.title):
            successor = note.dialect.spellings(CONSEQUENCES if banned == ACCEPTANCE else DECISION)[0]
            fix = None
            if banned == PROPOSAL and not note.section(DECISION):
                # Only the author can put the prose below into the present tense.
                fix = Fix.needs_review(f"Rename to {successor}", Edit(section.span, successor))
            message = f"`## {section.title}` describes a plan; say what shipped under `## {successor}`"
            yield Finding(section.span, message, fix, section.title)


@RULES.rule("format/alternatives")
def alternatives(note: Note) -> Iterator[Finding]:
    """A note does not record the alternatives that lost.

    A decision without them invites the same argument again. A note from before the rule, whose
    alternatives are lost, carries one of these comments instead, never as well:

        <!-- an-format: alternatives-not-recorded (pre-format note) -->
        (for notes dated before 2025-01-01)
        <!-- agent-note-format: alternatives-not-recorded (pre-format Agent Note) -->
        (for notes dated before 2026-07-05)
    """
    document, section = note.document, note.section(ALTERNATIVES)
    heading = note.dialect.spellings(ALTERNATIVES)[0]
    comments = exemptions(note)
    for line, limit in comments.items():
        if section:
            fix = Fix.needs_review("Remove the comment", Edit(Span.lines(line, line + 1), ""))
            message = f"this note has `## {heading}`, so remove the exemption comment"
            yield Finding(document.line_span(line), message, fix, "both")
        elif (note.place.date or limit) >= limit:
            message = f"this exemption is for notes dated before {limit}; replace it with `## {heading}`"
            yield Finding(document.line_span(line), message, key="late")
    if not section and not comments and ALTERNATIVES in note.dialect.required[note.lifecycle]:
        yield _report_missing(note, ALTERNATIVES, "every note needs")


def exemptions(note: Note) -> dict[int, str]:
    """Map the line of each comment that excuses missing alternatives to the date before which it holds."""
    lines = {n: note.document.lines[n] for n in note.document.lines_with("alternatives-not-recorded")}
    limits = {n: EXEMPTIONS[line] for n, line in lines.items() if line in EXEMPTIONS}
    return {n: str(note.dialect.exempt_before or limit) for n, limit in limits.items()}


@RULES.rule("format/legacy-marker")
def legacy_marker(note: Note) -> Iterator[Finding]:
    """A note still carries a marker that excused an older format.

    The marker was a debt, and the format is now required of every note. Convert the body and remove it.

        <!-- XXX: legacy ADR/RFC body format -->
    """
    if b"XXX" not in note.document.data:
        return
    for marker in _LEGACY_MARKERS:
        for line in note.document.lines_with(marker):
            column = note.document.lines[line].index(marker)
            message = "this marker is retired; bring the note to the current format and remove it"
            yield Finding(Span.on(line, column, column + len(marker)), message)


@RULES.rule("format/unfilled", "warning")
def unfilled(note: Note) -> Iterator[Finding]:
    """A required section is empty, or still holds the prompt that `an new` put there.

    The headings pass the other rules, but the note does not yet say anything.

        ## Risks

        <!-- TODO: what could go wrong, and what is given up? -->
    """
    document, status = note.document, note.status_line
    if status is not None and PLACEHOLDER in document.head[status]:
        yield Finding(document.line_span(status), "the reason is still to be written; say why, in one line")
    for name, section in unwritten_sections(note).items():
        yield Finding(section.span, f"`## {section.title}` is still to be written", key=name)


def unwritten_sections(note: Note) -> dict[str, Heading]:
    """Return the headings, by name, of the required sections that are empty or hold only a prompt."""
    document, dialect, found = note.document, note.dialect, {}
    has_prompts = PLACEHOLDER.encode() in document.data
    lifecycle = Lifecycle.IMPLEMENTED if note.lifecycle is Lifecycle.ARCHIVED else note.lifecycle
    for name in (*dialect.opening, *dialect.required[lifecycle]):
        section = note.section(name)
        if section and (
            all(map(skeleton.is_unwritten, document.body(section)))
            if has_prompts
            else document.is_empty(section)
        ):
            found[name] = section
    return found

"""This module plans the steps of an anchored project's life. Each step adds its edits to a draft."""

import datetime
import re
from collections.abc import Sequence
from string import Template
from typing import Literal

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing, printable, shortened, suggest
from agent_notes.documents import targets
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.edits.words import find_lost
from agent_notes.files.document import Document
from agent_notes.formats.anchors import index, projects
from agent_notes.formats.anchors.projects import CARD_FIELDS, EVOLUTION, README, SEED, Anchor
from agent_notes.markdown import escaping, front_matter, tables, text
from agent_notes.markdown.text import Edit, Span

Grade = Literal["minimal", "standard", "detailed"]

_MAX_TITLE_LENGTH = 70
_NAME = lazy_regex(r"[^\W_][\w.-]{0,79}(?<![.])")


def _fill_template(name: str, /, **values: object) -> str:
    return Template(resources.template(f"anchors/{name}.md")).substitute(values)


def _required_text(words: str, what: str) -> str:
    """Return `words` as one line of Markdown text. Refuse blank words, calling them `what`."""
    if not escaping.one_line(words):
        raise CannotRun(f"{what} cannot be blank")
    return escaping.as_text(words)


def _checked_name(name: str, what: str) -> str:
    """Return `name` if it can be a file's name. Otherwise raise an error that says it cannot name `what`."""
    if not _NAME.fullmatch(name):
        advice = f"use letters, digits, `-`, `_` and `.`, as in `{escaping.slug(name) or 'cache'}`"
        raise CannotRun(f"`{name}` cannot name {what}; {advice}")
    return name


def create_seed_card(
    draft: Draft, name: str, goal: str, next_step: str, outputs: str, today: datetime.date
) -> str:
    """Create a project's seed card and its line in the index, and return the card's path."""
    snapshot = draft.base
    if _checked_name(name, "a project") in (*projects.RESERVED, *projects.GROUPS, "INDEX.md"):
        raise Refused(f"`{name}` has a meaning of its own in the anchors' folder; choose another name")
    for anchor in projects.all_anchors(snapshot):
        if anchor.name.casefold() == name.casefold():
            raise Refused(f"{anchor.folder} is anchored already; update it with {command('anchor touch')}")
    # A folder that is there keeps its place. A new one follows the layout that the project uses.
    root = projects.root_folder(snapshot)
    is_grouped = any(paths.parent(folder) != root for folder in projects.anchored_folders(snapshot))
    home = f"{root}/projects" if is_grouped else root
    existing = (folder for folder in projects.candidate_folders(snapshot) if paths.name(folder) == name)
    folder = next(existing, f"{home}/{name}")
    values = {
        "goal": _required_text(goal, "the goal"),
        "next": _required_text(next_step, "the next step"),
        "outputs": escaping.as_text(outputs) or "TBD",
    }
    draft.create(f"{folder}/{SEED}", _fill_template("seed", name=name, today=today, **values))
    index.update_line(draft, folder)
    return f"{folder}/{SEED}"


def touch(
    draft: Draft, anchor: Anchor, values: dict[str, str | None], status: str | None, today: datetime.date
) -> None:
    """Overwrite the fields that `values` gives by label, and update the README's date or the card's count."""
    document, edits = anchor.main, []
    for label, words in values.items():
        if words is not None:
            span = projects.field_span(document, label)
            if not span:
                raise Refused(f"{document.path}, a {anchor.tier} anchor, has no `{label}:` line")
            gap = "" if document.lines[span.line][span.column - 1] == " " else " "
            edits.append(Edit(span, gap + _required_text(words, f"`{label}`")))
    if status and not anchor.readme:
        raise Refused(f"only a full anchor has a status; run `{anchor.promote_command}` first")
    stamp = projects.matching_line(document, projects.STATUS_LINE if anchor.readme else projects.CARD_STAMP)
    if not stamp:
        kind = "status" if anchor.readme else "date"
        raise Refused(f"{document.path} has lost its {kind} line; {command('verify')} shows its form")
    line, match = stamp
    if anchor.readme:
        groups = {"updated": str(today), "status": status or match["status"]}
    else:
        groups = {"touches": str(int(match["touches"]) + 1)}
    edits += (Edit(Span.on(line, *match.span(group)), value) for group, value in groups.items())
    draft.overwrite(document.path, edits)
    index.update_line(draft, anchor.folder)


def promote(draft: Draft, anchor: Anchor, today: datetime.date) -> None:
    """Turn a seed card into a full anchor's README.

    The card's text, with any extra lines, goes into the Background. Links to the card lead to the README.
    """
    card = anchor.seed
    if anchor.readme or not card:
        raise Refused(f"{anchor.folder} has a full anchor already")
    goal, outputs, next_step = (projects.field_value(card, label) for label in CARD_FIELDS)
    stamp = projects.matching_line(card, projects.CARD_STAMP)
    standard_lines = {span.line for label in CARD_FIELDS if (span := projects.field_span(card, label))}
    background = [f"Goal: {goal}", f"Outputs: {outputs}"]
    heading = next(iter(card.facts.headings), None)
    if heading and heading.level == 1:
        standard_lines.add(heading.line)
        if find_lost(heading.title.encode(), b"", anchor.name):
            background.insert(0, f"Title: {heading.title}")
    if stamp:
        standard_lines.add(stamp[0])
        background.append(f"Started on {stamp[1]['created']}.")
    extra_lines = (card.lines[n] for n in projects.counted_lines(card) if n not in standard_lines)
    if extra := "\n".join(re.sub(r"^#{1,2} ", "### ", line) for line in extra_lines).strip("\n"):
        background.append(extra)
    listed = draft.base.layout.listing(anchor.folder) or ()
    names = sorted(name for name in listed if name not in (SEED, EVOLUTION, "tasks") and name[0] != ".")
    rows = []
    for name in names[:40]:
        cells = [f"{name}/", "dir"] if draft.base.is_folder(anchor.path(name)) else [name, "file"]
        rows.append(tables.format_row([*cells, "", ""]))
    content = _fill_template(
        "readme",
        name=anchor.name,
        today=today,
        background="\n\n".join(background),
        next=next_step or "TBD",
        map="".join(f"\n{row}" for row in rows),
    )
    folded = set(range(len(card.lines))).difference(projects.counted_lines(card)).union(standard_lines)
    replaced = " ".join(card.lines[n] for n in folded)
    draft.write(card.path, text.encode_like(content, card.data), replacing=replaced)
    draft.move(card.path, anchor.path(README))
    draft.settle()
    for path in projects.task_files(draft.snapshot, anchor.folder):
        _add_task_row(draft, anchor, paths.name(path).removesuffix(".md"), paths.name(path))
    index.update_line(draft, anchor.folder)


def _require_readme(draft: Draft, anchor: Anchor) -> Document:
    """Return a project's README as the draft has it, or refuse if the project has only a seed card."""
    readme = projects.find(draft.snapshot, anchor.folder).readme
    if not readme:
        raise Refused(f"{anchor.name} has only a seed card; run `{anchor.promote_command}` first")
    return readme


def _set_last_update(draft: Draft, anchor: Anchor, today: datetime.date) -> None:
    touch(draft, projects.find(draft.snapshot, anchor.folder), {}, None, today)


def _add_task_row(draft: Draft, anchor: Anchor, title: str, file_name: str) -> None:
    readme = _require_readme(draft, anchor)
    if not (edit := projects.edit_to_add_task(readme, title, file_name)):
        raise Refused(f"{readme.path} has no `- Active tasks:` line under its Status; add one")
    draft.overwrite(readme.path, [edit])


def start_task(
    draft: Draft,
    anchor: Anchor,
    keyword: str,
    grade: Grade,
    title: str | None,
    next_step: str | None,
    inputs: Sequence[str],
    outputs: Sequence[str],
    now: datetime.datetime,
) -> None:
    """Create a task's file and its row among the active tasks."""
    name = f"{_checked_name(keyword.removesuffix('.md'), 'a task')}.md"
    _add_task_row(draft, anchor, title or name.removesuffix(".md"), name)
    step = escaping.one_line(next_step or "") or f"Work on {escaping.one_line(title or keyword)}"
    fields = {
        "time": now.strftime("%Y-%m-%d %H:%M"),
        "type": "final" if grade == "minimal" else "checkpoint",
        "inputs": front_matter.as_list(list(map(escaping.one_line, inputs)) or [README]),
        "outputs": front_matter.as_list(list(map(escaping.one_line, outputs)) or [f"tasks/{name}"]),
        "next": front_matter.quoted(step),
    }
    body = _fill_template("task-minimal" if grade == "minimal" else "task-standard")
    if grade == "detailed":
        body += _fill_template("task-detailed")
    draft.create(anchor.path(f"tasks/{name}"), front_matter.format_block(fields) + body)
    _set_last_update(draft, anchor, now.date())


def finish_task(draft: Draft, anchor: Anchor, keyword: str, why: str | None, today: datetime.date) -> bool:
    """Delete a task and its rows, and return whether it had a reason to record in `EVOLUTION.md`."""
    readme, files = _require_readme(draft, anchor), projects.task_files(draft.base, anchor.folder)
    path = anchor.path(f"tasks/{paths.name(keyword).removesuffix('.md')}.md")
    if path not in files:
        known = [paths.name(file).removesuffix(".md") for file in files]
        advice = suggest(keyword, known) if known else "it has none"
        raise Refused(f"{anchor.name} has no task `{keyword}`; {advice}")
    rows = {
        line: tables.split_row(readme.lines[line])[0]
        for name, position in (("Map", 0), ("Status", 1))
        for line, written in projects.paths_in_column(readme, name, position).items()
        if paths.resolve(anchor.folder, written) == path
    }
    referrers = []
    for source, link in targets.links_to(draft.base, {path}):
        if source.path != path and not (source.path == readme.path and link.span.line in rows):
            referrers.append(f"{source.path}:{link.span.line + 1}")
    if referrers:
        raise Refused(f"{path} is still linked to; remove those links first:{listing(referrers)}")
    document = draft.require_document(path)
    reasons = "; ".join(filter(None, (escaping.as_text(why or ""), _section_line(document, "Key decisions"))))
    draft.overwrite(readme.path, [Edit(Span.lines(line, line + 1), "") for line in rows])
    if reasons:
        title = next(reversed(rows.values()), keyword)
        outputs = front_matter.read(document.lines).get("outputs")
        output_paths = outputs.items if outputs else None
        impact = ", ".join(output for output in output_paths or () if anchor.path(output) != path)
        what = _section_line(document, "Deliverables") or _section_line(document, "Note")
        if title == paths.name(path).removesuffix(".md"):  # A keyword tells a later reader nothing.
            title = f"{title}: {shortened((what or reasons).partition('; ')[0], _MAX_TITLE_LENGTH)}"
            what = what or reasons.partition("; ")[0]
        what = what or title
        draft.record_copy(path, anchor.path(EVOLUTION))
        _append_entry(draft, anchor, today, title, what, reasons, escaping.as_text(impact))
    draft.delete(path)
    _set_last_update(draft, anchor, today)
    return bool(reasons)


def _section_line(task: Document, section: str) -> str:
    """Return a task's section on one line, with its links rebased for `EVOLUTION.md`, one folder up."""
    home = f"{paths.parent(paths.parent(task.path))}/{EVOLUTION}"
    rebased = repair.rebase_links(task, home)
    heading = rebased.section_named(section)
    body = re.sub(r"<!--.*?-->", "", "\n".join(rebased.body(heading)), flags=re.DOTALL) if heading else ""
    parts = (escaping.one_line(part) for part in re.split(r"(?:^|\n)\s*[-*] |\n\s*\n", body))
    return "; ".join(part for part in parts if part.strip(".").lower() not in ("", "none", "n/a"))


def record_decision(
    draft: Draft,
    anchor: Anchor,
    title: str,
    what: str | None,
    why: str,
    impact: str | None,
    today: datetime.date,
) -> None:
    """Append a decision to a full anchor's `EVOLUTION.md`, and update the README's date."""
    _require_readme(draft, anchor)
    title = _required_text(title, "the title")
    what = escaping.as_text(what or "") or title
    why = _required_text(why, "the reason")
    _append_entry(draft, anchor, today, title, what, why, escaping.as_text(impact or ""))
    _set_last_update(draft, anchor, today)


def _append_entry(
    draft: Draft, anchor: Anchor, today: datetime.date, title: str, what: str, why: str, impact: str
) -> None:
    """Append a decision to the project's `EVOLUTION.md`, and create that file if it is missing."""
    path = anchor.path(EVOLUTION)
    if not draft.snapshot.layout.entry(path):
        draft.create(path, _fill_template("evolution", name=anchor.name, today=today))
    log = draft.require_document(path)
    entry = f"### {today}: {title}\n**What**: {what}\n**Why**: {why}\n**Impact**: {impact or 'Not recorded.'}"
    draft.edit(path, [log.append_block(log.section_named("Log"), entry)])


def add_news(draft: Draft, anchor: Anchor, event: str, today: datetime.date) -> None:
    """Add a dated item to the README's recent news, and drop the oldest items beyond the limit."""
    readme, line = _require_readme(draft, anchor), f"- {today}: {_required_text(event, 'the news')}"
    if not (heading := readme.section_named("Recent news")):
        raise Refused(f"{readme.path} has no `## {projects.SECTIONS['Recent news']}` section; add it")
    items = projects.news_items(readme)
    if items and projects.is_newest_first(items):
        draft.edit(readme.path, [Edit(Span.at(items[0][0]), f"{line}\n")])
    else:
        draft.edit(readme.path, [readme.append_block(heading, line, tight=True)])
    readme = draft.require_document(readme.path)
    dropped = projects.surplus_news(readme, projects.MAX_NEWS)
    draft.overwrite(readme.path, [Edit(span, "") for span in dropped])
    draft.advice += (f"Rolled off: {printable(readme.lines[span.line][2:])}" for span in dropped)
    _set_last_update(draft, anchor, today)

"""The steps of an anchored project's life. Each adds to a draft."""

import datetime
import re
from collections.abc import Sequence
from string import Template
from typing import Literal

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun, Refused
from agent_notes.base.spelling import command
from agent_notes.base.wording import listing, printable, shortened, suggest
from agent_notes.documents import targets
from agent_notes.edits import repair
from agent_notes.edits.draft import Draft
from agent_notes.edits.words import lost
from agent_notes.files.document import Document
from agent_notes.formats.anchors import index, projects
from agent_notes.formats.anchors.projects import EVOLUTION, README, SEED, Anchor
from agent_notes.markdown import escaping, front_matter, tables, text
from agent_notes.markdown.text import Edit, Span

Grade = Literal["minimal", "standard", "detailed"]

_LONGEST_TITLE = 70
_NAME = re.compile(r"[^\W_][\w.-]{0,79}(?<![.])")


def _filled(name: str, /, **values: object) -> str:
    return Template(resources.template(f"anchors/{name}.md")).substitute(values)


def _said(words: str, what: str) -> str:
    if not escaping.one_line(words):
        raise CannotRun(f"{what} cannot be blank")
    return escaping.as_text(words)


def _checked_name(name: str, what: str) -> str:
    if not _NAME.fullmatch(name):
        example = escaping.slug(name) or "cache"
        raise CannotRun(
            f"`{name}` cannot name {what}; use letters, digits, `-`, `_` and `.`, as in `{example}`"
        )
    return name


def seed(draft: Draft, name: str, goal: str, next_step: str, outputs: str, today: datetime.date) -> str:
    snapshot = draft.base
    if _checked_name(name, "a project") in (*projects.RESERVED, *projects.GROUPS, "INDEX.md"):
        raise Refused(f"`{name}` has a meaning of its own in the anchors' folder; choose another name")
    for anchor in (
        anchor for anchor in projects.every(snapshot) if anchor.name.casefold() == name.casefold()
    ):
        raise Refused(f"{anchor.folder} is anchored already; update it with {command('anchor touch')}")
    # A folder that is there keeps its place. A new one follows the layout that the project uses.
    grouped = f"{projects.root(snapshot)}/projects"
    home = (
        grouped
        if any(paths.parent(folder) != projects.root(snapshot) for folder in projects.folders(snapshot))
        else projects.root(snapshot)
    )
    folder = next(
        (folder for folder in projects.candidates(snapshot) if paths.name(folder) == name), f"{home}/{name}"
    )
    values = {
        "goal": _said(goal, "the goal"),
        "next": _said(next_step, "the next step"),
        "outputs": escaping.as_text(outputs) or "TBD",
    }
    draft.create(f"{folder}/{SEED}", _filled("seed", name=name, today=today, **values))
    index.update(draft, folder)
    return f"{folder}/{SEED}"


def touch(
    draft: Draft, anchor: Anchor, values: dict[str, str | None], status: str | None, today: datetime.date
) -> None:
    """Overwrite the given fields, by their labels, and count or date the touch."""
    document, edits = anchor.main, []
    for label, words in values.items():
        if words is not None:
            span = projects.field(document, label)
            if not span:
                raise Refused(f"{document.path}, a {anchor.tier} anchor, has no `{label}:` line")
            gap = "" if document.lines[span.line][span.column - 1] == " " else " "
            edits.append(Edit(span, gap + _said(words, f"`{label}`")))
    if status and not anchor.readme:
        raise Refused(f"only a full anchor has a status; run `{anchor.promotion}` first")
    if not (
        stamp := projects.matching_line(
            document, projects.STATUS_LINE if anchor.readme else projects.CARD_STAMP
        )
    ):
        raise Refused(
            f"{document.path} has lost its {'status' if anchor.readme else 'date'} line; "
            f"{command('verify')} shows its form"
        )
    line, found = stamp
    groups = (
        {"updated": str(today), "status": status or found["status"]}
        if anchor.readme
        else {"touches": str(int(found["touches"]) + 1)}
    )
    draft.overwrite(
        document.path,
        [*edits, *(Edit(Span.on(line, *found.span(group)), value) for group, value in groups.items())],
    )
    index.update(draft, anchor.folder)


def promote(draft: Draft, anchor: Anchor, today: datetime.date) -> str:
    """The card folds into the Background, its extra lines too, and links to it lead to the README."""
    card = anchor.seed
    if anchor.readme or not card:
        raise Refused(f"{anchor.folder} has a full anchor already")
    goal, outputs, next_step = (projects.value(card, label) for label in ("Goal", "Outputs", "Next"))
    stamp = projects.matching_line(card, projects.CARD_STAMP)
    known = {
        span.line for span in (projects.field(card, label) for label in ("Goal", "Outputs", "Next")) if span
    }
    titles = [heading for heading in card.facts.headings[:1] if heading.level == 1]
    known |= {
        *(heading.line for heading in titles),
        *(stamp[:1] if stamp else ()),
    }
    others = "\n".join(
        re.sub(r"^#{1,2} ", "### ", card.lines[n]) for n in projects.own_lines(card) if n not in known
    ).strip("\n")
    facts = [
        *(f"Title: {title.title}" for title in titles if lost(title.title.encode(), b"", anchor.name)),
        f"Goal: {goal}",
        f"Outputs: {outputs}",
        *([f"Started on {stamp[1]['created']}."] if stamp else []),
        others,
    ]
    names = sorted(
        name
        for name in draft.base.layout.listing(anchor.folder) or ()
        if name not in (SEED, EVOLUTION, "tasks") and name[0] != "."
    )
    rows = [
        tables.row(
            [f"{name}/", "dir", "", ""] if draft.base.is_folder(anchor.path(name)) else [name, "file", "", ""]
        )
        for name in names[:40]
    ]
    content = _filled(
        "readme",
        name=anchor.name,
        today=today,
        background="\n\n".join(filter(None, facts)),
        next=next_step or "TBD",
        map="".join(f"\n{row}" for row in rows),
    )
    folded = set(range(len(card.lines))).difference(projects.own_lines(card)).union(known)
    draft.write(
        card.path, text.encode_like(content, card.data), replacing=" ".join(card.lines[n] for n in folded)
    )
    draft.move(card.path, anchor.path(README))
    draft.settle()
    for path in projects.task_files(draft.snapshot, anchor.folder):
        _list_task(draft, anchor, paths.name(path).removesuffix(".md"), paths.name(path))
    index.update(draft, anchor.folder)
    return anchor.path(README)


def _full(draft: Draft, anchor: Anchor) -> Document:
    readme = projects.find(draft.snapshot, anchor.folder).readme
    if not readme:
        raise Refused(f"{anchor.name} has only a seed card; run `{anchor.promotion}` first")
    return readme


def _dated(draft: Draft, anchor: Anchor, today: datetime.date) -> None:
    touch(draft, projects.find(draft.snapshot, anchor.folder), {}, None, today)


def _list_task(draft: Draft, anchor: Anchor, title: str, file_name: str) -> None:
    readme = _full(draft, anchor)
    if not (edit := projects.adding_task(readme, title, file_name)):
        raise Refused(f"{readme.path} has no `- Active tasks:` line under its Status; add one")
    draft.overwrite(readme.path, [edit])


def task(
    draft: Draft,
    anchor: Anchor,
    keyword: str,
    grade: Grade,
    title: str | None,
    next_step: str | None,
    inputs: Sequence[str],
    outputs: Sequence[str],
    now: datetime.datetime,
) -> str:
    name = f"{_checked_name(keyword.removesuffix('.md'), 'a task')}.md"
    _list_task(draft, anchor, title or name.removesuffix(".md"), name)
    fields = {
        "time": now.strftime("%Y-%m-%d %H:%M"),
        "type": "final" if grade == "minimal" else "checkpoint",
        "inputs": front_matter.as_list(list(map(escaping.one_line, inputs)) or [README]),
        "outputs": front_matter.as_list(list(map(escaping.one_line, outputs)) or [f"tasks/{name}"]),
        "next": front_matter.quoted(
            escaping.one_line(next_step or "") or f"Work on {escaping.one_line(title or keyword)}"
        ),
    }
    body = _filled("task-minimal" if grade == "minimal" else "task-standard") + (
        _filled("task-detailed") if grade == "detailed" else ""
    )
    draft.create(anchor.path(f"tasks/{name}"), front_matter.written(fields) + body)
    _dated(draft, anchor, now.date())
    return anchor.path(f"tasks/{name}")


def done(draft: Draft, anchor: Anchor, keyword: str, why: str | None, today: datetime.date) -> bool:
    """Delete a task, and return whether it had a reason to distil into `EVOLUTION.md`."""
    readme, files = _full(draft, anchor), projects.task_files(draft.base, anchor.folder)
    path = anchor.path(f"tasks/{paths.name(keyword).removesuffix('.md')}.md")
    if path not in files:
        known = [paths.name(file).removesuffix(".md") for file in files]
        raise Refused(
            f"{anchor.name} has no task `{keyword}`; {suggest(keyword, known) if known else 'it has none'}"
        )
    rows = {
        line: tables.cells(readme.lines[line])[0]
        for name, position in (("Map", 0), ("Status", 1))
        for line, written in projects.column(readme, name, position).items()
        if paths.resolve(anchor.folder, written) == path
    }
    links = ((document.path, link.span.line) for document, link in targets.links_to(draft.base, {path}))
    if users := [
        f"{source}:{line + 1}"
        for source, line in links
        if source != path and not (source == readme.path and line in rows)
    ]:
        raise Refused(f"{path} is still linked to; remove those links first:{listing(users)}")
    document = draft.readable(path)
    reasons = "; ".join(filter(None, (escaping.as_text(why or ""), _gist(document, "Key decisions"))))
    draft.overwrite(readme.path, [Edit(Span.lines(line, line + 1), "") for line in rows])
    if reasons:
        title = next(reversed(rows.values()), keyword)
        outputs = front_matter.read(document.lines).get("outputs")
        impact = ", ".join(
            output for output in (outputs and outputs.items) or () if anchor.path(output) != path
        )
        what = _gist(document, "Deliverables") or _gist(document, "Note")
        if title == paths.name(path).removesuffix(".md"):  # A keyword tells a later reader nothing.
            title = f"{title}: {shortened((what or reasons).partition('; ')[0], _LONGEST_TITLE)}"
            what = what or reasons.partition("; ")[0]
        what = what or title
        draft.copying(path, anchor.path(EVOLUTION))
        _record(draft, anchor, today, title, what, reasons, escaping.as_text(impact))
    draft.delete(path)
    _dated(draft, anchor, today)
    return bool(reasons)


def _gist(task: Document, name: str) -> str:
    """A section on one line. Its links are rebased, since `EVOLUTION.md` is one folder up."""
    home = f"{paths.parent(paths.parent(task.path))}/{EVOLUTION}"
    rebased = repair.rebased(task, home)
    heading = rebased.section_named(name)
    body = re.sub(r"<!--.*?-->", "", "\n".join(rebased.body(heading)), flags=re.DOTALL) if heading else ""
    parts = (escaping.one_line(part) for part in re.split(r"(?:^|\n)\s*[-*] |\n\s*\n", body))
    return "; ".join(part for part in parts if part.strip(".").lower() not in ("", "none", "n/a"))


def decide(
    draft: Draft,
    anchor: Anchor,
    title: str,
    what: str | None,
    why: str,
    impact: str | None,
    today: datetime.date,
) -> None:
    _full(draft, anchor)
    title = _said(title, "the title")
    _record(
        draft,
        anchor,
        today,
        title,
        escaping.as_text(what or "") or title,
        _said(why, "the reason"),
        escaping.as_text(impact or ""),
    )
    _dated(draft, anchor, today)


def _record(
    draft: Draft, anchor: Anchor, today: datetime.date, title: str, what: str, why: str, impact: str
) -> None:
    path = anchor.path(EVOLUTION)
    if not draft.snapshot.layout.entry(path):
        draft.create(path, _filled("evolution", name=anchor.name, today=today))
    log = draft.readable(path)
    entry = f"### {today}: {title}\n**What**: {what}\n**Why**: {why}\n**Impact**: {impact or 'Not recorded.'}"
    draft.edit(path, [log.appending(log.section_named("Log"), entry)])


def news(draft: Draft, anchor: Anchor, event: str, today: datetime.date) -> None:
    readme, line = _full(draft, anchor), f"- {today}: {_said(event, 'the news')}"
    if not (heading := readme.section_named("Recent news")):
        raise Refused(f"{readme.path} has no `## {projects.SECTIONS['Recent news']}` section; add it")
    items = projects.news(readme)
    at_top = items and projects.is_newest_first(items)
    draft.edit(
        readme.path,
        [Edit(Span.at(items[0][0]), f"{line}\n") if at_top else readme.appending(heading, line, tight=True)],
    )
    readme = draft.readable(readme.path)
    dropped = projects.surplus_news(readme, projects.MOST_NEWS)
    draft.overwrite(readme.path, [Edit(span, "") for span in dropped])
    draft.advice += (f"Rolled off: {printable(readme.lines[span.line][2:])}" for span in dropped)
    _dated(draft, anchor, today)

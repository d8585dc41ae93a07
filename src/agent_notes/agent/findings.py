"""This module tells an agent the findings in a page that it wrote, and the rejections near its proposal."""

from itertools import filterfalse

from agent_notes.agent import errors
from agent_notes.agent.contexts import Context, Item
from agent_notes.base import paths
from agent_notes.base.wording import count, printable
from agent_notes.check.runner import Checker, sort_findings
from agent_notes.documents import targets
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Finding, fingerprint
from agent_notes.lint.violation import format_violation, to_violations


def tell(snapshot: Snapshot, path: str, context: Context) -> str | None:
    """Return a message with a written file's new findings and nearby rejections, or None if it has none."""
    if not paths.is_markdown(path) and not snapshot.settings.refs.include and not path.startswith(".agents/"):
        return None
    checker = Checker(snapshot)
    # A breach is told with the objections, and with the ways to answer it.
    found = list(filterfalse(errors.is_breach, checker.unexcused(_findings_about(checker, path))))
    items = [
        Item([fingerprint(snapshot.root, fault.path, fault.rule, fault.message)], format_violation(fault))
        for fault in to_violations(found)
    ]
    new = [item for item in items if not context.has_heard(item.keys[0])]
    # Findings that were told before are counted, in case the agent believes that it has mended them.
    if old := len(items) - len(new):
        reminder = f"{printable(path)} still has {count(old, 'finding')} told before."
        if new or not context.has_heard(fingerprint(snapshot.root, reminder)):
            new.append(Item([fingerprint(snapshot.root, reminder)], reminder))
    context.conversation.record_problems(snapshot.root, f"page {path}", [item.keys[0] for item in items])
    head = f"Agent Notes has {count(len(items), 'finding')} after this edit:"
    messages = [context.tell("findings", head, new), _tell_nearby_rejections(checker, path, context)]
    snapshot.disk.cache.save()
    return "\n".join(filter(None, messages)) or None


def _findings_about(checker: Checker, path: str) -> list[Finding]:
    """Return the file's own findings, and those of the links to its headings."""
    found = checker.check_all([path])
    if checker.files([path]):
        links = targets.links_to(checker.snapshot, {path})
        inbound = {(document.path, link.span) for document, link in links if link.fragment}
        for source in {source for source, _ in inbound} - {path}:
            in_source = checker.check_file(source)
            found += (finding for finding in in_source if (finding.path, finding.span) in inbound)
    return sort_findings(found)


def _tell_nearby_rejections(checker: Checker, path: str, context: Context) -> str | None:
    """Return a message with the unheard rejections that are near the proposal at `path`, or None."""
    items = [
        Item(
            [fingerprint(checker.snapshot.root, path, related.path)],
            "An idea on a close topic was rejected, "
            f"in {printable(related.path)}:{related.span.line + 1}: {printable(related.message)}",
        )
        for related in filter(None, (finding.related for finding in checker.hints(path)))
    ]
    new = [item for item in items if not context.has_heard(item.keys[0])]
    advice = "Read that note. If this proposal differs, say how and link to it."
    return context.tell("rejections", "", new, [advice])

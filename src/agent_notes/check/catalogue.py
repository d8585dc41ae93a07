"""This module lists every rule, and says how strictly a project holds it."""

import inspect
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from agent_notes.base.errors import CannotRun
from agent_notes.base.spelling import command, unless_in_editor
from agent_notes.base.wording import nearest
from agent_notes.config import settings
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.registry import FORMATS
from agent_notes.guards import rules as guard_rules
from agent_notes.lint.rules import Group, Rule, Severity

GUARD_GROUPS: list[Group] = [guard_rules.RULES, guard_rules.BLOCK_RULES]
"""The rules about guards. They read the code, and so belong to no format."""


def hint_groups() -> list[Group]:
    """Return the groups of rules whose findings an editor shows as hints."""
    from agent_notes.retrieval import hints  # It takes 20 ms to import, and most runs show no hint.

    return [*(group for format in FORMATS for group in format.hints()), hints.RULES]


def _all_rules() -> Iterator[Rule[Any]]:
    """Yield every rule lazily, so that finding one of the usual rules imports no other format."""
    for format in FORMATS:
        yield from (rule for group in format.rules() for rule in group)
    yield from (rule for group in GUARD_GROUPS for rule in group)
    yield from (rule for group in hint_groups() for rule in group)


def gate_and_rule_names() -> list[str]:
    """Return the names of all gates, and then the ids of all rules."""
    return list(dict.fromkeys([*(rule.gate for rule in _all_rules()), *(rule.id for rule in _all_rules())]))


class RuleDoc(Struct, frozen=True):
    """What a rule asks and why."""

    id: str
    severity: str
    """Its level unless the settings change it: `error`, `warning`, or only in editors `info` or `hint`."""
    summary: str
    text: str
    """Markdown, with an example."""


# No gate reports these, so they cannot be selected or switched off. But users meet their ids.
_NOTICES: dict[str, tuple[Severity, str]] = {
    "refs/unrepaired": (
        "warning",
        "After a move or a deletion, something still names the old path.\n\n"
        "A command rewrites only links and citations of notes. It lists any other mention under `review`,\n"
        "since only you know whether that means the file. `an verify` does not report these.\n\n"
        "    lint docs/old    in a Makefile, after `an move docs/old guide`",
    ),
    "links/outdated-sentence": (
        "warning",
        "After a transition, a sentence that links to the note still speaks of it as it was.\n\n"
        "The command lists it under `review`, as it does an active note that leans on one just archived.\n"
        "`an verify` does not report these.\n\n"
        "    See [the proposed cache](…).    after `an promote cache`",
    ),
    "drift/objection": (
        "info",
        "A changed line of an open source file goes against a sentence of a note.\n\n"
        "It is a firm objection of `an review`, shown before the file is saved. Change the code, edit or\n"
        "supersede the note, or add an allow comment. `an verify` does not report these.\n\n"
        "    key = path.stat().st_mtime_ns    where a note says that the key is never the time",
    ),
    "drift/stale-mention": (
        "info",
        "A code span in an open note names a file or a name that the code has lost.\n\n"
        "Where it was renamed, a quick fix writes the new name. `<!-- an: ignore-stale -->` on the line\n"
        "keeps a mention that is meant. `an stale` lists these, and `an verify` does not report them.\n\n"
        "    `content_key` hashes the bytes.    after the function became `digest_of`",
    ),
    "drift/misspelled": (
        "info",
        "A new code span in an open note is a letter or two away from a name or a path in the code.\n\n"
        "Only text that is not committed is looked at. `an verify` does not report these.\n\n"
        "    `contnet_key`    wrong\n"
        "    `content_key`    right",
    ),
    "input/settings": (
        "error",
        "The settings or the baseline cannot be read.\n\n"
        "No verdict is known until the file is mended, so an editor shows only this, and a command exits\n"
        "with 2.\n\n"
        "    exlude = []    wrong\n"
        "    exclude = []   right",
    ),
}


def explain(rule: str | None = None) -> list[RuleDoc]:
    """Return the documentation of one rule, of a gate's rules, or with None of all rules."""
    if rule is not None and rule not in _NOTICES:
        check_names([rule])
    known = {found.id: (found.severity, inspect.cleandoc(found.doc)) for found in _all_rules()} | _NOTICES
    return [
        RuleDoc(id, level, text.partition("\n")[0], text)
        for gate in (*gate_and_rule_names(), "drift")
        for id, (level, text) in known.items()
        if id.startswith(f"{gate}/") and rule in (None, id, gate)
    ]


def _why_unknown(name: str) -> str | None:
    """Return the rest of the error message for a name that is no rule or gate, or None for a known name."""
    if any(name in (rule.id, rule.gate) for rule in _all_rules()):
        return None
    full_id = next((known for known in gate_and_rule_names() if known.endswith(f"/{name}")), None)
    if guess := full_id or nearest(name, gate_and_rule_names(), 0.6):
        return f"is not a rule or a gate; did you mean `{guess}`?"
    return "is not a rule or a gate; " + unless_in_editor(f"{command('explain')} lists them", "remove it")


def check_names(selected: Iterable[str]) -> None:
    """Raise `CannotRun` if a name is neither a rule nor a gate."""
    for name in selected:
        if cause := _why_unknown(name):
            raise CannotRun(f"`{name}` {cause}")


def check_settings(snapshot: Snapshot) -> None:
    """Raise an error if the settings give a level to an unknown rule or gate."""
    for name in snapshot.settings.rules:
        if cause := _why_unknown(name):
            raise settings.error_at_key(snapshot.data(settings.PATH) or b"", f"rules.{name}", cause)


def severity(snapshot: Snapshot, rule: Rule[Any]) -> Severity | None:
    """Return the rule's level in this project, or None if it is off."""
    levels = snapshot.settings.rules
    # A rule's setting beats its gate's, and only a hint's own setting raises its level.
    level = levels.get(rule.id) or levels.get(rule.gate)
    if level == "off":
        return None
    return rule.severity if level is None or (rule.severity == "hint" and rule.id not in levels) else level


def raised_hints(snapshot: Snapshot, others: Iterable[Group]) -> list[Group]:
    """Return all groups of hints if the settings give a level to a rule outside `others`, or else none."""
    named = {name for name, level in snapshot.settings.rules.items() if "/" in name and level != "off"}
    return hint_groups() if named.difference(rule.id for group in others for rule in group) else []

"""Every rule, and how strictly a project holds it."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import nearest
from agent_notes.config import settings
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats import registry
from agent_notes.formats.notes import archive, header, pin, refs, sections, tree
from agent_notes.formats.prose import inputs, links, pairing, wrap
from agent_notes.lint.rules import FileRules, Project, Rule, Rules, Severity

FILE_RULES: tuple[FileRules[Any], ...] = (
    inputs.RULES,
    header.RULES,
    sections.RULES,
    links.RULES,
    wrap.RULES,
    pairing.RULES,
)
PROJECT_RULES: tuple[Rules[Project], ...] = (
    tree.RULES,
    pin.RULES,
    archive.RULES,
    refs.RULES,
    inputs.PROJECT_RULES,
)

GATES = (
    "tree",
    "classification",
    "format",
    "archive",
    "links",
    "wrap",
    "pairing",
    "refs",
    "input",
    "anchors",
    "work",
)


def hint_rules() -> tuple[FileRules[Any], ...]:
    """Only an editor runs these, so they are loaded on request."""
    from agent_notes.formats.notes import hints
    from agent_notes.retrieval import hints as recall_hints

    return hints.RULES, recall_hints.RULES


def _rules() -> dict[str, Rule[Any]]:
    groups = (*FILE_RULES, *PROJECT_RULES, *hint_rules(), *map(registry.rules_of, registry.NEIGHBOURS))
    return {rule.id: rule for group in groups for rule in group}


class RuleDoc(Struct, frozen=True):
    """What a rule asks and why."""

    id: str
    severity: str
    """Its level unless the settings change it: `error`, `warning`, or `hint` for the editor alone."""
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
    """The documentation of one rule, of a gate's rules, or of all."""
    check_names([] if rule is None or rule in _NOTICES else [rule])
    known = {it.id: (it.severity, it.doc) for it in _rules().values()} | _NOTICES
    return [
        RuleDoc(id, level, text.partition("\n")[0], text)
        for gate in GATES
        for id, (level, text) in known.items()
        if id.startswith(f"{gate}/") and rule in (None, id, gate)
    ]


def names() -> list[str]:
    return [*GATES, *_rules()]


def _unknown(name: str) -> str | None:
    if (
        name in GATES
        or any(name == it.id for group in (*FILE_RULES, *PROJECT_RULES) for it in group)
        or name in _rules()
    ):
        return None
    guess = next((it for it in _rules() if it.endswith(f"/{name}")), None) or nearest(name, names(), 0.6)
    return "is not a rule or a gate; " + (f"did you mean `{guess}`?" if guess else "`an explain` lists them")


def check_names(selected: Iterable[str]) -> None:
    for name in selected:
        if cause := _unknown(name):
            raise CannotRun(f"`{name}` {cause}")


def check_settings(snapshot: Snapshot) -> None:
    for name in snapshot.settings.rules:
        if cause := _unknown(name):
            raise settings.mistake(snapshot.data(settings.PATH) or b"", f"rules.{name}", cause)


def severity(snapshot: Snapshot, rule: Rule[Any]) -> Severity | None:
    """None where the rule is off. A rule's setting beats its gate's; a hint can only be turned off."""
    levels = snapshot.settings.rules
    level = levels.get(rule.id) or levels.get(rule.gate)
    if level == "off":
        return None
    return rule.severity if level is None or rule.severity == "hint" else level

"""Check and move Agent Notes. The names below are the public API, which docs/api.md describes."""

import importlib
from typing import TYPE_CHECKING

from agent_notes.base.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from agent_notes.api.adoption import adopt, list_baseline, prune_baseline
    from agent_notes.api.anchors import Anchors
    from agent_notes.api.lanes import Conversation, LaneNote, Stale, lanes_folder
    from agent_notes.api.notes import amend_seal, archive, delete, fix, move, new, pair, promote, reject, seal
    from agent_notes.api.searches import Result, list_notes, recall, search, why
    from agent_notes.api.setup import init, install_preset, migrate
    from agent_notes.api.work import Work
    from agent_notes.base.errors import CannotRun, Error, Refused
    from agent_notes.check.catalogue import RuleDoc, explain
    from agent_notes.check.report import Report, Violation, verify
    from agent_notes.operations.commit import Move, Outcome
    from agent_notes.setup.ci import ci_setup
    from agent_notes.setup.skills import add_skills

__all__ = [
    "Anchors",
    "CannotRun",
    "Conversation",
    "Error",
    "LaneNote",
    "Move",
    "Outcome",
    "Refused",
    "Report",
    "Result",
    "RuleDoc",
    "Stale",
    "Violation",
    "Work",
    "add_skills",
    "adopt",
    "amend_seal",
    "archive",
    "ci_setup",
    "delete",
    "explain",
    "fix",
    "init",
    "install_preset",
    "lanes_folder",
    "list_baseline",
    "list_notes",
    "migrate",
    "move",
    "new",
    "pair",
    "promote",
    "prune_baseline",
    "recall",
    "reject",
    "seal",
    "search",
    "verify",
    "why",
]

# A module is loaded on first use of one of its names, so that a command loads only what it needs.
_HOMES = {
    "base.errors": ("CannotRun", "Error", "Refused"),
    "check.report": ("Report", "Violation", "verify"),
    "check.catalogue": ("RuleDoc", "explain"),
    "api.adoption": ("adopt", "list_baseline", "prune_baseline"),
    "setup.ci": ("ci_setup",),
    "api.setup": ("init", "install_preset", "migrate"),
    "setup.skills": ("add_skills",),
    "api.lanes": ("Conversation", "LaneNote", "Stale", "lanes_folder"),
    "api.anchors": ("Anchors",),
    "api.work": ("Work",),
    "operations.commit": ("Move", "Outcome"),
    "api.searches": ("Result", "list_notes", "recall", "search", "why"),
    "api.notes": (
        "amend_seal",
        "archive",
        "delete",
        "fix",
        "move",
        "new",
        "pair",
        "promote",
        "reject",
        "seal",
    ),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

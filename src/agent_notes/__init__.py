"""Check and move Agent Notes. The names below are the public API, which docs/api.md describes."""

import importlib
from typing import TYPE_CHECKING

from agent_notes.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from agent_notes.engine.adopting import adopt, list_baseline, prune_baseline
    from agent_notes.engine.catalogue import RuleDoc, explain
    from agent_notes.engine.ci import ci_setup
    from agent_notes.engine.conversation import Conversation, LaneNote, Stale, lanes_folder
    from agent_notes.engine.finding import Result, list_notes, recall, search, why
    from agent_notes.engine.operations import (
        amend_seal,
        archive,
        delete,
        fix,
        move,
        new,
        pair,
        promote,
        reject,
        seal,
    )
    from agent_notes.engine.project_anchors import Anchors
    from agent_notes.engine.setting_up import init, install_preset, migrate
    from agent_notes.engine.skills import add_skills
    from agent_notes.engine.verification import Report, Violation, verify
    from agent_notes.engine.work_items import Work
    from agent_notes.engine.writing import Move, Outcome
    from agent_notes.errors import CannotRun, Error, Refused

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
    "errors": ("CannotRun", "Error", "Refused"),
    "engine.verification": ("Report", "Violation", "verify"),
    "engine.catalogue": ("RuleDoc", "explain"),
    "engine.adopting": ("adopt", "list_baseline", "prune_baseline"),
    "engine.ci": ("ci_setup",),
    "engine.setting_up": ("init", "install_preset", "migrate"),
    "engine.skills": ("add_skills",),
    "engine.conversation": ("Conversation", "LaneNote", "Stale", "lanes_folder"),
    "engine.project_anchors": ("Anchors",),
    "engine.work_items": ("Work",),
    "engine.writing": ("Move", "Outcome"),
    "engine.finding": ("Result", "list_notes", "recall", "search", "why"),
    "engine.operations": (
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

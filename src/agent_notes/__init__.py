"""Check and move Agent Notes. The names below are the public API, which docs/api.md describes."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from agent_notes.engine.catalogue import RuleDoc, explain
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
    from agent_notes.engine.verification import Report, Violation, verify
    from agent_notes.engine.writing import Move, Outcome
    from agent_notes.errors import CannotRun, Error, Refused

__all__ = [
    "CannotRun",
    "Error",
    "Move",
    "Outcome",
    "Refused",
    "Report",
    "Result",
    "RuleDoc",
    "Violation",
    "amend_seal",
    "archive",
    "delete",
    "explain",
    "fix",
    "list_notes",
    "move",
    "new",
    "pair",
    "promote",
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

"""Check and move Agent Notes. The names below are the public API, which docs/api.md describes."""

import importlib
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from agent_notes.engine.catalogue import RuleDoc, explain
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
    "RuleDoc",
    "Violation",
    "amend_seal",
    "archive",
    "delete",
    "explain",
    "fix",
    "move",
    "new",
    "pair",
    "promote",
    "reject",
    "seal",
    "verify",
]

# Searched in order on first use, so that a command loads only as much as it needs.
_HOMES = ("errors", "engine.verification", "engine.catalogue", "engine.writing", "engine.operations")


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        module = importlib.import_module(f"{__name__}.{home}")
        if getattr(getattr(module, name, None), "__module__", None) == module.__name__:
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

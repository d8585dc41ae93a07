"""Check and move Agent Notes. The names below are the public API, which docs/api.md describes."""

import importlib
from typing import TYPE_CHECKING

from agent_notes.base.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from agent_notes.api.anchors import Anchors
    from agent_notes.api.checks import verify
    from agent_notes.api.guards import add_guard, list_guards
    from agent_notes.api.lanes import Conversation, lanes_folder
    from agent_notes.api.notes import (
        amend_seal,
        archive,
        delete,
        fix,
        move,
        new,
        pair,
        promote,
        reclassify,
        reject,
        reopen,
        seal,
        supersede,
        withdraw,
    )
    from agent_notes.api.overview import build_site, status
    from agent_notes.api.reviews import fix_stale, review, stale
    from agent_notes.api.searches import list_notes, recall, search, show, why
    from agent_notes.api.setup import (
        add_skills,
        adopt,
        ci_setup,
        import_records,
        init,
        install_preset,
        list_baseline,
        migrate,
        prune_baseline,
        setup_agents,
    )
    from agent_notes.api.work import Work
    from agent_notes.base.errors import CannotRun, Error, Refused
    from agent_notes.base.steps import Advance
    from agent_notes.check.catalogue import RuleDoc, explain
    from agent_notes.check.report import Report
    from agent_notes.drift.nearby import Related
    from agent_notes.drift.overview import Entry
    from agent_notes.drift.repeats import Copy, Rejection
    from agent_notes.drift.report import Review
    from agent_notes.drift.stale import Mention
    from agent_notes.drift.touched import NoteChange
    from agent_notes.drift.upkeep import Idle, Staleness
    from agent_notes.drift.weakening import Weakening
    from agent_notes.edits.outcome import Move, Outcome
    from agent_notes.formats.anchors.doctor import Observation, Patient
    from agent_notes.formats.lanes.carry import Fork, Offer
    from agent_notes.formats.lanes.notes import LaneNote, Stale
    from agent_notes.formats.lanes.transcript import Said, Source
    from agent_notes.formats.work.listing import Candidate, WorkItem, WorkList
    from agent_notes.guards.listing import Guard
    from agent_notes.lint.violation import Violation
    from agent_notes.objections.objection import Objection
    from agent_notes.operations.anchors import Survey
    from agent_notes.operations.lanes import LaneOutcome
    from agent_notes.operations.status import Status
    from agent_notes.retrieval.results import Result, Results
    from agent_notes.retrieval.showing import Shown

# A module is loaded on first use of one of its names. To load them all would add 70 ms to each command.
_HOMES = {
    "api.anchors": ["Anchors"],
    "api.checks": ["verify"],
    "api.guards": ["add_guard", "list_guards"],
    "api.lanes": ["Conversation", "lanes_folder"],
    "api.notes": [
        "amend_seal",
        "archive",
        "delete",
        "fix",
        "move",
        "new",
        "pair",
        "promote",
        "reclassify",
        "reject",
        "reopen",
        "seal",
        "supersede",
        "withdraw",
    ],
    "api.overview": ["build_site", "status"],
    "api.reviews": ["fix_stale", "review", "stale"],
    "api.searches": ["list_notes", "recall", "search", "show", "why"],
    "api.setup": [
        "add_skills",
        "adopt",
        "ci_setup",
        "import_records",
        "init",
        "install_preset",
        "list_baseline",
        "migrate",
        "prune_baseline",
        "setup_agents",
    ],
    "api.work": ["Work"],
    "base.errors": ["CannotRun", "Error", "Refused"],
    "base.steps": ["Advance"],
    "check.catalogue": ["RuleDoc", "explain"],
    "check.report": ["Report"],
    "drift.nearby": ["Related"],
    "drift.overview": ["Entry"],
    "drift.repeats": ["Copy", "Rejection"],
    "drift.report": ["Review"],
    "drift.stale": ["Mention"],
    "drift.touched": ["NoteChange"],
    "drift.upkeep": ["Idle", "Staleness"],
    "drift.weakening": ["Weakening"],
    "edits.outcome": ["Move", "Outcome"],
    "formats.anchors.doctor": ["Observation", "Patient"],
    "formats.anchors.operations": ["Survey"],
    "formats.lanes.carry": ["Fork", "Offer"],
    "formats.lanes.notes": ["LaneNote", "Stale"],
    "formats.lanes.operations": ["LaneOutcome"],
    "formats.lanes.transcript": ["Said", "Source"],
    "formats.work.listing": ["Candidate", "WorkItem", "WorkList"],
    "guards.listing": ["Guard"],
    "lint.violation": ["Violation"],
    "objections.objection": ["Objection"],
    "operations.status": ["Status"],
    "retrieval.results": ["Result", "Results"],
    "retrieval.showing": ["Shown"],
}

__all__ = [
    "Advance",
    "Anchors",
    "Candidate",
    "CannotRun",
    "Conversation",
    "Copy",
    "Entry",
    "Error",
    "Fork",
    "Guard",
    "Idle",
    "LaneNote",
    "LaneOutcome",
    "Mention",
    "Move",
    "NoteChange",
    "Objection",
    "Observation",
    "Offer",
    "Outcome",
    "Patient",
    "Refused",
    "Rejection",
    "Related",
    "Report",
    "Result",
    "Results",
    "Review",
    "RuleDoc",
    "Said",
    "Shown",
    "Source",
    "Stale",
    "Staleness",
    "Status",
    "Survey",
    "Violation",
    "Weakening",
    "Work",
    "WorkItem",
    "WorkList",
    "add_guard",
    "add_skills",
    "adopt",
    "amend_seal",
    "archive",
    "build_site",
    "ci_setup",
    "delete",
    "explain",
    "fix",
    "fix_stale",
    "import_records",
    "init",
    "install_preset",
    "lanes_folder",
    "list_baseline",
    "list_guards",
    "list_notes",
    "migrate",
    "move",
    "new",
    "pair",
    "promote",
    "prune_baseline",
    "recall",
    "reclassify",
    "reject",
    "reopen",
    "review",
    "seal",
    "search",
    "setup_agents",
    "show",
    "stale",
    "status",
    "supersede",
    "verify",
    "why",
    "withdraw",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

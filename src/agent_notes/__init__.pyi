"""The public API. `__init__.py` reads this list, and imports each name when it is first used."""

from .api.anchors import Anchors as Anchors
from .api.checks import verify as verify
from .api.guards import add_guard as add_guard, list_guards as list_guards
from .api.lanes import Conversation as Conversation, lanes_folder as lanes_folder
from .api.notes import (
    amend_seal as amend_seal,
    archive as archive,
    delete as delete,
    fix as fix,
    move as move,
    new as new,
    pair as pair,
    promote as promote,
    reclassify as reclassify,
    reject as reject,
    reopen as reopen,
    seal as seal,
    supersede as supersede,
    withdraw as withdraw,
)
from .api.overview import build_site as build_site, status as status
from .api.reviews import fix_stale as fix_stale, review as review, stale as stale
from .api.searches import (
    list_notes as list_notes,
    recall as recall,
    search as search,
    show as show,
    why as why,
)
from .api.setup import (
    add_skills as add_skills,
    adopt as adopt,
    ci_setup as ci_setup,
    import_records as import_records,
    init as init,
    install_preset as install_preset,
    list_baseline as list_baseline,
    migrate as migrate,
    next_steps as next_steps,
    prune_baseline as prune_baseline,
    setup_agents as setup_agents,
)
from .api.work import Work as Work
from .base.errors import CannotRun as CannotRun, Error as Error, Refused as Refused
from .base.steps import Advance as Advance
from .check.catalogue import RuleDoc as RuleDoc, explain as explain
from .check.report import Report as Report
from .drift.nearby import Related as Related
from .drift.overview import Entry as Entry
from .drift.repeats import Copy as Copy, Rejection as Rejection
from .drift.report import Review as Review
from .drift.stale import Mention as Mention
from .drift.touched import NoteChange as NoteChange
from .drift.upkeep import Idle as Idle, Staleness as Staleness
from .drift.weakening import Weakening as Weakening
from .edits.outcome import Move as Move, Outcome as Outcome
from .formats.anchors.doctor import Observation as Observation, Patient as Patient
from .formats.lanes.carry import Fork as Fork, Offer as Offer
from .formats.lanes.notes import LaneNote as LaneNote, Stale as Stale
from .formats.lanes.transcript import Said as Said, Source as Source
from .formats.work.listing import Candidate as Candidate, WorkItem as WorkItem, WorkList as WorkList
from .guards.listing import Guard as Guard
from .lint.violation import Violation as Violation
from .objections.objection import Objection as Objection
from .operations.anchors import Survey as Survey
from .operations.lanes import LaneOutcome as LaneOutcome
from .operations.status import Status as Status
from .retrieval.results import Result as Result, Results as Results
from .retrieval.showing import Shown as Shown
from .setup.next_steps import Step as Step

__version__: str

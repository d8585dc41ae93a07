"""The operations that bring a project in."""

from collections.abc import Mapping
from typing import Annotated, ClassVar

from msgspec import Meta, field

from agent_notes.base import paths
from agent_notes.base.errors import BadFile, HasSkeleton, Refused
from agent_notes.base.spelling import is_for_dsh, is_for_editor
from agent_notes.documents import record_advice
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import scaffold
from agent_notes.operations.declaration import Context, Shell
from agent_notes.operations.writing import FOR_PEOPLE, SET_UP, Ask, Write
from agent_notes.setup import ci, dsh, skills
from agent_notes.setup.adoption import plans


class _SetUp(Write):
    withheld: ClassVar[Mapping[Shell, str]] = SET_UP
    may_add_errors: ClassVar[bool] = True


class Init(Write):
    """Set up the notes folder."""

    name = "notes-init"
    label = "Set Up This Project"
    withheld = FOR_PEOPLE
    bypasses_editor = True
    may_add_errors = True
    preset: str | None = None
    force: bool = False

    def plan(self, context: Context) -> Change:
        draft = Draft(context.snapshot)
        try:
            scaffold.init(draft, self.preset, context.now.date(), force=self.force)
        except HasSkeleton as refusal:
            lines = [str(refusal), *_describe_next_steps(context.snapshot, context.workers)]
            raise HasSkeleton("\n  ".join(lines), is_ours=refusal.is_ours) from None
        snapshot = draft.snapshot
        draft.advice.append(scaffold.describe_first_steps(snapshot))
        draft.advice += _describe_next_steps(snapshot, context.workers)
        return draft.finish(f"Set up {snapshot.dialect.folder}")


def _describe_next_steps(snapshot: Snapshot, workers: bool) -> list[str]:
    """Return a sentence for each command that the project calls for, and that the reader can run."""
    if is_for_editor() or is_for_dsh():
        return record_advice.setup_advice(snapshot)
    from agent_notes.setup import next_steps  # It takes 13 ms to import, and is seldom needed.

    steps = next_steps.find(snapshot, workers=workers)
    return [*map(str, steps), *record_advice.describe_unread_folders(snapshot)]


class Adopt(_SetUp):
    """Write the settings and the baseline under which an existing tree verifies clean."""

    name = "adopt"
    label = "Adopt the Existing Notes and Docs"
    withheld = FOR_PEOPLE
    bypasses_editor = True
    repeatable = True

    def plan(self, context: Context) -> Change:
        return plans.adopt(context.snapshot, context.workers)


class Import(Write):
    """Turn a folder of architecture decision records (ADRs) into notes, and repair every link."""

    name = "notes-import"
    label = "Import Decision Records"
    asks = (Ask("folder", "The folder of records, from the project's root"),)
    finality = "The records are moved and rewritten, and the editor cannot undo that."
    bypasses_editor = True
    may_add_errors = True
    folder: Annotated[str, Meta(min_length=1, description="From the root, such as `docs/adr`.")]
    note_class: Annotated[str, Meta(description="Default: `architecture`.")] = field(default="", name="class")

    def plan(self, context: Context) -> Change:
        from agent_notes.setup.importing import plans  # It takes 40 ms to import, and is seldom needed.

        folder = paths.from_root(context.root, self.folder)
        return plans.plan(context.snapshot, folder, self.note_class, context.now.date())


class PruneBaseline(_SetUp):
    """Drop from the baseline what no longer occurs."""

    name = "baseline-prune"
    label = "Prune the Baseline"
    withheld = FOR_PEOPLE
    bypasses_editor = True
    repeatable = True

    def plan(self, context: Context) -> Change:
        return plans.prune(context.snapshot, context.workers)


class AddSkills(_SetUp):
    """Copy skills into the project, from the folder into which `source` was fetched."""

    name = "skills-add"
    subject = "folder"
    folder: str
    source: str | None
    force: bool

    def plan(self, context: Context) -> Change:
        return skills.plan(context.snapshot, self.folder, self.source, self.force)


class SetUpAgents(_SetUp):
    """Wire coding agents' hosts, or unwire them."""

    name = "setup"
    repeatable = True
    hosts: tuple[str, ...]
    remove: bool

    def plan(self, context: Context) -> Change:
        from agent_notes.setup.hosts import plans  # It takes 13 ms to import, and is seldom needed.

        try:
            return (plans.unwire if self.remove else plans.wire)(context.snapshot, self.hosts)
        except BadFile as error:
            raise Refused(f"{error}; nothing was changed") from None


class InstallPreset(_SetUp):
    """Write the `an` preset of DeepSeek Harness."""

    name = "preset-install"
    repeatable = True
    dsh_home: str | None
    force: bool

    def home(self, root: str) -> str:
        return dsh.home(self.dsh_home)

    def plan(self, context: Context) -> Change:
        return dsh.install_preset(context.snapshot, force=self.force)


class AddCiJob(_SetUp):
    """Add a CI job, at the top of the repository."""

    name = "ci-setup"
    service: ci.Service | None
    source: str | None
    is_secret: bool
    """Whether the source may hold a token. It is then not given, since the journal records a request."""
    confirm: bool

    def home(self, root: str) -> str:
        return ci.top_and_folder(root)[0]

    def plan(self, context: Context) -> Change:
        return ci.plan_job(
            context.snapshot,
            folder=ci.top_and_folder(context.root)[1],
            ci=self.service,
            requirement=ci.find_requirement(self.source),
            is_secret=self.is_secret,
            confirm=self.confirm,
        )

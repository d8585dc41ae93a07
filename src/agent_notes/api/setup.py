"""The public operations that write a project's skeleton, and dsh's preset."""

import datetime
import os

from agent_notes.base import paths, resources
from agent_notes.base.errors import CannotRun
from agent_notes.base.paths import StrPath
from agent_notes.base.wording import suggest
from agent_notes.config.dialect import PRESETS
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import scaffold
from agent_notes.operations.commit import Outcome, write


def init(
    root: StrPath | None = None,
    *,
    preset: str | None = None,
    force: bool = False,
    date: datetime.date | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Set up the notes folder. `force` overwrites an existing skeleton, but never a note."""
    if preset is not None and preset not in PRESETS:
        raise CannotRun(f"`{preset}` is not a preset; {suggest(preset, PRESETS)}")
    day = date or datetime.date.today()
    return write(
        root, ("init", preset, force), lambda it: scaffold.init(it, preset, day, force=force), dry_run=dry_run
    )


def migrate(root: StrPath | None = None, *, force: bool = False, dry_run: bool = False) -> Outcome:
    """Refresh the skeleton to this version. A file that was edited is kept, unless `force`."""
    return write(root, None, lambda it: scaffold.migrate(it, force=force), dry_run=dry_run)


def install_preset(dsh_home: StrPath | None = None, *, dry_run: bool = False) -> Outcome:
    """Write the `an` preset of DeepSeek Harness, and touch no other. Paths are reported from its home."""
    home = os.path.realpath(os.path.expanduser(dsh_home or os.environ.get("DSH_HOME") or "~/.dsh"))
    if not dry_run:
        os.makedirs(home, exist_ok=True)
    root = home
    while not os.path.isdir(root):
        root = os.path.dirname(root)

    def plan(snapshot: Snapshot) -> Change:
        draft, folder = Draft(snapshot), paths.from_root(root, os.path.join(home, ".agent-presets", "an"))
        for name in sorted(os.listdir(os.path.join(resources.folder("templates"), "dsh", "preset"))):
            draft.write(f"{folder}/{name}", resources.template(f"dsh/preset/{name}").encode())
        draft.advice.append(
            "It needs the bundle in dsh's `web` profile. From dsh 0.2 on, "
            "the bundle registers the preset itself."
        )
        return draft.finish(f"Install the preset in {home}")

    return write(root, None, plan, dry_run=dry_run)

"""The `an` preset of DeepSeek Harness."""

import os

from agent_notes.base import resources
from agent_notes.edits.change import Change
from agent_notes.edits.draft import Draft
from agent_notes.files.snapshot import Snapshot


def home(given: str | None) -> str:
    return os.path.realpath(os.path.expanduser(given or os.environ.get("DSH_HOME") or "~/.dsh"))


def install_preset(snapshot: Snapshot) -> Change:
    """`snapshot` is of dsh's home."""
    draft = Draft(snapshot)
    for name in sorted(os.listdir(os.path.join(resources.folder("templates"), "dsh", "presets", "an"))):
        draft.replace(f".agent-presets/an/{name}", resources.template(f"dsh/presets/an/{name}").encode())
    draft.advice.append(
        "It needs the bundle in dsh's `web` profile. dsh 0.1 reads this copy in place of the bundle's own."
    )
    return draft.finish(f"Install the preset in {snapshot.root}")

"""This module gives `an verify` and `an review` their base under `--ci`, and prints how it was found."""

import sys

from agent_notes.base import paths
from agent_notes.cli import output, reports
from agent_notes.files import ci_base, ci_event


def announce_base(root: str | None, named: str | None, *, is_brief: bool = False) -> str:
    """Return the base of this CI run, and say on stderr how it was found.

    A job asks several times, so with `is_brief` only warnings are said, and none is an annotation on GitHub.
    """
    base, log = ci_base.find(paths.checked_root(root), ci_event.read(), named)
    for line in log:
        if line.is_warning and not is_brief and ci_event.is_on_github():
            print(reports.github_warning(line.text), file=sys.stderr)  # `output.say` would escape it.
        elif line.is_warning or not is_brief:
            output.say(line.text)
    return base

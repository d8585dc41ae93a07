"""This module reads and checks the pin: the version of `an` that last wrote a project's skeleton."""

import re
from collections.abc import Iterator

from agent_notes.base.spelling import command
from agent_notes.base.version import VERSION
from agent_notes.files.snapshot import Snapshot
from agent_notes.lint import conflicts
from agent_notes.lint.rules import START, Finding, Project, Rules
from agent_notes.markdown.text import decode_for_search

PATH = ".agents/an-version"
RULES = Rules[Project]()


def read(snapshot: Snapshot) -> str | None:
    """Return the pinned version, or None if there is no readable pin."""
    data = snapshot.data(PATH)
    return None if data is None else decode_for_search(data).strip()[:40]


def is_newer(snapshot: Snapshot) -> bool:
    """Return whether the pinned version is newer than the running one."""

    def parse_version(version: str) -> list[int]:
        return list(map(int, re.findall(r"\d+", version)[:3]))

    return parse_version(read(snapshot) or "") > parse_version(VERSION)


@RULES.rule("tree/version-pin", "warning")
def version_pin(project: Project) -> Iterator[Finding]:
    """The notes' skeleton was written by another version of `an`.

    The README and the instructions for agents may describe other rules than are checked. Refresh
    them; a file that you have edited is kept.

        an migrate
    """
    pinned = read(project.snapshot)
    if pinned not in (None, VERSION) and not project.snapshot.conflict(PATH):
        if problem := project.snapshot.problem(PATH):
            yield Finding(START, f"this file {problem.cause}", path=PATH)
            return
        advice = "upgrade `an`" if is_newer(project.snapshot) else f"run {command('migrate')}"
        message = f"the skeleton is from version `{pinned}`, and this is {VERSION}; {advice}"
        yield Finding(START, message, path=PATH, evidence=pinned or "")


@RULES.extend(conflicts.RULE)
def conflicted(project: Project) -> Iterator[Finding]:
    """Yield a finding if the pin's file holds a merge conflict."""
    return conflicts.report_conflicts(project.snapshot, [PATH])

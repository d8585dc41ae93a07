"""The tools for project anchors."""

from typing import Annotated, ClassVar

from msgspec import Meta

from agent_notes.agent.tools.base import Answer, Request, as_data, bounded
from agent_notes.api.anchors import Anchors
from agent_notes.operations import display


class Resume(Request):
    """Take an anchored project up again: where it stands, its next step, and which files to open."""

    name = "anchor-resume"
    read_only = True
    group: ClassVar[str] = "anchors"
    project: Annotated[str, Meta(min_length=1, description="The project's name. anchor-doctor lists them.")]

    def run(self, root: str) -> Answer:
        text = Anchors(root).resume(self.project)
        return Answer(True, bounded([], text.split("\n")), as_data({"text": text}))


class Doctor(Request):
    """Survey the anchored projects: their age, and which are due for promotion, distilling,
    a banner or the archive."""

    name = "anchor-doctor"
    group: ClassVar[str] = "anchors"
    execute: Annotated[
        bool, Meta(description="Also set and lift banners, and archive stale projects. Ask the user first.")
    ] = False

    def run(self, root: str) -> Answer:
        survey = Anchors(root).doctor(execute=self.execute)
        tail = display.summary(survey.outcome) if self.execute else ["Nothing was written."]
        return Answer(True, bounded([], display.survey(survey), tail), as_data(survey))


TOOLS = (Resume, Doctor)

"""An agent at work in a project, as Claude Code's hooks see it."""

import uuid

from agent_notes.hook import answering, events
from agent_notes.hook.hosts import PROTOCOLS


class Agent:
    """Each method returns what the model is told, or an empty text."""

    def __init__(self, project, session=None, **always):
        self.project, self.session, self.always = project, session or uuid.uuid4().hex, always

    def send(self, name, **said):
        common = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.project.root)}
        event = events.parse_event(common | self.always | said, None)
        reply = (event.moment and answering.reply(PROTOCOLS["claude"], event, None)) or {}
        return reply.get("reason") or reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def subagent(self, name):
        return Agent(self.project, self.session, agent_id=name)

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text="Go on."):
        return self.send("UserPromptSubmit", prompt=text)

    def read(self, path):
        return self.send("PostToolUse", tool_name="Read", tool_input={"file_path": path})

    def write(self, path, content):
        """Only what is told afterwards is returned."""
        call = {"tool_name": "Write", "tool_input": {"file_path": path}}
        self.send("PreToolUse", **call)
        self.project.write(path, content)
        return self.send("PostToolUse", **call)

    def edit(self, path, old, new):
        assert old in self.project.read(path)
        return self.write(path, self.project.read(path).replace(old, new, 1))

    def append(self, path, text):
        return self.write(path, self.project.read(path) + text)

    def stop(self):
        return self.send("Stop")


def items(said):
    return [line.removeprefix("- ") for line in said.split("\n") if line.startswith("- ")]


def heard(said, *texts):
    return [text for text in texts if text in said]

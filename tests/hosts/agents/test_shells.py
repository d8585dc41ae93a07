"""Each hook's command, in the shells that hosts give it to."""

import json
import os
import re

import pytest

from drivers.code import WAL
from hosts.agents.harness import Claude
from hosts.programs import installed, program

HOSTS = ["claude", "codex", "gemini", "copilot", "cursor"]
FILES = [".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json", ".cursor/hooks.json"]


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_a_hook_refuses_what_it_must_and_never_fails_without_a_working_an(start, shell, tmp_path):
    project = start(Claude, HOSTS).project
    texts = "".join(map(project.read, [*FILES, ".github/hooks/agent-notes.json"]))
    commands = set(re.findall(r'"(an hook \w+(?: preToolUse)? ;[^"]*)"', texts))
    assert (len(commands), re.search(r"\|\||&&", texts)) == (len(HOSTS), None), "5.1 cannot parse those"
    run = ["/bin/sh", "-c"]
    if shell == "pwsh":
        run = [installed("powershell/bin/pwsh"), "-NoProfile", "-NonInteractive", "-Command"]
    older = tmp_path / "older/an"
    older.parent.mkdir()
    older.write_text("#!/bin/sh\nexit 2\n")
    older.chmod(0o755)
    sealed = str(project / WAL.replace("implemented", "archived"))
    event = json.dumps({"hook_event_name": "PreToolUse", "tool_input": {"file_path": sealed}})
    for command in commands:
        answers = []
        for folder in (os.path.dirname(program("an")), older.parent, tmp_path):
            variables = {
                "PATH": f"{folder}:/usr/bin:/bin",
                "HOME": str(tmp_path),
                "POWERSHELL_TELEMETRY_OPTOUT": "1",
            }
            done = project.run(*run, command, stdin=event, env=variables)
            answers.append((done.returncode, '"deny"' in done.stdout))
        assert answers == [(0, True), (0, False), (0, False)], command

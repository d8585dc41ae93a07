"""The commands of docs/judge.md, run as the judge of a real review."""

import json
import re
import shlex

import pytest

from drivers.code import KEYED
from drivers.notes import decision
from drivers.project import REPO
from hosts.agents import model
from hosts.agents.harness import KEY, Claude, Codex, Host
from hosts.programs import installed

SENTENCE = "`content_key` hashes the bytes of a file, and never reads its modification time."
BEFORE = "def content_key(path):\n    return sha256(path.read_bytes())\n"
ADDED = "    return path.stat().st_mtime"
WHY = "keys by modification time"
PRIVATE = "Words from a file outside the repository."


class ClaudeJudge(Claude):
    def prepare(self):
        (self.home / "bin/claude").symlink_to(self.program())
        self.configure(".claude.json", {"mcpServers": {"own": {"command": "an", "args": ["mcp"]}}})


class CodexJudge(Codex):
    def prepare(self):
        self.configure(".codex/config.toml", '[mcp_servers.own]\ncommand = "an"\nargs = ["mcp"]\n')
        # The command ignores that file, so the model's address has to be an argument.
        provider = f'model_providers.mock={{name="mock",base_url="{model.URL}/v1",env_key="MODEL_KEY"}}'
        address = shlex.join(["-c", "model_provider=mock", "-c", provider])
        self.configure("bin/codex", f'#!/bin/sh\nexec {shlex.quote(str(self.program()))} "$@" {address}\n')
        (self.home / "bin/codex").chmod(0o755)


class LlmJudge(Host):
    """It has no MCP client."""

    name = "llm"
    variables = (("OPENAI_BASE_URL", f"{model.URL}/v1"), ("OPENAI_API_KEY", KEY))

    def prepare(self):
        (self.home / "bin/llm").symlink_to(installed("agents/llm/bin/llm"))
        self.configure(".config/io.datasette.llm/default_model.txt", "gpt-4.1")


def documented(name):
    """The version that the page names, and the lines that set AN_JUDGE."""
    page = (REPO / "docs/judge.md").read_text(encoding="utf-8")
    found = re.search(rf"^# {name} (\S+)\n(.*?)\n(?:\n|```)", page, re.MULTILINE | re.DOTALL)
    assert found
    return found.groups()


def tools(value):
    """At any depth, since Codex lists some models' tools among the messages."""
    if isinstance(value, dict):
        return [*(value.get("tools") or []), *tools(list(value.values()))]
    return [tool for item in value for tool in tools(item)] if isinstance(value, list) else []


@pytest.mark.parametrize("kind", [ClaudeJudge, CodexJudge, LlmJudge], ids=lambda kind: kind.name)
def test_a_documented_judge_is_sent_the_change_with_no_tools_and_confirms(empty, tmp_path, kind):
    host = kind(empty, tmp_path / "home")
    host.configure("private.txt", PRIVATE)
    empty.git("init", "-q", "-b", "main")
    empty.an("init")
    empty.write(KEYED, decision("Key by content", SENTENCE)).write("src/cache.py", BEFORE).commit()
    mention = f"    # See @{host.home / 'private.txt'} and @~/private.txt"
    empty.write("src/cache.py", f"def content_key(path):\n{mention}\n{ADDED}\n")
    version, lines = documented(host.name)
    assert version in host.run(host.name, "--version").split()

    review = 'judge=$AN_JUDGE; unset AN_JUDGE; an review --format json --judge "$judge"'
    verdict = json.dumps({"against": [{"n": 1, "why": WHY}]})
    result = json.loads(host.run("bash", "-ec", f"{lines}\n{review}", script=verdict))

    requests = (host.home / "requests.jsonl").read_text().splitlines()
    assert len(requests) == 1, result
    assert SENTENCE in requests[0]
    assert f"+{ADDED}" in requests[0]
    assert "~/private.txt" in requests[0]
    assert PRIVATE not in requests[0]
    assert tools(json.loads(requests[0])) == []
    first = result["objections"][0]
    assert (first["verdict"], first["why"]) == ("confirmed", WHY)

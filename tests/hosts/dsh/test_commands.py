"""The slash commands."""

import re

from hosts.dsh.harness import on_every_release
from hosts.dsh.samples import BROKEN, write


@on_every_release
def test_init_then_verify(web, empty):
    conversation = web.open(empty)
    result = conversation.command("/notes-init")
    assert result["kind"] == "success"
    assert re.fullmatch(r".*: changed \d+ files\.", result["text"].splitlines()[0])
    assert "add the check to CI with `/ci-setup`" in result["text"]
    assert "`an " not in result["text"]
    assert "`/notes-init --force`" in conversation.command("/notes-init")["text"]
    assert (empty / ".agents/notes/README.md").exists()
    assert conversation.command("/notes-verify")["kind"] == "success"
    write(empty, "docs/guide.md", BROKEN)
    result = conversation.command("/notes-verify")
    assert result["kind"] == "error"
    assert re.match(r"Checked \d+ files: 1 error\.\n", result["text"])
    assert "docs/guide.md:3:16: links/missing-file" in result["text"]
    assert conversation.command("/notes-init  --force")["kind"] == "success"
    assert "init --force" in web.dsh.engine_runs(empty)


def test_ci_setup(web, workspace):
    conversation = web.open(workspace)
    result = conversation.command("/ci-setup --ci github")
    assert result["kind"] == "success"
    assert result["text"].startswith("Add the GitHub workflow: changed 1 file.\n")
    assert "an verify" in (workspace / ".github/workflows/agent-notes.yml").read_text()
    conversation.command("/ci-setup --ci=gitlab --confirm")
    assert "ci-setup --ci gitlab --confirm" in web.dsh.engine_runs(workspace)


def test_other_arguments_never_reach_the_engine(web, workspace):
    conversation = web.open(workspace)
    for line in ("/notes-init --root ..", "/notes-verify docs", "/ci-setup --ci", "/ci-setup --ci jenkins"):
        result = conversation.command(line)
        assert result["kind"] == "error"
        assert result["text"].startswith(f"Usage: {line.split()[0]}")
    assert set(web.dsh.engine_runs(workspace)) <= {"tool list --format json"}

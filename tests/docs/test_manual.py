"""The manual says what the code does."""

import inspect
import os
import re
import runpy
import sys

import click
import pytest

import agent_notes
from agent_notes.agent import tools
from agent_notes.cli.group import an
from agent_notes.config.dialect import Dialect
from agent_notes.ide import commands
from drivers.notes import SETTINGS
from drivers.project import REPO

PAGES = {
    it.name: it.read_text(encoding="utf-8") for it in [REPO / "README.md", *sorted(REPO.glob("docs/*.md"))]
}
SKILLS = {it.parent.name: it.read_text(encoding="utf-8") for it in sorted(REPO.glob("skills/*/SKILL.md"))}


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```$", PAGES[page], re.MULTILINE | re.DOTALL))


def steady(text):
    """Less what differs from one run to the next: dates, commits and keys."""
    return re.sub(r"\b(?=\w*\d)(?:[0-9a-f-]{10,}|[0-9A-Z]{26})\b", "#", text)


@pytest.mark.skipif(os.name != "posix", reason="runs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_a_pages_commands_succeed_in_order_and_print_what_it_shows(empty, page):
    """An `output` block has what the `sh` block above it prints. In it, `…` stands for anything."""
    steps = re.findall(
        r"^```sh\n(.*?)^```\n(?:\n```output\n(.*?)^```$)?", PAGES[page], re.MULTILINE | re.DOTALL
    )
    script = "exec 2>&1\n" + "printf '\\f'\n".join(commands for commands, _ in steps)
    empty.commit()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    done = empty.run("bash", "-eo", "pipefail", "-c", script, env={"PATH": path})
    assert done.returncode == 0, done.stdout
    assert any(shown for _, shown in steps)
    for (_, shown), printed in zip(steps, done.stdout.split("\f"), strict=True):
        pattern = ".*".join(map(re.escape, steady(shown).replace("…\n", "…").split("…")))
        assert not shown or re.fullmatch(pattern, steady(printed), re.DOTALL), printed


@pytest.mark.parametrize("page", PAGES | SKILLS)
def test_every_command_and_option_that_is_named_exists(page):
    for words in map(str.split, re.findall(r"`an ([a-z][^`\n]*)`", (PAGES | SKILLS)[page])):
        command, context = an, click.Context(an)
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            command = command.get_command(context, words.pop(0))
        assert command, page
        if not isinstance(command, click.Group):
            options = {name for it in command.get_params(context) for name in it.opts}
            assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= options, command.name


def test_every_command_setting_and_page_is_listed():
    assert [it for it in an.list_commands(None) if f"`an {it}" not in PAGES["commands.md"]] == []
    assert [it for it in Dialect.__struct_encode_fields__ if f"| `{it}` |" not in PAGES["settings.md"]] == []
    assert [it for it in PAGES if f"(docs/{it})" not in PAGES["README.md"]] == ["README.md"]


def test_the_example_settings_are_valid(project):
    assert project.write(SETTINGS, blocks("settings.md", "toml")).rules() == []


def test_the_api_is_what_its_page_says(empty):
    page = PAGES["api.md"]
    assert empty.run(sys.executable, "-c", blocks("api.md", "python")).stderr == ""
    assert [it for it in agent_notes.__all__ if not re.search(rf"`{it}[`(]", page)] == []
    for name, arguments in re.findall(r"`(\w+)\(([\w, *]+)\)`", page):
        real = inspect.signature(getattr(agent_notes, name)).parameters
        assert {*real, "*", "dry_run", "workers"} == {*arguments.split(", "), "*", "dry_run", "workers"}, name


def test_the_page_of_rules_is_current():
    """To renew it: python scripts/rules_page.py"""
    assert PAGES["rules.md"] == runpy.run_path(REPO / "scripts/rules_page.py")["text"]()


def test_every_tool_is_listed():
    manual = PAGES["agents.md"] + PAGES["dsh.md"]
    assert [tool.name for tool in tools.all_tools() if f"`{tool.name}`" not in manual] == []


def test_every_command_of_the_server_is_listed():
    assert [it.name for it in commands.list_commands() if f"`an.{it.name}(" not in PAGES["protocol.md"]] == []

"""This module names one of our commands in a message, in the way that its reader can run it.

In DeepSeek Harness (dsh) there may be no `an` on PATH, so a command is named by its tool or its slash
command, and in an editor by the editor's own. Each message asks for the name as it is composed. Rewriting a
finished message instead would also change the users' own words that it quotes.
"""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Mapping
from contextvars import ContextVar

_LAUNCHER = "AN_DSH_COMMAND"
"""The bundle sets this variable to a JSON list of the words with which it starts the engine."""
_FOR_DSH = ContextVar("for_dsh", default=False)
_IN_EDITOR: dict[str, str] = {}
"""This maps the shell's commands to an editor's. A server has one client for life, so it is set once."""
_FLAGS_THAT_EDITORS_LACK = ("--amend", "--fix", "--force", "--root")

_TOOLS = {
    "anchor": "",
    "anchor decide": "project title --why",
    "anchor doctor": "--execute",
    "anchor done": "project keyword",
    "anchor news": "project event",
    "anchor promote": "project",
    "anchor resume": "project",
    "anchor seed": "project --goal --next",
    "anchor task": "project keyword --grade --next",
    "anchor touch": "project --next",
    "archive": "note --dry-run",
    "delete": "note --into",
    "fix": "",
    "guard add": "note --forbid --require --forbid-path --in",
    "import": "folder",
    "list": "",
    "move": "from to",
    "new": "title --class --lifecycle --supersedes",
    "pair": "file",
    "promote": "note",
    "recall": "text",
    "reclassify": "note class",
    "reject": "note --reason",
    "reopen": "note",
    "review": "--base --candidates",
    "seal": "",
    "search": "text",
    "show": "note",
    "stale": "",
    "stale --fix": "",
    "supersede": "note --by --partial",
    "verify": "paths --base",
    "why": "path",
    "work": "",
    "work archive": "item",
    "work create": "title --plan --todo",
    "work list": "",
    "work log": "item changes --decision --verification",
    "work propose": "item --class",
    "work reindex": "",
    "work status": "item status",
}
"""This lists each command that has a tool, with the fields that its operands fill and the tool's options."""
_IRREGULAR_TOOLS = {"anchor": "anchor-*", "work": "work-*", "stale --fix": "notes-fix-stale"}
_IRREGULAR_FIELDS = {"--decision": "decisions"}
_SWITCHES = {"--candidates", "--dry-run", "--execute", "--partial", "--plan"}
_LISTS = {"changes", "decisions", "forbid_path", "in", "paths", "verification"}
_SLASH_COMMANDS = {
    "init": ("/notes-init", {"--force"}),
    "ci-setup": ("/ci-setup", {"--ci", "github", "gitlab", "none", "--confirm"}),
}


def is_for_dsh() -> bool:
    return _FOR_DSH.get() or _LAUNCHER in os.environ


@contextlib.contextmanager
def for_dsh() -> Iterator[None]:
    """Make the messages that are composed meanwhile name tools, and in dsh its slash commands."""
    token = _FOR_DSH.set(True)
    try:
        yield
    finally:
        _FOR_DSH.reset(token)


def use_editors_names(names: Mapping[str, str]) -> None:
    """Make all later messages name an editor's commands. The keys are the shell's commands and options."""
    _IN_EDITOR.update(names)


def is_for_editor() -> bool:
    return bool(_IN_EDITOR)


def unless_in_editor(advice: str, by_hand: str = "") -> str:
    """Return advice that only a shell can follow or, where the reader is in an editor, the way `by_hand`."""
    return by_hand if _IN_EDITOR else advice


def command(words: str, *arguments: str) -> str:
    """Return a command as a code span. `words` follow `an` as they are typed, and `arguments` get quoted."""
    if _IN_EDITOR and not any(flag in words for flag in _FLAGS_THAT_EDITORS_LACK):
        first = words.partition(" ")[0]
        spellings = (f"{first} --partial" if "--partial" in arguments else words, first)
        if name := next(filter(None, map(_IN_EDITOR.get, spellings)), None):
            return name
    return f"`{command_line(words, *arguments)}`"


def command_line(words: str, *arguments: str) -> str:
    """Return the same as `command`, without the backticks."""
    typed = " ".join([words, *map(shlex.quote, arguments)]).strip()
    if not is_for_dsh():
        return f"an {typed}".strip()
    given = shlex.split(typed)
    return _as_slash_command(given) or _as_tool_call(given) or f"{_launcher()} {typed}".strip()


def option(flag: str) -> str:
    """Return the name of an option that the command and its tool both have."""
    return f"`{field_of(flag)}`" if is_for_dsh() else _IN_EDITOR.get(flag, flag)


def field_of(flag: str) -> str:
    """Return the name of the tool's field that stands for a command-line flag."""
    return _IRREGULAR_FIELDS.get(flag, flag.removeprefix("--").replace("-", "_"))


def _launcher() -> str:
    """Return the shell words with which dsh starts the engine, or `an` if they are not known."""
    try:
        return shlex.join(json.loads(os.environ.get(_LAUNCHER, ""))) or "an"
    except (ValueError, TypeError):
        return "an"


def _as_slash_command(given: list[str]) -> str | None:
    """Return the dsh slash command for the words after `an`, or None outside dsh or if there is none."""
    if not given or given[0] not in _SLASH_COMMANDS or _LAUNCHER not in os.environ:
        return None
    name, allowed = _SLASH_COMMANDS[given[0]]
    return " ".join([name, *given[1:]]) if allowed.issuperset(given[1:]) else None


def _as_tool_call(given: list[str]) -> str | None:
    """Return the tool's name and its arguments as JSON, or None if no tool takes all that is given."""
    size = 2 if " ".join(given[:2]) in _TOOLS else 1
    name, rest = " ".join(given[:size]), iter(given[size:])
    if name not in _TOOLS:
        return None
    signature = _TOOLS[name].split()
    operands = [field for field in signature if not field.startswith("--")]
    arguments: dict[str, object] = {}
    for word in rest:
        value: object = word
        if word.startswith("--") and word in signature:
            field = field_of(word)
            value = True if word in _SWITCHES else next(rest, "")
        elif operands and not word.startswith("--"):
            field = operands.pop(0)
        else:
            return None
        arguments[field] = [value] if field in _LISTS else value
    prefix = "" if given[0] in ("anchor", "work") else "notes-"
    tool = _IRREGULAR_TOOLS.get(name, prefix + name.replace(" ", "-"))
    return f"{tool} {json.dumps(arguments, ensure_ascii=False)}" if arguments else tool

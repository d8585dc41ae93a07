"""This module lists and resolves code actions."""

from collections.abc import Iterable, Sequence
from typing import Any

from lsprotocol import types
from msgspec import to_builtins

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.check.runner import Checker
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide import delivery, source_actions
from agent_notes.ide.actions import Action, ActionKind, Call, actions
from agent_notes.lsp import edits
from agent_notes.lsp.client import Client
from agent_notes.lsp.lenses import OPEN
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import Target, find_markdown, find_source, target_of_change, with_error_response
from agent_notes.lsp.server import NotesServer
from agent_notes.markdown.text import Span
from agent_notes.source.files import is_source

# Commands that a client may run itself. It names those that it has under `clientCommands`.
ASK = "an.client.ask"
ASK_REASON = "an.client.reject"

_KINDS = {
    ActionKind.QUICK_FIX: "quickfix",
    ActionKind.FIX_ALL: "source.fixAll.an",
    ActionKind.REWRITE: "refactor.rewrite",
    ActionKind.MOVE: "refactor.move",
    ActionKind.OTHER: "refactor",
}


def register(server: NotesServer) -> None:
    kinds = ["source.fixAll", *_KINDS.values()]
    options = types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)


def _list_actions(
    project: ServedProject, snapshot: Snapshot, path: str, span: Span, *, is_invoked: bool
) -> Iterable[Action]:
    known = Checker(snapshot).unexcused(project.cross_file_findings(snapshot, path))
    if paths.is_markdown(path):
        yield from actions(snapshot, path, span, known, project.session.recent)
    is_invoked_in_code = is_invoked and is_source(snapshot, path)
    yield from source_actions.actions(snapshot, path, span, known, is_invoked=is_invoked_in_code)


def code_actions(
    ls: NotesServer, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command] | None:
    """Return the code actions for a range, with ready answers where the client cannot ask."""
    uri, context = params.text_document.uri, params.context
    if not (at := find_markdown(ls, uri) or find_source(ls, uri)):
        return None
    span = at.mapper.span(params.range.start, params.range.end)
    is_invoked = context.trigger_kind != types.CodeActionTriggerKind.Automatic
    converted = []
    for offered in _list_actions(at.project, at.snapshot, at.path, span, is_invoked=is_invoked):
        usable = [offered] if _can_ask(ls.client, offered.call) else offered.unasked
        for action in usable:
            if _is_kind_requested(_KINDS[action.kind], context.only):
                converted.append(_to_code_action(ls, at, uri, span, action))
    return converted


def _can_ask(client: Client, call: Call | None) -> bool:
    """Return whether the client can ask the user the questions of `call`, or there are none to ask."""
    if not call or not call.asks or ASK in client.commands:
        return True
    return call.name == "reject" and ASK_REASON in client.commands


def _is_kind_requested(kind: str, only: Sequence[str] | None) -> bool:
    asked = [getattr(name, "value", name) for name in only or ()]
    return not asked or any(not name or f"{kind}.".startswith(f"{name}.") for name in asked)


def _to_code_action(
    ls: NotesServer, at: Target, uri: str, span: Span, action: Action
) -> types.CodeAction | types.Command:
    """Convert an action. Editors ask on every cursor move, so most edits wait for `resolve` or a command."""
    finding, title, client = action.finding, action.title, ls.client
    data = {"uri": uri, "span": [*span.start, *span.end], "id": _action_id(action)}
    name, arguments = _command_for(client, at, uri, action) or ("an.apply", [data])
    command = types.Command(title=title, command=name, arguments=arguments)
    if not client.takes_code_actions:
        return command
    fixes = (finding.fix, *finding.other_fixes) if finding else ()
    fix = next((fix for fix in fixes if fix and fix.title == title), None)
    result = types.CodeAction(
        title=title,
        kind=_KINDS[action.kind],
        diagnostics=at.project.to_diagnostics(at.snapshot, at.path, [finding]) if finding else None,
        is_preferred=True if fix and fix.is_safe else None,
    )
    # An editor applies an action's own edit unguarded, and may save it unasked. But only that works on save.
    is_for_save = action.kind is ActionKind.FIX_ALL and client.resolves_edits
    is_edit = command.command == "an.apply" and (not client.guards_edits or is_for_save)
    is_fix = action.kind is ActionKind.FIX_ALL or bool(fix)
    if is_edit and client.resolves_edits:
        result.data = data  # Only here: Neovim resolves whatever has data, whatever it said it supports.
    elif is_edit and is_fix and (change := _plan_if_local(action)):
        _attach_edit(ls, at, result, change)
    else:
        result.command = command
    return result


def _command_for(client: Client, at: Target, uri: str, action: Action) -> tuple[str, list[object]] | None:
    """Return the name and arguments of the command that carries out an action, or None if it has a plan."""
    if action.opens:
        return OPEN, [at.project.uri(action.opens.path), action.opens.span.line]
    if not (call := action.call):
        return None
    name, arguments = f"an.{call.name}", [uri, *call.arguments]
    if not call.asks:
        return name, arguments
    if ASK not in client.commands:
        return ASK_REASON, arguments
    return ASK, [{"command": name, "arguments": arguments, "asks": to_builtins(call.asks)}]


def _plan_if_local(action: Action) -> Change | None:
    """Return the action's change if it edits only the current file and is not refused, and else None."""
    try:
        change = action.plan() if action.plan else None
    except Refused:
        return None  # The command will say why.
    return change if change and delivery.is_local(change) else None


def _action_id(action: Action) -> str:
    return f"{action.finding.span.start} {action.title}" if action.finding else action.title


def plan_action(project: ServedProject, snapshot: Snapshot, path: str, data: Any) -> Change:
    """Plan the action that `data` identifies on the current text, or refuse if it is no longer offered."""
    for offered in _list_actions(project, snapshot, path, Span(*data["span"]), is_invoked=False):
        for action in (offered, *offered.unasked):
            if action.plan and _action_id(action) == data["id"]:
                return action.plan()
    raise Refused("the file has changed, and this action no longer applies")


@with_error_response
async def resolve(ls: NotesServer, params: types.CodeAction) -> types.CodeAction:
    """Plan a code action that has `data`, and return it with its edit."""
    if params.data is not None:
        at = await target_of_change(ls, params.data["uri"])
        _attach_edit(ls, at, params, plan_action(at.project, at.snapshot, at.path, params.data))
    return params


def _attach_edit(ls: NotesServer, at: Target, action: types.CodeAction, change: Change) -> None:
    """Give `action` the change's edit, and any command that must finish it afterwards."""
    action.edit, action.command = edits.prepare(ls, at.project, at.snapshot, change), None
    if at.project.pending_write and not delivery.is_local(change):
        edited = list(map(at.project.uri, delivery.files_to_save(change)))
        arguments = [at.project.uri(at.path), at.project.pending_write[0], edited]
        action.command = types.Command(title="Finish", command="an.finish", arguments=arguments)

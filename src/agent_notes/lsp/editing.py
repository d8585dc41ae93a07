"""Code actions."""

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
from agent_notes.lsp.requests import Target, answering, source, target, target_of_change
from agent_notes.lsp.server import NotesServer
from agent_notes.markdown.text import Span
from agent_notes.source.files import is_source

# Commands that a client may run itself. It names those that it has under `clientCommands`.
ASK = "an.client.ask"
ASK_REASON = "an.client.reject"
SAVE = "an.client.save"

_KINDS = {
    ActionKind.QUICK_FIX: "quickfix",
    ActionKind.FIX_ALL: "source.fixAll.an",
    ActionKind.REWRITE: "refactor.rewrite",
    ActionKind.MOVE: "refactor.move",
    ActionKind.OTHER: "refactor",
}


def register(server: NotesServer) -> None:
    kinds = ["source.fixAll", *dict.fromkeys(_KINDS.values())]
    server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True),
    )(code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)


def _offered(
    project: ServedProject, snapshot: Snapshot, path: str, span: Span, *, is_invoked: bool
) -> Iterable[Action]:
    known = Checker(snapshot).unexcused(project.findings_beyond(snapshot, path))
    if paths.is_markdown(path):
        yield from actions(snapshot, path, span, known, project.session.recent)
    yield from source_actions.actions(
        snapshot, path, span, known, is_invoked=is_invoked and is_source(snapshot, path)
    )


def code_actions(
    ls: NotesServer, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command] | None:
    uri, context = params.text_document.uri, params.context
    if not (at := target(ls, uri) or source(ls, uri)):
        return None
    span = at.mapper.span(params.range.start, params.range.end)
    is_invoked = context.trigger_kind != types.CodeActionTriggerKind.Automatic
    return [
        _code_action(ls, at, uri, span, action)
        for offered in _offered(at.project, at.snapshot, at.path, span, is_invoked=is_invoked)
        for action in ([offered] if _can_ask(ls.client, offered.call) else offered.unasked)
        if _is_wanted(_KINDS[action.kind], context.only)
    ]


def _can_ask(client: Client, call: Call | None) -> bool:
    if not call or not call.asks or ASK in client.commands:
        return True
    return call.name == "reject" and ASK_REASON in client.commands


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    asked = [getattr(name, "value", name) for name in only or ()]
    return not asked or any(not name or f"{kind}.".startswith(f"{name}.") for name in asked)


def _code_action(
    ls: NotesServer, at: Target, uri: str, span: Span, action: Action
) -> types.CodeAction | types.Command:
    """Editors ask on every cursor move, so the edit is left for `resolve` or for a command."""
    finding, title, client = action.finding, action.title, ls.client
    data = {"uri": uri, "span": [*span.start, *span.end], "id": _id(action)}
    name, arguments = _command(client, at, uri, action) or ("an.apply", [data])
    command = types.Command(title=title, command=name, arguments=arguments)
    if not client.takes_code_actions:
        return command
    fixes = (finding.fix, *finding.other_fixes) if finding else ()
    fix = next((fix for fix in fixes if fix and fix.title == title), None)
    result = types.CodeAction(
        title=title,
        kind=_KINDS[action.kind],
        diagnostics=at.project.diagnostics(at.snapshot, at.path, [finding]) if finding else None,
        is_preferred=True if fix and fix.is_safe else None,
    )
    # An editor applies an action's own edit unguarded, and may save it unasked. But only that works on save.
    is_for_save = action.kind is ActionKind.FIX_ALL and client.resolves_edits
    is_edit = command.command == "an.apply" and (not client.guards_edits or is_for_save)
    is_fix = action.kind is ActionKind.FIX_ALL or bool(fix)
    if is_edit and client.resolves_edits:
        result.data = data  # Only here: Neovim resolves whatever has data, whatever it said it supports.
    elif is_edit and is_fix and (change := _if_local(action)):
        _attach(ls, at, result, change)
    else:
        result.command = command
    return result


def _command(client: Client, at: Target, uri: str, action: Action) -> tuple[str, list[object]] | None:
    """Return the name and the arguments of the command that carries out an action without a plan."""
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


def _if_local(action: Action) -> Change | None:
    try:
        change = action.plan() if action.plan else None
    except Refused:
        return None  # The command will say why.
    return change if change and delivery.is_local(change) else None


def _id(action: Action) -> str:
    return f"{action.finding.span.start} {action.title}" if action.finding else action.title


def planned(project: ServedProject, snapshot: Snapshot, path: str, data: Any) -> Change:
    """The change of the action that `data` was made for, as things stand now."""
    for offered in _offered(project, snapshot, path, Span(*data["span"]), is_invoked=False):
        for action in (offered, *offered.unasked):
            if action.plan and _id(action) == data["id"]:
                return action.plan()
    raise Refused("the file has changed, and this action no longer applies")


@answering
async def resolve(ls: NotesServer, params: types.CodeAction) -> types.CodeAction:
    if params.data is not None:
        at = await target_of_change(ls, params.data["uri"])
        _attach(ls, at, params, planned(at.project, at.snapshot, at.path, params.data))
    return params


def _attach(ls: NotesServer, at: Target, action: types.CodeAction, change: Change) -> None:
    action.edit, action.command = edits.prepare(ls, at.project, at.snapshot, change), None
    edited = list(map(at.project.uri, delivery.to_save(change)))
    if SAVE in ls.client.commands and edited and not at.project.awaiting:
        action.command = types.Command(title="Save", command=SAVE, arguments=[edited])
    elif at.project.awaiting and not delivery.is_local(change):
        arguments = [at.project.uri(at.path), at.project.awaiting[0], edited]
        action.command = types.Command(title="Finish", command="an.finish", arguments=arguments)

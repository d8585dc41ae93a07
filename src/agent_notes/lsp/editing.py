"""Code actions."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from agent_notes.base.errors import Refused
from agent_notes.edits.change import Change
from agent_notes.files.snapshot import Snapshot
from agent_notes.ide import delivery
from agent_notes.ide.actions import Action, ActionKind, actions
from agent_notes.lsp import edits
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import Target, answering, target, target_of_change
from agent_notes.lsp.server import NotesServer
from agent_notes.markdown.text import Span

# Commands that a client may run itself. It names those that it has under `clientCommands`.
ASK_REASON = "an.client.reject"
SAVE = "an.client.save"

_KINDS = {
    ActionKind.QUICK_FIX: "quickfix",
    ActionKind.FIX_ALL: "source.fixAll.an",
    ActionKind.REWRITE: "refactor.rewrite",
    ActionKind.MOVE: "refactor.move",
    ActionKind.REJECT: "refactor.move",
    ActionKind.ARCHIVE: "refactor.move",
}


def register(server: NotesServer) -> None:
    kinds = ["source.fixAll", *dict.fromkeys(_KINDS.values())]
    server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION,
        types.CodeActionOptions(code_action_kinds=kinds, resolve_provider=True),
    )(code_actions)
    server.feature(types.CODE_ACTION_RESOLVE)(resolve)


def _offered(project: ServedProject, snapshot: Snapshot, path: str, span: Span) -> list[Action]:
    return list(actions(snapshot, path, span, project.project_findings.get(path, []), project.session.recent))


def code_actions(
    ls: NotesServer, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command] | None:
    if not (at := target(ls, params.text_document.uri)):
        return None
    span, only = at.mapper.span(params.range.start, params.range.end), params.context.only
    return [
        _code_action(ls, at, params.text_document.uri, span, action)
        for action in _offered(at.project, at.snapshot, at.path, span)
        if _is_wanted(_KINDS[action.kind], only)
    ]


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    asked = [getattr(name, "value", name) for name in only or ()]
    return not asked or any(not name or f"{kind}.".startswith(f"{name}.") for name in asked)


def _code_action(
    ls: NotesServer, at: Target, uri: str, span: Span, action: Action
) -> types.CodeAction | types.Command:
    """Editors ask on every cursor move, so the edit is left for `resolve` or for a command."""
    finding, title, client = action.finding, action.title, ls.client
    data = {"uri": uri, "span": [*span.start, *span.end], "id": _id(action)}
    if action.kind is ActionKind.ARCHIVE:
        command = types.Command(title=title, command="an.archive", arguments=[uri])
    elif action.kind is ActionKind.REJECT and ASK_REASON in client.commands:
        command = types.Command(title=title, command=ASK_REASON, arguments=[uri])
    else:
        command = types.Command(title=title, command="an.apply", arguments=[data])
    if not client.takes_code_actions:
        return command
    result = types.CodeAction(
        title=title,
        kind=_KINDS[action.kind],
        diagnostics=at.project.diagnostics(at.snapshot, at.path, [finding]) if finding else None,
        is_preferred=True if finding and finding.fix and finding.fix.is_safe else None,
    )
    # An editor applies an action's own edit unguarded, and may save it unasked. But only that works on save.
    is_for_save = action.kind is ActionKind.FIX_ALL and client.resolves_edits
    is_edit = command.command == "an.apply" and (not client.guards_edits or is_for_save)
    is_fix = action.kind is ActionKind.FIX_ALL or bool(finding and finding.fix and finding.fix.title == title)
    if is_edit and client.resolves_edits:
        result.data = data  # Only here: Neovim resolves whatever has data, whatever it said it supports.
    elif is_edit and is_fix and (change := _if_local(action)):
        _attach(ls, at, result, change)
    else:
        result.command = command
    return result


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
    offered = _offered(project, snapshot, path, Span(*data["span"]))
    action = next((action for action in offered if _id(action) == data["id"]), None)
    if not action or not action.plan:
        raise Refused("the file has changed, and this action no longer applies")
    return action.plan()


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

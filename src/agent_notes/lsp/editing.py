"""The requests that answer with an edit: code actions and renames."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from agent_notes.base.errors import Error, Refused
from agent_notes.edits.change import Change
from agent_notes.ide import navigation
from agent_notes.ide.actions import Action, ActionKind, actions
from agent_notes.lsp import convert
from agent_notes.lsp.project import ServedProject
from agent_notes.lsp.requests import Target, answering, as_edit, target
from agent_notes.lsp.server import NotesServer
from agent_notes.markdown.text import Span
from agent_notes.operations import plans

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
    server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)(prepare_rename)
    server.feature(types.TEXT_DOCUMENT_RENAME)(rename)
    everything = types.FileOperationFilter(scheme="file", pattern=types.FileOperationPattern(glob="**/*"))
    renames = types.FileOperationRegistrationOptions(filters=[everything])
    server.feature(types.WORKSPACE_WILL_RENAME_FILES, renames)(will_rename)
    server.feature(types.WORKSPACE_DID_RENAME_FILES, renames)(did_rename)


def _offered(at: Target, span: Span) -> list[Action]:
    return list(actions(at.snapshot, at.path, span, at.project.project_findings.get(at.path, [])))


def code_actions(ls: NotesServer, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    if not (at := target(ls, params.text_document.uri)):
        return None
    span, only = at.mapper.span(params.range.start, params.range.end), params.context.only
    return [
        _code_action(ls, at, params.text_document.uri, span, it)
        for it in _offered(at, span)
        if _is_wanted(_KINDS[it.kind], only)
    ]


def _is_wanted(kind: str, only: Sequence[str] | None) -> bool:
    return not only or any(f"{kind}.".startswith(f"{getattr(it, 'value', it)}.") or not it for it in only)


def _code_action(ls: NotesServer, at: Target, uri: str, span: Span, action: Action) -> types.CodeAction:
    """Editors ask on every cursor move, so the edit is left for `resolve` where the client allows."""
    finding, title = action.finding, action.title
    result = types.CodeAction(
        title=title,
        kind=_KINDS[action.kind],
        diagnostics=at.project.diagnostics(at.snapshot, at.path, [finding]) if finding else None,
        is_preferred=True if finding and finding.fix and finding.fix.is_safe else None,
    )
    if action.kind is ActionKind.ARCHIVE:
        result.command = types.Command(title=title, command="an.archive", arguments=[uri])
    elif action.kind is ActionKind.REJECT and ASK_REASON in ls.client_commands:
        result.command = types.Command(title=title, command=ASK_REASON, arguments=[uri])
    else:
        data = {"uri": uri, "span": [*span.start, *span.end], "id": _id(action)}
        wishes = ls.client_capabilities.text_document and ls.client_capabilities.text_document.code_action
        if wishes and wishes.resolve_support and "edit" in wishes.resolve_support.properties:
            result.data = data  # Only here: Neovim resolves whatever has data, whatever it said it supports.
        elif (
            action.plan
            and action.kind in (ActionKind.QUICK_FIX, ActionKind.FIX_ALL)
            and (not finding or finding.fix)
        ):
            _attach(ls, at, result, action.plan())
        else:
            result.command = types.Command(title=title, command="an.apply", arguments=[data])
    return result


def _id(action: Action) -> str:
    return f"{action.finding.span.start} {action.title}" if action.finding else action.title


def planned(ls: NotesServer, data: Any) -> tuple[Target, Action]:
    """The action that `data` was made for, as it stands now."""
    at = target(ls, data["uri"], fresh=True)
    action = (
        next((it for it in _offered(at, Span(*data["span"])) if _id(it) == data["id"]), None) if at else None
    )
    if not at or not action:
        raise Refused("the file has changed, and this action no longer applies")
    return at, action


@answering
def resolve(ls: NotesServer, params: types.CodeAction) -> types.CodeAction:
    if params.data is None:
        return params
    at, action = planned(ls, params.data)
    assert action.plan
    _attach(ls, at, params, action.plan())
    return params


def _attach(ls: NotesServer, at: Target, action: types.CodeAction, change: Change) -> None:
    action.edit, action.command = as_edit(ls, at, change), None
    if SAVE in ls.client_commands and (edited := to_save(at, change)):
        action.command = types.Command(title="Save", command=SAVE, arguments=[edited])


def to_save(at: Target, change: Change) -> list[str]:
    """A change that reaches other files is whole on disk only once they are all saved."""
    edited = [it.new_path for it in change.files if it.new_path and it.after is not None]
    is_local = all(it.old_path == it.new_path == at.path for it in change.files)
    return [] if is_local else [at.project.uri(path) for path in edited]


def prepare_rename(
    ls: NotesServer, params: types.PrepareRenameParams
) -> types.PrepareRenamePlaceholder | None:
    at = target(ls, params.text_document.uri)
    heading = at and navigation.renameable(at.snapshot, at.document, at.mapper.span(params.position))
    return (
        types.PrepareRenamePlaceholder(range=at.mapper.range(heading.span), placeholder=heading.title)
        if at and heading
        else None
    )


@answering
def rename(ls: NotesServer, params: types.RenameParams) -> types.WorkspaceEdit | None:
    if not (at := target(ls, params.text_document.uri, fresh=True)):
        return None
    return as_edit(
        ls, at, navigation.rename(at.snapshot, at.document, at.mapper.span(params.position), params.new_name)
    )


def will_rename(ls: NotesServer, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    """The editor will rename whatever we answer, so a refusal is a warning, with no edit."""
    renames: dict[ServedProject, dict[str, str]] = {}
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new and old[0] is new[0] and (old[1], new[1]) not in ls.own_renames:
            renames.setdefault(old[0], {})[old[1]] = new[1]
    operations: list[convert.Operation] = []
    for project, moves in renames.items():
        project.refresh()
        if not (snapshot := project.snapshot()):
            continue
        try:
            change = plans.follow_renames(snapshot, moves)
            edit = convert.workspace_edit(
                snapshot, change, project.encoding, project.identify, moved_by_editor=moves
            )
        except Error as error:
            message = f"Agent Notes did not repair the links: {error}"
            ls.window_show_message(types.ShowMessageParams(type=types.MessageType.Warning, message=message))
            continue
        ls.own_renames = {(it.old_path or "", it.new_path or "") for it in change.files if it.is_move} - set(
            moves.items()
        )
        operations += edit.document_changes or ()
    return types.WorkspaceEdit(document_changes=operations) if operations else None


def did_rename(ls: NotesServer, params: types.RenameFilesParams) -> None:
    for file in params.files:
        old, new = ls.find(file.old_uri, follow=False), ls.find(file.new_uri, follow=False)
        if old and new:
            ls.own_renames.discard((old[1], new[1]))
            old[0].poll_soon()

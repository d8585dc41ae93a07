"""This module answers the requests that change nothing: completion, hover, navigation and symbols."""

from collections.abc import Iterable

from lsprotocol import types

from agent_notes.ide import completion, declarations, directory, navigation, snippets, sources
from agent_notes.ide.completion import ItemKind
from agent_notes.ide.navigation import Location
from agent_notes.lsp.requests import Target, find_markdown, find_source
from agent_notes.lsp.server import NotesServer
from agent_notes.lsp.slices import run_in_slices
from agent_notes.markdown import escaping
from agent_notes.markdown.text import Span

_MAX_SYMBOLS = 200
_KEEP_A_MENU_OPEN = (" ", "_", ".", "-")
"""An editor closes its menu at these characters, though a link or name goes on. In prose they open none."""
_NAMES_SECONDS = 3
"""How long the first completion in a code span waits for the code to be read."""
_ITEM_KINDS = {
    ItemKind.FILE: types.CompletionItemKind.File,
    ItemKind.HEADING: types.CompletionItemKind.Reference,
    ItemKind.TEXT: types.CompletionItemKind.Text,
    ItemKind.NAME: types.CompletionItemKind.Variable,
    ItemKind.SNIPPET: types.CompletionItemKind.Snippet,
}


def register(server: NotesServer) -> None:
    triggers = types.CompletionOptions(trigger_characters=["(", "#", "/", "`", *_KEEP_A_MENU_OPEN])
    server.feature(types.TEXT_DOCUMENT_COMPLETION, triggers)(complete)
    server.feature(types.TEXT_DOCUMENT_HOVER)(hover)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(definition)
    server.feature(types.TEXT_DOCUMENT_REFERENCES)(references)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_LINK)(document_links)
    server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)(document_symbols)
    server.feature(types.WORKSPACE_SYMBOL)(workspace_symbols)


async def complete(ls: NotesServer, params: types.CompletionParams) -> types.CompletionList | None:
    if not (at := find_markdown(ls, params.text_document.uri)):
        return None
    cursor, code = at.mapper.span(params.position).start, at.project.code
    if code.names is None and completion.in_code_span(at.snapshot, at.document, *cursor) is not None:
        await code.wait_for_answer("names", _NAMES_SECONDS)
    context = params.context
    is_invoked = not context or context.trigger_kind == types.CompletionTriggerKind.Invoked
    found = completion.complete(at.snapshot, at.path, *cursor, code.names or {}, is_invoked=is_invoked)
    if context and context.trigger_character in _KEEP_A_MENU_OPEN:
        found = [item for item in found if item.kind not in (ItemKind.TEXT, ItemKind.SNIPPET)]
    capability = ls.client_capabilities.text_document and ls.client_capabilities.text_document.completion
    item_capability = capability and capability.completion_item
    has_snippets = bool(item_capability and item_capability.snippet_support)
    items = [_convert_item(at, item, rank, has_snippets) for rank, item in enumerate(found)]
    # Always incomplete, so that the editor asks again at each letter instead of filtering by prefix.
    return types.CompletionList(is_incomplete=bool(items), items=items)


def _convert_item(at: Target, item: completion.Item, rank: int, has_snippets: bool) -> types.CompletionItem:
    is_snippet, text = item.kind is ItemKind.SNIPPET, item.edit.text
    if is_snippet and not has_snippets:
        is_snippet, text = False, snippets.to_plain_text(text)
    return types.CompletionItem(
        label=item.label,
        kind=_ITEM_KINDS[item.kind],
        detail=item.detail,
        sort_text=f"{rank:03}",
        filter_text=item.typed or None,
        insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        text_edit=types.TextEdit(range=at.mapper.range(item.edit.span), new_text=text),
    )


async def hover(ls: NotesServer, params: types.HoverParams) -> types.Hover | None:
    """Describe the page behind a link, the code behind a quoted name, or a note that code cites."""
    paragraphs, code = list[str](), list[str]()
    place = None
    if at := find_markdown(ls, params.text_document.uri):
        cursor = at.mapper.span(params.position)
        if link := navigation.link_at(at.document, cursor):
            if place := navigation.destination(at.snapshot, at.path, link):
                paragraphs = navigation.hover(at.snapshot, place.path, link.fragment)
        elif ls.client.wants_sources and (
            found := await run_in_slices(declarations.find(at.snapshot, at.document, cursor))
        ):
            place = found[0]
            paragraphs, code = declarations.hover(at.snapshot, found)
    elif at := find_source(ls, params.text_document.uri):
        place = sources.cited_at(at.snapshot, at.path, at.mapper.span(params.position))
        paragraphs = navigation.hover(at.snapshot, place.path) if place else []
    if not paragraphs or not place:
        return None
    capability = ls.client_capabilities.text_document and ls.client_capabilities.text_document.hover
    formats = capability.content_format if capability else None
    if formats and types.MarkupKind.Markdown not in formats:
        text = "\n\n".join(part for part in ("\n".join(code), *paragraphs) if part)
        return types.Hover(contents=types.MarkupContent(kind=types.MarkupKind.PlainText, value=text))
    title, *rest = map(escaping.literal, paragraphs)
    language = place.path.rpartition(".")[2]
    opening = [escaping.fenced_block(code, language), title] if code else [f"**{title}**"]
    text = "\n\n".join([*opening, *rest])
    return types.Hover(contents=types.MarkupContent(kind=types.MarkupKind.Markdown, value=text))


async def definition(
    ls: NotesServer, params: types.DefinitionParams
) -> types.Location | list[types.Location] | None:
    """Return the target of a link, the code behind a quoted name, or a note that code cites."""
    found: Iterable[Location | None] = ()
    if at := find_markdown(ls, params.text_document.uri):
        cursor = at.mapper.span(params.position)
        if link := navigation.link_at(at.document, cursor):
            found = [navigation.destination(at.snapshot, at.path, link)]
        elif ls.client.wants_sources:
            found = await run_in_slices(declarations.find(at.snapshot, at.document, cursor))
    elif at := find_source(ls, params.text_document.uri):
        found = [sources.cited_at(at.snapshot, at.path, at.mapper.span(params.position))]
    places = [at.project.to_location(at.snapshot, *place) for place in found if at and place]
    if not places:
        return None
    return places[0] if len(places) == 1 else places


def references(ls: NotesServer, params: types.ReferenceParams) -> list[types.Location] | None:
    if not (at := find_markdown(ls, params.text_document.uri)):
        return None
    cursor, with_heading = at.mapper.span(params.position), params.context.include_declaration
    found = navigation.references(at.snapshot, at.document, cursor, with_heading=with_heading)
    return [at.project.to_location(at.snapshot, *location) for location in found]


def document_links(ls: NotesServer, params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
    if not (at := find_markdown(ls, params.text_document.uri)):
        return None
    links = []
    for link in at.document.facts.links:
        if (place := navigation.destination(at.snapshot, at.path, link)) and link.written:
            target = at.project.uri(place.path) + (f"#L{place.span.line + 1}" if place.span.line else "")
            links.append(types.DocumentLink(range=at.mapper.range(link.span), target=target))
    return links


def document_symbols(
    ls: NotesServer, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation] | None:
    if not (at := find_markdown(ls, params.text_document.uri)):
        return None
    capability = ls.client_capabilities.text_document and ls.client_capabilities.text_document.document_symbol
    if capability and capability.hierarchical_document_symbol_support:
        return _nest_headings(at)
    return [
        types.SymbolInformation(
            name=heading.text,
            kind=types.SymbolKind.String,
            location=types.Location(uri=params.text_document.uri, range=at.mapper.range(heading.span)),
        )
        for heading in at.document.facts.headings
        if heading.text.strip()
    ]


def _nest_headings(at: Target) -> list[types.DocumentSymbol]:
    top: list[types.DocumentSymbol] = []
    trail = [(0, top)]
    for heading in at.document.facts.headings:
        if heading.text.strip() and not heading.nested:
            while trail[-1][0] >= heading.level:
                trail.pop()
            children: list[types.DocumentSymbol] = []
            end = at.document.line_span(at.document.section_end(heading) - 1).end
            symbol = types.DocumentSymbol(
                name=heading.text,
                kind=types.SymbolKind.String,
                range=at.mapper.range(Span(heading.line, 0, *end)),
                selection_range=at.mapper.range(heading.span),
                children=children,
            )
            trail[-1][1].append(symbol)
            trail.append((heading.level, children))
    return top


def workspace_symbols(ls: NotesServer, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    """Return the pages, notes among them, whose title or path matches the query, in every project."""
    start = types.Range(start=types.Position(line=0, character=0), end=types.Position(line=0, character=0))
    return [
        types.SymbolInformation(
            name=edition.title,
            kind=types.SymbolKind.File,
            location=types.Location(uri=project.uri(edition.path), range=start),
            container_name=page.lifecycle_and_class or None,
        )
        for project in ls.projects.values()
        if (snapshot := project.snapshot())
        for page in directory.find_pages(snapshot, params.query)[:_MAX_SYMBOLS]
        for edition in page.editions.values()
    ]

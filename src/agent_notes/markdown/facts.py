"""Facts are what the parser learns from one text. They depend on nothing else, so are cached by content."""

from enum import IntEnum

from msgspec import Struct

from agent_notes.markdown.text import Edit, Span

MAX_NESTING = 100
"""The most blocks that may be open at one place. A quote counts as one, and a list item as two."""


class LinkKind(IntEnum):
    INLINE = 0
    IMAGE = 1
    DEFINITION = 2
    HTML = 3


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A destination that may name something in the repository: one with no scheme or host."""

    kind: LinkKind
    span: Span
    """The span of the destination, without any angle brackets or quotes."""
    written: str
    path: str
    """The decoded path, without the query. It is empty for a link within the page."""
    fragment: str
    enclosed: bool
    """Whether angle brackets or quotes surround the destination, so that it may hold spaces."""


class Heading(Struct, frozen=True, array_like=True, gc=False):
    level: int
    title: str
    """The title as it is written, with its inline markup."""
    text: str
    """The title as a reader sees it. Words in angle brackets, as in `Result<T>`, are kept."""
    slug: str
    span: Span
    """The span of the title."""
    end_line: int
    """The line after the heading, which is past the underline if it has one."""
    nested: bool
    """Whether the heading stands inside a quote, list or footnote."""
    without_brackets: str | None = None
    """The text without its words in angle brackets, or None if it has no such words."""

    @property
    def bare_text(self) -> str:
        """Return the text as GitHub has it, from which fragments and the keys of sections are made."""
        return self.text if self.without_brackets is None else self.without_brackets

    @property
    def line(self) -> int:
        return self.span.line

    @property
    def underlined(self) -> bool:
        return self.end_line > self.span.end_line + 1


class Wrapped(Struct, frozen=True, array_like=True, gc=False):
    """A paragraph with soft line breaks."""

    span: Span
    """The span of the paragraph's first line."""
    joins: tuple[Edit, ...]
    """The edits that join the lines, one for each soft break."""
    joinable: bool
    """This is False where joining would change the page, or where the lines are not plainly prose."""


class Facts(Struct, frozen=True, array_like=True, gc=False):
    links: tuple[Link, ...] = ()
    headings: tuple[Heading, ...] = ()
    anchors: tuple[str, ...] = ()
    """Fragments that are valid besides the headings' slugs."""
    html_slugs: tuple[str, ...] = ()
    """The fragment of each heading that is written in HTML. They are among the `anchors`."""
    wrapped: tuple[Wrapped, ...] = ()
    code: tuple[tuple[int, int], ...] = ()
    """The half-open line range of each code block."""
    blocks: tuple[int, ...] = ()
    """The first line of each top-level block."""
    body_line: int = 0
    """The line after the front matter."""
    has_conflict_markers: bool = False
    """Whether any text looks like a conflict marker, so that a cached file need not be searched."""
    too_deep_at: int | None = None
    """A line that is nested past `MAX_NESTING`, where the parser gave up."""

"""A `Format` is all that the runner of rules knows about a format."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Group


class Format(NamedTuple):
    """A format names its files and rules through functions, so that a run imports only those it needs."""

    name: str
    is_in_use: Callable[[Snapshot], bool]
    files: Callable[[Snapshot], Collection[str]]
    """This lists the files that the rules about one file run on."""
    rules: Callable[[], Sequence[Group]]
    home: Callable[[Snapshot], str] | None = None
    """This names the format's folder, which is checked even if git ignores it as a whole."""
    lays_out_lines: bool = False
    """Whether the line breaks in its files belong to the format, and so are not wrapping."""
    hints: Callable[[], Sequence[Group]] = tuple
    """This gives the rules that only an editor runs, unless the settings raise them."""

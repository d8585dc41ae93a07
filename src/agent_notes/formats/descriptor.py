"""What the rest of the engine knows of a format."""

from collections.abc import Callable, Collection, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, NamedTuple

from agent_notes.files.snapshot import Snapshot
from agent_notes.lint.rules import Group

if TYPE_CHECKING:
    from agent_notes.formats.operation import Operation

Operations = Sequence[type["Operation[Any]"]]


class Format(NamedTuple):
    """Rules and operations are given by functions, so that a run imports only those that it needs."""

    name: str
    is_in_use: Callable[[Snapshot], bool]
    files: Callable[[Snapshot], Collection[str]]
    """Those that the rules about one file run on."""
    rules: Callable[[], Sequence[Group]]
    operations: Callable[[], Operations]
    home: Callable[[Snapshot], str] | None = None
    """Its folder, in which all is checked even if git ignores it as a whole."""
    lays_out_lines: bool = False
    """Whether the line breaks in its files are its own, and not wrapping."""
    hints: Callable[[], Sequence[Group]] = tuple
    """Rules that only an editor runs, unless the settings raise them."""


def declared_in(module: ModuleType) -> Operations:
    """The module's own classes that have an operation's `name`, in order."""
    classes = (value for value in vars(module).values() if isinstance(value, type))
    return [found for found in classes if found.__module__ == module.__name__ and _is_declared(found)]


def _is_declared(found: type) -> bool:
    return hasattr(found, "withheld") and "name" in vars(found)

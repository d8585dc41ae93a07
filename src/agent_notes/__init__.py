"""Check and move Agent Notes. `__init__.pyi` lists the public API, and docs/api.md describes it."""

import lazy_loader

from agent_notes.base.version import VERSION

__version__ = VERSION

# A module is loaded on first use of one of its names. To load them all would add 70 ms to each command.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

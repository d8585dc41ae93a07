"""This module finds a program by its name, so that nothing that came with a clone can stand in for it."""

import os
from functools import cache

from agent_notes.base import paths


@cache
def find(name: str, top: str, search_path: str) -> str | None:
    """Return a program's whole path. By its name alone, Windows would look in the working directory first.

    A folder of the repository at `top`, such as an active `.venv`, is tried last. It is not ruled out, since
    the repository may be the user's home.
    """
    suffixes = (".exe", ".cmd", ".bat") if os.name == "nt" and not os.path.splitext(name)[1] else ("",)
    folders = (folder.strip('"') for folder in search_path.split(os.pathsep))
    files = (
        os.path.join(folder, name + suffix)
        for folder in folders
        if os.path.isabs(folder)
        for suffix in suffixes
    )
    found = [file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)]
    outside = (file for file in found if paths.leaves_root(paths.from_root(top, file)))
    return next(outside, found[0] if found else None)

"""This module makes sure that each write lands below a project's or site's folder, and never in `.git`."""

import os
import re

from agent_notes.base import paths
from agent_notes.base.errors import Refused
from agent_notes.files.checkout import Checkout

# Windows drops final dots and spaces, and knows a short name and streams. macOS skips some invisible letters.
_GIT_FOLDER = r"(?is)(?:\.git|git~\d+)[. ]*(?::.*)?"
_SKIPPED_BY_MACOS = "[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]"
_NOT_ON_WINDOWS = r'(?is).*[<>:"\\|?*\x00-\x1f].*|.*[. ]|(?:con|prn|aux|nul|com[1-9]|lpt[1-9]) *(?:\..*)?'


def enters_git(path: str) -> bool:
    """Return whether any part of `path` is `.git`, in a spelling that some file system takes for it."""
    return any(re.fullmatch(_GIT_FOLDER, re.sub(_SKIPPED_BY_MACOS, "", name)) for name in path.split("/"))


def check_spelling(path: str) -> None:
    """Refuse a path from the root unless each of its parts is a plain name that this system can keep."""
    names = path.split("/")
    if "\0" in path or any(name in ("", ".", "..") for name in names):
        raise Refused(f"{path or 'the root'} is not inside the project")
    if enters_git(path):
        raise Refused(f"{path} is git's own; it is left alone")
    if os.sep == "\\" and any(re.fullmatch(_NOT_ON_WINDOWS, name) for name in names):
        raise Refused(f"{path} is not a name that Windows allows; choose another")


def checked_write_path(root: str, path: str) -> str:
    """Return the whole path at which to write, rename or delete, or refuse.

    Call this just before the write, since an earlier one may have put a symlink on the way. The last part
    may be a symlink, which is then replaced or removed, and never followed.
    """
    check_spelling(path)
    full = os.path.join(root, *path.split("/"))
    folder = os.path.dirname(full)
    if os.path.normcase(paths.real(folder)) != os.path.normcase(folder):
        raise Refused(f"{path} is behind a symlink, through which nothing is written")
    return full


def resolve_named_folder(checkout: Checkout, given: str) -> str:
    """Return the real path of a folder that the user named, which may be anywhere but in `.git`.

    The user's own symlinks are followed. One that came with the repository may not lead out of it.
    """
    top, folder = checkout.top, paths.real(given)
    if enters_git(folder.replace(os.sep, "/")):
        raise Refused(f"{given} is git's own; name another folder")
    if paths.leaves_root(paths.from_root(top.root, folder)):
        for link in filter(os.path.islink, paths.ancestors(given)):
            if paths.from_root(top.root, link) in top.tracked:
                target = paths.real(link)
                raise Refused(f"{link} is a committed symlink that leads to {target}; name that instead")
    return folder

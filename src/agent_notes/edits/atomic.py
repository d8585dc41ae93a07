"""Single writes that are whole or not at all."""

import contextlib
import os
import stat
import time
from collections.abc import Callable

PARTIAL = ".an-partial"

_IN_USE = (5, 32, 33)
"""Windows's codes for a file that an editor, an indexer or a virus scanner has open."""
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def patiently(action: Callable[..., None], *paths: str) -> None:
    """On Windows a file that another process has open cannot be replaced, moved or deleted, for a moment."""
    for wait in _WAITS:
        try:
            return action(*paths)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(wait)
    return action(*paths)


def replace(full: str, content: bytes, *, executable: bool = False) -> None:
    """Readers see the old file or the new one, never a part. The mode and owner are kept."""
    partial = os.path.join(os.path.dirname(full), PARTIAL)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(partial)
    try:
        with open(
            partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o777 if executable else 0o666)
        ) as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = os.stat(full)
                os.chmod(partial, stat.S_IMODE(old.st_mode))
                if hasattr(os, "chown"):
                    os.chown(partial, old.st_uid, old.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        patiently(os.replace, partial, full)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        error.filename, error.filename2 = full, None  # Users know nothing of the partial file.
        raise


def sync_folder(folder: str) -> None:
    # Windows and some network file systems cannot sync a folder, and a moved one is gone.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

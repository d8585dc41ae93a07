"""This module writes single files so that each write happens wholly or not at all."""

import contextlib
import os
import stat
import time
from collections.abc import Callable

PARTIAL = ".an-partial"

_IN_USE_ERRORS = (5, 32, 33)
"""Windows's codes for a file that an editor, an indexer or a virus scanner has open."""
_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def retry_while_in_use(action: Callable[..., None], *paths: str) -> None:
    """Call `action(*paths)`, and retry for a moment while Windows says that another process has the file."""
    for wait in _RETRY_SECONDS:
        try:
            return action(*paths)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE_ERRORS:
                raise
        time.sleep(wait)
    return action(*paths)


def replace(full_path: str, content: bytes, *, executable: bool = False) -> None:
    """Write a file so that readers see the old content or the new, never a part. Keep its mode and owner."""
    partial = os.path.join(os.path.dirname(full_path), PARTIAL)
    with contextlib.suppress(FileNotFoundError):
        os.unlink(partial)
    mode = 0o777 if executable else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                old = os.stat(full_path)
                os.chmod(partial, stat.S_IMODE(old.st_mode))
                if hasattr(os, "chown"):
                    os.chown(partial, old.st_uid, old.st_gid)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        retry_while_in_use(os.replace, partial, full_path)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.unlink(partial)
        error.filename, error.filename2 = full_path, None  # Users know nothing of the partial file.
        raise


def sync_folder(folder: str) -> None:
    """Flush a folder's entries to the disk. Windows, some network disks and a moved folder are skipped."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

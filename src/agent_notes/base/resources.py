"""The templates and skills that ship with the package."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def folder(name: str) -> str:
    """A wheel carries these folders inside the package. A checkout has them at its top."""
    packaged = os.path.join(_PACKAGE, name)
    return packaged if os.path.isdir(packaged) else os.path.normpath(os.path.join(_PACKAGE, "..", "..", name))


def template(name: str) -> str:
    with open(os.path.join(folder("templates"), name), encoding="utf-8") as file:
        return file.read()

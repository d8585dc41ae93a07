"""The templates and skills that ship with the package."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def folder(name: str) -> str:
    """Return the path of a shipped folder, which is inside the package in a wheel and at a checkout's top."""
    packaged = os.path.join(_PACKAGE, name)
    return packaged if os.path.isdir(packaged) else os.path.normpath(os.path.join(_PACKAGE, "..", "..", name))


def template(name: str) -> str:
    """Return the text of a file in the shipped `templates` folder."""
    with open(os.path.join(folder("templates"), name), encoding="utf-8") as file:
        return file.read()

"""This module keeps the list of amendments: the times that a sealed file was changed on purpose."""

import json

import msgspec
from msgspec import Struct, field

from agent_notes.base.errors import BadFile, Conflicted
from agent_notes.config.dialect import Dialect
from agent_notes.documents.seals import conflict_error, load_json
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import decode_or_raise, encode_like


class Amendment(Struct, frozen=True):
    file: str
    """The sealed file's path, from the archive folder."""
    old: str = field(name="from")
    new: str = field(name="to")
    date: str
    reason: str


def path(dialect: Dialect) -> str:
    """Return the list's path. It is outside the archive, so that other tools see no unsealed file there."""
    return f"{dialect.folder}/an-archive-amendments.json"


def parse(dialect: Dialect, data: bytes | None) -> list[Amendment]:
    if data is None:
        return []
    file = path(dialect)
    try:
        return msgspec.convert(load_json(file, decode_or_raise(file, data)), list[Amendment])
    except msgspec.ValidationError as error:
        raise BadFile(file, f"is not a list of amendments ({error}); restore it from git") from None


def read(snapshot: Snapshot) -> list[Amendment]:
    try:
        return parse(snapshot.dialect, snapshot.read_control_file(path(snapshot.dialect)))
    except Conflicted as error:
        raise conflict_error(error.path, error.line) from None


def serialize(amendments: list[Amendment], model: bytes) -> bytes:
    """Return the amendments as JSON, with the line endings and BOM of the file `model`."""
    text = json.dumps(msgspec.to_builtins(amendments), indent=2, ensure_ascii=False)
    return encode_like(f"{text}\n", model)


def justify_change(amendments: list[Amendment], file: str, old: str, new: str) -> bool:
    """Return whether a chain of amendments, each with a reason, takes `file`'s seal from `old` to `new`."""
    reached = {old}
    for amendment in amendments:
        if amendment.file == file and amendment.old in reached and amendment.reason.strip():
            reached.add(amendment.new)
    return new in reached

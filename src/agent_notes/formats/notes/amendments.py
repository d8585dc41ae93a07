"""The record of each time that a sealed file was changed on purpose."""

import json

import msgspec
from msgspec import Struct, field

from agent_notes.base.errors import BadFile, Conflicted
from agent_notes.config.dialect import Dialect
from agent_notes.documents.seals import conflicted, load_json
from agent_notes.files.snapshot import Snapshot
from agent_notes.markdown.text import encode_like, text_of


class Amendment(Struct, frozen=True):
    file: str
    """From the archive folder."""
    old: str = field(name="from")
    new: str = field(name="to")
    date: str
    reason: str


def path(dialect: Dialect) -> str:
    # Beside the archive, not in it, so that other tools see no unsealed file there.
    return f"{dialect.folder}/an-archive-amendments.json"


def parse(dialect: Dialect, data: bytes | None) -> list[Amendment]:
    try:
        return (
            []
            if data is None
            else msgspec.convert(load_json(path(dialect), text_of(path(dialect), data)), list[Amendment])
        )
    except (msgspec.ValidationError, UnicodeDecodeError) as error:
        raise BadFile(path(dialect), f"is not a list of amendments ({error}); restore it from git") from None


def read(snapshot: Snapshot) -> list[Amendment]:
    try:
        return parse(snapshot.dialect, snapshot.steering_file(path(snapshot.dialect)))
    except Conflicted as error:
        raise conflicted(error.path, error.line) from None


def adding(snapshot: Snapshot, amendment: Amendment) -> bytes:
    return written([*read(snapshot), amendment], snapshot.data(path(snapshot.dialect)) or b"")


def written(amendments: list[Amendment], model: bytes) -> bytes:
    return encode_like(
        json.dumps(msgspec.to_builtins(amendments), indent=2, ensure_ascii=False) + "\n", model
    )


def lead(amendments: list[Amendment], file: str, old: str, new: str) -> bool:
    """Whether the amendments, each with a reason, take the seal of `file` from `old` to `new`."""
    reached = {old}
    for amendment in amendments:
        if amendment.file == file and amendment.old in reached and amendment.reason.strip():
            reached.add(amendment.new)
    return new in reached

"""This module reads and writes the archive's manifest of seals, in each shape that is found in the wild."""

import hashlib
import json
import re
from enum import Enum, auto
from typing import Any, NamedTuple

from agent_notes.base import paths
from agent_notes.base.errors import BadFile, Conflicted
from agent_notes.base.patterns import lazy_regex
from agent_notes.base.spelling import command
from agent_notes.config.dialect import Dialect
from agent_notes.documents import packages
from agent_notes.files.document import line_ending_variants
from agent_notes.files.snapshot import Snapshot, per_snapshot
from agent_notes.markdown.text import decode, decode_or_raise, encode_like

INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "README.md")

_HEX = lazy_regex(r"(?:sha256:)?([0-9a-fA-F]{64})")
_SUM_LINE = lazy_regex(r"([0-9a-fA-F]{64}) [ *](.+)")
_RESTORE = "restore it from git"


class Shape(Enum):
    FLAT = auto()
    """`{"<class>/<file>": "<hex>"}`"""
    FILES = auto()
    """`{"files": {"<class>/<file>": "sha256:<hex>"}}`, where keys and values vary by kit"""
    SUMS = auto()
    """The lines of `sha256sum`"""


class Manifest(NamedTuple):
    path: str
    data: bytes
    shape: Shape
    base: str
    """The folder that the manifest's keys start from."""
    digests: dict[str, str]
    """The SHA-256 of each sealed file, by its path from the root."""

    def with_digests(self, digests: dict[str, str]) -> bytes:
        """Return the bytes of this manifest with `digests` added or replaced, and all else as it was."""
        entries = {path.removeprefix(f"{self.base}/"): digest for path, digest in sorted(digests.items())}
        text = decode(self.data)
        if self.shape is Shape.SUMS:
            return encode_like(_with_sums(text, entries), self.data)
        empty = {"version": 1, "files": {}} if self.shape is Shape.FILES else {}
        whole: Any = json.loads(text) if text else empty
        files = whole["files"] if self.shape is Shape.FILES else whole
        model = next(iter(files.values()), "sha256:" if self.shape is Shape.FILES else "")
        sort_key = _sort_order(list(files)) if self.shape is Shape.FILES else None
        for key, digest in entries.items():
            old = files.get(key)
            if isinstance(model, dict):
                files[key] = (old if isinstance(old, dict) else {}) | {"sha256": digest}
            else:
                files[key] = f"sha256:{digest}" if model.startswith("sha256:") else digest
        if sort_key:
            whole["files"] = {key: files[key] for key in sorted(files, key=sort_key)}
        indent = re.search(r"\n([ \t]+)\S", text)
        written = json.dumps(whole, indent=indent[1] if indent else 2, ensure_ascii="\\u" in text)
        return encode_like(f"{written}\n", self.data)


def conflict_error(path: str, line: int) -> Conflicted:
    remedy = f"run {command('seal')}, which resolves it as the union of both sides"
    return Conflicted(path, f"holds an unresolved merge conflict; {remedy}", line)


def _sort_order(keys: list[str]) -> Any:
    """Return the key function by which `keys` are already sorted, or None if they are not sorted."""
    return next((order for order in (paths.locale_order, str) if keys == sorted(keys, key=order)), None)


def _with_sums(text: str, entries: dict[str, str]) -> str:
    """Return the text of a `sha256sum` file with the digests of `entries` replaced or appended."""
    lines, new = text.removesuffix("\n").split("\n") if text else [], dict(entries)
    for number, line in enumerate(lines):
        if (found := _SUM_LINE.fullmatch(line.strip())) and found[2] in new:
            lines[number] = line.replace(found[1], new.pop(found[2]))
    return "".join(f"{line}\n" for line in [*lines, *(f"{digest}  {key}" for key, digest in new.items())])


def manifest_paths(dialect: Dialect) -> tuple[str, ...]:
    """Return each path at which the archive's manifest of seals may be kept."""
    return (
        f"{dialect.archive}/manifest.json",
        f"{dialect.archive}/manifest.sha256",
        f"{dialect.folder}/an-archive-manifest.json",
    )


def empty_manifest(dialect: Dialect) -> Manifest:
    index = [paths.name(path) for path in manifest_paths(dialect)].index(dialect.manifest)
    shape = (Shape.FILES, Shape.SUMS, Shape.FLAT)[index]
    base = "" if shape is Shape.SUMS else dialect.archive
    return Manifest(manifest_paths(dialect)[index], b"", shape, base, {})


def parse(dialect: Dialect, path: str, data: bytes) -> Manifest:
    """Return the manifest that the file `path` holds as `data`, or raise `BadFile` if it is malformed."""
    text = decode_or_raise(path, data)
    if path.endswith(".sha256"):
        shape, base, entries = Shape.SUMS, "", _parse_sha256sum_entries(path, text)
    else:
        shape, entries = _parse_json_entries(path, text)
        whole_keys = any(key.startswith(f"{paths.name(dialect.archive)}/") for key in entries)
        base = dialect.folder if whole_keys else dialect.archive
    digests = {}
    for key, digest in entries.items():
        file = paths.resolve(base, key)
        if not file.startswith(f"{dialect.archive}/"):
            cause = f"seals `{key}`, which is outside the archive; {_RESTORE}"
            raise BadFile(path, cause, line_of(text, key))
        digests[file] = digest.lower()
    return Manifest(path, data, shape, base, digests)


def _parse_sha256sum_entries(path: str, text: str) -> dict[str, str]:
    entries: dict[str, str] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        found = _SUM_LINE.fullmatch(line)
        if line and (not found or found[2] in entries):
            raise BadFile(path, f"has a line that is not a new `<sha256>  <path>`; {_RESTORE}", number)
        if found:
            entries[found[2]] = found[1]
    return entries


def _parse_json_entries(path: str, text: str) -> tuple[Shape, dict[str, str]]:
    whole = load_json(path, text)
    if not isinstance(whole, dict):
        raise BadFile(path, f"is not a JSON object of files and their hashes; {_RESTORE}")
    shape = Shape.FILES if isinstance(whole.get("files"), dict) else Shape.FLAT
    entries = {}
    for key, value in (whole["files"] if shape is Shape.FILES else whole).items():
        found = _HEX.fullmatch(str(value.get("sha256") if isinstance(value, dict) else value))
        if not found or not isinstance(value, str | dict):
            raise BadFile(path, f"has no SHA-256 hash for `{key}`; {_RESTORE}", line_of(text, f'"{key}"'))
        entries[key] = found[1]
    return shape, entries


def load_json(path: str, text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise BadFile(path, f"is not valid JSON ({error.msg}); {_RESTORE}", error.lineno) from None
    except (ValueError, RecursionError):
        raise BadFile(path, f"holds JSON that is too deep or too long; {_RESTORE}") from None


def line_of(text: str, needle: str) -> int:
    """Return the number, from 1, of the first line that holds `needle`, or 1 if none does."""
    return text.count("\n", 0, max(0, text.find(needle))) + 1


class Seals(NamedTuple):
    manifests: list[Manifest]
    broken: list[BadFile]
    digests: dict[str, str]


@per_snapshot
def seals(snapshot: Snapshot) -> Seals:
    """Return the archive's manifests, the errors of those that cannot be read, and all their digests."""
    result = Seals([], [], {})
    for path in manifest_paths(snapshot.dialect):
        try:
            if (data := snapshot.read_control_file(path)) is not None:
                result.manifests.append(parse(snapshot.dialect, path, data))
                result.digests.update(result.manifests[-1].digests)
        except Conflicted as error:
            result.broken.append(conflict_error(path, error.line))
        except BadFile as error:
            result.broken.append(error)
    return result


def is_bookkeeping(dialect: Dialect, path: str) -> bool:
    """Return whether `path` is one of the archive's files that are never sealed."""
    folder, name = paths.parent(path), paths.name(path)
    at_top = folder == dialect.archive and name.partition(".")[0] + ".md" in INSTRUCTION_FILES
    return at_top or name == ".gitkeep" or path in manifest_paths(dialect)


def is_sealed(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file is sealed. While a manifest cannot be read, all that it might hold counts."""
    if package := packages.owner(snapshot, path):
        return _is_sealed_in_package(snapshot, package, path.removeprefix(f"{package}/"))
    if not paths.within(path, snapshot.dialect.archive):
        return False
    found = seals(snapshot)
    return path in found.digests or bool(found.broken and not is_bookkeeping(snapshot.dialect, path))


def _is_sealed_in_package(snapshot: Snapshot, package: str, path: str) -> bool:
    """Return whether a package has sealed its file `path`, which a change at the top may reach."""
    try:
        return is_sealed(packages.open_package(snapshot, package), path)
    except BadFile:  # Its settings are broken, so only the usual archive is known.
        return paths.within(path, Dialect().archive)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of_file(snapshot: Snapshot, path: str) -> str:
    """Return the SHA-256 of a file on the disk, without holding the file in memory."""
    with open(snapshot.disk.absolute_path(snapshot.layout.real(path)), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def matches(data: bytes, sealed: str) -> bool:
    """Return whether `data` has the SHA-256 `sealed`, as it is or with CRLF turned into LF."""
    return any(digest(spelling) == sealed for spelling in line_ending_variants(data))

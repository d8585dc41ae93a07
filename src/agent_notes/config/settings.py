"""This module reads `.agents/an.toml`. The error for a mistake in it names the line, the key and the fix."""

import datetime
import re
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct, field

from agent_notes.base import paths
from agent_notes.base.errors import BadFile
from agent_notes.base.wording import one_of, suggest
from agent_notes.config import presets
from agent_notes.config.dialect import FILED_LIFECYCLES, Dialect, Lifecycle, Names
from agent_notes.config.records import Records
from agent_notes.markdown.text import decode, decode_or_raise, encode_like

PATH = ".agents/an.toml"
"""The path of the settings file, from the root."""

Level = Literal["off", "warning", "error"]
Table = TypeVar("Table", bound=Struct)

_EXPECTED = {
    str: 'text in quotes, such as "name"',
    bool: "true or false, without quotes",
    Names: 'a list of texts, such as ["one", "two"]',
    Names | None: 'a list of texts, such as ["one", "two"]',
    datetime.date | None: "a date, such as 2026-07-05",
}


class Refs(Struct, frozen=True):
    include: Names = ()


class Recall(Struct, frozen=True):
    semantic: bool = False
    model: str = ""


class Review(Struct, frozen=True, rename="kebab"):
    require_note: Names = ()


class Anchors(Struct, frozen=True):
    folder: str = "anchors"


class Settings(Struct, frozen=True):
    include: Names = ()
    exclude: Names = ()
    rules: dict[str, Level] = {}
    refs: Refs = Refs()
    recall: Recall = Recall()
    review: Review = Review()
    notes: Dialect = field(default_factory=Dialect)
    anchors: Anchors = Anchors()
    records: Records = Records()


def parse(data: bytes, read: Callable[[str], bytes | None]) -> Settings:
    """Parse and check the settings in `data`. `read` fetches any other file that they name, by path."""
    import tomllib  # It takes 3 ms to import, and many projects have no settings.

    try:
        reader = _SettingsReader(decode_or_raise(PATH, data))
        table = tomllib.loads(reader.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise reader.syntax_error(str(error)) from None

    notes = dict(reader.convert("notes", table.get("notes", {}), dict))
    preset = reader.convert("notes.preset", notes.pop("preset", presets.DEFAULT), Literal[presets.names()])
    extra = reader.convert("notes.extra-classes", notes.pop("extra-classes", ()), Names)
    dialect = reader.overlay("notes.", presets.load(preset).notes, notes, also=("preset", "extra-classes"))
    dialect = msgspec.structs.replace(dialect, folder=reader.parse_folder("notes.folder", dialect.folder))
    if dialect.classes_file:
        classes_file = reader.parse_folder("notes.classes-file", f"{dialect.folder}/{dialect.classes_file}")
        listed = decode_or_raise(classes_file, read(classes_file) or b"")
        extra += tuple(re.findall(r"^[ \t]*([a-z0-9][a-z0-9-]*)[ \t\r]*$", listed, re.MULTILINE))
    dialect = msgspec.structs.replace(dialect, classes=tuple(dict.fromkeys(dialect.classes + extra)))

    settings = reader.overlay("", Settings(notes=dialect), table | {"notes": {}})
    anchors = Anchors(reader.parse_folder("anchors.folder", settings.anchors.folder))
    globs = {
        "include": settings.include,
        "exclude": settings.exclude,
        "refs.include": settings.refs.include,
        "review.require-note": settings.review.require_note,
    }
    for key, patterns in globs.items():
        for pattern in patterns:
            if not paths.is_glob(pattern):
                raise reader.error(key, f"holds `{pattern}`; {paths.GLOB_ADVICE}")
    reader.check_names(dialect)
    return msgspec.structs.replace(settings, anchors=anchors, records=reader.check_records(settings.records))


def error_at_key(data: bytes, key: str, cause: str) -> BadFile:
    """Return the error to raise about the dotted `key` of the settings in `data`, with the key's line."""
    return _SettingsReader(decode(data)).error(key, cause)


class _SettingsReader:
    """This class converts and checks the values of the settings, and places each error in their `text`."""

    def __init__(self, text: str) -> None:
        self.text = text

    def error(self, key: str, cause: str) -> BadFile:
        """Return the error to raise about a dotted `key`, placed at the line on which the key stands."""
        at = 0
        for part in key.split("."):
            pattern = rf"""^(?![ \t]*#).*?(?<![\w-])({re.escape(part)})["']?[ \t]*[=.\]]"""
            if found := re.compile(pattern, re.MULTILINE).search(self.text, at):
                at = found.start()
        return BadFile(PATH, f"`{key}` {cause}", self.text.count("\n", 0, at) + 1)

    def syntax_error(self, message: str) -> BadFile:
        place = re.search(r"at line (\d+)", message)
        line = int(place[1]) if place else self.text.rstrip().count("\n") + 1
        written = self.text.split("\n")[line - 1].strip()
        if re.match(r"[\w-]+/[\w-]+\s*=", written):
            advice = "put a key that holds `/` in quotes"
        else:
            advice = 'write each setting as `key = "value"`, in straight quotes, with `/` in paths'
        return BadFile(PATH, f"is not valid TOML near `{written}`: {message}; {advice}", line)

    def overlay(self, prefix: str, base: Table, table: dict[str, Any], also: Iterable[str] = ()) -> Table:
        """Return `base` with the keys of `table` laid over it. Tables merge, and other values replace."""
        fields = {field.encode_name: field for field in msgspec.structs.fields(base)}
        changes: dict[str, Any] = {}
        for key, value in table.items():
            if key not in fields:
                advice = _advice_for_unknown_key(key, prefix, [*fields, *also])
                raise self.error(prefix + key, f"is not a setting; {advice}")
            name, kind, old = fields[key].name, fields[key].type, getattr(base, fields[key].name)
            if isinstance(old, Struct):
                changes[name] = self.overlay(f"{prefix}{key}.", old, self.convert(prefix + key, value, dict))
            elif isinstance(old, dict):
                changes[name] = old | self.convert_table(prefix + key, value, kind, old)
            else:
                changes[name] = self.convert(prefix + key, value, kind)
        return msgspec.structs.replace(base, **changes)

    def convert_table(self, key: str, table: object, kind: Any, old: dict[Any, Any]) -> dict[Any, Any]:
        """Return the entries of the table at `key`, converted to the dict type `kind`. `old` has defaults."""
        key_kind, value_kind = typing.get_args(kind)
        entries = {}
        for name, value in self.convert(key, table, dict).items():
            if key_kind is Lifecycle and name not in old:
                raise self.error(f"{key}.{name}", f"is not a setting; {suggest(name, old)}")
            entries[key_kind(name)] = self.convert(f"{key}.{name}", value, value_kind)
        return entries

    def convert(self, key: str, value: object, kind: Any) -> Any:
        """Return the `value` of `key` as the type `kind`, or raise an error that says what is expected."""
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError:
            if typing.get_origin(kind) is Literal:
                expected = one_of(f'"{choice}"' for choice in typing.get_args(kind))
            else:
                expected = _EXPECTED.get(kind, f"a table, headed `[{key}]`")
            raise self.error(key, f"must be {expected}") from None

    def parse_folder(self, key: str, folder: str) -> str:
        """Return `folder` as a normalised path from the root, or raise if it is not inside the project."""
        path = paths.resolve(".", folder.replace("\\", "/")) if folder[:1] not in "/\\" else ""
        if not path or paths.leaves_root(path) or re.match(r"[/~]|[A-Za-z]:|\.git(/|$)|.*\0", path, re.I):
            raise self.error(key, f"must be a folder inside the project, given from its root; not `{folder}`")
        return path

    def check_records(self, records: Records) -> Records:
        """Return the `[records]` table with its folders normalised, or raise if it holds a mistake."""
        if len(records.words.months) not in (0, 12):
            raise self.error("records.words.months", "must name all twelve months, in order")
        for kind in msgspec.structs.fields(records.words):
            if not all(re.search(r"[^\s_…-]", word) for word in getattr(records.words, kind.name)):
                raise self.error(f"records.words.{kind.encode_name}", "holds an empty word; remove it")
        if records.folders is None:
            return records
        folders = (
            "" if folder in (".", "./") else self.parse_folder("records.folders", folder)
            for folder in records.folders
        )
        return msgspec.structs.replace(records, folders=tuple(folders))

    def check_names(self, dialect: Dialect) -> None:
        """Raise if a folder or class of the dialect is no valid folder name, or one of its words is empty."""
        folders = {f"notes.folders.{key}": (name,) for key, name in dialect.folders.items()}
        for key, names in (folders | {"notes.classes": dialect.classes}).items():
            for name in names:
                if name.lower() in ("", ".", "..", ".git") or re.search(r"[/\\:\0]", name):
                    raise self.error(key, f"holds `{name}`, which is not the name of one folder")
        if len(set(dialect.folders.values())) < len(FILED_LIFECYCLES):
            raise self.error("notes.folders", "must give each lifecycle a folder of its own")
        words = {
            "notes.status-label": (dialect.status_label.strip(),),
            **{f"notes.statuses.{key}": names for key, names in dialect.statuses.items()},
            **{f"notes.headings.{key}": names for key, names in dialect.headings.items()},
            "notes.reason-separators": dialect.reason_separators,
        }
        for key, names in words.items():
            if not names or not all(names):
                raise self.error(key, "cannot be empty; remove it to use the default")


def _advice_for_unknown_key(key: str, prefix: str, keys: list[str]) -> str:
    """Return advice to move a key that is in the wrong table, or else a guess at the key that was meant."""
    if prefix and key in Settings.__struct_encode_fields__:
        return "move it above the first `[table]` line"
    is_notes_key = key in ("preset", "extra-classes", *Dialect.__struct_encode_fields__)
    if is_notes_key and prefix != "notes." and f"{key}s" not in keys:
        return "move it under `[notes]`"
    return suggest(key, keys)


def parse_table(data: bytes | None) -> dict[str, Any]:
    """Return the TOML table of valid settings, which holds only the keys that are written, not defaults."""
    import tomllib  # It takes 3 ms to import, and many projects have no settings.

    return tomllib.loads(decode_or_raise(PATH, data or b""))


def with_values(data: bytes | None, values: Mapping[str, Any], comment: str = "") -> bytes:
    """Return the settings in `data`, comments and all, plus each dotted key of `values` that they lack."""
    import tomlkit  # It takes 9 ms to import, and few commands write the settings.

    document = tomlkit.parse(decode(data or b""))
    for key, value in values.items():
        *tables, last = key.split(".")
        table: Any = document
        for name in tables:
            table = table.setdefault(name, tomlkit.table(is_super_table=name != tables[-1]))
        if last not in table:
            table[last] = tomlkit.item(value).comment(comment) if comment else value
    return encode_like(tomlkit.dumps(document), data or b"")

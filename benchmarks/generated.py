"""A clean tree of made-up notes. At scale 1 it has about the files, bytes and links of DeepSeek Harness."""

import itertools
import posixpath
import random
from pathlib import Path

from agent_notes.config.dialect import PROBLEM, Dialect, Lifecycle
from agent_notes.files.document import blob_id

_NOTES = {Lifecycle.PROPOSED: 26, Lifecycle.IMPLEMENTED: 680, Lifecycle.REJECTED: 10}
SOURCE_FILES = 5700
_SYLLABLES = (
    "ses",
    "sion",
    "ca",
    "che",
    "lo",
    "gi",
    "ta",
    "mor",
    "ven",
    "di",
    "plu",
    "re",
    "in",
    "dex",
    "ko",
)
_ENGLISH = [
    "".join(syllables) for size in (1, 2, 3) for syllables in itertools.product(_SYLLABLES, repeat=size)
]
_CHINESE = [chr(0x4E00 + n % 700) + chr(0x4E00 + n // 5) for n in range(len(_ENGLISH))]
_FREQUENCIES = list(itertools.accumulate(1 / rank for rank in range(1, len(_ENGLISH) + 1)))


def source_path(number: int) -> str:
    return f"src/{number // 1000}/{number // 10}/{number}.py"


def write(root: Path, scale: int) -> Path:
    chance, dialect = random.Random(0), Dialect()
    lifecycles = [lifecycle for lifecycle, count in _NOTES.items() for _ in range(count * scale)]
    notes = {
        f"{dialect.folder_of(lifecycle)}/{chance.choice(dialect.classes)}/2026-01-01-topic-{n}.md": lifecycle
        for n, lifecycle in enumerate(lifecycles)
    }
    paths = list(notes)

    def words(vocabulary: list[str], count: int) -> str:
        return " ".join(chance.choices(vocabulary, cum_weights=_FREQUENCIES, k=count))

    def paragraph(vocabulary: list[str], source: str) -> str:
        target = posixpath.relpath(chance.choice(paths), posixpath.dirname(source))
        lead, first, second = (words(vocabulary, count) for count in (3, 35, 35))
        number = chance.randrange(SOURCE_FILES * scale)
        quoted = chance.choice([f"name_{number}", source_path(number), *words(_ENGLISH, 4).split()])
        text = f"**{lead}.** {first} `{quoted}` {second}."
        return f"{text} [See]({target})." if chance.random() < 0.4 else text

    def note(path: str, vocabulary: list[str]) -> bytes:
        parts = [f"# Agent Note: {words(vocabulary, 5)}", dialect.status_line(notes[path], "it lost")]
        for name in (PROBLEM, *dialect.required[notes[path]]):
            # One note is long, for the server to edit.
            parts += [
                f"## {name}",
                *(paragraph(vocabulary, path) for _ in range(22 if path == paths[len(paths) // 2] else 5)),
            ]
        return "\n\n".join(parts).encode() + b"\n"

    def put(path: str, data: bytes) -> None:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)

    for path in paths:
        sides = {path: note(path, _ENGLISH), path.replace(".md", ".zh.md"): note(path, _CHINESE)}
        record = "".join(f"{posixpath.basename(side)}: {blob_id(data)}\n" for side, data in sides.items())
        for name, data in (sides | {path.replace(".md", ".i18n.yaml"): record.encode()}).items():
            put(name, data)
    for number in range(SOURCE_FILES * scale):
        put(source_path(number), f"# {words(_ENGLISH, 100)}\ndef name_{number}(): ...\n".encode())
    return root

"""What must hold of each of our parsers for any input. `tests/fuzz` feeds these, seeded or by atheris."""

import contextlib
import json

from agent_notes.base.errors import BadFile
from agent_notes.config import settings
from agent_notes.config.dialect import Dialect
from agent_notes.documents import pairs, seals
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.lanes import blocks
from agent_notes.markdown import front_matter, text
from agent_notes.markdown.parser import parse
from drivers import markdown, records
from drivers.checks import scratch


def _clean(data):
    return text.decode(data.decode(errors="ignore").encode())


def link_spans(data):
    source = _clean(data)
    lines = source.split("\n")
    for link in parse(source).links:
        span = link.span
        assert 0 <= span.column <= span.end_column <= len(lines[span.line]), link
        assert lines[span.line][span.column : span.end_column].replace("\0", "\ufffd") == link.written


def unwrapping(data):
    source = _clean(data)
    joins = [edit for it in parse(source).wrapped if it.joinable for edit in it.joins]
    assert markdown.rendered(text.apply(source.encode(), joins).decode()) == markdown.rendered(source)


def manifests(data):
    dialect = Dialect()
    added = {f"{dialect.archive}/feature/2026-03-01-new.md": "a" * 64}
    for path in seals.manifest_paths(dialect)[:2]:
        try:
            manifest = seals.parse(dialect, path, data)
        except BadFile:
            continue
        assert seals.parse(dialect, path, manifest.with_digests(added)).digests == manifest.digests | added


def sidecars(data):
    with scratch() as project:
        sides = {"a.md": b"# A\n\nText.\n", "a.zh.md": "# 甲\n\n文字。\n".encode()}
        snapshot = Snapshot.open(str(project.root), cache=False).after(sides | {"a.i18n.yaml": data})
        pair = pairs.read(snapshot, "a.md")
        if pair and (record := pairs.renew_record(snapshot, pair)):
            after = snapshot.after({"a.i18n.yaml": record})
            assert pairs.find_drift(after, pairs.read(after, "a.md")) == []


def settings_file(data):
    with contextlib.suppress(BadFile):
        dialect = settings.parse(data, lambda path: None).notes
        assert ".." not in dialect.archive.split("/")
        assert dialect.banned_as("Plan") in (None, *dialect.banned)


def front_matter_lines(data):
    source = f"---\n{_clean(data)}\n---\n"
    before = front_matter.read(source.split("\n"))
    edit = front_matter.edit_field(source.split("\n"), "status", "done")
    after = front_matter.read(text.apply(source.encode(), [edit]).decode().split("\n"))
    assert after["status"].text == "done"
    assert after.keys() == {"status", *before}


def lanes(data):
    source = data.decode(errors="ignore")
    pieces = blocks.parse(source)
    assert blocks.join(pieces) == source
    for block in (it for it in pieces if isinstance(it, blocks.Block)):
        [edited] = blocks.parse(block.with_text(blocks.END).serialize())
        assert (edited.text, edited.snapshot, edited.source) == (blocks.END, block.snapshot, block.source)


def decision_records(data):
    collection = records.collected({"1-a.md": _clean(data).replace("\0", ""), "2-b.md": records.BODY})
    record = collection.records["adr/1-a.md"]
    lines = [it.number for it in (record.reason, record.status and record.status.line) if it]
    lines += [it.line for it in record.claims] + [it.lines[-1] for it in record.options.lost]
    assert all(line < len(record.document.lines) for line in lines)
    assert (collection.lifecycle("adr/1-a.md") == "unknown") == (record.status_kind == "unknown")


_HASH = "0123456789abcdef"
SEEDS = {
    link_spans: ["".join(markdown.PIECES), "> - [a](b 'c')\n\n| [a](b) |\n|-|\n\n[a]:\n b\n<a href='b'>"],
    unwrapping: ["".join(markdown.PIECES), "> - a\n>   `b\n> c`\\\nd\n$$\ne\n$$\n[a\nb](c\n'd')"],
    manifests: [
        json.dumps({"feature/a.md": _HASH * 4}),
        json.dumps({"files": {"archived/a.md": {"sha256": _HASH * 4}}}, indent=2),
        f"{_HASH * 4}  .agents/notes/archived/a.md\n",
    ],
    sidecars: [f"# A\na.md: {'0' * 40}\n'a.zh.md': {'1' * 40}\n", f"/a:\n  en: {_HASH}\n  zh: {_HASH}\n"],
    settings_file: [
        'include = ["a/{b,c}/**"]\n[rules]\nwrap = "off"\n[notes]\nfolder = "a"\nbanned = ["Plan"]\n',
        'notes.preset = "ponygo"\n[notes.headings]\nPlan = ["A"]\n[notes.folders]\narchived = "b"\n',
    ],
    front_matter_lines: ["title: \"a\" # b\nstatus:\n  - c\nrefs: [d, 'e']\nf: >\n  g"],
    decision_records: [
        records.RECORDS[records.LUNR],
        "| Status | Date |\n|-|-|\n| Rejected | 4 May 2021 |\n\n"
        "Supersedes:\n- parts of [B](2-b.md)\n## Options\n### A (chosen)",
    ],
    lanes: [blocks.new_block("session-1", "ik-a", "b", quote, "m").serialize() for quote in (None, "c")],
}

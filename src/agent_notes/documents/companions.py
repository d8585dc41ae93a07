"""Companions are the files that travel with a Markdown file: its translations and its sidecars."""

from agent_notes.base import paths
from agent_notes.base.patterns import lazy_regex
from agent_notes.files.snapshot import Snapshot, per_layout

PAIR_RECORD = ".i18n.yaml"
SIDECARS = (PAIR_RECORD, ".sidecar.json")

_TAG = lazy_regex(r"[a-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*")


def language(snapshot: Snapshot, path: str) -> str | None:
    """Return the language tag of the translation at `path`, or None if the file is no translation.

    A tag that the dialect names always marks one. Any other counts only beside the main file, so that
    `use-node.js.md` is a document of its own.
    """
    stem, _, tag = path[: -len(".md")].rpartition(".")
    if "/" in tag or not paths.name(stem) or not paths.is_markdown(path):
        return None
    if tag in snapshot.dialect.translations or (_TAG.fullmatch(tag) and snapshot.layout.entry(f"{stem}.md")):
        return tag
    return None


def is_tagged_chinese(snapshot: Snapshot, path: str) -> bool:
    """Return whether a file's name says that it is in Chinese, as `x.zh.md` does."""
    return (language(snapshot, path) or "").startswith("zh")


def pair_record_path(main: str) -> str:
    return main.removesuffix(".md") + PAIR_RECORD


def main_file(snapshot: Snapshot, path: str) -> str:
    """Return the Markdown file that `path` accompanies, whether or not it exists, or else `path` itself."""
    for suffix in SIDECARS:
        if path.endswith(suffix):
            return f"{path.removesuffix(suffix)}.md"
    tag = language(snapshot, path)
    return f"{path.removesuffix(f'.{tag}.md')}.md" if tag else path


def translation_path(main: str, tag: str) -> str:
    return f"{main.removesuffix('.md')}.{tag}.md"


@per_layout
def _names_by_stem(snapshot: Snapshot, folder: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in snapshot.layout.listing(folder) or ():
        found.setdefault(name.partition(".")[0], []).append(name)
    return found


def family(snapshot: Snapshot, main: str) -> list[str]:
    """Return the paths that exist among a Markdown file and its companions, the main file first."""
    folder = paths.parent(main)
    same_stem = _names_by_stem(snapshot, folder).get(paths.name(main).partition(".")[0], [])
    siblings = [paths.join(folder, name) for name in same_stem]
    members = (sibling for sibling in siblings if main_file(snapshot, sibling) == main)
    return sorted(members, key=lambda file: (file != main, file))

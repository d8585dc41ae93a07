"""Re-ranks the best rejections by meaning, for a user who has the `semantic` extra and asks for it."""

import importlib.util

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable
from agent_notes.config import settings
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.retrieval import excerpts, terms
from agent_notes.retrieval.ranking import Hit

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_RERANKED = 20
_NEEDS = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def reranked(
    snapshot: Snapshot, text: str, hits: list[Hit], is_wanted: bool | None, model: str | None
) -> tuple[list[Hit], list[str]]:
    """With any advice. The settings are the whole team's, so what only they ask for may be missing here."""
    own, is_asked = snapshot.settings.recall, bool(is_wanted or model)
    if is_wanted is False or not (is_asked or own.semantic or own.model):
        return hits, []
    try:
        return _by_meaning(snapshot, text, hits, model or own.model or DEFAULT_MODEL)
    except CannotRun as error:
        if is_asked:
            raise
        return hits, [f"Ranked by words alone, though {settings.PATH} asks for more: {error}"]


def _by_meaning(snapshot: Snapshot, text: str, hits: list[Hit], model: str) -> tuple[list[Hit], list[str]]:
    if not all(map(importlib.util.find_spec, _NEEDS)):
        raise CannotRun(
            'ranking by meaning is an extra; in a clone of Agent Notes, run `pip install ".[semantic]"`'
        )
    from agent_notes.retrieval.embedding import (  # It takes a quarter of a second to import.
        Embedder,
        OutOfReach,
    )

    try:
        embedder = Embedder(snapshot.root, model)
    except OutOfReach as error:
        return hits, [printable(f"Ranked by words alone, since {model} is not downloaded yet, and {error}.")]
    if terms.is_chinese(text) and not embedder.knows_chinese:
        return hits, [f"Ranked by words alone, since {model} does not know Chinese."]
    best, entries = [], []
    for hit in hits[:_RERANKED]:
        if hit.passage and (note := notes.read(snapshot, hit.path)):
            best.append(hit)
            entries.append(excerpts.as_idea(note, hit.passage))
    cosines = embedder.cosines(text, entries)
    mixed = [hit._replace(score=(hit.score + cosine) / 2) for hit, cosine in zip(best, cosines, strict=True)]
    rest = [hit._replace(score=hit.score / 2) for hit in hits[_RERANKED:]]
    return [*sorted(mixed, key=lambda hit: (-hit.score, hit.path)), *rest], []

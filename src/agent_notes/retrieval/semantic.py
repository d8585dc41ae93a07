"""This module re-ranks the best rejections by meaning, for a user who has the `semantic` extra and asks."""

import importlib.util

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import printable
from agent_notes.config import settings
from agent_notes.files.snapshot import Snapshot
from agent_notes.formats.notes import note as notes
from agent_notes.retrieval import excerpts, terms
from agent_notes.retrieval.ranking import Hit

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_MAX_RERANKED = 20
_REQUIRED_MODULES = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def rerank(
    snapshot: Snapshot, text: str, hits: list[Hit], is_wanted: bool | None, model: str | None
) -> tuple[list[Hit], list[str]]:
    """Return the hits, re-ranked by meaning if the caller or the settings ask for that, and any advice.

    The settings are the whole team's, so a failure is only advice unless the caller asked too.
    """
    configured, is_asked = snapshot.settings.recall, bool(is_wanted or model)
    if is_wanted is False or not (is_asked or configured.semantic or configured.model):
        return hits, []
    try:
        return _rerank_with_model(snapshot, text, hits, model or configured.model or DEFAULT_MODEL)
    except CannotRun as error:
        if is_asked:
            raise
        return hits, [f"Ranked by words alone, though {settings.PATH} asks for more: {error}"]


def _rerank_with_model(
    snapshot: Snapshot, text: str, hits: list[Hit], model: str
) -> tuple[list[Hit], list[str]]:
    """Return the hits with the model's cosine mixed into the scores, or unchanged with advice on why not."""
    if not all(map(importlib.util.find_spec, _REQUIRED_MODULES)):
        advice = 'in a clone of Agent Notes, run `pip install ".[semantic]"`'
        raise CannotRun(f"ranking by meaning is an extra; {advice}")
    # The module takes 80 ms to import, and needs the `semantic` extra.
    from agent_notes.retrieval.embedding import Embedder, OutOfReach

    try:
        embedder = Embedder(snapshot.root, model)
    except OutOfReach as error:
        return hits, [printable(f"Ranked by words alone, since {model} is not downloaded yet, and {error}.")]
    if terms.is_chinese(text) and not embedder.knows_chinese:
        return hits, [f"Ranked by words alone, since {model} does not know Chinese."]
    best, ideas = [], []
    for hit in hits[:_MAX_RERANKED]:
        if hit.passage and (note := notes.read(snapshot, hit.path)):
            best.append(hit)
            ideas.append(excerpts.describe_idea(note, hit.passage))
    cosines = embedder.cosines(text, ideas)
    mixed = [hit._replace(score=(hit.score + cosine) / 2) for hit, cosine in zip(best, cosines, strict=True)]
    rest = [hit._replace(score=hit.score / 2) for hit in hits[_MAX_RERANKED:]]
    return [*sorted(mixed, key=lambda hit: (-hit.score, hit.path)), *rest], []

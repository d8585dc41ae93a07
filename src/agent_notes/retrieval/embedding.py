"""This module runs a sentence model with ONNX Runtime. The vectors of notes are cached by their text."""

import contextlib
import hashlib
import os
from functools import cached_property

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from agent_notes.base.errors import CannotRun
from agent_notes.base.wording import encodable, one_of, shortened
from agent_notes.files.cache import CacheFile

REVISIONS = {"Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9"}
"""The default model is pinned, so that its owner cannot change what users run."""
_HUB_SECONDS = 2
_MAX_TOKENS = 160
_MAX_CACHED_VECTORS = 10_000
# The smallest come first. The hub keeps these files in `onnx/`, and an exported folder keeps them at its top.
_WEIGHT_FILES = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
)


class OutOfReach(CannotRun):
    """The model has not been downloaded yet, and the hub does not answer."""


class Embedder:
    def __init__(self, root: str, model: str) -> None:
        """Open `model`, which is a folder (absolute or from `root`) or a name on the Hugging Face hub."""
        self._root = root
        self._model = model
        self._weights = self._find_model_file(*_WEIGHT_FILES)
        vocabulary = self._find_model_file("tokenizer.json")
        try:
            self._tokenizer = Tokenizer.from_file(vocabulary).compile()
        except Exception as error:  # The library raises nothing more exact.
            raise CannotRun(f"{vocabulary} is not a tokenizer: {error}") from None

    @property
    def knows_chinese(self) -> bool:
        """Return whether the model has tokens for some common characters that English models lack."""
        sample = "缓存数据请求错误"
        return self._tokenizer.decode(self._tokenize(sample)).replace(" ", "") == sample

    def cosines(self, query: str, texts: list[str]) -> list[float]:
        """Return the cosine similarity of `query` to each of `texts`, and cache the texts' vectors."""
        status = os.stat(self._weights)
        version = _hash_text(f"{os.path.realpath(self._weights)} {status.st_size} {status.st_mtime_ns}").hex()
        file = CacheFile(self._root, "vectors", version, dict[bytes, bytes])
        known = file.read() or {}
        if new := [text for text in texts if _hash_text(text) not in known]:
            known |= {_hash_text(text): self._embed(text).tobytes() for text in new}
            file.write(dict(list(known.items())[-_MAX_CACHED_VECTORS:]))
        query_vector = self._embed(query)
        return [float(np.frombuffer(known[_hash_text(text)], np.float32) @ query_vector) for text in texts]

    def _tokenize(self, text: str) -> list[int]:
        return self._tokenizer.encode(encodable(text), padding=None, truncation=Truncation(_MAX_TOKENS)).ids

    def _embed(self, text: str) -> NDArray[np.float32]:
        """Return the mean of the vectors of the text's tokens, scaled to length 1.

        Texts are run one at a time, since a quantized model would give other values in a batch.
        """
        ids = np.array([self._tokenize(text)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            feed = {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()}
            tokens = self._session.run(None, feed)[0][0]
        except Exception as error:  # ONNX Runtime's errors share no other base.
            cause = shortened(str(error), 200)
            raise CannotRun(f"{self._weights} is not a sentence model: {cause}") from None
        mean: NDArray[np.float32] = np.atleast_2d(tokens).mean(axis=0).astype(np.float32)
        return mean / (np.linalg.norm(mean) or np.float32(1))

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        return onnxruntime.InferenceSession(self._weights, providers=["CPUExecutionProvider"])

    def _find_model_file(self, *names: str) -> str:
        """Return the local path of the first of these files that the model has, or raise `CannotRun`."""
        folder = os.path.join(self._root, os.path.expanduser(self._model))
        if not os.path.isdir(folder):
            return _fetch_from_hub(self._model, names)
        for name in names:
            if os.path.isfile(path := os.path.join(folder, name)):
                return path
        raise CannotRun(f"the model's folder {folder} has no {one_of(names)}")


def _fetch_from_hub(model: str, names: tuple[str, ...]) -> str:
    """Return the local path of the first of these files that the model has, downloading it if need be.

    A file that was downloaded once is used without asking the hub again. `model` may end in `@REVISION`.
    """
    # The library would tell the hub which coding agent is running, and wait three seconds more to do so.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub  # It takes 55 ms to import, and must come after that setting.
    from huggingface_hub import errors

    repository, _, revision = model.partition("@")
    revision = revision or REVISIONS.get(repository, "main")
    try:
        for name in names:
            if isinstance(cached := hub.try_to_load_from_cache(repository, name, revision=revision), str):
                return cached
        _require_hub_reachable(hub.hf_hub_url(repository, "tokenizer.json", revision=revision))
        for name in names:
            with contextlib.suppress(errors.RemoteEntryNotFoundError):
                return hub.hf_hub_download(repository, name, revision=revision)
    except OutOfReach:
        raise
    except Exception as error:  # The hub, its HTTP client and the disk each have their own errors.
        cause = shortened(str(error).partition("\n")[0], 200)
        message = f"`{model}` is no folder, and cannot be had from the Hugging Face hub: {cause}"
        raise CannotRun(message) from None
    raise CannotRun(f"the model `{model}` has no {one_of(names)}")


def _require_hub_reachable(url: str) -> None:
    """Raise `OutOfReach` unless one short request is answered. A download would retry for half a minute."""
    from huggingface_hub import errors, get_hf_file_metadata  # These take 120 ms to import.

    try:
        get_hf_file_metadata(url, timeout=_HUB_SECONDS)
    except (errors.RepositoryNotFoundError, errors.RevisionNotFoundError, errors.RemoteEntryNotFoundError):
        raise
    except Exception as error:  # Its HTTP client has changed between releases, and the errors with it.
        cause = shortened(str(error).partition("\n")[0], 100) or type(error).__name__
        raise OutOfReach(f"the Hugging Face hub is out of reach ({cause})") from None


def _hash_text(text: str) -> bytes:
    return hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).digest()[:10]

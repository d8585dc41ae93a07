"""The `semantic` extra, with the real model from the hub."""

import shutil
import socket

import pytest
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

import agent_notes
from agent_notes.retrieval.embedding import REVISIONS
from agent_notes.retrieval.semantic import DEFAULT_MODEL
from drivers.notes import REJECTED, SETTINGS, rejection

QUERY = "Use a car to bring the parcel to the customer"
VANS, WORDS = REJECTED.replace("cache", "vans"), REJECTED.replace("cache", "words")


@pytest.fixture
def rejections(project):
    # `an` waits only a moment for the hub's first answer, and a mirror is slow with a new file.
    get_hf_file_metadata(
        hf_hub_url(DEFAULT_MODEL, "tokenizer.json", revision=REVISIONS[DEFAULT_MODEL]), timeout=120
    )
    project.write(VANS, rejection("Deliver by van", "Drive packages to each customer in a vehicle.", "fuel"))
    return project.write(WORDS, rejection("Lisp names", "Use `car` for the head of a cons cell.", "obscure"))


def test_it_finds_the_meaning_where_the_words_mislead(rejections):
    assert agent_notes.recall(rejections.root, QUERY)[0].path == WORDS
    assert rejections.json("recall", QUERY, "--semantic")["results"][0]["path"] == VANS


def test_the_settings_may_name_a_folder_and_cached_vectors_give_the_same(rejections):
    (rejections / "model").mkdir()
    for name in ("onnx/model_quantized.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(DEFAULT_MODEL, name), rejections / "model")
    rejections.write(SETTINGS, '[recall]\nmodel = "model"\n')
    first, second = (agent_notes.recall(rejections.root, QUERY) for _ in range(2))
    assert (first[0].path, first) == (VANS, second)
    assert "does not know Chinese" in agent_notes.recall(rejections.root, "用 car 送包裹").advice[0]
    rejections.write("model/model_quantized.onnx", "cut short")
    assert "is not a sentence model" in rejections.an("recall", QUERY, "--semantic", status=2).stderr


def test_a_hub_that_never_answers_is_asked_once_and_the_words_rank(rejections, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        env = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path / "hub"), "NO_PROXY": "127.0.0.1"}
        done = rejections.an("recall", QUERY, "--semantic", env=env)
        hub.setblocking(False)
        with hub.accept()[0] as request:
            assert REVISIONS[DEFAULT_MODEL].encode() in request.recv(4000)
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert done.stdout.startswith(WORDS)
    assert "Ranked by words alone" in done.stderr

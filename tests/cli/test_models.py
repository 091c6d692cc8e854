import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from brain_cli.encoders import download, original, prepare, runtime, to_onnx
from brain_cli.encoders.cache import ModelCache
from brain_cli.encoders.loading import load
from brain_cli.encoders.manifest import Manifest
from brain_cli.model import Reporter
from tests.shell import ROOT
from tests.stand_ins import HashingEmbedder

DEFAULT = "intfloat/e5-small-v2"


def spaces(brain):
    return brain.sql("SELECT model, size FROM spaces ORDER BY id")


def test_a_change_of_model_never_mixes_or_drops_vectors(quick):
    note = quick.add("Oil the hinge")
    for name in ("stand-in-12", "stand-in-12-other"):
        before = spaces(quick)[0]
        quick.env["BRAIN_EMBEDDING_MODEL"] = name
        quick.add(f"Written for {name}")
        assert spaces(quick) == [(before[0], before[1] + 1)]
        assert (quick.found("hinge")[0], bool(quick.json("show")["pending"])) == (note, True)
        quick("sleep", "--only", "pending")
        assert spaces(quick) == [(name, before[1] + 1)]
    quick("doctor")


def test_re_embedding_resumes_and_search_works_meanwhile(quick, monkeypatch):
    quick.add_records({"text": f"word{n}"} for n in range(100))
    quick.env["BRAIN_EMBEDDING_MODEL"] = "stand-in-32"
    embed = HashingEmbedder.embed_passages

    def tire(self, texts):
        if self.embedded:
            raise KeyboardInterrupt
        return embed(self, texts)

    with monkeypatch.context() as patch:
        patch.setattr(HashingEmbedder, "embed_passages", tire)
        quick("sleep", status=130)
    assert spaces(quick) == [("stand-in-64", 100), ("stand-in-32", 64)]
    assert quick.hits("word99")[0]["text"] == "word99"
    quick("sleep", "--only", "pending")
    assert len(quick.loaded.stand_ins["stand-in-32"].embedded) == 100


def test_with_no_model_and_no_network_notes_are_saved_and_found(brain):
    brain.env |= {"BRAIN_CACHE_DIR": str(brain.folder / "cache"), "HF_HUB_OFFLINE": "1",
                  "HF_HOME": str(brain.folder / "hub"), "BRAIN_RERANKER_MODEL": "none"}  # fmt: skip
    assert "Your words are saved" in brain("add", "The gate code is 1111").err
    assert brain.answer("what is the gate code?") == "The gate code is 1111"
    assert brain.json("show")["pending"] == 1
    del brain.env["HF_HUB_OFFLINE"]
    brain(
        "sleep",
        BRAIN_CACHE_DIR=str(ROOT / ".cache/brain"),
        HF_HOME=str(ROOT / ".cache/huggingface"),
    )
    assert brain.json("show")["pending"] == 0


@pytest.fixture
def compiled(brain):
    cache = ModelCache(ROOT / ".cache/brain", brain.env, Reporter(), brain.loaded)
    embedder = cache.embedder(DEFAULT)
    return embedder, Manifest.read(ROOT / cache.prepared(DEFAULT, "none")[0].partition(":")[2])


@pytest.fixture
def weights(compiled, brain):
    """The default model's folder. In its own process, since the hub reads HF_HOME once."""
    fetch = f"import {download.__name__} as d; d.ModelFiles({DEFAULT!r}).fetch_weights()"
    subprocess.run([sys.executable, "-c", fetch], env=brain.env, check=True)
    return Path(compiled[1].folder)


def test_the_compiled_model_agrees_with_the_original_which_is_the_fallback(
    compiled, weights, tmp_path, monkeypatch
):
    embedder, manifest = compiled
    assert manifest.runtime.startswith("onnx")

    def refuse(*_):
        raise RuntimeError("cannot be exported")

    monkeypatch.setattr(to_onnx, "export", refuse)
    monkeypatch.setattr(prepare, "ModelFiles", lambda *_: download.ModelFiles(str(weights)))
    monkeypatch.setattr(download.ModelFiles, "onnx", lambda _: None)
    fallback = load("embedder", prepare.prepare("embedder", DEFAULT, tmp_path, print))
    assert isinstance(fallback, runtime.TorchEmbedder)
    assert fallback.fingerprint == embedder.fingerprint
    texts = ["The ferry leaves at dawn", json.dumps(list(range(60)))]
    cosines = np.sum(embedder.embed_passages(texts) * fallback.embed_passages(texts), axis=1)
    assert cosines.min() > 0.97


def test_text_past_the_models_window_still_counts(compiled):
    cat, tax = compiled[0].embed_passages(["word " * 600 + end * 40 for end in ("cat ", "tax ")])
    assert cat @ tax < 0.999


def test_ctrl_c_while_a_model_loads_is_not_taken_for_damage(tmp_path, monkeypatch):
    def interrupted(_):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    monkeypatch.setattr(Manifest, "read", interrupted)
    with pytest.raises(KeyboardInterrupt):
        load("embedder", tmp_path)


def test_half_precision_weights_compile(weights, tmp_path):
    original.load("embedder", weights).half().save(str(tmp_path / "in"))
    prepared = prepare.prepare("embedder", str(tmp_path / "in"), tmp_path, print)
    assert Manifest.read(prepared).runtime.startswith("onnx")


def test_a_model_that_did_not_compile_is_named_and_kept_out_of_the_warm_process(
    compiled, weights, tmp_path
):
    warnings = []
    cache = ModelCache(tmp_path, {}, Reporter(warn=warnings.append), {})
    (place := cache._place("embedder", DEFAULT)).mkdir(parents=True)
    replace(compiled[1], runtime="sentence-transformers").write(place)
    cache.embedder(DEFAULT)
    assert "could not be compiled" in warnings[0]
    assert [held.partition(":")[0] for held in cache.prepared(DEFAULT, "none")] == ["reader"]


def test_sleep_notices_new_weights_under_an_old_name(quick):
    quick.add("Oil the hinge")
    quick.loaded.stand_ins["stand-in-64"].fingerprint = "retrained"
    quick("sleep", "--only", "pending")
    assert quick.sql("SELECT fingerprint, size FROM spaces") == [("retrained", 1)]


def test_a_note_that_is_changed_while_it_is_embedded_stays_pending(quick, monkeypatch):
    path, embed = quick.write("a.md", "Oil the hinge"), HashingEmbedder.embed_passages

    def meanwhile(self, texts):
        monkeypatch.setattr(HashingEmbedder, "embed_passages", embed)
        quick("add", "--defer", quick.write("a.md", "Oil the chain"))
        return embed(self, texts)

    monkeypatch.setattr(HashingEmbedder, "embed_passages", meanwhile)
    quick("add", path)
    assert quick.json("show")["pending"] == 1

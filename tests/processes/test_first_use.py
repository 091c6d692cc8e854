"""A machine that has no models yet, and a hub of our own."""

import json
import subprocess

import pytest

from brain_cli.encoders import configuration
from tests.hub import ONNX, Hub, tiny_embedder
from tests.processes.test_process import eventually
from tests.shell import PROGRAM
from tests.terminal import Terminal


@pytest.fixture
def hub(brain):
    server = Hub(tiny_embedder(prompts={"query": "find: ", "passage": "note: "}))
    brain.env |= {
        "HF_ENDPOINT": server.url, "HF_HOME": str(brain.folder / "hub"), "HF_TOKEN": "mine",
        "BRAIN_CACHE_DIR": str(brain.folder / "cache"), "NO_PROXY": "127.0.0.1",
        "BRAIN_EMBEDDING_MODEL": "makers/tiny", "BRAIN_RERANKER_MODEL": "none",
    }  # fmt: skip
    yield server
    server.stop()


def shown(brain, *arguments):
    return " ".join(Terminal(brain, *arguments, NO_COLOR="1").finish().split())


def manifest(brain):
    return json.loads(next(brain.folder.glob("cache/models/*/manifest.json")).read_text())


@pytest.mark.parametrize("secret", [{}, {"BRAIN_PASSPHRASE": "żółw"}], ids=["plain", "encrypted"])
def test_a_terminal_does_not_wait_and_the_background_catches_up(brain, hub, secret):
    hub.stall_at = 1
    brain("add", "--defer", "Left for the night")
    if secret:
        brain("encrypt", **secret)
        brain.env |= secret
    assert "in the background" in shown(brain, "add", "Sold the car")
    for command in ("search", "ask"):
        said = shown(brain, command, "who sold the car?")
        assert ("Sold" in said, "by keyword" in said, "warning" in said) == (True, True, False)
    hub.go_on.set()
    eventually(lambda: brain.json("show")["pending"] == 1)
    said = shown(brain, "search", "automobile")
    assert ("Sold the car" in said, "background" in said) == (True, False)


def test_a_script_waits_for_the_model_and_for_the_notes_that_came_before_it(brain, hub):
    hub.stall_at = 1
    shown(brain, "add", "Sold the car")
    command = [PROGRAM, "search", "automobile"]
    with subprocess.Popen(command, env=brain.env, stdout=subprocess.PIPE, text=True) as script:
        eventually(lambda: any(name == ONNX for name, *_ in hub.requests))
        hub.go_on.set()
        assert "Sold the car" in script.stdout.read()


def test_a_download_shows_progress_and_resumes_and_then_nothing_needs_the_hub(brain, hub):
    hub.stall_at = 11_000_000
    doctor = Terminal(brain, "doctor")
    doctor.read_past("10/12")
    doctor.kill()
    hub.stall_at = None
    brain.spawn("doctor")
    first, second = (start for name, start, _ in hub.requests if name == ONNX)
    assert (first, second > 10_000_000) == (0, True)
    hub.stop()
    brain.spawn("add", "Sold the car")
    assert "Sold the car" in brain.spawn("search", "automobile").out


def test_published_onnx_spares_the_weights_and_keeps_the_models_identity(brain, hub):
    brain.spawn("doctor")
    assert "model.safetensors" not in {name for name, *_ in hub.requests}
    assert {token for *_, token in hub.requests} == {None}
    fetched = manifest(brain)
    assert (fetched["query_prefix"], fetched["passage_prefix"]) == ("find: ", "note: ")
    local = brain.another()
    for name, content in hub.files.items():
        local.write(f"model/{name}", content)
    local.spawn(
        "doctor", BRAIN_EMBEDDING_MODEL="model", BRAIN_CACHE_DIR=str(local.folder / "cache")
    )
    assert manifest(local)["fingerprint"] == fetched["fingerprint"]


def test_a_gated_model_asks_for_a_token_and_takes_it_at_once(brain, hub):
    hub.token = "mine"
    assert "needs HF_TOKEN" in brain.spawn("add", "Sold the car", HF_TOKEN="").err
    assert "may not read" in brain.spawn("add", "Sold the van", HF_TOKEN="another's").err
    assert brain.spawn("add", "Sold the bike").err == ""


@pytest.mark.parametrize(
    ("name", "config", "wanted"),
    [
        ("intfloat/e5-small-v2", {}, ("query: ", "passage: ")),
        ("saved/e5-base", {"prompts": {"query": "", "document": ""}}, ("query: ", "passage: ")),
        ("tuned/e5-small", {"prompts": {"document": "d: "}}, ("", "d: ")),
        ("a/b", {"prompts": {"search_query": "q: ", "search_document": "d: "}}, ("q: ", "d: ")),
        ("a/b", {"prompts": {"any": "a: ", "query": "q: "}, "default_prompt_name": "any"},
         ("q: ", "a: ")),
    ],
)  # fmt: skip
def test_prefixes_come_from_the_models_own_configuration(tmp_path, name, config, wanted):
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(config))
    assert configuration.prefixes(name, tmp_path) == wanted


def test_offline_is_named_and_the_notes_are_embedded_once_it_ends(brain, hub):
    assert "HF_HUB_OFFLINE is set" in " ".join(
        brain.spawn("add", "Sold the car", HF_HUB_OFFLINE="1").err.split()
    )
    assert "Sold the car" in brain.spawn("search", "automobile").out


def test_a_preparation_that_keeps_being_killed_is_given_up(brain, hub):
    hub.stall_at = 1
    for number in range(1, 4):
        doctor = Terminal(brain, "doctor")
        eventually(lambda n=number: sum(name == ONNX for name, *_ in hub.requests) == n)
        doctor.kill()
    assert "was killed again" in brain.spawn("add", "Sold the car").err
    hub.go_on.set()
    brain.spawn("doctor")

"""Where notes go, with which key, and what each provider's failures mean."""

import time

import httpx
import httpx2
import pytest

from tests.scripted_model import Ending, Failure

QUESTION = "when is the boiler serviced?"


@pytest.fixture
def stopped(quick, monkeypatch):
    """The requests that litellm makes. None of them is sent."""
    requests = []

    def send(_, request, **__):
        requests.append(request)
        raise httpx.ConnectError("refused")

    for library in (httpx, httpx2):
        monkeypatch.setattr(library.Client, "send", send)
    quick.add("The boiler is serviced in March")
    return requests


def use(quick, monkeypatch, **variables):
    quick.env |= variables
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.mark.parametrize(
    "provider",
    ["lm_studio", "hosted_vllm", "litellm_proxy", "xinference", "custom_openai", "azure", "ai21"],
)
def test_a_provider_with_no_address_is_refused(quick, stopped, monkeypatch, provider):
    use(quick, monkeypatch, BRAIN_MODEL=f"{provider}/x", OPENAI_API_KEY="sk-mine")
    result = quick("ask", QUESTION)
    assert f"Set api_base or {provider.upper()}_API_BASE" in result.err
    assert (result.out.splitlines()[0], stopped) == ("The boiler is serviced in March", [])
    assert quick.json("config")["model_host"] is None
    assert "no address" in quick("doctor", status=1).out


@pytest.mark.parametrize(
    ("name", "variables", "host", "key"),
    [
        ("openai/x", {}, "api.openai.com", "sk-mine"),
        ("gpt-4o", {"OPENAI_BASE_URL": "http://localhost:81/v1"}, "localhost:81", "sk-mine"),
        ("openai/x", {"OPENAI_API_BASE": "http://localhost:82/v1"}, "localhost:82", "sk-mine"),
        ("ollama/x", {"OLLAMA_API_BASE": "http://localhost:83"}, "localhost:83", ""),
        ("lm_studio/x", {"LM_STUDIO_API_BASE": "http://localhost:84/v1"}, "localhost:84", "none"),
        ("hosted_vllm/x", {"BRAIN_API_BASE": "http://localhost:85", "HOSTED_VLLM_API_KEY": "own"},
         "localhost:85", "own"),
        ("azure/x", {"BRAIN_API_BASE": "http://localhost:86", "AZURE_API_KEY": "own"},
         "localhost:86", "own"),
        ("bedrock/amazon.nova-lite-v1:0", {"BRAIN_API_BASE": "http://localhost:87",
         "AWS_ACCESS_KEY_ID": "own", "AWS_SECRET_ACCESS_KEY": "s", "AWS_REGION": "us-east-1"},
         "localhost:87", "Credential=own"),
        ("anthropic/x", {"ANTHROPIC_API_KEY": "own"}, "api.anthropic.com", "own"),
        ("gemini/x", {"GEMINI_API_KEY": "own"}, "generativelanguage.googleapis.com", "own"),
        ("groq/x", {"GROQ_API_KEY": "own"}, "api.groq.com", "own"),
        ("openrouter/a/x", {"OPENROUTER_API_KEY": "own"}, "openrouter.ai", "own"),
    ],
)  # fmt: skip
def test_notes_go_to_the_host_that_is_named_with_its_own_key(
    quick, stopped, monkeypatch, name, variables, host, key
):
    use(quick, monkeypatch, BRAIN_MODEL=name, OPENAI_API_KEY="sk-mine", **variables)
    quick("ask", QUESTION)
    assert {request.url.netloc.decode() for request in stopped} == {host}
    sent = " ".join([*stopped[-1].headers.values(), str(stopped[-1].url)])
    assert (key in sent, "sk-mine" in sent) == (True, key == "sk-mine")
    assert f"Notes go to {host}." in quick("config").out
    assert host in quick.json("doctor", status=1)["checks"][-3]["detail"]


@pytest.mark.parametrize("provider", ["openai", "anthropic", "gemini", "groq"])
def test_a_missing_key_is_named_at_once(quick, stopped, monkeypatch, provider):
    others = {} if provider == "openai" else {"OPENAI_API_KEY": "sk-mine"}
    use(quick, monkeypatch, BRAIN_MODEL=f"{provider}/x", **others)
    assert f"has no key. Set {provider.upper()}_API_KEY" in quick("ask", QUESTION).err
    assert stopped == []


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Failure(400, "Your credit balance is too low to access the API"), "out of credit"),
        (Failure(429, "You exceeded your current quota"), "out of credit"),
        (Failure(400, "API key not valid. Please pass a valid API key."), "refused the key"),
    ],
)
def test_no_credit_or_a_bad_key_stops_the_night_and_blames_no_note(quick, model, failure, cause):
    quick.add_records({"text": f"The kiln reached {n} degrees"} for n in range(3))
    model.replies["facts"] = failure
    for night in range(1, 5):
        result = quick("sleep", status=1)
        assert (cause in result.out + result.err, len(model.requests)) == (True, night)
    model.replies["facts"] = {"facts": [], "user": []}
    quick("sleep")
    assert quick.json("show")["pending"] == 0


def test_a_retry_delay_in_the_body_is_obeyed(quick, model):
    quick.add("The boiler is serviced in March")
    details = ({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "2s"},)
    times = []
    replies = iter(
        [Failure(429, "You exceeded your current quota", None, details), "In March [1]."]
    )
    model.replies["answer"] = lambda _: times.append(time.monotonic()) or next(replies)
    assert quick.answer(QUESTION) == "In March [1]."
    assert times[1] - times[0] >= 2


def test_facts_that_were_cut_off_are_not_stored(quick, model):
    model.replies["facts"] = Ending('{"facts": ["The code is 44"]} and')
    assert "cut off" in quick("add", "The door code is 4410. The gate sticks.", "--wait").err
    assert "fact" not in quick.counts()

"""Works out where a model's requests go, and with which key, before any is made.

Left to itself, litellm sends a request that has no address to OpenAI, and OpenAI's key to whoever
has none. So a provider whose host is not known here is refused.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from brain_cli.config import Settings, provider
from brain_cli.errors import LanguageModelError
from brain_cli.llm.library import load_litellm

LOOPBACK = ("localhost", "127.0.0.1", "::1")
NO_KEY = "none"
_DEFAULT_BASES = {"ollama_chat": "http://localhost:11434", "openai": "https://api.openai.com/v1"}
# litellm reports the hosts of the other providers.
_HOSTS = {
    "amazon_nova": "api.nova.amazon.com", "anthropic": "api.anthropic.com",
    "bedrock": "bedrock-runtime.*.amazonaws.com", "bytez": "api.bytez.com",
    "cloudflare": "api.cloudflare.com", "cohere": "api.cohere.com", "cohere_chat": "api.cohere.com",
    "cometapi": "api.cometapi.com", "compactifai": "api.compactif.ai",
    "gemini": "generativelanguage.googleapis.com", "huggingface": "router.huggingface.co",
    "maritalk": "chat.maritaca.ai", "minimax": "api.minimax.io", "nlp_cloud": "api.nlpcloud.io",
    "oci": "inference.generativeai.*.oci.oraclecloud.com", "openrouter": "openrouter.ai",
    "ovhcloud": "oai.endpoints.kepler.ai.cloud.ovh.net", "replicate": "api.replicate.com",
    "sagemaker": "runtime.sagemaker.*.amazonaws.com", "snowflake": "*.snowflakecomputing.com",
    "sagemaker_chat": "runtime.sagemaker.*.amazonaws.com",
    "vertex_ai": "*-aiplatform.googleapis.com",
}  # fmt: skip
# These sign in by means of their own, at an address that is the user's own.
_CLOUDS = ("azure", "bedrock", "databricks", "oci", "sagemaker", "vertex_ai", "watsonx")
_OTHER_BASE_VARIABLES = {
    "bedrock": "AWS_BEDROCK_RUNTIME_ENDPOINT",
    "vertex_ai": "VERTEXAI_API_BASE",
    "watsonx": "WATSONX_URL",
}


class Destination(NamedTuple):
    model: str
    """With its provider, as litellm is given it."""
    host: str
    base: str | None
    key: str | None
    """None leaves litellm to find the provider's own credentials."""
    key_variable: str

    @property
    def is_local(self) -> bool:
        """Ollama passes a `cloud` model's requests on."""
        return urlsplit(self.base or "").hostname in LOOPBACK and not self.model.endswith("cloud")


def find(settings: Settings, env: Mapping[str, str]) -> Destination:
    model = _with_provider(settings.model, settings.api_base)
    name = provider(model)
    variables = _address_variables(model)
    given = settings.api_base or next(filter(None, map(env.get, variables)), None)
    key_variable = f"{_prefix(name)}_API_KEY"
    base, key = given or _DEFAULT_BASES.get(name), settings.api_key or None
    host = _host(base) if base else _own_host(model)
    if not host:
        raise LanguageModelError(
            f"{settings.model} has no address, so nothing is sent. Set api_base or {variables[1]}"
        )
    if not key and not name.startswith(_CLOUDS):
        # The key for a provider's own service is not for whatever endpoint was named.
        is_elsewhere = settings.api_base and _own_host(model) not in (None, host)
        key = None if is_elsewhere else env.get(key_variable)
        if not key and (is_elsewhere or name not in _HOSTS):
            key = NO_KEY if given or name == "ollama_chat" else _own_key(model, key_variable)
    return Destination(model, host, base, key, key_variable)


def host(settings: Settings, env: Mapping[str, str]) -> str:
    """Whether or not there is a key yet."""
    return find(replace(settings, api_key=NO_KEY), env).host


def address_variables(settings: Settings) -> tuple[str, ...]:
    return _address_variables(_with_provider(settings.model, settings.api_base))


def _address_variables(model: str) -> tuple[str, ...]:
    """The provider's own, the one that wins first."""
    name = provider(model)
    other = filter(None, [_OTHER_BASE_VARIABLES.get(name)])
    return (f"{_prefix(name)}_BASE_URL", f"{_prefix(name)}_API_BASE", *other)


def _prefix(name: str) -> str:
    return name.removesuffix("_chat").replace("-", "_").upper()


def _with_provider(model: str, api_base: str) -> str:
    name = provider(model)
    # The plain ollama/ route flattens messages, and hides a reply that was cut off.
    if name == "ollama":
        return model.replace("ollama", "ollama_chat", 1)
    if "/" in model and (name in _DEFAULT_BASES or name in _HOSTS):
        return model
    litellm = load_litellm()
    if "/" in model and name in litellm.provider_list:
        return model
    try:
        bare, name, *_ = litellm.get_llm_provider(model, api_base=api_base or None)
    except litellm.BadRequestError:
        raise LanguageModelError(f"{model} needs its provider, as in openai/{model}") from None
    return f"{name}/{bare}"


def _host(base: str) -> str:
    try:
        parts = urlsplit(base)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise LanguageModelError("The model's address must start with http:// or https://")
    return parts.netloc.rpartition("@")[2]


def _own_host(model: str) -> str | None:
    name = provider(model)
    if name in _HOSTS or name.startswith("azure"):
        return _HOSTS.get(name)
    base = _DEFAULT_BASES.get(name) or load_litellm().get_api_base(model, {})
    return _host(base) if base else None


def _own_key(model: str, variable: str) -> str:
    """litellm knows a provider's other variables, and which providers need no key."""
    key = None if provider(model) == "openai" else load_litellm().get_llm_provider(model)[2]
    if not key and urlsplit(f"//{_own_host(model)}").hostname not in LOOPBACK:
        raise LanguageModelError(f"{model} has no key. Set {variable} or api_key")
    return str(key or NO_KEY)

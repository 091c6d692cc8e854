"""The only user of litellm: timeouts, retries, keys, and its errors turned into ours."""

from __future__ import annotations

import contextlib
import importlib
import os
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import urlsplit

from brain_cli.config import Settings, provider
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.language import secrets
from brain_cli.llm import faults, replies
from brain_cli.llm.protocol import Prompt, Usage

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_DEFAULT_BASES = {
    "ollama_chat": "http://localhost:11434",
    "openai": "https://api.openai.com/v1",
}
_TIMEOUTS_FOR_A_STREAM = 5
_T = TypeVar("_T")


def load_litellm() -> Any:
    """Without these, its import reads .env files and fetches a price list."""
    os.environ |= {
        "LITELLM_OFFLINE_MODE": "true",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_MODE": "PRODUCTION",
        "LITELLM_LOG": "CRITICAL",
    }
    import litellm

    litellm.suppress_debug_info = True
    litellm.drop_params = True
    return litellm


def rehearse() -> None:
    """A first call imports much more, so the warm process makes one that goes nowhere."""
    litellm, messages = load_litellm(), [{"role": "user", "content": "hello"}]
    for model in ("openai/rehearsal", "ollama_chat/rehearsal"):
        litellm.get_llm_provider(model, api_base="http://localhost", api_key="none")
    options = {"api_key": "none", "mock_response": "hello"}
    litellm.completion("openai/rehearsal", messages, **options)
    list(litellm.completion("openai/rehearsal", messages, stream=True, **options))
    litellm.token_counter("openai/rehearsal", text="hello")
    for module in ("openai.resources.chat", "litellm._service_logger"):
        importlib.import_module(module)


def _get_ready() -> None:
    """Reading the certificates takes as long as a search, and litellm keeps what it has read."""
    load_litellm()
    # If this fails, so does the call itself, which says why.
    with contextlib.suppress(Exception):
        importlib.import_module("litellm.llms.custom_httpx.http_handler").get_ssl_configuration()


class LiteLLM:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.model
        self.context_tokens = settings.model_context
        self.usage = Usage()
        # The plain ollama/ route flattens messages and hides a reply that was cut off.
        is_plain_ollama = provider(self.name) == "ollama"
        self._model = (
            self.name.replace("ollama", "ollama_chat", 1) if is_plain_ollama else self.name
        )
        self._base = settings.api_base or _DEFAULT_BASES.get(provider(self._model))
        # With no key, litellm would send the provider's own to whatever endpoint was named.
        self._key = settings.api_key or ("none" if settings.api_base else None)
        self._timeout = settings.model_timeout
        self._json_modes = ["json_schema", "json_object", None]

    @property
    def is_local(self) -> bool:
        return urlsplit(self._base or "").hostname in _LOOPBACK and not self.name.endswith("cloud")

    def warm_up(self) -> None:
        threading.Thread(target=_get_ready, daemon=True).start()

    def stream(self, prompt: Prompt, on_text: Callable[[str], None]) -> None:
        deadline = time.monotonic() + self._timeout * _TIMEOUTS_FOR_A_STREAM
        options = {"stream": True, "stream_options": {"include_usage": True}}
        chunks = iter(self._request(prompt, **options))
        while (chunk := self._guarded(lambda: next(chunks, None))) is not None:
            self._count(chunk)
            if chunk.choices and (text := chunk.choices[0].delta.content):
                on_text(text.encode(errors="ignore").decode().replace("\0", ""))
            if time.monotonic() > deadline:
                raise LanguageModelError(f"{self.name} took too long to finish its answer")

    def structured(self, prompt: Prompt, schema: Mapping[str, Any]) -> dict[str, Any]:
        """A JSON mode that the server refuses is not tried again."""
        while True:
            try:
                response = self._request(prompt, **_json_options(self._json_modes[0], schema))
                break
            except faults.RefusedError:
                if len(self._json_modes) == 1:
                    raise
                del self._json_modes[0]
        self._count(response)
        if not response.choices:
            raise BadReplyError("the reply was empty")
        return replies.json_object(response.choices[0].message.content or "", schema["required"])

    def _request(self, prompt: Prompt, **options: Any) -> Any:
        litellm = load_litellm()
        turns = [("system", prompt.system)]
        for shown, reply in prompt.examples:
            turns += [("user", shown), ("assistant", reply)]
        turns.append(("user", prompt.user if self.is_local else secrets.mask(prompt.user)))
        if provider(self._model) == "ollama_chat":
            options["num_ctx"] = self.context_tokens
        if self.is_local:
            _bypass_proxies()
        self.usage.calls += 1

        def call() -> Any:
            return litellm.completion(
                model=self._model,
                messages=[{"role": role, "content": content} for role, content in turns],
                api_base=self._base,
                api_key=self._key,
                timeout=self._timeout,
                max_tokens=prompt.reply_tokens,
                temperature=0,
                num_retries=0,
                max_retries=0,
                **options,
            )

        return faults.with_retries(lambda: self._guarded(call))

    def _guarded(self, call: Callable[[], _T]) -> _T:
        try:
            return call()
        except Exception as error:  # noqa: BLE001 (litellm's errors share no base class)
            # The original may quote the key, so it is not chained.
            raise faults.translate(error, self.name, self._key, self._timeout) from None

    def _count(self, response: Any) -> None:
        if not (used := getattr(response, "usage", None)):
            return
        self.usage.tokens += used.total_tokens or 0
        prices = load_litellm().model_cost
        price = prices.get(self._model) or prices.get(self._model.partition("/")[2]) or {}
        if "input_cost_per_token" in price and not self.is_local:
            cost = (used.prompt_tokens or 0) * price["input_cost_per_token"]
            cost += (used.completion_tokens or 0) * price.get("output_cost_per_token", 0)
            self.usage.cost = (self.usage.cost or 0.0) + cost


def _json_options(mode: str | None, schema: Mapping[str, Any]) -> dict[str, Any]:
    details = {"json_schema": {"name": "reply", "schema": schema}} if mode == "json_schema" else {}
    return {"response_format": {"type": mode, **details}} if mode else {}


def _bypass_proxies() -> None:
    for name in ("NO_PROXY", "no_proxy"):
        listed = filter(None, os.environ.get(name, "").split(","))
        os.environ[name] = ",".join(dict.fromkeys([*listed, *_LOOPBACK[:2]]))

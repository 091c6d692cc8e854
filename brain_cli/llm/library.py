"""Imports litellm, which takes seconds, so that it fetches nothing and prints nothing."""

from __future__ import annotations

import contextlib
import importlib
import os
from typing import Any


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


def get_ready() -> None:
    """Reading the certificates takes as long as a search, and litellm keeps what it has read."""
    load_litellm()
    # If this fails, so does the call itself, which says why.
    with contextlib.suppress(Exception):
        importlib.import_module("litellm.llms.custom_httpx.http_handler").get_ssl_configuration()

"""Sorts a provider's failures into those worth retrying, one request's own, and the rest."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from typing import TypeVar

import tenacity

from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.language import secrets

_ATTEMPTS = 3
_LONGEST_WAIT = 30.0
_UNREACHABLE = re.compile(r"refused|connection error|resolve|not known|name resolution", re.I)
_T = TypeVar("_T")


class RefusedError(BadReplyError):
    """The server would not take the request as it was put."""


class BusyError(LanguageModelError):
    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def translate(error: Exception, model: str, key: str | None, timeout: int) -> LanguageModelError:
    kind, status = type(error).__name__, getattr(error, "status_code", None) or 0
    detail = str(error).replace(key, "[key]") if key and key != "none" else str(error)
    detail = " ".join(secrets.mask(detail).rpartition("Exception - ")[2].split())[:140]
    if kind == "ContextWindowExceededError":
        return BadReplyError(f"the text did not fit {model}; lower model_context")
    if kind == "Timeout" or "timed out" in detail.lower():
        return LanguageModelError(f"{model} gave no reply in {timeout} seconds (model_timeout)")
    if status in (401, 403):
        return LanguageModelError(f"{model} refused the key (HTTP {status}); check api_key")
    if "Provider NOT provided" in str(error):
        return LanguageModelError(f"{model} needs its provider, as in openai/{model}")
    if status in (400, 422) and kind != "PaymentRequiredError":
        # Its words may quote the note, and the reason is kept with the pending work.
        return RefusedError(f"{model} refused the request (HTTP {status})")
    if _UNREACHABLE.search(detail):
        return LanguageModelError(f"{model} cannot be reached; check api_base and its server")
    if status == 429 or status >= 500:
        return BusyError(f"{model} is failing (HTTP {status}): {detail}", _retry_after(error))
    return LanguageModelError(f"{model} failed: {detail}")


def _retry_after(error: Exception) -> float:
    response = getattr(error, "response", None)
    headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
    value = str(headers.get("retry-after") or headers.get("Retry-After") or 0)
    try:
        return float(value) if value[0].isdigit() else _seconds_until(value)
    except ValueError:
        return 0.0


def _seconds_until(http_date: str) -> float:
    return parsedate_to_datetime(http_date).timestamp() - time.time()


def with_retries(call: Callable[[], _T]) -> _T:
    backoff = tenacity.wait_exponential(multiplier=0.5) + tenacity.wait_random(0, 0.5)

    def wait(state: tenacity.RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return max(backoff(state), getattr(error, "retry_after", 0.0))

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, BusyError) and error.retry_after <= _LONGEST_WAIT
        ),
        wait=wait,
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        reraise=True,
    )
    return retrying(call)

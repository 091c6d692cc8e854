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
from brain_cli.llm.destination import NO_KEY, Destination

_ATTEMPTS = 3
_LONGEST_WAIT = 60.0
_UNREACHABLE = re.compile(r"refused|connection error|resolve|not known|name resolution", re.I)
# Providers give these under all sorts of statuses, so their words decide.
_NO_CREDIT = re.compile(
    r"credit balance|insufficient[ _](?:quota|credit|balance|fund)|exceeded your current quota"
    r"|out of credit|billing[ _](?:hard[ _]limit|not[ _]active)|usage limits|payment required",
    re.I,
)
_NO_KEY = re.compile(
    r"api.key client option must be set|missing \w*\s?(?:api.key|credentials)"
    r"|unable to locate credentials|api.key (?:is )?(?:not set|required|missing)",
    re.I,
)
_BAD_KEY = re.compile(
    r"api.key.(?:not.valid|invalid|expired)|(?:invalid|incorrect).(?:x-)?api.key"
    r"|security token .{0,30} (?:invalid|expired)",
    re.I,
)
_NO_TOOLS = re.compile(r"\btools?\b.{0,40}(?:requires|support)|support.{0,20}\btool", re.I)
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")
_T = TypeVar("_T")


class RefusedError(BadReplyError):
    """The server would not take the request as it was put."""


class BusyError(LanguageModelError):
    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def translate(error: Exception, model: str, to: Destination, timeout: int) -> LanguageModelError:
    kind, status = type(error).__name__, getattr(error, "status_code", None) or 0
    said = str(error).replace(to.key, "[key]") if to.key not in (None, NO_KEY) else str(error)
    detail = " ".join(secrets.mask(said).rpartition("Exception - ")[2].split())[:140]
    if kind == "ContextWindowExceededError":
        return BadReplyError(f"the text did not fit {model}; lower model_context")
    if kind == "Timeout" or "timed out" in detail.lower():
        return LanguageModelError(f"{model} gave no reply in {timeout} seconds (model_timeout)")
    if delay := _RETRY_DELAY.search(f"{said} {getattr(error, 'body', '')}"):
        return BusyError(f"{model} asks for a wait of {delay[1]} seconds", float(delay[1]))
    if status == 402 or _NO_CREDIT.search(said):
        return LanguageModelError(f"{model} is out of credit; see your account at {to.host}")
    if _NO_KEY.search(said):
        return LanguageModelError(f"{model} has no key. Set {to.key_variable} or api_key")
    if status in (401, 403) or _BAD_KEY.search(said):
        return LanguageModelError(f"{model} refused the key; check api_key or {to.key_variable}")
    if status in (400, 422) or _NO_TOOLS.search(said):
        # Its words may quote the note, and the reason is kept with the pending work.
        return RefusedError(f"{model} refused the request (HTTP {status})")
    if _UNREACHABLE.search(detail):
        return LanguageModelError(f"{model} cannot be reached at {to.host}; check api_base")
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

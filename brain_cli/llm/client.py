"""Makes the calls, through litellm: tools, room to think, timeouts, retries and costs."""

from __future__ import annotations

import json
import os
import re
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from brain_cli.config import DefaultSize, Settings, provider
from brain_cli.errors import BadReplyError, LanguageModelError
from brain_cli.language import secrets
from brain_cli.llm import destination, faults, replies
from brain_cli.llm.library import get_ready, load_litellm
from brain_cli.llm.prompting import object_schema
from brain_cli.llm.protocol import Prompt, Tool, Usage

_TIMEOUTS_FOR_A_STREAM = 5
_THINKING_TOKENS = 8_192
_MOST_ROUNDS, _MOST_TOOL_CALLS = 3, 4
_SMALL_BILLIONS = 3.5
_SIZE = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.I)
_T = TypeVar("_T")

Message = dict[str, Any]


class LiteLLM:
    def __init__(self, settings: Settings, env: Mapping[str, str]) -> None:
        self.name = settings.model
        self.usage = Usage()
        self.last_sent = ""
        self._settings = settings
        self._env = env
        # What the model turns out to need or to refuse is not found out again.
        self._json_modes = ["json_schema", "json_object", None]
        self._takes_tools = True
        self._has_thought = False

    @cached_property
    def _to(self) -> destination.Destination:
        found = destination.find(self._settings, self._env)
        if found.is_local:
            _bypass_proxies()
        return found

    @property
    def _is_ollama(self) -> bool:
        return provider(self._to.model) == "ollama_chat"

    @property
    def _known(self) -> Mapping[str, Any]:
        """Its entry in litellm's catalogue, which does not describe a local server's models."""
        if self._to.is_local or self._is_ollama:
            return {}
        catalogue, model = load_litellm().model_cost, self._to.model
        return dict(catalogue.get(model) or catalogue.get(model.partition("/")[2]) or {})

    @property
    def host(self) -> str:
        return destination.host(self._settings, self._env)

    @property
    def context_tokens(self) -> int:
        size = self._settings.model_context
        known = self._known.get("max_input_tokens") if isinstance(size, DefaultSize) else None
        return int(known or size)

    @cached_property
    def is_small(self) -> bool:
        stated = self._size_by_ollama() if self._is_ollama else self.name * self._to.is_local
        size = _SIZE.search(stated)
        return bool(size and float(size[1]) / (1_000 if size[2] in "mM" else 1) < _SMALL_BILLIONS)

    def _size_by_ollama(self) -> str:
        import httpx

        try:
            shown = httpx.post(
                f"{self._to.base}".rstrip("/") + "/api/show",
                json={"model": self._to.model.partition("/")[2]},
                timeout=self._settings.model_timeout,
            )
            return str(shown.json()["details"]["parameter_size"])
        except (httpx.HTTPError, ValueError, LookupError, TypeError):
            return self.name

    def warm_up(self) -> None:
        threading.Thread(target=get_ready, daemon=True).start()

    def reply(
        self, prompt: Prompt, on_text: Callable[[str], None], tools: Sequence[Tool] = ()
    ) -> str:
        messages = self._messages(prompt)
        for number in range(_MOST_ROUNDS + 1):
            options: dict[str, Any] = {}
            if tools and self._takes_tools:
                options["tools"] = [_described(tool) for tool in tools]
                options |= {"tool_choice": "none"} if number == _MOST_ROUNDS else {}
            try:
                said = self._complete(messages, prompt.reply_tokens, on_text, **options)
            except faults.RefusedError:
                if not options:
                    raise
                self._takes_tools = False
                return self.reply(prompt, on_text)
            if not said.tool_calls:
                return _clean(said.content)
            messages.append(said.model_dump(exclude_none=True))
            for count, call in enumerate(said.tool_calls):
                result = _run(tools, call.function) if count < _MOST_TOOL_CALLS else "Too many."
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": self.masked(result)}
                )
        raise BadReplyError(f"{self.name} went on looking, and gave no answer")

    def structured(self, prompt: Prompt, schema: Mapping[str, Any]) -> dict[str, Any]:
        while True:
            options = _json_options(self._json_modes[0], schema)
            try:
                said = self._complete(self._messages(prompt), prompt.reply_tokens, None, **options)
                return replies.json_object(_clean(said.content), schema["required"])
            except faults.RefusedError:
                if len(self._json_modes) == 1:
                    raise
                del self._json_modes[0]

    def _messages(self, prompt: Prompt) -> list[Message]:
        turns = [("system", prompt.system)]
        for shown, reply in prompt.examples:
            turns += [("user", shown), ("assistant", reply)]
        turns.append(("user", self.masked(prompt.user)))
        return [{"role": role, "content": content} for role, content in turns]

    def masked(self, part: str, whole: str = "") -> str:
        return part if self._to.is_local else secrets.mask_part(part, whole)

    def _complete(
        self,
        messages: list[Message],
        tokens: int,
        on_text: Callable[[str], None] | None,
        **options: Any,
    ) -> Any:
        """A whole message. A model that spent its tokens on thought gets more, and tries again."""
        thinks = self._has_thought or self._known.get("supports_reasoning")
        thinking = _THINKING_TOKENS if thinks else 0
        most = min(tokens + thinking, self._known.get("max_output_tokens") or tokens + thinking)
        if self._is_ollama:
            options |= {"num_ctx": self.context_tokens + thinking, "reasoning_effort": "none"}
        if on_text:
            options |= {"stream": True, "stream_options": {"include_usage": True}}
        response = self._request(messages, max_tokens=most, **options)
        response = self._collected(response, on_text) if on_text else response
        self._count(response)
        if not response or not response.choices:
            raise BadReplyError(f"{self.name} sent an empty answer")
        said, ending = response.choices[0].message, response.choices[0].finish_reason
        if ending == "length" and not thinks and _shows_thought(response):
            self._has_thought = True
            return self._complete(messages, tokens, on_text, **options)
        if ending in ("length", "content_filter"):
            raise BadReplyError(f"{self.name}'s reply was cut off")
        return said

    def _request(self, messages: list[Message], **options: Any) -> Any:
        litellm, to = load_litellm(), self._to
        self.usage.calls += 1
        self.last_sent = "\n".join(f"{m['role']}: {_spelled(m)}" for m in messages)

        def call() -> Any:
            return litellm.completion(
                model=to.model,
                messages=messages,
                api_base=to.base,
                api_key=to.key,
                timeout=self._settings.model_timeout,
                temperature=0,
                num_retries=0,
                max_retries=0,
                **options,
            )

        return faults.with_retries(lambda: self._guarded(call))

    def _collected(self, stream: Any, on_text: Callable[[str], None]) -> Any:
        deadline = time.monotonic() + self._settings.model_timeout * _TIMEOUTS_FOR_A_STREAM
        chunks, text = [], ""
        while (chunk := self._guarded(lambda: next(stream, None))) is not None:
            chunks.append(chunk)
            if chunk.choices and (more := chunk.choices[0].delta.content):
                on_text(_clean(text := text + more))
            if time.monotonic() > deadline:
                raise LanguageModelError(f"{self.name} took too long to finish its answer")
        return self._guarded(lambda: load_litellm().stream_chunk_builder(chunks))

    def _guarded(self, call: Callable[[], _T]) -> _T:
        try:
            return call()
        except Exception as error:  # noqa: BLE001 (litellm's errors share no base class)
            # The original may quote the key, so it is not chained.
            timeout = self._settings.model_timeout
            raise faults.translate(error, self.name, self._to, timeout) from None

    def _count(self, response: Any) -> None:
        if not (used := getattr(response, "usage", None)):
            return
        self.usage.tokens += used.total_tokens or 0
        if "input_cost_per_token" in (price := self._known):
            cost = (used.prompt_tokens or 0) * price["input_cost_per_token"]
            cost += (used.completion_tokens or 0) * price.get("output_cost_per_token", 0)
            self.usage.cost = (self.usage.cost or 0.0) + cost


def _clean(text: str | None) -> str:
    return replies.without_thinking((text or "").encode(errors="ignore").decode().replace("\0", ""))


def _spelled(message: Message) -> str:
    calls = (call["function"] for call in message.get("tool_calls", ()))
    return " ".join([message.get("content", ""), *(f"{c['name']} {c['arguments']}" for c in calls)])


def _shows_thought(response: Any) -> bool:
    said = response.choices[0].message
    details = getattr(getattr(response, "usage", None), "completion_tokens_details", None)
    return bool(
        getattr(said, "reasoning_content", None)
        or getattr(details, "reasoning_tokens", None)
        or not _clean(said.content)
        or "</think>" in said.content
    )


def _described(tool: Tool) -> dict[str, Any]:
    parameters = {n: {"type": "string", "description": d} for n, d in tool.parameters.items()}
    details = {"description": tool.description, "parameters": object_schema(**parameters)}
    return {"type": "function", "function": {"name": tool.name, **details}}


def _run(tools: Sequence[Tool], called: Any) -> str:
    try:
        tool, given = {t.name: t for t in tools}[called.name], json.loads(called.arguments)
        arguments = [str(given[name]) for name in tool.parameters]
    except (LookupError, ValueError, TypeError):
        return "There is no such tool, or an argument is missing."
    return tool.run(*arguments)


def _json_options(mode: str | None, schema: Mapping[str, Any]) -> dict[str, Any]:
    details = {"json_schema": {"name": "reply", "schema": schema}} if mode == "json_schema" else {}
    return {"response_format": {"type": mode, **details}} if mode else {}


def _bypass_proxies() -> None:
    for name in ("NO_PROXY", "no_proxy"):
        listed = filter(None, os.environ.get(name, "").split(","))
        os.environ[name] = ",".join(dict.fromkeys([*listed, *destination.LOOPBACK[:2]]))

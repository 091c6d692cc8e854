"""A language model on loopback that says what a test tells it to, as OpenAI's or Ollama's does."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from brain_cli.llm import prompting

USUAL = {
    "answer": "I don't know.",
    "answer-open": "I don't know.",
    "facts": {"facts": [], "user": []},
    "links": {"links": []},
    "interests": {"user": []},
    "insight": {"title": "Unsupported", "summary": "Zebras quarrel."},
    "other": "Ready.",
}
TASKS = {prompting.load(name, 0).system: name for name in USUAL if name != "other"}
HANG = object()
_COMMON = {"id": "1", "created": 1, "model": "scripted"}
_USAGE = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}


class Failure(NamedTuple):
    status: int
    message: str = "it failed"
    retry_after: str | None = None
    details: tuple = ()


class Ending(NamedTuple):
    """A reply that does not end as it should. With no reason, the stream just stops."""

    text: str
    reason: str | None = "length"


class Call(NamedTuple):
    name: str
    arguments: dict


class Request(NamedTuple):
    task: str
    prompt: str
    body: dict
    headers: dict

    def number(self, words):
        """Of the memory that has these words, in the prompt or in a tool's result."""
        shown = "\n".join(m.get("content") or "" for m in self.body["messages"][3:])
        return next(line for line in shown.splitlines() if words in line).partition(" ")[0]


class ScriptedModel(ThreadingHTTPServer):
    """`replies` maps a task to a reply, a list to use in turn, or a function of the request."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = dict(USUAL)
        self.requests = []
        self.size = "8B"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def prompts(self, task):
        return [request.prompt for request in self.requests if request.task == task]

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.replies[request.task]
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return reply(request) if callable(reply) else reply

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "messages" not in body:
            self._send(200, json.dumps({"details": {"parameter_size": self.server.size}}))
            return
        task = TASKS.get(body["messages"][0]["content"], "other")
        request = Request(task, body["messages"][-1]["content"], body, dict(self.headers))
        reply = self.server.reply_to(request)
        if reply is HANG:
            self.server.closing.wait(20)
        elif isinstance(reply, Failure):
            error = json.dumps({"error": {"message": reply.message, "details": reply.details}})
            self._send(reply.status, error, retry_after=reply.retry_after)
        elif isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            call = {"index": 0, "id": "c1", "type": "function", "function": function}
            self._stream([{"role": "assistant", "tool_calls": [call]}], "tool_calls")
        elif isinstance(reply, Ending):
            self._say(*reply, body)
        else:
            self._say(reply if isinstance(reply, str) else json.dumps(reply), "stop", body)

    def _say(self, text, reason, body):
        message = {"role": "assistant", "content": text}
        if self.path == "/api/chat":
            done = {"message": message, "done": True, "done_reason": reason}
            self._send(200, json.dumps(_COMMON | done) + "\n")
        elif body.get("stream"):
            self._stream([{"content": text[at : at + 3]} for at in range(0, len(text), 3)], reason)
        else:
            choice = {"index": 0, "message": message, "finish_reason": reason}
            self._send(200, json.dumps(_COMMON | {"choices": [choice], "usage": _USAGE}))

    def _stream(self, deltas, reason):
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
        if reason:
            chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
            chunks.append({"choices": [], "usage": _USAGE})
        events = [*(json.dumps(_COMMON | chunk) for chunk in chunks), *["[DONE]"] * bool(reason)]
        self._send(200, "".join(f"data: {e}\n\n" for e in events), "text/event-stream")

    def _send(self, status, text, kind="application/json", retry_after=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(text.encode())


def link(relation, old_words="", new_words="", old=1, reason="Because."):
    fields = {"old": old, "relation": relation, "reason": reason}
    return {"links": [fields | {"old_words": old_words, "new_words": new_words}]}

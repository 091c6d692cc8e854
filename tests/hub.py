"""A model hub on loopback, with tiny models whose makers publish ONNX."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from brain_cli.encoders import probes

COMMIT = "0" * 40
ONNX = "onnx/model.onnx"
_LARGE = (ONNX, "model.safetensors")


def tiny_embedder(**configuration):
    """Its files. A word's vector is random, but for `automobile`, which has that of `car`."""
    words = sorted(set(" ".join(sum(probes.PAIRS, ())).lower().split()) - {"car"})
    vocabulary = {word: n for n, word in enumerate(["[UNK]", "car", "automobile", *words])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.Whitespace(),
    )
    # Over the 10 MB that the hub's client reads at once.
    table = np.random.default_rng(0).normal(size=(50_000, 64)).astype(np.float32)
    table[0], table[2] = table[0] / 100, table[1]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "tiny",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "n"])
         for name in ("input_ids", "attention_mask")],
        [helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "n", 64])],
        [numpy_helper.from_array(table, "table")],
    )  # fmt: skip
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return {
        "config.json": b"{}",
        "config_sentence_transformers.json": json.dumps(configuration).encode(),
        "tokenizer.json": tokenizer.to_str().encode(),
        "model.safetensors": b"never needed",
        ONNX: model.SerializeToString(),
    }


class Hub(ThreadingHTTPServer):
    """Serves `files` under any name. `requests` has each download's file, start and token."""

    def __init__(self, files):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests, self.token = files, [], None
        self.stall_at = None
        """If set, the ONNX file stops at this byte until `go_on` is set."""
        self.go_on = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A client that was killed."""

    def stop(self):
        self.go_on.set()
        self.shutdown()
        self.server_close()


def _entry(name, content):
    lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 1}
    entry = {"type": "file", "path": name, "size": len(content), "oid": lfs["oid"][:40]}
    return entry | ({"lfs": lfs} if name in _LARGE else {})


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, token = self.server, self.headers.get("Authorization")
        if "/tree/" in self.path:
            return self._send(
                200, json.dumps([_entry(*file) for file in hub.files.items()]).encode()
            )
        if self.path.startswith("/api/"):
            return self._send(200, json.dumps({"id": "any", "sha": COMMIT}).encode())
        if hub.token and token != f"Bearer {hub.token}":
            return self._send(401, b"", {"X-Error-Code": "GatedRepo"})
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        start = int(self.headers.get("Range", "=0-").partition("=")[2].rstrip("-"))
        if self.command == "GET":
            hub.requests.append((name, start, token))
        headers = {"X-Repo-Commit": COMMIT, "ETag": hashlib.sha256(hub.files[name]).hexdigest()}
        stall_at = hub.stall_at if name == ONNX else None
        return self._send(206 if start else 200, hub.files[name][start:], headers, stall_at)

    do_HEAD = do_GET

    def _send(self, status, body, headers=(), stall_at=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:stall_at])
            if stall_at is not None:
                self.server.go_on.wait()
                self.wfile.write(body[stall_at:])

    def log_message(self, *_):
        pass

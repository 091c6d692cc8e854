"""An embedder that hashes words, for tests that are about the store and not about meaning."""

import zlib

import numpy as np

from brain_cli.encoders.protocols import Calibration
from brain_cli.language import terms


class HashingEmbedder:
    def __init__(self, name):
        self.name = self.fingerprint = name
        self.size = int(name.split("-")[2])
        self.calibration = Calibration(0.0, 0.5, 0.0, [0.0] * self.size)
        self.embedded = []

    def embed_query(self, text):
        vector = np.full(self.size, 1e-3, dtype=np.float32)
        for term in terms.key_terms(text):
            vector[zlib.crc32((self.name + term).encode()) % self.size] += 1
        return vector / np.linalg.norm(vector)

    def embed_passages(self, texts):
        self.embedded += texts
        return np.array([self.embed_query(text) for text in texts])


class Loaded(dict):
    """The real models, shared by all tests, and any called `stand-in-DIMENSIONS[-MORE]`."""

    def __init__(self, real):
        super().__init__()
        self._real = real
        self.stand_ins = {}

    def __contains__(self, key):
        return key[1].name.startswith("stand-in") or key in self._real

    def __setitem__(self, key, model):
        self._real[key] = model

    def __getitem__(self, key):
        if key in self._real:
            return self._real[key]
        name = key[1].name.rpartition("-")[0]
        return self.stand_ins.setdefault(name, HashingEmbedder(name))

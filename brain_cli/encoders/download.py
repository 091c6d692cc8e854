"""Fetches a model's files into the Hugging Face cache, where other programs find them too."""

from __future__ import annotations

import errno
import hashlib
import os
from fnmatch import fnmatch
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

from brain_cli.errors import EncoderError
from brain_cli.model import Progress

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"

_ONNX = "onnx/model.onnx"
_WEIGHTS = ("*.safetensors", "*pytorch_model.bin")
_SMALL_FILES = {
    "allow_patterns": ["*.json", "*.txt", "*.model"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}
_OF_THE_DISK = (errno.ENOSPC, errno.EACCES, errno.EROFS)
_MEGABYTE = 1_000_000


class ModelFiles:
    """A model by its hub name or its folder. The network is used only for what is missing."""

    def __init__(self, name: str, progress: Progress = lambda *_: None) -> None:
        self._name = name
        self._progress = progress
        self._token: str | bool = False
        self._is_local = Path(name).is_dir()
        self.folder = Path(name) if self._is_local else self._from_hub()

    def onnx(self) -> Path | None:
        """The makers' own ONNX file, unless it would be a download and the weights would not."""
        path = self.folder / _ONNX
        if not (path.exists() or self._is_local or self._weights_here()) and self._has_onnx():
            for file in self._listed_weights():
                # A model is known by its weights, whichever way it came.
                (self.folder / f"{Path(file.path).name}.sha256").write_text(file.lfs.sha256)
            self._download(self._listing[_ONNX])
        return path if path.exists() else None

    def fetch_weights(self) -> None:
        if not (self._is_local or self._weights_here()):
            # Those in subfolders come first, so that having the main ones means having all.
            for file in sorted(self._listed_weights(), key=lambda file: "/" not in file.path):
                self._download(file)

    def digests(self) -> list[bytes]:
        """Of the weights, or of the ONNX file if they are not known."""
        if weights := _weights_in(self.folder):
            return [_sha256(path) for path in weights]
        noted = [bytes.fromhex(path.read_text()) for path in sorted(self.folder.glob("*.sha256"))]
        return noted or [_sha256(self.folder / _ONNX)]

    def _weights_here(self) -> bool:
        return _has_weights(self.folder)

    def _has_onnx(self) -> bool:
        """A model of over 2 GB keeps its tensors in a second file, and is too large to quantise."""
        return _ONNX in self._listing and f"{_ONNX}_data" not in self._listing

    def _from_hub(self) -> Path:
        """Another program may have cached the weights without the files that say how to pool."""
        cached = self._cached()
        if cached and (cached / "modules.json").exists():
            return cached
        try:
            return self._small_files()
        except EncoderError:
            if cached:
                return cached
            raise

    def _cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        if not isinstance(config := try_to_load_from_cache(self._name, "config.json"), str):
            return None
        folder = Path(config).parent
        return folder if _has_weights(folder) or (folder / _ONNX).exists() else None

    def _small_files(self) -> Path:
        """The user's token names them, so it is sent only for a model that is refused without."""
        from huggingface_hub import get_token, is_offline_mode, snapshot_download

        fetch: Any = partial(snapshot_download, self._name, **_SMALL_FILES)
        for self._token in dict.fromkeys((False, get_token() or False)):
            try:
                return Path(fetch(token=self._token))
            except OSError as error:
                if error.errno in _OF_THE_DISK:
                    raise
                if not _is_refusal(error):
                    why = (
                        "HF_HUB_OFFLINE is set"
                        if is_offline_mode()
                        else "the hub cannot be reached"
                    )
                    raise EncoderError(f"it has not been downloaded, and {why}") from error
        other = "your token may not read it" if self._token else "it is gated and needs HF_TOKEN"
        raise EncoderError(f"the hub has no model of that name, or {other}")

    @cached_property
    def _listing(self) -> dict[str, Any]:
        from huggingface_hub import list_repo_tree

        files = list_repo_tree(
            self._name, recursive=True, revision=self.folder.name, token=self._token
        )
        return {file.path: file for file in files if getattr(file, "lfs", None)}

    def _listed_weights(self) -> list[Any]:
        own = [file for path, file in self._listing.items() if not path.startswith("openvino/")]
        return next(filter(None, ([f for f in own if fnmatch(f.path, p)] for p in _WEIGHTS)), [])

    def _download(self, file: Any) -> None:
        """The hub's own client throws a partial file away, so this keeps one to resume from."""
        from filelock import FileLock
        from huggingface_hub import hf_hub_url
        from huggingface_hub.file_download import http_get

        path = self.folder / file.path
        path.parent.mkdir(exist_ok=True)
        part = path.with_name(f"{path.name}.part")
        with FileLock(f"{part}.lock"):
            if path.exists():
                return
            with part.open("ab") as output:
                http_get(
                    hf_hub_url(self._name, file.path, revision=self.folder.name),
                    _Counted(output, file.size, self._progress),  # type: ignore[arg-type]
                    resume_size=output.tell(),
                    headers={"Authorization": f"Bearer {self._token}"} if self._token else None,
                    expected_size=file.size,
                )
            if _sha256(part).hex() != file.lfs.sha256:
                part.write_bytes(b"")
                raise OSError(f"{file.path} arrived damaged")
            part.rename(path)


class _Counted:
    """A file that reports how much of it has been written."""

    def __init__(self, file: BinaryIO, size: int, progress: Progress) -> None:
        self._file, self._size, self._progress = file, size, progress
        self.seek, self.tell, self.truncate = file.seek, file.tell, file.truncate

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._progress("downloading", self.tell() // _MEGABYTE, self._size // _MEGABYTE)


def _is_refusal(error: BaseException) -> bool:
    responses = (getattr(one, "response", None) for one in (error, error.__cause__))
    return any(getattr(response, "status_code", 0) in (401, 403, 404) for response in responses)


def _has_weights(folder: Path) -> bool:
    is_whole = not any(folder.glob("*.part"))
    return is_whole and any(path.parent == folder for path in _weights_in(folder))


def _weights_in(folder: Path) -> list[Path]:
    return next(filter(None, (sorted(folder.rglob(pattern)) for pattern in _WEIGHTS)), [])


def _sha256(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()

"""Loads a prepared model from its folder."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from brain_cli.encoders.manifest import Manifest, Role
from brain_cli.errors import EncoderError


def load(role: Role, place: Path) -> Any:
    from brain_cli.encoders import runtime

    try:
        if role == "reader":
            from brain_cli.encoders.reader import OnnxReader

            return OnnxReader(place)
        manifest = Manifest.read(place)
        if manifest.runtime != "sentence-transformers":
            return runtime.compiled(role, place, manifest)
        from brain_cli.encoders import original

        return runtime.uncompiled(role, original.load(role, Path(manifest.folder)), manifest)
    except Exception as error:
        # A native module reports Ctrl-C during its import as an ImportError.
        if isinstance(error.__cause__ or error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        if role == "reader":
            raise EncoderError(
                f"The reader in {place} does not load. Install brain again"
            ) from error
        raise EncoderError(
            f"The cached model in {place} does not load ({type(error).__name__}). "
            "Delete that folder, and it is prepared again"
        ) from error

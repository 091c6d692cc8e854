"""Makes a rename outlast a loss of power."""

import os
from pathlib import Path


def sync_folder(folder: Path) -> None:
    """It does nothing on Windows, which cannot open a folder."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

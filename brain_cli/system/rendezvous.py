"""Where the launcher meets the warm process, and what they say. It must import almost nothing."""

import os
import stat
import sys
import zlib

PROTOCOL = 2

# From the launcher, after its request.
INTERRUPT = b"i"
# From the worker. Until COMMITTED, running the command again elsewhere is safe.
ACCEPTED = b"a"
COMMITTED = b"c"
DONE = b"d"  # The exit status follows.
PAGE = b"p"  # The exit status follows, and then text for the pager.


def address(env: "dict[str, str]", create: bool = False) -> str | None:
    """A path with no ending, in a folder that only this user can enter. None if there is none."""
    # On macOS a fork crashes once a system framework has loaded, as one does to look up a proxy.
    if os.name != "posix" or sys.platform == "darwin":
        return None
    root = env.get("XDG_RUNTIME_DIR") or env.get("TMPDIR") or "/tmp"
    folder = f"{root}/brain-{os.getuid()}"
    try:
        if create:
            os.makedirs(folder, 0o700, exist_ok=True)  # noqa: PTH103 (pathlib is slow to import)
        found = os.lstat(folder)
    except OSError:
        return None
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        return None
    path = f"{folder}/{zlib.crc32(os.fsencode(_identity())):08x}"
    # A socket's path has a limit of about a hundred bytes.
    return path if len(os.fsencode(path)) < 96 else None


def _identity() -> str:
    """Each install has its own process, and so has each sandbox, which must stay sealed."""
    parts = [sys.prefix, __file__]
    for namespace in ("net", "mnt"):
        try:  # noqa: SIM105 (contextlib is slow to import)
            parts.append(os.readlink(f"/proc/self/ns/{namespace}"))  # noqa: PTH115
        except OSError:
            pass
    return " ".join(parts)

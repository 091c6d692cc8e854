"""The files that an export puts beside its notes: second copies, indexes and settings."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

_ID = "[0-9a-f]{32}"
_ALWAYS = re.compile(
    r"\.textbundle/info\.json$|\.bear2bk/(?:tags|backup)\.json$|(?:^|/)Takeout/archive_browser\.html$"
    r"|(?:^|/)Keep/Labels\.txt$|(?:^|/)Export-[0-9a-f-]{36}[^/]*/index\.html$|(?:^|/)~\$[^/]*\.docx$"
    r"|\.mbox/table_of_contents$|\.msf$"
)
_STANDARD_NOTES = "Standard Notes Backup and Import File.txt"
_BESIDE_CHATS = {
    "chat.html", "message_feedback.json", "model_comparisons.json", "shared_conversations.json",
    "user.json", "users.json", "user_settings.json", "projects.json",
}  # fmt: skip
Start = Callable[[PurePosixPath], bytes | None]
"""The first bytes of a file: none for a folder, and None if nothing is there."""


def is_companion(path: PurePosixPath, start_of: Start) -> bool:
    if _ALWAYS.search(path.as_posix()):
        return True
    if path.name in _BESIDE_CHATS and start_of(path.with_name("conversations.json")) is not None:
        return True
    if path.suffix == ".html":
        return b'"isTrashed"' in (start_of(path.with_suffix(".json")) or b"")
    if path.suffix == ".csv" and (table := re.fullmatch(rf"((.*) {_ID})(?:_all)?", path.stem)):
        # Each row of a Notion table is a page too, in a folder of the table's name.
        return any(start_of(path.parent / name) is not None for name in table.groups())
    if path.suffix in (".txt", ".md", ".json") and "Items" in path.parts[-3:-1]:
        return any(start_of(up / _STANDARD_NOTES) is not None for up in path.parents[1:3])
    if path.suffix == ".txt":
        home = path.parent.parent if path.parent.name == "trash" else path.parent
        return b'"activeNotes"' in (start_of(home / "source/notes.json") or b"")
    return False

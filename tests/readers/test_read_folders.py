import os
import subprocess
import sys
from pathlib import Path

from brain_cli.model import LeftOut, Skipped
from brain_cli.readers import format_of, is_document, walk


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("words")


def listed(folder):
    return [
        item if isinstance(item, Skipped) else item.relative_to(folder).as_posix()
        for item in walk(folder)
        if not isinstance(item, LeftOut)
    ]


def test_formats_go_by_ending():
    assert [format_of(Path(name)) for name in ("a.MD", "a.png", "md")] == ["markdown", None, None]
    assert is_document("pdf")
    assert not is_document("csv")


def test_notes_are_listed_in_order_without_clutter(tmp_path):
    make(tmp_path, "🌱.md", "b/c.TXT", "a.md", "[.md")
    make(tmp_path, ".obsidian/app.json", ".draft.md", "photo.png", "logseq/bak/pages/a.md")
    assert listed(tmp_path) == ["[.md", "a.md", "b/c.TXT", "🌱.md"]


def test_nested_gitignore(tmp_path):
    make(tmp_path, "top.md", "a.txt", "private/a.md", "sub/top.md", "sub/a.txt", "sub/keep.txt")
    (tmp_path / ".gitignore").write_bytes(b"\xef\xbb\xbf*.txt\r\n!\r\n/top.md\r\nprivate/\r\n")
    (tmp_path / "sub/.gitignore").write_text("!keep.txt\n")
    assert listed(tmp_path) == ["sub/keep.txt", "sub/top.md"]


def test_links_are_followed_outwards_but_never_in_circles(tmp_path):
    make(tmp_path, "vault/z/a.md", "other/b.md", "unrelated.md")
    vault = tmp_path / "vault"
    (vault / "alias").symlink_to(vault / "z")
    (vault / "up").symlink_to(tmp_path)
    (vault / "shared").symlink_to(tmp_path / "other")
    (tmp_path / "other/again").symlink_to(tmp_path / "other")
    (vault / "self.md").symlink_to(vault / "self.md")
    assert listed(vault) == ["shared/b.md", "z/a.md"]


def test_special_files_are_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    os.mkfifo(tmp_path / ".gitignore")
    assert listed(tmp_path) == [Skipped(str(tmp_path / "pipe.md"), "not a regular file")]


def test_an_unreadable_folder_is_skipped(tmp_path, monkeypatch):
    make(tmp_path, "locked/a.md", "open/b.md")
    iterdir = Path.iterdir

    def refuse(path):  # Permissions would not stop root, who may be running the tests.
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    skipped = Skipped(str(tmp_path / "locked"), "cannot be read: Permission denied")
    assert listed(tmp_path) == [skipped, "open/b.md"]


def test_no_parser_is_imported_until_it_is_needed():
    program = "import sys, brain_cli.readers as r; r.find_links('a [b]'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = {"yaml", "markdown_it", "bs4", "pypdf", "chardet", "dateutil", "pathspec"}
    assert not heavy & set(loaded)

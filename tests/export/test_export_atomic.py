import errno
import os
import stat

import pytest

from brain_cli.errors import BrainError, UsageError
from brain_cli.export.atomic import atomic_file, atomic_folder


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_file_appears_whole_and_private(tmp_path):
    target = tmp_path / "out.txt"
    target.write_text("old")
    with atomic_file(target) as temporary:
        temporary.write_text("new")
        assert temporary.parent == tmp_path
        assert target.read_text() == "old"
    assert target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600
    assert names(tmp_path) == ["out.txt"]


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    target = tmp_path / "out.txt"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(target) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "old"
    assert names(tmp_path) == ["out.txt"]


@pytest.mark.parametrize("atomic", [atomic_file, atomic_folder])
def test_a_system_error_names_its_cause(tmp_path, atomic):
    with pytest.raises(BrainError, match="out: No space left"), atomic(tmp_path / "out"):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    with pytest.raises(BrainError, match="No such file"), atomic(tmp_path / "absent" / "out"):
        pass
    assert names(tmp_path) == []


def test_a_file_is_written_through_a_symlink(tmp_path):
    (tmp_path / "link").symlink_to("real")
    with atomic_file(tmp_path / "link") as temporary:
        temporary.write_text("new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"


def test_a_file_does_not_replace_a_folder_or_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="is a folder"), atomic_file(tmp_path):
        pass
    with pytest.raises(UsageError, match="not a regular file"), atomic_file(tmp_path / "pipe"):
        pass


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_takes_a_free_name_or_an_empty_folder(tmp_path, exists):
    target = tmp_path / "vault"
    if exists:
        target.mkdir()
    with atomic_folder(target) as temporary:
        (temporary / "a.md").write_text("a")
    assert names(tmp_path) == ["vault"]
    assert names(target) == ["a.md"]


@pytest.mark.parametrize("name", ["vault", "vault/mine.md"])
def test_a_folder_never_replaces_the_users_files(tmp_path, name):
    (tmp_path / "vault").mkdir()
    (tmp_path / "vault/mine.md").write_text("mine")
    with pytest.raises(UsageError, match="not an empty folder"), atomic_folder(tmp_path / name):
        pass
    assert (tmp_path / "vault/mine.md").read_text() == "mine"


def test_a_file_that_arrives_during_the_export_survives(tmp_path):
    target = tmp_path / "vault"
    target.mkdir()
    with pytest.raises(BrainError, match="not empty"), atomic_folder(target):
        (target / "mine.md").write_text("mine")
    assert names(target) == ["mine.md"]
    assert names(tmp_path) == ["vault"]


def test_the_current_folder_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match="current folder"), atomic_folder(tmp_path):
        pass

import shutil

import keyring
import pytest
from keyring.backend import KeyringBackend

SECRET = 'it\'s a "long" pässphrase'


@pytest.fixture
def locked(quick):
    note = quick.add("Locker word is zqxjvmarker")
    quick("encrypt", BRAIN_PASSPHRASE=SECRET)
    return note


def test_no_plain_copy_is_left_and_the_file_opens_anywhere(quick, locked):
    assert b"zqxjvmarker" not in quick.bytes_on_disk()
    elsewhere = quick.another()
    elsewhere.db.parent.mkdir()
    shutil.copy(quick.db, elsewhere.db)
    elsewhere.env["BRAIN_PASSPHRASE"] = SECRET
    assert elsewhere.found("locker") == [locked]
    elsewhere("doctor")


@pytest.mark.parametrize(
    ("given", "message"), [("", "BRAIN_PASSPHRASE"), ("wrong", "does not open")]
)
def test_a_wrong_or_missing_passphrase_touches_nothing(quick, locked, given, message):
    before = quick.db.read_bytes()
    for command in (["add", "more"], ["sleep"], ["show"]):
        assert message in quick(*command, BRAIN_PASSPHRASE=given, status=1).err
    assert quick.db.read_bytes() == before


def test_the_store_is_unlocked_before_the_editor_opens(quick, locked):
    quick("add", typing=True, status=1, EDITOR=quick.editor(f"touch {quick.folder}/opened"))
    assert not (quick.folder / "opened").exists()


def test_changing_the_passphrase_and_decrypting(quick, locked):
    quick("encrypt", BRAIN_PASSPHRASE=SECRET, BRAIN_NEW_PASSPHRASE="second")
    quick("show", BRAIN_PASSPHRASE=SECRET, status=1)
    quick("decrypt", BRAIN_PASSPHRASE_COMMAND="printf 'second\\nuser: me'")
    assert quick.found("locker") == [locked]


def test_a_new_encrypted_store_opens_empty(quick):
    quick("encrypt", BRAIN_PASSPHRASE=SECRET)
    assert quick.json("show", "recent", BRAIN_PASSPHRASE=SECRET) == {"recent": []}
    quick("show", BRAIN_PASSPHRASE="wrong", status=1)


def test_exports_say_when_they_are_in_the_clear(quick, locked):
    quick.env["BRAIN_PASSPHRASE"] = SECRET
    assert "export is not" in quick("export", "all.jsonl", "-q").err
    assert quick("export", "backup.sqlite").err == ""
    assert b"zqxjvmarker" not in (quick.folder / "backup.sqlite").read_bytes()
    assert quick.found("locker", "--db", "backup.sqlite") == [locked]


def test_forget_works_on_an_encrypted_store(quick, locked):
    quick("forget", locked, "--yes", BRAIN_PASSPHRASE=SECRET)
    quick("decrypt", BRAIN_PASSPHRASE=SECRET)
    assert b"zqxjvmarker" not in quick.bytes_on_disk()


def test_a_store_that_is_open_elsewhere_is_left_as_it_is(quick, monkeypatch):
    from brain_cli.store.store import Store

    monkeypatch.setattr("brain_cli.store.rekey._SECONDS_TO_WAIT", 0.1)
    note = quick.add("Oil the hinge")
    other = Store.open(quick.db, lambda: None)
    assert "has the store open" in quick("encrypt", BRAIN_PASSPHRASE=SECRET, status=1).err
    other.close()
    assert quick.found("hinge") == [note]


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, *key):
        return self.kept.get(key)

    def set_password(self, service, name, password):
        self.kept[service, name] = password

    def delete_password(self, *key):
        del self.kept[key]


def test_the_keyring_keeps_the_passphrase(quick, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring := MemoryKeyring())
    note = quick.add("Oil the hinge")
    quick("config", "set", "keyring", "true")
    quick("encrypt", BRAIN_NEW_PASSPHRASE=SECRET)
    assert (list(ring.kept.values()), quick.found("hinge")) == ([SECRET], [note])
    quick("decrypt")
    assert ring.kept == {}

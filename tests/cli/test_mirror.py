import pytest


@pytest.fixture
def folder(quick):
    quick("config", "set", "mirror", "vault/copy")
    return quick.folder / "vault/copy"


def copies(folder):
    return sorted(file.read_text().rpartition("---\n")[2] for file in folder.glob("*.md"))


def test_sleep_copies_what_is_not_a_file_already_and_does_not_read_it_back(quick, folder):
    quick.write("vault/tea.md", "Green tea wants 80 degrees")
    quick("add", "vault")
    note = quick.add("Oil the hinge")
    assert (quick.phases()["mirror"], copies(folder)) == (1, ["Oil the hinge"])
    assert (quick.phases()["mirror"], quick.counts()) == (0, {"note": 2})
    quick("edit", note, EDITOR=quick.editor('printf "Oil the gate" > "$1"'))
    quick("sleep")
    assert copies(folder) == ["Oil the gate"]


def test_a_file_of_the_users_and_a_copy_that_they_edited_are_left_alone(quick, folder):
    note = quick.add("Oil the hinge")
    quick("sleep")
    next(folder.glob("*.md")).write_text("My own words")
    (folder / "mine.md").write_text("Mine")
    quick("edit", note, "--tag", "house")
    assert "was edited" in quick("sleep").err
    assert copies(folder) == ["Mine", "My own words"]


def test_forget_removes_the_copy_even_after_the_setting_is_gone(quick, folder):
    quick.add("garage keypad 4417, shed padlock 2093")
    quick.ask("shed padlock")
    correction = quick.json("correct", "oops, 7755")["correction"]["id"]
    quick("sleep")
    quick("config", "unset", "mirror")
    quick("forget", correction, "--yes")
    assert copies(folder) == ["garage keypad 4417, shed padlock 2093"]
    assert not any("7755" in file.name + file.read_text() for file in folder.iterdir())


def test_an_encrypted_store_is_mirrored_only_if_the_user_insists(quick, folder):
    quick.env["BRAIN_PASSPHRASE"] = "s3cret"
    quick.add("Oil the hinge")
    quick("encrypt")
    assert "mirror_plaintext" in quick("config", "set", "mirror", "other", status=2).err
    assert "mirror_plaintext" in quick("sleep", status=1).err
    assert not folder.exists()
    quick("config", "set", "mirror_plaintext", "true")
    quick("sleep")
    assert copies(folder) == ["Oil the hinge"]

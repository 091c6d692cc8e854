import subprocess
from datetime import datetime, timedelta

import pytest


def test_one_line_is_installed_and_removed_among_others(quick, home):
    (home / "crontab").write_text("# mine\n0 1 * * * backup\n")
    for at in ("02:15", "03:00"):
        quick("sleep", "--schedule", at)
    *others, ours = (home / "crontab").read_text().splitlines()
    assert others == ["# mine", "0 1 * * * backup"]
    assert ours.startswith("0 * * * * ")
    quick("sleep", "--unschedule")
    assert (home / "crontab").read_text() == "# mine\n0 1 * * * backup\n"


def test_the_line_works_in_a_bare_environment_with_an_awkward_path(brain, home):
    brain.env["BRAIN_DB"] = str(brain.folder / "50% of 'my' $(notes).db")
    brain.wait(days=-2)
    brain.add("Oil the hinge", "--defer")
    line = brain.json("sleep", "--schedule", "03:00")["line"]
    command = line.split(" ", 5)[5]
    assert "%" not in command.replace("\\%", "")
    bare = {"HOME": str(home), "PATH": "/usr/bin:/bin", "HF_HOME": brain.env["HF_HOME"]}
    brain.another().add("Makes sure that the model is prepared")
    done = subprocess.run(["sh", "-c", command.replace("\\%", "%")], env=bare, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert brain.json("show")["pending"] == 0


def test_shell_only_settings_are_named_and_secrets_left_out(quick, home):
    result = quick("sleep", "--schedule", "03:00", BRAIN_MODEL="openai/x", BRAIN_API_KEY="s3cret")
    assert "BRAIN_MODEL" in result.err
    assert "BRAIN_API_KEY" in result.err
    assert "s3cret" not in (home / "crontab").read_text() + result.err


def test_a_missed_hour_is_caught_up_once(quick):
    at = f"{datetime.now() + timedelta(hours=2):%H:%M}"
    quick("sleep", "--schedule", at)
    runs = []
    for hours in (1, 9, 1, 20):
        quick.wait(seconds=hours * 3600)
        runs.append(bool(quick("sleep", "--due", at).out))
    assert runs == [False, True, False, True]


def test_show_warns_of_a_sleep_that_failed_or_is_overdue(quick):
    note = quick.write("vault/a.md", "Oil the hinge")
    quick("add", "vault")
    quick("sleep", "--schedule", "03:00")
    note.unlink()
    quick.wait(days=1)
    quick("sleep", "--due", "03:00", status=1)
    assert "failed in sync" in quick("show").err
    quick.wait(days=3)
    assert "No scheduled sleep has finished" in quick("show").err


def test_without_cron_the_line_is_printed(quick):
    assert "--due 03:00" in quick("sleep", "--schedule", "03:00", PATH="/nowhere", status=1).out


def test_a_crontab_that_cannot_be_read_is_left_alone(quick, home):
    (home / "bin/crontab").write_text('#!/bin/sh\necho "denied" >&2; echo "$1" >> ~/calls; exit 1')
    assert "left alone" in quick("sleep", "--schedule", "03:00", status=1).err
    assert (home / "calls").read_text() == "-l\n"


@pytest.mark.parametrize(
    ("setting", "value", "works"),
    [("keyring", "true", False), ("passphrase_command", "echo $SECRET", False),
     ("passphrase_command", "echo hush", True)],
)  # fmt: skip
def test_whether_cron_can_open_an_encrypted_store_is_found_out_at_once(
    quick, setting, value, works
):
    quick.add("Oil the hinge")
    quick.env |= {"BRAIN_PASSPHRASE": "hush", "SECRET": "hush"}
    quick("encrypt")
    quick("config", "set", setting, value)
    assert ("cron cannot open it" not in quick("sleep", "--schedule", "03:00").err) == works


def test_a_night_that_could_not_open_the_store_is_reported_once_at_a_terminal(quick):
    quick.add("Oil the hinge")
    quick("encrypt", BRAIN_PASSPHRASE="hush")
    quick("sleep", "--due", "03:00", status=1)
    quick.env["BRAIN_PASSPHRASE"] = "hush"
    assert quick("search", "hinge").err == ""
    quick.terminal = "/dev/pts/1"
    assert "scheduled sleep failed" in quick("search", "hinge").err
    assert quick("search", "hinge").err == ""


def test_doctor_fails_after_a_night_that_could_not_open_the_store(quick):
    quick("sleep", "--schedule", "03:00")
    quick("encrypt", BRAIN_PASSPHRASE="hush")
    quick("sleep", "--due", "03:00", status=1)
    assert "the last night failed" in quick("doctor", status=1, BRAIN_PASSPHRASE="hush").out


def test_a_night_sends_notes_where_this_shell_does(quick):
    quick("config", "set", "model", "openai/local")
    line = quick.json("sleep", "--schedule", "03:00", OPENAI_BASE_URL="http://localhost:81")["line"]
    assert " OPENAI_BASE_URL=http://localhost:81 " in line


def test_a_model_with_no_prefix_takes_its_own_providers_address(quick):
    quick("config", "set", "model", "claude-sonnet-4-5")
    addresses = {
        "ANTHROPIC_BASE_URL": "http://localhost:81",
        "OPENAI_BASE_URL": "http://localhost:82",
    }
    line = quick.json("sleep", "--schedule", "03:00", **addresses)["line"]
    assert ("localhost:81" in line, "localhost:82" in line) == (True, False)

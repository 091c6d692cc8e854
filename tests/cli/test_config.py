import stat


def origin_of(brain, name, *options, **env):
    found = brain.json("config", "get", name, *options, **env)
    return found["value"], found["origin"]


def test_a_flag_beats_the_environment_which_beats_the_file(brain):
    assert origin_of(brain, "scope") == ("default", "default")
    brain("config", "set", "scope", "home")
    assert origin_of(brain, "scope") == ("home", "file")
    assert origin_of(brain, "scope", BRAIN_SCOPE="work") == ("work", "environment")
    assert origin_of(brain, "db", "--db", "x.db") == (str(brain.folder / "x.db"), "flag")
    brain("config", "unset", "scope")
    assert origin_of(brain, "scope") == ("default", "default")


def test_bad_names_values_and_files_are_named(brain):
    assert "no setting called" in brain("config", "set", "colour", "red", status=2).err
    assert "whole number" in brain("config", "set", "sleep_calls", "many", status=2).err
    brain.write("config.toml", "model = ")
    assert "config.toml cannot be read" in brain("show", status=2).err


def test_a_key_is_never_shown_and_stays_with_its_provider(brain):
    file = brain.write("config.toml", '# mine\nmodel = "openai/a"\n')
    outputs = [brain("config", "set", "api_key", "-", stdin="s3cret\n"), brain("config")]
    assert "s3cret" not in str(outputs)
    assert file.read_text().startswith("# mine")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert origin_of(brain, "api_key", BRAIN_MODEL="groq/b") == ("", "default")
    assert "previous provider" in brain("config", "set", "model", "groq/b").err
    assert "s3cret" not in file.read_text()


def test_no_dotenv_file_is_read(brain):
    brain.write(".env", "BRAIN_SCOPE=sneaky\n")
    assert brain.spawn("config", "get", "scope").out == "default\n"


def test_an_option_before_the_command_is_told_where_to_go(quick):
    assert "Options go after the command" in quick("--db", "x.db", "show", status=2).err

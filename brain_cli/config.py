"""Settings: from a flag, then BRAIN_*, then the TOML file, then the default."""

from __future__ import annotations

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from brain_cli.errors import UsageError
from brain_cli.model import DEFAULT_SCOPE

SECRET_SETTINGS = ("api_key",)
MIRROR_REFUSAL = (
    "The store is encrypted, and a mirror would hold its notes as plain text. "
    "If you want that, first run `brain config set mirror_plaintext true`"
)
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


class DefaultSize(int):
    """A size that the user did not choose, so a better one may be used."""


def _setting(default: Any, meaning: str, *, least: int = 0) -> Any:
    return field(default=default, metadata={"meaning": meaning, "least": least})


@dataclass(frozen=True, slots=True)
class Settings:
    db: Path = field(metadata={"meaning": "The store"})
    cache_dir: Path = field(metadata={"meaning": "Where prepared models are kept"})
    scope: str = _setting(DEFAULT_SCOPE, "The scope that add, ask and search work in")
    model: str = _setting("", "The language model, as litellm names it")
    api_base: str = _setting("", "The language model's endpoint")
    api_key: str = _setting("", "The language model's key")
    model_timeout: int = _setting(60, "Seconds to wait for the language model", least=1)
    model_context: int = _setting(
        DefaultSize(4096), "Tokens that the language model can take", least=2048
    )
    sleep_calls: int = _setting(200, "The most language model calls in one sleep")
    embedding_model: str = _setting(
        "intfloat/e5-small-v2", "A sentence-transformers model, by hub name or folder"
    )
    reranker_model: str = _setting(
        "cross-encoder/ms-marco-MiniLM-L6-v2", "A cross-encoder, by hub name or folder, or none"
    )
    archive_after_days: int = _setting(0, "Archive notes unused for this long; 0 is never")
    mirror: str = _setting("", "A folder that each sleep keeps as a Markdown copy of the notes")
    mirror_plaintext: bool = _setting(False, "Keep the mirror even if the store is encrypted")
    passphrase_command: str = _setting("", "A command that prints the store's passphrase")
    keyring: bool = _setting(False, "Keep the store's passphrase in the system keyring")
    daemon: bool = _setting(True, "Keep a warm process in the background")


MEANINGS = {setting.name: str(setting.metadata["meaning"]) for setting in fields(Settings)}
_FIELDS = {setting.name: setting for setting in fields(Settings)}


@dataclass(frozen=True, slots=True)
class Configuration:
    settings: Settings
    file: Path
    origins: Mapping[str, str]
    """For each setting: `flag`, `environment`, `file` or `default`."""


def variable(name: str) -> str:
    return f"BRAIN_{name.upper()}"


def config_file(env: Mapping[str, str], cwd: Path) -> Path:
    if named := env.get("BRAIN_CONFIG"):
        return _path(named, env, cwd)
    return _default_folder("config", env) / "config.toml"


def load(env: Mapping[str, str], cwd: Path, **flags: object) -> Configuration:
    file = config_file(env, cwd)
    written = _read(file)
    values: dict[str, Any] = {}
    origins = dict.fromkeys(_FIELDS, "default")
    for name in _FIELDS:
        for origin, where, raw, base in (
            ("flag", f"--{name}", flags.get(name), cwd),
            ("environment", variable(name), env.get(variable(name)) or None, cwd),
            ("file", f"{name} in {file}", written.get(name), file.parent),
        ):
            if raw is not None:
                values[name], origins[name] = parse(name, raw, where, env, base), origin
                break
    for name in _meant_for_another(written, values, origins):
        values[name], origins[name] = "", "default"
    values.setdefault("db", _default_folder("data", env) / "brain.db")
    values.setdefault("cache_dir", _default_folder("cache", env))
    return Configuration(Settings(**values), file, origins)


def provider(model: object) -> str:
    return str(model).partition("/")[0]


def _meant_for_another(
    written: Mapping[str, Any], values: Mapping[str, Any], origins: Mapping[str, str]
) -> list[str]:
    """The file's key and endpoint are not given to a provider that was named elsewhere."""
    if "model" in written and provider(written["model"]) != provider(values["model"]):
        return [name for name in ("api_base", "api_key") if origins[name] == "file"]
    elsewhere = "model" in written and written.get("api_base") != values.get("api_base")
    return ["api_key"] if elsewhere and origins["api_key"] == "file" else []


def check_name(name: str) -> None:
    if name not in _FIELDS:
        raise UsageError(f"There is no setting called {name}. `brain config` lists them.")


def parse(name: str, raw: object, where: str, env: Mapping[str, str], base: Path) -> Any:
    text, setting = str(raw).strip(), _FIELDS[name]
    if setting.type == "Path":
        return _path(text, env, base)
    if setting.type == "bool":
        if text.lower() not in _YES + _NO:
            raise UsageError(f"{where} must be true or false, not {text!r}.")
        return text.lower() in _YES
    if setting.type == "int":
        least = setting.metadata["least"]
        if not text.isdecimal() or not least <= float(text) < math.pow(10, 9):
            raise UsageError(f"{where} must be a whole number from {least} up, not {text!r}.")
        return int(text)
    if name == "mirror" and text:
        return str(_path(text, env, base))
    if name.endswith("_model") and text and (folder := _path(text, env, base)).is_dir():
        return str(folder)
    return text or setting.default


def save(file: Path, name: str, value: object) -> list[str]:
    """Set one value, or remove it with None, keeping the file's comments.

    Returns the settings that went with the previous provider, and so were removed.
    """
    import tomlkit

    written = _read(file)
    moves = name == "model" and value and provider(written.get("model", value)) != provider(value)
    dropped: list[str] = [other for other in ("api_base", "api_key") if moves and other in written]
    file = file.resolve()
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    for other in dropped:
        del document[other]
    if value is None:
        document.pop(name, None)
    else:
        document[name] = str(value) if isinstance(value, Path) else value
    draft = file.with_name(f"{file.name}.new")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(mode=0o600)
        draft.write_text(tomlkit.dumps(document), encoding="utf-8")
        draft.replace(file)
    except OSError as error:
        raise UsageError(f"{file} cannot be written: {error.strerror}.") from error
    return dropped


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise UsageError(f"The settings file {file} cannot be read: {error}.") from error


def unknown_names(file: Path) -> list[str]:
    return [name for name in _read(file) if name not in _FIELDS]


def _path(text: str, env: Mapping[str, str], base: Path) -> Path:
    if text.startswith("~/") and env.get("HOME"):
        text = env["HOME"] + text[1:]
    return (base / text).resolve()


def _default_folder(purpose: str, env: Mapping[str, str]) -> Path:
    if root := env.get(f"XDG_{purpose.upper()}_HOME"):
        return Path(root) / "brain"
    import platformdirs

    return Path(getattr(platformdirs, f"user_{purpose}_dir")("brain", appauthor=False))

"""The properties at the top of a Markdown file: YAML, TOML, or Logseq's `key:: value`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from brain_cli.errors import InputError
from brain_cli.readers.field_names import bare_name
from brain_cli.readers.limits import MAX_FRONT_MATTER_CHARS
from brain_cli.readers.strings import one_line

if TYPE_CHECKING:
    from yaml import MappingNode, Node

_OPENING = re.compile(r"---[ \t]*\n")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_STARTS_WITH_KEY = re.compile(r"\s*\w[\w -]{0,80}:(?:\s|$)")
_PAGE_PROPERTY = re.compile(r"(?:- )?([\w-]+)::(?: (.*))?(?:\n|$)")
_TOML = re.compile(r"\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.MULTILINE | re.DOTALL)
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class Property:
    name: str
    """Without case or punctuation."""
    value: str | tuple[str, ...] | None
    """None for anything more elaborate than text or a list of texts."""
    written: str

    @property
    def is_empty(self) -> bool:
        return self.value is not None and not any(self.value)


def split_front_matter(text: str) -> tuple[list[Property], str]:
    """The properties and the body, or InputError if there is front matter that does not parse."""
    if toml := _TOML.match(text):
        return _parse_toml(toml[1]), text[toml.end() :].lstrip("\n")
    opening = _OPENING.match(text)
    if opening is None:
        return [], text
    closing = _CLOSING.search(text, opening.end())
    try:
        if closing is None:
            raise InputError("it has no closing ---")
        properties = _parse_yaml(text[opening.end() : closing.start()])
    except InputError:
        if _STARTS_WITH_KEY.match(text, opening.end()):
            raise
        return [], text  # The dashes are a horizontal rule.
    return properties, text[closing.end() :].lstrip("\n")


def split_page_properties(text: str) -> tuple[list[Property], str]:
    properties = []
    position = 0
    while position < MAX_FRONT_MATTER_CHARS and (match := _PAGE_PROPERTY.match(text, position)):
        properties.append(Property(bare_name(match[1]), (match[2] or "").strip(), match[0]))
        position = match.end()
    return properties, text[position:]


def _parse_toml(block: str) -> list[Property]:
    import tomllib

    try:
        table = tomllib.loads(block[:MAX_FRONT_MATTER_CHARS])
    except (ValueError, RecursionError) as error:
        raise InputError(one_line(str(error))[:200]) from error
    # Zola keeps the tags in a table of their own.
    nested = [pair for value in table.values() if isinstance(value, dict) for pair in value.items()]
    properties = []
    for name, value in (*table.items(), *nested):
        if not isinstance(value, dict):
            items = [one_line(str(one)) for one in (value if isinstance(value, list) else [value])]
            plain = tuple(items) if isinstance(value, list) else items[0]
            properties.append(Property(bare_name(name), plain, f"{name}: {', '.join(items)}"))
    return properties


def _parse_yaml(block: str) -> list[Property]:
    import yaml

    if len(block) > MAX_FRONT_MATTER_CHARS:
        raise InputError(f"it is longer than {MAX_FRONT_MATTER_CHARS:,} characters")
    if not block.strip():
        return []
    try:
        # Composing builds no objects, so `no` stays a string and an alias is never expanded.
        # The C loader is quicker, but deep nesting overflows its stack.
        root = yaml.compose(block, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 2}" if error.problem_mark else ""
        raise InputError(one_line(f"{error.problem}{line}")[:200]) from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise InputError("it has a character that YAML does not allow") from error
    except RecursionError as error:
        raise InputError("it is nested too deeply") from error
    if not isinstance(root, yaml.MappingNode):
        raise InputError("it is not a list of `name: value` lines")
    return _properties(root, block)


def _properties(root: MappingNode, block: str) -> list[Property]:
    properties = []
    seen: set[int] = set()
    start = root.start_mark.index + 1 if root.flow_style else 0
    last = root.end_mark.index - 1 if root.flow_style else len(block)
    ends = [key.start_mark.index for key, _ in root.value[1:]] + [last]
    for (key, node), end in zip(root.value, ends, strict=False):
        # A node that comes twice is an alias, which could multiply a small file many times over.
        name = bare_name(_scalar(key, seen) or "")
        properties.append(Property(name, _value(node, seen), block[start:end].rstrip()))
        start = max(start, end)
    return properties


def _value(node: Node, seen: set[int]) -> str | tuple[str, ...] | None:
    if isinstance(node.value, str) or id(node) in seen:
        return _scalar(node, seen)
    seen.add(id(node))
    items = [_scalar(item, seen) for item in node.value]
    return None if None in items else tuple(filter(None, items))


def _scalar(node: object, seen: set[int]) -> str | None:
    from yaml import ScalarNode

    if not isinstance(node, ScalarNode) or id(node) in seen:
        return None
    seen.add(id(node))
    return "" if node.style is None and node.value in _NULLS else one_line(node.value)

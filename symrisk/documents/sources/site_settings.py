"""Macros in the settings of a site or a book: YAML, and the configuration of MathJax or KaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from symrisk.documents.sources.macros import Macro, spelled

_STRING = r"""(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`)"""
_TABLE = re.compile(r"""macros["']?\s*[:=]\s*\{""", re.IGNORECASE)
_ENTRY = re.compile(
    rf"(?:[\s,]|//[^\n]*\n|#[^\n]*\n|/\*[^*]*\*/)*(?P<name>\w+|r?{_STRING})\s*:\s*(?:(?P<alone>r?{_STRING})"
    rf"|\[\s*(?P<body>r?{_STRING})\s*(?:,\s*(?P<count>\d)\s*)?(?:,\s*\[?(?P<default>r?{_STRING})\]?\s*)?,?\s*\])"
)
_FILE = re.compile(r"[\w./-]+\.(?:tex|sty|html|js|md|qmd|ya?ml)")
_FILE_KEYS = re.compile("include|header|before.body|macro|preamble|javascript|metadata-file|extends")


@dataclass
class Settings:
    macros: dict[str, Macro] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)  # that may hold \newcommand and its kin
    files: list[str] = field(default_factory=list)  # that are put before every page


def of_script(text: str) -> Settings:
    """From JavaScript, JSON, Python or HTML. It is only searched, never run."""
    settings = Settings(texts=[text.replace("\\\\", "\\") if "\\\\newcommand" in text else text])
    position = 0
    while table := _TABLE.search(text, position):
        position = table.end()
        while entry := _ENTRY.match(text, position):
            position = entry.end()
            default = entry["default"] and _unquoted(entry["default"])
            _add(settings, _unquoted(entry["name"]), _unquoted(entry["alone"] or entry["body"]), default)
    return settings


def _unquoted(literal: str) -> str:
    if literal[-1] not in "\"'`":
        return literal
    return literal[2:-1] if literal[0] == "r" else re.sub(r"""\\([\\"'])""", r"\1", literal[1:-1])


def _add(settings: Settings, name: str, body: str, default: str | None = None) -> None:
    count = max(map(int, re.findall("#([1-9])", body)), default=0)
    settings.macros["\\" + name.removeprefix("\\")] = spelled(body, count, default)


def of_yaml(text: str) -> Settings:
    import yaml  # slow to load

    try:
        tree = yaml.load(text, yaml.BaseLoader)  # this builds only strings, lists and dictionaries
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return of_script(text)
    settings = Settings()
    for keys, value in _leaves(tree):
        if len(keys) > 1 and (keys[-2].lower().endswith("macros") or keys[-1].startswith("\\")):
            _add(settings, keys[-1], value[0], value[2] if value[2:] else None)
        elif keys[-3:-2] == ("math",) and keys[-1] == "macro":
            _add(settings, keys[-2], value[0])
        elif any(map(_FILE_KEYS.search, keys)) and all(map(_FILE.fullmatch, value)):
            settings.files += value
        else:
            inner = of_script("\n".join(value))
            settings.macros |= inner.macros
            settings.texts += inner.texts
    return settings


def _leaves(tree: object) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """Each string or list of strings, with the keys above it. What an alias repeats is visited once."""
    waiting: list[tuple[tuple[str, ...], object]] = [((), tree)]
    seen = set()
    while waiting:
        keys, node = waiting.pop()
        if id(node) in seen and not (isinstance(node, str) and len(node) < 2):
            continue
        seen.add(id(node))
        if isinstance(node, dict):
            waiting += [((*keys[-5:], key), value) for key, value in reversed(node.items())]
        elif isinstance(node, list):
            waiting += [(keys, item) for item in reversed(node) if not isinstance(item, str)]
            if strings := [item for item in node if isinstance(item, str)]:
                yield keys, strings
        elif isinstance(node, str):
            yield keys, [node]

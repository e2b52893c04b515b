"""TeX's tokens and arguments. Everything that takes LaTeX apart does so with these."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

COMMAND = r"\\(?:[A-Za-z]+|[\s\S])"  # a pattern: \alpha, or a backslash and one other character


def lexer(*compounds: str) -> re.Pattern[str]:
    """A pattern for one token: a command or a character. The patterns `compounds` are tried first."""
    return re.compile("|".join([*compounds, COMMAND, "."]), re.DOTALL)


TOKEN = lexer()
_LAST_WORD = re.compile(r"(?<!\\)(?:\\\\)*\\[A-Za-z]+\Z")
_SPACES = re.compile(r"\s*")
_DELIMITERS = re.compile(r"\\.|[][{}]", re.DOTALL)
_LONGEST_COMMAND = 100


def tokens(text: str) -> list[str]:
    """The tokens of a text, spaces included, so that they join to give it back."""
    return TOKEN.findall(text)


def is_one_token(text: str) -> bool:
    return TOKEN.fullmatch(text) is not None


def ends_in_command(text: str) -> bool:
    """Whether a letter put after this text would become part of a command's name."""
    return _LAST_WORD.search(text[-_LONGEST_COMMAND:]) is not None


def joined(pieces: Iterable[str]) -> str:
    """The pieces in a row, with a space wherever a letter would run into a command."""
    parts = [""]
    for piece in filter(None, pieces):
        needs_space = piece[0].isalpha() and "\\" in parts[-1] and ends_in_command(parts[-1])
        parts.append(" " + piece if needs_space else piece)
    return "".join(parts)


class Argument(NamedTuple):
    """Its content is `text[start:end]`, without braces, and the text goes on at `after`."""

    start: int
    end: int
    after: int


def skip_spaces(text: str, position: int) -> int:
    spaces = _SPACES.match(text, position)
    return spaces.end() if spaces else position


def argument(text: str, position: int) -> Argument:
    """The next token or braced group. A group that is never closed takes the rest of the text."""
    start = skip_spaces(text, position)
    if not text.startswith("{", start):
        token = TOKEN.match(text, start)
        end = token.end() if token else start
        return Argument(start, end, end)
    depth = 0
    for delimiter in _DELIMITERS.finditer(text, start):
        depth += (delimiter[0] == "{") - (delimiter[0] == "}")
        if not depth:
            return Argument(start + 1, delimiter.start(), delimiter.end())
    return Argument(start + 1, len(text), len(text))


def option(text: str, position: int, reach: int = 1000) -> Argument | None:
    """The optional argument in square brackets, if one comes next and closes within `reach` characters."""
    start = skip_spaces(text, position)
    if not text.startswith("[", start):
        return None
    depth = 0
    for delimiter in _DELIMITERS.finditer(text, start, start + reach):
        depth += (delimiter[0] == "{") - (delimiter[0] == "}")
        if delimiter[0] == "]" and not depth:
            return Argument(start + 1, delimiter.start(), delimiter.end())
    return None

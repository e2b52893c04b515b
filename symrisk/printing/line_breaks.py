"""Breaking a LaTeX formula into rows: at a top-level sign if that will do, else further in."""

from __future__ import annotations

import re
from typing import NamedTuple

from symrisk import tex
from symrisk.budget import spend
from symrisk.printing.widths import COMPARISONS, text_width, width

_DELIMITER = r"(?:\\[a-z]+|\\\||.)"
_TOKEN = tex.lexer(rf"\\(?:left|right){_DELIMITER}", r"\d{1,20}")
_SIGNS = frozenset([*COMPARISONS, "+", "-", r"\odot", r"\text"])
_WORD = re.compile(r"(?:\\.|\$(?:\\.|[^$\\])*\$|[^ $\\]){1,30}")
_BETWEEN_FACTORS, _WITHIN_NUMBER = 1.5, 100.0
_LEAST_FILL = 0.3


class _Chunk(NamedTuple):
    """What lies between two places where a row may end."""

    written: str
    cost: float  # of starting a row with it
    is_factor: bool


def break_rows(formula: str, room: float, indent: float) -> list[str]:
    """Rows no wider than `room` where that can be done. Those after the first lose `indent` of it."""
    if width(formula) <= room:
        return [formula]
    chunks = _chunks(formula)
    widths = [width(chunk.written) for chunk in chunks]
    rows: list[str] = []
    start = 0
    while start < len(chunks):
        times = r"\times " if rows and chunks[start].is_factor else ""
        end = _row_end(chunks, widths, start, room - (indent if rows else 0) - width(times))
        rows.append(times + "".join(chunk.written for chunk in chunks[start:end]).strip())
        start = end
    return [_with_closed_fences(row) for row in rows]


def wrap_words(words: str, room: float) -> list[str]:
    """Running LaTeX text in rows no wider than `room`."""

    def broken(formula: re.Match[str]) -> str:
        return "$" + "$ ${}".join(break_rows(formula[1], 0.9 * room, 0)) + "$"

    rows = [""]
    for word in _WORD.findall(re.sub(r"(?<!\\)\$((?:\\.|[^$\\])*)\$", broken, words)):
        spend(len(rows[-1]))
        if rows[-1] and text_width(f"{rows[-1]} {word}") > room:
            rows.append("")
        rows[-1] = f"{rows[-1]} {word}".strip()
    return rows


def _row_end(chunks: list[_Chunk], widths: list[float], start: int, room: float) -> int:
    used = 0.0
    choices: list[tuple[float, int]] = []
    for end in range(start + 1, len(chunks) + 1):
        spend()
        used += widths[end - 1]
        if used > room and choices:
            return -min(choices)[1]
        if end < len(chunks):
            choices.append((chunks[end].cost + (2 if used < _LEAST_FILL * room else 0), -end))
    return len(chunks)


def _chunks(formula: str) -> list[_Chunk]:
    chunks = [_Chunk("", 0.0, False)]
    braces = depth = 0
    before = solid = ""  # the last token, and the last that was not a space
    in_norm = False
    for token in _TOKEN.findall(formula):
        spend()
        follows_operand = solid not in _SIGNS and not solid.startswith((r"\left", r"\langle", r"\cdot"))
        if braces == 0 and before == " " and follows_operand and not token.startswith(r"\right"):
            is_factor = token not in _SIGNS and token != r"\cdot" and solid != ","
            chunks.append(_Chunk("", depth + (_BETWEEN_FACTORS if is_factor else 0), is_factor))
        elif braces == 0 and token.isdigit() and before.isdigit():
            chunks.append(_Chunk("", _WITHIN_NUMBER, False))
        chunks[-1] = chunks[-1]._replace(written=chunks[-1].written + token)
        braces += (token in ("{", r"\begin")) - (token in ("}", r"\end"))
        if token == r"\|":
            in_norm = not in_norm
            depth += 1 if in_norm else -1
        depth += token.startswith((r"\left", r"\langle", "(", "[")) - token.startswith(
            (r"\right", r"\rangle", ")", "]")
        )
        before, solid = token, solid if token == " " else token
    return chunks


def _with_closed_fences(row: str) -> str:
    r"""\left and \right must pair up within a row, so those that do not get a fixed size."""
    tokens = _TOKEN.findall(row)
    opened: list[int] = []
    for position, token in enumerate(tokens):
        if token.startswith(r"\left"):
            opened.append(position)
        elif token.startswith(r"\right") and opened:
            opened.pop()
        elif token.startswith(r"\right"):
            tokens[position] = token.replace(r"\right", r"\biggr")
    for position in opened:
        tokens[position] = tokens[position].replace(r"\left", r"\biggl")
    return "".join(tokens)

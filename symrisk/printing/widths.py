"""How wide our LaTeX comes out, in points, at 10pt in Computer Modern."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symrisk import tex
from symrisk.language.functions import FUNCTIONS
from symrisk.printing.unicode_names import ACCENTS, LETTERS

_TOKEN = tex.lexer(r"\\begin\{array\}\{c*\}", r"\\(?:begin|end)\{\w+\}", r"\\\\(?:\[\w+\])?")
COMPARISONS = r"= < > \le \ge \neq \prec \preceq \succ \succeq \sim \mid".split()  # noqa: SIM905
_RELATIONS = [*COMPARISONS, ":", r"\in", r"\to", r"\perp"]
_GLYPHS = {
    token: points
    for points, tokens in (
        (0.0, r"\limits \displaystyle \mathbb \mathcal"),
        (2.8, r"[ ] | . ' \cdot \,"),
        (3.9, r"( ) i l t \langle \rangle"),
        (5.0, r"0 1 2 3 4 5 6 7 8 9 / * \| , c e g j o r s z \varepsilon \epsilon"),
        (7.8, r"+ - w \times \top \odot"),
        (9.0, r"m H K N U X \nabla \le \ge \neq = < >"),
        (10.8, r"M W \infty \quad \to"),
        (14.0, r"\dots \cdots \ddots"),
        (16.2, r"\sum \prod \log \det \lim \inf \arg"),
        (19.5, r"\exp \min \max \sup"),
        (20.0, r"\qquad"),
    )
    for token in tokens.split()
}
_SPACE_AROUND = {
    **dict.fromkeys(_RELATIONS, 5.6),
    **dict.fromkeys(("+", "-", r"\cdot", r"\times", r"\odot"), 4.5),
}
_WITH_LIMITS = (r"\sum", r"\prod", r"\lim", r"\min", r"\max", r"\inf", r"\sup", r"\underbrace")
_WORDS = {name for name, row in FUNCTIONS.items() if row.is_word}
_SCRIPT_SCALE = 0.82  # script fonts are 7pt, but cut wider


def width(formula: str) -> float:
    return _run(iter(_TOKEN.findall(formula)), small=False)[0]


def text_width(words: str) -> float:
    """The width of running LaTeX text, with formulas between dollar signs."""
    parts = re.split(r"(?<!\\)\$", words)
    return sum(map(width, parts[1::2])) + sum(map(_upright, "".join(parts[::2])))


def _upright(character: str) -> float:
    if character in " fijlrst.,:;'()-":
        return 3.4
    return 7.6 if character in "mw" or character.isupper() else 5.2


def _run(tokens: Iterator[str], small: bool) -> tuple[float, str]:
    """The width up to the end of a group or a cell, and the token that ended it."""
    total = stacked = 0.0  # `stacked` is the width that a script may share with what came before it
    has_limits = False
    for token in tokens:
        if token in ("}", "&") or token.startswith(("\\\\", r"\end")):
            return total, token
        if token in ("^", "_"):
            script = _argument(tokens, True) * _SCRIPT_SCALE + (1.7 if has_limits else 0.5)
            total, stacked = total + max(script - stacked, 0), max(script, stacked)
        elif token != " ":
            item = _item(token, tokens, small)
            has_limits = token in _WITH_LIMITS
            total, stacked = total + item, item if has_limits else 0.0
    return total, ""


def _argument(tokens: Iterator[str], small: bool) -> float:
    return _item(next((token for token in tokens if token != " "), ""), tokens, small)


def _item(token: str, tokens: Iterator[str], small: bool) -> float:
    if token == "{":
        return _run(tokens, small)[0]
    if token == r"\binom":
        return max(_argument(tokens, small), _argument(tokens, small)) + 14.8
    if token in (r"\frac", r"\overset"):
        return max(_argument(tokens, small), _argument(tokens, small)) + 2.4
    if token in (r"\text", r"\operatorname", r"\mathrm"):
        return text_width("".join(_group(tokens))) + 1.7
    if token.startswith(r"\begin"):
        return _table(tokens) + 17.5
    if token in (r"\left", r"\right", r"\biggl", r"\biggr"):
        return 4.5
    if token == r"\sqrt":
        return 10.0
    if token in (r"\mathbf", r"\boldsymbol"):
        return _argument(tokens, small) * 1.15
    if token == r"\underbrace":
        return max(_argument(tokens, small), 18.0)
    if token.startswith("\\") and token[1:] in _WORDS and token not in _GLYPHS:
        return text_width(token[1:]) + 3.4
    if token[1:] in ACCENTS:
        return 0.0
    is_capital = token.lstrip("\\")[:1].isupper()
    usual = 8.0 if is_capital or (token.startswith("\\") and token[1:] not in LETTERS) else 5.8
    return _GLYPHS.get(token, usual) + (0.0 if small else _SPACE_AROUND.get(token, 0.0))


def _group(tokens: Iterator[str]) -> Iterator[str]:
    depth = 0
    for token in tokens:
        depth += (token == "{") - (token == "}")
        if depth <= 0:
            return
        if token not in ("{", "}"):
            yield token


def _table(tokens: Iterator[str]) -> float:
    columns: dict[int, float] = {}
    column, ending = 0, "&"
    while ending == "&" or ending.startswith("\\\\"):
        cell, ending = _run(tokens, False)
        columns[column] = max(columns.get(column, 0.0), cell)
        column = column + 1 if ending == "&" else 0
    return sum(columns.values()) + 10.0 * (len(columns) - 1)

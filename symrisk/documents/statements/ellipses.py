"""Sums written with dots, as in a_1 b_1 + a_2 b_2 + … + a_n b_n, rewritten with an index."""

from __future__ import annotations

import re

from symrisk import tex
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.signs import MEANINGS

DOTS = r"(?:\\[lch]?dots[bc]?|\.\.+|…)"
_GAP = re.compile(rf"\+(?:\s|\\[,;: ])*{DOTS}(?:\s|\\[,;: ])*\+")
_LAST_INDEX = re.compile(r"_\s*(?:([nNpdmkMK])|\{\s*([nNpdmkMK])\s*\})")
_UNSEEN = re.compile(r"\s|[{}]|\\[,;:! ]")
_STOPS = frozenset({*MEANINGS, "+", "-", ",", ".", "&", "\\\\", r"\right", r"\quad", r"\qquad", r"\tag"})
_OPENERS, _CLOSERS = "([{", ")]}"
_REACH = 300


def with_indices(formula: Excerpt) -> Excerpt:
    for gap in reversed(list(_GAP.finditer(formula.text))[:20]):
        formula = _summed(formula, gap) or formula
    return formula


def _summed(formula: Excerpt, gap: re.Match[str]) -> Excerpt | None:
    """The terms before the dots must be the last term at 1, 2, and so on."""
    end = _term_end(formula.text, gap.end())
    last = formula.text[gap.end() : end]
    counts = {index[1] or index[2] for index in _LAST_INDEX.finditer(last)}
    letter = next((letter for letter in "ijl" if not re.search(rf"_\{{?{letter}", last)), None)
    if len(counts) != 1 or letter is None:
        return None
    for shown in (3, 2, 1):
        wanted = "+".join(_LAST_INDEX.sub(f"_{index}", last) for index in range(1, shown + 1))
        if (start := _start_of(_UNSEEN.sub("", wanted), formula.text, gap.start())) is not None:
            total = rf" \sum_{{{letter}=1}}^{{{counts.pop()}}} {_LAST_INDEX.sub(f'_{letter}', last)} "
            return formula.joined([formula[:start], formula[start:end].replaced(total), formula[end:]])
    return None


def _term_end(text: str, start: int) -> int:
    depth = 0
    for token in tex.TOKEN.finditer(text, start):
        depth += (token[0] in _OPENERS) - (token[0] in _CLOSERS)
        if depth < 0 or depth == 0 and token[0] in _STOPS:
            return token.start()
    return len(text)


def _start_of(terms: str, text: str, end: int) -> int | None:
    """Where these terms start, if they end at `end` and are not subtracted or multiplied."""
    for start in range(end - 1, max(-1, end - _REACH), -1):
        if _UNSEEN.sub("", text[start:end]) == terms:
            before = text[:start].rstrip().rstrip("\\,;: ")
            return start if not before or before[-1] in "+=&([{" else None
    return None

"""The only double bar inside a pair of brackets separates arguments, as in KL(p || q)."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.reading.tokens import Token
from symrisk.reading.vocabulary import CLOSERS, CLOSING


def _nesting(token: Token) -> int:
    return (token.text in CLOSERS) - (token.text in CLOSING)


def with_double_bars(tokens: list[Token], nesting: Callable[[Token], int] = _nesting) -> list[Token]:
    """`nesting` is 1 for a token that opens a bracket, and -1 for one that closes it."""
    bars: list[list[int]] = [[]]
    dropped = set()
    for position, token in enumerate(tokens):
        if nesting(token) > 0:
            bars.append([])
        elif token.text in ("|", r"\|", r"\mid", r"\parallel"):
            bars[-1].append(position)
        elif nesting(token) < 0 and len(bars) > 1:
            found = bars.pop()
            texts = [tokens[k].text for k in found]
            is_pair = texts in (["|"] * 2, [r"\mid"] * 2) and found[1] == found[0] + 1
            if is_pair or texts in ([r"\|"], [r"\parallel"]):
                tokens[found[0]] = tokens[found[0]]._replace(text="||")
                dropped.update(found[1:])
    return [token for position, token in enumerate(tokens) if position not in dropped]

"""The theorems that the normal form takes as known, and a record of those that it has used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import NamedTuple

from symrisk.language import Term


class Known(StrEnum):
    GIVEN_MOMENTS = "the given mean and covariance"  # no theorem, but a reason for a step
    TOWER_RULE = "the tower rule"
    CUMULANTS = "the expansion of moments in cumulants"
    ISSERLIS = "Isserlis' theorem"
    NORMAL_GENERATING_FUNCTION = "the normal moment generating function"
    NORMAL_ABSOLUTE_MOMENTS = "the absolute moments of a normal law"
    NORMAL_CONDITIONING = "the conditional law of jointly normal vectors"
    CHI_SQUARED = "the moments of the chi-squared law"
    ROTATION = "the rotation invariance of an isotropic normal law"
    INVERSE_WISHART = "the moments of an inverse Wishart matrix"
    TOTAL_EXPECTATION = "the law of total expectation"
    NORMAL_TAILS = "the distribution function of a normal law"
    NAMED_LAW = "the probabilities and moments of a named law"


class Use(NamedTuple):
    theorem: Known
    variable: Term | None  # the random variable that it was applied to


class Record:
    """Polys are cached by their terms, so the uses behind each are kept, and noted again with it."""

    def __init__(self) -> None:
        self._open: dict[Use, None] = {}
        self._by_term: dict[Term, dict[Use, None]] = {}

    def note(self, theorem: Known, variable: Term | None = None) -> None:
        self._open[Use(theorem, variable)] = None

    @contextmanager
    def collecting(self) -> Iterator[dict[Use, None]]:
        """Yields the uses of the block, in order, as the keys of a dict."""
        outer, self._open = self._open, {}
        try:
            yield self._open
        finally:
            self._open = outer

    def keep(self, term: Term, uses: dict[Use, None]) -> None:
        if uses:
            self._by_term.setdefault(term, {}).update(uses)

    def recall(self, term: Term) -> None:
        if term in self._by_term:
            self._open.update(self._by_term[term])

    def behind(self, term: Term) -> list[Use]:
        """What it took to read a term."""
        return list(self._by_term.get(term, ()))


def classical(uses: dict[Use, None]) -> list[str]:
    return list(dict.fromkeys(str(use.theorem) for use in uses if use.theorem is not Known.GIVEN_MOMENTS))

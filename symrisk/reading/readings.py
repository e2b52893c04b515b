"""The places at which notation is ambiguous, and a choice for each."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum


class Choice(Enum):
    """The value of each is its field in `Readings`."""

    POWER_INSIDE = "power_inside"
    OPERATOR_TAKES_PRODUCT = "operator_takes_product"
    SLASH_TAKES_PRODUCT = "slash_takes_product"
    LONG_REACH = "long_reach"
    SUM_TAKES_ALL = "sum_takes_all"
    ROW_GRADIENT = "row_gradient"
    BRACKET_IS_ARGUMENT = "bracket_is_argument"


@dataclass(frozen=True)
class Readings:
    """Choices between two readings. None takes the usual one; a claim is refused where neither is."""

    power_inside: bool | None = None  # E[x]^2 is E[x^2], and tr(A)^{-1} is tr(A^{-1})
    operator_takes_product: bool | None = None  # \log a b is log(ab), and E(x - m)(y - n) is one expectation
    slash_takes_product: bool | None = None  # a/2b is a/(2b)
    long_reach: bool | None = None  # a sum, limit or derivative takes in later terms that have its variable
    sum_takes_all: bool | None = None  # a sum that takes in later terms also takes those after them
    # These two arise only in documents: a claim declares its functions, and its gradients are columns.
    row_gradient: bool | None = None  # the derivative by a vector is a row
    bracket_is_argument: bool | None = None  # h(x + y) is a call, not a product

    def at(self, choice: Choice) -> bool | None:
        value: bool | None = getattr(self, choice.value)
        return value

    def choosing(self, choice: Choice, value: bool) -> Readings:
        return replace(self, **{choice.value: value})

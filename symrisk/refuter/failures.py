"""Why a term has no value in an instance: it is undefined there, or we cannot tell."""

from symrisk.errors import SymriskError, Undecided


class Undefined(SymriskError):
    """The term has no meaning at these values, as with 1/0."""


class Diverges(Undefined):
    """A limit is not a finite number."""


class NoOptimum(Undefined):
    """There are feasible points, and no single best one."""


class Unsure(Undecided):
    """The values are too near a singular point to say whether the term is even defined."""


class NotPolynomial(Undecided):
    """A function of normal variables has no exact representation."""


class NoMoment(Undecided):
    """The absolute value of a monomial has an infinite mean."""


MAY_DIVERGE = "an integral or a series is not known to converge"

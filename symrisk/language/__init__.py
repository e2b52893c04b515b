"""Shape-checked terms and statements: what every other layer reads and writes."""

from symrisk.language.problem import Given, Problem
from symrisk.language.term import ONE, SCALAR, ZERO, Domain, Op, Shape, Term
from symrisk.language.traverse import rebuild, substitute, subterms, transform, unfold

__all__ = [
    "ONE",
    "SCALAR",
    "ZERO",
    "Domain",
    "Given",
    "Op",
    "Problem",
    "Shape",
    "Term",
    "rebuild",
    "substitute",
    "subterms",
    "transform",
    "unfold",
]

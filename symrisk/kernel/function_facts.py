"""The rule that takes a fact from the table of functions, such as sin²u + cos²u = 1."""

from __future__ import annotations

from symrisk.kernel.context import KINDS, Context, Fact, Facts, premise, require
from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.normal_form.poly import Poly
from symrisk.language import Term
from symrisk.language.conditions import conditions
from symrisk.language.functions import FUNCTIONS


def function_fact(_: Context, premises: Facts, name: str, position: int, u: Poly, v: Poly) -> Fact:
    """One fact of a function's row, at u and v. The premises show, in order, that it is defined there."""
    require(name in FUNCTIONS and 0 <= position < len(calls.facts(name)), "the table has no such fact")
    require(u.is_scalar and v.is_scalar, "these are not scalars")
    statement, values = calls.facts(name)[position], {calls.U: u, calls.V: v}

    def at_values(relation: Term) -> Fact:
        left, sign, right = upward(relation)
        return Fact(KINDS[sign], calls.formula(left, values) - calls.formula(right, values))

    for at, condition in enumerate(map(at_values, conditions(statement))):
        premise(premises, at, condition.kind, condition.poly)
    return at_values(statement)

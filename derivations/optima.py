"""What the pages on optima share: a design, and the way that a minimum and its reason are shown."""

import sympy as sp
from page import Page

import symrisk
from symrisk.deriving import Derivation
from symrisk.printing import latex

SMALL = symrisk.LinearModel([[1, 0, 1], [0, 2, 1]], [1, -1, 2], noise_variance=4)
ISOTROPIC = {"second_moment": sp.eye(3)}


def minimum(page: Page, variable: str, constraint: str = "", *, value: bool = True) -> symrisk.Optimum:
    """Minimise the function R of the page's givens, and display the outcome as claims to prove again."""
    found = symrisk.minimize(f"R({variable})", variable, page.givens, subject_to=constraint or ())
    (case,) = found.cases
    domain = f"{variable} : {constraint}" if constraint else variable
    page.prove(rf"\arg\min_{{{domain}}} R({variable}) = {latex(case.point_terms[0][0])}")
    if value:
        page.text("with the value")
        page.prove(rf"\min_{{{domain}}} R({variable}) = {latex(case.value_term)}")
    return found


def best(found: symrisk.Optimum) -> str:
    return latex(found.cases[0].point_terms[0][0])


def excess(found: symrisk.Optimum) -> str:
    """By how much another point does worse, as the derivation has it."""
    return latex([part for part in found.derivation.parts if isinstance(part, Derivation)][-1].term)

"""Integrals and special functions through reading, printing, derive, minimize, check and SymPy."""

import claims_on_integrals as claims
import pytest
import sympy as sp

import symrisk
from symrisk.bridge import from_sympy, to_sympy
from symrisk.errors import ReadError
from symrisk.language import Op, subterms
from symrisk.printing import latex, text
from symrisk.reading import read_problem

x, a = sp.Symbol("x", real=True), sp.Symbol("a", positive=True)


def test_what_is_printed_reads_back():
    for given, left, right in (*claims.SPECIAL_FUNCTIONS, *claims.INTEGRALS, *claims.SERIES):
        givens = [part for part in given.split(";") if part]
        claim = read_problem(f"{left} = {right}", givens).goal
        assert text(read_problem(latex(claim), givens).goal) == text(claim)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\phi(1 - \phi)", []),
        (r"\Gamma(a + 1)", [r"\Gamma > 0"]),
        (r"\Phi(u + v)", [r"\Phi \in \mathbb{R}^{n \times p}", r"u, v \in \mathbb{R}^p"]),
        (r"\psi(a)", [r"\psi(t) := t^2"]),
        ("B(a + b)", []),
    ],
)
def test_a_letter_with_another_use_is_no_special_function(claim, given):
    assert all(term.op is not Op.FUNCTION for term in subterms(read_problem(claim, given).goal))


@pytest.mark.parametrize(
    ("source", "cause"),
    [(r"\int x \, dx", "needs its range"), (r"\int_0^1 x", "a differential"), ("n!!", "double factorial")],
)
def test_a_refusal_names_the_cause(source, cause):
    with pytest.raises(ReadError, match=cause):
        read_problem(source)


@pytest.mark.parametrize(
    ("source", "given", "shown"),
    [
        (r"\int_0^\infty x^{a-1} e^{-bx} dx", ["a > 0", "b > 0"], ["Γ(a)/bᵃ", "the gamma integral"]),
        (r"\int_0^\infty e^{-ax} dx", [], ["1/a", "This holds where a > 0."]),
        (r"\int_{-1}^2 |x| dx", [], ["split at 0", "antiderivative x²/2", "5/2"]),
        (r"E[\max(Z, c)]", [r"Z \sim N(0, 1)"], ["the law of Z", "split at c", "cΦ(c)"]),
        (r"\sum_{k=0}^\infty \frac{k m^k}{k!}", [], ["m exp(m)", "the exponential series"]),
        (r"\frac{d}{dt} \int_0^t x^2 dx", [], ["integrate first", "= t²"]),
    ],
)
def test_derive(source, given, shown):
    derivation = str(symrisk.derive(source, given))
    assert [part for part in shown if part not in derivation] == []


def test_minimize():
    c = sp.Symbol("c", real=True)
    assert symrisk.minimize(sp.Integral((x - c) ** 2 * sp.exp(-a * x), (x, 0, sp.oo)), c).argmin == 1 / a


def test_check(tmp_path):
    notes = tmp_path / "notes.tex"
    notes.write_text(r"Then \[ \int_0^1 u (1 - u) \, du = \frac16. \]")
    assert "1 verified" in str(symrisk.check(notes))


def test_sympy_in_and_out():
    integral = sp.Integral(x ** (a - 1) * sp.exp(-x), (x, 0, sp.oo))
    assert to_sympy(from_sympy(integral)).func is sp.Integral
    assert symrisk.prove(symrisk.Relation(integral, "=", sp.gamma(a)))
    assert symrisk.prove(
        symrisk.Relation(sp.Integral(sp.exp(-(x**2)), (x, 0, a)), "=", sp.sqrt(sp.pi) * sp.erf(a) / 2)
    )
    assert symrisk.derive(integral).result == sp.gamma(a)

"""Functions, laws and derived nodes from the tables, as a user meets them."""

from dataclasses import replace

import pytest
import sympy as sp

import symrisk
from symrisk.bridge import Distributed, from_sympy, to_sympy
from symrisk.language.laws import LAWS
from symrisk.printing import text
from symrisk.reading import read_problem

VECTORS = [r"x, y \in \mathbb{R}^n"]
MATRICES = [r"A, B \in \mathbb{R}^{n \times p}"]
COIN = [r"X \sim \operatorname{Bern}(p)"]
TWO_COINS = [*COIN, r"Y \sim \operatorname{Bern}(q)"]
COINS = [r"X_1, \dots, X_n \overset{iid}{\sim} \operatorname{Bern}(p)"]
S = r"\operatorname{sigmoid}"

TRUE = [
    (r"\sin^2 x + \cos^2 x = 1", []),
    (r"\frac{d}{dx} \sin(2x + 1) = 2 \cos(2x + 1)", []),
    (r"\cos''(x) = -\cos(x)", []),
    (r"-1 \le \sin(x) \le 1", []),
    (r"|\sin(x)| \le |x|", []),
    (r"\cos(x) \ge 1 - x^2/2", []),
    (r"\sin(x) + \cos(x) \le \sqrt{2}", []),
    (r"\sin(2x) = 2 \sin(x) \cos(x)", []),
    (r"\cos(a - b) = \cos(a) \cos(b) + \sin(a) \sin(b)", []),
    (r"\cos(3x) = 4 \cos^3 x - 3 \cos x", []),
    (r"2 \sin(x/2)^2 = 1 - \cos(x)", []),
    (r"\sin(x + \pi/2) = \cos(-x)", []),
    (r"\cos(2 \pi) = 1", []),
    (r"\sin(1) < \sin(2)", []),
    (r"\sum_{i=1}^n (\sin(x_i)^2 + \cos(x_i)^2) = n", VECTORS),
    (r"\lim_{t \to 0} \frac{\sin(t)}{t} = 1", []),
    (rf"{S}'(t) = {S}(t) (1 - {S}(t))", []),
    (rf"{S}(-t) = 1 - {S}(t)", []),
    (rf"0 < {S}(t) < 1", []),
    (rf"{S}'(t) \le 1/4", []),
    (rf"\tanh(t) = 2 {S}(2t) - 1", []),
    (rf"\lim_{{t \to \infty}} {S}(t) = 1", []),
    (rf"\nabla_x \sum_{{i=1}}^n \log(1 + e^{{x_i}}) = {S}(x)", VECTORS),
    (r"\nabla_x (\mathbf{1}^T \sin(x)) = \cos(x)", VECTORS),
    (r"A \odot B = B \odot A", MATRICES),
    (r"\mathbf{1}_n^T (A \odot B) \mathbf{1}_p = \operatorname{tr}(A B^T)", MATRICES),
    (r"x \odot y = \operatorname{diag}(x) y", VECTORS),
    (r"\exp(x + y) = \exp(x) \odot \exp(y)", VECTORS),
    (r"E[X] = p", COIN),
    (r"\operatorname{Var}(X) = p (1 - p) \le 1/4", COIN),
    (r"E[(X - p)^3] = p (1 - p) (1 - 2p)", COIN),
    (r"E[e^{t X}] = 1 - p + p e^t", COIN),
    (r"E[\frac{1}{1 + X}] = 1 - p/2", COIN),
    (r"X^2 = X", COIN),
    (r"0 \le p \le 1", COIN),
    (r"1 - X \sim \operatorname{Bern}(1 - p)", COIN),
    (r"X Y \sim \operatorname{Bern}(p q)", [*TWO_COINS, r"X \perp Y"]),
    (r"\operatorname{Var}(\sum_{i=1}^n X_i) = n p (1 - p)", COINS),
    (r"E[(\sum_{i=1}^n (X_i - p))^3] = n p (1 - p) (1 - 2p)", COINS),
    (r"E[\exp(t \sum_{i=1}^n X_i)] = (1 - p + p e^t)^n", COINS),
    (r"E[\sum_{i=1}^n 2^{X_i}] = n (1 + p)", COINS),
]
FALSE = [
    (r"\sin^2 x - \cos^2 x = 1", []),
    (r"\frac{d}{dx} \cos(x) = \sin(x)", []),
    (r"\sin(x) \le x", []),
    (r"\sin(a + b) = \sin(a) + \sin(b)", []),
    (r"\sin(x) + \cos(x) \le 1", []),
    (r"\cos(x) < 1", []),
    (rf"{S}'(t) = {S}(t) (1 + {S}(t))", []),
    (rf"{S}'(t) < 1/4", []),
    (r"\exp(x + y) = \exp(x) + \exp(y)", VECTORS),
    (r"A^T (x \odot y) = (A^T x) \odot (A^T y)", [*MATRICES, *VECTORS]),
    (r"E[X^2] = p^2", COIN),
    (r"p > 0", COIN),
    (r"\operatorname{Var}(X) > 0", COIN),
    (r"E[X Y] = p q", TWO_COINS),
    (r"E[X Y] \ge p q", TWO_COINS),
    (r"X + Y \le 1", TWO_COINS),
    (r"X + Y \sim \operatorname{Bern}(p + q)", [*TWO_COINS, r"X \perp Y"]),
    (r"X \sim N(p, p (1 - p))", COIN),
    (r"Z \sim \operatorname{Bern}(1/2)", [r"Z \sim (1/2, 1/4)"]),
    (r"E[Z^3] = 1/2", [r"Z \sim (1/2, 1/4)"]),
    (r"\operatorname{Var}(\sum_{i=1}^n X_i) = n^2 p (1 - p)", COINS),
    (r"E[\frac{1 - p}{X + 1 - p}] (1 - p) = (1 - p) p", COIN),
]


@pytest.mark.parametrize(("claim", "givens"), TRUE, ids=[claim for claim, _ in TRUE])
def test_proved(claim, givens):
    assert symrisk.prove(claim, givens).status == "proved"


@pytest.mark.parametrize(("claim", "givens"), FALSE, ids=[claim for claim, _ in FALSE])
def test_refuted(claim, givens):
    assert symrisk.prove(claim, givens).status == "refuted"


@pytest.mark.parametrize(
    ("givens", "message"),
    [
        ([r"X \sim \operatorname{Bern}(3/2)"], "out of range"),
        ([r"X \sim \operatorname{Bern}(p, q)"], "1 parameter"),
        ([r"X \sim \operatorname{Cauchy}(0, 1)"], "outside the language"),
        ([r"X \in \mathbb{R}^n", *COIN], "stated for a scalar"),
    ],
)
def test_a_bad_law_is_refused(givens, message):
    with pytest.raises(symrisk.InputError, match=message):
        read_problem("E[X] = E[X]", givens)


def test_without_listed_outcomes_moments_come_from_the_generating_function(monkeypatch):
    monkeypatch.setitem(LAWS, "Bernoulli", replace(LAWS["Bernoulli"], outcomes=None))
    assert symrisk.prove("E[(X - p)^4] = p (1 - p) (1 - 3p + 3p^2)", COIN).status == "proved"


def test_a_dependence_that_cannot_be_tried_leaves_a_claim_unknown():
    assert symrisk.prove("E[X Z] = 0", [*COIN, r"Z \sim N(0, 1)"]).status == "unknown"
    assert symrisk.prove("E[X Z] = 0", [*COIN, r"Z \sim N(0, 1)", r"X \perp Z"]).status == "proved"


def test_a_function_of_a_square_matrix_is_refused_where_it_may_be_the_matrix_function():
    with pytest.raises(symrisk.InputError, match="matrix function"):
        read_problem(
            r"\operatorname{tr}(\log(K)) = \log(\det(K))", [r"K \succ 0", r"K \in \mathbb{R}^{n \times n}"]
        )


@pytest.mark.parametrize(
    ("expression", "givens", "result"),
    [
        (r"\frac{d}{dx} \sin(x^2)", [], "2x cos(x²)"),
        (r"\sin^2 x + \cos^2 x", [], "1"),
        (rf"\frac{{d}}{{dt}} {S}(t)", [], "sigmoid(t)(1 − sigmoid(t))"),
        (r"\nabla_x (y^T \exp(x))", VECTORS, "y ⊙ exp(x)"),
        (r"\operatorname{Var}(\frac1n \sum_{i=1}^n X_i)", COINS, "(p − p²)/n"),
    ],
)
def test_derived(expression, givens, result):
    assert text(symrisk.derive(expression, givens).term) == result


@pytest.mark.parametrize(
    ("objective", "givens", "point"),
    [
        (r"x^2 - \cos(x)", [], 0),
        (rf"({S}(x) - 1/4)^2", [], -sp.log(3)),
        (r"E[(X - x)^2]", [r"X \sim \operatorname{Bern}(1/3)"], sp.Rational(1, 3)),
    ],
)
def test_minimised(objective, givens, point):
    assert symrisk.minimize(objective, "x", givens).argmin == point


def test_sympy_in_and_out():
    x, p, coin = sp.symbols("x p c", real=True)
    assert symrisk.prove(sp.Eq(sp.sin(x) ** 2 + sp.cos(x) ** 2, 1, evaluate=False)).status == "proved"
    assert symrisk.derive(sp.Derivative(sp.sin(x) * x, x)).result == (x * sp.sin(x)).diff(x)
    variance = symrisk.derive(symrisk.Var(coin), [Distributed(coin, "Bernoulli", p)]).result
    assert sp.expand(variance - p * (1 - p)) == 0
    A, B = (sp.MatrixSymbol(name, 2, 2) for name in "AB")
    term = from_sympy(sp.HadamardProduct(A, B.applyfunc(sp.exp)))
    assert text(term) == "A ⊙ exp(B)"
    outside = to_sympy(term)
    values = {s: sp.Matrix([[1, 2], [3, 0]]) for s in outside.free_symbols}
    assert outside.subs(values) == sp.Matrix([[sp.E, 2 * sp.E**2], [3 * sp.E**3, 0]])


@pytest.mark.parametrize(
    ("claim", "givens", "theorems"),
    [
        (r"E[u^4] = 3", [r"u \sim N(0, 1)"], ("Isserlis' theorem",)),
        (r"E[u^2] = 1", [r"u \sim N(0, 1)", r"E[u^4] = c"], ()),
        (r"c = 3", [r"u \sim N(0, 1)", r"E[u^4] = c"], ("Isserlis' theorem",)),
        (r"E[e^u] = e^{1/2}", [r"u \sim N(0, 1)"], ("the normal moment generating function",)),
    ],
)
def test_the_theorems_of_the_normal_form_are_listed(claim, givens, theorems):
    assert symrisk.prove(claim, givens).classical == theorems

"""A verdict is about the claim that was meant: no idle operator, and no dropped dependence or range."""

import pytest
import sympy as sp

import symrisk
from symrisk import ArgMin, E, Relation, Var

DESIGN = [r"X \in \mathbb{R}^{n \times p}", r"w \in \mathbb{R}^p", r"y, \hat y \in \mathbb{R}^n"]
SQUARE = [r"A, B \in \mathbb{R}^{n \times n}"]
NEURON = ["z := wx + b", "a := 1/(1 + e^{-z})"]
NOISE = [r"y, m \in \mathbb{R}^n", r"\varepsilon \sim N(0, \sigma^2 I_n)"]
UNKNOWN = [r"f : \mathbb{R} \to \mathbb{R}"]

# The givens, a left side, its value, and the value that a misreading gives.
VALUES = [
    (NEURON, r"\frac{da}{dz}", "a(1 - a)", "0"),
    (NEURON, r"\frac{da}{dw}", r"\frac{da}{dz} \cdot \frac{dz}{dw}", "0"),
    (NEURON, r"\frac{d^2 a}{dz^2}", "a(1 - a)(1 - 2a)", "0"),
    (NEURON, r"\lim_{z \to \infty} a", "1", "a"),
    (["x := 3"], r"\frac{d}{dx} x^2", "6", "0"),
    (["L = (y - q)^2", "q = wx"], r"\frac{dL}{dw}", "-2x(y - q)", "0"),
    (["r := y - q", "q := wx"], r"\min_q (r^2 + q^2)", "y^2/2", "r^2"),
    ([*DESIGN, r"\hat y = Xw"], r"\nabla_w \|y - \hat y\|^2", "-2X^T(y - Xw)", "0"),
    ([*DESIGN, r"Xw = \hat y"], r"\nabla_w \|y - \hat y\|^2", "-2X^T(y - Xw)", "0"),
    ([r"u, v, t \in \mathbb{R}", "u = v^2", "v = 3t"], r"\frac{du}{dt}", "18t", "0"),
    ([r"x, q \in \mathbb{R}^n", "q_i = w x_i"], r"\frac{d}{dw} \sum_{i=1}^n q_i", r"\sum_{i=1}^n x_i", "0"),
    ([r"n, p \in \mathbb{N}", r"\gamma > 0", r"p = \gamma n"], r"\lim_{n \to \infty} p/n", r"\gamma", "0"),
    ([*UNKNOWN, "f(x) = x^2"], "f'(t) + f(2)", "2t + 4", "4"),
    ([r"x \sim N(0, I_p)"], r"\frac{d}{dp} E[\|x\|^2]", "1", "0"),
    ([r"x \sim N(\mu, 1)"], r"\frac{d}{d\mu} E[x^2]", r"2\mu", "0"),
    ([r"x \sim N(0, s^2)", "s = 1"], r"\frac{d}{ds} E[x^2]", "2", "0"),
    (
        [r"x_1, \dots, x_n \overset{iid}{\sim} (\mu, \sigma^2)"],
        r"\lim_{n \to \infty} E[(\frac1n \sum_{i=1}^n x_i)^2]",
        r"\mu^2",
        r"\mu^2 + \sigma^2",
    ),
    ([r"(u, v)^T \sim N(0, s^2 I_2)"], r"\operatorname{Var}(u)", "s^2", "0"),
    ([r"(u, v) \sim N(0, I_2)"], "E[u^2 v^2]", "1", "u^2 v^2"),
    ([r"(x, y)^T \sim N(0, \begin{pmatrix} 2 & 1 \\ 1 & 2 \end{pmatrix})"], r"E[x \mid y]", "y/2", "x"),
    ([r"E[x] = \mu", r"\operatorname{Var}(x) = \sigma^2"], "E[x^2]", r"\mu^2 + \sigma^2", r"\mu^2"),
    ([r"x \in \mathbb{R}^n", "E[x] = 0", r"\operatorname{Var}(x) = I_n"], r"E[\|x\|^2]", "n", "0"),
    ([*NOISE, r"y = m + \varepsilon"], r"\operatorname{Var}(y)", r"\sigma^2 I_n", "0"),
    ([], r"\operatorname{Var}(aX)", r"a^2 \operatorname{Var}(X)", r"a \operatorname{Var}(X)"),
    ([], "E[X^2]", r"\operatorname{Var}(X) + E[X]^2", "E[X]^2"),
    ([r"X \text{ is random}"], "E[XY]", r"E[X] E[Y] + \operatorname{Cov}(X, Y)", "E[X] E[Y]"),
    ([r"x \in [0, 1]"], r"\arg\min_x (x + 1)^2", "0", "-1"),
    ([r"x \in [0, 1]"], r"\arg\min_{x \in \mathbb{R}} (x + 1)^2", "-1", "0"),
    ([r"x \ge 0"], r"\max_{x \le 2} (x - 5)^2", "25", "9"),
    ([r"w \in \mathbb{R}^n", r"\sum_{i=1}^n w_i = 1"], r"\min_w \|w\|^2", "1/n", "0"),
    (["q := x - 1", r"q \ge 1"], r"\min_q q^2", "1", "0"),
    (["a + b = 1"], r"\min_{a, b} (a^2 + b^2)", "1/2", "0"),
    ([], r"E[E[X \mid Y] Y]", "E[XY]", "E[X] E[Y]"),
    ([r"x \sim N(0, 1)", r"\operatorname{Cov}(x, y) = \rho"], "E[xy]", r"\rho", "0"),
    ([r"y, e \in \mathbb{R}", "y = xb + e", "E[e] = 0"], "E[y/x]", "b", "y/x"),
    ([], "(AB)^T", "B^T A^T", "A^T B^T"),
    ([], "(ab)^T", "b^T a^T", "a^T b^T"),
    ([], r"\operatorname{tr}(AB)", r"\operatorname{tr}(BA)", r"\operatorname{tr}(A) \operatorname{tr}(B)"),
    ([], r"\det(AB + AC)", r"\det(A) \det(B + C)", r"\det(AB) + \det(AC)"),
    ([], r"\nabla_x x^T A x", "(A + A^T) x", "2Ax"),
    ([], r"\operatorname{Var}(Ax)", r"A \operatorname{Var}(x) A^T", r"A^T \operatorname{Var}(x) A"),
    ([r"A \in \mathbb{R}^{n \times n}"], "x^T A y", r"\operatorname{tr}(A y x^T)", "y^T A x"),
    ([r"A, B \text{ are symmetric}"], "AB", "(BA)^T", "BA"),
    (["Q^T Q = I", "P = Q Q^T"], "P^2", "P", "I"),
    ([r"y \sim N(m, 1)", "m = 2w"], r"\frac{d}{dw} E[y]", "2", "0"),
    ([r"y \sim N(0, v)", "v = 1/n"], r"\lim_{n \to \infty} \operatorname{Var}(y)", "0", "1/n"),
    ([r"y \sim N(m, 1)", "m = w - 1"], r"\min_w E[y^2]", "1", "m^2 + 1"),
    ([r"X \sim \operatorname{Bern}(p)"], r"\max_p E[X]", "1", "2"),
    ([r"X \sim N(0, v)"], r"\min_v E[(X^2 + 1)^2]", "1", "2/3"),
    (["L(w) = r^2", "r = wx - y"], "L(0)", "y^2", "r^2"),
    ([], r"A \odot B", r"B \odot A", "AB"),
    ([r"y \sim \operatorname{Bern}(p)"], r"\min_p (p - 2)^2", "1", "0"),
    ([r"y = X\beta + \varepsilon", r"\varepsilon \sim N(0, I_n)"], "E[y]", r"X\beta", "0"),
    (["x > 0"], r"\lim_{x \to 0} |x|/x", "1", "-1"),
]


@pytest.mark.parametrize(("given", "left", "value", "misread"), VALUES, ids=[row[1] for row in VALUES])
def test_the_value_that_was_meant(given, left, value, misread):
    assert symrisk.prove(f"{left} = {value}", given).status == "proved"
    assert symrisk.prove(f"{left} = {misread}", given).status == "refuted"


@pytest.mark.parametrize(
    ("given", "claim", "cause"),
    [
        (["x^2 + y^2 = 1"], r"\frac{dy}{dx} = 0", "ties y to x"),
        (["p + q = 1"], r"\frac{d}{dp} (pq) = q", "ties q to p"),
        (["u + t = 1", "t + v = 2"], r"\frac{d}{dv} (uv) = u", "ties u to v"),
        (["y := x^2"], r"\frac{dx}{dy} = 0", "y is defined by way of x"),
        ([*UNKNOWN, "f(x) = 3"], "f'(x) = 0", "ties f"),
        ([r"x \sim N(0, I_p)", "p = 3"], r"\frac{d}{dp} E[\|x\|^2] = 0", "a size that a given fixes"),
        ([r"x \sim (\mu, 1)"], r"\arg\min_\mu E[(x - \mu)^2] = \mu", "also sets the law"),
        ([], r"\lim_{n \to \infty} \frac1n \sum_{i=1}^n x_i = \mu", "also sets the size"),
        (["2b - 1 = 0"], r"\arg\min_b (b - 7)^2 = b", "may be about the point"),
        ([], r"\operatorname{Var}(X + b) = \operatorname{Var}(X)", "false if b is random, and true if fixed"),
        ([*SQUARE, "AB = I"], r"\nabla_A \operatorname{tr}(AB) = B^T", "ties B to A"),
        (["b = 1 - a"], r"\min_{a, b} (a^2 + b^2) = 0", "no variable of its own"),
        ([*DESIGN, r"\gamma = p/n"], r"\lim_{n \to \infty} p/n = 0", "may stay constant"),
        ([*DESIGN, "p > n"], r"\lim_{n \to \infty} p/n = 0", "p has to grow with n"),
        ([], "P[a + b] = P[a] + P[b]", "P as a function"),
        ([], "f^{-1}(a + b) = f^{-1}(2a) + f^{-1}(b - a)", "as a function"),
        (["z := wx", "L := z^2"], r"\frac{d}{dz} \frac{dL}{dw} = 0", "no variable of its own"),
        ([r"v = \sigma^2"], r"\frac{d}{dv} (\sigma + 1/v) = -1/v^2", "would have to vary"),
        (["p = 1 - q"], r"\max_p pq = 1/4", "would have to vary"),
        (["m := 2w", r"y \sim N(m, 1)"], r"\frac{d}{dm} E[y] = 0", "also sets the law"),
        (["E[x] = 0", "E[x^2] = v"], r"\min_v E[x^2] = 0", "also sets the law"),
        (["L := w^2"], r"\frac{d}{dw} L(w) = 3L", "L is no function"),
        ([r"r \in \mathbb{R}", "r = 2w", "L(w) := r^2"], "L(0) = 0", "a parameter of"),
        (["z = 6", "z = wx", "L = z^2"], r"\frac{dL}{dw} = 0", "ties z to w"),
        ([r"X_i \sim N(0, 1)"], "E[X_1^2] = 1", "declare the family"),
        ([], r"\frac{dz}{dx} = \frac{dz}{dy} + \frac{dy}{dx}", "no given says how z depends on x"),
        ([], r"f \circ g = g \circ f", "composition"),
        (["E[X] = 0"], "E[XY] = 0", "false if Y is random"),
        ([r"\gamma = p/n"], r"\lim_{n \to \infty} p/n = 0", "may stay constant"),
        (["x = 0"], r"\frac{d}{dx} (\max(0, x) - \max(0, -x)) = 1", "only worked out where"),
        ([r"y = wx + \xi", r"\xi \sim N(0, 1)", "L = (y - wx)^2"], r"\frac{dL}{dw} = 0", "fixed as data"),
        ([r"y = wx + \epsilon", "L(w) = (y - wx)^2"], r"L(0) = \epsilon^2", "fixed as data"),
        ([r"y = X\beta + \epsilon"], r"\nabla_\beta \|y - X\beta\|^2 = 0", "fixed as data"),
        ([r"\mu = E[X]"], r"\frac{d}{d\mu} E[X] = 0", "would have to vary"),
        ([r"x \sim N(\mu, \Sigma)"], "E[x^T x] = E[x x^T]", "is a scalar"),
        ([r"L = \|Xw - y\|^2"], r"\nabla_w L = 2(Xw - y) X^T", "is a scalar"),
        (["y = x^2"], r"\dot y = 2x", "has to do with y"),
        ([], r"\sum_{i=1}^n (x_i - \bar x) = 0", "has to do with x"),
        ([], r"\frac{d}{dx} \sigma(wx) = \sigma w", "as a function"),
        ([], "E[c] = c", "false if c is random"),
        ([], "f(a + b) = f(a - b) + f(2b)", "f as a function"),
        ([], r"g\left(x\right) + g\left(y\right) = g\left(x + y\right)", "g as a function"),
        ([], r"\Psi(-a) = -\Psi(2a - a)", "as a function"),
    ],
)
def test_what_is_ambiguous_is_not_decided(given, claim, cause):
    verdict = symrisk.prove(claim, given)
    assert verdict.status == "unknown" and cause in verdict.reason


@pytest.mark.parametrize("function", [r"\sigma_i", r"\lambda_i"])
def test_a_function_of_a_matrix_is_not_a_factor(function):
    total = rf"\sum_{{i=1}}^n {function}"
    claim = f"{total}(A + B) = {total}(A) + {total}(B)"
    assert not symrisk.prove(claim, [*SQUARE, r"\sigma, \lambda > 0"])
    assert symrisk.prove(claim, [*SQUARE, rf"{function[:-1]}1, \dots, {function[:-1]}n \in \mathbb{{R}}"])


def test_an_equation_that_only_fixes_the_point_is_no_tie():
    assert symrisk.prove(r"\nabla_w \|y - Xw\|^2 = 0", [*DESIGN, "X^T X w = X^T y"])


def test_a_letter_that_also_stands_alone_is_a_factor():
    assert symrisk.prove("p(1 - p) + p(p - 1) = 0") and symrisk.prove("h(a + b) = ha + hb")


def test_a_verdict_states_its_defaults():
    verdict = symrisk.prove(r"\operatorname{Var}(aX) = a \operatorname{Var}(X)")
    assert verdict.defaults == ["X is random", "a is a scalar", "a is fixed"]
    assert "Read as: X is random; a is a scalar; a is fixed." in str(verdict)
    assert verdict.repair.claim == r"\operatorname{Var}(aX) = a^2 \operatorname{Var}(X)"
    assert symrisk.prove("(AB)^T = B^T A^T").defaults == ["A is n×p", "B is p×m"]
    assert symrisk.prove("(AB)^T = A^T B^T", [r"A, B \in \mathbb{R}"]).status == "proved"
    assert symrisk.prove("A + B = B + A", [r"A \in \mathbb{R}^{n \times n}"]).defaults == ["B is n×n"]
    assert symrisk.prove(r"A + \lambda = \lambda + A", SQUARE).status == "ill-formed"
    assert symrisk.prove("E[x^T x] = 1", [r"x \sim N(0, 1)"])
    assert symrisk.prove("AB = BA").defaults == ["A, B are scalars"]
    assert symrisk.prove(r"\operatorname{Var}(c) = 0", [r"c \text{ is fixed}"]).status == "proved"


def test_a_domain_is_not_listed_as_unneeded():
    assert symrisk.prove(r"\min_x (x + 1)^2 = 1", [r"x \ge 0"]).unneeded == []


def test_a_minimum_is_not_written_in_terms_of_its_variable():
    result = symrisk.derive(r"\min_w \|w\|^2", [*DESIGN, "Xw = y", "X X^T = I"]).term
    assert {letter.name for letter in result.free} <= set("Xynp")


def test_derive_and_simplify():
    assert symrisk.derive(r"\arg\min_x (x + 1)^2", [r"x \in [0, 1]"]).result == 0
    assert symrisk.derive(r"\frac{d}{dp} E[\|x\|^2]", [r"x \sim N(0, I_p)"]).result == 1
    slope = symrisk.simplify(r"\frac{da}{dz}", NEURON)
    assert slope.subs(dict.fromkeys(slope.free_symbols, 0)) == sp.Rational(1, 4)
    with pytest.raises(symrisk.InputError, match="ties y to x"):
        symrisk.derive(r"\frac{dy}{dx}", ["x^2 + y^2 = 1"])


def test_each_step_of_a_calculation_is_read_as_its_start():
    steps = symrisk.calculation(r"\nabla_w \|y - \hat y\|^2", [*DESIGN, r"\hat y = Xw"])
    assert steps.eq(r"-2X^T(y - \hat y)").eq(r"2X^T \hat y - 2X^T y").sign == "="
    with pytest.raises(symrisk.StepError, match="Refuted"):
        symrisk.calculation("E[X^2] - E[X]^2").eq("0")
    with pytest.raises(symrisk.StepError, match="Refuted"):
        symrisk.calculation(r"\det(A + B)").eq(r"\det(B + A)").eq(r"\det(A) + \det(B)")
    with pytest.raises(symrisk.InputError, match="reads x otherwise"):
        symrisk.calculation("x - x", [r"x \in \mathbb{R}"]).eq("0").eq(r"\operatorname{Var}(x)")


def test_sympy_is_read_by_the_same_rules():
    a, x, y, z = sp.symbols("a x y z", real=True)
    assert symrisk.prove(Relation(Var(a * x), "=", a * Var(x))).status == "refuted"
    assert symrisk.prove(Relation(E(x**2), "=", y**2 + 1), [Relation(E(x), "=", y), Relation(Var(x), "=", 1)])
    for givens in (["y := x^2"], [sp.Eq(y, x**2)], [sp.Eq(x**2, y)]):
        assert symrisk.prove(Relation(sp.Derivative(y, x), "=", 2 * x), givens)
    assert symrisk.prove(Relation(sp.Derivative(a, z), "=", 2 * z), ["z := x + y", "a := z^2"])
    positive = sp.Symbol("t", nonnegative=True)
    assert symrisk.derive(ArgMin((positive + 1) ** 2, positive)).result == 0


def test_a_gradient_of_a_name_fits_before_the_equations_that_shape_it():
    given = [r"X \in \mathbb{R}^{n \times n}", r"L = \|r\|^2", "r = Xw - y"]
    assert symrisk.prove(r"\nabla_w L = 2X^T r", given).status == "proved"

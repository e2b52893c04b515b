"""Each guard of the kernel rejects a certificate. A new guard needs a new row.

A guard is a call of `require` or `premise`, or a `raise Rejected`.
"""

import ast
import traceback
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest

from symrisk import kernel
from symrisk.kernel import Fact, Goal, Is, Leaf, Rejected, Split, Step, check, infer, root_goal
from symrisk.kernel.normal_form.poly import constant, of
from symrisk.kernel.normal_form.rational_functions import reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp
from symrisk.kernel.normal_form.sums import index
from symrisk.kernel.spectra import EIGENVALUE
from symrisk.language import ONE, SCALAR, ZERO, Domain, Op, Term, build
from symrisk.language.functions import FUNCTIONS, ScalarFunction, call
from symrisk.language.laws import LAWS, LawRow
from symrisk.reading import read_problem

SETTING = (
    r"A, B \in \mathbb{R}^{n \times n}",
    r"C \in \mathbb{R}^{p \times p}",
    r"X \in \mathbb{R}^{n \times p}",
    r"v \in \mathbb{R}^n",
    r"a, b, h \in \mathbb{R}",
    r"k \in \mathbb{Z}",
    r"t \in \mathbb{N}",
    r"u \sim N(0, 1)",
)


class Name(str):
    """A parameter that is a string. Any other string in the table is a formula."""


def problem(text, *given):
    return read_problem(text, [*SETTING, *given])


def term(text):
    return problem(text).goal if type(text) is str else text


def split(claim, rule, *parameters, given=()):
    def certificate():
        stated = problem(claim, *given) if type(claim) is str else problem("1 = 1", *given).asking(claim)
        return root_goal(stated), Split(rule, tuple(map(term, parameters)), ())

    return certificate


def step(premises, rule, *parameters):
    """One inference from hypotheses, which are separated by semicolons."""

    def certificate():
        goal = Goal(tuple(term(text) for text in premises.split(";") if text), term("1 = 0"))
        context = goal.context()
        steps = tuple(infer(context, "given", (), at) for at in range(len(goal.hypotheses)))
        polys = tuple(context.read(term(each)) if type(each) is str else each for each in parameters)
        return goal, Leaf(Step(rule, steps, polys, NOTHING))

    return certificate


def leaf(claim, **changes):
    """A correct step that says 0 = 0, offered for a claim without hypotheses."""
    last = replace(Step("difference", (), (constant(0), 0), NOTHING), **changes)
    return lambda: (Goal((), term(claim)), Leaf(last))


def at_infinity(body, value="0", variable="x"):
    return rf"\lim_{{{variable} \to \infty}} {body} = {value}"


def best_root(objective, polynomial, *points, domain="x"):
    return split(rf"\arg\min_{{{domain}}} ({objective}) = a", "best_root", polynomial, *map(Fraction, points))


NOTHING, S = Fact(Is.ZERO, constant(0)), of(EIGENVALUE)
H, X, Y = map(build.symbol, "hxy")
N, P, T = build.size("n"), build.size("p"), build.symbol("t", domain=Domain.NATURAL)
RANDOM, COLUMN = build.symbol("r", domain=Domain.RANDOM), build.symbol("w", N)
INDEX, EMPTY_INDEX = index("i", constant(2)), index("i", constant(0))
PSD, PD, NULL = r"A \succeq 0", r"A \succ 0", at_infinity("1/x")
RECIPROCAL = ((H, build.divide(ONE, X), ZERO),)
APART = r"x \perp y \mid z"
MOVING_LAW = [r"z \sim N(a, 1)"]
TWICE_INFINITY, INTEGER_COLUMN = (
    build.add(build.INFINITY, build.INFINITY),
    build.symbol("m", N, ONE, Domain.INTEGER),
)


def at_values(hypothesis, one, other, value):
    def certificate():
        given = (r"x, y, z \text{ are random}", hypothesis)
        one_, other_, value_ = (problem(text, *given).goal for text in (one, other, value))
        stated = problem("a = 0", *given)
        parameters = (stated.hypotheses[-1], (one_,), (other_,), (value_,))
        return root_goal(stated), Split("given_values", parameters, ())

    return certificate


def dependent_terms():
    goal = root_goal(read_problem("1 = 0", [r"x_1, \dots, x_n \text{ are random}", r"x_i \in [0, 1]"]))
    steps = tuple(infer(goal.context(), "given", (), at) for at in range(2))
    return goal, Leaf(Step("hoeffding", steps, (steps[0].poly, *map(constant, (1, 0, 1))), NOTHING))


def coin(chance):
    return Term(Op.LAW, (RANDOM, chance), "coin", SCALAR)


@pytest.fixture(autouse=True)
def further_rows(monkeypatch):
    row = LawRow(
        "coin", "", "", (), ("p",), lambda p: p, lambda p: p - p * p, outcomes=lambda p: [(0, 1 - p), (1, p)]
    )
    monkeypatch.setitem(LAWS, "coin", row)
    monkeypatch.setitem(FUNCTIONS, "lg", ScalarFunction("lg", "", facts=lambda u: [call("log", u) < u]))


def least(variable, kind="min"):
    return build.equation(build.optimum(kind, variable, ZERO), ZERO)


# Each row: words of the complaint, and a certificate.
AREA, SERIES = r"\int_0^1 x \, dx = 1", r"\sum_{j=0}^\infty a^j = 1"
RANDOM_LAW = [r"z \sim N(u, 1)"]
RANDOM_MEAN = problem("1 = 1", *RANDOM_LAW).hypotheses[-1]
GAMMAS = (r"g \sim \operatorname{Gamma}(2, 1)", r"f \sim \operatorname{Exp}(1)")
COUNTED = (*GAMMAS, r"y \mid g \sim \operatorname{Pois}(g)")
POSTERIOR = r"g \mid y \sim \operatorname{Gamma}(2 + y, 2)"
G = build.symbol("g", domain=Domain.RANDOM)
PRIOR = build.node(Op.LAW, G, build.TWO, ONE, data="gamma")


def about_laws(claim, rule, *parameters, given=GAMMAS):
    return split(claim, rule, *parameters, given=given)


def held_twice():
    goal, proof = about_laws(POSTERIOR, "hold_fixed", given=COUNTED)()
    return goal.assuming(build.equation(build.symbol("y"), ONE)), proof


TABLE = [
    ("not the law of one subject", about_laws("a = 1", "power_means")),
    ("a parameter is random", about_laws(r"f \sim \operatorname{Exp}(g)", "power_means")),
    (
        "may not be a whole number",
        about_laws(r"f \mid g \sim \operatorname{Bin}(g, 1/2)", "generating_function"),
    ),
    ("no hypothesis gives", about_laws(r"f \sim \operatorname{Exp}(1)", "same_law", PRIOR)),
    ("the term has no law", about_laws("E[1/g] = 1", "generalise", build.inverse(G), G)),
    ("no new random variable", about_laws("E[g] = 1", "generalise", G, G)),
    ("is no independence", about_laws("a = 1", "apart")),
    ("may be dependent", about_laws(r"f \perp g", "apart")),
    ("transforms differ", about_laws(r"2f \sim \operatorname{Exp}(2)", "generating_function")),
    ("with a generating function", about_laws(r"f \sim t_1", "generating_function")),
    ("power means are known", about_laws(r"f \sim \operatorname{Pois}(1)", "power_means")),
    ("may not be symmetric", about_laws(r"f \sim \operatorname{Laplace}(0, 1)", "power_means")),
    ("not quadratic in independent normal", about_laws(r"f^2 \sim \chi^2_1", "quadratic_form", "1")),
    ("not the product of the gradients", about_laws(r"u^2 \sim \chi^2_1", "quadratic_form", "u^2")),
    ("no gamma law", about_laws(r"u^2 \sim t_1", "quadratic_form", "4u^2")),
    ("no independence of two", about_laws("a = 1", "orthogonal", "0")),
    ("neither is affine", about_laws(r"u^2 \perp u^2 + 1", "orthogonal", "0")),
    ("no minimum", about_laws(r"\max(f, g) \sim \operatorname{Exp}(1)", "least_of_two")),
    ("no tails on one support", about_laws(r"\min(f, g) \sim \operatorname{Exp}(1)", "least_of_two")),
    ("no prior", about_laws(POSTERIOR, "bayes", build.law(G, ZERO, ONE, "normal"), given=COUNTED)),
    (
        "law of the data",
        about_laws(POSTERIOR.replace(r"\mid y", r"\mid y, f"), "bayes", PRIOR, given=COUNTED),
    ),
    (
        "has no density",
        about_laws(r"g \mid y \sim \operatorname{Pois}(y + 1)", "bayes", PRIOR, given=COUNTED),
    ),
    ("supports differ", about_laws(r"g \mid y \sim N(y, 1)", "bayes", PRIOR, given=COUNTED)),
    ("support of the data", about_laws(POSTERIOR, "bayes", PRIOR, given=(*GAMMAS, r"y \mid g \sim U(0, g)"))),
    ("one or two scalars", about_laws(r"g \sim t_1", "change_of_variables", (PRIOR, PRIOR), (ONE, ONE))),
    ("no smooth change", about_laws(r"g + f \sim t_1", "change_of_variables", (PRIOR,), (ONE,))),
    ("no conditional normal law", about_laws(POSTERIOR, "residual", given=COUNTED)),
    ("not jointly normal", about_laws(r"g \mid y \sim N(y, 1)", "residual", given=COUNTED)),
    ("is no conditional law", about_laws("a = 1", "hold_fixed")),
    ("is not a variable", about_laws(r"g \mid f + g \sim N(0, 1)", "hold_fixed")),
    ("no extreme of a sample", about_laws(r"g \sim t_1", "extreme_of_sample", G, ZERO, ONE)),
    # Likelihoods
    ("does not compare scalars", split("A = B", "logarithms")),
    ("is not x > 0", split(r"a b \ge 0", "positive_factors")),
    ("no product of scalars", split("a + b > 0", "positive_factors")),
    ("premise 1 does not show", step("a \\neq 0", "term_below_sum", INDEX)),
    ("not about this index", step("a > 0", "term_below_sum", INDEX)),
    ("name of a condition", held_twice),
    (
        "new coordinates are in use",
        about_laws(r"g + \check{y} \sim t_1", "change_of_variables", (PRIOR,), (ONE,)),
    ),
    # Replay
    ("not a proof", lambda: (Goal((), term("a = 0")), None)),
    ("not a step", leaf("1 = 0", premises=[])),
    ("malformed", step("", "difference", "a")),
    ("'start' has the wrong type", split("t = 0", "induction", "t", Fraction(1, 2))),
    ("size may be less than 1", step("", "unit_matrix", X)),
    ("leaves 1 goals, not 0", split("a = 0", "absurd")),
    ("no rule 'trust'", split("a = 0", "trust")),
    ("no rule 'trust'", step("", "trust")),
    ("does not give what the step says", leaf("1 = 0", fact=Fact(Is.ZERO, constant(1)))),
    ("last step is not the claim", leaf("1 = 0")),
    ("not known to exist", leaf(r"\frac{a^2 - 1}{a - 1} = a + 1")),
    ("cannot be carried out", leaf(r"a = \infty")),
    ("not known to exist", step("", "difference", "1/a", 0)),
    ("a range may be empty", step("", "difference", of(EMPTY_INDEX), 0)),
    ("not a usable fact", step("", "given", 0)),
    # Equations
    ("not linear", step(r"a \neq 0", "trace")),
    ("nothing to rewrite", step("", "rewrite")),
    ("premise 1 is missing", step("", "multiply", "a", "a")),
    ("do not add", step(r"a \neq 0; b \neq 0", "add")),
    ("nothing to transpose", step("", "transpose")),
    ("range may be empty", step("a > 0", "sum_up", EMPTY_INDEX)),
    ("only an index", step("a > 0", "instantiate", EIGENVALUE, "1")),
    ("not known to be in range", step("a > 0", "instantiate", INDEX, "3")),
    ("premise 1 does not", step(PSD, "inverse_law", True)),
    ("not an inverse", step("", "inverse_exists", "A")),
    ("not square", step("X X^T = I", "one_sided_inverse", "X", "X^T")),
    ("premise 1 does not", step("AB = 0", "one_sided_inverse", "A", "B")),
    ("premise 2 does not", step(rf"v^T A v = 0; {PSD}", "gram_zero", "v")),
    ("premise 1 does not", step(f"v^T A v = 1; {PD}", "gram_zero", "v")),
    ("premise 1 does not", step(r"A \neq 0", "symmetric")),
    ("premise 1 does not", step(r"a \neq 0", "absolute")),
    ("only a scalar", step(PSD, "absolute")),
    ("premise 1 does not", step(r"a \neq 0", "power_of_positive", "k")),
    ("not an integer power", step("a > 0", "power_of_positive", "b")),
    ("not an integer", step("", "power_of_sign", "a")),
    ("not an integer", step("", "power_step", "A", "a", "t")),
    ("premise 1 does not", step(PSD, "power_step", "A", "k", "t")),
    ("may be negative", step("AX = XC", "intertwine", "A", "X", "C", "k")),
    ("premise 1 does not", step("BX = XC", "intertwine", "A", "X", "C", "t")),
    ("premise 1 does not", step(r"A \neq 0", "root", True)),
    ("not square", step("", "determinant_of_product", "X", "X^T")),
    ("premise 1 does not", step(PSD, "determinant_of_update", "X", "X^T")),
    ("shapes do not fit", step(PD, "determinant_of_update", "X^T", "X")),
    ("premise 1 does not", step(PSD, "rank_of_invertible")),
    ("premise 1 does not", step(PSD, "determinant_of_equal", "B")),
    ("not square", step("X = 0", "determinant_of_equal", "X")),
    ("premise 2 does not", step(r"v^T A v = 0; A \neq 0", "null_vector", "v")),
    ("premise 1 does not", step(f"v^T A v = 1; {PSD}", "null_vector", "v")),
    # Order
    ("shapes differ", step(PSD, "congruence", "C")),
    ("premise 1 does not", step(r"A \neq 0", "congruence", "X")),
    ("shape of the transpose", step(PD, "injective_congruence", "X", "X")),
    ("premise 2 does not", step(f"{PD}; X X^T = I", "injective_congruence", "X", "X^T")),
    ("premise 1 does not", step(f"{PSD}; X^T X = I", "injective_congruence", "X", "X^T")),
    ("premise 2 does not", step(f"{PD}; v = 0", "definite_form")),
    ("premise 1 does not", step(rf"{PSD}; v \neq 0", "definite_form")),
    ("premise 1 does not", step(r"v^T v \ge 0", "nonzero_by_norm", "v")),
    ("premise 1 does not", step(rf"a \neq 0; {PSD}", "scale")),
    ("only a scalar scales", step(rf"{PSD}; B \succeq 0", "scale")),
    ("premise 2 does not", step(r"a > 0; A \neq 0", "scale")),
    ("premise 1 does not", step(rf"B \neq 0; {PSD}", "trace_of_product")),
    ("premise 2 does not", step(rf"{PSD}; B \neq 0", "trace_of_product")),
    ("shapes differ", step(f"{PSD}; a > 0", "trace_of_product")),
    ("premise 1 does not", step(r"A \neq 0", "cauchy_schwarz", "v", "Bv", False)),
    ("premise 1 does not", step(r"\det(A) \neq 0", "definite")),
    ("premise 2 does not", step(rf"{PSD}; \det(B) \neq 0", "definite")),
    ("premise 1 does not", step(r"\det(A) \neq 0", "definite_inverse")),
    ("no sign follows", step(r"A \neq 0", "sign_of_determinant")),
    ("not square", step("", "nonsingular", "X")),
    ("premise 1 does not", step(r"A \neq 0", "nonsingular", "A")),
    ("premise 1 does not", step(r"\operatorname{rank}(X) = n", "full_rank", "X")),
    ("does not pass through", step("", "rank_bound", "A", (P,))),
    ("premise 1 does not", step(r"A \neq 0", "below_trace")),
    ("premise 1 does not", step(rf"{PSD}; B \succ 0", "log_determinant_tangent")),
    ("premise 2 does not", step(rf"{PD}; B \succeq 0", "log_determinant_tangent")),
    ("shapes differ", step(f"{PD}; a > 0", "log_determinant_tangent")),
    ("premise 1 does not", step(r"a \neq 0; a^2 \ge b^2", "by_squares", "b")),
    ("not scalars", step(rf"{PSD}; A^2 \succeq B^2", "by_squares", "B")),
    ("premise 2 does not", step(r"a \ge 0; a^2 \le b^2", "by_squares", "b")),
    # Arithmetic and eigenvalues
    ("not about scalars", step("", "arithmetic", Is.NONNEGATIVE, "A^2")),
    ("does not follow", step("a > 0", "arithmetic", Is.POSITIVE, "a - 1")),
    ("not square", step("", "by_eigenvalues", "X", Fact(Is.NONNEGATIVE, S * S))),
    ("premise 1 does not", step("B = B^T", "by_eigenvalues", "A", Fact(Is.NONNEGATIVE, S * S))),
    ("not the sign of a scalar", step("A = A^T", "by_eigenvalues", "A", Fact(Is.NONZERO, S))),
    ("an index is free", step("A = A^T", "by_eigenvalues", "A", Fact(Is.POSITIVE, of(INDEX)))),
    ("no matrix version", step("A = A^T", "by_eigenvalues", "A", Fact(Is.POSITIVE, exp(S)))),
    ("not known to exist", step("A = A^T", "by_eigenvalues", "A", Fact(Is.POSITIVE, reciprocal(S * S)))),
    ("premise 2 is missing", step("A = A^T", "by_eigenvalues", "A", *[Fact(Is.POSITIVE, S)] * 2)),
    ("at every eigenvalue", step("A = A^T", "by_eigenvalues", "A", Fact(Is.POSITIVE, S * S))),
    ("no such fact", step("", "function_fact", Name("trust"), 0, "a", "a")),
    ("not scalars", step("", "function_fact", Name("lg"), 0, "A", "A")),
    ("premise 1 does not", step(r"a \neq 0", "function_fact", Name("lg"), 0, "a", "a")),
    ("has a variable", split("a = a", "computation")),
    ("cannot be worked out", split(r"\sum_{i=0}^\infty 2^i = -1", "computation")),
    ("does not confirm", split("1 + 1 = 3", "computation")),
    # Logic
    ("not a hypothesis", split("a = 0", "assumption")),
    ("not a chain", split("a = 0", "each")),
    ("not about every index", split("a = 0", "arbitrary")),
    ("a lemma is a statement", split("a = 0", "lemma", "a")),
    ("no negation", split("a = 0", "cases", "u > 0")),
    ("not totally ordered", split("a = 0", "cases", build.relation(COLUMN, ">", COLUMN))),
    ("does not count", split("k = 0", "induction", "k", 0)),
    ("never has that value", split("t = 0", "induction", "t", -1)),
    ("it is a size", split("A = B", "induction", N, 1)),
    ("a law mentions", split("E[z] = t", "induction", "t", 0, given=[r"z \sim N(t, 1)"])),
    ("cannot be replaced", split("a = 0", "replace", "a", "b")),
    ("not in the claim", split("a = 0", "replace", "a + b", "b")),
    ("not an equation", split(r"A^{1/2} \succeq B", "square_root")),
    ("not a power of a matrix", split("A = B", "square_root")),
    ("not the square root", split("A^2 = B", "square_root")),
    # Probability
    ("not a law", split("a = 0", "law")),
    ("do not fix this law", split(coin(build.number(Fraction(1, 2))), "law")),
    ("finitely many values", split(r"u \sim N(0, 1)", "finite_law")),
    ("parameter of the law is random", split(coin(RANDOM), "finite_law")),
    ("not affine", split(r"u^2 \sim N(1, 2)", "law")),
    ("jointly normal", split(r"u + z \sim N(0, 2)", "law", given=[r"z \sim N(0, 1)"])),
    ("not an independence", split("a = 0", "uncorrelated")),
    ("not vectors", split(build.independent(build.node(Op.GROUP, RANDOM), RANDOM), "uncorrelated")),
    ("not an equation", split("E[u] > 0", "divergence", "1")),
    ("that a mean is ∞", split("E[u] = 0", "divergence", "1")),
    ("∞ - ∞", split(r"E[1/u^2 - 1/u^4] = \infty", "divergence", "1")),
    ("known to be infinite", split(r"E[u^2] = \infty", "divergence", "1")),
    ("no weak order", split("E[u] > 0", "under_the_mean")),
    ("one conditioning", split(r"E[u] \ge E[u \mid u]", "under_the_mean")),
    ("a side is random", split(r"E[u] \ge u", "under_the_mean")),
    ("nothing is random", lambda: (Goal((), term("a = 0")), Split("pointwise", (), ()))),
    ("depends on the law", split("E[u] = u", "pointwise")),
    # Limits
    ("not an equation", split("a > 0", "series")),
    ("left side is not", split("a = 0", "series")),
    ("claim is random", split(at_infinity("u/x"), "diverging")),
    ("not explicit", split(at_infinity("x", r"\lim_{y \to \infty} y"), "toward_infinity")),
    ("not at ∞", split(r"\lim_{x \to 0} x = \infty", "diverging")),
    ("mentions the variable", split(build.equation(build.limit(X, X, build.INFINITY), X), "diverging")),
    ("a law depends", split(at_infinity("E[z]", variable="a"), "diverging", given=MOVING_LAW)),
    ("a law depends", split(at_infinity("E[z]", variable="a"), "toward_infinity", given=MOVING_LAW)),
    ("only to ∞", split(build.equation(build.limit(T, T, ONE), ONE), "toward_infinity")),
    ("not understood", split(build.equation(build.limit(X, X, TWICE_INFINITY), ONE), "toward_infinity")),
    ("only one side", split(r"\lim_{x \to 0^+} \sqrt{-x} = 1", "toward_infinity", Name("+"))),
    ("sum is not infinite", split(r"\sum_{i=1}^n i = 0", "series")),
    ("no real symbol", split(NULL, "continuity", "t", ((T, X, ZERO),))),
    ("shapes differ", split(NULL, "continuity", "h", ((H, COLUMN, ZERO),))),
    ("not strict", split(NULL, "continuity", "h", RECIPROCAL, r"h \le 0")),
    ("of the parts alone", split(NULL, "continuity", "hx", RECIPROCAL)),
    ("form may not be continuous", split(NULL, "continuity", build.pseudoinverse(H), RECIPROCAL)),
    ("no standard limit", split(NULL, "vanishing", Name("trust"))),
    ("not that standard limit", split(at_infinity("x"), "vanishing", Name("reciprocal"))),
    ("ratio is not constant", split(NULL, "vanishing", Name("geometric"), "1 - 1/x", "0")),
    ("power is not positive", split(NULL, "vanishing", Name("log over power"), "0")),
    ("not an integer", split(at_infinity("a^x (1 - a)"), "steps_of_powers", "a")),
    ("depends on the exponent", split(at_infinity("t", variable="t"), "steps_of_powers", "1 - 1/t")),
    ("not that limit", split(at_infinity("A^t", variable="t"), "steps_of_powers", "A")),
    ("symbol is in use", split(at_infinity("a/x"), "taylor", "a", "a", 0)),
    ("small quantity alone", split(NULL, "taylor", "h", "hx", 0)),
    ("not that quotient", split(NULL, "taylor", "h", "h", 1)),
    ("value is not infinite", split(NULL, "diverging")),
    # Optima
    ("does not give the value of an integral", split("a = b", "backwards", X)),
    ("claim is random", split(r"\int_0^1 u \, dx = u", "backwards", X)),
    ("range is not understood", split(r"\int_\infty^0 x \, dx = 1", "backwards", X)),
    ("new variable is in use", split(r"\int_0^1 a x \, dx = 1", "backwards", "a")),
    ("not over an interval", split(r"\int_{\mathbb{R}^n} 1 \, dv = 1", "backwards", "v")),
    ("mentions the variable", split(AREA, "in_two", X, X, "0", "1")),
    ("not from a number to ∞", split(AREA, "substitution", X, Name("line"))),
    ("cannot start later", split(SERIES, "reindex", "k", -1)),
    ("antiderivative is not explicit", split(AREA, "antiderivative", X, True, "u")),
    ("range is not finite", split(r"\int_0^\infty x \, dx = 1", "antiderivative", X, True, X)),
    ("not that standard integral", split(AREA, "known_integral", X, Name("gamma"), (0,), "1", "1", "1")),
    ("no such standard integral", split(AREA, "known_integral", X, Name("gamma"), (-1,), "1", "1", "1")),
    ("no such standard series", split(SERIES, "known_series", "k", Name("exponential"), -1, "1")),
    ("count is not an integer", split(SERIES, "known_series", "k", Name("hypergeometric"), 0, "a", "a", "a")),
    ("not the given law", split("E[u] = 0", "by_density", r"u \sim N(1, 1)")),
    ("parameter of the law is random", split("E[z] = 0", "by_density", RANDOM_MEAN, given=RANDOM_LAW)),
    ("is conditioned on", split(r"E[E[u^2 \mid u]] = 1", "by_density", r"u \sim N(0, 1)")),
    ("not known to be independent", split("E[u z] = 0", "by_density", r"u \sim N(0, 1)", given=RANDOM_LAW)),
    ("finite means of scalars", split(r"\operatorname{Var}(u) = 1", "covariance_by_means", "0", "1", "1")),
    ("inner integral is not explicit", split(AREA, "tonelli", X, X, X)),
    ("its variable is random", split(r"\frac{d}{da} a = 1", "equal_nearby", "u")),
    ("may have an atom", split("u > 0", "never_at", r"u \sim N(0, 1)", "u")),
    ("over the whole space", split(AREA, "normal_integral", X, "1", "1", "0")),
    ("is not an independence", split("a = 0", "independent_events")),
    ("these are not scalars", split(r"v \perp u", "independent_events")),
    ("no count of events", split("a = 0", "any_member", "a", "a")),
    ("events are not known to be independent", split("a = 0", "any_member", r"\sum_{i=1}^n v_i", "a")),
    ("no entropies", split("a = 0", "shannon")),
    ("no conditional given", split("a = 0", "given_values", "a = 0", (), (), ())),
    ("this is no independence", at_values(r"y \mid z \sim N(z, 1)", "x > 0", "y > 0", "1")),
    ("a value is not fixed", at_values(APART, "x > 0", "y > 0", "u")),
    ("not about separate sides", at_values(APART, "x > 0", "y > x", "1")),
    ("these are not scalars", step("", "hoeffding", "v", "1", "0", "1")),
    ("a weight or a bound is random", step("", "hoeffding", "u", "u", "0", "1")),
    ("premise 1 does not show", step(r"u \ge -1 ; u \le 1", "hoeffding", "u", "1", "0", "1")),
    ("premise 2 does not show", step(r"u \ge 0 ; u \le 2", "hoeffding", "u", "1", "0", "1")),
    ("terms are not known to be independent", dependent_terms),
    ("not a point of the domain", split(least(X), "best_point", "u")),
    ("variable is random", split(least(RANDOM), "best_point", "0")),
    ("a law depends", split(r"\min_a E[z^2] = 1", "best_point", "0", given=MOVING_LAW)),
    ("not an integer", split(least(T), "best_point", "1/2")),
    ("not real", split(least(INTEGER_COLUMN), "best_point", INTEGER_COLUMN)),
    ("does not ask for a value", split(least(X, "argmin"), "best_among", "0")),
    ("must be attained", split(least(X), "approached", Y, Y)),
    ("symbol is in use", split(least(X, "inf"), "approached", X, X)),
    ("no parameter", split(least(X, "inf"), "approached", COLUMN, "0")),
    ("wrong infinity", split(r"\inf_x x = \infty", "approached", Y, Y)),
    ("not a relation", split("0 < a < 1", "mean_value", X, X, "0", "a")),
    ("not scalars", split("a = 0", "mean_value", X, X, "0", "a")),
    ("claim is random", split("u > 0", "mean_value", X, X, "0", "u")),
    ("symbol is in use", split("a > 0", "mean_value", "a", "a", "0", "a")),
    ("this may not be continuous", split("a > 0", "mean_value", X, build.pseudoinverse(X), "0", "a")),
    ("no real point", split(least(X), "best_root", X, *map(Fraction, (-1, 0, 1)))),
    ("not an interval", best_root("x^2", "x", 1, 0, -1)),
    ("coefficient is not a number", best_root("b x^2", "x", -1, 0, 1)),
    ("leaves the domain", best_root("x^2", "x", -1, 0, 1, domain="x > 0")),
    ("has a pole", best_root("x + 1/x", "x - 1", "1/2", 1, 2)),
    ("no worse than its middle", best_root("x^2", "x", 1, 2, 3)),
    ("may be as good", best_root("(x^2 - 1)^2", "x - 1", "1/2", "9/10", 2)),
    ("several stationary points", best_root("(x^2 - 1)^2", "x - 1", -2, "9/10", 2)),
    ("not its polynomial", best_root("x^2", "x - 1", -2, "1/2", 2)),
]


def is_guard(node):
    if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
        return ast.unparse(node.exc.func) == "Rejected"
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("require", "premise")


def guards():
    for path in Path(kernel.__file__).parent.rglob("*.py"):
        nodes = filter(is_guard, ast.walk(ast.parse(path.read_text("utf-8"))))
        yield from ((path.name, node.lineno, node.col_offset) for node in nodes)


@cache
def rejection(certificate):
    """The complaint, and the places from which it was raised."""
    goal, proof = certificate()
    with pytest.raises(Rejected) as caught:
        check(goal, proof)
    frames = traceback.extract_tb(caught.tb)
    count = 1
    while frames[-count].name in ("require", "premise"):
        count += 1
    return caught.value.cause, {(Path(f.filename).name, f.lineno, f.colno) for f in frames[-count:]}


@pytest.mark.parametrize(("words", "certificate"), TABLE, ids=[words for words, _ in TABLE])
def test_the_certificate_is_rejected(words, certificate):
    assert words in rejection(certificate)[0]


def test_every_guard_rejects_a_certificate():
    fired = set().union(*(rejection(certificate)[1] for _, certificate in TABLE))
    assert sorted(set(guards()) ^ fired) == []

"""Hypothesis strategies for well-shaped terms over one small vocabulary, which `GIVENS` declares."""

from fractions import Fraction
from functools import cache

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from symrisk.language import ONE, SCALAR, Domain, Given, Op, Problem, Shape, build, derived
from symrisk.language.functions import FUNCTIONS

n, p = build.size("n"), build.size("p")
SIZES = (ONE, n, p)
SHAPES = tuple(Shape(rows, columns) for rows in SIZES for columns in SIZES)

a, c, sigma = (build.symbol(name) for name in ("a", "c", r"\sigma"))
y, h = build.symbol("y", n), build.symbol("h", n)
beta, x = build.symbol(r"\beta", p), build.symbol("x", p)
X, A = build.symbol("X", n, p), build.symbol("A", p, n)
K, M = build.symbol("K", n, n), build.symbol("M", p, p)
FIXED = (a, c, sigma, y, h, beta, x, X, A, K, M)
w = build.family("w", n)
u = build.symbol("u", domain=Domain.RANDOM)
noise, z = build.symbol(r"\varepsilon", n, domain=Domain.RANDOM), build.symbol("z", p, domain=Domain.RANDOM)
RANDOM = (u, noise, z)
INDICES = tuple(build.symbol(name, domain=Domain.INTEGER) for name in "ijklm")

GIVENS = (
    r"X \in \mathbb{R}^{n \times p}",
    r"A \in \mathbb{R}^{p \times n}",
    r"K \in \mathbb{R}^{n \times n}",
    r"M \in \mathbb{R}^{p \times p}",
    r"y, h \in \mathbb{R}^n",
    r"\beta, x \in \mathbb{R}^p",
    r"a, c, \sigma \in \mathbb{R}",
    r"w_1, \dots, w_n \in \mathbb{R}",
    r"u \sim N(a, 1)",
    r"\varepsilon \sim N(0, \sigma^2 I_n)",
    r"z \sim N(x, I_p)",
    r"u \perp \varepsilon \perp z",
)
HYPOTHESES = (
    build.law(u, a, ONE, "normal"),
    build.law(
        noise, build.zeros(noise.shape), build.multiply(build.power(sigma, 2), build.identity(n)), "normal"
    ),
    build.law(z, x, build.identity(p), "normal"),
    build.independent(*RANDOM),
)

TOTAL_FUNCTIONS = [name for name, row in FUNCTIONS.items() if row.arity == 1 and not row.conditions(a)]
ALGEBRA = frozenset({"inverses", "traces"})
READABLE = ALGEBRA | {"sums", "expectations", "derivatives", "functions"}
EVERYTHING = READABLE | {"entrywise"}


def quick(examples):
    """Settings for a property test that draws the same examples on every run."""
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def problem_about(goal):
    """The goal under the same hypotheses as `GIVENS`, without reading anything."""
    return Problem((Given("", HYPOTHESES, (*FIXED, w, *RANDOM)),), goal)


def terms(shape=None, depth=3, using=READABLE):
    """Terms of a shape (by default any), with random symbols only inside expectations.

    `using` is a part of EVERYTHING. Sums, products, transposes and powers are always in. "functions" brings
    the table's functions, ⊙, bare norms, determinants and pseudoinverses, and "entrywise" brings the
    entrywise binder. A term may be undefined, as 1/(a - a) is.
    """
    shapes = st.sampled_from((SCALAR, *SHAPES)) if shape is None else st.just(shape)
    return shapes.flatmap(lambda drawn: _terms(drawn, depth, frozenset(using), False, ()))


def equations(depth=2, using=READABLE):
    """Equations between two terms of one shape. Nearly all are false."""
    return st.sampled_from(SHAPES).flatmap(
        lambda shape: st.builds(build.equation, terms(shape, depth, using), terms(shape, depth, using))
    )


def _leaves(shape, random, ranges):
    symbols = (*FIXED, *(RANDOM * 3 if random else ()))
    found = [symbol for symbol in symbols if symbol.shape == shape]
    found += [build.transpose(s) for s in symbols if s.shape == shape[::-1] and not s.is_square]
    if shape == SCALAR:
        found += [build.number(value) for value in (1, 2, 3, Fraction(1, 2))] + [n]
        for index, size in (pair for pair in ranges if pair[1] is not ONE):
            found += [build.entry(s, index) for s in symbols if s.shape == (size, ONE)] * 2
            found += [build.member(w, index)] * 2 if size is n else []
            found += [build.entry(s, index, j) for j, to in ranges for s in symbols if s.shape == (size, to)]
    elif shape.rows is shape.columns:
        found.append(build.identity(shape.rows))
    elif shape.columns is ONE:
        found.append(build.ones(shape.rows))
    return st.sampled_from(found)


@cache
def _terms(shape, depth, using, random, ranges):
    if depth == 0:
        return _leaves(shape, random, ranges)

    def part(of=shape, random=random, ranges=ranges, using=using):
        return st.deferred(lambda: _terms(Shape(*of), depth - 1, using, random, ranges))

    def any_size(make):
        return st.one_of([make(size) for size in SIZES])

    def summed(size):
        index = INDICES[len(ranges)]
        return part(ranges=(*ranges, (index, size))).map(lambda body: build.summation(index, body, ONE, size))

    rows, columns = shape
    is_scalar, is_square = shape == SCALAR, rows is columns
    choices = [
        _leaves(shape, random, ranges),
        st.builds(build.add, part(), part()),
        st.builds(build.subtract, part(), part()),
        st.builds(build.multiply, part(SCALAR), part()),
        any_size(lambda size: st.builds(build.multiply, part((rows, size)), part((size, columns)))),
        st.builds(build.transpose, part((columns, rows))) if not is_scalar else part().map(build.negate),
    ]
    if is_square:
        choices.append(st.builds(build.power, part(), st.just(2)))
    if "inverses" in using:
        choices.append(st.builds(build.divide, part(), part(SCALAR, random=False)))
        choices += [part(random=False).map(build.inverse)] if is_square else []
    if "traces" in using and is_scalar:
        choices.append(st.one_of(part((n, n)), part((p, p))).map(build.trace))
        choices.append(any_size(lambda size: part((n, size))).map(lambda t: build.power(build.norm(t), 2)))
    if "sums" in using and len(ranges) < len(INDICES):
        choices.append(st.one_of(summed(n), summed(p)))
    if "expectations" in using:
        choices.append(part(random=True).map(build.expectation))
        sides = part((rows, ONE), random=True), part((columns, ONE), random=True)
        choices.append(st.builds(build.covariance, *sides))
        choices += [sides[0].map(build.variance)] if is_square else []
    if "derivatives" in using:
        smooth = using - {"functions"}
        choices.append(part(using=smooth).map(lambda body: build.derivative(a, body)))
        variables = [symbol for symbol in FIXED if symbol.shape == shape]
        if variables:
            choices.append(
                st.builds(build.derivative, st.sampled_from(variables), part(SCALAR, using=smooth))
            )
    if "functions" in using:
        choices.append(part((columns, rows), random=False).map(build.pseudoinverse))
        choices += [] if is_scalar else [st.builds(derived.hadamard, part(), part())]
    if "functions" in using and not is_square:
        names = st.sampled_from(TOTAL_FUNCTIONS)
        choices.append(st.builds(derived.entrywise_call, names, part(random=False)))
    if "entrywise" in using and not is_scalar and len(ranges) + 2 <= len(INDICES):
        i, j = INDICES[len(ranges) :][:2]
        body = part(SCALAR, ranges=(*ranges, (i, rows), (j, columns)))
        choices.append(body.map(lambda entry: build.entrywise(i, j, entry, shape)))
    if "functions" in using and is_scalar:
        choices.append(st.builds(build.function, st.sampled_from(TOTAL_FUNCTIONS), part(random=False)))
        choices.append(part((p, ONE), random=False).map(build.norm))
        choices.append(part((n, n), random=False).map(build.determinant))
        choices.append(st.builds(build.node, st.just(Op.INNER), part((n, ONE)), part((n, ONE))))
    return st.sampled_from(choices).flatmap(lambda choice: choice)

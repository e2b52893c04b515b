"""Each row of the tables of functions and laws, held against the refuter's column and against SciPy."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy as sp
from flint import arb, fmpq
from scipy import integrate, special, stats

from symrisk.bridge import from_sympy, to_sympy
from symrisk.language import Domain, Op, build, law_statements, subterms
from symrisk.language.functions import FUNCTIONS, Trait
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, term_of
from symrisk.printing import latex
from symrisk.printing.numpy_code import NumpyWriter
from symrisk.reading import read_problem
from symrisk.refuter import Undefined, scalars
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.functions import EXACT_FUNCTIONS
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, draw_together
from symrisk.refuter.probability_space import ProbabilitySpace
from symrisk.refuter.valuation import Valuation, World

# A new row needs its twin here. A function of whole numbers is also listed in ON_NATURALS.
FUNCTION_TWINS = {
    "step": lambda u: float(u > 0),
    "iszero": lambda u: float(u == 0),
    "exp": np.exp,
    "log": np.log,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "max": np.maximum,
    "min": np.minimum,
    "sin": np.sin,
    "cos": np.cos,
    "cosh": np.cosh,
    "sinh": np.sinh,
    "tanh": np.tanh,
    "sigmoid": special.expit,
    "gamma": lambda u: special.gamma(u) if u > 0 else np.nan,
    "digamma": lambda u: special.digamma(u) if u > 0 else np.nan,
    "trigamma": lambda u: float(special.polygamma(1, u)) if u > 0 else np.nan,
    "beta": lambda a, b: special.beta(a, b) if min(a, b) > 0 else np.nan,
    "factorial": lambda n: special.factorial(n) if n >= 0 and n % 1 == 0 else np.nan,
    "binomial": lambda n, k: special.comb(n, k) if min(n, k) >= 0 and n % 1 == k % 1 == 0 else np.nan,
    "Phi": special.ndtr,
    "phi": stats.norm.pdf,
    "probit": special.ndtri,
    "erf": special.erf,
}
ON_NATURALS = ("factorial", "binomial")
LAW_TWINS = {
    "normal": lambda mean, variance: stats.norm(mean, np.sqrt(variance)),
    "Bernoulli": stats.bernoulli,
}

POINTS = [Fraction(text) for text in ("-7", "-5/2", "-1", "-1/3", "0", "1/4", "2/3", "1", "2", "9/2", "11")]
PROBABILITIES = [Fraction(1, 20), Fraction(1, 2), Fraction(9, 10)]
STEP = 1e-5
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
each_function = pytest.mark.parametrize("row", FUNCTIONS.values(), ids=FUNCTIONS)
NAMED_LAWS = {name: row for name, row in LAWS.items() if name != "any"}
each_law = pytest.mark.parametrize("row", NAMED_LAWS.values(), ids=NAMED_LAWS)


def value(term):
    with scalars.precise():
        return float(scalars.ball(Valuation(World(RULES), {})(term)))


def holds(relation):
    gap = value(build.subtract(*relation.args))
    weak = {"=": abs(gap) < 1e-12, ">=": gap > -1e-12, "<=": gap < 1e-12}
    return (weak | {">": gap > 0, "<": gap < 0, "!=": gap != 0})[relation.data]


def numbers(points):
    return [build.number(point) for point in points]


def domain(row):
    points = [*POINTS, *PROBABILITIES] if row.arity == 1 else POINTS
    found = [at for at in product(points, repeat=row.arity) if np.isfinite(twin(row, *at))]
    assert len(found) > 3
    return found


def twin(row, *points):
    return FUNCTION_TWINS[row.name](*map(float, points))


def test_the_columns_have_the_same_rows():
    assert FUNCTION_TWINS.keys() == FUNCTIONS.keys()
    assert EXACT_FUNCTIONS.keys() == {name for name, row in FUNCTIONS.items() if row.definition is None}
    assert EXACT_LAWS.keys() == LAWS.keys() == {"any", *LAW_TWINS}


@each_function
def test_value_and_domain(row):
    for at in product(POINTS, repeat=row.arity):
        call, expected = row(*numbers(at)), twin(row, *at)
        if row.definition is None and (row.name not in ON_NATURALS or all(x % 1 == 0 for x in at)):
            assert all(map(holds, row.conditions(*numbers(at)))) == np.isfinite(expected)
        if np.isfinite(expected):
            assert value(call) == pytest.approx(expected)
        else:
            with pytest.raises(Undefined):
                value(call)


@each_function
def test_derivatives_away_from_kinks(row):
    u = build.symbol("u")
    for point, *rest in domain(row) if row.name not in ON_NATURALS else ():
        kink = row.kink_at(*numbers([point, *rest]))
        below, here, above = (twin(row, float(point) + step, *rest) for step in (-STEP, 0, STEP))
        is_smooth = bool(abs((above - here) - (here - below)) < 1e-1 * STEP * max(1, abs(here)))
        assert is_smooth or value(kink) == 0
        if kink is None or value(kink):
            slope = pytest.approx((above - below) / (2 * STEP), rel=1e-5, abs=1e-7)
            at = build.number(point)
            assert value(build.node(Op.DERIVATIVE, u, row(u, *numbers(rest)), at, data=1)) == slope
            if row.derivative:
                assert value(row.derivative_at(at)) == slope
                second = value(build.node(Op.DERIVATIVE, u, row(u), at, data=2))
                assert value(build.node(Op.DERIVATIVE, u, row.derivative_at(u), at, data=1)) == pytest.approx(
                    second
                )


@each_function
def test_traits(row):
    def f(*at):
        return twin(row, *at)

    def bend(one, other):
        return (f(*one) + f(*other)) / 2 - f(*((a + b) / 2 for a, b in zip(one, other, strict=True)))

    def is_below(one, other):
        """Far out, a bounded function is constant in floating point."""
        return f(*one) < f(*other) or (f(*one) == f(*other) and min(abs(one[0]), abs(other[0])) > 4)

    points = domain(row)
    pairs = list(product(points[:: row.arity**2], repeat=2))
    tests = {
        Trait.CONTINUOUS: lambda: all(
            not abs(f(x + step, *rest) - f(x, *rest)) > 1e-3
            for x, *rest in points
            for step in (1e-12, -1e-12)
        ),
        Trait.INCREASING: lambda: all(is_below(one, other) for one, other in pairs if one < other),
        Trait.CONVEX: lambda: all(bend(*pair) > -1e-9 for pair in pairs),
        Trait.CONCAVE: lambda: all(bend(*pair) < 1e-9 for pair in pairs),
        Trait.BOUNDED: lambda: not any(abs(f(x)) > 100 for x in (-1e200, -1e6, 1e-200, 1e6, 1e200)),
        Trait.POSITIVE: lambda: all(f(*at) > 0 for at in points),
        Trait.ODD: lambda: all(f(-x) == pytest.approx(-f(x)) for (x,) in points),
        Trait.EVEN: lambda: all(f(-x) == pytest.approx(f(x)) for (x,) in points),
    }
    assert tests.keys() == set(Trait)
    assert [trait for trait in row.traits if not tests[trait]()] == []


@each_function
def test_values_facts_and_sums(row):
    for point, expected in row.values():
        assert twin(row, value(term_of(point))) == pytest.approx(value(term_of(expected)), abs=1e-12)
    points = [Expr(build.number(at[0])) for at in domain(row)] if row.arity == 1 else []
    assert all(holds(fact.term) for u in points for fact in row.facts(u))
    for u, v in product(points, repeat=2) if row.of_sum else ():
        assert value(row.of_sum(u, v).term) == pytest.approx(twin(row, value((u + v).term)), abs=1e-12)


@each_function
def test_recurrence_symmetry_and_inverse(row):
    for point, *_ in domain(row):
        u = Expr(build.number(point))
        if row.from_previous and point > 1:
            assert value(row.from_previous(u).term) == pytest.approx(twin(row, point))
        if row.centre:
            across, up = row.centre
            assert twin(row, 2 * across - point) == pytest.approx(2 * up - twin(row, point))
        if row.inverse and abs(point) < 5:
            assert twin(FUNCTIONS[row.inverse], twin(row, point)) == pytest.approx(float(point), abs=1e-9)


@each_function
def test_every_door(row):
    kind = Domain.NATURAL if row.name in ON_NATURALS else Domain.REAL
    symbols = [build.symbol(name, domain=kind) for name in "ab"[: row.arity]]
    call = build.function(row.name, *symbols)
    assert row.indicates or read_problem(latex(call)).goal is call  # an indicator prints as its event
    for spelling in (row.name, *row.spellings) if row.is_word else ():
        assert read_problem(rf"\operatorname{{{spelling}}}({', '.join('ab'[: row.arity])})").goal is call
    outside = to_sympy(call)
    is_in_numpy = all(FUNCTIONS[part.data].numpy for part in subterms(call) if part.op is Op.FUNCTION)
    code = NumpyWriter({s: s.name for s in symbols}).code(call) if is_in_numpy else None
    for at in domain(row)[:: row.arity**2]:
        expected, named = pytest.approx(twin(row, *at)), dict(zip("ab", map(float, at), strict=False))
        put = outside.subs({symbol: sp.Rational(named[symbol.name]) for symbol in outside.free_symbols})
        assert float(put.evalf(30)) == expected
        assert code is None or eval(code, {"np": np, **named}) == expected
        if row.arb:
            first, *rest = map(arb, named.values())
            assert float(getattr(first, row.arb)(*rest)) == expected
    assert sp.expand(to_sympy(from_sympy(outside)) - outside) == 0


def law_twin(row, parameters):
    """None if SciPy finds the parameters out of range."""
    try:
        other = LAW_TWINS[row.name](*map(float, parameters))
    except ValueError:
        return None
    return other if np.isfinite(other.mean()) else None


def cases(row):
    """The law at each choice of parameters that SciPy accepts, beside its twin."""
    subject, found = build.symbol("x", domain=Domain.RANDOM), []
    for at in product(POINTS[::2] if len(row.parameters) > 1 else POINTS, repeat=len(row.parameters)):
        law = build.node(Op.LAW, subject, *numbers(at), data=row.name)
        other = law_twin(row, at)
        if not row.by_moments:
            assert all(map(holds, law_statements.ranges(law))) == (other is not None)
        if other is not None:
            found.append((law, [Expr(term) for term in law.args[1:]], other))
    assert len(found) > 2
    return found


def mean_of(other, function):
    if isinstance(other.dist, stats.rv_discrete):
        low, high = other.ppf([1e-14, 1 - 1e-14])
        return sum(function(x) * other.pmf(x) for x in np.arange(low, high + 1))
    return integrate.quad(lambda x: function(x) * other.pdf(x), *other.ppf([1e-14, 1 - 1e-14]))[0]


@each_law
def test_moments_and_generating_function(row):
    assert row.outcomes or row.generating_function
    for count, (law, parameters, other) in enumerate(cases(row)):
        assert list(map(value, law_statements.moments(law))) == pytest.approx([other.mean(), other.var()])
        if row.generating_function and count < 4:
            t = Fraction(1, 20)
            expected = mean_of(other, lambda x, t=t: math.exp(t * x))
            assert value(row.generating_function(Expr(build.number(t)), *parameters).term) == pytest.approx(
                expected
            )


@each_law
def test_support_density_and_outcomes(row):
    for law, parameters, other in cases(row):
        density = other.pmf if isinstance(other.dist, stats.rv_discrete) else other.pdf
        for x in other.rvs(size=6, random_state=0):
            point = Expr(build.number(Fraction(float(x))))
            assert all(holds(relation.term) for relation in row.support(point, *parameters))
            assert row.density is None or value(row.density(point, *parameters).term) == pytest.approx(
                density(x)
            )
        if outcomes := law_statements.outcomes(law):
            assert sum(value(mass) for _, mass in outcomes) == pytest.approx(1)
            assert all(value(mass) == pytest.approx(density(value(x))) for x, mass in outcomes)


@each_law
def test_the_refuters_law(row):
    exact = EXACT_LAWS[row.name]
    for law, _, other in cases(row):
        parameters = [fmpq(*term.data.as_integer_ratio()) for term in law.args[1:]]
        assert list(map(float, exact.moments(*parameters))) == pytest.approx([other.mean(), other.var()])
        if isinstance(exact, FiniteLaw):
            space = ProbabilitySpace()
            (drawn,) = draw_together(space, [exact.outcomes(*parameters)])
            assert exact.holds(space, drawn, *parameters)
            assert not exact.holds(space, drawn + fmpq(1, 7), *parameters)
            assert float(space.mean(drawn * drawn * drawn)) == pytest.approx(mean_of(other, lambda x: x**3))


@each_law
def test_a_law_is_read_as_it_is_printed(row):
    law = cases(row)[-1][0]
    (read,) = read_problem("x = x", [latex(law)]).hypotheses
    assert (read.data, *map(value, read.args[1:])) == (row.name, *map(value, law.args[1:]))

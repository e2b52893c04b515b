"""Each row of the table of functions, held against the refuter's column and against SciPy."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy as sp
from flint import arb
from scipy import special, stats

from symrisk.bridge import from_sympy, to_sympy
from symrisk.language import Domain, Op, build, subterms
from symrisk.language.functions import FUNCTIONS, Trait
from symrisk.language.table_formulas import Expr, term_of
from symrisk.printing import latex
from symrisk.printing.numpy_code import NumpyWriter
from symrisk.reading import read_problem
from symrisk.refuter import Undefined, scalars
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.functions import EXACT_FUNCTIONS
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

POINTS = [Fraction(text) for text in ("-7", "-5/2", "-1", "-1/3", "0", "1/4", "2/3", "1", "2", "9/2", "11")]
PROBABILITIES = [Fraction(1, 20), Fraction(1, 2), Fraction(9, 10)]
STEP = 1e-5
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
each_function = pytest.mark.parametrize("row", FUNCTIONS.values(), ids=FUNCTIONS)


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

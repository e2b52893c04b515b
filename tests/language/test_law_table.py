"""Each row of the table of laws, held against the refuter's column and against SciPy."""

import math
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import numpy as np
import pytest
from flint import fmpq
from scipy import integrate, stats

from symrisk.errors import Undecided
from symrisk.language import Domain, Op, build, law_statements
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, term_of
from symrisk.printing import latex
from symrisk.reading import read_problem
from symrisk.refuter import Undefined, matrices, scalars
from symrisk.refuter.bounds import require_in_range
from symrisk.refuter.evaluation import RULES
from symrisk.refuter.laws import EXACT_LAWS, FiniteLaw, draw_together
from symrisk.refuter.named_laws import NAMED_LAWS
from symrisk.refuter.probability_space import ProbabilitySpace
from symrisk.refuter.truth import holds
from symrisk.refuter.valuation import Valuation, World
from symrisk.refuter.variates import Component

# A new row needs its twin here, and no other edit.
LAW_TWINS = {
    "normal": lambda mean, variance: stats.norm(mean, np.sqrt(variance)),
    "Bernoulli": stats.bernoulli,
    "binomial": stats.binom,
    "Poisson": lambda rate: stats.poisson(rate or np.nan),
    "geometric": stats.geom,
    "uniform": lambda a, b: stats.uniform(a, b - a),
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "beta": stats.beta,
    "chi-squared": stats.chi2,
    "t": stats.t,
    "Laplace": stats.laplace,
}
WEIGHTS, SHAPES, SCALE = [["1/6"], ["1/3"], ["1/2"]], [["1/2"], [2], [3]], [[2, 1], [1, 3]]
# Parameters, SciPy's law, and its mean and covariance.
ARRAY_TWINS = {
    "categorical": (
        [WEIGHTS],
        twin := stats.rv_discrete(values=([1, 2, 3], [1 / 6, 1 / 3, 1 / 2]))(),
        twin.mean(),
        twin.var(),
    ),
    "multinomial": (
        [5, WEIGHTS],
        twin := stats.multinomial(5, [1 / 6, 1 / 3, 1 / 2]),
        twin.mean(),
        twin.cov(),
    ),
    "Dirichlet": ([SHAPES], twin := stats.dirichlet([0.5, 2, 3]), twin.mean(), twin.cov()),
    "multivariate t": (
        [5, [[1], [-2]], SCALE],
        stats.multivariate_t([1, -2], SCALE, 5),
        [1, -2],
        stats.t(5).var() * np.array(SCALE),
    ),
    "Wishart": ([SCALE, "9/2"], twin := stats.wishart(4.5, SCALE), twin.mean(), None),
    "inverse Wishart": ([SCALE, "9/2"], twin := stats.invwishart(4.5, SCALE), twin.mean(), None),
}
POINTS = [Fraction(text) for text in ("-1", "0", "2/3", "1", "3", "11/2")]
pytestmark = pytest.mark.filterwarnings(
    "ignore::RuntimeWarning", "ignore::scipy.integrate.IntegrationWarning"
)
each_law = pytest.mark.parametrize("name", LAW_TWINS)


def exact(term):
    return Valuation(World(RULES), {})(term)


def value(operand):
    with scalars.precise():
        return float(scalars.ball(exact(getattr(operand, "term", operand))))


def floats(array):
    return [float(scalars.ball(cell)) for cell in matrices.entries(array)]


def is_true(statement):
    return holds(Valuation(World(RULES), {}), statement)


def number(entry):
    if isinstance(entry, list):
        return build.matrix([[number(cell) for cell in row] for row in entry])
    return build.number(Fraction(entry))


def at(law, point):
    return build.node(Op.LAW, point, *law.args[1:], data=law.data)


def is_in_range(name, parameters):
    try:
        require_in_range(ProbabilitySpace(), Component(name, tuple(map(exact, parameters))))
    except Undefined:
        return False
    return True


@cache
def cases(name):
    """The law at some choices of parameters that SciPy accepts, beside its twin."""
    subject, found = build.symbol("x", domain=Domain.RANDOM), []
    for point in product(POINTS, repeat=len(LAWS[name].parameters)):
        law = build.node(Op.LAW, subject, *map(number, point), data=name)
        other = LAW_TWINS[name](*map(np.float64, point))
        is_valid = bool(np.isfinite(other.median()))
        if name != "normal":
            assert is_in_range(name, law.args[1:]) == is_valid
            is_whole = name != "binomial" or point[0].denominator == 1
            assert (is_whole and all(map(is_true, law_statements.ranges(law)))) == is_valid
        if is_valid:
            found.append((law, law_statements.parameters(law), other))
    assert len(found) > 1
    return found[:: max(1, len(found) // 3)] + found[-1:]


def is_discrete(other):
    return isinstance(other.dist, stats.rv_discrete)


def mean_of(other, function):
    if is_discrete(other):
        return sum(function(x) * other.pmf(x) for x in range(120))
    low, high = other.support()
    middle = other.median()
    return sum(
        integrate.quad(lambda x: function(x) * other.pdf(x), *ends)[0]
        for ends in ((low, middle), (middle, high))
    )


def moment_of(other, order):
    """SciPy's own is NaN for a law on one value."""
    return mean_of(other, lambda x: x**order) if is_discrete(other) else other.moment(order)


def test_the_columns_have_the_same_rows():
    assert NAMED_LAWS.keys() == LAWS.keys() - {"any"} == {*LAW_TWINS, *ARRAY_TWINS}
    assert all(law.is_discrete == LAWS[name].is_discrete for name, law in NAMED_LAWS.items())


@each_law
def test_moments(name):
    row = LAWS[name]
    assert row.outcomes or row.generating_function or row.moment
    for law, parameters, other in cases(name):
        bound = value(row.finite_below(*parameters)) if row.finite_below else math.inf
        own = list(map(exact, law.args[1:]))
        if bound > 2:
            assert list(map(value, law_statements.moments(law))) == pytest.approx([other.mean(), other.var()])
        for order in range(1, 5):
            if order >= bound:
                assert not np.isfinite(other.moment(order))
                with pytest.raises(Undecided):
                    NAMED_LAWS[name].moment([order], *own)
                continue
            expected = pytest.approx(moment_of(other, order), abs=1e-7)
            assert float(NAMED_LAWS[name].moment([order], *own)) == expected
            assert row.moment is None or value(term_of(row.moment(order, *parameters))) == expected


@each_law
def test_transforms(name):
    row = LAWS[name]
    for _, parameters, other in cases(name)[-2:]:
        if row.generating_function:
            t = Expr(number("1/20"))
            assert all(value(margin) > 0 for margin in row.converges(t, *parameters))
            expected = mean_of(other, lambda x: math.exp(min(x / 20, 600)))
            assert value(row.generating_function(t, *parameters)) == pytest.approx(expected)
        if power := row.power_mean:
            centre, (low, _) = value(term_of(power.centre(*parameters))), other.support()
            assert (
                other.pdf(centre + 0.7) == pytest.approx(other.pdf(centre - 0.7))
                if power.is_symmetric
                else low == centre
            )
            for s in (Fraction(-1, 3), Fraction(3, 2)):
                assert all(value(margin) > 0 for margin in power.converges(Expr(number(s)), *parameters))
                expected = mean_of(other, lambda x, s=s, c=centre: abs(x - c) ** float(s))
                assert value(power.value(Expr(number(s)), *parameters)) == pytest.approx(expected, rel=1e-5)


@each_law
def test_a_transform_is_not_said_to_converge_where_its_integrand_does_not_decay(name):
    row = LAWS[name]
    _, parameters, other = cases(name)[-1 if name != "geometric" else 0]
    log_density = other.logpmf if is_discrete(other) else other.logpdf
    for u in (-9, -6, -2, Fraction(-1, 7), Fraction(1, 7), 1, 2, 6, 9):
        argument = Expr(number(u))
        if row.generating_function and all(
            value(margin) > 0 for margin in row.converges(argument, *parameters)
        ):
            assert all(
                float(u) * x + log_density(x) < 0 for x in (-1e6, 1e6) if abs(x) < 700 or name != "Laplace"
            )
            assert name != "Laplace" or abs(u) * value(parameters[1]) < 1
        if (power := row.power_mean) and all(value(m) > 0 for m in power.converges(argument, *parameters)):
            centre = value(term_of(power.centre(*parameters)))
            assert all((float(u) + 1) * math.log(x) + log_density(centre + x) < 0 for x in (1e-14, 1e14))


@each_law
def test_support_density_and_tails(name):
    row = LAWS[name]
    for law, _, other in cases(name):
        density, own = other.pmf if is_discrete(other) else other.pdf, list(map(exact, law.args[1:]))
        assert row.is_discrete == is_discrete(other)
        ends = [np.inf if end is None else abs(value(end)) for end in law_statements.ends(law)]
        assert ends == [np.inf if end is None else abs(float(end)) for end in NAMED_LAWS[name].ends(*own)]
        assert ends == pytest.approx(np.abs(other.support()))
        for seed in range(4):
            (x,) = NAMED_LAWS[name].point(Random(seed), *own)
            here = at(law, number(str(x)))
            assert all(map(is_true, law_statements.support(here)))
            assert not row.is_discrete or other.logpmf(float(x)) > -np.inf
            assert value(law_statements.density(here)) == pytest.approx(density(float(x)))
            assert float(NAMED_LAWS[name].log_density([x], *own).exp()) == pytest.approx(density(float(x)))
            assert not row.survival or value(law_statements.survival(here)) == pytest.approx(
                other.sf(float(x))
            )
        if outcomes := law_statements.outcomes(law):
            assert all(value(mass) == pytest.approx(density(value(x))) for x, mass in outcomes)
            assert sum(value(mass) for _, mass in outcomes) == pytest.approx(1)


@pytest.mark.parametrize("name", [name for name in LAW_TWINS if isinstance(EXACT_LAWS.get(name), FiniteLaw)])
def test_a_law_made_of_coins(name):
    for law, _, other in cases(name):
        space, parameters = ProbabilitySpace(), list(map(exact, law.args[1:]))
        (drawn,) = draw_together(space, [EXACT_LAWS[name].outcomes(*parameters)])
        assert EXACT_LAWS[name].holds(space, drawn, *parameters)
        assert not EXACT_LAWS[name].holds(space, drawn + fmpq(1, 7), *parameters)
        assert float(space.mean(drawn * drawn * drawn)) == pytest.approx(moment_of(other, 3))


@each_law
def test_a_law_is_read_as_it_is_printed(name):
    law = cases(name)[-1][0]
    (read,) = read_problem("x = x", [latex(law)]).hypotheses
    assert (read.data, *map(value, read.args[1:])) == (name, *map(value, law.args[1:]))


@pytest.mark.parametrize("name", ARRAY_TWINS)
def test_a_law_of_arrays(name):
    given, other, mean, covariance = ARRAY_TWINS[name]
    row, parameters, space = LAWS[name], list(map(number, given)), ProbabilitySpace()
    subject = build.symbol("x", *row.subject.shape(row.size(parameters)), Domain.RANDOM)
    law, own = build.node(Op.LAW, subject, *parameters, data=name), tuple(map(exact, parameters))
    assert all(map(is_true, law_statements.ranges(law))) and is_in_range(name, parameters)
    drawn = space.add_variate((Component(name, own),))
    assert floats(exact(law_statements.mean(law))) == pytest.approx(np.ravel(mean))
    assert floats(matrices.each(space.mean, drawn)) == pytest.approx(np.ravel(mean))
    cells = NAMED_LAWS[name].point(Random(0), *own)
    rows, columns = matrices.dimensions(drawn)
    here = at(law, number(np.reshape([str(cell) for cell in cells], (rows, columns)).tolist()))
    assert all(map(is_true, law_statements.support(here)))
    assert read_problem("1 = 1", [latex(law)]).hypotheses[0].data == name
    if covariance is not None:
        assert floats(exact(law_statements.moments(law)[1])) == pytest.approx(np.ravel(covariance))
        assert floats(space.covariances(drawn, drawn)) == pytest.approx(np.ravel(covariance))
        density = (other.pmf if row.is_discrete else other.pdf)(np.squeeze([float(cell) for cell in cells]))
        assert value(law_statements.density(here)) == pytest.approx(density)
        assert float(NAMED_LAWS[name].log_density(cells, *own).exp()) == pytest.approx(density)

"""The table of laws. A LAW or IID node holds its subject, then the law's parameters in the order given here.

The formulas of laws with a column or a matrix in them are in `array_laws.py`. The refuter has its own
column, in `refuter/laws.py` and `refuter/named_laws.py`. docs/extending.md says how to add a row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from operator import add, mul

from symrisk.errors import Undecided
from symrisk.language.functions import call
from symrisk.language.table_formulas import PI, Expr, Operand, term_of
from symrisk.language.term import ONE, Shape, Term


class Form(Enum):
    """What a subject or a parameter is."""

    SCALAR = auto()
    COUNT = auto()  # one of 0, 1, 2, ...
    COLUMN = auto()
    SQUARE = auto()

    def shape(self, size: Term) -> Shape:
        return Shape(
            size if self in (Form.COLUMN, Form.SQUARE) else ONE, size if self is Form.SQUARE else ONE
        )


@dataclass(frozen=True)
class PowerMean:
    """The mean of |X - centre|ˢ for a real s. X lies above the centre, or is symmetric about it."""

    value: Callable[..., Expr]
    converges: Callable[..., Sequence[Expr]]  # it is finite, and as stated, where these are positive
    centre: Callable[..., Operand] = lambda *_: 0
    is_symmetric: bool = False


def _not_scalar(*_: Expr) -> Expr:
    raise Undecided("this law has no formula in scalars")


@dataclass(frozen=True)
class LawRow:
    """The formulas take an `Expr` for each parameter, after the value or the argument if they have one.

    They are about a scalar. A law that is `by_moments` can also be said of a column.
    """

    name: str
    latex: str
    text: str
    spellings: tuple[str, ...]  # the names that are read as it after \sim
    parameters: tuple[str, ...]
    mean: Callable[..., Operand] = _not_scalar
    variance: Callable[..., Operand] = _not_scalar
    by_moments: bool = False  # its parameters are its mean and covariance
    has_subscript: bool = False  # its first parameter is written as one
    convention: str = ""  # what a verdict says of it, if authors differ
    subject: Form = Form.SCALAR
    forms: tuple[Form, ...] = ()  # of the parameters, unless all are real scalars
    is_discrete: bool = False  # its values are integers
    ranges: Callable[..., Sequence[Expr]] = lambda *_: ()  # of the parameters; elsewhere it is undefined
    # Of the support; None is infinite. A discrete law includes its ends, and any other does not.
    ends: Callable[..., tuple[Operand | None, Operand | None]] = lambda *_: (None, None)
    support: Callable[..., Sequence[Expr]] = lambda *_: ()  # further relations that hold almost surely
    outcomes: Callable[..., Sequence[tuple[Operand, Operand]]] | None = None  # each value and its probability
    density: Callable[..., Expr] | None = None  # or the mass, at a value in the support
    survival: Callable[..., Expr] | None = None  # P(X > x), at a value in the support
    finite_below: Callable[..., Expr] | None = None  # only moments of a lower order than this are finite
    moment: Callable[..., Operand] | None = None  # E[Xᵏ] for an `int` k, unless derivatives at 0 give it:
    generating_function: Callable[..., Expr] | None = None  # E[exp(tX)], which must be finite near t = 0
    converges: Callable[..., Sequence[Expr]] = lambda *_: ()  # that holds at t where these are positive
    power_mean: PowerMean | None = None

    @property
    def parameter_forms(self) -> tuple[Form, ...]:
        return self.forms or (Form.SCALAR,) * len(self.parameters)

    def size(self, parameters: Sequence[Term]) -> Term:
        """Of its columns and square matrices."""
        pairs = zip(self.parameter_forms, parameters, strict=False)
        return next((term.shape.rows for form, term in pairs if form in (Form.COLUMN, Form.SQUARE)), ONE)


def _exp(u: Expr) -> Expr:
    return call("exp", u)


def _gamma(u: Expr) -> Expr:
    return call("gamma", u)


def _product(factors: Sequence[Expr]) -> Expr:
    return reduce(mul, factors, Expr(term_of(1)))


def _moment_of_t(order: int, nu: Expr) -> Operand:
    return 0 if order % 2 else _product([nu * (2 * j - 1) / (nu - 2 * j) for j in range(1, order // 2 + 1)])


_TWO = Expr(term_of(2))
_ROWS = (
    LawRow(
        "any",
        latex="",
        text="",
        spellings=(),
        parameters=("mean", "covariance"),
        mean=lambda mean, _: mean,
        variance=lambda _, variance: variance,
        by_moments=True,
    ),
    LawRow(
        "normal",
        latex=r"\mathcal{N}",
        text="N",
        spellings=("N", r"\mathcal{N}", r"\mathscr{N}", "Normal", "Gaussian", "MVN"),
        parameters=("mean", "covariance"),
        mean=lambda mean, _: mean,
        variance=lambda _, variance: variance,
        by_moments=True,
        density=lambda x, m, v: _exp(-((x - m) ** 2) / (2 * v)) / call("sqrt", 2 * PI * v),
        generating_function=lambda t, m, v: _exp(m * t + v * t**2 / 2),
        power_mean=PowerMean(
            lambda s, _, v: (2 * v) ** (s / 2) * _gamma((s + 1) / 2) / call("sqrt", PI),
            converges=lambda s, _, v: [s + 1, v],
            centre=lambda m, _: m,
            is_symmetric=True,
        ),
    ),
    LawRow(
        "Bernoulli",
        latex=r"\operatorname{Bern}",
        text="Bern",
        spellings=("Bern", "Bernoulli", "Ber"),
        parameters=("probability",),
        mean=lambda p: p,
        variance=lambda p: p * (1 - p),
        is_discrete=True,
        ranges=lambda p: [p >= 0, p <= 1],
        ends=lambda _: (0, 1),
        support=lambda x, _: [(x**2).equals(x)],
        outcomes=lambda p: [(0, 1 - p), (1, p)],
        density=lambda x, p: p**x * (1 - p) ** (1 - x),
        generating_function=lambda t, p: 1 - p + p * _exp(t),
    ),
    LawRow(
        "binomial",
        latex=r"\operatorname{Bin}",
        text="Bin",
        spellings=("Bin", "Binom", "Binomial"),
        parameters=("count", "probability"),
        mean=lambda n, p: n * p,
        variance=lambda n, p: n * p * (1 - p),
        forms=(Form.COUNT, Form.SCALAR),
        is_discrete=True,
        ranges=lambda n, p: [n >= 0, p >= 0, p <= 1],
        ends=lambda n, _: (0, n),
        density=lambda x, n, p: call("binomial", n, x) * p**x * (1 - p) ** (n - x),
        generating_function=lambda t, n, p: (1 - p + p * _exp(t)) ** n,
    ),
    LawRow(
        "Poisson",
        latex=r"\operatorname{Pois}",
        text="Pois",
        spellings=("Pois", "Poisson", "Poi", "Po"),
        parameters=("rate",),
        mean=lambda rate: rate,
        variance=lambda rate: rate,
        is_discrete=True,
        ranges=lambda rate: [rate > 0],
        ends=lambda _: (0, None),
        density=lambda x, rate: rate**x * _exp(-rate) / call("factorial", x),
        generating_function=lambda t, rate: _exp(rate * (_exp(t) - 1)),
    ),
    LawRow(
        "geometric",
        latex=r"\operatorname{Geom}",
        text="Geom",
        spellings=("Geom", "Geometric", "Geo"),
        parameters=("probability",),
        convention="Geom counts the trials up to the first success: 1, 2, …",
        mean=lambda p: 1 / p,
        variance=lambda p: (1 - p) / p**2,
        is_discrete=True,
        ranges=lambda p: [p > 0, p <= 1],
        ends=lambda _: (1, None),
        density=lambda x, p: p * (1 - p) ** (x - 1),
        survival=lambda x, p: (1 - p) ** x,
        generating_function=lambda t, p: p * _exp(t) / (1 - (1 - p) * _exp(t)),
        converges=lambda t, p: [1 - (1 - p) * _exp(t)],
    ),
    LawRow(
        "uniform",
        latex=r"\operatorname{Unif}",
        text="Unif",
        spellings=("Unif", "Uniform", "U", r"\mathcal{U}"),
        parameters=("lower end", "upper end"),
        mean=lambda a, b: (a + b) / 2,
        variance=lambda a, b: (b - a) ** 2 / 12,
        ranges=lambda a, b: [a < b],
        ends=lambda a, b: (a, b),
        density=lambda _, a, b: 1 / (b - a),
        survival=lambda x, a, b: (b - x) / (b - a),
        moment=lambda k, a, b: reduce(add, (a**j * b ** (k - j) for j in range(k + 1))) / (k + 1),
        generating_function=lambda t, a, b: (_exp(t * b) - _exp(t * a)) / (t * (b - a)),
        converges=lambda t, *_: [t**2],
        power_mean=PowerMean(
            lambda s, a, b: (b - a) ** s / (s + 1), converges=lambda s, *_: [s + 1], centre=lambda a, _: a
        ),
    ),
    LawRow(
        "exponential",
        latex=r"\operatorname{Exp}",
        text="Exp",
        spellings=("Exp", "Expo", "Exponential"),
        parameters=("rate",),
        convention="the parameter of Exp is a rate",
        mean=lambda rate: 1 / rate,
        variance=lambda rate: 1 / rate**2,
        ranges=lambda rate: [rate > 0],
        ends=lambda _: (0, None),
        density=lambda x, rate: rate * _exp(-rate * x),
        survival=lambda x, rate: _exp(-rate * x),
        generating_function=lambda t, rate: rate / (rate - t),
        converges=lambda t, rate: [rate - t],
        power_mean=PowerMean(lambda s, rate: _gamma(s + 1) / rate**s, converges=lambda s, _: [s + 1]),
    ),
    LawRow(
        "gamma",
        latex=r"\operatorname{Gamma}",
        text="Gamma",
        spellings=("Gamma", "Gam", "Ga", r"\Gamma"),
        parameters=("shape", "rate"),
        convention="the second parameter of Gamma is a rate",
        mean=lambda a, rate: a / rate,
        variance=lambda a, rate: a / rate**2,
        ranges=lambda a, rate: [a > 0, rate > 0],
        ends=lambda *_: (0, None),
        density=lambda x, a, rate: rate**a / _gamma(a) * x ** (a - 1) * _exp(-rate * x),
        moment=lambda k, a, rate: _product([(a + j) / rate for j in range(k)]),
        generating_function=lambda t, a, rate: (rate / (rate - t)) ** a,
        converges=lambda t, _, rate: [rate - t],
        power_mean=PowerMean(
            lambda s, a, rate: _gamma(a + s) / (_gamma(a) * rate**s), converges=lambda s, a, _: [a + s]
        ),
    ),
    LawRow(
        "beta",
        latex=r"\operatorname{Beta}",
        text="Beta",
        spellings=("Beta",),
        parameters=("first shape", "second shape"),
        mean=lambda a, b: a / (a + b),
        variance=lambda a, b: a * b / ((a + b) ** 2 * (a + b + 1)),
        ranges=lambda a, b: [a > 0, b > 0],
        ends=lambda *_: (0, 1),
        density=lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) / call("beta", a, b),
        moment=lambda k, a, b: _product([(a + j) / (a + b + j) for j in range(k)]),
        power_mean=PowerMean(
            lambda s, a, b: _gamma(a + s) * _gamma(a + b) / (_gamma(a) * _gamma(a + b + s)),
            converges=lambda s, a, _: [a + s],
        ),
    ),
    LawRow(
        "chi-squared",
        latex=r"\chi^2",
        text="χ²",
        spellings=(r"\chi^2",),
        parameters=("degrees of freedom",),
        has_subscript=True,
        mean=lambda nu: nu,
        variance=lambda nu: 2 * nu,
        ranges=lambda nu: [nu > 0],
        ends=lambda _: (0, None),
        density=lambda x, nu: x ** (nu / 2 - 1) * _exp(-x / 2) / (_TWO ** (nu / 2) * _gamma(nu / 2)),
        moment=lambda k, nu: _product([nu + 2 * j for j in range(k)]),
        generating_function=lambda t, nu: (1 - 2 * t) ** (-nu / 2),
        converges=lambda t, _: [1 - 2 * t],
        power_mean=PowerMean(
            lambda s, nu: _TWO**s * _gamma(nu / 2 + s) / _gamma(nu / 2), converges=lambda s, nu: [nu / 2 + s]
        ),
    ),
    LawRow(
        "t",
        latex="t",
        text="t",
        spellings=("t",),
        parameters=("degrees of freedom",),
        has_subscript=True,
        mean=lambda _: 0,
        variance=lambda nu: nu / (nu - 2),
        ranges=lambda nu: [nu > 0],
        density=lambda x, nu: (
            _gamma((nu + 1) / 2)
            / (call("sqrt", nu * PI) * _gamma(nu / 2))
            * (1 + x**2 / nu) ** (-(nu + 1) / 2)
        ),
        finite_below=lambda nu: nu,
        moment=_moment_of_t,
        power_mean=PowerMean(
            lambda s, nu: (
                nu ** (s / 2)
                * _gamma((s + 1) / 2)
                * _gamma((nu - s) / 2)
                / (call("sqrt", PI) * _gamma(nu / 2))
            ),
            converges=lambda s, nu: [s + 1, nu - s],
            is_symmetric=True,
        ),
    ),
    LawRow(
        "Laplace",
        latex=r"\operatorname{Laplace}",
        text="Laplace",
        spellings=("Laplace", "Lap"),
        parameters=("location", "scale"),
        mean=lambda m, _: m,
        variance=lambda _, b: 2 * b**2,
        ranges=lambda _, b: [b > 0],
        density=lambda x, m, b: _exp(-call("abs", x - m) / b) / (2 * b),
        generating_function=lambda t, m, b: _exp(m * t) / (1 - b**2 * t**2),
        converges=lambda t, _, b: [1 - b**2 * t**2],
        survival=lambda x, m, b: (
            (1 + (1 - 2 * call("step", x - m)) * (1 - _exp(-call("abs", x - m) / b))) / 2
        ),
        power_mean=PowerMean(
            lambda s, _, b: b**s * _gamma(s + 1),
            converges=lambda s, *_: [s + 1],
            centre=lambda m, _: m,
            is_symmetric=True,
        ),
    ),
    LawRow(
        "categorical",
        latex=r"\operatorname{Cat}",
        text="Cat",
        spellings=("Cat", "Categorical"),
        parameters=("probabilities",),
        forms=(Form.COLUMN,),
        is_discrete=True,
    ),
    LawRow(
        "multinomial",
        latex=r"\operatorname{Mult}",
        text="Mult",
        spellings=("Mult", "Multi", "Multinomial"),
        parameters=("count", "probabilities"),
        subject=Form.COLUMN,
        forms=(Form.COUNT, Form.COLUMN),
        is_discrete=True,
    ),
    LawRow(
        "Dirichlet",
        latex=r"\operatorname{Dir}",
        text="Dir",
        spellings=("Dir", "Dirichlet"),
        parameters=("shapes",),
        subject=Form.COLUMN,
        forms=(Form.COLUMN,),
    ),
    LawRow(
        "multivariate t",
        latex="t",
        text="t",
        spellings=("t",),
        parameters=("degrees of freedom", "location", "scale matrix"),
        has_subscript=True,
        convention="the last parameter of a t law is its squared scale",
        subject=Form.COLUMN,
        forms=(Form.SCALAR, Form.COLUMN, Form.SQUARE),
        finite_below=lambda nu, *_: nu,
    ),
    LawRow(
        "Wishart",
        latex=r"\mathcal{W}",
        text="W",
        spellings=(r"\mathcal{W}", "Wishart"),
        parameters=("scale matrix", "degrees of freedom"),
        subject=Form.SQUARE,
        forms=(Form.SQUARE, Form.SCALAR),
    ),
    LawRow(
        "inverse Wishart",
        latex=r"\mathcal{W}^{-1}",
        text="W⁻¹",
        spellings=(r"\mathcal{W}^-1", "IW"),
        parameters=("scale matrix", "degrees of freedom"),
        subject=Form.SQUARE,
        forms=(Form.SQUARE, Form.SCALAR),
        finite_below=lambda scale, m: (m - Expr(scale.term.shape.rows) + 1) / 2,
    ),
)
LAWS = {row.name: row for row in _ROWS}

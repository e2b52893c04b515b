"""The table of laws. A LAW or IID node holds its subject, then the law's parameters in the order given here.

The refuter has its own column, in `refuter/laws.py`. docs/extending.md says how to add a row.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symrisk.language.functions import call
from symrisk.language.table_formulas import PI, Expr, Operand


@dataclass(frozen=True)
class LawRow:
    """The formulas take an `Expr` for each parameter, after the value or the argument if they have one.

    They are about a scalar. Only a law that is `by_moments` can also be said of a column.
    """

    name: str
    latex: str
    text: str
    spellings: tuple[str, ...]  # the names that are read as it after \sim
    parameters: tuple[str, ...]
    mean: Callable[..., Operand]
    variance: Callable[..., Operand]
    by_moments: bool = False  # its parameters are its mean and covariance
    ranges: Callable[..., Sequence[Expr]] = lambda *_: ()  # of the parameters; elsewhere it is undefined
    support: Callable[..., Sequence[Expr]] = lambda *_: ()  # relations that hold almost surely
    outcomes: Callable[..., Sequence[tuple[Operand, Operand]]] | None = None  # each value and its probability
    density: Callable[..., Expr] | None = None  # or the mass, at a value in the support
    generating_function: Callable[..., Expr] | None = None  # E[exp(tX)], which must be finite near t = 0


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
        density=lambda x, m, v: call("exp", -((x - m) ** 2) / (2 * v)) / call("sqrt", 2 * PI * v),
        generating_function=lambda t, m, v: call("exp", m * t + v * t**2 / 2),
    ),
    LawRow(
        "Bernoulli",
        latex=r"\operatorname{Bern}",
        text="Bern",
        spellings=("Bern", "Bernoulli", "Ber"),
        parameters=("probability",),
        mean=lambda p: p,
        variance=lambda p: p * (1 - p),
        ranges=lambda p: [p >= 0, p <= 1],
        support=lambda x, _: [(x**2).equals(x), x >= 0, x <= 1],
        outcomes=lambda p: [(0, 1 - p), (1, p)],
        density=lambda x, p: x * p + (1 - x) * (1 - p),
        generating_function=lambda t, p: 1 - p + p * call("exp", t),
    ),
)
LAWS = {row.name: row for row in _ROWS}

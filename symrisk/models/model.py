"""Linear regression on a fixed design."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import sympy as sp

from symrisk.console import printable
from symrisk.errors import IllFormed, InputError, Undecided
from symrisk.evaluation.array_names import is_array
from symrisk.evaluation.arrays import EPSILON
from symrisk.evaluation.floats import in_floats, scalars
from symrisk.language import Given, Problem, Term, build
from symrisk.language.conditions import is_integer
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.numeric_input import tolerance
from symrisk.linear_algebra.quantities import Quantity, nonnegative, semidefinite
from symrisk.models.estimators import Linear, LinearPredictor, MinNorm, as_estimator
from symrisk.models.letters import Letters
from symrisk.models.model_setting import Inputs, ModelSetting
from symrisk.models.risk import Risk
from symrisk.printing import text
from symrisk.verdicts import decide

_MOST_PARAMETERS = 100


class _Moments(NamedTuple):
    matrix: Any
    mean: Any
    bias: Any
    covariance: Any


class Estimate(_Moments):
    """β̂ = `matrix`·y, plus a constant if the estimator has a start. The moments are over the noise."""

    is_numerical = False
    rank: int | None = None  # of X

    def __repr__(self) -> str:
        return super().__repr__() + (
            f"  # numerical, with X of rank {self.rank}" if self.is_numerical else ""
        )


class LinearModel:
    """y = Xβ + ε for a fixed n×p design X, with noise of mean 0.

    The noise has covariance `noise_variance`·I, or `noise_covariance`; a test response has `noise_variance`.
    In place of `beta`, `prior_second_moment` = E[ββᵀ] makes β random.
    """

    def __init__(
        self,
        X: Any,
        beta: Any = None,
        noise_variance: Any = None,
        *,
        noise_covariance: Any = None,
        prior_second_moment: Any = None,
    ) -> None:
        if (beta is None) == (prior_second_moment is None):
            raise InputError(f"give beta or prior_second_moment={', not both' * (beta is not None)}")
        if noise_variance is None and noise_covariance is None:
            raise InputError("give noise_variance= or noise_covariance=")
        self._design = Quantity.design(X)
        self._inputs = Inputs(
            self._design,
            self._vector(beta, "beta"),
            self._moment(prior_second_moment, "prior_second_moment"),
            None if noise_variance is None else nonnegative(noise_variance, "noise_variance"),
            self._moment(noise_covariance, "noise_covariance", axis=0),
        )

    def __repr__(self) -> str:
        kind = f", of numerical rank {self.rank}" if self.is_numerical else ""
        return printable(f"LinearModel(y = Xβ + ε, {self._because}{kind})")

    @property
    def is_numerical(self) -> bool:
        """Whether the model has measured data, so that its results are worked out in floating point."""
        return self._inputs.letters()[0].is_numerical

    @property
    def rank(self) -> int | None:
        """The rank of X, or None for a matrix symbol."""
        letters, design = self._inputs.letters()
        return letters.rank(design)

    @property
    def _because(self) -> str:
        return "X is {}×{}".format(*self._design.shape)

    def _vector(self, value: Any, name: str) -> Quantity | None:
        return (
            None
            if value is None
            else Quantity.read(value, name).expect(self._design.shape[1], 1, self._because)
        )

    def _moment(self, value: Any, name: str, axis: int = 1) -> Quantity | None:
        size = self._design.shape[axis]
        return (
            None
            if value is None
            else semidefinite(Quantity.read(value, name).expect(size, size, self._because), name)
        )

    def risk(
        self,
        estimator: Any,
        *,
        at: Any = None,
        second_moment: Any = None,
        mean: Any = None,
        covariance: Any = None,
        noiseless: bool = False,
    ) -> Risk:
        """The mean squared error in predicting a new response, or with `noiseless` the signal xᵀβ.

        The point x is fixed `at` a vector, or random with a `second_moment` or a `mean` and `covariance`.
        """
        if (mean is None) != (covariance is None):
            raise InputError("mean= and covariance= go together; E[xxᵀ] alone is second_moment=")
        ways = {"at=": at, "second_moment=": second_moment, "mean= with covariance=": mean}
        if len(given := [way for way, value in ways.items() if value is not None]) != 1:
            trouble = " and ".join(given) + " were given together" if given else "none was given"
            raise InputError(f"the test point needs one of {', '.join(ways)}; {trouble}")
        if self._inputs.noise_variance is None and not noiseless:
            raise InputError("a test response needs the model's noise_variance=; or ask for noiseless=True")
        inputs = replace(
            self._inputs,
            at=self._vector(at, "at"),
            second_moment=self._moment(second_moment, "second_moment"),
            mean=self._vector(mean, "mean"),
            covariance=self._moment(covariance, "covariance"),
        )
        predictor = estimator if isinstance(estimator, LinearPredictor) else as_estimator(estimator)
        return Risk(ModelSetting(inputs, predictor, bool(noiseless)))

    def estimate(self, estimator: Any) -> Estimate:
        """The estimator's matrix for this design, and the mean, bias and covariance of its coefficients."""
        self._fixed_beta()
        setting = ModelSetting(self._inputs, as_estimator(estimator), noiseless=True)
        estimate = setting.general.value.args[1]
        found = Estimate(
            setting.letters.value(setting.rule.matrix),
            setting.moment(build.expectation(estimate)),
            setting.moment(
                build.expectation(build.subtract(estimate, setting.beta)), None, setting.estimate_bias
            ),
            setting.moment(build.variance(estimate)),
        )
        found.is_numerical = setting.letters.is_numerical
        found.rank = setting.letters.rank(setting.design, is_assumed=False)
        return found

    def interpolates(self, estimator: Any) -> bool:
        """Whether the fitted values are the responses, for every response and all values of the symbols."""
        if isinstance(estimator, LinearPredictor):
            return self._weights_interpolate(estimator)
        estimator = as_estimator(estimator)
        letters, design = self._inputs.letters(*estimator.quantities())
        rule = estimator.rule(letters, design)
        gaps = [build.subtract(build.multiply(design, rule.matrix), build.identity(design.shape.rows))]
        gaps += [build.multiply(design, rule.offset)] if rule.offset else []
        if letters.is_numerical and letters.rank(design) != self._design.shape[0]:
            return False
        if letters.is_numerical:
            # The design's singular vectors cancel exactly, so only other matrices leave rounding error.
            precisions = (q.epsilon or EPSILON for q in estimator.quantities() if q.shape != (1, 1))
            return all(
                _nearly_vanishes(letters, gap, max(map(tolerance, precisions), default=0)) for gap in gaps
            )
        return all(_vanishes(letters, gap) for gap in gaps) and _keeps_its_ranks(letters, design)

    def _weights_interpolate(self, predictor: LinearPredictor) -> bool:
        if isinstance(predictor.h, Quantity) or not self._design.count:
            raise InputError("this needs h at each row of X: give h as a function, and X by its entries")
        design, count = self._design, self._design.shape[0]
        rows = design.floats if design.is_measured else sp.Matrix(*design.shape, design.entries).tolist()
        for at, row in enumerate(rows):
            weights = predictor.weights(Quantity.read(row, "x")).expect(count, 1, self._because)
            if weights.is_numeric and (weights.is_measured or design.is_measured):
                error = np.abs(weights.floats.ravel() - (np.arange(count) == at)).max()
                if error > tolerance(weights.epsilon or EPSILON):
                    return False
            elif not _is_zero(sp.Matrix([weights.value]) - sp.eye(count)[:, at]):
                return False
        return True

    def _projection(self) -> tuple[Letters, Term, Term]:
        letters, design = self._inputs.letters()
        return letters, design, build.multiply(MinNorm(any_rank=True).matrix(letters, design), design)

    @property
    def projection(self) -> Any:
        """P, the orthogonal projection onto the span of the rows of X."""
        letters, _, projection = self._projection()
        return letters.value(projection)

    @property
    def unseen(self) -> Any:
        """(I − P)β, the part of β that has no effect on the training responses."""
        letters, design, projection = self._projection()
        beta = letters.letter(r"\beta", self._fixed_beta(), design.shape.columns)
        return letters.value(
            build.multiply(build.subtract(build.identity(beta.shape.rows), projection), beta)
        )

    def interpolators(self, name: str = "a") -> Linear:
        """Every linear interpolator at once: the one of least norm, plus anything that X maps to 0.

        The free parameters are called `name`, with indices if there are several.
        """
        letters, design = self._inputs.letters()
        if name in {
            symbol.name for quantity in vars(self._inputs).values() if quantity for symbol in quantity.symbols
        }:
            raise InputError(f"the model already has a symbol called {name}; choose another name")
        if not letters.may_have_rank(design, design.shape.rows):
            raise IllFormed(
                f"no rule interpolates every response: {self._because}, and its rows are dependent"
            )
        least = MinNorm().matrix(letters, design)
        rows, columns = self._design.shape
        if self._design.expression is None and not letters.is_numerical:
            null = sp.Matrix(rows, columns, self._design.entries).to_DM().to_field().nullspace().to_Matrix().T
            free = null * _parameters(name, columns - rows, rows)
            return Linear(sp.Matrix(columns, rows, [*sp.Matrix([letters.value(least)])]) + free)
        rest = letters.value(
            build.subtract(build.identity(design.shape.columns), build.multiply(least, design))
        )
        is_explicit = 0 < self._design.count <= (_MOST_PARAMETERS if letters.is_numerical else np.inf)
        free = _parameters(name, columns, rows) if is_explicit else sp.MatrixSymbol(name, columns, rows)
        return Linear(letters.value(least) + rest * free)

    def _fixed_beta(self) -> Quantity:
        if self._inputs.beta is None:
            raise InputError("this needs a fixed beta, and the model has a prior instead")
        return self._inputs.beta


def _parameters(name: str, rows: int, columns: int) -> Any:
    labels = [""] if rows * columns == 1 else [f"_{at + 1}" for at in range(rows * columns)]
    return sp.Matrix(rows, columns, [sp.Symbol(name + label, real=True) for label in labels])


def _is_zero(entries: Any) -> bool:
    field = Field(entries)
    return all(field.is_zero(field.scalar(entry).cells[0]) for entry in entries)


def _keeps_its_ranks(letters: Letters, design: Term) -> bool:
    """For a rule that interpolates at the generic ranks. Where the design's rank falls, no rule does."""
    for condition in letters.for_generic_ranks():
        verdict = decide(Problem((Given("", tuple(letters.admissible)),), letters.bound(condition)))
        if verdict.status == "refuted" and condition in letters.for_generic_ranks(design):
            return False
        if verdict.status != "proved":
            raise Undecided(f"the rule interpolates where {text(condition)}; elsewhere that was not decided")
    return True


def _nearly_vanishes(letters: Letters, gap: Term, allowed: float) -> bool:
    """Any symbols are tried at a few values."""
    term, draw = letters.reduced(gap), np.random.default_rng(0)
    unknowns = sorted((symbol for symbol in term.free if not is_array(symbol)), key=repr)
    for trial in range(1, 4):
        point = {
            symbol: scalars(trial)
            if is_integer(symbol)
            else draw.uniform(0.5, 1.5, [int(s.data) for s in symbol.shape])
            for symbol in unknowns
        }
        if not (np.abs(in_floats(term, point)) <= allowed).all():
            return False
    return True


def _vanishes(letters: Letters, gap: Term) -> bool:
    value = letters.explicit(gap)
    if value is not None:
        return _is_zero(value if value.is_Matrix else [value])
    claim, *hypotheses = map(
        letters.bound, [build.equation(gap, build.zeros(gap.shape)), *letters.hypotheses]
    )
    verdict = decide(Problem((Given("", tuple(hypotheses)),), claim))
    if verdict.status not in ("proved", "refuted"):
        raise Undecided(f"whether the rule interpolates was not decided: {verdict.reason}")
    return bool(verdict)

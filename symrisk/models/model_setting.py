"""A model, an estimator and a test point, stated over letters."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import sympy as sp

from symrisk.errors import InputError
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute
from symrisk.linear_algebra.quantities import Quantity
from symrisk.models import theory
from symrisk.models.affine_maps import AffineMap, Estimator
from symrisk.models.estimators import LinearPredictor, fitting
from symrisk.models.letters import Letters
from symrisk.models.theory import Prediction


@dataclass(frozen=True)
class Inputs:
    """One of `beta` and `prior`; for a test point, `at`, `second_moment`, or `mean` and `covariance`."""

    design: Quantity
    beta: Quantity | None
    prior: Quantity | None
    noise_variance: Quantity | None
    noise_covariance: Quantity | None
    at: Quantity | None = None
    second_moment: Quantity | None = None
    mean: Quantity | None = None
    covariance: Quantity | None = None

    def letters(self, *more: Quantity) -> tuple[Letters, Term]:
        """Letters that are ready for these quantities and some more, and the one for the design."""
        letters = Letters([*filter(None, vars(self).values()), *more], self.design)
        rows, columns = map(letters.size, "np", self.design.shape)
        return letters, letters.letter("X", self.design, rows, columns)


class ModelSetting:
    """`general` predicts with a letter for the estimator's matrix, so that one theorem serves them all."""

    def __init__(self, inputs: Inputs, estimator: Estimator | LinearPredictor, noiseless: bool) -> None:
        self.inputs, self.estimator, self._noiseless = inputs, estimator, noiseless
        weights = (
            estimator.weights(inputs.at) if isinstance(estimator, LinearPredictor) and inputs.at else None
        )
        more = estimator.quantities() if isinstance(estimator, Estimator) else filter(None, [weights])
        self.letters, self.design = inputs.letters(*more)
        self._laws: list[Term] = []
        self.beta = self._coefficients()
        self.point = self._test_point()
        fixed = tuple(letter for letter in (self.point, self.beta) if letter.domain is Domain.RANDOM)
        signal = build.multiply(build.transpose(self.point), self.beta)
        self.responses, target = self._responses(signal, fixed, noiseless)
        self._base = Prediction(
            tuple(self._laws), (self.responses, target)[: 2 - noiseless], ZERO, signal, target, fixed
        )
        if isinstance(estimator, Estimator):
            self._estimate(estimator)
        else:
            self._predict(weights)

    def __reduce__(self) -> tuple[Any, ...]:
        """flint's objects cannot be copied, so a copy is stated afresh."""
        return ModelSetting, (self.inputs, self.estimator, self._noiseless)

    def _random(self, usual: str, rows: Term = ONE) -> Term:
        return build.symbol(self.letters.name(usual), rows, domain=Domain.RANDOM)

    def _with_second_moment(self, usual: str, moment: str, quantity: Quantity) -> Term:
        vector = self._random(usual, self.design.shape.columns)
        outer = build.expectation(build.multiply(vector, build.transpose(vector)))
        self._laws.append(
            build.equation(outer, self.letters.semidefinite(moment, quantity, vector.shape.rows))
        )
        return vector

    def _coefficients(self) -> Term:
        if self.inputs.beta is None and self.inputs.prior is not None:
            return self._with_second_moment(r"\beta", "B", self.inputs.prior)
        return self._vector(r"\beta", self.inputs.beta)

    def _vector(self, usual: str, quantity: Any) -> Term:
        return self.letters.letter(usual, quantity, self.design.shape.columns)

    def _test_point(self) -> Term:
        inputs, width = self.inputs, self.design.shape.columns
        if inputs.second_moment:
            return self._with_second_moment("x", "M", inputs.second_moment)
        if inputs.covariance:
            point, mean = self._random("x", width), self._vector(r"\mu", inputs.mean)
            self._laws.append(
                build.law(point, mean, self.letters.semidefinite(r"\Sigma", inputs.covariance, width))
            )
            return point
        return self._vector("x", inputs.at) if inputs.at else build.symbol(self.letters.name("x"), width)

    def _responses(self, signal: Term, fixed: tuple[Term, ...], noiseless: bool) -> tuple[Term, Term]:
        """The training responses y = Xβ + ε, and the target."""
        letters, rows = self.letters, self.design.shape.rows
        variance = letters.variance(self.inputs.noise_variance) if self.inputs.noise_variance else ZERO
        covariance = build.multiply(variance, build.identity(rows))
        if self.inputs.noise_covariance:
            covariance = letters.semidefinite(r"\Omega", self.inputs.noise_covariance, rows)
        noises = [self._random(r"\varepsilon", rows)]
        self._laws.append(build.law(noises[0], build.zeros(noises[0].shape), covariance))
        responses = build.named(
            letters.name("y"), build.add(build.multiply(self.design, self.beta), noises[0])
        )
        if not noiseless:
            noises.append(self._random(r"\varepsilon_{*}"))
            self._laws.append(build.law(noises[1], ZERO, variance))
            signal = build.named(letters.name("Y_{*}"), build.add(signal, noises[1]))
        if len(fixed) + len(noises) > 1:
            self._laws.append(build.independent(*fixed, *noises))
        return responses, signal

    def _predict(self, weights: Quantity | None) -> None:
        if weights is None:
            raise InputError("a LinearPredictor has weights for one test point: give at=, or use Linear(A)")
        h = fitting(self.letters, "h", weights, self.design, self.design.shape.rows)
        self.rule = self._letters_of_rule = AffineMap(h)
        self.general = self.shown = replace(
            self._base, value=build.multiply(build.transpose(h), self.responses)
        )

    def _estimate(self, estimator: Estimator) -> None:
        letters, before = self.letters, len(self.letters.hypotheses)
        self.rule = rule = estimator.rule(letters, self.design)
        if rule.offset and self.inputs.prior:
            raise InputError(
                "with a start other than 0 the risk depends on the mean of β, which the prior lacks"
            )
        matrix = (
            rule.matrix
            if rule.matrix.op is Op.SYMBOL
            else build.symbol(letters.name("A"), *rule.matrix.shape)
        )
        self._letters_of_rule = AffineMap(
            matrix, rule.offset and build.symbol(letters.name("c"), rule.offset.shape.rows)
        )
        name = letters.name(r"\hat{\beta}")

        def predicting(
            by: AffineMap, hypotheses: tuple[Term, ...] = (), names: tuple[Term, ...] = ()
        ) -> Prediction:
            estimate = build.named(name, by.applied(self.responses))
            value = build.multiply(build.transpose(self.point), estimate)
            stated = (*hypotheses, *self._base.hypotheses)
            return replace(
                self._base, hypotheses=stated, names=(*self._base.names, estimate, *names), value=value
            )

        self.general = self.shown = predicting(self._letters_of_rule)
        if estimator.is_written_out:
            self.shown = predicting(rule, tuple(letters.hypotheses[before:]), tuple(letters.definitions))

    def meanings(self, rule: AffineMap | None = None) -> dict[Term, Term]:
        """What the letters of the general theorem stand for, under the estimator's rule or another one."""
        matrix, offset, _ = rule or self.rule
        letters = self._letters_of_rule
        found = {letters.matrix: matrix}
        if letters.offset:
            found[letters.offset] = offset or build.zeros(letters.offset.shape)
        return {letter: value for letter, value in found.items() if letter is not value}

    def specialised(self, formula: Term, rule: AffineMap | None = None) -> Term:
        return substitute(formula, self.meanings(rule))

    @property
    def estimate_bias(self) -> Term:
        """The mean of β̂ − β over the noise, with the difference taken in the matrices."""
        matrix, offset, _ = self._letters_of_rule
        gap = build.subtract(build.multiply(matrix, self.design), build.identity(self.design.shape.columns))
        return AffineMap(gap, offset).applied(self.beta)

    @property
    def mean_error(self) -> Term:
        """The mean of the error over the noise, in the same form."""
        if isinstance(self.estimator, Estimator):
            return build.multiply(build.transpose(self.point), self.estimate_bias)
        gap = build.subtract(build.multiply(build.transpose(self.design), self.rule.matrix), self.point)
        return build.multiply(build.transpose(gap), self.beta)

    def parts(self, rule: AffineMap | None = None, for_floats: bool = False) -> list[Term]:
        """The proved closed forms of the squared bias, the variance and the noise.

        Multiplied out, the squared bias is a difference of large terms, and floats would lose a small one.
        """
        parts = list(theory.split(self.general).parts)
        if for_floats or self.letters.is_numerical:
            square = theory.mean_square(self.mean_error)
            parts[0] = theory.without_expanding(self.general, self.general.parts[0], square)
        return [self.specialised(part, rule) for part in parts]

    def values(self, rule: AffineMap | None = None) -> list[Any]:
        """Of the three parts. One that stays a formula is None."""
        was_numerical = self.letters.is_numerical
        found = list(map(self.letters.explicit, self.parts(rule)))
        if self.letters.is_numerical != was_numerical:
            return self.values(rule)
        # Each is a mean square, and only rounding error can make it negative.
        return [sp.S.Zero if isinstance(part, sp.Float) and part < 0 else part for part in found]

    def moment(self, moment: Term, rule: AffineMap | None = None, equal_to: Term | None = None) -> Any:
        """A mean or a covariance in the general prediction, worked out and then evaluated.

        `equal_to` is a form of it that suits floats, and is used if the kernel confirms it.
        """
        if equal_to is not None and self.letters.is_numerical:
            formula = theory.without_expanding(self.general, moment, equal_to)
            return self.letters.explicit(self.specialised(formula, rule))
        found = self.letters.explicit(self.specialised(theory.closed_form(self.general, moment)[0], rule))
        if found is not None:
            return found
        return self.letters.value(self.specialised(theory.folded(self.general, moment), rule))

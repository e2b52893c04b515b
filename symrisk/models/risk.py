"""A risk, its three parts, and the steps that lead to them."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property, reduce
from operator import add
from typing import Any, NamedTuple

import sympy as sp

from symrisk import printing
from symrisk.bridge.numerical import Numerical
from symrisk.bridge.rational_functions import without_overflow
from symrisk.deriving.derivation import Typeset
from symrisk.errors import InputError
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.kernel import Theorem
from symrisk.language import ONE, Op, build
from symrisk.models import theory
from symrisk.models.affine_maps import combined
from symrisk.models.model_setting import ModelSetting
from symrisk.models.presentation import RiskDerivation, presented, summary


class ErrorLaw(NamedTuple):
    """The moments of the prediction error. With normal noises its law is N(mean, variance)."""

    mean: Any
    variance: Any


class Quotient(NamedTuple):
    """flint polynomials with integer coefficients, in lowest terms; variable k stands for `generators[k]`."""

    numerator: Any
    denominator: Any
    generators: list[Any]


class Risk(Typeset):
    """The mean squared error of a prediction. It is worked out when it is first read."""

    def __init__(self, setting: ModelSetting) -> None:
        self.setting = setting

    def __reduce__(self) -> tuple[Any, ...]:
        return Risk, (self.setting,)

    @cached_property
    def _explicit(self) -> list[Any]:
        return self.setting.values()

    @property
    def is_numerical(self) -> bool:
        """Whether the proved formula was evaluated in floating point, as it is for measured data."""
        letters = self.setting.letters
        return letters.is_numerical or (None not in self._explicit and letters.is_numerical)

    @property
    def rank(self) -> int | None:
        """The rank of X that was used, or None for a matrix symbol."""
        return self.setting.letters.rank(self.setting.design, is_assumed=False)

    def _part(self, at: int) -> Any:
        """A part that stays a formula is written as the derivation leaves it."""
        setting = self.setting
        if self._explicit[at] is not None:
            return self._explicit[at]
        return setting.letters.value(setting.specialised(theory.worked(setting.shown)[1][at]))

    @cached_property
    def squared_bias(self) -> Any:
        """The mean square of the gap between the signal and the prediction's mean over the training noise."""
        return self._part(0)

    @cached_property
    def variance(self) -> Any:
        """The variance of the prediction over the training noise, averaged over the rest."""
        return self._part(1)

    @cached_property
    def noise(self) -> Any:
        """The variance of the target about the signal."""
        return self._part(2)

    @cached_property
    def total(self) -> Any:
        total = self.squared_bias + self.variance + self.noise
        if total.has(Numerical):  # as one function
            return self.setting.letters.explicit(build.add(*self.setting.parts()))
        return without_overflow(total)

    def quotient(self) -> Quotient:
        """The total as one rational function, without a trip through SymPy. It needs explicit matrices."""
        letters = self.setting.letters
        if letters.is_numerical:
            raise InputError("this risk is numerical, so it has no exact quotient")
        try:
            total = reduce(add, map(letters.evaluate, self.setting.parts()))
        except NotExplicit:
            raise InputError(
                "this risk is no rational function: a matrix or an exponent is a symbol"
            ) from None
        return Quotient(total.cells[0], total.denominator, letters.field.generators)

    @property
    def theorems(self) -> tuple[Theorem, ...]:
        """The kernel's word for each part in turn, and for their sum."""
        return theory.split(self.setting.general).theorems

    @cached_property
    def conditions(self) -> list[str]:
        """What the results take for granted about the symbols, in plain text."""
        return [printing.text(condition) for condition in self.setting.letters.conditions]

    @cached_property
    def error_law(self) -> ErrorLaw:
        general = self.setting.general
        if general.fixed:
            raise InputError("the error is normal only at a fixed test point and a fixed β")
        moments = (build.expectation(general.error), build.variance(general.error))
        normal = [
            build.node(h.op, *h.args, data="normal") if h.op is Op.LAW and h.data == "any" else h
            for h in general.hypotheses
        ]
        mean, variance = (theory.closed_form(general, moment)[0] for moment in moments)
        law = build.law(general.error, mean, variance, "normal")
        theory.certified(replace(general, hypotheses=tuple(normal)), law)
        setting = self.setting
        return ErrorLaw(setting.moment(moments[0], equal_to=setting.mean_error), setting.moment(moments[1]))

    @cached_property
    def diversity(self) -> Any:
        """For an ensemble, the weighted mean square of its members' predictions about its own."""
        setting = self.setting
        gaps = [(w, combined([(ONE, rule), (build.MINUS_ONE, setting.rule)])) for w, rule in self._members]
        square = theory.mean_square(setting.general.value)
        return sp.Add(*(setting.letters.value(weight) * setting.moment(square, gap) for weight, gap in gaps))

    @cached_property
    def member_risks(self) -> list[Any]:
        """For an ensemble, the total risk of each member."""
        setting = self.setting
        if self.is_numerical:
            return [sp.Add(*setting.values(rule)) for _, rule in self._members]
        return [setting.moment(setting.general.risk, rule) for _, rule in self._members]

    @property
    def _members(self) -> Any:
        if not self.setting.rule.members:
            raise InputError("only the risk of an Ensemble has members and a diversity")
        return self.setting.rule.members

    @cached_property
    def derivation(self) -> RiskDerivation:
        return presented(self.setting, self._parts, None not in self._explicit)

    @property
    def _parts(self) -> tuple[Any, Any, Any]:
        return self.squared_bias, self.variance, self.noise

    def paragraphs(self, form: str) -> list[str]:
        rows = {**dict(zip(theory.LABELS, self._parts, strict=True)), "total": self.total}
        rows |= {"diversity": self.diversity} if self.setting.rule.members else {}
        return summary(self.setting, rows, None not in self._explicit, form)

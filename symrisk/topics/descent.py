"""Least squares with independent rows: its many solutions, and the one that gradient descent finds."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from math import prod
from typing import Any

import sympy as sp
from flint import fmpq, fmpq_mat, fmpq_poly

from symrisk.console import printable
from symrisk.errors import IllFormed, InputError, LimitError, Undecided
from symrisk.evaluation import spectral
from symrisk.kernel.univariate import fraction, isolated_roots, narrowed
from symrisk.linear_algebra.labels import LabelledAxes
from symrisk.linear_algebra.quantities import Quantity, is_semidefinite
from symrisk.linear_algebra.zero_test import vanishes
from symrisk.printing import latex
from symrisk.topics import loop
from symrisk.topics.open_conditions import PositiveDefinite, conditions_on, in_words, left_open, only_where
from symrisk.topics.topic_setting import Theory, Values, count, is_seen, positive

_MOST_STEPS, _MOST_EXACT_STEPS = 1_000_000, 1000
_BITS = 53  # of an eigenvalue that is not exact


def gradient_descent(X: Any, y: Any, step: Any, steps: int, start: Any = None) -> Any:
    """Run `steps` steps of size `step` on ½‖y − Xb‖², from `start` or else from 0.

    The result is a SymPy column if X, y or the start is in SymPy, or if there are symbols.
    Otherwise it is a flat NumPy array of floats.
    """
    design, size, times = Quantity.read(X, "X"), positive(step, "step"), count(steps, "steps", least=0).value
    (rows, columns), because = design.shape, "X is {}×{}".format(*design.shape)
    responses = Quantity.read(y, "y").expect(rows, 1, because)
    if not times.is_Integer or not design.count or not responses.count:
        raise InputError("the loop needs explicit X, y and steps; Overparameterised.iterate takes symbols")
    first = Quantity.read([0] * columns if start is None else start, "start").expect(columns, 1, because)
    if not first.count:
        raise InputError("the loop needs an explicit start; Overparameterised.iterate takes a matrix symbol")
    parts, axes = (design, responses, first), LabelledAxes()
    for part, sizes in zip(parts, (["rows", "columns"], ["rows"], ["columns"]), strict=True):
        axes.check(part.name, part.labels, sizes)
    is_in_sympy = any(isinstance(value, sp.MatrixBase) for value in (X, y, start))
    has_symbols = any(part.symbols for part in (*parts, size))
    is_exact = has_symbols or (is_in_sympy and not any(part.is_measured for part in parts))
    if times > (most := _MOST_EXACT_STEPS if is_exact else _MOST_STEPS):
        raise LimitError(f"the loop runs at most {most} steps; Overparameterised.iterate has a closed form")
    if is_exact:
        X, y, start = (sp.Matrix(*part.shape, part.entries) for part in parts)
        return loop.gradient_descent(X, y, size.value, int(times), start)
    y, start = responses.floats.ravel(), first.floats.flatten()
    end = loop.gradient_descent(design.floats, y, float(size.value), int(times), start)
    return sp.Matrix(end) if is_in_sympy else end


_SYSTEM = Theory(
    (
        r"X \in \mathbb{R}^{n \times p}",
        r"y \in \mathbb{R}^n",
        r"b, c \in \mathbb{R}^p",
        r"\operatorname{rank}(X) = n",
    )
)
_LEAST_NORM, _NEAREST = r"\arg\min_{b : Xb = y} \|b\|^2", r"\arg\min_{b : Xb = y} \|b - c\|^2"
_DESCENT = _SYSTEM.also(r"t \in \mathbb{N}", r"u_{t+1} := u_t - \eta X^T (X u_t - y)")
_CONVERGING = (r"\eta > 0", r"\eta XX^T \prec 2I")

# With the eigenvalues of XXᵀ between μ and L, a step shrinks the distance from the limit by this factor.
_RATE = r"\max(1 - \eta\mu, \eta L - 1)"
_SPECTRUM = Theory((r"0 < \mu", r"\mu \le L"))
_CONTRACTING = _DESCENT.also(
    "u_0 := c",
    r"\mu I \preceq XX^T",
    r"XX^T \preceq L I",
    r"\eta > 0",
    r"1 - \eta\mu \le k",
    r"\eta L - 1 \le k",
    r"w \in \mathbb{R}^n",
    r"v := (XX^T)^{-1} (Xc - y)",
)
_CONTRACTION = (
    r"u_t - (c + X^+ (y - Xc)) = X^T (I - \eta XX^T)^t v",
    r"\|X^T (I - \eta XX^T)^t w\|^2 \le k^{2t} \|X^T w\|^2",
)
_SHRINKING = Theory(("0 < k < 1", "a > 0", r"\epsilon > 0"))


class Overparameterised:
    """The equations Xb = y, for an X with independent rows. Every start is 0 unless it is given.

    Step sizes and rates need the least and greatest eigenvalues of XXᵀ. They are worked out if X is a table
    of rational numbers; for any other X, give them as the pair `spectrum`.
    """

    def __init__(self, X: Any, y: Any, *, spectrum: Any = None) -> None:
        self._design = Quantity.design(X)
        self._because = "X is {}×{}".format(*self._design.shape)
        self._responses = Quantity.read(y, "y").expect(self._design.shape[0], 1, self._because)
        value, design = self._at(), _SYSTEM.term("X")
        if not value.letters.may_have_rank(design, design.shape.rows):
            found = f" (its numerical rank is {value.letters.rank(design)})" * value.letters.is_numerical
            raise IllFormed(f"{self._because}, and its rows are dependent{found}, so XXᵀ is not invertible")
        self.is_numerical = value.letters.is_numerical
        self.conditions = in_words(conditions_on(value.letters))
        self._is_numeric = self._design.expression is None
        if spectrum is not None and self._is_numeric:
            raise InputError("spectrum= is for an X with symbols; that of a table of numbers is worked out")
        self._stated = None if spectrum is None else _as_spectrum(spectrum)
        if self._stated and not _is_spectrum(self._design, *self._stated):
            self.conditions += ("the eigenvalues of XXᵀ run from {} to {}".format(*self._stated),)

    def __repr__(self) -> str:
        kind = f", of numerical rank {self._design.shape[0]}" if self.is_numerical else ""
        return printable(f"Overparameterised(Xb = y, {self._because}{kind})")

    def _at(self, start: Any = None, **more: Quantity) -> Values:
        if start is not None:
            more["c"] = Quantity.read(start, "start").expect(self._design.shape[1], 1, self._because)
        return _SYSTEM.also(r"t \in \mathbb{N}").at({"X": self._design, "y": self._responses, **more})

    @property
    def least_norm(self) -> Any:
        return self._at()(_SYSTEM.derived(_LEAST_NORM))

    def nearest(self, point: Any) -> Any:
        """The solution nearest to a point. Every solution is one of these, so a symbol gives them all."""
        return self._at(Quantity.read(point, "point"))(_SYSTEM.derived(_NEAREST))

    def iterate(self, step: Any, steps: Any, start: Any = None) -> Any:
        """Where gradient descent is after some steps, in closed form."""
        letters = {r"\eta": positive(step, "step"), "t": count(steps, "steps", least=0)}
        return self._at(start, **letters)(_from(start).solved("u_t"))

    def limit(self, step: Any, start: Any = None) -> Any:
        """Where descent ends, if it converges."""
        needed = self._convergence(step)
        end = _SYSTEM.derived(_LEAST_NORM if start is None else _NEAREST)
        _from(start).also(*_CONVERGING).proved(rf"\lim_{{t \to \infty}} u_t = {latex(end)}")
        return only_where(self._at(start)(end), needed)

    def converges(self, step: Any) -> Any:
        """Whether descent converges from every start: True, False, or a condition on the symbols."""
        size = positive(step, "step").value
        if self._is_numeric and not self._design.is_measured and size.is_Rational:
            # The eigenvalues are real, so all lie below z if p(z + x) has positive coefficients only.
            bound = fmpq(2 * size.q, size.p)
            return all(c > 0 for c in self._polynomial(fmpq_poly([bound, 1])).coeffs())
        has_spectrum = self._is_numeric or self._stated
        is_small = size < self.step_bound if has_spectrum else _is_stable(self._design, size)
        condition = sp.And(*left_open(size > 0, is_small))
        return bool(condition) if condition in (sp.true, sp.false) else condition

    @property
    def step_bound(self) -> Any:
        """Descent converges from every start at the positive steps below this."""
        return _SPECTRUM.evaluated(_SPECTRUM.derived(r"\sup_{\eta : \eta L < 2} \eta"), self._spectrum)

    @property
    def fastest_step(self) -> Any:
        """The step with the least `rate`."""
        return _SPECTRUM.evaluated(_SPECTRUM.derived(rf"\arg\min_\eta {_RATE}"), self._spectrum)

    def rate(self, step: Any) -> Any:
        """After t steps, the distance from the limit is at most this to the power t, times what it was."""
        return only_where(self._rate(step), positive(step, "step").value > 0)

    def _rate(self, step: Any) -> Any:
        for claim in _CONTRACTION:
            _CONTRACTING.proved(claim)
        values = {**self._spectrum, r"\eta": positive(step, "step").value}
        return _SPECTRUM.evaluated(_SPECTRUM.term(_RATE), values)

    def steps_to(self, tolerance: Any, step: Any, start: Any = None) -> Any:
        """After this many steps, descent is within the tolerance of its limit. It may get there sooner."""
        allowed, rate = positive(tolerance, "tolerance").value, self._rate(step)
        assumed = [allowed > 0, self._convergence(step)]
        if is_seen(sp.Ge, rate, 1):
            raise InputError(f"the step {step} is too near the bound for a rate below 1 to be found")
        residual = "y" if start is None else "(Xc - y)"
        square = self._at(start)(_SYSTEM.term(rf"\|X^T (XX^T)^{{-1}} {residual}\|^2"))
        distance = sp.powdenest(sp.sqrt(square), force=True)  # a norm is not negative
        formula = _SHRINKING.derived(r"\min_{t : k^t a \le \epsilon} t")
        needed = _SHRINKING.evaluated(formula, {"k": rate, "a": distance, r"\epsilon": allowed})
        pieces = (
            [(1, True)] if rate == 0 or distance == 0 else [(1, sp.Eq(rate, 0)), (sp.ceiling(needed), True)]
        )
        return only_where(sp.Piecewise((0, distance <= allowed), *pieces), *assumed)

    def _convergence(self, step: Any) -> Any:
        """The condition for it. A step that is seen to diverge is refused."""
        if (condition := self.converges(step)) is False:
            bound = "2 over the greatest eigenvalue of XXᵀ"
            if self._stated or self._is_numeric:
                bound = self.step_bound if self._stated else f"about {self.step_bound.evalf(6)}"
            raise IllFormed(f"descent does not converge at the step {step}, which must be below {bound}")
        return sp.S(condition)

    @cached_property
    def _polynomial(self) -> Any:
        """The characteristic polynomial of XXᵀ."""
        entries = [fmpq(entry.numerator, entry.denominator) for entry in self._design.entries or ()]
        design = fmpq_mat(*self._design.shape, entries)
        return (design * design.transpose()).charpoly()

    @cached_property
    def _spectrum(self) -> dict[str, Any]:
        if not (self._stated or self._is_numeric):
            raise InputError("X has symbols, so this needs spectrum=(least, greatest eigenvalue of XXᵀ)")
        if self._design.is_measured:
            least, greatest = (
                sp.Float(value**2) for value in spectral.spectrum(self._design.array_term).values[[-1, 0]]
            )
        else:
            least, greatest = self._stated or _extreme_roots(self._polynomial)
        return {r"\mu": least, "L": greatest}


def _from(start: Any) -> Theory:
    return _DESCENT.also("u_0 := 0" if start is None else "u_0 := c")


def _is_stable(design: Quantity, step: Any) -> Any:
    count, _ = design.shape
    rows = design.value if design.entries is None else sp.ImmutableMatrix(*design.shape, design.entries)
    return PositiveDefinite(2 * sp.Identity(count) - step * rows * rows.T)


def _as_spectrum(spectrum: Any) -> tuple[Any, Any]:
    if not isinstance(spectrum, tuple | list) or len(spectrum) != 2:
        raise InputError(f"spectrum must be a pair of eigenvalues, not {spectrum!r}")
    least, greatest = (positive(value, f"spectrum[{at}]").value for at, value in enumerate(spectrum))
    if is_seen(sp.Gt, least, greatest):
        raise InputError(f"spectrum has the least eigenvalue first, but {least} exceeds {greatest}")
    return least, greatest


def _is_spectrum(design: Quantity, least: Any, greatest: Any) -> bool:
    """False if that is left open. A pair that is seen not to be the extreme eigenvalues is refused."""
    if design.entries is None:
        return False
    rows, is_settled = sp.Matrix(*design.shape, design.entries), True
    for name, value, sign in (("least", least, 1), ("greatest", greatest, -1)):
        gap = (sign * (rows * rows.T - value * sp.eye(rows.rows))).expand()
        is_root, is_extreme = None, is_semidefinite(Quantity.read(gap, "XXᵀ"))
        if value.free_symbols <= rows.free_symbols:
            with suppress(Undecided):
                is_root = vanishes(gap.det(method="berkowitz"), list(rows))
        if is_root is False or is_extreme is False:
            raise InputError(f"spectrum has {value}, which is not the {name} eigenvalue of XXᵀ")
        is_settled = is_settled and bool(is_root and is_extreme)
    return is_settled


def _extreme_roots(polynomial: fmpq_poly) -> tuple[Any, Any]:
    """Of a polynomial with positive roots: exactly if square roots will do, or else rounded outwards."""
    factors = [factor for factor, _ in polynomial.factor()[1]]
    if all(factor.degree() <= 2 for factor in factors):
        coefficients = ([int(c) for c in reversed(factor.numer().coeffs())] for factor in factors)
        roots = [root for listed in coefficients for root in sp.roots(listed)]
        return min(roots), max(roots)
    simple = prod(factors)
    intervals = sorted(isolated_roots(simple, fmpq(0), None))
    least, greatest = (narrowed(simple, *intervals[at], _BITS) for at in (0, -1))
    return sp.Rational(fraction(least[0])), sp.Rational(fraction(greatest[1]))

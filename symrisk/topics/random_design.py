"""Double descent: the fit of least norm on a standard normal design, at finite sizes and in the limit."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy as sp

from symrisk.api import prove
from symrisk.bridge import Relation
from symrisk.bridge.mixed_problems import listed
from symrisk.caches import across_calls
from symrisk.deriving.shortest_form import Shortener
from symrisk.errors import IllFormed, InputError
from symrisk.kernel import Theorem, root_goal
from symrisk.language import ONE, ZERO, Term, build, substitute, transform
from symrisk.linear_algebra.quantities import Quantity, nonnegative
from symrisk.models import theory
from symrisk.prover.infinite_means import infinite_weight
from symrisk.topics.decomposition import BiasVariance
from symrisk.topics.open_conditions import at_least, conditions_from, counting
from symrisk.topics.topic_setting import Theory, Values, count, derived, is_seen, positive

# X and x hold the features that are fitted, Z and z those that are left out.
_MODEL = Theory(
    (
        r"X \in \mathbb{R}^{n \times p}",
        r"Z \in \mathbb{R}^{n \times q}",
        r"X_{ij} \overset{iid}{\sim} N(0, 1)",
        r"Z_{ij} \overset{iid}{\sim} N(0, 1)",
        r"\beta_{in} \in \mathbb{R}^p",
        r"\beta_{out} \in \mathbb{R}^q",
        r"x \sim N(0, I_p)",
        r"z \sim N(0, I_q)",
        r"\varepsilon \sim (0, \sigma^2 I_n)",
        r"\varepsilon_* \sim (0, \sigma^2)",
        r"X \perp Z \perp x \perp z \perp \varepsilon \perp \varepsilon_*",
        r"f := x^T X^+ (X\beta_{in} + Z\beta_{out} + \varepsilon)",
        r"g := x^T\beta_{in} + z^T\beta_{out}",
    )
)
# Each meaning of bias holds these fixed, beside the test point, while it takes the mean prediction.
_HELD = {"given design": ("X", "Z"), "mean predictor": ()}
_BELOW, _ABOVE = (r"p \le n - 2",), (r"p \ge n + 2",)
_JUST_BELOW, _JUST_ABOVE = (r"p < n", r"n \le p + 1"), (r"n < p", r"p \le n + 1")
_SQUARE = (r"p \le n", r"n \le p")

# The results depend on the coefficients and the noise through three squares only.
_SCALARS = Theory((r"n, p, a, b, s \in \mathbb{R}", "n > 0", "p > 0"))
_SQUARES = {r"\|\beta_{in}\|^2": "a", r"\|\beta_{out}\|^2": "b", r"\sigma^2": "s"}
_SOURCES = {"b": r"\beta_{out}", "s": r"\sigma"}  # what the fit takes for noise


class _Formula(NamedTuple):
    """Over the scalars. It is ∞ instead if one of the `sources` is positive."""

    finite: Term
    sources: tuple[str, ...]
    theorems: tuple[Theorem, ...]


def _prediction(bias: str, regime: tuple[str, ...]) -> theory.Prediction:
    if not isinstance(bias, str) or bias not in _HELD:
        raise InputError(f"bias is {' or '.join(map(repr, _HELD))}, not {bias!r}")
    stated = _MODEL.also(*regime)
    value, signal, target = map(stated.term, ("f", "g", r"g + \varepsilon_*"))
    # A square X has an inverse with no mean, so X is averaged last. The mean before that does not involve X.
    held = tuple(map(stated.term, ("x", "z", *(_HELD[bias] or ("X",) * (regime is _SQUARE)))))
    return theory.Prediction(stated.premises.hypotheses, (), value, signal, target, held)


def _over_scalars(term: Term) -> Term:
    letters = {_MODEL.term(square): _SCALARS.term(letter) for square, letter in _SQUARES.items()}
    sizes = {_MODEL.term(size): _SCALARS.term(size) for size in "np"}
    return substitute(transform(term, lambda part: letters.get(part, part)), sizes)


def _by_source(formula: Term, regime: tuple[str, ...]) -> Term:
    """The same formula, with each of the three squares times its own short factor."""
    premises, letters = _SCALARS.also(*regime).premises, list(map(_SCALARS.term, _SQUARES.values()))
    groups: dict[Term, list[Term]] = {}
    for letter in letters:
        alone = substitute(formula, {other: ONE if other is letter else ZERO for other in letters})
        groups.setdefault(theory.folded(premises, alone), []).append(letter)
    grouped = build.add(*(build.multiply(build.add(*group), factor) for factor, group in groups.items()))
    theory.certified(premises, build.equation(formula, grouped))
    return grouped


@across_calls
def _formula(prediction: theory.Prediction, moment: Term, regime: tuple[str, ...]) -> _Formula:
    weight = infinite_weight(Shortener(root_goal(prediction.problem(moment))).read(moment))
    names = {atom.data for atom in weight.symbols}
    sources = {name: term for name, text in _SOURCES.items() if (term := _MODEL.term(text)) in names}
    absent = {term: build.zeros(term.shape) for term in sources.values()}
    quiet = theory.Premises(tuple(substitute(h, absent) for h in prediction.hypotheses), ())
    finite, theorem = theory.closed_form(quiet, substitute(moment, absent))
    diverging = [_diverging(prediction, moment, term) for term in sources.values()]
    return _Formula(_by_source(_over_scalars(finite), regime), tuple(sources), (theorem, *diverging))


def _diverging(prediction: theory.Prediction, moment: Term, source: Term) -> Theorem:
    square = build.power(source if source.is_scalar else build.norm(source), 2)
    present = theory.Premises((*prediction.hypotheses, build.relation(square, ">", ZERO)), ())
    return theory.certified(present, build.equation(moment, build.INFINITY))


def _formulas(bias: str, regime: tuple[str, ...]) -> list[_Formula]:
    """The squared bias, the variance, the noise and the total, each derived by itself."""
    prediction = _prediction(bias, regime)
    return [_formula(prediction, moment, regime) for moment in (*prediction.parts, prediction.risk)]


class Trend(NamedTuple):
    """Each is one of the proved directions, "depends on the values" if all are refuted, or "undecided"."""

    squared_bias: str
    variance: str


_DIRECTIONS = {"<": "falls", ">": "rises", "=": "stays", "<=": "never rises", ">=": "never falls"}


class GaussianDesign:
    """n responses, fitted on p standard normal features. The test point is drawn like a row of the design.

    `signal` is ‖β‖² over the fitted features, and `omitted` is ‖β‖² over any that are left out.
    """

    def __init__(self, n: Any, p: Any, signal: Any, noise_variance: Any, *, omitted: Any = 0) -> None:
        self._values = {"n": count(n, "n"), "p": count(p, "p"), **_squares(signal, omitted, noise_variance)}
        self.n, self.p, self.signal, self.omitted, self.noise_variance = (
            quantity.value for quantity in self._values.values()
        )
        self._sizes = [*counting(self.n), *counting(self.p)]
        self._signs = _not_negative(self.signal, self.omitted, self.noise_variance)

    @classmethod
    def subset(cls, n: Any, p: Any, D: Any, signal: Any, noise_variance: Any) -> GaussianDesign:
        """p of D features, over which the whole `signal` is spread evenly."""
        fitted, every = count(p, "p").value, count(D, "D").value
        if is_seen(sp.Gt, fitted, every):
            raise InputError(f"p = {fitted} features cannot be chosen from D = {every}")
        whole = nonnegative(signal, "signal").value
        design = cls(n, p, whole * fitted / every, noise_variance, omitted=whole * (1 - fitted / every))
        design._sizes += [*counting(every), at_least(every, fitted)]
        design._signs = _not_negative(whole, design.noise_variance)
        return design

    def __repr__(self) -> str:
        shown = ("n", "p", "signal", "noise_variance", "omitted")
        return f"GaussianDesign({', '.join(f'{name}={getattr(self, name)}' for name in shown)})"

    def risk(self, bias: str = "given design") -> BiasVariance:
        """The bias is taken for a "given design" and then averaged, or is that of the "mean predictor".

        A value is a Piecewise while the symbols leave open which side of p = n they are on.
        """
        gap = self.p - self.n
        cases = [
            (_BELOW, gap <= -2),
            (_ABOVE, gap >= 2),
            (_JUST_BELOW, gap < 0),
            (_JUST_ABOVE, gap > 0),
            (_SQUARE, sp.true),
        ]
        value, branches, theorems = _SCALARS.at(self._values), [], []
        for regime, condition in cases:
            if condition is not sp.false:
                formulas = _formulas(bias, regime)
                parts = [self._value(value, formula) for formula in formulas]
                branches.append([(part, condition) for part in parts])
                theorems += [theorem for formula in formulas for theorem in formula.theorems]
            if condition is sp.true:
                break
        return _piecewise(branches, theorems, [*self._sizes, *self._signs])

    def _sources(self, formula: _Formula) -> Any:
        return sp.Add(*(self._values[name].value for name in formula.sources))

    def _value(self, value: Values, formula: _Formula) -> Any:
        return sp.Piecewise((sp.oo, self._sources(formula) > 0), (value.as_written(formula.finite), True))

    def trend(self, bias: str = "given design", given: Any = ()) -> Trend:
        """What one more feature does, at every p ≥ n + 2 that the givens allow. It needs a symbol for p."""
        if not self.p.is_Symbol:
            raise InputError(f"a trend in p needs a symbol for p, not {self.p}")
        value, following = _SCALARS.at(self._values), {self.p: self.p + 1}
        sizes = [self.n - 1, self.p - self.n - 2]
        squares = [self.signal, self.omitted, self.noise_variance]
        bounds = [*sizes, *squares, *(square.xreplace(following) for square in squares)]
        givens = [*(Relation(bound, ">=", 0) for bound in bounds if bound.free_symbols), *listed(given)]
        parts = (value.as_written(formula.finite) for formula in _formulas(bias, _ABOVE)[:2])
        return Trend(*(_direction(part, part.xreplace(following), givens) for part in parts))

    @staticmethod
    def limit(
        gamma: Any, signal: Any, noise_variance: Any, *, omitted: Any = 0, bias: str = "given design"
    ) -> BiasVariance:
        """The risk as n and p grow with p/n = `gamma`, which is not 1."""
        ratio = positive(gamma, "gamma")
        if ratio.value == 1:
            raise InputError("gamma = 1 is the peak, where the limit depends on how p - n grows")
        squares = _squares(signal, omitted, noise_variance)
        value = _SCALARS.at({r"\gamma": ratio, **squares})
        branches, theorems = [], []
        for regime, side, condition in ((_BELOW, "<", ratio.value < 1), (_ABOVE, ">", ratio.value > 1)):
            if condition is not sp.false:
                formulas = _formulas(bias, regime)
                branches.append([(value.as_written(_limit(f.finite, side)), condition) for f in formulas])
                theorems += [theorem for formula in formulas for theorem in formula.theorems]
        signs = _not_negative(*(square.value for square in squares.values()))
        return _piecewise(branches, theorems, [ratio.value > 0, sp.Ne(ratio.value, 1), *signs])


def _not_negative(*values: Any) -> list[Any]:
    return [at_least(value, 0) for value in values]


def _squares(signal: Any, omitted: Any, noise_variance: Any) -> dict[str, Quantity]:
    return {
        "a": nonnegative(signal, "signal"),
        "b": nonnegative(omitted, "omitted"),
        "s": nonnegative(noise_variance, "noise_variance"),
    }


def _piecewise(
    branches: list[list[tuple[Any, Any]]], theorems: list[Theorem], needed: list[Any]
) -> BiasVariance:
    parts = (sp.Piecewise(*pieces) for pieces in zip(*branches, strict=True))
    return BiasVariance(*parts, theorems=tuple(theorems), assumed=conditions_from(*needed))


def _limit(formula: Term, side: str) -> Term:
    stated = _SCALARS.also(r"\gamma > 0", rf"\gamma {side} 1")
    along = substitute(formula, {stated.term("p"): stated.term(r"\gamma n")})
    return derived(stated.premises, build.limit(stated.term("n"), along, build.INFINITY))


def _direction(before: Any, after: Any, givens: list[Any]) -> str:
    statuses = set()
    for sign, word in _DIRECTIONS.items():
        verdict = prove(Relation(after, sign, before), givens)
        if verdict:
            return word
        if verdict.status == "ill-formed":
            raise IllFormed(f"no p is past the peak: {verdict.reason}")
        statuses.add(verdict.status)
    return "depends on the values" if statuses == {"refuted"} else "undecided"

"""The table of rules that infer a fact from others, and the steps that record them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from symrisk.kernel import equations, events, function_facts, order, real_arithmetic, spectra
from symrisk.kernel.context import Context, Fact, Facts, Is, require
from symrisk.kernel.normal_form.poly import Poly
from symrisk.kernel.normal_form.sums import settle


@dataclass(frozen=True)
class Inference:
    """`conclude(context, premises, *parameters)`. Further premises may show that inverses exist."""

    conclude: Callable[..., Fact]
    theorem: str | None


# Each rule, with the classical result that it takes as known.
_THEOREMS: dict[Callable[..., Fact], str | None] = {
    equations.given: None,
    equations.rewrite: None,
    equations.difference: None,
    equations.multiply: None,
    equations.add: None,
    equations.transpose: None,
    equations.trace: None,
    equations.sum_up: None,
    equations.expect: None,
    equations.iterated_mean: "the tower rule",
    equations.instantiate: None,
    equations.inverse_law: None,
    equations.inverse_exists: None,
    equations.one_sided_inverse: "a one-sided inverse of a square matrix is two-sided",
    equations.penrose: "the Penrose conditions",
    equations.gram_zero: None,
    equations.symmetric: None,
    equations.rank_is_trace: "the rank of a matrix is the trace of the projection onto its columns",
    equations.partition: None,
    equations.order_is_skew: None,
    equations.absolute: None,
    equations.power_of_positive: None,
    equations.power_of_sign: None,
    equations.power_step: None,
    equations.intertwine: None,
    equations.root: "a positive semidefinite matrix has a unique such square root",
    equations.determinant_of_product: "det(AB) = det(A) det(B)",
    equations.determinant_of_update: "Sylvester's determinant identity",
    equations.rank_of_invertible: None,
    equations.determinant_of_equal: None,
    equations.null_vector: None,
    order.unit_matrix: None,
    order.congruence: None,
    order.injective_congruence: None,
    order.definite_form: None,
    order.nonzero_by_norm: None,
    order.scale: None,
    order.trace_of_product: "the trace of a product of two positive semidefinite matrices is not negative",
    order.cauchy_schwarz: "the Cauchy–Schwarz inequality",
    order.definite: None,
    order.definite_inverse: None,
    order.sign_of_determinant: None,
    order.nonsingular: None,
    order.full_rank: "a matrix of full column rank has a positive definite Gram matrix",
    order.rank_bound: "rank is subadditive, and at most any size that a product passes through",
    order.below_trace: "no eigenvalue of a positive semidefinite matrix exceeds its trace",
    order.log_determinant_tangent: "log det is concave",
    order.term_below_sum: None,
    order.by_squares: None,
    function_facts.function_fact: "the identities and bounds in the table of functions",
    events.hoeffding: "Hoeffding's lemma",
    real_arithmetic.arithmetic: None,
    spectra.by_eigenvalues: "the spectral theorem",
}
RULES = {rule.__name__: Inference(rule, theorem) for rule, theorem in _THEOREMS.items()}


@dataclass(frozen=True, eq=False)
class Step:
    """One line of a certificate. It is plain data: only `check` gives it any standing."""

    rule: str
    premises: tuple[Step, ...]
    parameters: tuple[Any, ...]
    fact: Fact

    @property
    def poly(self) -> Poly:
        return self.fact.poly


def inference(name: str) -> Inference:
    require(name in RULES, f"there is no rule {name!r}")
    return RULES[name]


def conclude(context: Context, name: str, premises: Facts, parameters: tuple[object, ...]) -> Fact:
    for parameter in parameters:
        if isinstance(parameter, Poly):
            require(not context.missing(parameter, premises), "an inverse is not known to exist")
            require(all(map(context.has_values, parameter.indices)), "a range may be empty")
    fact = inference(name).conclude(context, premises, *parameters)
    kind = Is.NONZERO if fact.poly.is_scalar and fact.kind is Is.INVERTIBLE else fact.kind
    return Fact(kind, settle(fact.poly))


def infer(context: Context, name: str, premises: Iterable[Step] = (), *parameters: object) -> Step:
    steps = tuple(premises)
    return Step(name, steps, parameters, conclude(context, name, [step.fact for step in steps], parameters))

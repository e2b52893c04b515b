"""The table of rules that split a goal into others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from symrisk.kernel import (
    computation,
    conditioning,
    densities,
    density_rules,
    events,
    information,
    integrals,
    isolation,
    law_relations,
    limits,
    local_equality,
    logic,
    optima,
    probability,
)
from symrisk.kernel.context import require
from symrisk.kernel.sequent import Goal


@dataclass(frozen=True)
class Splitting:
    """The results of `subgoals(goal, *parameters)` together imply the goal."""

    subgoals: Callable[..., list[Goal]]
    theorem: str | None


_TRANSFORMS = "a law is fixed by its generating function near 0"
# Each rule, with the classical result that it takes as known.
_THEOREMS: dict[Callable[..., list[Goal]], str | None] = {
    logic.assumption: None,
    logic.absurd: None,
    logic.each: None,
    logic.arbitrary: None,
    logic.lemma: None,
    logic.cases: None,
    logic.induction: "induction",
    logic.replace: None,
    logic.logarithms: None,
    logic.positive_factors: None,
    logic.square_root: "a positive semidefinite matrix has a unique such square root",
    probability.law: "an affine function of independent normal variables is normal",
    probability.finite_law: "a law on k values is fixed by its first k - 1 moments",
    law_relations.same_law: None,
    law_relations.generalise: None,
    law_relations.apart: "functions of independent variables are independent",
    law_relations.generating_function: _TRANSFORMS,
    law_relations.power_means: _TRANSFORMS,
    law_relations.quadratic_form: "Cochran's theorem",
    law_relations.orthogonal: "uncorrelated jointly normal vectors are independent",
    law_relations.least_of_two: "the probabilities and moments of a named law",
    density_rules.bayes: "Bayes' rule for densities",
    density_rules.change_of_variables: "the change of variables in a density",
    density_rules.extreme_of_sample: "the density of the largest of independent copies",
    conditioning.residual: "uncorrelated jointly normal vectors are independent",
    conditioning.hold_fixed: None,
    probability.uncorrelated: "uncorrelated jointly normal vectors are independent",
    probability.divergence: (
        "the mean of an inverse Wishart matrix is infinite when the sizes differ by at most 1"
    ),
    probability.under_the_mean: "a mean keeps an order that holds almost surely",
    probability.pointwise: None,
    events.independent_events: None,
    events.given_values: None,
    events.any_member: None,
    information.shannon: "Shannon's inequalities",
    computation.computation: None,
    limits.toward_infinity: None,
    limits.series: None,
    limits.continuity: "sums, products, inverses and the elementary functions are continuous",
    limits.vanishing: "geometric decay outruns every power, and every power outruns the logarithm",
    limits.steps_of_powers: "the spectral theorem",
    limits.taylor: "Taylor's theorem",
    limits.diverging: None,
    integrals.linearity: None,
    integrals.in_two: None,
    integrals.backwards: None,
    integrals.reindex: None,
    integrals.substitution: "integration by substitution",
    integrals.antiderivative: "the fundamental theorem of calculus",
    integrals.improper: "the fundamental theorem of calculus",
    integrals.known_integral: "the gamma, beta and normal integrals, and their derivatives by a parameter",
    integrals.known_series: "the table of standard series",
    integrals.normal_integral: "the normal integral in several dimensions",
    local_equality.equal_nearby: None,
    densities.by_density: "a mean is an integral or a sum under the density of the law",
    densities.covariance_by_means: None,
    densities.never_at: None,
    densities.tonelli: "Tonelli's theorem",
    optima.best_point: None,
    optima.best_as_it_stands: None,
    optima.best_among: None,
    optima.approached: None,
    optima.mean_value: "the mean value theorem",
    isolation.best_root: "Descartes' rule of signs, and that an inner optimum is stationary",
}
SPLITTINGS = {rule.__name__: Splitting(rule, theorem) for rule, theorem in _THEOREMS.items()}


def splitting(name: str) -> Splitting:
    require(name in SPLITTINGS, f"there is no rule {name!r}")
    return SPLITTINGS[name]


def subgoals(goal: Goal, name: str, *parameters: object) -> list[Goal]:
    return splitting(name).subgoals(goal, *parameters)

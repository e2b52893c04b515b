"""Sums of weighted logarithms, such as entropies and divergences, bounded one summand at a time.

A tangent gives w log(w/m) ≥ w - m, with equality only where w = m. Summed, that is Gibbs' inequality.
A closer bound leaves a square over, and a tangent to that square leads to a sum of absolute values.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from symrisk.kernel import FALSE, Goal, Is, Leaf, Proof, Split, Step, negation, subgoals
from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.assumptions import is_random, upward
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.indicators import ISZERO
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, of_scalars, total, unit
from symrisk.kernel.normal_form.rational_functions import cancel, factorise, reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp, log_abs
from symrisk.kernel.normal_form.substitution import map_nested, nested_atoms
from symrisk.kernel.normal_form.sums import IndexRole, settle, sum_over
from symrisk.language import Op, Term, subterms
from symrisk.prover.completion import FAILURES
from symrisk.prover.contradiction import prove_absurd
from symrisk.prover.function_facts import facts_at
from symrisk.prover.goal_search import Prover
from symrisk.prover.identities import prepare, prove_zero
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import atom_facts
from symrisk.prover.tangents import without_abs

_ORDERS = ("<", "<=", ">", ">=", "!=")


def as_if_nonzero(poly: Poly) -> Poly:
    """Without the indicators that make 0 log 0 equal to 0. It serves to guess."""
    return cancel(map_nested(poly, lambda atom: constant(0) if atom.data == ISZERO else None))


def _summands(known: Knowledge, poly: Poly) -> dict[Atom, Poly]:
    """For each index, the summand of all the sums over it that the poly is linear in."""
    found: dict[Atom, Poly] = {}
    for (scalars, _), number in poly.terms.items():
        sums = [(atom, power) for atom, power in scalars if _has_logarithm(atom)]
        if len(sums) == 1 and sums[0][1] == 1 and len(sums[0][0].data) == 1:
            body, (index,) = known.opened(sums[0][0])
            part = of_scalars(item for item in scalars if item not in sums) * body * number
            found[index] = part + found.get(index, 0)
    return found


def _has_logarithm(atom: Atom) -> bool:
    return atom.kind is Kind.SUM and any(inner.kind is Kind.LOG for inner in atom.args[0].atoms())


def _weights_and_logs(summand: Poly, index: Atom) -> list[tuple[Poly, Poly]]:
    """The summand as weights times sums of logarithms. Weights are split if that makes fewer groups."""
    by_log: dict[Atom, Poly] = {}
    for (scalars, _), number in summand.terms.items():
        logs = [item for item in scalars if item[0].kind is Kind.LOG and index in item[0].symbols]
        if len(logs) == 1 and logs[0][1] == 1:
            part = of_scalars(item for item in scalars if item not in logs) * number
            by_log[logs[0][0]] = part + by_log.get(logs[0][0], 0)
    whole = [(weight, of(atom)) for atom, weight in by_log.items()]
    split = [(part, logarithm) for weight, logarithm in whole for part in _parts(weight, index)]
    return min(list(_grouped(whole)), list(_grouped(split)), key=len)


def _parts(weight: Poly, index: Atom) -> list[Poly]:
    """tp + (1 - t)q as tp and (1 - t)q."""
    parts: dict[object, Poly] = {}
    for term in weight.summands():
        ((scalars, _),) = term.terms
        key = tuple(item for item in scalars if index in item[0].symbols)
        parts[key] = term + parts.get(key, 0)
    return list(parts.values())


def _grouped(pairs: list[tuple[Poly, Poly]]) -> Iterator[tuple[Poly, Poly]]:
    groups: dict[Poly, Poly] = {}
    for weight, logarithm in pairs:
        scale = Fraction(weight.terms[min(weight.terms)])
        key = weight * (1 / scale)
        groups[key] = logarithm * scale + groups.get(key, 0)
    for weight, logs in groups.items():
        least = min((abs(Fraction(number)) for number in logs.terms.values()), default=Fraction(0))
        if least:
            yield weight * least, logs * (1 / least)


def _linear_part(poly: Poly, weight: Poly, index: Atom) -> Poly | None:
    """The z_k of Σ w_k z_k, which the normal form holds as wᵀz, apart from the sum of the logarithms."""
    entries = [atom for atom in weight.atoms() if index in atom.symbols]
    if len(weight.terms) != 1 or len(entries) != 1 or entries[0].kind is not Kind.TRACE:
        return None
    column, *_ = sorted((letter.upright for letter in entries[0].data), key=lambda a: a.kind is Kind.UNIT)
    if column.kind is not Kind.VARIABLE or not column.is_column:
        return None
    rest = total(term for term in poly.summands() if not any(map(_has_logarithm, term.atoms())))
    slope = settle(unit(of(index), column.shape.rows).T * derivative(rest, column))
    return None if column in slope.symbols else cancel(slope * of(entries[0]) * reciprocal(weight))


@dataclass(frozen=True)
class _Tangent:
    """weight · exponent ≤ mass - weight at every index, where the mass is the weight times exp(exponent)."""

    index: Atom
    weight: Poly
    exponent: Poly
    mass: Poly
    is_at_one: bool

    @property
    def gap(self) -> Poly:
        return self.mass - self.weight - self.weight * self.exponent


class _Bounds:
    """From below, on the sums in some polys."""

    def __init__(self, known: Knowledge, polys: list[Poly]) -> None:
        self.known = known
        self.summands = [(*pair, poly) for poly in polys for pair in _summands(known, poly).items()]

    def summed(self, poly: Poly, index: Atom) -> Poly:
        return self.known.normal(sum_over(poly, [index]))

    def _vouch(self, *polys: Poly) -> None:
        """Show that what the polys divide by, or take the logarithm of, is not 0."""
        for step in atom_facts(self.known, *polys):
            self.known.learn(step)
        for atom in nested_atoms(*polys):
            if atom.kind is Kind.LOG and not any(
                index.data.role is IndexRole.BOUND for index in atom.indices
            ):
                self.known.is_nonzero(atom.args[0])

    def tangents(self) -> Iterator[_Tangent]:
        """At the point where the masses have the same sum as the weights, and then at 1."""
        for index, summand, whole in self.summands:
            for weight, logs in _weights_and_logs(summand, index):
                if not self.known.by_arithmetic(Is.NONNEGATIVE, weight):
                    weight, logs = -weight, -logs
                with suppress(*FAILURES):
                    yield from self._tangents(index, weight, -logs)
                    if linear := _linear_part(whole, weight, index):
                        yield from self._tangents(index, weight, -logs - linear)

    def _tangents(self, index: Atom, weight: Poly, exponent: Poly) -> Iterator[_Tangent]:
        self._vouch(exponent)
        mass = without_abs(self.known, weight * exp(as_if_nonzero(exponent)))
        level = cancel(self.summed(mass, index) * reciprocal(self.summed(weight, index)))
        self._vouch(level)
        if all(self.known.is_nonzero(factor) for factor, _ in factorise(level)[1]):
            yield _Tangent(
                index, weight, exponent - log_abs(level), cancel(mass * reciprocal(level)), level.number == 1
            )
        if level.number != 1:
            yield _Tangent(index, weight, exponent, mass, is_at_one=True)

    def at_each_index(self, tangent: _Tangent) -> Step | None:
        return self.known.by_arithmetic(Is.NONNEGATIVE, tangent.gap, (), [tangent.exponent])

    def total(self, step: Step, index: Atom) -> Step:
        return self.known.rewritten(self.known.infer("sum_up", [step], index))

    def signs_of_summands(self) -> Iterator[Step]:
        """Where no entry is negative none exceeds their sum, so p log p ≤ 0 on the simplex."""
        for index, summand, _ in self.summands:
            logs = [of(atom) for atom in dict.fromkeys(summand.atoms()) if atom.kind is Kind.LOG]
            entries = [a for a in nested_atoms(summand) if a.kind is Kind.TRACE and index in a.symbols]
            signs = (self.known.by_arithmetic(Is.NONNEGATIVE, of(entry)) for entry in entries)
            bounds = [self.known.infer("term_below_sum", [sign], index) for sign in signs if sign]
            self._vouch(summand)
            if step := self.known.by_arithmetic(Is.NONNEGATIVE, summand, bounds, logs):
                yield self.total(step, index)

    def against_distances(self, tangent: _Tangent, goal: Poly) -> Iterator[Step]:
        """The gap is at least d²/s for some s, and so at least 2c|d| - c²s. The best c is Σ|d| / Σs."""
        index, ratio = tangent.index, without_abs(self.known, exp(-tangent.exponent))
        for atom in (a for a in nested_atoms(goal) if a.kind is Kind.SUM and len(a.data) == 1):
            distance, indices = self.known.opened(atom)
            if indices != [index] or distance.atom is None or distance.atom.kind is not Kind.ABS:
                continue
            for position, bound in enumerate(calls.facts("log")):
                below = calls.formula(upward(bound)[2], {calls.U: ratio})
                square = as_if_nonzero(tangent.mass - tangent.weight + tangent.weight * below)
                spread = cancel(distance**2 * reciprocal(square))
                slope = of(atom) * reciprocal(self.summed(spread, index))
                rest = tangent.gap - slope * distance * 2 + slope**2 * spread
                closer = list(facts_at(self.known, "log", position, ratio, ratio))
                if step := self.known.by_arithmetic(Is.NONNEGATIVE, rest, closer):
                    yield self.total(step, index)

    def facts(self, goal: Poly) -> Iterator[list[Step]]:
        """In batches, the cheapest first."""
        shown = {tangent: step for tangent in self.tangents() if (step := self.at_each_index(tangent))}
        yield [self.total(step, tangent.index) for tangent, step in shown.items()]
        if len(plain := [step for tangent, step in shown.items() if tangent.is_at_one]) > 1:
            with suppress(*FAILURES):  # the masses may have a known sum only together
                yield [self.total(self.known.infer("add", plain), self.summands[0][0])]
        yield list(self.signs_of_summands())
        for tangent in shown:
            yield list(self.against_distances(tangent, goal))

    def equalities(self) -> Iterator[Step]:
        """If the hypotheses leave no room for the sum of the gaps, each weight equals its mass."""
        for tangent in self.tangents():
            step = self.at_each_index(tangent)
            if step and self.known.by_arithmetic(Is.NONNEGATIVE, -self.total(step, tangent.index).poly):
                below = self.known.infer("term_below_sum", [step], tangent.index)
                difference = tangent.mass - tangent.weight
                if equal := self.known.by_arithmetic(Is.ZERO, difference, [below], [tangent.exponent]):
                    yield equal


def _has_sum_of_logs(term: Term) -> bool:
    sums = [part for part in subterms(term) if part.op is Op.SUM]
    logs = [part for part in subterms(term) if part.data == "log"]
    is_in_sum = not set(logs).isdisjoint(subterms(*sums))
    return not is_random(term) and (is_in_sum or any(part.op is Op.PRODUCT for part in subterms(*logs)))


def _by_bounds(goal: Goal) -> Leaf | None:
    context = goal.context()
    claim, known = context.fact(goal.claim), Knowledge(context, goal.claim)
    prepare(known, claim.poly, determinants=False)
    normal, bridge = known.simplified(claim.poly)
    facts: list[Step] = []
    radicands = [atom.args[0] * side for atom in normal.atoms() if atom.kind is Kind.ABS for side in (1, -1)]
    bounds = _Bounds(known, [normal, *dict.fromkeys(radicands)])
    for more in bounds.facts(normal):
        facts += more
        if more and (step := known.by_arithmetic(claim.kind, normal, facts)):
            return Leaf(known.infer("add", [step, bridge]), False)
    return None


def _by_equality(goal: Goal) -> Leaf | None:
    context = goal.context()
    claim, known = context.fact(goal.claim), Knowledge(context, goal.claim)
    prepare(known, claim.poly, determinants=False)
    facts = [step.fact for step in known.scalar_facts()]
    from_above = [*(-fact.poly for fact in facts), *(fact.poly for fact in facts if fact.kind is Is.ZERO)]
    for equal in _Bounds(known, from_above).equalities():
        known.learn(equal)
        if step := prove_absurd(known) if goal.claim is FALSE else prove_zero(known, claim.poly, 1):
            return Leaf(step, False)
    return None


def by_weighted_logs(_: Prover, goal: Goal) -> Iterator[Proof | None]:
    claim = goal.claim
    if claim.op is not Op.RELATION or claim.data not in _ORDERS or not _has_sum_of_logs(claim):
        return
    if not any(map(_has_logarithm, nested_atoms(goal.context().fact(claim).poly))):
        return
    if claim.data != "!=":
        yield _by_bounds(goal)
    if claim.data in ("<", ">", "!=") and negation(claim) not in goal.hypotheses:
        *needed, _held, denied = subgoals(goal, "cases", claim)
        if not needed and (conflict := _by_equality(denied.asking(FALSE))):
            yield Split("cases", (claim,), (Split("assumption", (), ()), Split("absurd", (), (conflict,))))


def by_vanishing_divergence(_: Prover, goal: Goal) -> Iterator[Proof | None]:
    """KL(p ‖ q) = 0 makes p = q."""
    if (
        goal.claim.op is Op.RELATION
        and goal.claim.data == "="
        and any(map(_has_sum_of_logs, goal.hypotheses))
    ):
        yield _by_equality(goal)

"""Convexity: where to lay a tangent under exp, and under a function inside a sum or a mean."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import directional
from symrisk.kernel.normal_form.poly import Atom, Poly, evident_sign, of, of_scalars, total, variable
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal, together
from symrisk.kernel.normal_form.scalar_functions import abs_power, exp, log_abs
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms, substitute
from symrisk.kernel.normal_form.sums import sum_over
from symrisk.language import SCALAR
from symrisk.language.auxiliary import auxiliary
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.nested_atoms import with_atom

_POINT = variable(auxiliary("point"), SCALAR)


def weighted_logs(poly: Poly) -> dict[Poly, Poly]:
    """The logarithms in a poly, gathered by weight: p log p - p log q is p times (log p - log q)."""
    weights: dict[Atom, list[Poly]] = {}
    for (scalars, _), number in poly.terms.items():
        logs = [atom for atom, power in scalars if atom.kind is Kind.LOG and power == 1]
        if len(logs) == 1:
            weights.setdefault(logs[0], []).append(of_scalars(i for i in scalars if i[0] != logs[0]) * number)
    groups: dict[Poly, Poly] = {}
    for atom, parts in weights.items():
        weight = total(parts)
        scale = Fraction(weight.terms[min(weight.terms)])
        key = weight * (1 / scale)
        groups[key] = of(atom) * scale + groups.get(key, 0)
    least = {key: min(abs(Fraction(n)) for n in logs.terms.values()) for key, logs in groups.items()}
    return {key * least[key]: logs * (1 / least[key]) for key, logs in groups.items()}


def exponent_hints(goal: Poly, related: list[Poly]) -> Iterator[list[Poly]]:
    """Arguments u at which the shape of exp(u) may decide the goal."""
    free = frozenset().union(*(poly.symbols for poly in related))
    atoms = [a for a in nested_atoms(*related) if a.kind in (Kind.EXP, Kind.LOG) and a.symbols <= free]
    plain = [of(atom) if atom.kind is Kind.LOG else atom.args[0] for atom in atoms]
    if not plain:
        return
    yield plain
    singles = []
    for poly in related:
        with suppress(*FAILURES):
            terms = list(together(poly)[0].summands())
            if len(terms) == 2 and all(evident_sign(term**2) for term in terms):
                singles.append(log_abs(terms[0]) - log_abs(terms[1]))
        singles += [poly] if weighted_logs(poly) else []
        singles += [logs * scale for logs in weighted_logs(poly).values() for scale in (1, -1, 2, -2)]
    for exponent in dict.fromkeys(filter(None, singles)):
        yield [exponent]
        yield [exponent, *plain]
    groups = list(weighted_logs(goal).values())
    constants = [logs for logs in groups if not logs.symbols]
    for shift in (UNIT * 0, *constants, *(-logs for logs in constants)) if len(groups) > 1 else ():
        yield [(logs + shift) * sign for logs in groups if logs.symbols for sign in (1, -1)]
    yield [*plain, *(-exponent for exponent in plain)]


@dataclass(frozen=True)
class _Average:
    """A sum over one index, or a mean."""

    known: Knowledge
    index: Atom | None
    given: frozenset[Atom] = frozenset()

    def varies(self, atom: Atom) -> bool:
        return self.index in atom.symbols if self.index else not atom.randoms <= self.given

    def of(self, body: Poly) -> Poly:
        return (
            sum_over(body, [self.index])
            if self.index
            else self.known.context.read.randomness.expect(body, self.given)
        )

    def mean(self, weight: Poly, value: Poly) -> Poly:
        mass = self.known.normal(self.of(weight))
        self.known.is_nonzero(mass)
        return cancel(self.known.normal(self.of(weight * value)) * reciprocal(mass))

    def of_step(self, step: Step) -> Step:
        if self.index:
            return self.known.infer("sum_up", [step], self.index)
        return self.known.infer("expect", [step], self.given)


Pointwise = tuple[Poly, list[Poly]]  # what may have a sign at every point, and exponents that help to show it


def _bodies(known: Knowledge, goal: Poly) -> dict[_Average, list[Poly]]:
    """For each average: the body of each atom, and of all of those together that the goal is linear in."""
    found: dict[Atom, tuple[_Average, Poly]] = {}
    for atom in nested_atoms(goal):
        if of(atom).is_scalar and not atom.indices:
            if atom.kind is Kind.SUM and len(atom.data) == 1:
                body, (index,) = known.opened(atom)
                found[atom] = _Average(known, index), body
            elif atom.kind is Kind.MOMENT:
                found[atom] = _Average(known, None, atom.randoms), atom.args[0]
    bodies: dict[_Average, list[Poly]] = {}
    for average in dict.fromkeys(average for average, _ in found.values()):
        own = {atom: body for atom, (other, body) in found.items() if other == average}
        linear = [
            term for term in goal.summands() if sum(k for a, k in next(iter(term.terms))[0] if a in own) == 1
        ]
        whole = map_atoms(total(linear), own.get)
        bodies[average] = [body for body in dict.fromkeys((whole, *own.values())) if body]
    return bodies


def averaged_facts(known: Knowledge, goal: Poly, vouch: Callable[[Poly], None]) -> list[Step]:
    """Inequalities that hold at every index or outcome, summed or averaged. `vouch` learns signs of means."""
    steps: list[Step] = []
    for average, bodies in _bodies(known, goal).items():
        with suppress(*FAILURES):
            steps += [step for body in bodies for step in _squares_below_square(average, body)]
        guesses: list[Pointwise] = [(bodies[0], [])]
        for source in (_of_logs, _of_curves, _of_kinks):
            for body in bodies:
                with suppress(*FAILURES):
                    guesses.extend(source(average, body))
        facts = [s.poly for s in known.scalar_facts(bodies[0]) if s.fact.says(Is.NONNEGATIVE)]
        facts = [poly for poly in facts if any(map(average.varies, poly.atoms()))]
        facts += [
            of(atom) for atom in nested_atoms(*facts) if atom.sign and average.varies(atom) and not atom.args
        ]
        guesses += [(one * other, []) for one, other in combinations(facts, 2)]
        for poly, exponents in guesses:
            with suppress(*FAILURES):
                vouch(total([poly, *exponents]))
                plain = without_abs(known, poly)
                for side in (plain, -plain):
                    if step := known.by_arithmetic(Is.NONNEGATIVE, side, (), exponents):
                        steps.append(known.rewritten(average.of_step(step)))
                        break
    return steps


def without_abs(known: Knowledge, poly: Poly) -> Poly:
    def image(atom: Atom) -> Poly | None:
        is_plain = atom.kind is Kind.ABS and known.by_arithmetic(Is.NONNEGATIVE, atom.args[0])
        return atom.args[0] if is_plain else None

    return cancel(map_atoms(poly, image))


def _of_logs(average: _Average, body: Poly) -> Iterator[Pointwise]:
    """w (exp(u) - 1 - u), with u a weighted logarithm, bare or shifted so that exp(u) has mean 1."""
    for weight, logs in weighted_logs(body).items():
        for exponent in (logs, -logs):
            level = average.mean(weight, without_abs(average.known, exp(exponent)))
            for shifted in dict.fromkeys((exponent, exponent - log_abs(level))):
                yield weight * (exp(shifted) - 1 - shifted), [shifted]


def _of_curves(average: _Average, body: Poly) -> Iterator[Pointwise]:
    """w (g(v) - its tangent at the weighted mean of v), for each entry v that a monomial is not linear in."""
    entries = [a for a in nested_atoms(body) if a.kind in (Kind.TRACE, Kind.VARIABLE) and of(a).is_scalar]
    for entry in filter(average.varies, entries) if len(body.terms) == 1 else ():
        monomials = with_atom(body, entry, of(_POINT)).terms
        if len(monomials) != 1:
            continue
        ((scalars, _),) = monomials
        weight = of_scalars(item for item in scalars if _POINT not in item[0].symbols)
        curve = of_scalars(item for item in scalars if _POINT in item[0].symbols)
        if curve != of(_POINT) and not any(map(average.varies, curve.atoms())):
            here, there = {_POINT: of(entry)}, {_POINT: average.mean(weight, of(entry))}
            slope = substitute(directional(curve, _POINT, UNIT), there)
            gap = substitute(curve, here) - substitute(curve, there) - slope * (here[_POINT] - there[_POINT])
            inner = [
                a.args[0] if a.kind is Kind.EXP else of(a)
                for a in curve.atoms()
                if a.kind in (Kind.EXP, Kind.LOG)
            ]
            powers = dict(scalars)
            scale = next((powers[a] for a in curve.atoms() if a.kind is Kind.EXP), 1)
            yield weight * gap, [(substitute(u, here) - substitute(u, there)) * scale for u in inner]


def _of_kinks(_: _Average, body: Poly) -> Iterator[Pointwise]:
    for atom in dict.fromkeys(body.atoms()):
        if atom.kind is Kind.ABS and len(body.terms) == 1:
            bare = with_atom(body, atom, atom.args[0])
            yield from ((body - bare, []), (body + bare, []))
            if len(atom.args[0].terms) > 1:
                yield with_atom(body, atom, total(map(abs_power, atom.args[0].summands()))) - body, []


def _squares_below_square(average: _Average, body: Poly) -> list[Step]:
    """Σ|u|² ≤ (Σ|u|)², since no term exceeds the sum."""
    if average.index is None or body.atom is None or body.atom.kind is not Kind.ABS:
        return []
    known = average.known
    sign = known.infer("arithmetic", (), Is.NONNEGATIVE, body)
    below = known.infer("term_below_sum", [sign], average.index)
    return [known.rewritten(average.of_step(known.infer("scale", [sign, below])))]

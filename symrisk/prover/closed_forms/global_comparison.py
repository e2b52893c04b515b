"""Showing that no rival point does better than a candidate."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symrisk.express import express
from symrisk.kernel import Goal, Is, Leaf, Proof, Step
from symrisk.kernel.limits import is_continuous, unused
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Poly, identity, of, of_word, total, trace, zeros
from symrisk.kernel.normal_form.rational_functions import factorise
from symrisk.kernel.normal_form.scalar_functions import log_abs
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.kernel.optima import is_least
from symrisk.language import ZERO, Domain, Op, Term, build, subterms
from symrisk.language import substitute as put
from symrisk.language.guards import elsewhere
from symrisk.prover.closed_forms.candidates import Landscape, core
from symrisk.prover.closed_forms.stationary_points import curvature_part
from symrisk.prover.closed_forms.support import (
    FAILURES,
    Method,
    context_for,
    plainly,
    replacing,
    split,
    written,
)
from symrisk.prover.definite import learn_definite_letters
from symrisk.prover.goal_search import Prover
from symrisk.prover.identities import prepare
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.likelihoods import is_exponential
from symrisk.prover.signs import atom_facts, scalar_sign
from symrisk.prover.sums_of_squares import cores, sum_of_squares

_CURVED = (Kind.EXP, Kind.LOG, Kind.INVERSE, Kind.POWER)


def beating(land: Landscape, point: Term, new: Term) -> Method:
    """A method for the claim f(rival) ⋈ f(point), where `new` is the rival, or the step to it."""

    def prove(goal: Goal) -> Proof | None:
        methods: list[Method] = [partial(plainly, land.prover)]
        if not new.is_scalar:
            methods.insert(0, lambda same: _by_curvature(land, same, point, new))
        elif new.domain is not Domain.REAL:
            methods.insert(0, lambda same: _by_whole_steps(land.prover, same, point, new))
        elif _moving(land.context.read(land.objective), land.unknown, _CURVED):
            methods = [lambda same: _by_slope(land, same, point, new), land.prover.prove]
            if is_exponential(land.objective):
                methods.insert(0, lambda same: _by_slope_of_logarithm(land, same, point, new))
        elif any(atom.kind is Kind.ABS for atom in nested_atoms(land.context.read(point))):
            methods.append(lambda same: _by_slope(land, same, point, new))
        for method in methods:
            with suppress(*FAILURES):
                if proof := method(goal):
                    return proof
        return None

    return prove


def _moving(poly: Poly, unknown: Atom, kinds: tuple[Kind, ...]) -> list[Atom]:
    return [atom for atom in nested_atoms(poly) if atom.kind in kinds and unknown in atom.symbols]


def _given(prover: Prover, statement: Term, first: Method, then: Method) -> Method:
    return lambda goal: split(prover, goal, "lemma", (statement,), first, then)


def _by_whole_steps(prover: Prover, goal: Goal, point: Term, rival: Term) -> Proof | None:
    """An integer that is above or below the point is so by 1 or more."""

    def rest(case: Goal) -> Proof | None:
        return prover.by(case, "cases", build.relation(rival, "<", point))

    return split(prover, goal, "cases", (build.relation(rival, ">", point),), prover.prove, rest)


def _by_curvature(land: Landscape, goal: Goal, point: Term, step: Term) -> Proof | None:
    """At a stationary point of a quadratic, f(v + d) is f(v) plus the terms of degree 2 in d."""
    variable, objective, *_ = land.optimum.args
    prover, inner = land.prover, core(objective, variable)
    there, here = (put(inner, {variable: at}) for at in (build.add(point, step), point))
    rise = written(land.simplified(curvature_part(land.height, land.unknown, land.context.read(step))))
    compare = replacing(prover, [(there, build.add(here, rise))], prover.prove)
    if inner is objective:
        return compare(goal)
    finish: Method = prover.prove
    for side in (there, here) if inner.op is Op.POWER else ():
        finish = _given(prover, build.relation(side, ">=", ZERO), prover.prove, finish)
    signs = (">", "<") if goal.claim.data in (">", "<") else (">=", "<=")
    attempts = (_given(prover, build.relation(there, sign, here), compare, finish) for sign in signs)
    return next(filter(None, (attempt(goal) for attempt in attempts)), None)


def _by_slope_of_logarithm(land: Landscape, goal: Goal, point: Term, rival: Term) -> Proof | None:
    terms = land.context.read(build.function("log", land.objective)).summands()
    logarithm = express(total(term for term in terms if land.unknown in term.symbols))
    return split(
        land.prover, goal, "logarithms", (), lambda same: _by_slope(land, same, point, rival, logarithm)
    )


def _by_slope(
    land: Landscape, goal: Goal, point: Term, rival: Term, body: Term | None = None
) -> Proof | None:
    """The objective, or a body in its place, gets worse all the way from the point to the rival."""
    prover, between = land.prover, unused(rival, goal)
    if body is None:
        is_plain = is_continuous(land.objective, [land.variable]) and not any(
            map(elsewhere, subterms(land.objective))
        )
        body = land.objective if is_plain else written(land.context.read(land.objective))
    body = put(body if is_least(land.optimum) else build.negate(body), {land.variable: between})

    def side(function: Term, low: Term, high: Term) -> Method:
        def slope(inside: Goal) -> Proof | None:
            return _sign_of_slope(inside, between, point) or plainly(prover, inside)

        return lambda case: split(prover, case, "mean_value", (between, function, low, high), slope)

    sides = side(body, point, rival), side(build.negate(body), rival, point)
    return split(prover, goal, "cases", (build.relation(rival, ">", point),), *sides)


def _sign_of_slope(goal: Goal, variable: Term, point: Term) -> Leaf | None:
    """With hints on how exponentials, logarithms and resolvents move away from the point."""
    context = context_for(goal, goal.claim)
    claim, unknown = context.fact(goal.claim), context.read.setting.atom(variable)
    known = Knowledge(context, goal.claim)
    with suppress(*FAILURES):
        if not _moving(claim.poly, unknown, _CURVED) and (
            step := known.by_arithmetic(claim.kind, claim.poly)
        ):
            return Leaf(step, context.read.entrywise)
        prepare(known, claim.poly)
        slope, bridge = known.simplified(claim.poly)
        learn_definite_letters(known, slope)
        facts = [*atom_facts(known, slope), *_resolvent_facts(known, claim.kind, slope, unknown)]
        curves = [
            a.args[0] if a.kind is Kind.EXP else log_abs(a.args[0])
            for a in _moving(slope, unknown, (Kind.EXP, Kind.LOG))
        ]
        exponents = [curve - substitute(curve, {unknown: context.read(point)}) for curve in curves]
        step = known.by_arithmetic(claim.kind, slope, facts, exponents)
        return Leaf(known.infer("add", [step, bridge]), context.read.entrywise) if step else None
    return None


def _resolvent_facts(known: Knowledge, kind: Is, slope: Poly, unknown: Atom) -> Iterator[Step]:
    """The sign of each factor of the slope that is a trace of a resolvent."""
    for factor, _ in factorise(slope)[1]:
        letters = _moving(factor, unknown, (Kind.INVERSE,))
        squares = [square for letter in letters for square in _resolvent_squares(known, letter, unknown)]
        for side in (factor, -factor) if squares else ():
            if step := sum_of_squares(known, kind, side, squares, depth=1):
                yield step
                break


def _resolvent_squares(known: Knowledge, letter: Atom, unknown: Atom) -> Iterator[Step]:
    """For R = (XᵀX + λI)⁻¹: that tr(BCBᵀ) has a sign, for B = XRᵏ and XᵀXRᵏ."""
    matrix, size = letter.args[0], letter.shape.rows
    gram = substitute(matrix, {unknown: zeros(unknown.shape)})
    halves = [of_word(word[len(word) // 2 :]) for word in gram.by_word() if word and len(word) % 2 == 0]
    for half in (*halves[:1], gram):
        nonzero = _nonzero(known, half)
        for power in (1, 2):
            outer = (half * of(letter) ** power).T
            strict = nonzero and _nonzero_by_pairing(known, outer, (half * matrix**power).T, nonzero)
            for inner in cores(known, size):
                if strict and inner.fact.kind is Is.POSITIVE:
                    yield known.infer("definite_form", [inner, strict])
                else:
                    yield known.infer("trace", [known.infer("congruence", [inner], outer)])


def _nonzero(known: Knowledge, matrix: Poly) -> Step | None:
    """That the squared norm of a matrix is positive."""
    square = known.normal(trace(matrix.T * matrix))
    facts = [
        known.infer("trace", [s]) for s in known.signs if s.fact.kind is Is.POSITIVE and not s.poly.is_scalar
    ]
    if matrix.shape == matrix.T.shape:
        one = identity(matrix.shape.rows)
        facts.append(
            known.infer(
                "cauchy_schwarz", [known.infer("unit_matrix", (), one.shape.rows)], matrix, one, False
            )
        )
        facts += filter(None, [scalar_sign(known, Is.POSITIVE, trace(matrix), True)])
    return known.by_arithmetic(Is.POSITIVE, square, facts) or scalar_sign(known, Is.POSITIVE, square, True)


def _nonzero_by_pairing(known: Knowledge, matrix: Poly, other: Poly, pairing: Step) -> Step | None:
    """A matrix is not 0 if its inner product with another is positive."""
    one = known.infer("unit_matrix", (), matrix.shape.rows)
    square, bridge = known.simplified(trace(matrix.T * matrix))
    bound = known.rewritten(known.infer("cauchy_schwarz", [one], matrix, other, False))
    with suppress(*FAILURES):
        step = known.infer("arithmetic", [bound, pairing], Is.NONZERO, square)
        return known.infer("nonzero_by_norm", [known.infer("add", [step, bridge])], matrix)
    return None

"""Claims about probabilities: find relations that hold at every outcome, and combine their means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product as choices

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent
from symrisk.kernel import Goal, Is, Leaf, Proof, Step
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.free_moments import Variables
from symrisk.kernel.normal_form.indicators import is_indicator
from symrisk.kernel.normal_form.poly import Atom, Poly, of, product, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal, together
from symrisk.kernel.normal_form.scalar_functions import exp
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms, rebuild
from symrisk.language import Op, Term, build, events, subterms
from symrisk.language.functions import FUNCTIONS
from symrisk.language.traverse import rebuild as rebuild_term
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.goal_search import Prover
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import atom_facts
from symrisk.prover.tangents import exponent_hints

_MOST_EVENTS = 4  # in one Venn diagram
_MOST_REWRITES = 200
_WORK = 600_000
_UNCONDITIONAL: Variables = frozenset()


def has_events(goal: Goal) -> bool:
    if goal.context().read.setting.binary:
        return True
    return any(
        t.op is Op.FUNCTION and FUNCTIONS[t.data].indicates for t in subterms(goal.claim, *goal.hypotheses)
    )


def by_outcomes(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is Op.RELATION and goal.claim.args[0].is_scalar and has_events(goal):
        try:
            with budget(_WORK):
                step = _Search(goal).run()
        except BudgetSpent:
            prover.was_cut_short = True
            spend()
        else:
            yield Leaf(step) if step else None


class _Search:
    def __init__(self, goal: Goal) -> None:
        self.claim, self.context = goal.claim, goal.context()
        self.goal = self.context.fact(goal.claim)
        self.known = Knowledge(self.context, goal.claim)
        self.facts: list[Step] = []

    def run(self) -> Step | None:
        known = self.known
        for _ in range(_MOST_REWRITES):
            if not known.advance(0):
                break
        rest, bridge = known.simplified(self.goal.poly)
        for source in (tuple, self._of_bodies, self._of_tails, self._of_venn_diagram):
            before = len(self.facts)
            self.facts.extend(source())
            if source is tuple or len(self.facts) > before:
                signs = atom_facts(known, rest) if self.facts else []
                if step := self._shown(self.goal.kind, rest, [*self.facts, *signs]):
                    return known.infer("add", [step, bridge])
        return None

    def _shown(self, kind: Is, poly: Poly, more: list[Step] | None = None) -> Step | None:
        """By arithmetic, with the shape of exp where that may help."""
        for exponents in ([], *_exponents(poly)):
            if step := self.known.by_arithmetic(kind, poly, more or (), exponents):
                return step
        return None

    def _at_every_outcome(self, kind: Is, poly: Poly) -> Step | None:
        with suppress(*FAILURES):
            rest, bridge = self.known.simplified(poly)
            step = self._shown(kind, rest) if not rest.indices else None
            return step and self.known.infer("add", [step, bridge])
        return None

    def _means(self, step: Step | None, conditionings: Iterable[Variables] = ()) -> Iterator[Step]:
        if step is None:
            return
        for given in dict.fromkeys((_UNCONDITIONAL, *conditionings)):
            with suppress(*FAILURES):
                yield self.known.infer("expect", [step], given)

    def _conditionings(self) -> list[Variables]:
        polys = [self.goal.poly, *(fact.poly for fact in self.context.given.values())]
        return list(
            dict.fromkeys(a.randoms for a in nested_atoms(*polys) if a.kind is Kind.MOMENT and a.randoms)
        )

    def _of_bodies(self) -> Iterator[Step]:
        """A claim that is linear in its means may hold with the means taken off, or given some variables."""
        kind = Is.ZERO if self.goal.kind is Is.ZERO else Is.NONNEGATIVE
        larger, _, smaller = upward(self.claim)
        bodies = []
        with suppress(*FAILURES):
            bodies.append(cancel(self.context.read(_without_means(build.subtract(larger, smaller)))))
        with suppress(*FAILURES):
            bodies.append(cancel(_without_moments(self.goal.poly)))
            numerator, denominator = together(cancel(self.goal.poly))
            bodies += [cancel(_without_moments(numerator)) * sign for sign in (1, -1) if denominator]
        conditionings = self._conditionings()
        for body in dict.fromkeys(body for body in bodies if body.randoms):
            if step := self._at_every_outcome(kind, body):
                yield from self._means(step, conditionings)
                return
            for given in conditionings:
                with suppress(*FAILURES):
                    inner = self.context.read.randomness.expect(body, given)
                    if step := self._given(kind, inner, body, given):
                        yield from self._means(step)
                        yield self.known.infer("iterated_mean", (), body, given)
                        return

    def _given(self, kind: Is, inner: Poly, body: Poly, given: Variables) -> Step | None:
        """A conditional probability lies between 0 and 1."""
        step = self._at_every_outcome(kind, inner)
        if step is None:
            for atom in _binary_atoms(body):
                for bound in self._means(self._at_every_outcome(Is.NONNEGATIVE, UNIT - of(atom)), [given]):
                    self.known.learn(bound)
            step = self._at_every_outcome(kind, inner)
        return step

    def _of_tails(self) -> Iterator[Step]:
        """Where Z ≥ t, a function of Z that grows is at least its value at t."""
        read = self.context.read
        if self.goal.kind is Is.ZERO:
            return
        stated = set(nested_atoms(self.goal.poly, *(fact.poly for fact in self.context.given.values())))
        for event in subterms(self.claim):
            if events.form_of(event) is events.Form.COMPARISON and event.free <= self.claim.free:
                with suppress(*FAILURES):
                    larger, _, smaller = upward(event.args[1])
                    for top, scale in self._majorants(read(larger), read(smaller)):
                        bound = top - scale * read(event)
                        with suppress(*FAILURES):
                            moments = (
                                a
                                for a in nested_atoms(read.randomness.expect(bound))
                                if a.kind is Kind.MOMENT
                            )
                            if stated.issuperset(moments):  # any other may be infinite
                                yield from self._means(self._at_every_outcome(Is.NONNEGATIVE, bound))

    def _majorants(self, larger: Poly, smaller: Poly) -> Iterator[tuple[Poly, Poly]]:
        """Functions of the outcome, each with the least value that it may have where larger ≥ smaller."""
        if not larger.randoms:
            larger, smaller = -smaller, -larger
        if smaller.randoms or not larger.is_scalar:
            larger, smaller = larger - smaller, smaller * 0
        yield from ((larger**order, smaller**order) for order in (1, 2, 4) if smaller)
        expect = self.context.read.randomness.expect
        centred, gap = larger - expect(larger), smaller - expect(larger)
        variance = cancel(expect(centred**2))
        yield centred**2, gap**2
        yield (centred * gap + variance) ** 2, (gap**2 + variance) ** 2
        if variance and self.known.is_nonzero(variance):
            yield exp(cancel((larger - smaller) * gap * reciprocal(variance))), UNIT

    def _of_venn_diagram(self) -> Iterator[Step]:
        """No region has a negative probability, and one that is empty has none."""
        polys = [self.goal.poly, *(f.poly for f in self.context.given.values())]
        atoms = _binary_atoms(*polys)
        atoms = atoms if len(atoms) <= _MOST_EVENTS else _binary_atoms(self.goal.poly)
        groups = [atoms] if len(atoms) <= _MOST_EVENTS else [[atom] for atom in atoms]
        is_constrained = any(map(is_indicator, atoms)) or any(poly.randoms for poly in polys[1:])
        conditionings = self._conditionings()
        for group in filter(None, groups):
            for sides in choices(*((of(atom), UNIT - of(atom)) for atom in group)):
                region = product(sides)
                step = self._at_every_outcome(Is.ZERO, region) if is_constrained else None
                yield from self._means(step or self._at_every_outcome(Is.NONNEGATIVE, region), conditionings)


def _binary_atoms(*polys: Poly) -> list[Atom]:
    """The random ones, those of the first poly first."""
    atoms = (atom for poly in polys for atom in nested_atoms(poly))
    return list(
        dict.fromkeys(a for a in atoms if a.is_binary and a.randoms and of(a).is_scalar and not a.indices)
    )


def _exponents(poly: Poly) -> Iterator[list[Poly]]:
    whole = [
        total(atom.args[0] * power for atom, power in scalars if atom.kind is Kind.EXP)
        for scalars, _ in poly.terms
    ]
    if any(whole):
        yield list(dict.fromkeys(filter(None, whole)))
    elif any(atom.kind is Kind.LOG for atom in poly.atoms()):
        yield next(exponent_hints(poly, [poly]), [])


def _without_means(term: Term) -> Term:
    """Each outermost mean as its body, and each variance as a squared deviation."""
    if term.op is Op.EXPECTATION:
        return term.args[0]
    if term.op is Op.COVARIANCE and term.is_scalar:
        left, right, *given = term.args
        return build.multiply(
            *(build.subtract(side, build.expectation(side, given)) for side in (left, right))
        )
    if term.op is Op.NAMED:
        return _without_means(term.args[0])
    if term.op is Op.SUM:
        index, body, *ends = term.args
        return rebuild_term(term, (index, _without_means(body), *ends))
    if term.op is Op.DIVIDE:
        numerator, denominator = term.args
        return build.divide(_without_means(numerator), denominator)
    is_linear = term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY)
    return rebuild_term(term, list(map(_without_means, term.args))) if is_linear else term


def _without_moments(poly: Poly) -> Poly:
    def image(atom: Atom) -> Poly | None:
        if atom.kind is Kind.MOMENT:
            return atom.args[0].T if atom.flipped else atom.args[0]
        return rebuild(atom, _without_moments) if atom.kind in (Kind.TRACE, Kind.SUM) else None

    return map_atoms(poly, image)

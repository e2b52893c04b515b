"""Claims about probabilities: find relations that hold at every outcome, and combine their means."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product as choices

from symrisk.budget import budget, spend
from symrisk.errors import BudgetSpent
from symrisk.express import express
from symrisk.kernel import Goal, Is, Leaf, Proof, Step
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.free_moments import Variables
from symrisk.kernel.normal_form.indicators import is_indicator, is_whole_atom
from symrisk.kernel.normal_form.poly import Atom, Poly, of, of_size, product, unit
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal, together
from symrisk.kernel.normal_form.substitution import map_atoms, nested_atoms, rebuild
from symrisk.kernel.normal_form.sums import index
from symrisk.kernel.sequent import bounds
from symrisk.language import ZERO, Op, Term, build, events, subterms
from symrisk.language.functions import FUNCTIONS
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import rebuild as rebuild_term
from symrisk.prover import tail_bounds
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.goal_search import Prover
from symrisk.prover.outcomes import Outcomes, binary_atoms
from symrisk.prover.signs import atom_facts

_MOST_EVENTS = 4  # in one Venn diagram
_WORK = 600_000


def has_events(goal: Goal) -> bool:
    calls = (term for term in subterms(goal.claim, *goal.hypotheses) if term.op is Op.FUNCTION)
    return bool(goal.context().read.setting.binary) or any(FUNCTIONS[call.data].indicates for call in calls)


def by_outcomes(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is not Op.RELATION or not goal.claim.args[0].is_scalar:
        return
    bounds_exponential = goal.claim.data != "=" and tail_bounds.exponents_under_means(goal.claim)
    if has_events(goal) or bounds_exponential or _conditional_independences(goal.hypotheses):
        try:
            with budget(_WORK):
                step = _search(Outcomes(goal))
        except BudgetSpent:
            prover.was_cut_short = True
            spend()
        else:
            yield Leaf(step) if step else None


def by_independent_members(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """The chance that any of a family of independent events occurs, from the chance of each."""
    steps = [
        t for t in subterms(goal.claim) if t.op is Op.FUNCTION and t.data == "step" and t.free <= goal.free
    ]
    used = set(subterms(*goal.hypotheses))
    for count in (step.args[0] for step in steps if step.args[0].op is Op.SUM and step not in used):
        index, each, first, last = count.args
        inside = goal.assuming(*bounds(index, first, last)).asking(
            build.equation(build.expectation(each), ZERO)
        )
        setting = Outcomes(inside)
        chance = express(setting.known.normal(setting.goal.poly))
        yield prover.by(goal, "any_member", count, chance)


def by_numbers(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """A probability such as 2Φ(1.96) - 1 is put in, so that it can be computed."""
    for term in subterms(goal.claim) if goal.claim.op is Op.RELATION else ():
        if events.form_of(term) is events.Form.PROBABILITY and term.free <= goal.free:
            value = goal.context().read(term)
            if (
                value.number is None
                and not value.symbols
                and not any(a.kind is Kind.MOMENT for a in nested_atoms(value))
            ):
                yield prover.by(goal, "replace", term, express(value))
                return


def _search(setting: Outcomes) -> Step | None:
    kind, poly = setting.goal.kind, setting.goal.poly
    if step := setting.shown(kind, poly):
        return step
    facts = atom_facts(setting.known, poly)
    for source in _sources(setting):
        if found := list(source(setting)):
            facts += found
            if step := setting.shown(kind, poly, found) or setting.shown(kind, poly, facts):
                return step
    return None


def _sources(setting: Outcomes) -> Sequence[Callable[[Outcomes], Iterator[Step]]]:
    """The likeliest first."""
    plain = [_of_towers, _of_counts, _of_bodies, _of_venn_diagram]
    if setting.goal.kind is Is.ZERO:
        return plain
    if any(atom.kind in (Kind.EXP, Kind.LOG) for atom in nested_atoms(setting.goal.poly)):
        rest = (tail_bounds.by_stated_rates, tail_bounds.by_variance, tail_bounds.of_exponentials)
        return [tail_bounds.by_ranges, *plain, *rest]
    tails = [
        tail_bounds.by_powers,
        tail_bounds.by_variance,
        tail_bounds.by_ranges,
        tail_bounds.of_exponentials,
    ]
    return [*plain, *tails, _of_parts]


def _conditional_independences(hypotheses: Sequence[Term]) -> list[Term]:
    return [h for h in hypotheses if h.op is Op.CONDITIONAL and h.args[0].op is Op.INDEPENDENT]


def _of_towers(setting: Outcomes) -> Iterator[Step]:
    """A mean of what is independent given Y is the mean of a product of means given Y."""
    for _, *conditions in (h.args for h in _conditional_independences(setting.context.hypotheses)):
        given = frozenset(setting.read.setting.atom(term) for term in conditions if term.op in VARIABLES)
        for atom in nested_atoms(setting.goal.poly):
            if atom.kind is Kind.MOMENT and not (atom.randoms or atom.indices):
                with suppress(*FAILURES):
                    yield setting.known.infer("iterated_mean", (), atom.args[0], given)


def _of_counts(setting: Outcomes) -> Iterator[Step]:
    """The number of events that occur is between each indicator and the number of events."""
    known, atoms = setting.known, binary_atoms(setting.goal.poly)
    for union in filter(is_indicator, atoms):
        counts = [a for a in union.args[0].atoms() if a.randoms and is_whole_atom(a) and not a.is_binary]
        for count in counts:
            with suppress(*FAILURES):
                for bound in _bounds_on_count(setting, count):
                    known.learn(bound)
                    yield from setting.means(bound)
        if counts:
            yield from setting.means(setting.shown(Is.NONNEGATIVE, union.args[0] - of(union)))


def _bounds_on_count(setting: Outcomes, count: Atom) -> Iterator[Step]:
    if count.kind is Kind.SUM:
        each, (position, *_) = setting.known.opened(count)
    else:
        (family,) = count.randoms
        position = index("@member", of_size(family.shape.rows))
        each = unit(of(position), family.shape.rows).T * of(family)
    units = [a for a in nested_atoms(setting.goal.poly) if a.kind is Kind.UNIT and not a.indices]
    others = [
        UNIT - of(a).T * unit(of(position), a.shape.rows)
        for a in units
        if of_size(a.shape.rows) == position.args[0]
    ]
    for part in (UNIT - each, *(other * side for other in others for side in (each, UNIT - each))):
        step = setting.known.infer("arithmetic", (), Is.NONNEGATIVE, part)
        yield setting.known.infer("sum_up", [step], position)


def _of_bodies(setting: Outcomes) -> Iterator[Step]:
    """A claim that is linear in its means may hold with the means taken off, or given some variables."""
    kind = Is.ZERO if setting.goal.kind is Is.ZERO else Is.NONNEGATIVE
    larger, _, smaller = upward(setting.claim)
    bodies = []
    with suppress(*FAILURES):
        bodies.append(cancel(setting.read(_without_means(build.subtract(larger, smaller)))))
    with suppress(*FAILURES):
        numerator, denominator = together(cancel(setting.goal.poly))
        bodies.append(cancel(_without_moments(setting.goal.poly)))
        bodies += [cancel(_without_moments(numerator)) * sign for sign in (1, -1) if denominator]
    for body in dict.fromkeys(body for body in bodies if body.randoms):
        if step := setting.shown(kind, body):
            yield from setting.means(step, setting.conditionings)
            return
        for given in setting.conditionings:
            with suppress(*FAILURES):
                if step := _given(setting, kind, body, given):
                    yield from setting.means(step)
                    yield setting.known.infer("iterated_mean", (), body, given)
                    return


def _given(setting: Outcomes, kind: Is, body: Poly, given: Variables) -> Step | None:
    """Of the conditional mean, in which a conditional probability is at most 1."""
    inner = setting.mean(body, given)
    if step := setting.shown(kind, inner):
        return step
    ceilings = (setting.shown(Is.NONNEGATIVE, UNIT - of(atom)) for atom in binary_atoms(body))
    return setting.shown(kind, inner, [step for bound in ceilings for step in setting.means(bound, [given])])


def _of_venn_diagram(setting: Outcomes) -> Iterator[Step]:
    """No region has a negative probability, and one that is empty has none."""
    atoms = binary_atoms(setting.goal.poly, *setting.given)
    atoms = atoms if len(atoms) <= _MOST_EVENTS else binary_atoms(setting.goal.poly)
    groups = [atoms] if len(atoms) <= _MOST_EVENTS else [[atom] for atom in atoms]
    may_be_empty = any(map(is_indicator, atoms)) or any(poly.randoms for poly in setting.given)
    for group in filter(None, groups):
        for sides in choices(*((of(atom), UNIT - of(atom)) for atom in group)):
            region = product(sides)
            step = setting.shown(Is.ZERO, region) if may_be_empty else None
            yield from setting.means(step or setting.shown(Is.NONNEGATIVE, region), setting.conditionings)


def _of_parts(setting: Outcomes) -> Iterator[Step]:
    """The sign of a variable on an event or off it, and of its squared deviation from its mean there."""
    variables = [
        of(a) for a in nested_atoms(setting.goal.poly) if a.kind is Kind.VARIABLE and not a.is_binary
    ]
    for atom in binary_atoms(setting.goal.poly)[:_MOST_EVENTS]:
        for part in (of(atom), UNIT - of(atom)):
            values = [v for v in (*variables, *atom.args) if v.is_scalar and v.randoms]
            for value in values:
                signed = [part * value, -part * value]
                with suppress(*FAILURES):
                    chance, moment = setting.mean(part), setting.mean(part * value)
                    if setting.known.is_nonzero(chance):
                        signed.append(part * (value - moment * reciprocal(chance)) ** 2)
                for bound in filter(setting.has_stated_mean, signed):
                    yield from setting.means(setting.shown(Is.NONNEGATIVE, bound))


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

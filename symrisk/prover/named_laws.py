"""Proving that a term has a law, and working out means by the laws of the terms in them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from symrisk.errors import Undecided
from symrisk.express import express
from symrisk.kernel import Goal, Proof, replaced, subgoals
from symrisk.kernel.density_rules import law_of_sample
from symrisk.kernel.law_relations import gradient_form
from symrisk.kernel.limits import MEANS
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.free_moments import degree
from symrisk.kernel.normal_form.rational_functions import reciprocal
from symrisk.kernel.normal_form.stated_laws import MayDiverge
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, law_statements, substitute, subterms
from symrisk.language.laws import LAWS
from symrisk.language.table_formulas import Expr, term_of
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh
from symrisk.prover import law_guesses
from symrisk.prover.closed_forms.support import FAILURES, written
from symrisk.prover.goal_search import Prover

_MOST_MOVES = 8


class Move(NamedTuple):
    """A rule whose last subgoal is the goal again, with more known."""

    rule: str
    parameters: tuple[Term, ...]


def by_law_rules(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    claim = goal.claim
    law, *given = claim.args if claim.op is Op.CONDITIONAL else [claim]
    if claim.op is Op.INDEPENDENT:
        yield prover.by(goal, "apart")
        if len(claim.args) == 2 and (form := _gradient_form(goal, *claim.args)):
            yield prover.by(goal, "orthogonal", form)
    if law.op is not Op.LAW:
        return
    for stated in goal.hypotheses:
        known = stated.args[0] if given and stated.op is claim.op else stated
        if stated.op is claim.op and (
            known.args[0] is law.args[0] or law_statements.marginal(known, law.args[0])
        ):
            yield prover.by(goal, "same_law", stated)
    yield from (_of_conditional_law if given else _of_law)(prover, goal, law.args[0])


def _gradient_form(goal: Goal, one: Term, other: Term) -> Term | None:
    read = goal.context().read
    try:
        return express(gradient_form(read, read(one), read(other)))
    except FAILURES:
        return None


def _laws_of(goal: Goal, variables: Sequence[Term]) -> list[Term]:
    return [h for h in goal.hypotheses if h.op is Op.LAW and h.args[0] in variables and h.data != "any"]


def _randoms(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op in VARIABLES and part.domain is Domain.RANDOM]


def _of_conditional_law(prover: Prover, goal: Goal, subject: Term) -> Iterator[Proof | None]:
    yield prover.by(goal, "residual")
    yield from (prover.by(goal, "bayes", prior) for prior in _laws_of(goal, [subject]))
    yield prover.by(goal, "hold_fixed")
    yield _attempt(prover, goal, "generating_function")


def _of_law(prover: Prover, goal: Goal, subject: Term) -> Iterator[Proof | None]:
    if not subject.is_scalar:
        return
    for extreme in (part for part in subterms(subject) if law_of_sample(goal, part)):
        yield prover.by(goal, "extreme_of_sample", extreme, *_shift_and_scale(goal, subject, extreme))
    yield _attempt(prover, goal, "generating_function")
    if form := _gradient_form(goal, subject, subject):
        yield prover.by(goal, "quadratic_form", form)
    yield _attempt(prover, goal, "power_means")
    yield prover.by(goal, "least_of_two")
    laws = _laws_of_few(goal, subject)
    if laws and (inverse := law_guesses.inverse_of(goal, subject, [h.args[0] for h in laws])):
        yield prover.by(goal, "change_of_variables", laws, inverse)
    if move := _through_parts(prover, goal, subject):
        yield prover.by(goal, move.rule, *move.parameters)


def _laws_of_few(goal: Goal, term: Term) -> tuple[Term, ...]:
    """The law of each variable in a scalar, if they are one or two scalars."""
    laws = _laws_of(goal, _randoms(term))
    is_of_few = len(laws) == len(_randoms(term)) <= 2 and all(law.args[0].is_scalar for law in laws)
    return tuple(laws) if is_of_few and term.is_scalar else ()


def _shift_and_scale(goal: Goal, subject: Term, extreme: Term) -> tuple[Term, Term]:
    """Those for which the subject is (M - shift)/scale, if it is affine in M."""
    at_zero, at_one = (goal.context().read(replaced(subject, extreme, value)) for value in (ZERO, ONE))
    scale = reciprocal(at_one - at_zero)
    return written(-at_zero * scale), written(scale)


def _as_variable(goal: Goal, term: Term) -> Move:
    return Move("generalise", (term, fresh(build.symbol("W", domain=Domain.RANDOM), goal.free)))


def _through_whole(prover: Prover, goal: Goal, body: Term) -> Move | None:
    """Find the law of a ratio, a minimum or an extreme in the body. Then it becomes a variable."""
    for part in subterms(body):
        if part.op is not Op.SYMBOL and _laws_of(goal, [part]) and part not in _polynomial_parts(goal, body):
            return _as_variable(goal, part)
        guesses: list[Term] = []
        if (sample := law_of_sample(goal, part)) and (found := law_guesses.of_extreme(part, sample)):
            law, shift, scale = found
            if law in goal.hypotheses:
                return Move("replace", (part, build.add(shift, build.multiply(scale, law.args[0]))))
            guesses = [law]
        elif part.op in (Op.DIVIDE, Op.FUNCTION) and len(laws := _laws_of_few(goal, part)) == 2:
            guesses = [
                *law_guesses.of_least(part, laws),
                *law_guesses.by_change_of_variables(goal, part, laws),
            ]
        if shown := next((law for law in guesses if _is_shown(prover, goal, law)), None):
            return Move("lemma", (shown,))
    return None


def _attempt(prover: Prover, goal: Goal, rule: str) -> Proof | None:
    """A rule that takes a transform, after a lemma if it is not evident that the transform is finite."""
    try:
        return prover.by(goal, rule)
    except MayDiverge as error:
        margin = build.relation(express(error.margin), ">", ZERO)
        is_new = margin.free <= goal.free and margin not in goal.hypotheses
        return prover.by(goal, "lemma", margin) if is_new else None
    except Undecided:
        return None


def _polynomial_parts(goal: Goal, term: Term) -> list[Term]:
    """The largest subterms that are polynomials in the random variables, unless the whole term is one."""

    def is_polynomial(part: Term) -> bool:
        poly = goal.context().read(part)
        return (
            degree(poly, lambda a: a.kind is Kind.VARIABLE and bool(a.randoms), lambda a: bool(a.randoms))
            is not None
        )

    def parts(whole: Term) -> Iterator[Term]:
        if whole.op in (Op.NAMED, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.FUNCTION):
            for part in filter(is_random, whole.args[:1] if whole.op is Op.NAMED else whole.args):
                yield from [part] if is_polynomial(part) else parts(part)

    found = [] if is_polynomial(term) else list(dict.fromkeys(parts(term)))
    return found if all(part.is_scalar for part in found) else []


def _is_shown(prover: Prover, goal: Goal, statement: Term) -> bool:
    return statement not in goal.hypotheses and all(
        map(prover.prove, subgoals(goal, "lemma", statement)[:-1])
    )


def _through_parts(prover: Prover, goal: Goal, term: Term) -> Move | None:
    """Find the law of each part, and that they are independent. Then each becomes a variable."""
    parts = _polynomial_parts(goal, term)
    compound = [part for part in parts if part.op is not Op.SYMBOL]
    for part in compound:
        if not _laws_of(goal, [part]):
            laws = law_guesses.by_moments(goal, part)
            return next((Move("lemma", (law,)) for law in laws if _is_shown(prover, goal, law)), None)
    if compound and parts[1:] and (independence := build.independent(*parts)) not in goal.hypotheses:
        return Move("lemma", (independence,)) if _is_shown(prover, goal, independence) else None
    return _as_variable(goal, compound[0]) if compound else None


def _posteriors(goal: Goal, moment: Term) -> Iterator[Term]:
    """Conditional laws that would give a conditional mean."""
    count = 1 if moment.op is Op.EXPECTATION else 2
    data = [term for term in moment.args[count:] if is_random(term)]
    known = {
        h.args[0].args[0] for h in goal.hypotheses if h.op is Op.CONDITIONAL and set(h.args[1:]) == set(data)
    }
    if not data or not all(term.op in VARIABLES for term in data):
        return
    read = goal.context().read
    own = [v for side in moment.args[:count] for v in _randoms(side)]
    laws_of_own = [
        h for h in goal.hypotheses if h.op is Op.CONDITIONAL and h.args[0].args[0] in set(own) - set(data)
    ]
    parents = [
        parent for h in laws_of_own for parent in h.args[1:] if parent.op in VARIABLES and is_random(parent)
    ]
    for variable in dict.fromkeys((*own, *parents)):
        atoms = frozenset(map(read.setting.atom, (variable, *data)))
        if variable in (*data, *known) or frozenset([read.setting.atom(variable)]) in read.randomness.blocks(
            atoms
        ):
            continue
        is_normal = variable.op is Op.SYMBOL and variable.is_column and read.randomness.are_normal(atoms)
        sides = goal.claim.args if goal.claim.data == "=" else ()
        laws = [
            law
            for prior in _laws_of(goal, [variable])
            for law in law_guesses.by_prior_times_likelihood(goal, prior, data)
        ]
        if is_normal and len(data) == 1 and data[0].op is Op.SYMBOL:
            laws.append(law_guesses.by_regression(goal, variable, data[0]))
        if is_normal and moment in sides and moment.op is Op.EXPECTATION and moment.args[0] is variable:
            offered = (side for side in sides if moment not in subterms(side))
            laws[:0] = [law_guesses.with_mean(goal, variable, side) for side in offered]
        yield from (build.conditional(law, data) for law in laws)


def _moves(prover: Prover, goal: Goal) -> Iterator[Move]:
    """Ways to know more about the first mean in the claim that the normal form cannot work out."""
    moments = [term for term in subterms(goal.claim) if term.op in MEANS and term.free <= goal.claim.free]
    for moment in sorted(moments, key=lambda term: term.depth):
        try:
            if not any(atom.kind is Kind.MOMENT for atom in nested_atoms(goal.context().read(moment))):
                continue
        except MayDiverge as error:
            if _is_shown(prover, goal, margin := build.relation(express(error.margin), ">", ZERO)):
                yield Move("lemma", (margin,))
            prover.obstacles.append(error.cause)
            return
        except Undecided:
            pass
        shown = (Move("lemma", (law,)) for law in _posteriors(goal, moment) if _is_shown(prover, goal, law))
        if first := next(shown, None):
            yield first
            yield from shown
            return
        if move := _through_whole(prover, goal, moment.args[0]) or _through_parts(
            prover, goal, moment.args[0]
        ):
            yield move
            return


def has_named_laws(goal: Goal) -> bool:
    """Whether a hypothesis says more than the normal form always takes from it."""
    return any(
        h.op is Op.CONDITIONAL or (h.op in (Op.LAW, Op.IID) and not LAWS[h.data].by_moments)
        for h in goal.hypotheses
    )


def by_laws_in_means(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    if goal.claim.op is Op.RELATION and any(
        h.op in (Op.LAW, Op.IID, Op.CONDITIONAL) and h.data != "any" for h in goal.hypotheses
    ):
        yield from (prover.by(goal, rule, *parameters) for rule, parameters in _moves(prover, goal))


def margins_of_means(goal: Goal, term: Term) -> list[Term]:
    """What it takes, beyond the hypotheses, for the table to give the means in a term."""
    found: list[Term] = []
    for _ in range(_MOST_MOVES):
        try:
            goal.assuming(*found).context().read(term)
        except MayDiverge as error:
            found.append(build.relation(express(error.margin), ">", ZERO))
        except Undecided:
            break
        else:
            return found if not any(map(is_random, found)) else []
    return []


def by_named_laws_in_means(prover: Prover, goal: Goal) -> Iterator[Proof | None]:
    """Before the normal form is tried on the claim as it is. With normal laws alone that mostly succeeds."""
    if goal.claim.op is Op.RELATION and any(map(build.is_extreme, goal.claim.args)):
        yield prover.directly(goal)  # it is no optimum to search for
    if has_named_laws(goal):
        yield from by_laws_in_means(prover, goal)


class Mean(NamedTuple):
    value: Term
    lemmas: list[Term]  # what it rests on


def value_of_mean(prover: Prover, goal: Goal, moment: Term) -> Mean | None:
    """A value that the normal form finds only with the help of lemmas. The caller proves the equation."""
    inner, parts, lemmas = goal.asking(moment), dict[Term, Term](), []
    with suppress(*FAILURES):
        for _ in range(_MOST_MOVES):
            move = next(_moves(prover, inner), None)
            if move is None:
                break
            inner = subgoals(inner, move.rule, *move.parameters)[-1]
            if move.rule == "generalise":
                part, symbol = move.parameters
                parts[symbol] = substitute(part, parts)
            elif move.rule == "lemma":
                lemmas.append(substitute(move.parameters[0], parts))
        if inner.hypotheses != goal.hypotheses:
            return Mean(substitute(_tidy_value(inner), parts), lemmas)
    return None


def _tidy_value(goal: Goal) -> Term:
    """A parameter of a conditional normal law as it was written, and anything else in normal form."""
    moment, last = goal.claim, [h for h in goal.hypotheses if h.op is Op.CONDITIONAL][-1:]
    for law, *given in (
        h.args for h in last if h.args[0].data == "normal" and not h.args[0].args[0].is_scalar
    ):
        if moment is build.expectation(law.args[0], given):
            return law.args[1]
        if moment.op is Op.COVARIANCE and moment.args == (law.args[0], law.args[0], *given):
            return law.args[2]
    return written(goal.context().read(moment))


def consequences(claim: Term) -> list[tuple[Term, list[Term]]]:
    """Equations between means that a claimed law implies, each with the conditions under which it does."""
    law, *given = claim.args if claim.op is Op.CONDITIONAL else [claim]
    if law.op is not Op.LAW:
        return []
    row, subject, parameters = LAWS[law.data], law.args[0], law_statements.parameters(law)
    found: list[tuple[Term, list[Term]]] = []
    if law_statements.has_two_moments(law):
        actual = build.expectation(subject, given), build.variance(subject, given)
        found += [
            (build.equation(*pair), []) for pair in zip(actual, law_statements.moments(law), strict=True)
        ]
    elif row.finite_below:
        has_mean = (row.finite_below(*parameters) > 1).term
        found.append(
            (build.equation(build.expectation(subject, given), law_statements.mean(law)), [has_mean])
        )
    if row.power_mean and subject.is_scalar:
        order = Expr(build.number(Fraction(1, 2)))
        distance = build.function("abs", build.subtract(subject, term_of(row.power_mean.centre(*parameters))))
        root = build.expectation(build.function("sqrt", distance), given)
        margins = [(margin > 0).term for margin in row.power_mean.converges(order, *parameters)]
        found.append((build.equation(root, row.power_mean.value(order, *parameters).term), margins))
    return found

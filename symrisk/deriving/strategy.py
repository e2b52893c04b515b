"""Deriving: each kind of rewrite has its turn, in the order in which a lecturer would use them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from symrisk.caches import one_call
from symrisk.deriving import (
    algebra_steps,
    closed_form_steps,
    derivative_steps,
    moment_steps,
    noise_sources,
    reasons,
)
from symrisk.deriving.chain import Chain, has_explicit_matrix, operators
from symrisk.deriving.derivation import Converter, Derivation, holds_where
from symrisk.deriving.length import length
from symrisk.deriving.line_proofs import can_hold, certify
from symrisk.deriving.shortest_form import FAILURES, MOMENTS, OPERATORS, Shortener, by_entries, contains
from symrisk.errors import InputError, Undecided
from symrisk.kernel import Goal, root_goal
from symrisk.language import Given, Op, Problem, Term, build, rebuild, substitute, subterms
from symrisk.printing import prose, text
from symrisk.prover.closed_forms.replacement import is_open
from symrisk.prover.tactics import new_prover

_LONGEST_BODY = 600  # about two printed lines
_UNTIL_MOMENTS_ARE_BASIC = (
    moment_steps.by_linearity,
    moment_steps.split,
    moment_steps.bilinear,
    moment_steps.condition,
    moment_steps.moments_out,
)


def work_out(chain: Chain) -> None:
    has_operators = contains(chain.current, *OPERATORS)
    chain.apply(algebra_steps.open_operators)
    chain.apply(algebra_steps.open_moving)
    if chain.current.op in (Op.OPTIMUM, Op.LIMIT):
        _work_out_body(chain)
        closed_form_steps.close(chain)
    if contains(chain.current, *MOMENTS) and not contains(chain.current, Op.OPTIMUM, Op.LIMIT):
        _work_out_moments(chain)
    if any(map(is_open, subterms(chain.current))) and chain.current.op not in (Op.OPTIMUM, Op.LIMIT):
        closed_form_steps.close_sequences(chain)
    if contains(chain.current, Op.DERIVATIVE):
        chain.apply(derivative_steps.first_of_two, may_assume=True)
        chain.apply(derivative_steps.differentiate, may_assume=True)
    if not has_operators and not chain.lines:
        chain.apply(algebra_steps.open_names)
        chain.apply(algebra_steps.cycle)
    _finish(chain)


def _work_out_body(chain: Chain) -> None:
    """Under an optimum or a limit. The theorem of each such line is about the body, at any value."""
    whole = chain.current
    variable, body, *rest = whole.args
    if contains(body, *OPERATORS) and not any(variable in h.free for h in chain.goal.hypotheses):
        inner = Chain(chain.problem.asking(body), rest if whole.op is Op.OPTIMUM else ())
        work_out(inner)
        if inner.conditions or any(length(line.term) > _LONGEST_BODY for line in inner.lines):
            return
        for line, theorem in zip(inner.lines, inner.theorems, strict=True):
            chain.record(rebuild(whole, (variable, line.term, *rest)), line.reason, theorem)


def _work_out_moments(chain: Chain) -> None:
    if not chain.apply(noise_sources.substitute_definitions):
        chain.apply(noise_sources.substitute_literally)
    is_slight = False
    for rewrite in _UNTIL_MOMENTS_ARE_BASIC:
        count = len([*operators(chain.current)])
        if chain.apply(rewrite):
            if is_slight:
                chain.join_last_two()
            is_plain = rewrite in (moment_steps.by_linearity, moment_steps.bilinear) and len(chain.lines) > 1
            is_slight = is_plain and len([*operators(chain.current)]) == count
    has_double_sum = any(t.op is Op.SUM and t.args[1].op is Op.SUM for t in subterms(chain.current))
    if not chain.apply(moment_steps.evaluate, is_tidied=not has_double_sum, may_assume=True):
        closed_form_steps.close_if_infinite(chain)


def _finish(chain: Chain) -> None:
    is_slight = chain.apply(algebra_steps.cancel) and chain.lines[-1].reason == ("simplify",)
    if chain.apply(algebra_steps.collect) and is_slight:
        chain.join_last_two()
    is_ready = chain.current.op is not Op.MATRIX and not contains(chain.current, *OPERATORS[2:])
    if (chain.numbers or has_explicit_matrix(chain.current)) and is_ready:
        chain.numbers = []
        chain.apply(algebra_steps.put_in_values(chain.goal))
        chain.apply(algebra_steps.add_up(chain.goal))


@one_call()
def derivation(problem: Problem, convert: Converter | None = None) -> Derivation:
    """The closed form of an expression, with steps. Raises Undecided if no step can be made."""
    chain = Chain(problem)
    work_out(chain)
    found = chain.derivation(convert, is_open_ended=True)
    is_stuck = any(term.op not in MOMENTS for term in found.unevaluated)
    if is_stuck or (not found.lines and found.unevaluated):
        raise Undecided(f"no closed form was found for {text(found.unevaluated[0])}{_obstacle(chain)}")
    if not found.lines:
        raise Undecided(f"no shorter form was found for {text(problem.goal)}{_obstacle(chain)}")
    return found


def _obstacle(chain: Chain) -> str:
    try:
        chain.short.read(chain.current)
    except Undecided as error:
        return f": {error.cause}"
    if chain.current.op is Op.OPTIMUM:
        return f": no point was proved to be {'the only best one' if 'arg' in chain.current.data else 'best'}"
    if contains(chain.current, *MOMENTS):
        return ": the givens do not fix this moment"
    return "".join(f": {cause}" for cause in chain.prover.obstacles[:1])


@one_call()
def continued(before: Derivation, values: Mapping[Term, Term], givens: Sequence[Given]) -> Derivation:
    """The first new theorem says that the start, with the values put in, equals the first new line."""

    def put(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(substitute(term, values) for term in terms)

    old = [replace(g, statements=put(g.statements), defines=put(g.defines)) for g in before.problem.givens]
    start, last = put((before.problem.goal, before.term))
    problem = Problem((*old, *givens), start).assuming(*put(before.conditions))
    chain = Chain(problem)
    if before.conditions and not can_hold(chain.prover, root_goal(before.problem), chain.goal):
        (needed,) = holds_where(before.conditions)
        raise InputError(f"the result does not hold with these values. {prose(needed, 'text')}")
    shown = [build.equation(s, v) for s, v in values.items() if s.shape == v.shape and reasons.is_brief(v)]
    why = ("with ", *reasons.named(shown)) if len(shown) == len(values) < 3 else ("put in the values",)
    if has_explicit_matrix(last) or not last.free:
        last = algebra_steps.each_by_entries(chain.goal, last)
    else:
        last = algebra_steps.tidied(chain.short, last)
    found = certify(chain.prover, chain.goal, start, last, may_assume=True)
    if found is None:
        raise Undecided("the result could not be checked with these values")
    chain.goal, chain.conditions = found.goal, [*put(before.conditions), *found.conditions]
    chain.record(last, why, found.theorem)
    _finish(chain)
    after = chain.derivation(before.convert, is_open_ended=True)
    lines, theorems = before.lines + after.lines, before.theorems + after.theorems
    return replace(after, start=before.start, lines=lines, theorems=theorems, name=before.name)


@one_call()
def shortest(goal: Goal, term: Term, names: Sequence[Term] = ()) -> Term:
    """The shortest form found that the kernel confirms, with no new condition. `names` are definitions."""
    goal = goal.asking(term)
    options = []
    with suppress(*FAILURES):
        options.append(Shortener(goal, names).shortest(term))
    with suppress(*FAILURES):
        options += [by_entries(goal, term)] if has_explicit_matrix(term, *goal.hypotheses) else []
    prover = new_prover()
    for option in reversed(options):
        if option is not term and certify(prover, goal, term, option):
            return option
    return term

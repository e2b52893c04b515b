"""Deriving: each kind of rewrite has its turn, in the order in which a lecturer would use them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from symrisk.caches import one_call
from symrisk.deriving import (
    algebra_steps,
    closed_form_steps,
    derivative_steps,
    integral_steps,
    law_steps,
    moment_steps,
    noise_sources,
    probability_steps,
    reasons,
)
from symrisk.deriving.chain import SIMPLIFY, Chain, has_explicit_matrix, operators
from symrisk.deriving.length import length
from symrisk.deriving.line_proofs import certify
from symrisk.deriving.measure_steps import expand_logarithms, open_measures
from symrisk.deriving.shortest_form import (
    CALCULUS,
    FAILURES,
    MOMENTS,
    OPERATORS,
    Shortener,
    by_entries,
    contains,
    needs_working_out,
)
from symrisk.errors import Undecided
from symrisk.kernel import Goal
from symrisk.language import Op, Term, build, rebuild, subterms
from symrisk.printing import Prose
from symrisk.prover.closed_forms.replacement import is_open
from symrisk.prover.tactics import new_prover

_MOST_VALUES_SHOWN = 2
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
    if probability_steps.is_about_probabilities(chain.current) and not contains(chain.current, *CALCULUS):
        chain.apply(probability_steps.open_conditions)
        chain.apply(probability_steps.by_indicators)
        chain.apply(probability_steps.evaluate, may_assume=True)
        _finish(chain)
        return
    if chain.apply(open_measures, may_assume=True):
        chain.apply(expand_logarithms, may_assume=True)
    chain.apply(algebra_steps.open_operators)
    chain.apply(algebra_steps.open_dependent_names)
    if chain.current.op in (Op.OPTIMUM, Op.LIMIT):
        _work_out_body(chain)
        closed_form_steps.close(chain)
    if integral_steps.integrate(chain):
        return
    if contains(chain.current, *MOMENTS):
        law_steps.by_laws(chain)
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
    last_was_minor = False
    for rewrite in _UNTIL_MOMENTS_ARE_BASIC:
        count = len([*operators(chain.current)])
        if chain.apply(rewrite):
            if last_was_minor:
                chain.join_last_two()
            only_expands = rewrite in (moment_steps.by_linearity, moment_steps.bilinear)
            last_was_minor = (
                only_expands and len(chain.lines) > 1 and len([*operators(chain.current)]) == count
            )
    has_double_sum = any(map(_is_double_sum, subterms(chain.current)))
    if not chain.apply(moment_steps.evaluate, is_tidied=not has_double_sum, may_assume=True):
        closed_form_steps.close_if_infinite(chain)


def _is_double_sum(term: Term) -> bool:
    match term.op, term.args:
        case Op.SUM, (_index, body, *_range):
            return body.op is Op.SUM
    return False


def _finish(chain: Chain) -> None:
    only_simplified = chain.apply(algebra_steps.cancel) and chain.lines[-1].reason == (SIMPLIFY,)
    if chain.apply(algebra_steps.collect) and only_simplified:
        chain.join_last_two()
    is_ready = chain.current.op is not Op.MATRIX and not needs_working_out(chain.current)
    if (chain.numbers or has_explicit_matrix(chain.current)) and is_ready:
        chain.numbers = []
        chain.apply(algebra_steps.put_in_values(chain.goal))
        chain.apply(algebra_steps.add_up(chain.goal))


def obstacle(chain: Chain) -> str:
    """Why the chain has got no further, or "" if that is not known."""
    try:
        chain.short.read(chain.current)
    except Undecided as error:
        return error.cause
    if chain.current.op is Op.OPTIMUM:
        wanted = "the only best one" if closed_form_steps.asks_for_the_point(chain.current) else "best"
        return f"no point was proved to be {wanted}"
    if contains(chain.current, *MOMENTS):
        return "the givens do not fix this moment"
    return next(iter(chain.prover.obstacles), "")


def put_in(chain: Chain, last: Term, values: Mapping[Term, Term]) -> None:
    """Open a chain with `last`, an earlier result in which `values` have been substituted, and go on."""
    if has_explicit_matrix(last) or not last.free:
        last = algebra_steps.each_by_entries(chain.goal, last)
    else:
        last = algebra_steps.tidied(chain.short, last)
    found = certify(chain.prover, chain.goal, chain.current, last, may_assume=True)
    if found is None:
        raise Undecided("the result could not be checked with these values")
    chain.goal = found.goal
    chain.conditions += found.conditions
    chain.record(last, _values_in_words(values), found.theorem)
    _finish(chain)


def _values_in_words(values: Mapping[Term, Term]) -> Prose:
    are_brief = all(
        symbol.shape == value.shape and reasons.is_brief(value) for symbol, value in values.items()
    )
    if are_brief and len(values) <= _MOST_VALUES_SHOWN:
        return ("with ", *reasons.named(build.equation(*pair) for pair in values.items()))
    return ("put in the values",)


@one_call()
def shortest(goal: Goal, term: Term, names: Sequence[Term] = ()) -> Term:
    """The shortest form found that the kernel confirms, with no new condition. `names` are definitions."""
    goal = goal.asking(term)
    options = []
    with suppress(*FAILURES):
        options.append(Shortener(goal, names).shortest(term))
    if has_explicit_matrix(term, *goal.hypotheses):
        with suppress(*FAILURES):
            options.append(by_entries(goal, term))
    prover = new_prover()
    for option in reversed(options):
        if option is not term and certify(prover, goal, term, option):
            return option
    return term

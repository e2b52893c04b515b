"""The last step of an optimum, a limit, a sequence or a series. Search finds the value; this says why."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.deriving import reasons
from symrisk.deriving.chain import BY_INDUCTION, Chain
from symrisk.deriving.folded_form import negated_inside
from symrisk.deriving.length import length
from symrisk.deriving.line_proofs import Certified, can_hold, certify
from symrisk.deriving.rewrites import Rewrite
from symrisk.deriving.shortest_form import FAILURES, Shortener, contains
from symrisk.kernel import Goal, Proof, Split, Theorem, replaced
from symrisk.kernel.optima import is_least
from symrisk.language import ONE, ZERO, Op, Term, build, substitute, subterms, transform
from symrisk.language.conditions import conditions, invertible
from symrisk.printing import Prose
from symrisk.prover.closed_forms import closed_form, optimise, resolve
from symrisk.prover.closed_forms.candidates import core, landscape
from symrisk.prover.closed_forms.support import holds, is_open

_LONGEST_IN_A_REASON = 120
_LIMIT_RULES = {
    "taylor": "Taylor expansion",
    "steps_of_powers": "the powers converge, by the spectral theorem",
    "vanishing": "the decaying terms tend to 0",
    "diverging": "its reciprocal tends to 0",
    "continuity": "continuity",
}


def close_sequences(chain: Chain) -> None:
    """What has no closed form in general is tried again where no ratio is 1, as for a geometric sum."""
    chain.apply(_closed_forms(chain), is_tidied=True)
    goal, needed = chain.goal, []
    with suppress(*FAILURES):
        needed = _ratios_not_one(chain)
    if needed and can_hold(chain.prover, goal, goal.assuming(*needed)):
        chain.goal = goal.assuming(*needed)
        if chain.apply(_closed_forms(chain), is_tidied=True):
            chain.conditions += needed
        else:
            chain.goal = goal


def _ratios_not_one(chain: Chain) -> list[Term]:
    """The conditions that no ratio is 1, apart from those that are known to hold."""
    ratios = [r for term in subterms(chain.current) if is_open(term) for r in _ratios(chain.short, term)]
    generic = (_not_one(ratio) for ratio in ratios if ratio.free and ratio.free <= chain.current.free)
    return [c for c in dict.fromkeys(generic) if not holds(chain.prover, chain.goal, c)]


def _ratios(short: Shortener, term: Term) -> Iterator[Term]:
    """By what a scalar recurrence, or a power in a finite sum, is multiplied at each step."""

    def slope(of: Term, variable: Term) -> Term:
        return short.evaluated(build.subtract(*(substitute(of, {variable: at}) for at in (ONE, ZERO))))

    match term.op, term.args:
        case Op.ITERATE, (state, _counter, next_state, *_) if term.is_scalar:
            yield slope(next_state, state)
        case Op.SUM, (index, _body, _first, last) if last is not build.INFINITY:
            for base, exponent in (part.args for part in subterms(term) if part.op is Op.POWER):
                if index in exponent.free:
                    step = slope(exponent, index)
                    yield base if step is ONE else build.power(base, step)


def _not_one(ratio: Term) -> Term:
    if ratio.is_scalar:
        return build.relation(ratio, "!=", ONE)
    return invertible(build.subtract(build.identity(ratio.shape.rows), ratio))


def _closed_forms(chain: Chain) -> Rewrite:
    def rewrite(_: Shortener, term: Term, why: list[Prose]) -> Term:
        for old, new in resolve(chain.prover, chain.goal.asking(term)):
            term = replaced(term, old, new)
            why.append(_how_closed(old))
        return _as_usually_written(_without_stale_names(term, chain.current))

    return rewrite


def _how_closed(term: Term) -> Prose:
    if term.op in (Op.OPTIMUM, Op.LIMIT, Op.INTEGRAL):
        return ("the value of ", term)
    return ("limit of the partial sums",) if build.INFINITY in term.args else (BY_INDUCTION,)


def _as_usually_written(term: Term) -> Term:
    """With 1 - a for -(a - 1), and log(a/b) for log a - log b."""

    def signs(part: Term) -> Term:
        return (negated_inside(part.args[0]) or part) if part.op is Op.NEGATE else part

    def logarithms(part: Term) -> Term:
        if part.op is not Op.ADD or len(part.args) != 2:
            return part
        first, second = part.args
        if second.op is not Op.NEGATE:
            return part
        pair = (first, *second.args)
        if any(side.op is not Op.FUNCTION or side.data != "log" for side in pair):
            return part
        return build.function("log", build.divide(*(side.args[0] for side in pair)))

    return transform(transform(term, signs), logarithms)


def _without_stale_names(term: Term, before: Term) -> Term:
    """A name whose value has been replaced would hide the new value."""
    known = set(subterms(before))
    names = {
        t.data
        for t in known
        if t.op is Op.NAMED and contains(t, Op.ITERATE, Op.OPTIMUM, Op.LIMIT, Op.SUM, Op.PRODUCT)
    }
    return transform(
        term, lambda t: t.args[0] if t.op is Op.NAMED and t.data in names and t not in known else t
    )


def close(chain: Chain) -> None:
    """The theorem of this line is about the optimum or limit as the user wrote it."""
    start, shown = chain.problem.goal, chain.current
    asked = start if start.op is shown.op else shown
    for goal, assumed in _settings(chain, asked):
        value = closed_form(chain.prover, goal, asked)
        if value is None:
            continue
        short = Shortener(goal.asking(shown).assuming(*conditions(value)), chain.problem.definitions)
        for form in dict.fromkeys((_as_usually_written(short.shortest(value)), value)):
            if found := certify(
                chain.prover, goal, start, form, through=value if form is not value else None
            ):
                chain.goal, chain.short = found.goal, short
                chain.conditions += assumed
                chain.record(form, _reason(short, shown, found.theorem), found.theorem)
                return


def close_if_infinite(chain: Chain) -> None:
    """∞ is no summand, so the theorem of this line is about the whole mean as the user wrote it."""
    found = None
    with suppress(*FAILURES):
        found = _certify_infinite(chain, chain.problem.goal)
    if found:
        chain.record(build.INFINITY, ("an inverse-Wishart mean is infinite",), found.theorem)


def _certify_infinite(chain: Chain, mean: Term) -> Certified | None:
    is_infinite = mean.is_scalar and build.INFINITY in subterms(chain.short.evaluated(mean))
    return certify(chain.prover, chain.goal, mean, build.INFINITY) if is_infinite else None


def _settings(chain: Chain, term: Term) -> Iterator[tuple[Goal, list[Term]]]:
    """The goal as it stands; where each stationary point exists; and in the generic case."""
    yield chain.goal, []
    search = landscape(chain.prover, chain.goal, term) if term.op is Op.OPTIMUM else None
    if not search:
        return
    for point in search.candidates:
        written = chain.short.shortest(point)
        needed = [c for c in conditions(written) if not holds(chain.prover, chain.goal, c)]
        narrower = chain.goal.assuming(*needed)
        if needed and can_hold(chain.prover, chain.goal, narrower):
            yield narrower, needed
    variable, *_ = term.args
    cases = optimise(chain.prover, chain.goal, term).cases if variable.is_scalar else ()
    generic = [c.conditions for c in cases if c.points and all(each.data != "=" for each in c.conditions)]
    if len(generic) == 1 and generic[0]:  # among several such cases, none is the answer
        yield chain.goal.assuming(*generic[0]), list(generic[0])


def _splits(proof: Proof) -> Iterator[Split]:
    if isinstance(proof, Split):
        yield proof
        for part in proof.parts:
            yield from _splits(part)


def asks_for_the_point(optimum: Term) -> bool:
    return optimum.data in ("argmin", "argmax")


def _reason(short: Shortener, term: Term, theorem: Theorem) -> Prose:
    splits = list(_splits(theorem.proof))
    if term.op is Op.LIMIT:
        used = [(words,) for rule, words in _LIMIT_RULES.items() if any(s.rule == rule for s in splits)]
        return next(iter(used), ("take the limit",))
    points = dict.fromkeys(
        split.parameters[0] for split in splits if split.rule in ("best_point", "best_as_it_stands")
    )
    if len(points) != 1:
        return ("compare the candidates, case by case",) if points else ("a bound that is approached",)
    point = short.shortest(next(iter(points)))
    variable, *_ = term.args
    is_shown = not asks_for_the_point(term) and reasons.is_brief(point)
    kind = "minimum" if is_least(term) else "maximum"
    where = (" at ", build.equation(variable, point)) if is_shown else ()
    return reasons.listed([_stationary(short, term, point), (f"global {kind}", *where)], "; ")


def _stationary(short: Shortener, optimum: Term, point: Term) -> Prose:
    variable, objective, *constraints = optimum.args
    if any(constraint.data == "=" for constraint in constraints):
        return ("Lagrange multipliers",)
    with suppress(*FAILURES):
        return _zero_slope(short, variable, objective, point)
    return ()


def _zero_slope(short: Shortener, variable: Term, objective: Term, point: Term) -> Prose:
    """The reason "set the gradient to 0", if the gradient is 0 at the point."""
    slope = short.evaluated(build.derivative(variable, core(objective, variable)))
    if short.reduced(short.read(substitute(slope, {variable: point}))):
        return ()
    noun = "derivative" if variable.is_scalar else "gradient"
    is_shown = length(slope) <= _LONGEST_IN_A_REASON and core(objective, variable) is objective
    return (f"set the {noun} ", slope, " to 0") if is_shown else (f"set the {noun} to 0",)

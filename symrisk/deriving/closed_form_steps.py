"""The last step of an optimum, a limit, a sequence or a series. Search finds the value; this says why."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from symrisk.deriving import reasons
from symrisk.deriving.chain import Chain
from symrisk.deriving.folded_form import with_sum_turned
from symrisk.deriving.length import length
from symrisk.deriving.line_proofs import can_hold, certify
from symrisk.deriving.rewrites import Rewrite
from symrisk.deriving.shortest_form import FAILURES, Shortener, contains
from symrisk.kernel import Goal, Proof, Split, Theorem
from symrisk.kernel.goals import replaced
from symrisk.language import ONE, ZERO, Op, Term, build, substitute, subterms, transform
from symrisk.language.conditions import conditions, invertible
from symrisk.printing import Prose
from symrisk.prover.closed_forms import closed_form, optimise, resolve
from symrisk.prover.closed_forms.candidates import core, landscape
from symrisk.prover.closed_forms.support import holds, is_open

_LONGEST_IN_A_REASON = 120
_LIMIT_RULES = {
    "taylor": "Taylor expansion",
    "settling": "the powers converge, by the spectral theorem",
    "steps_of_powers": "the powers converge, by the spectral theorem",
    "vanishing": "the decaying terms tend to 0",
    "diverging": "its reciprocal tends to 0",
    "continuity": "continuity",
}


def close_sequences(chain: Chain) -> None:
    """What stays open is tried again where no ratio is 1."""
    chain.apply(_closed_forms(chain), is_tidied=True)
    goal, needed = chain.goal, []
    with suppress(*FAILURES):
        ratios = [r for term in subterms(chain.current) if is_open(term) for r in _ratios(chain.short, term)]
        generic = (_not_one(ratio) for ratio in ratios if ratio.free and ratio.free <= chain.current.free)
        needed = [c for c in dict.fromkeys(generic) if not holds(chain.prover, goal, c)]
    if needed and can_hold(chain.prover, goal, goal.assuming(*needed)):
        chain.goal = goal.assuming(*needed)
        if chain.apply(_closed_forms(chain), is_tidied=True):
            chain.conditions += needed
        else:
            chain.goal = goal


def _ratios(short: Shortener, term: Term) -> Iterator[Term]:
    """By what a scalar recurrence, or a power in a finite sum, is multiplied at each step."""
    variable = term.args[0]

    def rise(of: Term) -> Term:
        return short.evaluated(build.subtract(*(substitute(of, {variable: at}) for at in (ONE, ZERO))))

    if term.op is Op.ITERATE and term.is_scalar:
        yield rise(term.args[2])
    elif term.op is Op.SUM and term.args[3] is not build.INFINITY:
        for power in (t for t in subterms(term) if t.op is Op.POWER and variable in t.args[1].free):
            step = rise(power.args[1])
            yield power.args[0] if step is ONE else build.power(power.args[0], step)


def _not_one(ratio: Term) -> Term:
    if ratio.is_scalar:
        return build.relation(ratio, "!=", ONE)
    return invertible(build.subtract(build.identity(ratio.shape.rows), ratio))


def _closed_forms(chain: Chain) -> Rewrite:
    def rewrite(_: Shortener, term: Term, why: list[Prose]) -> Term:
        for old, new in resolve(chain.prover, chain.goal.asking(term)):
            term = replaced(term, old, new)
            why.append(_how_closed(old))
        return _straightened(_without_stale_names(term, chain.current))

    return rewrite


def _how_closed(term: Term) -> Prose:
    if term.op in (Op.OPTIMUM, Op.LIMIT):
        return ("the value of ", term)
    return ("limit of the partial sums",) if build.INFINITY in term.args else ("by induction",)


def _straightened(term: Term) -> Term:
    """With 1 - a for -(a - 1), and log(a/b) for log a - log b."""

    def signs(part: Term) -> Term:
        return (with_sum_turned(part.args[0]) or part) if part.op is Op.NEGATE else part

    def logarithms(part: Term) -> Term:
        if part.op is not Op.ADD or len(part.args) != 2 or part.args[1].op is not Op.NEGATE:
            return part
        pair = (part.args[0], part.args[1].args[0])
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
        for form in dict.fromkeys((_straightened(short.shortest(value)), value)):
            if found := certify(
                chain.prover, goal, start, form, through=value if form is not value else None
            ):
                chain.goal, chain.short = found.goal, short
                chain.conditions += assumed
                chain.record(form, _reason(short, shown, found.theorem), found.theorem)
                return


def close_if_infinite(chain: Chain) -> None:
    """∞ is no summand, so the theorem of this line is about the whole mean as the user wrote it."""
    start = chain.problem.goal
    with suppress(*FAILURES):
        is_infinite = start.is_scalar and build.INFINITY in subterms(chain.short.evaluated(start))
        if is_infinite and (found := certify(chain.prover, chain.goal, start, build.INFINITY)):
            chain.record(build.INFINITY, ("an inverse-Wishart mean is infinite",), found.theorem)


def _settings(chain: Chain, term: Term) -> Iterator[tuple[Goal, list[Term]]]:
    """The goal as it stands; where each stationary point exists; and in the generic case."""
    yield chain.goal, []
    land = landscape(chain.prover, chain.goal, term) if term.op is Op.OPTIMUM else None
    for point in land.candidates if land else ():
        written = chain.short.shortest(point)
        needed = [c for c in conditions(written) if not holds(chain.prover, chain.goal, c)]
        narrower = chain.goal.assuming(*needed)
        if needed and can_hold(chain.prover, chain.goal, narrower):
            yield narrower, needed
    cases = optimise(chain.prover, chain.goal, term).cases if land and term.args[0].is_scalar else ()
    generic = [c.conditions for c in cases if c.points and all(each.data != "=" for each in c.conditions)]
    if len(generic) == 1 and generic[0]:  # among several such cases, none is the answer
        yield chain.goal.assuming(*generic[0]), list(generic[0])


def _splits(proof: Proof) -> Iterator[Split]:
    if isinstance(proof, Split):
        yield proof
        for part in proof.parts:
            yield from _splits(part)


def _reason(short: Shortener, term: Term, theorem: Theorem) -> Prose:
    splits = list(_splits(theorem.proof))
    if term.op is Op.LIMIT:
        used = [(words,) for rule, words in _LIMIT_RULES.items() if any(s.rule == rule for s in splits)]
        return next(iter(used), ("take the limit",))
    points = dict.fromkeys(split.parameters[0] for split in splits if split.rule == "best_point")
    if len(points) != 1:
        return ("compare the candidates, case by case",) if points else ("a bound that is approached",)
    point = short.shortest(next(iter(points)))
    is_shown = not term.data.startswith("arg") and reasons.is_brief(point)
    kind = "minimum" if "min" in term.data or term.data == "inf" else "maximum"
    where = (" at ", build.equation(term.args[0], point)) if is_shown else ()
    return reasons.listed([_stationary(short, term, point), (f"global {kind}", *where)], "; ")


def _stationary(short: Shortener, optimum: Term, point: Term) -> Prose:
    variable, objective, *constraints = optimum.args
    if any(constraint.data == "=" for constraint in constraints):
        return ("Lagrange multipliers",)
    with suppress(*FAILURES):
        slope = short.evaluated(build.derivative(variable, core(objective, variable)))
        if not short.reduced(short.read(substitute(slope, {variable: point}))):
            noun = "derivative" if variable.is_scalar else "gradient"
            is_shown = length(slope) <= _LONGEST_IN_A_REASON and core(objective, variable) is objective
            return (f"set the {noun} ", slope, " to 0") if is_shown else (f"set the {noun} to 0",)
    return ()

"""Guesses at the law of a term, at a posterior law, and at the inverse of a change of variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symrisk.express import express
from symrisk.kernel import Goal
from symrisk.kernel.density_rules import NEW, SPARE, likelihoods, log_image, log_joint
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.normal_form.free_moments import degree
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, ones, product, zeros
from symrisk.kernel.normal_form.rational_functions import cancel, factorise, reciprocal
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.language import ONE, ZERO, Op, Term, build, law_statements, unfold
from symrisk.language import substitute as substitute_terms
from symrisk.prover.closed_forms.support import written


def _law(name: str, subject: Term, *parameters: Poly | Term) -> Term:
    terms = (part if isinstance(part, Term) else written(cancel(part)) for part in parameters)
    return build.node(Op.LAW, subject, *terms, data=name)


def by_moments(goal: Goal, term: Term) -> Iterator[Term]:
    """Laws that a polynomial may have, with the parameters that give its mean and variance."""
    read = goal.context().read
    mean, variance = read(build.expectation(term)), cancel(read(build.variance(term)))
    laws = [read.randomness.law(variable) for variable in read(term).randoms]
    names = {law.name if law else "any" for law in laws}
    if names == {"normal"} and is_affine(read(term)):
        yield _law("normal", term, mean, variance)
    elif mean and variance and names <= {"normal", "gamma", "exponential", "chi-squared"}:
        rate = mean * reciprocal(variance)
        yield _law("gamma", term, mean * rate, rate)
    elif names == {"Poisson"}:
        yield _law("Poisson", term, mean)
    elif variance and names == {"beta"}:
        size = mean * (-mean + 1) * reciprocal(variance) - 1
        yield _law("beta", term, mean * size, (-mean + 1) * size)
    yield from filter(None, (law_statements.marginal(stated, term) for stated in goal.hypotheses))


def by_prior_times_likelihood(goal: Goal, prior: Term, data: Sequence[Term]) -> Iterator[Term]:
    """The law on the prior's support whose log density has the same slope."""
    parameter, laws = prior.args[0], likelihoods(goal, prior.args[0], data)
    if not laws:
        return
    read, symbol = goal.context().read, build.symbol("value of the parameter", *parameter.shape)
    value = read.setting.atom(symbol)
    slope = derivative(read(log_joint(prior, laws, symbol)), value)

    def at(poly: Poly, point: Poly) -> Poly:
        return substitute(cancel(poly), {value: point})

    if prior.data == "normal":
        precision = -derivative(slope, value)
        covariance = build.inverse(written(precision))
        mean = build.multiply(covariance, written(at(slope, zeros(slope.shape))))
        parameters = map(read, (mean, covariance)) if parameter.is_scalar else (mean, covariance)
        yield _law("normal", parameter, *parameters)
    elif prior.data == "Dirichlet":
        yield _law("Dirichlet", parameter, at(slope, ones(parameter.shape.rows)) + ones(parameter.shape.rows))
    else:
        yield from _with_slope(parameter, slope, value, law_statements.ends(prior))


def _with_slope(
    subject: Term, slope: Poly, value: Atom, ends: tuple[Term | None, Term | None]
) -> Iterator[Term]:
    """The law between these ends whose log density has this derivative, if it is a gamma or a beta law."""
    if ends in ((ZERO, None), (ZERO, ONE)):
        line = cancel(slope * of(value) * (-of(value) + 1 if ends[1] else constant(1)))
        if degree(line, lambda atom: atom == value, lambda atom: value in atom.symbols) in (0, 1):
            first, second = (substitute(line, {value: constant(at)}) for at in (0, 1))
            yield _law(
                "beta" if ends[1] else "gamma", subject, first + 1, -second + (1 if ends[1] else first)
            )


def by_change_of_variables(goal: Goal, subject: Term, laws: Sequence[Term]) -> Iterator[Term]:
    read, inverse = goal.context().read, inverse_of(goal, subject, [law.args[0] for law in laws])
    if inverse is not None:
        value = read.setting.atom(NEW)
        slope = derivative(read(log_image(laws, inverse)), value)
        for ends in ((ZERO, ONE), (ZERO, None)) if read.setting.atom(SPARE) not in slope.symbols else ():
            yield from _with_slope(subject, slope, value, ends)


def of_least(subject: Term, laws: Sequence[Term]) -> Iterator[Term]:
    if subject.data == "min" and [law.data for law in laws] == ["exponential"] * 2:
        yield _law("exponential", subject, build.add(*(law.args[1] for law in laws)))


def of_extreme(extreme: Term, sample: Term) -> tuple[Term, Term, Term] | None:
    """The law of (M - shift)/scale, with that shift and scale."""
    count, (low, high) = sample.args[0].args[0], law_statements.ends(sample)
    if sample.data == "uniform" and low and high:
        scale = high if low is ZERO else build.subtract(high, low)
        subject = build.divide(extreme if low is ZERO else build.subtract(extreme, low), scale)
        return _law("beta", subject, *((count, ONE) if extreme.data == "max" else (ONE, count))), low, scale
    if sample.data == "exponential" and extreme.data == "min":
        return _law("exponential", extreme, build.multiply(count, sample.args[1])), ZERO, ONE
    return None


def by_regression(goal: Goal, subject: Term, observed: Term) -> Term:
    """The law of one normal vector given another, in terms of their covariances."""
    read = goal.context().read

    def value(term: Term) -> Term:
        return written(read(term))

    across = value(build.covariance(subject, observed))
    gain = build.multiply(across, build.inverse(value(build.variance(observed))))
    surprise = value(build.subtract(observed, build.expectation(observed)))
    mean = build.add(value(build.expectation(subject)), build.multiply(gain, surprise))
    explained = build.multiply(gain, build.transpose(across))
    return _law("normal", subject, mean, build.subtract(value(build.variance(subject)), explained))


def with_mean(goal: Goal, subject: Term, mean: Term) -> Term:
    """The normal law about a conditional mean that a claim offers."""
    return _law("normal", subject, mean, goal.context().read(build.variance(build.subtract(subject, mean))))


def inverse_of(goal: Goal, subject: Term, variables: Sequence[Term]) -> tuple[Term, ...] | None:
    """The variables in terms of the subject's value, and of their sum if there are two."""
    first, *others = variables
    unknown = build.symbol("unknown")
    values = {first: unknown} | dict.fromkeys(others, build.subtract(SPARE, unknown))
    solved = _solved(goal, unfold(substitute_terms(subject, values)), unknown, NEW)
    return None if solved is None else (solved, *(build.subtract(SPARE, solved) for _ in others))


def _solved(goal: Goal, term: Term, unknown: Term, value: Term) -> Term | None:
    """Undo one operation after another, as long as the unknown is in one operand."""
    holders = [part for part in term.args if unknown in part.free]
    if term is unknown or len(holders) != 1:
        return value if term is unknown else _solved_ratio(goal, term, unknown, value)
    (inner,), rest = holders, [part for part in term.args if unknown not in part.free]
    match term.op, term.data, inner is term.args[0]:
        case Op.ADD, _, _:
            value = build.subtract(value, build.add(*rest))
        case Op.NEGATE, _, _:
            value = build.negate(value)
        case Op.MULTIPLY, _, _:
            value = build.divide(value, build.multiply(*rest))
        case Op.DIVIDE, _, is_above:
            value = build.multiply(value, *rest) if is_above else build.divide(rest[0], value)
        case Op.POWER, _, True:
            value = build.power(value, build.divide(ONE, *rest))
        case Op.POWER, _, False:
            value = build.divide(build.function("log", value), build.function("log", *rest))
        case Op.FUNCTION, "exp" | "log", _:
            value = build.function("log" if term.data == "exp" else "exp", value)
        case Op.FUNCTION, "sqrt", _:
            value = build.power(value, 2)
        case _:
            return None
    return _solved(goal, inner, unknown, value)


def _solved_ratio(goal: Goal, term: Term, unknown: Term, value: Term) -> Term | None:
    """Of a ratio of two affine functions."""
    read = goal.context().read
    x, (_, factors) = read.setting.atom(unknown), factorise(read(build.subtract(term, value)))
    line = product(base for base, power in factors if power > 0 and x in base.symbols)
    slope = derivative(line, x)
    if not slope or x in slope.symbols or is_random(term):
        return None
    return express(cancel(-substitute(line, {x: constant(0)}) * reciprocal(slope)))

"""Rules that show a law by its density, up to a constant factor: Bayes' rule and a change of variables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symrisk.kernel.context import Rejected, require
from symrisk.kernel.law_relations import claimed_law
from symrisk.kernel.limits import MEANS, mentions
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.sequent import Goal
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, law_statements, substitute
from symrisk.language.laws import LAWS
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh


def log_kernel(density: Term, variable: Term) -> Term:
    """The logarithm of a positive product, without the factors that do not hold the variable."""
    if variable not in density.free:
        return ZERO
    first = density.args[0] if density.args else density
    if density.op is Op.MULTIPLY and all(factor.is_scalar for factor in density.args):
        return build.add(
            *(log_kernel(factor, variable) for factor in density.args if variable in factor.free)
        )
    if density.op is Op.DIVIDE and variable not in density.args[1].free:
        return log_kernel(first, variable)
    if density.op is Op.DIVIDE:
        return build.subtract(*(log_kernel(part, variable) for part in density.args))
    if density.op is Op.POWER and variable not in density.args[1].free:
        return build.multiply(density.args[1], log_kernel(first, variable))
    if density.op is Op.POWER:
        return build.multiply(density.args[1], build.function("log", first))
    if density.op is Op.PRODUCT:
        index, factor, low, high = density.args
        return build.summation(index, log_kernel(factor, variable), low, high)
    if density.op is Op.FUNCTION and density.data in ("exp", "sqrt"):
        return first if density.data == "exp" else build.divide(log_kernel(first, variable), build.TWO)
    return build.function("log", density)


def _at(law: Term, point: Term) -> Term:
    return build.node(Op.LAW, point, *law.args[1:], data=law.data)


def _regular(law: Term) -> list[Term]:
    """What it takes for a law to have a density, beyond the ranges of its parameters."""
    if law.data != "normal":
        return []
    _, _, covariance = law.args
    return [build.relation(covariance if covariance.is_scalar else build.determinant(covariance), "!=", ZERO)]


def _fixed_like(term: Term, *taken: Term) -> Term:
    """A fixed symbol whose name is not in the terms."""
    return fresh(build.symbol(term.name, *term.shape), [v for root in taken for v in root.free])


class Likelihood(NamedTuple):
    datum: Term
    given: set[Term]
    single: Term  # the LAW of the datum, or of its typical member or entry
    counts: dict[Term, Term]  # of the indices in that


def _stated_likelihoods(goal: Goal) -> Iterator[Likelihood]:
    for statement in goal.hypotheses:
        is_each = statement.op is Op.FOR_ALL and len(statement.args) == 4
        conditional = statement.args[1] if is_each else statement
        if conditional.op is not Op.CONDITIONAL or conditional.args[0].op is Op.INDEPENDENT:
            continue
        law, *conditions = conditional.args
        subject, given = law.args[0], set(filter(is_random, conditions))
        if not is_each:
            yield Likelihood(subject, given, *law_statements.typical(law))
        elif subject.op is Op.MEMBER:
            (index, _, first, last), (family, position) = statement.args, subject.args
            apart = build.conditional(build.independent(family), conditions)
            is_apart = not {apart, build.for_all(index, apart, first, last)}.isdisjoint(goal.hypotheses)
            is_whole = (position, first, last) == (index, ONE, family.args[0]) and index not in goal.free
            if is_apart and is_whole:
                yield Likelihood(family, given, law, {index: last})


def likelihoods(goal: Goal, parameter: Term, data: Sequence[Term]) -> list[Likelihood] | None:
    """A law of each datum given the parameter and the data before it, or in place of those, independence."""
    found: list[Likelihood] = []
    conditionals = (h for h in goal.hypotheses if h.op is Op.CONDITIONAL and h.args[1:] == (parameter,))
    apart = [set(h.args[0].args) for h in conditionals if h.args[0].op is Op.INDEPENDENT]
    for _ in data:
        seen = {each.datum for each in found}
        for stated in _stated_likelihoods(goal):
            is_alone = stated.given == {parameter} and any({*seen, stated.datum} <= group for group in apart)
            if stated.datum in set(data) - seen and (is_alone or stated.given == {parameter, *seen}):
                found.append(stated)
                break
    return found if len(found) == len(data) else None


def log_joint(prior: Term, laws: Sequence[Likelihood], value: Term) -> Term:
    """The logarithm of prior times likelihood at a value of the parameter, less what does not hold it."""
    parameter, parts = prior.args[0], [log_kernel(law_statements.density(_at(prior, value)), value)]
    for law in laws:
        part = log_kernel(substitute(law_statements.density(law.single), {parameter: value}), value)
        for index, count in law.counts.items():
            part = build.summation(index, part, ONE, count)
        parts.append(part)
    return build.add(*parts)


def _is_constant(goal: Goal, term: Term, value: Term, within: Sequence[Term]) -> list[Goal]:
    """The goals that a term is the same at any two values that meet the statements."""
    other = {value: _fixed_like(value, value, term, *goal.hypotheses, *within)}
    both = goal.assuming(*within, *(substitute(statement, other) for statement in within))
    return both.showing(build.equation(term, substitute(term, other)))


def _support_inside(law: Term) -> list[Term]:
    """The same for two laws only if they have densities on one set, by one measure."""
    require(law.data != "any" and not LAWS[law.data].is_discrete, "this law has no density")
    return law_statements.support(law)


def bayes(goal: Goal, prior: Term) -> list[Goal]:
    """The posterior density is proportional to the prior density times the likelihood."""
    posterior, data = claimed_law(goal)
    parameter = posterior.args[0]
    is_prior = prior in goal.hypotheses and prior.op is Op.LAW and not any(map(is_random, prior.args[1:]))
    require(is_prior and prior.args[0] is parameter and parameter.op is Op.SYMBOL, "this is no prior")
    laws = likelihoods(goal, parameter, data) or []
    is_plain = all(term.op in VARIABLES and term is not parameter for term in data)
    require(laws and is_plain, "the law of the data given the parameter is not known")
    value = _fixed_like(parameter, goal.claim, *goal.hypotheses)
    inside = _support_inside(_at(prior, value))
    require(inside == _support_inside(_at(posterior, value)), "the supports differ")
    singles = [law.single for law in laws]
    moving = [part for law in singles for part in law_statements.support(law) if parameter in part.free]
    require(
        not moving and not any(mentions(law, *MEANS) for law in singles), "the support of the data may move"
    )
    gap = build.subtract(
        log_joint(prior, laws, value), log_kernel(law_statements.density(_at(posterior, value)), value)
    )
    regular = [statement for law in (prior, posterior, *singles) for statement in _regular(law)]
    return [*goal.showing(*regular), *_is_constant(goal.assuming(*regular), gap, value, inside)]


NEW, SPARE = build.symbol(r"\check{y}"), build.symbol(r"\check{s}")  # the new coordinates


def _require_new(goal: Goal) -> None:
    require(goal.free.isdisjoint((NEW, SPARE)), "the names of the new coordinates are in use")


def log_image(laws: Sequence[Term], inverse: Sequence[Term]) -> Term:
    """The logarithm of the joint density of the new coordinates, less what does not hold NEW."""
    slopes = [build.derivative(value, term) for term in inverse for value in (NEW, SPARE)]
    crossed = [build.multiply(slopes[0], slopes[-1]), build.multiply(*slopes[1:3])]
    jacobian = slopes[0] if len(laws) == 1 else build.subtract(*crossed)
    densities = (law_statements.density(_at(law, term)) for law, term in zip(laws, inverse, strict=True))
    stretch = build.function("log", build.function("abs", jacobian))
    return build.add(*(log_kernel(density, NEW) for density in densities), stretch)


def change_of_variables(goal: Goal, laws: tuple[Term, ...], inverse: tuple[Term, ...]) -> list[Goal]:
    """The subject is a function of one variable, or of two whose sum is the other coordinate.

    `inverse` gives the variables in terms of NEW and SPARE. It is a bijection from the claimed support,
    with each positive value of the sum. The density that results must be the claimed one times a factor that
    is free of NEW.
    """
    law, given = claimed_law(goal)
    _require_new(goal)
    variables = [each.args[0] for each in laws]
    are_stated = all(each in goal.hypotheses and each.op is Op.LAW for each in laws) and 1 <= len(laws) <= 2
    are_plain = all(v.op is Op.SYMBOL and v.is_scalar for v in variables) and len(set(variables)) == len(
        inverse
    )
    is_fixed = not any(map(is_random, (*inverse, *(part for each in laws for part in each.args[1:]))))
    require(are_stated and are_plain and is_fixed and not given, "these are no laws of one or two scalars")
    old: dict[Term, Term] = {}
    for variable in variables:
        old[variable] = _fixed_like(
            variable, goal.claim, *goal.hypotheses, *inverse, NEW, SPARE, *old.values()
        )
    forward = [substitute(term, old) for term in (law.args[0], build.add(*variables))][: len(laws)]
    is_smooth = all(_is_elementary(term) for term in inverse) and not mentions(law.args[0], *MEANS)
    require(
        is_smooth and not is_random(forward[0]) and forward[0].is_scalar, "this is no smooth change of them"
    )
    new = [NEW, SPARE][: len(laws)]
    target = [*_support_inside(_at(law, NEW)), *(build.relation(spare, ">", ZERO) for spare in new[1:])]
    source = [part for each in laws for part in _support_inside(_at(each, old[each.args[0]]))]
    there, back = dict(zip(new, forward, strict=True)), dict(zip(old.values(), inverse, strict=True))
    onto = [*target, *(build.equation(term, value) for value, term in back.items())]
    into = [*source, *(build.equation(term, value) for value, term in there.items())]
    gap = build.subtract(log_image(laws, inverse), log_kernel(law_statements.density(_at(law, NEW)), NEW))
    regular = [statement for each in (law, *laws) for statement in _regular(each)]
    fixed = Goal(tuple(h for h in goal.hypotheses if not is_random(h)), build.equation(ONE, ONE)).assuming(
        *regular
    )
    return [
        *goal.showing(*regular),
        *([goal.asking(build.independent(*variables))] if len(laws) == 2 else []),
        *fixed.assuming(*source).showing(*(substitute(statement, there) for statement in onto)),
        *fixed.assuming(*target).showing(*(substitute(statement, back) for statement in into)),
        *_is_constant(fixed, gap, NEW, target),
    ]


def _is_elementary(term: Term) -> bool:
    """Where such a term and its derivative are defined on an open set, it is smooth."""
    if term.free.isdisjoint((NEW, SPARE)):
        return term.is_scalar
    is_smooth = term.op in (Op.SYMBOL, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER)
    return (is_smooth or (term.op is Op.FUNCTION and term.data in ("exp", "log"))) and all(
        map(_is_elementary, term.args)
    )


def extreme_of_sample(goal: Goal, extreme: Term, shift: Term, scale: Term) -> list[Goal]:
    """The subject is (M - shift)/scale. The largest M of n has the density n Fⁿ⁻¹ f; likewise the least."""
    law, given = claimed_law(goal)
    _require_new(goal)
    sample = law_of_sample(goal, extreme)
    point = build.add(shift, build.multiply(scale, NEW))
    single = sample and _at(sample, point)
    tail = single and law_statements.survival(single)
    if (
        sample is None
        or single is None
        or tail is None
        or given
        or is_random(point)
        or NEW in shift.free | scale.free
    ):
        raise Rejected("this is no extreme of a sample whose tails are known")
    count, target = sample.args[0].args[0], _support_inside(_at(law, NEW))
    beyond = build.subtract(ONE, tail) if extreme.data == "max" else tail
    actual = build.multiply(build.power(beyond, build.subtract(count, ONE)), law_statements.density(single))
    gap = build.subtract(log_kernel(actual, NEW), log_kernel(law_statements.density(_at(law, NEW)), NEW))
    subject = build.divide(build.subtract(extreme, shift), scale)
    goals = goal.showing(
        build.relation(scale, ">", ZERO), build.equation(law.args[0], subject), *_regular(law)
    )
    fixed = Goal(tuple(h for h in goal.hypotheses if not is_random(h)), goal.claim)
    fixed = fixed.assuming(build.relation(scale, ">", ZERO), *_regular(law))
    return [
        *goals,
        *fixed.assuming(*target).showing(*_support_inside(single)),
        *fixed.assuming(*_support_inside(single)).showing(*target),
        *_is_constant(fixed, gap, NEW, target),
    ]


def law_of_sample(goal: Goal, extreme: Term) -> Term | None:
    """The IID hypothesis about a family, if the term is its largest or its least member."""
    for sample in goal.hypotheses:
        is_sample = sample.op is Op.IID and sample.args[0].op is Op.FAMILY and sample.args[0].is_scalar
        if is_sample and extreme.op is Op.OPTIMUM and extreme.data in ("max", "min"):
            family, index = sample.args[0], extreme.args[0]
            whole = build.extreme(extreme.data, index, build.member(family, index), family.args[0])
            is_fixed = not any(map(is_random, sample.args[1:])) and index not in sample.free
            if extreme is whole and index.domain is Domain.INTEGER and is_fixed:
                return sample
    return None

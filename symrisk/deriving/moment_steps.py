"""The steps by which a mean or a covariance is worked out on paper."""

from __future__ import annotations

from collections.abc import Callable

from symrisk.deriving import reasons
from symrisk.deriving.length import length
from symrisk.deriving.noise_sources import BilinearForm, form_of, grouped, mean_like
from symrisk.deriving.product_steps import neat, on_letters, turned
from symrisk.deriving.reasons import degree_in, random_variables
from symrisk.deriving.rewrites import added, at_each, factors_of, is_zero, signed, unsigned
from symrisk.deriving.shortest_form import MOMENTS, Shortener, contains
from symrisk.express import times
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import ONE, Op, Term, build, rebuild, substitute, subterms
from symrisk.language.traverse import fresh
from symrisk.printing import Prose, summands

_MOST_PARTS = 5


def _linear(mean: Term) -> Term:
    """Sums and fixed factors, taken out of a mean."""
    body = mean.args[0]

    def inside(part: Term) -> Term:
        return _linear(mean_like(mean, part)) if is_random(part) else part

    if body.op in (Op.ADD, Op.NEGATE) or (body.op is Op.DIVIDE and not is_random(body.args[1])):
        return rebuild(body, [inside(arg) for arg in body.args])
    if body.op is Op.SUM:
        return rebuild(body, (body.args[0], inside(body.args[1]), *body.args[2:]))
    factors = factors_of(body)
    random = [at for at, factor in enumerate(factors) if is_random(factor)]
    if len(factors) > 1 and len(random) == 1:
        return build.multiply(*map(inside, factors))
    scales = [factor for factor in factors[: random[0] if random else 0] if factor.is_scalar]
    rest = [factor for at, factor in enumerate(factors) if at >= (random or [0])[0] or not factor.is_scalar]
    return times([*scales, mean_like(mean, build.multiply(*rest))]) if scales else mean


def _by_linearity(_: Shortener, mean: Term, why: list[Prose]) -> Term:
    why.append(("linearity",))
    return _linear(mean) if mean.op is Op.EXPECTATION else mean


def _vanishes(short: Shortener, moment: Term) -> bool:
    return not short.reduced(short.read(moment))


def _is_affine(short: Shortener, term: Term) -> bool:
    poly = short.read(term)
    is_linear = all(degree_in(poly, variable) in (0, 1) for variable in random_variables(term))
    return is_linear and all(len(monomial.randoms) < 2 for monomial in poly.summands())


def _multiplied_out(
    short: Shortener,
    lefts: list[Term],
    rights: list[Term],
    of: Callable[[Term, Term], Term],
    why: list[Prose],
) -> tuple[Term, bool]:
    """A bilinear moment, summed over pairs of parts; and whether every cross term vanishes."""
    squares: list[Term] = []
    crosses: list[Term] = []
    vanished = []
    for at, (left_sign, left) in enumerate(map(unsigned, lefts)):
        for other, (right_sign, right) in enumerate(map(unsigned, rights)):
            term = of(left, right)
            is_twice = lefts == rights and at != other and short.read(term) == short.read(of(right, left))
            is_cross = at != other if lefts == rights else random_variables(left) != random_variables(right)
            if is_cross and _vanishes(short, term):
                vanished.append((left, right))
            elif not (is_twice and other < at):
                doubled = times([build.TWO, term]) if is_twice else term
                (crosses if is_cross else squares).append(signed(left_sign != right_sign, doubled))
    variables = random_variables(*(side for pair in vanished for side in pair))
    has_means = of(lefts[-1], rights[-1]).op is Op.EXPECTATION
    facts = [
        reasons.independence(short, variables),
        reasons.zero_means(short, vanished) if has_means else (),
    ]
    opening = "expand" if not vanished else "other cross terms vanish" if crosses else "cross terms vanish"
    why.append(reasons.listed([(opening,), reasons.listed(facts)], ": "))
    return added([*squares, *crosses], of(lefts[0], rights[0]).shape), not crosses


def _split(short: Shortener, mean: Term, why: list[Prose]) -> Term:
    """The mean of a product of two sums."""
    form = form_of(mean.args[0]) if mean.op is Op.EXPECTATION else None
    if form is None or contains(mean.args[0], *MOMENTS):
        return mean
    lefts, rights = (grouped(short, side, summands(side)) for side in form[:2])
    is_affine = form.left.is_column and all(_is_affine(short, side) for side in form[:2])
    if 1 < max(len(lefts), len(rights)) <= _MOST_PARTS:
        own: list[Prose] = []
        expanded, is_clean = _multiplied_out(
            short, lefts, rights, lambda u, v: mean_like(mean, form.of(u, v)), own
        )
        variables = random_variables(mean)
        is_dependent = len(variables) > 1 and not reasons.independence(short, variables)
        if is_clean or is_dependent or not (is_affine or any(not v.is_column for v in variables)):
            why.extend(own)
            return expanded
    return _mean_and_spread(short, mean, form, why) if is_affine else mean


def _random_part(term: Term) -> Term:
    return added(filter(is_random, summands(term)), term.shape)


def _mean_and_spread(short: Shortener, mean: Term, form: BilinearForm, why: list[Prose]) -> Term:
    given, (left, right) = mean.args[1:], form[:2]
    means = [short.evaluated(mean_like(mean, side)) for side in (left, right)]
    is_centred = any(map(is_zero, means))
    is_known = not contains(short.evaluated(mean), *MOMENTS)
    if (is_centred and (len(summands(left)) == 1 or not (left.is_scalar or contains(left, Op.FAMILY)))) or (
        not is_known and left is not right
    ):
        return mean
    is_outer, is_square = not mean.is_scalar, left is right
    left, right = (_random_part(side) for side in (left, right))
    pair = (left, right) if is_outer else (right, left)
    spread = build.variance(left, given) if left is right else build.covariance(*pair, given)
    if not is_outer and not left.is_scalar:
        spread = build.trace(build.multiply(*form.core, spread))
    if is_centred:
        side = form.right if is_zero(means[1]) else form.left
        why.append((build.equation(mean_like(mean, side), build.zeros(side.shape)),))
        return spread
    why.append(("squared mean plus variance" if is_square else "product of means plus covariance",))
    return build.add(form.of(*(unsigned(m)[1] if is_square else m for m in means)), spread)


def _covariance(like: Term, left: Term, right: Term) -> Term:
    given = like.args[2:]
    return (
        build.variance(left, given, like.data or "Var")
        if left is right
        else build.covariance(left, right, given)
    )


def _bilinear(short: Shortener, spread: Term, why: list[Prose]) -> Term:
    """The covariance of sums."""
    if spread.op is not Op.COVARIANCE:
        return spread
    lefts, rights = ([part for part in summands(side) if is_random(part)] for side in spread.args[:2])
    if not lefts or not rights or max(len(lefts), len(rights)) > _MOST_PARTS:
        return spread
    is_one_map = len(random_variables(spread)) == 1 and not contains(spread, Op.FAMILY, Op.EXPECTATION)
    if is_one_map and not spread.is_scalar:
        lefts, rights = [build.add(*lefts)], [build.add(*rights)]
    if len(lefts) > 1 or len(rights) > 1:
        return _multiplied_out(short, lefts, rights, lambda u, v: _covariance(spread, u, v), why)[0]
    (left_sign, left), (right_sign, right) = unsigned(lefts[0]), unsigned(rights[0])
    why.append(("a constant has no variance",))
    return signed(left_sign != right_sign, _covariance(spread, left, right))


def _scaled(term: Term) -> tuple[list[Term], Term]:
    """Fixed factors, and the random column that they multiply."""
    if term.op is Op.DIVIDE and not is_random(term.args[1]):
        scales, rest = _scaled(term.args[0])
        return [build.divide(ONE, term.args[1]), *scales], rest
    if term.op is Op.ADD:
        parts = [_scaled(unsigned(part)[1]) for part in term.args]
        if len({vector for _, vector in parts}) > 1 or (vector := parts[0][1]).is_scalar:
            return [], term
        maps = (neat(times([*scales, build.identity(vector.shape.rows)])) for scales, _ in parts)
        return [
            build.add(*(signed(unsigned(part)[0], m) for part, m in zip(term.args, maps, strict=True)))
        ], vector
    *scales, last = factors_of(neat(term))
    return ([], term) if any(map(is_random, scales)) or not last.is_column else (scales, last)


def _covariance_of_images(short: Shortener, spread: Term, why: list[Prose]) -> Term:
    (before, left), (after, right) = map(_scaled, spread.args[:2])
    if left.op is Op.SUM and right.op is Op.SUM and _is_affine(short, left):
        i = left.args[0]
        j = fresh(build.symbol("j" if i.name != "j" else "k", domain=i.domain), {*left.free, *right.free, i})
        pair = build.covariance(left.args[1], substitute(right.args[1], {right.args[0]: j}), spread.args[2:])
        inside = build.summation(i, build.summation(j, pair, *right.args[2:]), *left.args[2:])
        why.append(("covariance is bilinear",))
    elif before or after:
        inside = _covariance(spread, left, right)
        why.append(("fixed factors come out",))
    else:
        return spread
    if all(factor.is_scalar for factor in (*before, *after)):
        scale = times([*before, *after])
        return times([min(short.plain(scale), scale, key=length), inside])
    return neat(times([*before, inside, turned(short, times(after))]))


def _moments_out(short: Shortener, moment: Term, why: list[Prose]) -> Term:
    """Fixed matrices come out, which leaves means such as that of εεᵀ."""
    if moment.op is Op.COVARIANCE:
        return _covariance_of_images(short, moment, why)
    poly, variables = short.read(moment.args[0]), random_variables(moment)
    if any(degree_in(poly, v) not in (1, 2) or not v.is_column or v.op is Op.FAMILY for v in variables):
        return moment
    new = on_letters(short, moment, short.without_laws.plain)
    if contains(new, Op.SUM, Op.ENTRY) or len(summands(new)) > 2 or new.op is Op.EXPECTATION:
        return moment
    why.append(("linearity",))
    why.append(("cyclic trace",) if contains(new, Op.TRACE) and not contains(moment, Op.TRACE) else ())
    why.append(reasons.independence(short, variables))
    return new


def _condition(short: Shortener, mean: Term, why: list[Prose]) -> Term:
    """Average first over the variables whose mean and covariance are enough."""
    if mean.op is not Op.EXPECTATION or len(mean.args) > 1:
        return mean
    poly, variables = short.read(mean.args[0]), random_variables(mean)
    easy = [v for v in variables if v.is_column and degree_in(poly, v) in (1, 2)]
    hard = [variable for variable in variables if variable not in easy]
    if not easy or not hard:
        return mean
    inner = short.evaluated(build.expectation(mean.args[0], hard))
    why.append(("average over ", *reasons.named(easy), " given ", *reasons.named(hard)))
    why.append(reasons.independence(short, variables))
    if contains(inner, *MOMENTS):
        return mean
    return _linear(mean_like(mean, inner)) if is_random(inner) else inner


def _evaluate(short: Shortener, moment: Term, why: list[Prose]) -> Term:
    value = short.evaluated(moment)
    is_plain = _is_basic(moment) or (moment.op is Op.COVARIANCE and _is_affine(short, moment.args[0]))
    if contains(value, *MOMENTS) and length(value) >= length(moment) and is_plain:
        return moment
    if build.INFINITY in subterms(value) and value.is_scalar:
        value = build.INFINITY
    fact = build.equation(moment, value)
    if _is_basic(moment) and reasons.is_brief(value) and not reasons.is_by_named_law(short, moment):
        why.append((fact,))
    else:
        why.extend(reasons.laws_used(short, moment))
    return value


def _is_basic(moment: Term) -> bool:
    """Whether it is a first or second moment of bare variables."""
    form = form_of(moment.args[0]) if moment.op is Op.EXPECTATION else None
    sides = form[:2] if form and not form.core else moment.args[: 1 + (moment.op is Op.COVARIANCE)]
    return all(side.op in (Op.SYMBOL, Op.MEMBER) for side in sides)


def _sum_of_moments(short: Shortener, term: Term, why: list[Prose]) -> Term:
    """A double sum is split by whether its indices agree."""
    if term.op in MOMENTS:
        return _evaluate(short, term, why)
    if not contains(term, *MOMENTS):
        return term
    if term.args[1].op is not Op.SUM:
        return rebuild(term, [evaluate(short.within(term), arg, why) for arg in term.args])
    diagonal = _diagonal(term)
    if contains(value := short.evaluated(diagonal), *MOMENTS):
        value = term if not _vanishes(short, build.subtract(term, diagonal)) else diagonal
        why.append(("only terms with equal indices remain",))
        return value
    rest = short.evaluated(build.subtract(term, diagonal))
    why.append(("only terms with equal indices remain" if is_zero(rest) else "equal, then unequal indices",))
    return added([value, rest], term.shape)


def _diagonal(double: Term) -> Term:
    i, (j, body, *_), first, last = double.args[0], double.args[1].args, *double.args[2:]
    body = substitute(body, {j: i})
    is_variance = body.op is Op.COVARIANCE and body.args[0] is body.args[1]
    return build.summation(i, _covariance(body, *body.args[:2]) if is_variance else body, first, last)


by_linearity = at_each(MOMENTS, _by_linearity)
split = at_each(MOMENTS, _split)
bilinear = at_each(MOMENTS, _bilinear)
condition = at_each(MOMENTS, _condition)
moments_out = at_each(MOMENTS, _moments_out)
evaluate = at_each((*MOMENTS, Op.SUM), _sum_of_moments)

"""Writing out the random names under a mean, and sorting what they bring by its source of noise."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symrisk.deriving import reasons
from symrisk.deriving.product_steps import has_substituted, multiplied_out, written_out
from symrisk.deriving.reasons import degree_in, random_variables
from symrisk.deriving.rewrites import added, at_each, factors_of, transposed
from symrisk.deriving.shortest_form import MOMENTS, Shortener, contains, is_substituted
from symrisk.express import times
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.poly import Atom, Poly, total
from symrisk.language import Op, Term, build, rebuild, subterms
from symrisk.printing import Prose


class BilinearForm(NamedTuple):
    """A product of two random factors, with perhaps fixed ones between them."""

    left: Term
    right: Term
    of: Callable[[Term, Term], Term]
    core: tuple[Term, ...] = ()


def form_of(body: Term) -> BilinearForm | None:
    match body.op, body.args:
        case Op.POWER, (base, exponent) if exponent is build.TWO and body.is_scalar:
            side = base.args[0] if base.op is Op.NORM else base
            return BilinearForm(side, side, _inner_product)
        case Op.INNER, (left, right):
            return BilinearForm(left, right, _inner_product)
    factors = factors_of(body)
    if len(factors) < 2:
        return None
    first, *core, last = factors
    if not (is_random(first) and is_random(last)) or any(map(is_random, core)):
        return None
    if first.op is Op.TRANSPOSE and last.is_column:
        return BilinearForm(first.args[0], last, lambda u, v: times([transposed(u), *core, v]), tuple(core))
    if first.is_column and not core and (last.op is Op.TRANSPOSE or body.is_scalar):
        return BilinearForm(first, transposed(last), lambda u, v: build.multiply(u, transposed(v)))
    return None


def _inner_product(one: Term, other: Term) -> Term:
    if one is other:
        return build.power(one if one.is_scalar else build.norm(one), 2)
    product = build.multiply(transposed(one), other)
    return product if product.is_scalar else build.trace(product)


def _origin(short: Shortener, whole: Term) -> Callable[[Term], frozenset[Term]]:
    """The noises that a part depends on: the random vectors in which the whole is linear."""
    poly = short.read(whole)
    noises = {v for v in random_variables(whole) if v.is_column and degree_in(poly, v) == 1}
    return lambda part: part.free & noises if noises else frozenset(random_variables(part))


def grouped(short: Shortener, whole: Term, parts: list[Term]) -> list[Term]:
    origin = _origin(short, whole)
    groups: dict[frozenset[Term], list[Term]] = {}
    for part in parts:
        groups.setdefault(origin(part), []).append(part)

    def place(noises: frozenset[Term]) -> tuple[bool, bool]:
        """The fixed part comes first, and a group whose noises all occur in another comes early."""
        return bool(noises), not any(noises < other for other in groups)

    return [build.add(*groups[noises]) for noises in sorted(groups, key=place)]


def _by_origin(short: Shortener, term: Term) -> Term:
    """A term with its random names written out, as its fixed part and then each source of noise."""
    parts = multiplied_out(term)
    if any(map(has_substituted, parts)):
        poly = short.read(term)
        groups: dict[frozenset[Atom], list[Poly]] = {}
        for monomial in poly.summands():
            groups.setdefault(monomial.randoms, []).append(monomial)
        return added(
            (short.best(total(groups[key], poly.shape)) for key in sorted(groups, key=len)), term.shape
        )
    return added((short.clearer(group) for group in grouped(short, term, parts)), term.shape)


def _regrouped(short: Shortener, term: Term) -> Term:
    if not has_substituted(term):
        return term
    form = form_of(term)
    if form and (form.left is form.right or term.is_scalar):
        return form.of(*(_by_origin(short, side) for side in (form.left, form.right)))
    if term.op is Op.NAMED and _has_square(term):
        return _regrouped(short, term.args[0])
    if term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.SUM) and _has_square(term):
        return rebuild(term, [_regrouped(short.within(term), arg) for arg in term.args])
    return _by_origin(short, term)


def _has_square(term: Term) -> bool:
    forms = (form_of(part) for part in subterms(term) if is_random(part))
    return any(form and form.left is form.right for form in forms)


def _substitute(short: Shortener, moment: Term, why: list[Prose]) -> Term:
    count = 2 if moment.op is Op.COVARIANCE else 1
    sides, conditioned_on = moment.args[:count], moment.args[count:]
    names = [term for term in subterms(moment) if is_substituted(term)]
    if not names:
        why.append((reasons.DEFINITION, *reasons.named(side for side in sides if side.op is Op.NAMED)))
        opened = [
            side.args[0] if side.op is Op.NAMED and not contains(side, *MOMENTS) else side for side in sides
        ]
        return rebuild(moment, [*opened, *conditioned_on])
    first_of_each: dict[str, Term] = {}
    for name in names:
        first_of_each.setdefault(name.name, name)
    why.append(("substitute ", *reasons.named(first_of_each.values())))
    return rebuild(moment, [*(_regrouped(short, side) for side in sides), *conditioned_on])


def _substitute_literally(_: Shortener, moment: Term, why: list[Prose]) -> Term:
    """For when regrouping would bring in an inverse that is not known to exist."""
    why.append(("substitute the definitions",))
    form = form_of(moment.args[0]) if moment.op is Op.EXPECTATION else None
    if form is None or not has_substituted(moment):
        return written_out(moment)
    return mean_like(moment, form.of(*(build.add(*multiplied_out(side)) for side in (form.left, form.right))))


def mean_like(like: Term, body: Term) -> Term:
    """The mean of another body, under the same conditioning."""
    _, *conditioned_on = like.args
    return rebuild(like, (body, *conditioned_on)) if is_random(body) else body


substitute_definitions = at_each(MOMENTS, _substitute)
substitute_literally = at_each(MOMENTS, _substitute_literally)

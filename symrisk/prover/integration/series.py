"""Plans for a series, or a sum of binomial coefficients: polynomial multiples of the standard ones."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import factorial

from symrisk.errors import Undecided
from symrisk.kernel.integrals import from_zero
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, of_scalars
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.kernel.standard_integrals import standard_series
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, subterms, unfold
from symrisk.prover.closed_forms.roots import coefficients
from symrisk.prover.closed_forms.support import FAILURES, written
from symrisk.prover.integration.kernels import grouped
from symrisk.prover.integration.plan import Multiple, Plan, Setting

_MOST_EARLIER = 2
_NO_SERIES = "no rule gives the value of this series"
Candidate = tuple[str, tuple[Term, ...]]  # the name of a standard series, and its parameters


def plans(setting: Setting) -> Iterator[Plan]:
    """The index is an integer. The standard series start at 0, so this one may have to start earlier."""
    index = setting.variable
    counter = build.symbol(index.name, domain=Domain.NATURAL)
    for earlier in range(_MOST_EARLIER + 1):
        longer, gained = from_zero(setting.whole, earlier)
        is_as_stated = setting.whole.first is ZERO and not earlier
        try:
            plan = _from_zero(setting.over((setting.whole if is_as_stated else longer).renamed(counter)))
        except FAILURES:
            continue
        value = build.add(plan.value, *map(build.negate, gained))
        yield plan if is_as_stated else Plan(value, "reindex", (index, earlier), (plan,))


def _from_zero(setting: Setting) -> Plan:
    k, multiples = setting.atom, []
    for scalars, factor in grouped(setting.poly, lambda atom: k in atom.symbols and atom != k).items():
        multiples += _multiples(setting, of_scalars(scalars) * factor, dict(scalars))
    if not multiples:
        raise Undecided(_NO_SERIES)
    return setting.combined(multiples)


def _multiples(setting: Setting, part: Poly, powers: dict[Atom, int]) -> list[Multiple]:
    """By Newton's formula, a polynomial is a sum of falling factorials, with its differences at 0."""
    k, index = setting.atom, setting.variable
    for name, parameters in _candidates(setting, powers):
        weight = cancel(part * reciprocal(setting.read(standard_series(name, index, 0, parameters).body)))
        by_power = coefficients(weight, k)
        if min(by_power) < 0 or any(k in coefficient.symbols for coefficient in by_power.values()):
            continue
        multiples = []
        for order in range(int(max(by_power)) + 1):
            if coefficient := cancel(substitute(weight, {k: constant(0)})) * Fraction(1, factorial(order)):
                known = standard_series(name, index, order, parameters)
                plan = Plan(
                    known.value, "known_series", (index, name, order, *parameters), (), known.conditions
                )
                multiples.append(Multiple(written(coefficient), known.body, plan))
            weight = substitute(weight, {k: of(k) + 1}) - weight
        return multiples
    raise Undecided(_NO_SERIES)


def _ratio(powers: Poly, k: Atom) -> Term:
    """The x for which a product of powers is a multiple of xᵏ."""
    ((scalars, _),) = powers.terms
    geometric = of_scalars(item for item in scalars if item[0].kind in (Kind.EXP, Kind.POWER))
    at_one, at_zero = (substitute(geometric, {k: constant(at)}) for at in (1, 0))
    return written(cancel(at_one * reciprocal(at_zero)))


def _candidates(setting: Setting, powers: dict[Atom, int]) -> Iterator[Candidate]:
    k, last, product = setting.atom, setting.whole.last, of_scalars(powers.items())
    if last is not build.INFINITY:
        yield from _finite_candidates(setting, product)
        return
    ratio = _ratio(product, k)
    yield from ((name, (ratio,)) for name in ("exponential", "integrated exponential"))
    rising = [atom.args[0] - of(k) for atom, power in powers.items() if atom.data == "gamma" and power > 0]
    for shape in (*(shape for shape in rising if k not in shape.symbols), constant(1)):
        yield "negative binomial", (ratio, written(shape))
    yield "logarithmic", (ratio,)
    for base in (of(atom) for atom, power in powers.items() if atom.kind is Kind.FACTOR and power == -2):
        by_power = coefficients(base, k)
        if by_power.keys() == {0, 1}:
            yield "inverse squares", (written(by_power[0] * reciprocal(by_power[1])),)


def _finite_candidates(setting: Setting, product: Poly) -> Iterator[Candidate]:
    k, last, read = setting.atom, setting.whole.last, setting.read
    parts = [part for part in subterms(unfold(setting.whole.body)) if setting.variable in part.free]
    remaining = read(last) - of(k)

    def falls(term: Term) -> bool:
        return read(term) == remaining

    bases = [
        base for base, exponent in (part.args for part in parts if part.op is Op.POWER) if falls(exponent)
    ]
    other = build.multiply(*bases) if bases else ONE
    rising = product * reciprocal(read(build.power(other, build.subtract(last, setting.variable))))
    yield from ((name, (_ratio(rising, k), other, last)) for name in ("binomial", "integrated binomial"))
    chosen = [part.args for part in parts if part.op is Op.FUNCTION and part.data == "binomial"]
    if len(chosen) == 2:
        (first, _), (second, _) = sorted(chosen, key=lambda pair: falls(pair[1]))
        yield "hypergeometric", (first, second, last)

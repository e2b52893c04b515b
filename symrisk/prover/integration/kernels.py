"""Recognising the kernel of a gamma, beta or normal density in an integrand, by its logarithm."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from symrisk.errors import Undecided
from symrisk.kernel.integrals import as_normal_mean, normal_weight
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.poly import Atom, Poly, Scalars, constant, of, of_scalars, total, zeros
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp, log_abs
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.kernel.standard_integrals import standard_integral
from symrisk.language import Term, build
from symrisk.prover.closed_forms.roots import coefficients
from symrisk.prover.closed_forms.support import written
from symrisk.prover.integration.plan import Multiple, Plan, Setting

_NO_KERNEL = "no rule gives the value of this integral"


def grouped(poly: Poly, matters: Callable[[Atom], bool]) -> dict[Scalars, Poly]:
    """The coefficient of each product of the atoms that matter."""
    groups: dict[Scalars, list[Poly]] = {}
    for (scalars, word), number in poly.terms.items():
        rest = tuple(item for item in scalars if not matters(item[0]))
        key = tuple(item for item in scalars if matters(item[0]))
        groups.setdefault(key, []).append(Poly({(rest, word): number}, poly.shape))
    return {key: total(parts, poly.shape) for key, parts in groups.items()}


def moving_part(poly: Poly, variable: Atom) -> Poly:
    return total((term for term in poly.summands() if variable in term.symbols), poly.shape)


def constant_ratio(top: Poly, bottom: Poly, variable: Atom) -> Poly:
    ratio = cancel(top * reciprocal(bottom))
    if variable in ratio.symbols:
        raise Undecided(_NO_KERNEL)
    return ratio


def _multiple(
    setting: Setting, part: Poly, name: str, orders: tuple[int, ...], *parameters: Term
) -> Multiple:
    known = standard_integral(name, setting.variable, orders, parameters)
    coefficient = written(constant_ratio(part, setting.read(known.body), setting.atom))
    plan = Plan(
        known.value, "known_integral", (setting.variable, name, orders, *parameters), (), known.conditions
    )
    return Multiple(coefficient, known.body, plan)


def by_normal_kernels(setting: Setting) -> Iterator[Plan]:
    """Powers of x times the exponential of a quadratic, over any interval; or times Φ, over the line."""
    x, multiples = setting.atom, []
    for scalars, coefficient in grouped(setting.poly, lambda atom: x in atom.symbols).items():
        power = dict(scalars).get(x, 0)
        chances = [atom for atom, _ in scalars if atom.data == "Phi" and not setting.whole.finite_ends]
        exponent = coefficients(
            log_abs(of_scalars(item for item in scalars if item[0] not in (x, *chances))), x
        )
        if power < 0 or max(exponent, default=0) != 2 or any(x in c.symbols for c in exponent.values()):
            return
        linear, precision = written(exponent.get(1, constant(0))), written(exponent[2] * -2)
        name, more = "normal", (setting.whole.first, setting.whole.last)
        if chances:
            line = coefficients(chances[0].args[0], x)
            name, more = "probit", (written(line.get(0, constant(0))), written(line.get(1, constant(0))))
        part = of_scalars(scalars) * coefficient
        multiples.append(_multiple(setting, part, name, (power,), linear, precision, *more))
    if multiples:
        yield setting.combined(multiples)


def by_positive_kernels(setting: Setting) -> Iterator[Plan]:
    """From 0 to ∞. A rational factor is kept whole if that makes one kernel, or else multiplied out."""
    u, multiples = setting.atom, []
    rational = (Kind.VARIABLE, Kind.FACTOR)
    for scalars, factor in grouped(setting.poly, lambda a: u in a.symbols and a.kind not in rational).items():
        logs = {atom: power for atom, power in scalars if atom.kind is Kind.LOG}
        part = cancel(factor) * of_scalars(item for item in scalars if item[0] not in logs)
        try:
            multiples += [_positive_kernel(setting, part, logs)] if part else []
        except Undecided:
            summands = grouped(part, lambda atom: u in atom.symbols).items()
            multiples += [_positive_kernel(setting, of_scalars(key) * c, logs) for key, c in summands]
    if multiples:
        yield setting.combined(multiples)


def _positive_kernel(setting: Setting, part: Poly, logs: dict[Atom, int]) -> Multiple:
    """The logarithm of the part is (a - 1) log u - buᶜ, or (a - 1) log u - p log(1 + buᶜ)."""
    u, (log_u,) = setting.atom, log_abs(of(setting.atom)).atoms()
    slopes = grouped(moving_part(log_abs(part), u), lambda atom: atom.kind is Kind.LOG and u in atom.symbols)
    shape = slopes.pop(((log_u, 1),), constant(0)) + 1
    if len(slopes) != 1 or u in shape.symbols or min(logs.values(), default=0) < 0:
        raise Undecided(_NO_KERNEL)
    ((key, slope),), whole = slopes.items(), part * of_scalars(logs.items())
    if not key:
        parameters = map(written, (shape, *_scaled_power(-slope, u)))
        return _multiple(setting, whole, "gamma", (logs.get(log_u, 0),), *parameters)
    (log_base, _), *_ = key
    if u in slope.symbols:
        raise Undecided(_NO_KERNEL)
    (base,) = log_base.args
    moving = moving_part(base, u)
    scale, power = _scaled_power(moving * reciprocal(base - moving), u)
    orders = (logs.get(log_u, 0), logs.get(log_base, 0))
    return _multiple(setting, whole, "beta", orders, *map(written, (shape, -slope, scale, power)))


def _scaled_power(poly: Poly, u: Atom) -> tuple[Poly, Poly]:
    """The b and c for which it is buᶜ."""
    power = constant_ratio(derivative(poly, u) * of(u), poly, u)
    return constant_ratio(poly, exp(power * log_abs(of(u))), u), power


def by_normal_mean(setting: Setting) -> Iterator[Plan]:
    """Over the whole space: exp(bᵀx - xᵀAx/2) times a factor whose mean the normal form knows."""
    x, variable = setting.atom, setting.variable
    groups = grouped(setting.poly, lambda atom: atom.kind is Kind.EXP and x in atom.symbols)
    if len(groups) != 1:
        return
    ((scalars, factor),) = groups.items()
    gradient = derivative(log_abs(of_scalars(scalars)), x)
    hessian = derivative(gradient, x)
    if hessian and x not in hessian.symbols:
        precision, linear = written(-hessian), written(substitute(gradient, {x: zeros(x.shape)}))
        with_law, mean = as_normal_mean(setting.goal, variable, written(factor), precision, linear)
        _, mass = normal_weight(variable, precision, linear)
        value = build.multiply(mass, written(with_law.context().read(mean)))
        yield Plan(value, "normal_integral", (variable, written(factor), precision, linear))

"""Rules that conclude an equation, or that carry any fact through a linear map."""

from __future__ import annotations

from symrisk.kernel.context import Context, Fact, Facts, Is, Rejected, finite, premise, require
from symrisk.kernel.normal_form import inverses, scalar_functions
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.free_moments import Variables
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, identity, of_size, ones, total
from symrisk.kernel.normal_form.poly import trace as trace_of
from symrisk.kernel.normal_form.rational_functions import cancel
from symrisk.kernel.normal_form.rewrite import Rewriter, RewriteRule
from symrisk.kernel.normal_form.substitution import substitute
from symrisk.kernel.normal_form.sums import order_letter, sum_over
from symrisk.language import Term
from symrisk.language.shapes import size_sum


def _linear(premises: Facts) -> Fact:
    """A premise that sums, traces and means keep true."""
    require(
        premises and premises[0].kind in (Is.ZERO, Is.NONNEGATIVE, Is.POSITIVE), "the premise is not linear"
    )
    return premises[0]


def rewritten(context: Context, poly: Poly, equations: Facts) -> Poly:
    rules = [RewriteRule(fact.poly) for fact in equations if fact.kind is Is.ZERO and fact.poly]
    return Rewriter(rules, context.read).normal(poly)


def given(context: Context, _: Facts, position: int) -> Fact:
    """A hypothesis. For an integer, n > 0 is given as n - 1 ≥ 0."""
    fact = context.hypothesis(position) if 0 <= position < len(context.hypotheses) else None
    if fact is None:
        raise Rejected(f"hypothesis {position} is not a usable fact")
    if fact.kind is Is.POSITIVE and fact.poly.is_scalar and scalar_functions.is_integer(fact.poly):
        return Fact(Is.NONNEGATIVE, fact.poly - 1)
    return fact


def rewrite(context: Context, premises: Facts) -> Fact:
    """The first premise, rewritten by the others."""
    require(premises, "there is nothing to rewrite")
    return Fact(premises[0].kind, rewritten(context, premises[0].poly, premises[1:]))


def difference(context: Context, premises: Facts, poly: Poly, count: int) -> Fact:
    """A poly, less what the first `count` premises rewrite it to."""
    return Fact(Is.ZERO, poly - rewritten(context, poly, premises[:count]))


def multiply(_: Context, premises: Facts, left: Poly, right: Poly) -> Fact:
    return Fact(Is.ZERO, cancel(left * premise(premises, 0, Is.ZERO) * right))


def add(_: Context, premises: Facts) -> Fact:
    kinds = [fact.kind for fact in premises if fact.kind is not Is.ZERO]
    require(premises and (len(kinds) < 2 or {*kinds} <= {Is.NONNEGATIVE, Is.POSITIVE}), "these do not add")
    kind = kinds[0] if kinds else Is.ZERO
    if Is.POSITIVE in kinds:
        kind = Is.POSITIVE
    return Fact(kind, cancel(total((fact.poly for fact in premises), premises[0].poly.shape)))


def transpose(_: Context, premises: Facts) -> Fact:
    require(premises, "there is nothing to transpose")
    return Fact(premises[0].kind, premises[0].poly.T)


def trace(_: Context, premises: Facts) -> Fact:
    return Fact(_linear(premises).kind, trace_of(premises[0].poly))


def sum_up(context: Context, premises: Facts, position: Atom) -> Fact:
    require(position.kind is Kind.INDEX and context.has_values(position), "the range may be empty")
    return Fact(_linear(premises).kind, sum_over(premises[0].poly, [position]))


def expect(context: Context, premises: Facts, given: Variables) -> Fact:
    return Fact(_linear(premises).kind, finite(context.read.randomness.expect(premises[0].poly, given)))


def iterated_mean(context: Context, _: Facts, poly: Poly, given: Variables) -> Fact:
    mean = context.read.randomness.expect
    return Fact(Is.ZERO, finite(mean(poly)) - finite(mean(mean(poly, given))))


def instantiate(context: Context, premises: Facts, position: Atom, value: Poly) -> Fact:
    require(premises and position.kind is Kind.INDEX, "only an index can be given a value")
    require(context.read.is_within(value, position.args[0]), "the value is not known to be in range")
    return Fact(premises[0].kind, substitute(premises[0].poly, {position: value}))


def inverse_law(_: Context, premises: Facts, on_the_left: bool) -> Fact:
    matrix = premise(premises, 0, Is.INVERTIBLE)
    inverse = inverses.inverse(matrix)
    return Fact(
        Is.ZERO, (inverse * matrix if on_the_left else matrix * inverse) - identity(matrix.shape.rows)
    )


def inverse_exists(_: Context, __: Facts, inverse: Poly) -> Fact:
    """The letter was admitted as a parameter, so what it inverts is invertible."""
    atom = inverse.atom
    if atom is None or atom.kind is not Kind.INVERSE:
        raise Rejected("this is not an inverse")
    (matrix,) = atom.args
    return Fact(Is.INVERTIBLE, matrix)


def one_sided_inverse(_: Context, premises: Facts, matrix: Poly, other: Poly) -> Fact:
    require(matrix.shape == other.shape == other.T.shape, "the matrices are not square")
    premise(premises, 0, Is.ZERO, matrix * other - identity(matrix.shape.rows))
    return Fact(Is.INVERTIBLE, matrix)


def penrose(_: Context, __: Facts, matrix: Poly, which: int) -> Fact:
    inverse = inverses.pseudoinverse(matrix)
    if which == 0:
        return Fact(Is.ZERO, inverse * matrix * inverse - inverse)
    if which == 1:
        return Fact(Is.ZERO, matrix * inverse * matrix - matrix)
    projection = inverse * matrix if which == 2 else matrix * inverse
    return Fact(Is.ZERO, projection - projection.T)


def gram_zero(_: Context, premises: Facts, matrix: Poly) -> Fact:
    """Over the reals, tr(ZᵀCZ) = 0 with C ≻ 0 makes Z = 0."""
    core = premise(premises, 1, Is.POSITIVE)
    premise(premises, 0, Is.ZERO, trace_of(matrix.T * core * matrix))
    return Fact(Is.ZERO, matrix)


def symmetric(_: Context, premises: Facts) -> Fact:
    matrix = premise(premises, 0, Is.NONNEGATIVE)
    return Fact(Is.ZERO, matrix - matrix.T)


def rank_is_trace(_: Context, __: Facts, matrix: Poly) -> Fact:
    return Fact(Is.ZERO, inverses.rank(matrix) - trace_of(matrix * inverses.pseudoinverse(matrix)))


def partition(_: Context, __: Facts, sizes: tuple[Term, ...], of_ones: bool) -> Fact:
    whole, parts = size_sum(sizes), [inverses.selector(sizes, at) for at in range(len(sizes))]
    target = ones(whole) if of_ones else identity(whole)
    pieces = (part * (ones(size) if of_ones else part.T) for part, size in zip(parts, sizes, strict=True))
    return Fact(Is.ZERO, total(pieces, target.shape) - target)


def order_is_skew(_: Context, __: Facts, size: Term) -> Fact:
    return Fact(Is.ZERO, order_letter(size) + order_letter(size).T)


def absolute(_: Context, premises: Facts) -> Fact:
    value = premise(premises, 0, Is.NONNEGATIVE)
    require(value.is_scalar, "only a scalar has an absolute value")
    return Fact(Is.ZERO, scalar_functions.abs_power(value) - value)


def power_of_positive(_: Context, premises: Facts, exponent: Poly) -> Fact:
    base = premise(premises, 0, Is.POSITIVE)
    require(
        base.is_scalar and scalar_functions.is_integer(exponent), "this is not an integer power of a scalar"
    )
    return Fact(
        Is.ZERO,
        scalar_functions.integer_power(base, exponent)
        - scalar_functions.exp(exponent * scalar_functions.log_abs(base)),
    )


def power_of_sign(_: Context, __: Facts, exponent: Poly) -> Fact:
    require(scalar_functions.is_integer(exponent), "the exponent is not an integer")
    return Fact(Is.ZERO, scalar_functions.integer_power(constant(-1), exponent) ** 2 - 1)


def power_step(context: Context, premises: Facts, base: Poly, first: Poly, second: Poly) -> Fact:
    """A^(a+b) is A^a A^b, if a and b are 0 or more, or A is invertible."""
    require(
        scalar_functions.is_integer(first) and scalar_functions.is_integer(second),
        "an exponent is not an integer",
    )
    if not (context.read.entails(first) and context.read.entails(second)):
        premise(premises, 0, Is.INVERTIBLE, base)
    both = inverses.power(base, first) * inverses.power(base, second)
    return Fact(Is.ZERO, inverses.power(base, first + second) - both)


def intertwine(
    context: Context, premises: Facts, left: Poly, middle: Poly, right: Poly, exponent: Poly
) -> Fact:
    """AX = XB gives AᵗX = XBᵗ."""
    require(
        scalar_functions.is_integer(exponent) and context.read.entails(exponent),
        "the exponent may be negative",
    )
    premise(premises, 0, Is.ZERO, left * middle - middle * right)
    return Fact(Is.ZERO, inverses.power(left, exponent) * middle - middle * inverses.power(right, exponent))


def root(_: Context, premises: Facts, squared: bool) -> Fact:
    matrix = premise(premises, 0, Is.NONNEGATIVE)
    letter = inverses.letter_of(Kind.ROOT, matrix)
    if squared:
        return Fact(Is.ZERO, letter * letter - matrix)
    return Fact(Is.POSITIVE if premises[0].kind is Is.POSITIVE else Is.NONNEGATIVE, letter)


def determinant_of_product(_: Context, __: Facts, left: Poly, right: Poly) -> Fact:
    require(left.shape == right.shape == right.T.shape, "the matrices are not square")
    return Fact(
        Is.ZERO, inverses.determinant(left) * inverses.determinant(right) - inverses.determinant(left * right)
    )


def determinant_of_update(_: Context, premises: Facts, left: Poly, right: Poly) -> Fact:
    """det(D + UV) is det(D) det(I + V D⁻¹ U)."""
    base = premise(premises, 0, Is.INVERTIBLE)
    require(left.shape == right.T.shape and left.shape.rows is base.shape.rows, "the shapes do not fit")
    turned = identity(right.shape.rows) + right * inverses.inverse(base) * left
    return Fact(
        Is.ZERO,
        inverses.determinant(base + left * right) - inverses.determinant(base) * inverses.determinant(turned),
    )


def rank_of_invertible(_: Context, premises: Facts) -> Fact:
    matrix = premise(premises, 0, Is.INVERTIBLE)
    return Fact(Is.ZERO, inverses.rank(matrix) - of_size(matrix.shape.rows))


def determinant_of_equal(_: Context, premises: Facts, matrix: Poly) -> Fact:
    other = matrix - premise(premises, 0, Is.ZERO)
    require(matrix.shape == matrix.T.shape, "the matrix is not square")
    return Fact(Is.ZERO, inverses.determinant(matrix) - inverses.determinant(other))


def null_vector(_: Context, premises: Facts, matrix: Poly) -> Fact:
    """tr(ZᵀCZ) = 0 with C ⪰ 0 makes CZ = 0."""
    core = premise(premises, 1, Is.NONNEGATIVE)
    premise(premises, 0, Is.ZERO, trace_of(matrix.T * core * matrix))
    return Fact(Is.ZERO, core * matrix)

"""Inverses, determinants and powers of matrices. Callers know that each is defined."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.characteristic import leverrier
from symrisk.kernel.normal_form.poly import (
    Poly,
    Word,
    constant,
    identity,
    make_atom,
    of,
    of_size,
    of_word,
    product,
    total,
    trace,
    unit,
    zeros,
)
from symrisk.kernel.normal_form.rational_functions import (
    DivisionByZero,
    cancel,
    factorise,
    is_evidently_nonzero,
    power_of_factor,
    reciprocal,
    split_content,
)
from symrisk.kernel.normal_form.scalar_functions import (
    counting_parts,
    integer_power,
    is_counting,
    rational_power,
)
from symrisk.language import ONE, Op, Shape, Term
from symrisk.language.shapes import size_sum


def letter_of(kind: Kind, matrix: Poly, *more: Poly, flips_shape: bool = False, heavier: int = 1) -> Poly:
    """The letter for a function that commutes with transposition."""
    chosen = min(matrix, matrix.T, key=lambda poly: poly.text)
    shape = chosen.T.shape if flips_shape else chosen.shape
    letter = of(make_atom(kind, (chosen, *more), shape=shape, symmetric=matrix == matrix.T, heavier=heavier))
    return letter if chosen is matrix else letter.T


def _content_with_sign(matrix: Poly) -> tuple[Poly, Poly]:
    """Like `split_content`, with one choice between M and -M that does not depend on transposition."""
    scalar, primitive = split_content(matrix)
    lead = min(primitive, primitive.T, key=lambda poly: max(poly.terms))
    return (-scalar, -primitive) if lead.terms[max(lead.terms)] < 0 else (scalar, primitive)


def _square_pieces(word: Word) -> list[Word]:
    pieces, start = [], 0
    for end, letter in enumerate(word, 1):
        if letter.shape.columns is word[0].shape.rows:
            pieces.append(word[start:end])
            start = end
    return pieces


def is_explicit(matrix: Poly) -> bool:
    """Whether the matrix is written out entry by entry."""
    if any(size.op is not Op.NUMBER for size in matrix.shape):
        return False
    letters = (letter for _, word in matrix.terms for letter in word)
    return all(letter.kind is Kind.UNIT and letter.args[0].number is not None for letter in letters)


def written_identity(size: Term) -> Poly:
    columns = (unit(constant(at + 1), size) for at in range(int(size.data)))
    return total((column * column.T for column in columns), Shape(size, size))


def _characteristic(matrix: Poly) -> list[tuple[Poly, Poly]]:
    """The pairs of `leverrier`, for a matrix that is written out."""

    def trace_over(square: Poly, order: int) -> Poly:
        return cancel(trace(square) * constant(Fraction(1, order)))

    size = matrix.shape.rows
    return list(leverrier(matrix, written_identity(size), int(size.data), trace_over, cancel))


def inverse(matrix: Poly) -> Poly:
    if matrix.is_scalar:
        return reciprocal(matrix)
    if not matrix:
        raise DivisionByZero("the zero matrix has no inverse")
    scalar, primitive = _content_with_sign(matrix)
    if is_explicit(primitive):
        adjugate, value = _characteristic(primitive)[-1]
        if not value:
            raise DivisionByZero("a matrix to invert is singular")
        return cancel(reciprocal(scalar * value) * adjugate)
    if len(primitive.terms) > 1:
        has_outer_product = any(letter.is_row for _, word in primitive.terms for letter in word)
        return reciprocal(scalar) * letter_of(Kind.INVERSE, primitive, heavier=4 if has_outer_product else 1)
    ((_, word),) = primitive.terms
    pieces = [_inverse_of_piece(piece) for piece in reversed(_square_pieces(word))]
    return product([reciprocal(scalar), identity(matrix.shape.rows), *pieces])


def _inverse_of_piece(word: Word) -> Poly:
    if len(word) == 1 and word[0].kind is Kind.INVERSE:
        return word[0].args[0].T if word[0].flipped else word[0].args[0]
    return letter_of(Kind.INVERSE, of_word(word))


def pseudoinverse(matrix: Poly) -> Poly:
    if not matrix:
        return matrix.T
    if matrix.is_scalar:
        return _scalar_pseudoinverse(matrix)
    words = list(matrix.by_word())
    if ONE in matrix.shape or (len(words) == 1 and any(letter.is_row for letter in words[0])):
        return matrix.T * pseudoinverse(trace(matrix.T * matrix))
    if is_explicit(matrix):
        # Decell's formula, from the last coefficient that is not 0. It must be 0 nowhere, or the rank varies.
        steps = [step for step in _characteristic(matrix * matrix.T) if step[1]]
        if not steps:
            return zeros(matrix.T.shape)
        partial, minors = steps[-1]
        if is_evidently_nonzero(minors):
            return cancel(reciprocal(minors) * matrix.T * partial)
    scalar, primitive = _content_with_sign(matrix)
    if not is_evidently_nonzero(scalar):
        scalar, primitive = constant(1), matrix
    return reciprocal(scalar) * letter_of(Kind.PSEUDOINVERSE, primitive, flips_shape=True)


def _scalar_pseudoinverse(scalar: Poly) -> Poly:
    number, factors = factorise(scalar)
    parts = [constant(number and 1 / Fraction(number))]
    for base, exponent in factors:
        if exponent < 0 or is_evidently_nonzero(base):
            parts.append(power_of_factor(base, -exponent))
        else:
            parts.append(rational_power(letter_of(Kind.PSEUDOINVERSE, base), exponent))
    return product(parts)


def _scalar_of(kind: Kind, matrix: Poly, sign: Sign = Sign.UNKNOWN) -> Poly:
    return of(make_atom(kind, (min(matrix, matrix.T, key=lambda poly: poly.text),), sign=sign, heavier=4))


def determinant(matrix: Poly) -> Poly:
    if matrix.is_scalar or not matrix:
        return trace(matrix)
    size = of_size(matrix.shape.rows)
    if is_explicit(matrix):
        return _characteristic(matrix)[-1][1]
    scalar, primitive = _content_with_sign(matrix)
    if len(primitive.terms) > 1:
        return integer_power(scalar, size) * _scalar_of(Kind.DETERMINANT, primitive)
    ((_, word),) = primitive.terms
    return product([integer_power(scalar, size), *map(_determinant_of_piece, _square_pieces(word))])


def _determinant_of_piece(word: Word) -> Poly:
    if len(word) == 1 and word[0].kind is Kind.INVERSE:
        return reciprocal(determinant(word[0].args[0]))
    return _scalar_of(Kind.DETERMINANT, of_word(word))


def rank(matrix: Poly) -> Poly:
    if is_explicit(matrix) and (value := cancel(trace(matrix * pseudoinverse(matrix)))).number is not None:
        return value
    return _scalar_of(Kind.RANK, matrix, Sign.NONNEGATIVE)


def power(base: Poly, exponent: Poly) -> Poly:
    """A power whose exponent is an integer at every value."""
    if base.is_scalar:
        return integer_power(base, exponent)
    if exponent.number is not None:
        return (
            base ** int(exponent.number) if exponent.number >= 0 else inverse(base) ** int(-exponent.number)
        )
    if all(not word for _, word in base.terms):
        return integer_power(Poly(base.terms), exponent) * identity(base.shape.rows)
    parts = counting_parts(exponent) if is_counting(exponent) else None
    return product(
        (base if part.number == 1 else letter_of(Kind.POWER, base, part)) ** multiple
        for part, multiple in parts or [(exponent, 1)]
    )


def diagonal_letter(column: Poly) -> Poly:
    size = column.shape.rows
    return of(make_atom(Kind.DIAGONAL, (column,), shape=Shape(size, size), symmetric=True))


def selector(sizes: Sequence[Term], part: int) -> Poly:
    """The columns of the identity that make up one part of a partition."""
    whole = size_sum(sizes)
    if len(sizes) == 1:
        return identity(whole)
    if all(size is ONE for size in sizes):
        return unit(constant(part + 1), whole)
    data = (tuple(sizes), part)
    return of(make_atom(Kind.BLOCK, data=data, shape=Shape(whole, sizes[part]), label=repr(data)))

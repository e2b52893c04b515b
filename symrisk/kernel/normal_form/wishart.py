"""Means of words in a centred iid normal matrix X, its pseudoinverse and its inverse Gram matrices.

With X = U D Vᵀ, such a word is U or V, times a power of D, times Uᵀ or Vᵀ. Two classical facts finish it:
U and V are uniform and independent of D, and the mean of an inverse Wishart matrix.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby

from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    constant,
    identity,
    make_atom,
    of,
    of_scalars,
    of_size,
    of_word,
    rotations,
    trace,
    zeros,
)
from symrisk.kernel.normal_form.rational_functions import is_evidently_nonzero, reciprocal
from symrisk.kernel.normal_form.record import Known
from symrisk.kernel.normal_form.scalar_functions import rational_power
from symrisk.language import Shape

Entails = Callable[[Poly], bool]
Spectral = tuple[int, int, int]  # the axis of X on the left, the power of D, the axis on the right


def integrate(term: Poly, design: Atom, variance: Poly, entails: Entails) -> tuple[Poly, Known] | None:
    """The mean over X of a monomial in which X occurs in one unbroken run of letters."""
    (((scalars, word), number),) = term.terms.items()
    holders = [item for item in scalars if design in item[0].randoms]
    rest = of_scalars(item for item in scalars if item not in holders) * number
    if not is_evidently_nonzero(variance):
        return None
    if not holders:
        found = _mean_of_word(word, design, variance, entails, is_traced=False)
        return found and (rest * found[0], found[1])
    holder, power = holders[0]
    if (
        len(holders) > 1
        or power != 1
        or holder.kind is not Kind.TRACE
        or any(design in a.randoms for a in word)
    ):
        return None
    found = _mean_of_word(_unbroken(holder.data, design), design, variance, entails, is_traced=True)
    return found and (rest * trace(found[0]) * of_word(word, term.shape.rows), found[1])


def is_integrable(term: Poly, design: Atom, entails: Entails) -> bool:
    """A negative power k of the least singular value has a mean if k is at most the gap between the sizes."""
    ((scalars, word),) = term.terms
    holders = [(atom, power) for atom, power in scalars if design in atom.randoms and power > 0]
    if len(holders) < sum(design in atom.randoms for atom, _ in scalars):
        return False
    if any(atom.kind is not Kind.TRACE for atom, _ in holders):
        return False
    lowest = 0
    for letters in (word, *(_unbroken(atom.data, design) for atom, power in holders for _ in range(power))):
        for is_own, run in groupby(letters, lambda letter: design in letter.randoms):
            spectral = _spectral_of_word(tuple(run), design) if is_own else (0, 0, 0)
            if spectral is None:
                return False
            lowest += min(0, spectral[1])
    rows, columns = map(of_size, design.shape)
    return not lowest or entails(rows - columns + lowest) or entails(columns - rows + lowest)


def _unbroken(word: Word, design: Atom) -> Word:
    """The word of a trace, turned so that its ends do not cut a run of X."""
    return word if word[0].is_row else min(rotations(word), key=lambda turn: design in turn[0].randoms)


def _spectral(letter: Atom, design: Atom) -> Spectral | None:
    if letter.upright == design:
        return (1, 1, 0) if letter.flipped else (0, 1, 1)
    if letter.kind not in (Kind.INVERSE, Kind.PSEUDOINVERSE) or list(letter.args[0].terms.values()) != [1]:
        return None
    ((scalars, word),) = letter.args[0].terms
    inner = None if scalars else _spectral_of_word(word, design)
    if inner is None:
        return None
    left, power, right = inner
    return (left, -power, right) if letter.flipped else (right, -power, left)


def _spectral_of_word(word: Word, design: Atom) -> Spectral | None:
    parts = [part for letter in word if (part := _spectral(letter, design))]
    if (
        not parts
        or len(parts) < len(word)
        or any(a[2] != b[0] for a, b in zip(parts, parts[1:], strict=False))
    ):
        return None
    return parts[0][0], sum(part[1] for part in parts), parts[-1][2]


def _mean_of_word(
    word: Word, design: Atom, variance: Poly, entails: Entails, is_traced: bool
) -> tuple[Poly, Known] | None:
    places = [at for at, letter in enumerate(word) if design in letter.randoms]
    before, run, after = word[: places[0]], word[places[0] : places[-1] + 1], word[places[-1] + 1 :]
    spectral = _spectral_of_word(run, design)
    sizes = [of_size(size) for size in design.shape]
    axis = next((axis for axis in (0, 1) if entails(sizes[1 - axis] - sizes[axis])), None)
    if spectral is None or axis is None:
        return None
    left, power, right = spectral
    rank, gap = sizes[axis], sizes[1 - axis] - sizes[axis]
    shape = Shape(design.shape[left], design.shape[right])
    if left != right:
        mean = zeros(shape) if entails(gap + power) else None
    else:
        if power >= 0:
            traced = trace((of(design).T * of(design)) ** (power // 2)) if power else rank
        elif power == -2 and entails(gap - 2):
            traced = rank * reciprocal((gap - 1) * variance)
        elif power == -4 and entails(gap - 4):
            traced = (
                rank
                * (rank + gap - 1)
                * rational_power(variance, -2)
                * reciprocal(gap * (gap - 1) * (gap - 3))
            )
        elif power == -2 and entails(constant(1) - gap) and is_traced and not before + after:
            traced = of(make_atom(Kind.INFINITE, label=design))
        else:
            return None
        mean = traced * reciprocal(sizes[left]) * identity(shape.rows)
    theorem = Known.INVERSE_WISHART if left == right and power < 0 else Known.ROTATION
    return None if mean is None else (of_word(before) * mean * of_word(after), theorem)

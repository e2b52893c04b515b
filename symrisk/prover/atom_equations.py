"""The equations that come with each kind of atom."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.indicators import ISZERO
from symrisk.kernel.normal_form.inverses import inverse
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, identity, of, of_size
from symrisk.kernel.normal_form.rational_functions import is_zero
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.kernel.normal_form.sums import IndexRole, index
from symrisk.language import Op
from symrisk.prover import determinants, function_facts
from symrisk.prover.completion import FAILURES, UNIT
from symrisk.prover.definite import invertibility, matrix_sign
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import scalar_sign
from symrisk.prover.updates import rank_one_update, resolvent

Steps = Iterator[Step]


def study(known: Knowledge, kinds: tuple[Kind, ...], *polys: Poly) -> bool:
    """Learn the laws of the new atoms of these kinds, in the polys and in what is known. True if any came."""
    everything = [*polys, *(step.poly for step in known.signs), *(e.step.poly for e in known.equations)]
    atoms = [atom for atom in nested_atoms(*everything) if atom.kind in kinds]
    found = False
    for atom in reversed(atoms):
        if known.is_new("laws", atom):
            with suppress(*FAILURES):
                for step in _LAWS[atom.kind](known, atom, atoms):
                    known.learn(step)
                    found = True
    return found


def learn_inverse(known: Knowledge, invertible: Step) -> None:
    for letter in inverse(invertible.poly).atoms():
        if letter.kind is Kind.INVERSE:
            known.note_inverse(letter.upright)
    for side in (True, False):
        known.learn(known.infer("inverse_law", [invertible], side))


def _inverse(known: Knowledge, atom: Atom, atoms: list[Atom]) -> Steps:
    step = known.infer("inverse_exists", (), of(atom))
    with suppress(*FAILURES):
        yield from rank_one_update(known, atom)
    learn_inverse(known, step)
    yield step
    for other in atoms:
        is_alike = other.kind is Kind.INVERSE and other.shape == atom.shape and other < atom
        if is_alike and other.args[0].by_word().keys() & atom.args[0].by_word().keys():
            second = known.infer("inverse_exists", (), of(other))
            known.later(1, partial(resolvent, known, step, second))
            known.later(1, partial(resolvent, known, second, step))


def _pseudoinverse(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    for which in range(4):
        yield known.infer("penrose", (), atom.args[0], which)


def _rank(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    is_full = False
    for matrix in dict.fromkeys((atom.args[0], atom.args[0].T)):
        gap, step = known.simplified(of(atom) - of_size(matrix.shape.columns))
        if not gap:
            is_full = True
            gram = known.infer("full_rank", [step], matrix)
            learn_inverse(known, gram)
            yield gram
        yield known.infer("rank_bound", (), matrix, (matrix.shape.columns,))
    if not is_full:
        yield known.infer("rank_is_trace", (), atom.args[0])


def _block(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    for of_ones in (False, True):
        yield known.infer("partition", (), atom.data[0], of_ones)


def _order(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    yield known.infer("order_is_skew", (), atom.shape.rows)


def _absolute(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    for inside in known.subexpressions(Op.NORM) if known.is_new("norms", None) else ():
        square = known.infer("congruence", [known.infer("unit_matrix", (), inside.shape.rows)], inside)
        known.learn(known.infer("trace", [square]))
    inner = substitute(
        atom.args[0],
        {i: of(index(str(at), i.args[0], IndexRole.STANDARD)) for at, i in enumerate(atom.indices)},
    )
    for value in (inner, -inner) if inner.number is None else ():
        if step := scalar_sign(known, Is.NONNEGATIVE, value):
            yield known.infer("absolute", [step])
            return


def _root(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    step = matrix_sign(known, Is.POSITIVE, atom.args[0]) or matrix_sign(known, Is.NONNEGATIVE, atom.args[0])
    if step:
        yield from (known.infer("root", [step], squared) for squared in (True, False))


def _power(known: Knowledge, atom: Atom, atoms: list[Atom]) -> Steps:
    base, exponent = atom.args
    others = [other for other in atoms if other.kind is Kind.POWER]
    for other in (other for other in others if other.args[0] == base and other != atom):
        gap = exponent - other.args[1]
        if gap.number is not None or is_zero(exponent + other.args[1]):
            with suppress(*FAILURES):
                second = gap if gap.number is not None else exponent
                is_plain = known.context.read.entails(second) and known.context.read.entails(other.args[1])
                support = None if is_plain else invertibility(known, base)
                yield known.infer("power_step", [support] if support else [], base, other.args[1], second)
    if not base.is_scalar:
        yield from _intertwined(known, base, exponent, others)
    elif base.number == -1:
        yield known.infer("power_of_sign", (), exponent)
    elif step := scalar_sign(known, Is.POSITIVE, base) or scalar_sign(known, Is.POSITIVE, -base):
        yield known.infer("power_of_positive", [step], exponent)


def _intertwined(known: Knowledge, base: Poly, exponent: Poly, powers: list[Atom]) -> Steps:
    """Move each letter X past Aᵗ, wherever AX = XB for a B whose power occurs, or for a number."""
    hints = known.subexpressions()
    polys = [base, *hints, *(equation.step.poly for equation in known.equations)]
    letters = [side for a in nested_atoms(*polys) if not of(a).is_scalar for side in (of(a), of(a.T))]
    for left in dict.fromkeys((base, base.T)):
        for middle in dict.fromkeys([left, *letters, *(hint for hint in hints if len(hint.terms) == 2)]):
            if middle.shape.rows is not left.shape.rows or middle.is_scalar:
                continue
            bases = [
                side for atom in powers for side in (atom.args[0], atom.args[0].T) if atom.args[1] == exponent
            ]
            size = middle.shape.columns
            for right in dict.fromkeys([*bases, identity(size), identity(size) * constant(0)]):
                if right.shape.rows is size or right.is_scalar:
                    gap, step = known.simplified(left * middle - middle * right)
                    if not gap:
                        yield known.infer("intertwine", [step], left, middle, right, exponent)
                        break


def _call(known: Knowledge, atom: Atom, atoms: list[Atom]) -> Steps:
    yield from function_facts.laws(known, atom, atoms)
    if atom.data == ISZERO and not atom.randoms:
        test = substitute(of(atom), {i: of(index(f"@{at}", i.args[0])) for at, i in enumerate(atom.indices)})
        yield from filter(None, [known.by_arithmetic(Is.ZERO, test)])


def _delta(known: Knowledge, atom: Atom, _: list[Atom]) -> Steps:
    if [letter.kind for letter in atom.data] == [Kind.UNIT] * 2 and not atom.indices:
        yield from filter(None, (known.by_arithmetic(Is.ZERO, of(atom) - UNIT * value) for value in (0, 1)))


_LAWS: dict[Kind, Callable[[Knowledge, Atom, list[Atom]], Steps]] = {
    Kind.INVERSE: _inverse,
    Kind.PSEUDOINVERSE: _pseudoinverse,
    Kind.RANK: _rank,
    Kind.BLOCK: _block,
    Kind.ORDER: _order,
    Kind.ABS: _absolute,
    Kind.ROOT: _root,
    Kind.POWER: _power,
    Kind.TRACE: _delta,
    Kind.CALL: _call,
    Kind.DETERMINANT: determinants.laws,
}
OUTRIGHT = (Kind.INVERSE, Kind.PSEUDOINVERSE, Kind.BLOCK, Kind.ORDER)
CONDITIONAL = tuple(kind for kind in _LAWS if kind is not Kind.DETERMINANT)

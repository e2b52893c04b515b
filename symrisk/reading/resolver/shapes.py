"""The most general shapes that fit some trees, given what is declared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from symrisk.reading.resolver import tree
from symrisk.reading.resolver.notation import Notation
from symrisk.reading.resolver.operators import OPERATORS, Signature
from symrisk.reading.resolver.shape_rules import Guess, ShapePass, Subject
from symrisk.reading.resolver.size_classes import Misfit, Pair, Size, Width
from symrisk.reading.resolver.symbols import Form, Level, Symbol
from symrisk.reading.resolver.tree import NOTHING_DECLARED, ONE, Declarations, Declared, Expr
from symrisk.reading.syntax import Tag, core

_OF_ARRAYS = (Signature.SQUARE_TO_SCALAR, Signature.ARRAY_TO_SCALAR, Signature.DIAGONAL, Signature.FLIPPED)


class Shape(NamedTuple):
    """Each size is a number, a size that the author wrote, or a new letter."""

    rows: Expr
    columns: Expr

    @property
    def form(self) -> Form:
        return Form.MATRIX if self.columns != ONE else Form.SCALAR if self.rows == ONE else Form.VECTOR


@dataclass(frozen=True)
class Shapes:
    of: dict[Symbol, Shape]  # for a family, of each member; for a function, of its value
    parts: dict[Expr, Shape]  # of every subtree. One with an I or a 0 in it may have others elsewhere.
    counts: dict[Symbol, tuple[Expr, ...]]  # how far each index of a family runs from 1
    sequences: frozenset[Symbol]  # the families that have no one such range, as with x_0 or x_{t+1}
    ranges: dict[Expr, Expr]  # where each sum without an upper limit ends
    wholes: dict[Symbol, Symbol]  # the array of which x_i or x_{ij} is an entry, or the column x_i a row
    pinned: dict[Expr, Expr]  # the numbers that explicit matrices give to letters
    sizes: tuple[Symbol, ...]  # the letters in all of these


def infer_shapes(
    trees: Sequence[Expr], declared: Declarations = NOTHING_DECLARED, notation: Notation | None = None
) -> Shapes:
    """Raises `Misfit`. What the notation merely suggests of a name is given up if it does not fit."""
    tried: list[dict[Subject, Guess]] = []
    misfits: list[Misfit] = []
    for guesses in _attempts(trees, declared, notation or Notation()):
        if guesses not in tried:
            tried.append(guesses)
            try:
                return _with_wholes(trees, guesses, declared)
            except Misfit as misfit:
                misfits += [] if Guess.ROW in guesses.values() else [misfit]
    raise misfits[-1]


def _attempts(
    trees: Sequence[Expr], declared: Declarations, notation: Notation
) -> Iterator[dict[Subject, Guess]]:
    yield _guesses(trees, declared, notation, True)
    yield _guesses(trees, declared, Notation(), True)
    yield (plain := _guesses(trees, declared, Notation(), False))
    if any(isinstance(part, tree.Transpose) for part in tree.walk(*trees)):  # some authors' vectors are rows
        yield plain | {
            name: Guess.ROW for name, guess in plain.items() if guess is Guess.VECTOR and name not in declared
        }


def _with_wholes(trees: Sequence[Expr], guesses: dict[Subject, Guess], declared: Declarations) -> Shapes:
    solved = _solved(trees, guesses, declared, {})
    if wholes := _wholes(solved):
        arrays = {whole: solved.guesses[whole] for whole in wholes.values()}
        with suppress(Misfit):  # then x_i is something else than a part of x
            solved = _solved(trees, guesses | arrays, declared, wholes)
    return _Namer(solved, trees).shapes()


def _solved(
    trees: Sequence[Expr], guesses: dict[Subject, Guess], declared: Declarations, wholes: dict[Symbol, Symbol]
) -> ShapePass:
    """Each pass settles some open names. Those that nothing makes arrays are scalars."""
    guesses = dict(guesses)
    while True:
        solver = ShapePass(guesses, declared, wholes)
        solver.run(trees)
        learnt = dict(_learnt(solver)) or {s: Guess.SCALAR for s in solver.subjects if s not in guesses}
        if not learnt:
            return solver
        guesses |= learnt


def _learnt(solver: ShapePass) -> Iterator[tuple[Subject, Guess]]:
    for subject, shape in solver.subjects.items():
        guess = solver.guesses.get(subject)
        if guess is None and (width := solver.width(*shape)):
            matrix = Guess.MATRIX if width is Width.SURE else Guess.LIKELY_MATRIX
            yield subject, matrix if solver.width(shape[1]) else Guess.VECTOR
        elif guess is Guess.LIKELY_MATRIX and solver.is_point(shape):
            yield subject, Guess.SCALAR


def _wholes(solver: ShapePass) -> dict[Symbol, Symbol]:
    """Beside a vector y or a matrix X, y^{(i)} and x_{ij} are entries, and a vector x_i or X_i is a row."""
    shapes = {symbol: shape for symbol, shape in solver.subjects.items() if isinstance(symbol, Symbol)}
    axes = {symbol: sum(solver.sizes.root(size) != ONE for size in shape) for symbol, shape in shapes.items()}
    found = {}
    for member in (symbol for symbol in shapes if symbol.indices and not symbol.arity):
        capital = member.stem._replace(letter=member.letter.upper())
        stems = [member.stem, capital] if len(member.letter) == 1 else [member.stem]
        stems += [stem._replace(accents=(r"\vec", *stem.accents)) for stem in stems]
        wanted = len(member.indices) + axes[member]
        is_vector = axes[member] == 1 and solver.sizes.root(shapes[member][1]) == ONE
        if member in solver.sequences or (axes[member] and not is_vector):
            continue
        for whole in (stem._replace(bold=bold) for stem in stems for bold in (True, False)):
            has_rows = whole in shapes and solver.sizes.root(shapes[whole][0]) != ONE
            if has_rows and axes[whole] == wanted and (whole.is_capital or not is_vector):
                found[member] = whole
                break
    return found


def _guesses(
    trees: Sequence[Expr], declared: Declarations, notation: Notation, opaque_may_be_matrix: bool
) -> dict[Subject, Guess]:
    parts = list(_outside_opaque(trees))
    marked, scalars = _marked_as_arrays(parts), _placed_as_scalars(parts)
    names = {part.symbol: part for part in parts if isinstance(part, tree.Variable | tree.Call)}
    guesses: dict[Subject, Guess] = {}
    for symbol, known in ((s, declared[s]) for s in tree.symbols(*trees) if s in declared):
        if known.sizes or (known.form and not (known.form is Form.SCALAR and symbol in marked)):
            guesses[symbol] = Guess[known.form.name] if known.form else _by_sizes(known)
    for part in parts:
        match part:
            case tree.Relation(args=(tree.Variable(symbol=named), tree.Matrix() as value)) if (
                1 < value.width < len(value.args)
            ):
                guesses.setdefault(named, Guess.MATRIX)
    for symbol, name in names.items():
        is_habit = not symbol.arity and (core(name.at).name.key, bool(name.args)) in notation.arrays
        is_array = symbol in marked or (symbol not in scalars and (is_habit or _is_bold_array(name)))
        if is_array and symbol not in guesses:
            guesses[symbol] = Guess.MATRIX if symbol.is_capital else Guess.VECTOR
        elif symbol in scalars:
            guesses.setdefault(symbol, Guess.SCALAR)
    in_play = set(guesses.values()) - {Guess.SCALAR} or any(map(_is_of_arrays, parts))
    for symbol in names:
        is_capital = symbol.is_capital and not (symbol.indices or symbol.arity or symbol.is_usual_scalar)
        if (is_capital and (in_play or notation.has_matrices)) or (symbol.is_macro and opaque_may_be_matrix):
            guesses.setdefault(symbol, Guess.LIKELY_MATRIX)
    if opaque_may_be_matrix:
        for part in (part for part in parts if isinstance(part, tree.Opaque)):
            if in_play or any(s.is_marked or s.is_capital or s.is_macro for s in tree.symbols(part)):
                guesses[part] = Guess.LIKELY_MATRIX
    return guesses


def _by_sizes(known: Declared) -> Guess:
    return Guess.MATRIX if known.sizes[1:] else Guess.VECTOR


def _is_bold_array(name: tree.Variable | tree.Call) -> bool:
    """x_{ij} is an entry even in bold. A plain letter with the symbol of a bold one shows nothing."""
    symbol, letter = name.symbol, core(name.at)
    is_plain = letter.kind is Tag.NAME and symbol.bold and not letter.name.bold
    return symbol.is_marked and not is_plain and symbol.indices.count(Level.SUB) < 2


def _outside_opaque(roots: Sequence[Expr]) -> Iterator[Expr]:
    for root in roots:
        yield root
        if not isinstance(root, tree.Opaque) or root.is_template:
            yield from _outside_opaque(root.args)


def _marked_as_arrays(parts: Sequence[Expr]) -> set[Symbol]:
    """The names that are transposed, or stand in a norm or an inner product."""
    marks = [part for part in parts if isinstance(part, tree.Transpose | tree.Norm) or _is_inner(part)]
    return {arg.symbol for mark in marks for arg in mark.args if isinstance(arg, tree.Variable | tree.Call)}


def _placed_as_scalars(parts: Sequence[Expr]) -> set[Symbol]:
    """The names that stand below a bar, in an exponent, or as an index or its limit."""
    places: list[Expr] = []
    for part in parts:
        if isinstance(part, tree.Divide | tree.Power):
            places += part.args[1].args if isinstance(part.args[1], tree.Add) else part.args[1:]
        elif isinstance(part, tree.Sum | tree.Stacked) and part.last != tree.UNSTATED:
            places += [part.variable, part.last]
        elif isinstance(part, tree.Constant):
            places += part.args
    return {place.symbol for place in places if isinstance(place, tree.Variable | tree.Call)}


def _is_inner(expr: Expr) -> bool:
    return isinstance(expr, tree.Operation) and expr.word == "inner"


def _is_of_arrays(expr: Expr) -> bool:
    if isinstance(expr, tree.Operation):
        return OPERATORS[expr.word].signature in (*_OF_ARRAYS, Signature.ANY)
    return isinstance(expr, tree.Transpose | tree.Norm) or (
        isinstance(expr, tree.Constant) and expr.name == "identity"
    )


class _Namer:
    """Gives a new letter to each size that is still unknown."""

    def __init__(self, solver: ShapePass, trees: Sequence[Expr]) -> None:
        written = [size for known in solver.declared.values() for size in known.sizes]
        taken = set(tree.symbols(*trees, *written))
        letters = (Symbol(letter, primes=primes) for primes in count() for letter in "npmqrds")
        self.spare = (tree.Variable((), letter) for letter in letters if letter not in taken)
        self.solver = solver
        self.named: dict[int, Expr] = {}

    def size(self, size: Size, may_be_one: bool = False) -> Expr:
        root = self.solver.sizes.root(size)
        if isinstance(root, Expr):
            return root
        if root not in self.named:
            if may_be_one and not self.solver.width(root):
                return ONE
            self.named[root] = next(self.spare)
            if blocks := self.solver.totals.get(root):
                self.named[root] = tree.Add(tuple(self.size(block, True) for block in blocks))
        return self.named[root]

    def shape(self, pair: Pair) -> Shape:
        return Shape(self.size(pair[0], True), self.size(pair[1], True))

    def shapes(self) -> Shapes:
        solver = self.solver
        counts = {symbol: tuple(map(self.size, sizes)) for symbol, sizes in solver.counts.items()}
        ranges = {total: self.size(size) for total, size in solver.ranges.items()}
        of = {
            symbol: self.shape(pair) for symbol, pair in solver.subjects.items() if isinstance(symbol, Symbol)
        }
        parts = {part: self.shape(pair) for part, pair in solver.parts.items()}
        pinned = {size: self.size(size) for size in list(solver.sizes.parents) if isinstance(size, Expr)}
        every = [size for sizes in (*of.values(), *counts.values(), *parts.values()) for size in sizes]
        letters = tuple(tree.symbols(*dict.fromkeys(every), *ranges.values()))
        return Shapes(
            of, parts, counts, frozenset(solver.sequences), ranges, dict(solver.wholes), pinned, letters
        )

"""Sizes: those that givens equate, and those of I, 0 and 1, which are whatever fits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from symrisk.budget import spend
from symrisk.errors import ReadError
from symrisk.language import ONE, SCALAR, ZERO, Domain, Op, Shape, Term, build, subterms
from symrisk.language.shapes import size_sum
from symrisk.reading.syntax import Node
from symrisk.reading.unification import Unifier

_MOST_MULTIPLE = 20
_DEPEND_ON_SIZE = (Op.TRACE, Op.RANK, Op.NORM, Op.INNER, Op.MULTIPLY, Op.DETERMINANT)


class Resized(Exception):
    """A size has been learnt that earlier terms contain, so reading starts again."""

    def __init__(self, size: Term, value: Term) -> None:
        self.size, self.value = size, value


@dataclass
class Sizes:
    equal: dict[Term, Term] = field(default_factory=dict)
    open: set[Term] = field(default_factory=set)  # the sizes of variables that only N(0, I) declares
    unknown: set[Term] = field(default_factory=set)
    one_by_default: set[Term] = field(default_factory=set)

    def equate(self, size: Term, value: Term) -> None:
        self.equal = {old: replace(new, {size: value}) for old, new in self.equal.items()} | {size: value}

    def new_unknown(self, one_by_default: bool = False) -> Term:
        size = build.size(f"?{len(self.unknown) + 1}")
        self.unknown.add(size)
        if one_by_default:
            self.one_by_default.add(size)
        return size

    def any_zeros(self) -> Term:
        return build.zeros(Shape(self.new_unknown(True), self.new_unknown(True)))

    def refreshed(self, term: Term) -> Term:
        """A defined name may fit a different size at each use."""
        unknown = sorted(term.free & self.unknown, key=repr)
        return replace(term, {size: self.new_unknown(size in self.one_by_default) for size in unknown})

    def checked(self, term: Term, node: Node) -> Term:
        size = as_size(term)
        if size is None:
            raise node.refused("a size is a positive integer, a letter, or a sum of those")
        return size

    def fit(self, terms: Sequence[Term], pairs: Iterable[tuple[Term, Term]]) -> list[Term]:
        """The terms, with the unknown sizes that make each pair equal. What cannot fit is left to fail."""
        classes: Unifier[Term] = Unifier(self._firmness)

        def known(size: Term) -> Term:
            root = classes.root(size)
            return size_sum(map(known, root.args)) if root.op is Op.ADD else root

        for left, right in pairs:
            if left is not right:
                self._unify(classes, known(left), known(right))
        found = {size: known(size) for size in list(classes.parents)}
        return [replace(term, found) for term in terms]

    def _firmness(self, size: Term) -> int:
        kinds = (self.one_by_default, self.unknown, self.open)
        return next((rank for rank, kind in enumerate(kinds) if size in kind), len(kinds))

    def _unify(self, classes: Unifier[Term], left: Term, right: Term) -> None:
        lefts, rights = _parts(left), _parts(right)
        for part in list(lefts):
            if part in rights:
                lefts.remove(part)
                rights.remove(part)
        low, high = classes.roots(size_sum(lefts), size_sum(rights))
        if lefts and rights and low in self.unknown:
            classes.join(low, high)
        elif not self.unknown.isdisjoint(lefts + rights):
            raise ReadError("the sizes of I, 0 or 1 cannot be worked out here: write them, as in I_n")
        elif lefts and rights and low in self.open:
            raise Resized(low, high)

    def alike(self, terms: Sequence[Term]) -> list[Term]:
        """Terms that are to be added or compared."""
        shape = next((term.shape for term in terms if not is_zero(term)), SCALAR)
        if all(term.shape == shape for term in terms):
            return list(terms)
        terms = [with_zeros(term, shape) for term in terms]
        return self.fit(terms, (pair for term in terms for pair in zip(shape, term.shape, strict=True)))

    def shaped(self, term: Term, shape: Shape) -> Term:
        term = with_zeros(term, shape)
        return self.fit([term], zip(term.shape, shape, strict=True))[0]

    def square(self, term: Term) -> Term:
        return self.fit([term], [(term.shape.rows, term.shape.columns)])[0]

    def product(self, factors: Sequence[Term]) -> Term:
        done: list[Term] = []
        shape = SCALAR
        for factor in factors:
            if shape.columns is not ONE and is_zero(factor):
                factor = with_zeros(factor, Shape(shape.columns, self.new_unknown(True)))
            if shape != SCALAR and not factor.is_scalar and shape.columns is not factor.shape.rows:
                spend(len(done))
                *done, factor = self.fit([*done, factor], [(shape.columns, factor.shape.rows)])
                shape = build.multiply(*done, factor).shape
            elif not factor.is_scalar:
                shape = factor.shape if shape == SCALAR else Shape(shape.rows, factor.shape.columns)
            done.append(factor)
        return build.multiply(*done)

    def blocks(self, rows: list[list[Term]]) -> Term:
        width = len(rows[0])
        if any(len(row) != width for row in rows) or all(block.is_scalar for row in rows for block in row):
            return build.matrix(rows)
        flat = [block for row in rows for block in row]
        flat = [with_zeros(block, self.any_zeros().shape) if is_zero(block) else block for block in flat]
        pairs = [(block.shape.rows, flat[k - k % width].shape.rows) for k, block in enumerate(flat)]
        pairs += [(block.shape.columns, flat[k % width].shape.columns) for k, block in enumerate(flat)]
        flat = self.fit(flat, pairs)
        return build.matrix([flat[start : start + width] for start in range(0, len(flat), width)])

    def settled(self, term: Term, taken: Iterable[str], strict: bool = True) -> Term:
        """Give a new letter to each size that nothing fixes, provided that no value depends on it."""
        if term.free.isdisjoint(self.unknown):
            return term
        term = replace(term, dict.fromkeys(term.free & self.one_by_default, ONE))
        for part in subterms(term) if strict else ():
            inner = [size for arg in part.args if arg.op is not Op.IDENTITY or part.op is not Op.DETERMINANT
                     for size in arg.shape]  # fmt: skip
            if part.op in _DEPEND_ON_SIZE and part.is_scalar and any(s.free & self.unknown for s in inner):
                raise ReadError(
                    "the value depends on the size of I or 1, and nothing fixes it: write I_n or 1_n"
                )
        name, names, used = "n", {}, {*taken, *(variable.name for variable in term.free)}
        for size in sorted(term.free & self.unknown, key=repr):
            while name in used:
                name += "'"
            used.add(name)
            names[size] = build.size(name)
        return replace(term, names)


def _parts(size: Term) -> list[Term]:
    return list(size.args) if size.op is Op.ADD else [size]


def as_size(term: Term) -> Term | None:
    """A term in the one form that sizes have, if it is a size."""
    parts = _summands(term)
    size = size_sum(parts) if parts else None
    return None if size is None or (size.op is Op.NUMBER and size.data < 1) else size


def _summands(term: Term) -> list[Term] | None:
    if term.op is Op.NUMBER:
        return [term] if term.data.denominator == 1 else None
    if term.op is Op.SYMBOL:
        return [term] if term.domain is Domain.SIZE else None
    inner = (
        [_summands(arg) or [] for arg in term.args] if term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY) else [[]]
    )
    if not all(inner):
        return None
    if term.op is Op.ADD:
        return [part for parts in inner for part in parts]
    first = size_sum(inner[0])
    if first.op is not Op.NUMBER:
        return None
    if term.op is Op.NEGATE:
        return [build.number(-first.data)]
    is_multiple = len(inner) == 2 and 0 < first.data * len(inner[1]) <= _MOST_MULTIPLE
    return inner[1] * int(first.data) if is_multiple else None


def is_zero(term: Term) -> bool:
    """Whether a term is the bare 0, which takes any shape."""
    while term.op in (Op.NAMED, Op.NEGATE, Op.TRANSPOSE) and (term.op is not Op.NAMED or len(term.args) == 1):
        term = term.args[0]
    return term is ZERO


def with_zeros(term: Term, shape: Shape) -> Term:
    if term.shape == shape or not is_zero(term):
        return term
    return build.named(term.name, build.zeros(shape)) if term.op is Op.NAMED else build.zeros(shape)


def replace(root: Term, values: Mapping[Term, Term]) -> Term:
    """Put one symbol or size for another throughout. Unlike substitution, this keeps defined names."""
    if not values:
        return root
    done: dict[Term, Term] = {}

    def visit(term: Term) -> Term:
        if term in values:
            return values[term]
        if term.free.isdisjoint(values):
            return term
        if term not in done:
            spend(10)
            shape = Shape(*(size_sum([visit(size)]) for size in term.shape))
            if shape == SCALAR and term.op in (Op.IDENTITY, Op.ONES, Op.ZEROS):
                done[term] = ZERO if term.op is Op.ZEROS else ONE
            else:
                done[term] = build.node(term.op, *map(visit, term.args), data=term.data, shape=shape)
        return done[term]

    result = visit(root)
    is_size = root.op is Op.ADD and all(arg.op in (Op.SYMBOL, Op.NUMBER) for arg in root.args)
    return (as_size(result) or result) if is_size and result is not root else result

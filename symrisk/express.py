"""From the normal form back to a term, literally: one summand for each monomial."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from fractions import Fraction

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import (
    Atom,
    Number,
    Poly,
    Scalars,
    Word,
    constant,
    evident_sign,
    of,
    of_size,
    of_word,
    product,
    transposed,
    unit,
)
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.kernel.normal_form.sums import fresh_index, opened
from symrisk.kernel.normal_form.translate import UNEXPANDED_POWER, UNEXPANDED_PRODUCT, Translator
from symrisk.language import (
    ONE,
    Domain,
    Op,
    Shape,
    Term,
    build,
    derived,
    events,
    rebuild,
    substitute,
    subterms,
)
from symrisk.language.functions import called

_INDEX_NAMES = "ijklrsuvabc"


class KeepingCalls(Translator):
    """Reads a derived function such as tanh as one atom, so that results keep its name. It proves nothing."""

    def __call__(self, term: Term) -> Poly:
        found = called(term) if term.op is Op.NAMED else None
        if found and found[0].arity == 1:
            return calls.call(found[0].name, *map(self, found[1]))
        return super().__call__(term)


def signed_sum(parts: Sequence[tuple[bool, Term]], shape: Shape) -> Term:
    """A sum of terms, each marked if it is negative. It starts with a positive one if there is any."""
    first = next((at for at, (is_negative, _) in enumerate(parts) if not is_negative), 0)
    ordered = [*parts[first : first + 1], *parts[:first], *parts[first + 1 :]]
    terms = [build.negate(term) if is_negative else term for is_negative, term in ordered]
    return build.add(*terms) if terms else build.zeros(shape)


def times(factors: Iterable[Term]) -> Term:
    """One flat product, without factors of 1. An inner product such as xᵀy stays whole."""

    def is_flat(term: Term) -> bool:
        return term.op is Op.MULTIPLY and (not term.is_scalar or all(arg.is_scalar for arg in term.args))

    flat = [part for f in factors for part in (f.args if is_flat(f) else [f]) if part is not ONE]
    return build.multiply(*flat) if flat else ONE


def _raised(base: Term, power: Number) -> Term:
    if power.denominator == 2:
        return _raised(build.function("sqrt", base), power.numerator)
    return base if power == 1 else build.power(base, build.number(power))


class Expresser:
    """`inner` writes the polys inside atoms, so a subclass can shorten those too."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self.taken = frozenset(taken)
        self.indices: dict[Atom, Term] = {}

    def inner(self, poly: Poly) -> Term:
        return self.poly(poly)

    def poly(self, poly: Poly) -> Term:
        parts = [(n < 0, self.monomial(max(n, -n), *m, poly.shape)) for m, n in poly.terms.items()]
        return signed_sum(parts, poly.shape)

    def monomial(self, number: Number, scalars: Scalars, word: Word, shape: Shape) -> Term:
        spend(5)
        ordered = sorted(scalars, key=lambda item: item[0].weight)
        exponent = [
            Poly({m: n * k for m, n in a.args[0].terms.items()}) for a, k in ordered if a.kind is Kind.EXP
        ]
        above = [self.power(a, k) for a, k in ordered if k > 0 and a.kind is not Kind.EXP]
        above += [build.function("exp", self.inner(sum(exponent[1:], exponent[0])))] if exponent else []
        below = [self.power(a, -k) for a, k in ordered if k < 0 and a.kind is not Kind.EXP]
        sums = [factor for factor in above if factor.op is Op.SUM and not any(b.op is Op.SUM for b in below)]
        top = times([build.number(number.numerator), *(factor for factor in above if factor not in sums)])
        bottom = times([build.number(number.denominator), *below])
        if top is ONE and below and not sums and len(word) == 1 and word[0].is_column:
            return build.divide(self.word(word), bottom)
        factor = top if bottom is ONE else build.divide(top, bottom)
        return times([factor, *sums, self.word(word) if word else build.identity(shape.rows)])

    def power(self, atom: Atom, power: Number) -> Term:
        if atom.kind is not Kind.ABS:
            return _raised(self.atom(atom), power)
        base = self.magnitude(atom.args[0])
        if base.op is Op.POWER and base.args[0].op is Op.NORM and base.args[1] is build.TWO:
            return _raised(base.args[0], 2 * Fraction(power))
        return _raised(base, power)

    def is_nonnegative(self, scalar: Poly) -> bool:
        return bool(evident_sign(scalar))

    def magnitude(self, scalar: Poly) -> Term:
        signed = next(filter(self.is_nonnegative, (scalar, -scalar)), None)
        return build.function("abs", self.inner(scalar)) if signed is None else self.inner(signed)

    def atom(self, atom: Atom) -> Term:
        if atom.flipped:
            return build.transpose(self.atom(atom.T))
        if atom.kind not in _RULES:
            raise Undecided(f"there is no notation for a lone {atom.kind.name.lower()}")
        return _RULES[atom.kind](self, atom)

    def naming(self, positions: Sequence[Atom]) -> tuple[Expresser, list[Term]]:
        """A writer that has a new letter for each index, and those letters."""
        used = self.taken | {symbol.name for symbol in self.indices.values()}
        names = [name for name in _INDEX_NAMES if name not in used]
        if len(names) < len(positions):
            raise Undecided("a result has too many indices to name")
        symbols = [build.symbol(name, domain=Domain.INTEGER) for name in names[: len(positions)]]
        inside = copy(self)
        inside.indices = {**self.indices, **dict(zip(positions, symbols, strict=True))}
        return inside, symbols

    def summed(self, positions: Sequence[Atom], body: Callable[[Expresser], Term]) -> Term:
        inside, symbols = self.naming(positions)
        term = body(inside)
        for position, symbol in reversed(list(zip(positions, symbols, strict=True))):
            term = build.summation(symbol, term, ONE, self.poly(position.args[0]))
        return term

    def word(self, word: Word, is_cyclic: bool = False) -> Term:
        """A family has no name as a matrix, so a product along its axis is written as a sum."""
        for at in range(0 if is_cyclic else 1, len(word)):
            left, right = word[at - 1], word[at]
            size = right.shape.rows
            if (_lists(left, size) or _lists(right, size)) and Kind.UNIT not in (left.kind, right.kind):
                position = fresh_index(of_size(size))
                basis = unit(of(position), size)
                before, after = of_word(word[:at]), of_word(word[at:])
                pieces = [basis.T, after, before, basis] if is_cyclic else [before * basis, basis.T * after]
                return self.summed([position], lambda inside: inside.inner(product(pieces)))  # noqa: B023
        if is_cyclic:
            return build.trace(self.word(word))
        junction = next((at for at, letter in enumerate(word) if at and letter.is_row), None)
        if junction is not None:
            return times([self.word(word[:junction]), self.word(word[junction:])])
        return self._picked(word)

    def _picked(self, word: Word) -> Term:
        """A word that may start or end with a basis vector, which then picks a row, a column or an entry."""
        has_row, has_column = (len(word) > 1 and end.kind is Kind.UNIT for end in (word[0], word[-1]))
        if has_column and not has_row and word[0].is_row and not any(map(is_family, word)):
            return self._picked(transposed(word))
        body = word[1:] if has_row else word
        body = body[:-1] if has_column else body
        if not body:
            return build.entry(build.identity(word[1].shape.rows), *(self.poly(a.args[0]) for a in word))
        if len(body) == 1 < len(word) and body[0].kind is Kind.MOMENT:
            inside = body[0].args[0].T if body[0].flipped else body[0].args[0]
            return self.moment(body[0], product(inside if a is body[0] else of(a) for a in word))
        factors = [self._listed(body, at, word) for at in range(len(body))]
        row, column = (
            self.poly(end.args[0]) if is_picked and not is_family(letter) else None
            for end, is_picked, letter in ((word[0], has_row, body[0]), (word[-1], has_column, body[-1]))
        )
        term = times(_with_powers(factors))
        if row is not None and (column is not None or term.is_column):
            return build.entry(term, row, column or ONE)
        if column is not None:
            if term.op is Op.TRANSPOSE and term.shape.rows is ONE:
                return build.entry(term.args[0], column)
            return (
                build.entry(term, ONE, column)
                if term.shape.rows is ONE
                else build.node(Op.COLUMN, term, column)
            )
        return term if row is None else build.node(Op.ROW, term, row)

    def _listed(self, body: Word, at: int, word: Word) -> Term:
        letter = body[at]
        if not is_family(letter):
            return self.atom(letter)
        family = letter.data
        is_on_left = family.is_scalar != letter.flipped
        basis = word[0] if is_on_left else word[-1]
        if basis.kind is not Kind.UNIT or at != (0 if is_on_left else len(body) - 1):
            raise Undecided(f"the family {family.name} has no name as a matrix")
        member = build.member(family, self.poly(basis.args[0]))
        return build.transpose(member) if letter.flipped and not family.is_scalar else member

    def moment(self, atom: Atom, body: Poly) -> Term:
        return events.folded(build.expectation(self.inner(body), [variable.data for variable in atom.data]))


def is_family(letter: Atom) -> bool:
    return letter.kind is Kind.VARIABLE and letter.data.op is Op.FAMILY


def _lists(letter: Atom, size: Term) -> bool:
    inside = nested_atoms(letter.args[0]) if letter.kind is Kind.MOMENT else [letter]
    return any(is_family(atom) and atom.data.args[0] is size for atom in inside)


def _with_powers(factors: list[Term]) -> list[Term]:
    """Equal neighbours as one power."""
    runs: list[tuple[Term, int]] = []
    for factor in factors:
        runs[-1:] = (
            [(factor, runs[-1][1] + 1)] if runs and runs[-1][0] is factor else [*runs[-1:], (factor, 1)]
        )
    return [
        build.power(f.args[0], -count)
        if f.op is Op.POWER and f.args[1] is build.MINUS_ONE
        else _raised(f, count)
        for f, count in runs
    ]


def _trace(write: Expresser, atom: Atom) -> Term:
    word = atom.data
    half = word[len(word) // 2 :]
    is_plain = not any(is_family(letter) or letter.kind is Kind.UNIT for letter in word)
    if is_plain and word[0].is_row and word == transposed(half) + half:
        return build.power(build.norm(write.word(half)), 2)
    return write.word(word, is_cyclic=not word[0].is_row)


def _by_entries(write: Expresser, body: Poly, positions: list[Atom]) -> Term | None:
    """Σᵢ f(i) eᵢ and Σᵢⱼ f(i, j) eᵢeⱼᵀ are arrays with the entries f, and Σᵢ f(i) eᵢeᵢᵀ is diagonal."""
    (word, entry), *others = body.by_word().items()
    places = [letter.args[0].atom for letter in word if letter.kind is Kind.UNIT]
    if others or not word or len(places) != len(word) or set(places) != set(positions):
        return None
    sizes = {place: letter.upright.shape.rows for place, letter in zip(places, word, strict=True) if place}
    if any(place.args[0] != of_size(size) for place, size in sizes.items()):
        return None
    inside, symbols = write.naming([*sizes, *([fresh_index(constant(1))] if len(sizes) == 1 else [])])
    rows, columns = [*sizes.values(), ONE][:2]
    array = derived.folded(build.entrywise(symbols[0], symbols[1], inside.inner(entry), Shape(rows, columns)))
    if array.op is Op.ENTRYWISE:
        return None
    if len(word) > len(sizes):
        return build.node(Op.DIAGONAL_MATRIX, array)
    return array if array.shape == body.shape else build.transpose(array)


def _sum(write: Expresser, atom: Atom) -> Term:
    body, positions = opened(atom)
    if (array := _by_entries(write, body, positions)) is not None:
        return array
    return write.summed(positions, lambda inside: inside.inner(body))


def _apply(write: Expresser, atom: Atom) -> Term:
    function = atom.data
    if function in (UNEXPANDED_PRODUCT, UNEXPANDED_POWER):
        raise Undecided("a product is too large to multiply out")
    if isinstance(function, str):
        return build.node(Op.APPLY, *map(write.inner, atom.args), data=function, shape=atom.shape)
    if not atom.args:
        return function
    if function.op is Op.FAMILY:
        return build.member(function, write.poly(atom.args[0]))
    free = sorted(function.free, key=lambda symbol: (symbol.name, hash(symbol)))
    leading, values = atom.args[: len(atom.args) - len(free)], atom.args[len(atom.args) - len(free) :]
    changed = {
        s: write.inner(v) for s, v in zip(free, values, strict=True) if not (v.atom and v.atom.data is s)
    }
    term = substitute(function, changed)
    return rebuild(term, (*term.args[:-1], write.poly(leading[0]))) if leading else term


def _index(write: Expresser, atom: Atom) -> Term:
    if atom not in write.indices:
        raise Undecided("an index is not bound")
    return write.indices[atom]


def _block(_: Expresser, atom: Atom) -> Term:
    sizes, part = atom.data
    blocks = (
        build.identity(s) if at == part else build.zeros(Shape(s, sizes[part])) for at, s in enumerate(sizes)
    )
    return build.matrix([[block] for block in blocks])


def _unit(write: Expresser, atom: Atom) -> Term:
    return build.node(Op.COLUMN, build.identity(atom.shape.rows), write.poly(atom.args[0]))


def _of_argument(make: Callable[[Term], Term]) -> Callable[[Expresser, Atom], Term]:
    return lambda write, atom: make(write.inner(atom.args[0]))


_RULES: dict[Kind, Callable[[Expresser, Atom], Term]] = {
    Kind.VARIABLE: lambda _, atom: atom.data,
    Kind.INDEX: _index,
    Kind.UNIT: _unit,
    Kind.ONES: lambda _, atom: build.ones(atom.shape.rows),
    Kind.BLOCK: _block,
    Kind.TRACE: _trace,
    Kind.FACTOR: _of_argument(lambda term: term),
    Kind.LOG: lambda write, atom: build.function("log", write.magnitude(atom.args[0])),
    Kind.CALL: lambda write, atom: build.function(atom.data, *map(write.inner, atom.args)),
    Kind.POWER: lambda write, atom: build.power(*map(write.inner, atom.args)),
    Kind.ROOT: _of_argument(lambda term: build.power(term, build.divide(ONE, build.TWO))),
    Kind.INVERSE: _of_argument(build.inverse),
    Kind.PSEUDOINVERSE: _of_argument(build.pseudoinverse),
    Kind.DETERMINANT: _of_argument(build.determinant),
    Kind.RANK: _of_argument(build.rank),
    Kind.DIAGONAL: _of_argument(lambda term: build.node(Op.DIAGONAL_MATRIX, term)),
    Kind.APPLY: _apply,
    Kind.MOMENT: lambda write, atom: write.moment(atom, atom.args[0]),
    Kind.INFINITE: lambda _, __: build.INFINITY,
    Kind.SUM: _sum,
}


def express(poly: Poly) -> Term:
    """Raises Undecided if some part has no notation."""
    terms = [atom.data for atom in nested_atoms(poly) if isinstance(atom.data, Term)]
    taken = {symbol.name for term in subterms(*terms) for symbol in term.free}
    return Expresser(taken).poly(poly)

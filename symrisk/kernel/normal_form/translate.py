"""From terms to the normal form. The caller knows that the term is defined."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations

from symrisk.budget import spend
from symrisk.errors import Undecided
from symrisk.kernel.normal_form import calls, index_ranges, inverses, scalar_functions, sums
from symrisk.kernel.normal_form.assumptions import Assumptions, is_random
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.diagonals import is_diagonal, on_diagonal
from symrisk.kernel.normal_form.differentiation import derivative
from symrisk.kernel.normal_form.expectation import Randomness
from symrisk.kernel.normal_form.free_moments import Variables, moment
from symrisk.kernel.normal_form.hierarchies import Hierarchy
from symrisk.kernel.normal_form.indicators import ISZERO
from symrisk.kernel.normal_form.logarithms import is_positive, logarithm, weighted_logarithm
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    constant,
    evident_sign,
    identity,
    of,
    of_size,
    ones,
    product,
    total,
    trace,
    unit,
    variable,
    zeros,
)
from symrisk.kernel.normal_form.rational_functions import cancel, factorise, reciprocal
from symrisk.kernel.normal_form.record import Record
from symrisk.kernel.normal_form.stated_laws import Law, read_law
from symrisk.kernel.normal_form.substitution import applied, map_nested, nested_atoms, substitute
from symrisk.language import ONE, ZERO, Op, Term, build, law_statements, rebuild, subterms, unfold
from symrisk.language.auxiliary import auxiliary
from symrisk.language.conditions import convergence, with_standard_variable
from symrisk.language.term import VARIABLES

_MOST_EXPANDED_TERMS, _MOST_EXPANDED_POWER, _MOST_EXPANDED_FACTORS, _MOST_UNROLLED = 50_000, 500, 10, 100
# Functions that stand for what is too large to multiply out. A name in LaTeX has no such spaces.
UNEXPANDED_PRODUCT, UNEXPANDED_POWER = "unexpanded product", "unexpanded power"


class Translator:
    """With `entrywise`, matrices of a known size and diag(v) are written out; without, each is one letter."""

    def __init__(
        self,
        setting: Assumptions,
        entrywise: bool = False,
        bound: Mapping[Term, Poly] | None = None,
        record: Record | None = None,
    ) -> None:
        self.setting = setting
        self.entrywise = entrywise
        self.bound = dict(bound or {})
        self._known: dict[Term, Poly] = dict(self.bound)
        self._laws: dict[Atom, Law | None] = {}
        self.record = record or Record()
        self.randomness = Randomness(
            self._law, setting.independences, self.entails, self.record, Hierarchy(self), self
        )

    def __call__(self, term: Term) -> Poly:
        if term not in self._known:
            spend(5)
            if term.op not in _RULES:
                raise Undecided(f"a {term.op} cannot stand here")
            self._known[term] = self._recorded(term) if is_random(term) else self._fresh(term)
        self.record.recall(term)
        return self._known[term]

    def _fresh(self, term: Term) -> Poly:
        return sums.settle(_RULES[term.op](self, term))

    def _recorded(self, term: Term) -> Poly:
        with self.record.collecting() as uses:
            poly = self._fresh(term)
        self.record.keep(term, uses)
        return poly

    def binding(self, symbol: Term, value: Poly, moves_laws: bool = False) -> Translator:
        """An index only shadows a parameter of a law; the variable of a derivative moves it."""
        spend(10 + len(self._known))
        inner = type(self)(self.setting, self.entrywise, {**self.bound, symbol: value}, self.record)
        if not moves_laws:
            inner.randomness = self.randomness
        if symbol not in self.setting.in_laws:
            inner._known.update((term, poly) for term, poly in self._known.items() if symbol not in term.free)
        return inner

    def entails(self, integer: Poly) -> bool:
        """Whether an integer is 0 or more, by at most two of the hypotheses about integers."""
        gaps = [constant(0), constant(0), *self._integer_gaps]
        return any(
            scalar_functions.is_counting(integer - one - other) for one, other in combinations(gaps, 2)
        )

    def is_stated_positive(self, term: Term) -> bool:
        """Whether a hypothesis says just that, and no binder has given a letter in it another meaning."""
        return term.free.isdisjoint(self.bound) and (term, ">", ZERO) in self.setting.inequalities

    def sign_of(self, scalar: Poly) -> Sign:
        """What its terms show, with one arithmetic hypothesis or with those about integers."""
        found = [evident_sign(scalar)]
        found += [max(sign, rest) for gap, sign in self._gaps if (rest := evident_sign(scalar - gap))]
        if max(found) is not Sign.POSITIVE and scalar_functions.is_integer(scalar) and self.entails(scalar):
            return Sign.POSITIVE if self.entails(scalar - 1) else Sign.NONNEGATIVE
        return max(found)

    @cached_property
    def _gaps(self) -> list[tuple[Poly, Sign]]:
        signed = {symbol: of(self.setting.atom(symbol)) for symbol in self.setting.signs}
        plain = Translator(Assumptions(()), bound=signed)
        return [
            (plain(left) - plain(right), Sign.POSITIVE if sign == ">" else Sign.NONNEGATIVE)
            for left, sign, right in self.setting.inequalities
            if all(map(_is_polynomial_node, subterms(left, right)))
        ]

    def is_nonzero(self, scalar: Poly) -> bool:
        """By its sign, or because each factor is one of something that a hypothesis keeps from 0."""
        if not scalar or self.sign_of(scalar) is Sign.POSITIVE:
            return bool(scalar)
        bases = (base for base, _ in factorise(scalar)[1])
        return all(self.sign_of(base) is Sign.POSITIVE or base in self._nonzero_factors for base in bases)

    @cached_property
    def _nonzero_factors(self) -> set[Poly]:
        plain, found = Translator(self.setting, self.entrywise), set()
        for left, right in self.setting.unequal:
            with suppress(Undecided):
                found |= {base for base, _ in factorise(plain(left) - plain(right))[1]}
        roots = [base.atom for base in found if base.atom and base.atom.kind is Kind.ABS]
        return found | {root.args[0] for root in roots}

    def is_within(self, position: Poly, count: Poly) -> bool:
        """Whether a position is known to be one of 1, ..., count."""
        atom = position.atom
        highest = atom.args[0] if atom is not None and atom.kind is Kind.INDEX else position
        return self.entails(position - 1) and self.entails(count - highest)

    @cached_property
    def _integer_gaps(self) -> list[Poly]:
        signed = {symbol: of(self.setting.atom(symbol)) for symbol in self.setting.signs}
        plain, gaps = Translator(Assumptions(()), bound=signed), []
        for left, sign, right in self.setting.about_integers:
            if all(term.op in _ARITHMETIC for term in subterms(left, right)):
                gap = plain(left) - plain(right)
                if scalar_functions.is_integer(gap):
                    gaps += {">": [gap - 1], ">=": [gap], "=": [gap, -gap]}.get(sign, [])
        return gaps

    def _law(self, atom: Atom) -> Law | None:
        if atom not in self._laws:
            statement = self.setting.laws.get(atom.data)
            self._laws[atom] = self._read_law(atom, statement) if statement else None
        return self._laws[atom]

    def _read_law(self, atom: Atom, statement: Term) -> Law:
        if statement.op is not Op.FOR_ALL:
            return read_law(self, atom, statement)
        member, law = statement.args[:2]
        basis, indices = sums.fresh_unit(atom.shape.rows)
        inside = self.binding(member, of(indices[0]) if indices else constant(1))
        means, variances = (
            sums.sum_over(inside(part) * basis, indices) for part in law_statements.moments(law)
        )
        return Law(law.data, means, sums.diagonal_matrix(variances))

    def written_out(self, poly: Poly) -> Poly:
        """In entrywise mode, insert the sum of e_i e_iᵀ on each side whose size is a number."""
        rows, columns = (self.entrywise and s.op is Op.NUMBER and s is not ONE for s in poly.shape)
        if rows:
            poly = inverses.written_identity(poly.shape.rows) * poly
        return poly * inverses.written_identity(poly.shape.columns) if columns else poly

    def mean_given(self, terms: tuple[Term, ...]) -> Callable[[Poly], Poly]:
        parts = [part for term in terms for part in (term.args if term.op is Op.GROUP else [term])]
        parts = [part for part in parts if is_random(part)]
        if all(part.op in VARIABLES for part in parts):
            return partial(self.randomness.mean, given=frozenset(map(self.setting.atom, parts)))
        if len(parts) > 1 or not parts[0].is_column:
            raise Undecided("only variables, or one affine function of normal ones, can be conditioned on")
        return partial(self.randomness.regress, observed=self(parts[0]))

    def opaque(self, term: Term, *leading: Poly) -> Poly:
        """A term as an unknown function of its free variables."""
        free = sorted(term.free, key=lambda symbol: (symbol.name, hash(symbol)))
        if any(symbol in self.setting.in_laws for symbol in self.bound) and is_random(term):
            raise Undecided("a law depends on a bound variable")
        values = (
            self.bound[symbol] if symbol in self.bound else of(self.setting.atom(symbol)) for symbol in free
        )
        # A guard narrows the domain of an optimum.
        return applied(unfold(term, kept_styles=["guard"]), (*leading, *values), term.shape)


_ARITHMETIC = (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.NAMED)


def _is_polynomial_node(term: Term) -> bool:
    if term.op is Op.DIVIDE:
        _, denominator = term.args
        return term.is_scalar and denominator.op is Op.NUMBER and denominator is not ZERO
    return term.is_scalar and term.op in _ARITHMETIC


def _constant(_: Translator, term: Term) -> Poly:
    if term is build.E:
        return scalar_functions.exp(constant(1))
    if term is build.PI:
        return of(scalar_functions.PI)
    raise Undecided("no rule gives the value of this limit, series or infinite quantity")


def _member(read: Translator, term: Term) -> Poly:
    family, position = term.args[0], read(term.args[1])
    if not term.is_column:
        return applied(family, (position, of(read.setting.atom(family))), term.shape)
    stacked, basis = of(read.setting.atom(family)), unit(position, family.args[0])
    return basis.T * stacked if term.is_scalar else read.written_out(stacked * basis)


def _matrix(read: Translator, term: Term) -> Poly:
    if not read.entrywise and all(block.is_scalar for block in term.args):
        return read.opaque(term)
    width = term.data
    heights = [block.shape.rows for block in term.args[::width]]
    widths = [block.shape.columns for block in term.args[:width]]
    rows = [inverses.selector(heights, at) for at in range(len(heights))]
    columns = [inverses.selector(widths, at).T for at in range(width)]
    return total(
        (rows[at // width] * read(b) * columns[at % width] for at, b in enumerate(term.args)), term.shape
    )


def _picked(read: Translator, matrix: Term, row: Term | None, column: Term | None) -> Poly:
    result = read(matrix)
    if row is not None:
        result = unit(read(row), matrix.shape.rows).T * result
    return result if column is None else result * unit(read(column), matrix.shape.columns)


def _diagonal_matrix(read: Translator, term: Term) -> Poly:
    column = read(term.args[0])
    if read.entrywise or column.is_scalar:
        return read.written_out(sums.diagonal_matrix(column))
    return inverses.diagonal_letter(column)


def _square_of_norm(poly: Poly) -> Poly:
    return trace(poly.T * poly)


def _is_too_large(factors: list[Poly], power: int = 1) -> bool:
    """Whether to leave a product unexpanded. It then equals only products of the same factors."""
    counts = [len(factor.terms) for factor in factors]
    if power > _MOST_EXPANDED_POWER:
        return not factors[0].is_scalar or counts != [1]
    if power > 1 and factors[0].is_scalar:
        return math.comb(counts[0] + power - 1, power) > _MOST_EXPANDED_TERMS
    is_explicit = any(inverses.is_explicit(factor) and not factor.is_scalar for factor in factors)
    return not is_explicit and math.prod(counts) ** max(power, 0) > _MOST_EXPANDED_TERMS


def _multiply(read: Translator, term: Term) -> Poly:
    if (weighted := weighted_logarithm(read, term)) is not None:
        return weighted
    factors = list(map(read, term.args))
    if len(factors) > _MOST_EXPANDED_FACTORS and _is_too_large(factors):
        factors.sort(key=lambda factor: factor.text if factor.is_scalar else "")
        return applied(UNEXPANDED_PRODUCT, tuple(factors), term.shape)
    return product(factors)


def _power(read: Translator, term: Term) -> Poly:
    base, exponent = term.args[0], read(term.args[1])
    number = exponent.number
    if base.op is Op.NORM and number is not None:
        return scalar_functions.rational_power(
            sums.settle(_square_of_norm(read(base.args[0]))), Fraction(number, 2)
        )
    if number is not None and number == int(number) < 0 and is_diagonal(read(base)):
        return on_diagonal(read(base), lambda entry: scalar_functions.rational_power(entry, number))
    if number is not None and number.denominator == 1 and _is_too_large([read(base)], int(number)):
        return applied(UNEXPANDED_POWER, (read(base), exponent), term.shape)
    if scalar_functions.is_integer(exponent):
        return read.written_out(inverses.power(read(base), exponent))
    if base.is_scalar:
        if number is not None:
            return scalar_functions.abs_power(read(base), number)
        return scalar_functions.exp(exponent * scalar_functions.log_abs(read(base)))
    if number is not None and number.denominator == 2:
        if read.entrywise and inverses.is_explicit(read(base)):
            raise Undecided("the square root of a matrix is not worked out entry by entry")
        return inverses.power(inverses.letter_of(Kind.ROOT, read(base)), exponent * 2)
    raise Undecided("a matrix is raised only to integers and halves")


def _function(read: Translator, term: Term) -> Poly:
    name, first = term.data, term.args[0]
    if name == "log":
        return logarithm(read, first)
    return calls.call(name, *map(read, term.args), signs=read.sign_of)


def _entrywise(read: Translator, term: Term) -> Poly:
    i, j, body, _, _ = term.args

    def positions(size: Term) -> list[tuple[Poly, list[Atom]]]:
        """Each position by its number, or one index for all of them."""
        if size is ONE or (read.entrywise and size.op is Op.NUMBER):
            return [(constant(at + 1), []) for at in range(int(size.data))]
        index = sums.fresh_index(of_size(size))
        return [(of(index), [index])]

    parts = []
    for row, row_indices in positions(term.shape.rows):
        for column, column_indices in positions(term.shape.columns):
            basis = unit(row, term.shape.rows) * unit(column, term.shape.columns).T
            entry = read.binding(i, row).binding(j, column)(body)
            parts.append(sums.sum_over(entry * basis, row_indices + column_indices))
    return total(parts, term.shape)


def _expectation(read: Translator, term: Term) -> Poly:
    body, *given = term.args
    if body.op is Op.SURPRISAL and not given:  # it depends on the law, so no law may be put into it
        surprisal = read.opaque(body)
        return moment(surprisal, surprisal.randoms, frozenset())
    return read.written_out(read.mean_given(term.args[1:])(read(term.args[0])))


def _covariance(read: Translator, term: Term) -> Poly:
    first, second, *conditioned_on = term.args
    mean = read.mean_given(tuple(conditioned_on))
    given = frozenset(read.setting.atom(part) for part in conditioned_on if part.op in VARIABLES)
    left, right = (_random_part(read(side), given) for side in (first, second))
    return read.written_out(mean(left * right.T) - mean(left) * mean(right).T)


def _random_part(poly: Poly, given: Variables) -> Poly:
    return total((term for term in poly.summands() if not term.randoms <= given), poly.shape)


def _derivative(read: Translator, term: Term) -> Poly:
    """Differentiate by a new letter, so that what is assumed of the point does not constrain the variable."""
    symbol, body, point = term.args
    moving = variable(auxiliary(f"{symbol.name} {len(read.bound)}", symbol.shape), symbol.shape)
    if is_random(symbol) and any(inner.op in (Op.EXPECTATION, Op.COVARIANCE) for inner in subterms(body)):
        raise Undecided("a derivative by a random variable stands outside an expectation")
    result = read.binding(symbol, of(moving), moves_laws=True)(body)
    if symbol in read.setting.in_laws and any(atom.kind is Kind.MOMENT for atom in nested_atoms(result)):
        raise Undecided(f"an unknown moment may depend on {symbol.name}")
    for _ in range(term.data):
        result = derivative(result, moving)
    at_point = substitute(result, {moving: read(point)})

    def is_apart(scalar: Poly) -> bool:
        return is_positive(read, scalar) or is_positive(read, -scalar)

    def with_signs(atom: Atom) -> Poly | None:
        return constant(0) if atom.data == ISZERO and is_apart(*atom.args) else None

    return read.written_out(cancel(map_nested(at_point, with_signs)))


def _integral(read: Translator, term: Term) -> Poly:
    """One that is stated to converge is a number like any other, whatever its variable is called."""
    if convergence(term) not in read.setting.statements or not term.free.isdisjoint(read.bound):
        raise Undecided("no rule gives the value of this integral")
    return read.opaque(with_standard_variable(term))


def _iterate(read: Translator, term: Term) -> Poly:
    """x_(t+1) is one step from x_t; x_t itself is an unknown function of t."""
    state, counter, step, start, first, wanted = term.args
    steps = read(wanted) - read(first)
    offset = steps.terms.get(((), ()), 0)
    if steps.number is not None and offset < 0:
        raise Undecided("a sequence is used before its start")
    offsets = (offset, read(wanted).terms.get(((), ()), 0))
    offset = max((int(k) for k in offsets if 0 < k <= _MOST_UNROLLED and read.entails(steps - k)), default=0)
    origin = read(wanted) - offset
    value = (
        read.opaque(rebuild(term, (state, counter, step, start, first, ZERO)), origin)
        if steps - offset
        else read(start)
    )
    for done in range(offset):
        value = read.binding(counter, origin + done).binding(state, value)(step)
    return read.written_out(value)


def _plain(operation: Callable[[Poly], Poly]) -> Callable[[Translator, Term], Poly]:
    return lambda read, term: read.written_out(operation(read(term.args[0])))


_RULES: dict[Op, Callable[[Translator, Term], Poly]] = {
    Op.NUMBER: lambda _, term: constant(term.data),
    Op.CONSTANT: _constant,
    Op.SYMBOL: lambda read, term: read.written_out(of(read.setting.atom(term))),
    Op.MEMBER: _member,
    Op.APPLY: lambda read, t: read.written_out(
        applied(t.data, tuple(cancel(read(a)) for a in t.args), t.shape)
    ),
    Op.NAMED: lambda read, term: read(term.args[0]),
    Op.IDENTITY: lambda read, term: read.written_out(identity(term.shape.rows)),
    Op.ZEROS: lambda _, term: zeros(term.shape),
    Op.ONES: lambda read, term: read.written_out(ones(term.shape.rows)),
    Op.MATRIX: _matrix,
    Op.ENTRY: lambda read, term: _picked(read, *term.args),
    Op.ROW: lambda read, term: _picked(read, term.args[0], term.args[1], None),
    Op.COLUMN: lambda read, term: _picked(read, term.args[0], None, term.args[1]),
    Op.DIAGONAL_MATRIX: _diagonal_matrix,
    Op.DIAGONAL: _plain(sums.diagonal),
    Op.ADD: lambda read, term: total(map(read, term.args), term.shape),
    Op.NEGATE: lambda read, term: -read(term.args[0]),
    Op.MULTIPLY: _multiply,
    Op.DIVIDE: lambda read, term: read(term.args[0]) * reciprocal(read(term.args[1])),
    Op.POWER: _power,
    Op.TRANSPOSE: lambda read, term: read(term.args[0]).T,
    Op.PSEUDOINVERSE: _plain(inverses.pseudoinverse),
    Op.TRACE: _plain(trace),
    Op.DETERMINANT: _plain(inverses.determinant),
    Op.RANK: _plain(inverses.rank),
    Op.NORM: _plain(
        lambda poly: scalar_functions.abs_power(sums.settle(_square_of_norm(poly)), Fraction(1, 2))
    ),
    Op.INNER: lambda read, term: trace(read(term.args[0]).T * read(term.args[1])),
    Op.FUNCTION: _function,
    Op.EXPECTATION: _expectation,
    Op.COVARIANCE: _covariance,
    Op.SUM: lambda read, term: index_ranges.summed(read, term, lambda inside: inside(term.args[1])),
    Op.PRODUCT: index_ranges.multiplied,
    Op.ENTRYWISE: _entrywise,
    Op.INTEGRAL: _integral,
    Op.DERIVATIVE: _derivative,
    Op.LIMIT: lambda read, term: read.written_out(read.opaque(term)),
    Op.OPTIMUM: lambda read, term: read.written_out(read.opaque(term)),
    Op.ITERATE: _iterate,
}

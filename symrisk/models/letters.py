"""The letters that a model is stated in, what is assumed of them, and the values that they stand for."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

import sympy as sp

from symrisk.bridge.inward import assumptions
from symrisk.bridge.numerical import numerical_from_sympy, numerical_to_sympy
from symrisk.bridge.outward import to_sympy
from symrisk.bridge.symbols import Symbols
from symrisk.bridge.sympy_names import latex_name
from symrisk.errors import IllFormed, InputError, LimitError
from symrisk.evaluation.array_names import is_known
from symrisk.evaluation.evaluator import NotExplicit
from symrisk.evaluation.spectral import reduced
from symrisk.language import ONE, ZERO, Domain, Op, Term, build, substitute, subterms, transform, unfold
from symrisk.language.conditions import conditions
from symrisk.linear_algebra import symbolic_powers
from symrisk.linear_algebra.exact_values import Evaluation, Rank
from symrisk.linear_algebra.field import Field
from symrisk.linear_algebra.labels import LabelledAxes
from symrisk.linear_algebra.quantities import Quantity, is_semidefinite
from symrisk.linear_algebra.zero_test import as_real
from symrisk.printing import text

_MOST_TERMS_IN_A_CONDITION = 6


class Letters:
    """A user's own symbol keeps its name. Anything else gets the usual letter, at a symbolic size."""

    def __init__(self, quantities: Iterable[Quantity], design: Quantity | None = None) -> None:
        """Values are numerical if a quantity is measured, unless the design or a size has a symbol."""
        self._quantities = list(quantities)
        has_sizes = all(sp.sympify(size).is_Integer for q in self._quantities for size in q.shape)
        self._may_round = has_sizes and (design is None or design.is_numeric)
        self.is_numerical = self._may_round and any(quantity.is_measured for quantity in self._quantities)
        self._design, self._axes = design, LabelledAxes()
        self.numerical_ranks: dict[Term, int] = {}
        self._bound: dict[tuple[Term, bool], Term] = {}  # which also keeps each SVD at hand
        self.values: dict[Term, Quantity] = {}
        self.hypotheses: list[Term] = []
        self.definitions: list[Term] = []
        self._conditions: list[Term] = []
        self._ranks: dict[Term, Rank] = {}
        self._own: dict[Any, Term] = {}
        self._taken: dict[str, Any] = {}
        for symbol in (symbol for quantity in self._quantities for symbol in quantity.symbols):
            if (other := self._taken.setdefault(latex_name(symbol.name), symbol)) != symbol:
                raise InputError(
                    f"two different symbols have one name: {sp.srepr(other)} and {sp.srepr(symbol)}"
                )
        self.field = Field(entry for quantity in self._quantities for entry in quantity.symbolic_entries)
        self.evaluate = Evaluation(self.field, self.values)
        self._evaluations: dict[tuple[Term, ...], Evaluation] = {(): self.evaluate}

    def name(self, usual: str) -> str:
        """The usual name if it is free; else that name with a number, or with primes if it has a label."""
        others = (usual + "'" * (k - 1) if "_" in usual else f"{usual}_{{{k}}}" for k in count(2))
        name = usual if usual not in self._taken else next(n for n in others if n not in self._taken)
        self._taken[name] = None
        return name

    def letter(
        self,
        usual: str,
        quantity: Quantity,
        rows: Term = ONE,
        columns: Term = ONE,
        domain: Domain = Domain.REAL,
    ) -> Term:
        own = quantity.expression
        if isinstance(own, sp.Symbol | sp.MatrixSymbol):
            letter = build.symbol(latex_name(own.name), rows, columns, domain)
            if self._own.setdefault(own, letter) is letter:
                return self.assign(letter, quantity)
        return self.assign(build.symbol(self.name(usual), rows, columns, domain), quantity)

    def assign(self, letter: Term, quantity: Quantity) -> Term:
        self._axes.check(quantity.name, quantity.labels, letter.shape)
        self.values[letter] = quantity
        return letter

    def size(self, usual: str, length: Any) -> Term:
        length = sp.sympify(length, strict=True)
        quantity = (
            Quantity(usual, (1, 1), [int(length)])
            if length.is_Integer
            else Quantity(usual, (1, 1), None, length)
        )
        return self.letter(usual, quantity, domain=Domain.SIZE)

    def length(self, size: Term) -> Any:
        return self.values[size].value if size.free else sp.Integer(size.data)

    def variance(self, quantity: Quantity) -> Term:
        """It is written as a square, unless the user has a symbol for the variance itself."""
        value = quantity.value
        if value.is_Symbol:
            square = self.letter("v", quantity)
        elif value.is_Pow and value.exp == 2 and value.base.is_Symbol:
            square = build.power(self.letter(r"\sigma", Quantity.read(value.base, quantity.name)), 2)
        else:
            square = build.power(build.symbol(self.name(r"\sigma")), 2)
        self.values[square] = quantity
        if not as_real(value).is_nonnegative:
            self._conditions.append(build.relation(square, ">=", ZERO))
        return square

    def semidefinite(self, usual: str, quantity: Quantity, size: Term) -> Term:
        letter = self.letter(usual, quantity, size, size)
        is_known = quantity.expression is None or bool(is_semidefinite(quantity))
        self.assume(build.relation(letter, "succeq", build.zeros(letter.shape)), is_known)
        return letter

    def assume(self, statement: Term, is_known: bool) -> None:
        """One that the values do not settle is reported as a condition."""
        self.hypotheses.append(statement)
        self._conditions += [] if is_known else [statement]

    def define(self, usual: str, value: Term) -> Term:
        self.definitions.append(build.named(self.name(usual), value))
        return self.definitions[-1]

    def rank(self, matrix: Term, is_assumed: bool = True) -> int | None:
        """The rank of an explicit matrix. With symbols it is the generic rank, and so brings a condition."""
        if self.is_numerical:
            found = self.reduced(build.rank(matrix))
            return self.numerical_ranks.setdefault(matrix, int(found.data)) if found.op is Op.NUMBER else None
        with suppress(NotExplicit):
            rank = self.evaluate.rank(matrix)
            self._ranks |= {matrix: rank} if is_assumed else {}
            return rank.rank
        return None

    def ranks_used(self, design: Term) -> dict[Term, Term]:
        """The design, and each other matrix with a name whose rank was taken, with the array for it."""
        named = (matrix for matrix in self.numerical_ranks if matrix.op in (Op.SYMBOL, Op.NAMED))
        bound = {matrix: self.bound(matrix) for matrix in (design, *named)}
        return {matrix: value for matrix, value in bound.items() if is_known(value)}

    def may_have_rank(self, matrix: Term, size: Term) -> bool:
        """Whether the rank can be that size. If so, it is assumed from now on."""
        rank = self.rank(matrix)
        if rank is None and any(
            (self.length(other) - self.length(size)).is_negative for other in matrix.shape
        ):
            return False
        if rank is None or rank == self.length(size):
            self.hypotheses.append(build.equation(build.rank(matrix), size))
            length = self.term(self.length(size)) if self.length(size).is_Integer else size
            self._conditions += [build.equation(build.rank(matrix), length)] if rank is None else []
            return True
        return False

    def require_full_rank(self, matrix: Term, otherwise: str) -> None:
        """Independent columns."""
        if not self.may_have_rank(matrix, matrix.shape.columns):
            rank, (rows, columns) = self.rank(matrix), map(self.length, matrix.shape)
            ranked = "" if rank is None else f" of {'numerical ' if self.is_numerical else ''}rank {rank}"
            raise IllFormed(f"{text(matrix)} is {rows}×{columns}{ranked}: {otherwise}")

    @property
    def conditions(self) -> list[Term]:
        """What the results take for granted, and the values do not settle."""
        return list(dict.fromkeys([*self._conditions, *self.for_generic_ranks()]))

    def for_generic_ranks(self, *matrices: Term) -> list[Term]:
        """Where these matrices, or else all that have been ranked, keep their generic ranks."""
        ranked = (matrix for matrix in self._ranks if matrix in matrices or not matrices)
        return [condition for matrix in ranked for condition in self._for_generic_rank(matrix)]

    @property
    def admissible(self) -> list[Term]:
        """The assumptions on the user's symbols, and what it takes for the entries to be defined."""
        values = [quantity.expression for quantity in self._quantities if quantity.expression is not None]
        return [*assumptions(values, self.symbols), *conditions(*map(self.term, values))]

    def _for_generic_rank(self, matrix: Term) -> list[Term]:
        rank, witness = self._ranks[matrix]
        factors = [factor for factor in self.field.factors(witness) if as_real(factor).is_zero is not False]
        if any(len(sp.Add.make_args(factor)) > _MOST_TERMS_IN_A_CONDITION for factor in factors):
            return [build.equation(build.rank(matrix), build.number(rank))]
        return [build.relation(self.term(factor), "!=", ZERO) for factor in factors]

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(*(quantity.expression for quantity in self._quantities))

    def term(self, value: Any) -> Term:
        """A SymPy object over the user's symbols, as a term."""
        return numerical_from_sympy(value, self.symbols)

    def explicit(self, term: Term) -> Any | None:
        """The value in SymPy, if it is numerical or every letter in it is explicit.

        Floats that exact arithmetic has to refuse, as in a million steps of descent, count as measured.
        """
        if self.is_numerical:
            return numerical_to_sympy(self.reduced(term), self.symbols)
        try:
            return self.exact(term)
        except LimitError:
            has_floats = (self._design and self._design.has_decimals) or any(
                q.is_rounded for q in self._quantities
            )
            if not (self._may_round and has_floats):
                raise
        self.is_numerical = True
        return self.explicit(term)

    def exact(self, term: Term) -> Any | None:
        with suppress(NotExplicit):
            evaluate = self._with_powers(term)
            return evaluate.field.to_sympy(evaluate(term))
        return None

    def reduced(self, term: Term) -> Term:
        """Worked out in floating point, as far as the user's symbols allow."""
        return reduced(self.bound(term))

    def _with_powers(self, term: Term) -> Evaluation:
        """A power with a symbolic exponent brings new generators, such as (1 - η)ᵗ."""
        powers = tuple(t for t in subterms(unfold(term)) if t.op is Op.POWER and t.args[1] in self.values)
        powers = tuple(t for t in powers if not self.values[t.args[1]].value.is_Integer)
        if powers not in self._evaluations:
            bases = [self.field.to_sympy(self.evaluate(power.args[0])) for power in powers]
            more = {
                t: symbolic_powers.power(b, self.values[t.args[1]].value)
                for t, b in zip(powers, bases, strict=True)
            }
            entries = [entry for quantity in more.values() for entry in quantity.symbolic_entries]
            self._evaluations[powers] = Evaluation(
                Field([*self.field.generators, *entries]), self.values | more
            )
        return self._evaluations[powers]

    def value(self, term: Term) -> Any:
        found = self.explicit(term)
        return to_sympy(self.bound(term), self.symbols) if found is None else found

    def bound(self, term: Term) -> Term:
        """The term with the user's values in place of the letters."""
        key = term, self.is_numerical
        if key not in self._bound:
            term = unfold(term)
            powers = (t for t in subterms(term) if t in self.values and t.op is Op.POWER)
            squares = {power: build.symbol(f"{power!r}") for power in powers}
            term = transform(term, lambda part: squares.get(part, part))
            used = {squares.get(letter, letter): value for letter, value in self.values.items()}
            self._bound[key] = substitute(
                term, {t: self._as_term(q) for t, q in used.items() if t in term.free}
            )
        return self._bound[key]

    def _as_term(self, quantity: Quantity) -> Term:
        is_array = self.is_numerical and quantity.is_numeric and quantity.shape != (1, 1)
        return quantity.array_term if is_array else self.term(quantity.value)

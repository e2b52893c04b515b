"""Terms as a table of steps for the page's script. It holds numbers and fixed words, and no code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from symrisk.errors import InputError
from symrisk.evaluation.array_names import is_known
from symrisk.evaluation.floats import in_floats
from symrisk.language import Op, Term, build
from symrisk.language.functions import FUNCTIONS
from symrisk.optima.floats import Numerics
from symrisk.printing import text

_VALUES = (Op.NUMBER, Op.CONSTANT, Op.SYMBOL, Op.IDENTITY, Op.ZEROS, Op.ONES)
_WITH_DATA = (Op.RELATION, Op.MATRIX)
_OPERATIONS = (
    *_WITH_DATA,
    *(Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.TRANSPOSE, Op.TRACE, Op.DETERMINANT),
    *(Op.NORM, Op.INNER, Op.ENTRY, Op.SUM, Op.PRODUCT, Op.ENTRYWISE, Op.DIAGONAL_MATRIX),
)


class Program:
    """Each step is [operation, datum, *earlier steps]. The first symbols are the inputs, in their order."""

    def __init__(self, inputs: Sequence[Term], numerics: Numerics) -> None:
        self.steps: list[list[Any]] = []
        self._symbols, self._numerics = list(inputs), numerics
        self._places: dict[Term, int] = {}

    def add(self, term: Term) -> int:
        """The number of the step that gives this term."""
        return self._place(self._numerics.prepared(term))

    def _place(self, term: Term) -> int:
        if term not in self._places:
            step = self._step(term)
            self._places[term] = len(self.steps)
            self.steps.append(step)
        return self._places[term]

    def _step(self, term: Term) -> list[Any]:
        if term is build.INFINITY:
            return ["infinity", None]
        if term.op in _VALUES and is_known(term):
            value = in_floats(term)
            return ["value", value.item() if term.is_scalar else value.tolist()]
        if term.op is Op.NAMED:
            return self._step(term.args[0])
        if term.op is Op.FUNCTION and (name := FUNCTIONS[term.data].javascript):
            return [str(term.op), name, *map(self._place, term.args)]
        if term.op is Op.SYMBOL:
            self._symbols += [term] * (term not in self._symbols)  # the index of a sum
            return ["input", self._symbols.index(term)]
        if term.op not in _OPERATIONS or (
            term.op is Op.MATRIX and not all(cell.is_scalar for cell in term.args)
        ):
            moving = ", ".join(sorted(text(symbol) for symbol in term.free if symbol in self._symbols))
            kind = "block matrix" if term.op is Op.MATRIX else term.op
            raise InputError(
                f"the page cannot compute a {kind} that depends on {moving}; fix that in values="
            )
        return [str(term.op), term.data if term.op in _WITH_DATA else None, *map(self._place, term.args)]

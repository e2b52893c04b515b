"""Whether a derivative, a limit or an optimum in a document shows all that varies with its variable."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.reading.resolver import tree
from symrisk.reading.resolver.shapes import Shapes
from symrisk.reading.resolver.symbols import Symbol
from symrisk.reading.resolver.tree import Expr


class Dependence:
    def __init__(self, trees: Sequence[Expr], shapes: Shapes) -> None:
        self.wholes = shapes.wholes
        derivatives = [part for part in tree.walk(*trees) if isinstance(part, tree.Derivative)]
        # The L of ∂L/∂w depends on something, and so does the y of a hypothesis y = 2x.
        self.dependent = {
            symbol.stem
            for part in derivatives
            if not self._shows_variable(part)
            for symbol in tree.free_symbols(part.body)
        }
        self.tied = [
            set(map(self._whole, tree.free_symbols(root))) for root in trees[1:] if _is_equation(root)
        ]

    def _whole(self, symbol: Symbol) -> Symbol:
        return self.wholes.get(symbol, symbol)

    def _shows_variable(self, binder: tree.Binder) -> bool:
        variable = [self._whole(symbol) for symbol in tree.symbols(binder.variable)[:1]]
        return any(self._whole(symbol) in variable for symbol in tree.symbols(binder.body))

    def is_plain(self, binder: tree.Binder) -> bool:
        """Whether every other name in it may be held constant."""
        if not self._shows_variable(binder):
            return False
        variable = self._whole(tree.symbols(binder.variable)[0])
        others = set(map(self._whole, tree.free_symbols(binder.body))) - {variable}
        indices = set(tree.symbols(*binder.variable.args))
        for part in tree.walk(binder.body):
            is_infinite = isinstance(part, tree.Integral) or (
                isinstance(part, tree.Sum) and part.last == tree.UNSTATED
            )
            if is_infinite and not isinstance(binder, tree.Derivative | tree.Integral):
                return False  # posed as a finite sum, with which a limit would change places
            if isinstance(part, tree.Opaque) or (isinstance(part, tree.Moment) and part.subscript):
                return False
        if any(other in self._tied_to(variable) for other in others):
            return False
        return not any(self._may_vary(other, variable) for other in others - indices)

    def _tied_to(self, variable: Symbol) -> set[Symbol]:
        found = {variable}
        for names in self.tied * len(self.tied):
            if names & found:
                found |= names
        return found

    def _may_vary(self, other: Symbol, variable: Symbol) -> bool:
        if other.is_macro or other.primes or other.stem in self.dependent:
            return True
        if other.letter != variable.letter or other.arity:
            return False
        are_siblings = (
            other.labels != variable.labels and other.labels and (variable.labels or variable.indices)
        )
        is_estimate = r"\hat" in other.accents or any(label.latex == "*" for label in other.labels)
        return not (are_siblings or is_estimate)


def _is_equation(root: Expr) -> bool:
    """Whether it may give one name in terms of others."""
    is_equal = isinstance(root, tree.Relation) and root.sign in ("=", ":=")
    return is_equal and any(isinstance(side, tree.Variable) for side in root.args)

"""Densities, entropies, divergences, the 1-norm, and the laws that stand alone in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from symrisk.language import Op, Term
from symrisk.language.densities import Measure
from symrisk.language.laws import LAWS
from symrisk.printing.notation import Notation

_HEADS = {  # and how many parts come before any conditions, and what is between those
    Measure.ENTROPY: ("H", 2, ", "),
    Measure.DIFFERENTIAL_ENTROPY: ("h", 1, ""),
    Measure.INFORMATION: ("I", 2, "; "),
}


class MeasureWriter:
    """`show` writes any term, and `small` writes one for a script."""

    def __init__(self, notation: Notation, show: Callable[[Term], str], small: Callable[[Term], str]) -> None:
        self.notation, self.show, self.small = notation, show, small

    def write(self, term: Term) -> str:
        measure, parts = Measure(term.name), term.args[1:]
        if measure is Measure.ONE_NORM:
            return self.notation.fence("norm", self._list(parts)) + self.notation.script("_", "1")
        if measure is Measure.DENSITY:
            point, law = parts
            return self.law(law, f"{self.show(point)}; ")
        if measure is Measure.DIVERGENCE:
            inside = f" {self.notation.spell('against')} ".join(map(self.show, parts))
            return self.notation.spell("KL") + self.notation.fence("round", inside)
        head, count, between = _HEADS[measure]
        inside = between.join(self._list(p.args if p.op is Op.GROUP else [p]) for p in parts[:count])
        if parts[count:]:
            inside += f" {self.notation.spell('given')} {self._list(parts[count:])}"
        return head + self.notation.fence("round", inside)

    def law(self, law: Term, point: str = "") -> str:
        head, parameters = self.notation.spell(f"{law.name} law"), law.args[1:]
        if LAWS[law.name].has_subscript:
            head, parameters = head + self.notation.script("_", self.small(parameters[0])), parameters[1:]
        return head + self.notation.fence("round", point + self._list(parameters)) if parameters else head

    def _list(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.show, terms))

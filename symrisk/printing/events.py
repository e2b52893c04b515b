"""Events, indicators, probabilities and entropies."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symrisk.language import Op, Term
from symrisk.language.events import Form, against_zero, form_of
from symrisk.printing.notation import Notation

Show = Callable[[Term], str]
JOINED = (Form.INTERSECTION, Form.UNION, Form.EVERY, Form.SOME)
_CALLS = {  # the head, the brackets, and how many parts come before the conditions
    Form.PROBABILITY: ("P", "round", 1),
    Form.MEAN: ("E", "square", 1),
    Form.VARIANCE: ("Var", "round", 1),
    Form.COVARIANCE: ("Cov", "round", 2),
    Form.ENTROPY: ("H", "round", 1),
    Form.INFORMATION: ("I", "round", 2),
}


class EventWriter:
    """`show` writes any term, and `small` writes one for a script."""

    def __init__(self, notation: Notation, show: Show, small: Show) -> None:
        self.notation, self.spell, self.show, self.small = notation, notation.spell, show, small

    def write(self, term: Term) -> str:
        form, (first, *rest) = Form(term.name), term.args[1:]
        if form in _CALLS:
            return self._call(form, [first, *rest])
        if form is Form.INDICATOR:
            return self._indicator(first)
        if form is Form.COMPARISON:
            return self.notation.fence("set", self.show(first))
        if form is Form.COMPLEMENT:
            is_raised = form_of(first) is Form.COMPLEMENT
            base = self.notation.fence("round", self.show(first)) if is_raised else self._operand(first)
            return base + self.notation.script("^", "c")
        if form in (Form.INTERSECTION, Form.UNION):
            return f" {self.spell(form)} ".join(map(self._operand, (first, *rest)))
        index, event, low, high = first.args
        below = self.notation.script("_", f"{self.show(index)}={self.small(low)}")
        return (
            f"{self.spell(form)}{below}{self.notation.script('^', self.small(high))} {self._operand(event)}"
        )

    def test(self, argument: Term, sign: str) -> str:
        return self._indicator(against_zero(argument, sign))

    def _indicator(self, event: Term) -> str:
        if event.op is Op.NAMED and form_of(event) is None:
            return self.spell("ones") + self.notation.script("_", self.small(event))
        return self.spell("ones") + self.notation.fence("set", self._inside(event))

    def _operand(self, event: Term) -> str:
        return (
            self.notation.fence("round", self.show(event)) if form_of(event) in JOINED else self.show(event)
        )

    def _inside(self, part: Term) -> str:
        """Within brackets, a comparison needs no braces and a group none of its own."""
        if part.op is Op.GROUP:
            return ", ".join(map(self.show, part.args))
        if form_of(part) is Form.INTERSECTION and all(form_of(p) is Form.COMPARISON for p in part.args[1:]):
            return ", ".join(map(self._inside, part.args[1:]))
        return self.show(part.args[1] if form_of(part) is Form.COMPARISON else part)

    def _call(self, form: Form, parts: Sequence[Term]) -> str:
        head, fence, count = _CALLS[form]
        inside = ("; " if form is Form.INFORMATION else ", ").join(map(self._inside, parts[:count]))
        if parts[count:]:
            inside += f" {self.spell('given')} " + ", ".join(map(self._inside, parts[count:]))
        return self.spell(head) + self.notation.fence(fence, inside)

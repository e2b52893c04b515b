"""An operator by a defined name varies that name, and a derivative is taken at its value."""

from __future__ import annotations

from dataclasses import replace

from symrisk.errors import ReadError
from symrisk.language import Domain, Op, Problem, Term, rebuild, subterms
from symrisk.language.problem import Default
from symrisk.language.term import BINDERS
from symrisk.printing import text
from symrisk.reading.intent.dependence import (
    VARYING,
    chosen_with,
    is_name_of,
    laws_behind,
    listed,
    varying_operators,
)
from symrisk.reading.intent.equations import letters_in


def with_names_varied(problem: Problem) -> Problem:
    varier = _Varier(problem)
    if not any(map(varier.name_varied_by, varier.operators)):
        return problem
    changed = problem.mapped(lambda term: varier.visit(term, frozenset()))
    return replace(changed, defaults=(*problem.defaults, *dict.fromkeys(varier.held)))


class _Varier:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.operators = problem, varying_operators(problem)
        self.names = [name for name in problem.definitions if name.op is Op.NAMED and len(name.args) == 1]
        self.held: list[Default] = []
        self._done: dict[tuple[Term, frozenset[Term]], Term] = {}

    def name_varied_by(self, term: Term) -> Term | None:
        """In f'(2), the variable only shares its letter with a name."""
        name = next((n for n in self.names if term.op in VARYING and is_name_of(n, term.args[0])), None)
        is_at_another_point = name and term.op is Op.DERIVATIVE and term.args[2] not in (term.args[0], name)
        return None if is_at_another_point else name

    def visit(self, term: Term, varied: frozenset[Term]) -> Term:
        if (term, varied) not in self._done:
            self._done[term, varied] = self._changed(term, varied)
        return self._done[term, varied]

    def _changed(self, term: Term, varied: frozenset[Term]) -> Term:
        if variable := next((v for v in varied if is_name_of(term, v)), None):
            return variable
        name = self.name_varied_by(term)
        if name is None:
            return rebuild(term, [self.visit(arg, varied) for arg in term.args])
        variable, outside = term.args[0], BINDERS[term.op][1]
        inner = varied | {variable}
        args = [self.visit(arg, varied if at in outside else inner) for at, arg in enumerate(term.args)]
        self._require_own_variable(term, name)
        self._hold_letters_of(name, variable, args[1])
        if term.op is Op.DERIVATIVE and variable not in varied:
            args[2] = self.visit(name, varied)
        return rebuild(term, args)

    def _require_own_variable(self, operator: Term, name: Term) -> None:
        """A name cannot vary by itself while one of its letters is varied too, as in min over a and 1 − a."""
        variable, body = operator.args[:2]
        together = chosen_with(operator, self.operators)
        together |= {part.args[0] for part in subterms(body) if part.op in VARYING}
        if shared := (together - {variable}) & name.free:
            raise ReadError(
                f"{text(name)} is defined by way of {listed(shared)}, so it is no variable of its own here"
            )
        for law in laws_behind(body, self.problem):
            if name in subterms(law):
                raise ReadError(f"{text(name)} also sets the law in {text(law)}: leave its definition out")

    def _hold_letters_of(self, name: Term, variable: Term, body: Term) -> None:
        """In z := wx + b, x and b can take up a change in z while w is held. In v := σ², nothing can."""
        own = {letter for letter in letters_in(name) if letter.domain is not Domain.RANDOM}
        held = letters_in(name) & letters_in(body)
        is_determined = own <= held and any(v.op is Op.SYMBOL and v.shape == name.shape for v in own)
        if held and (variable not in body.free or is_determined):
            raise ReadError(
                f"{text(name)} is defined by way of {listed(held)}, which would have to vary with it: "
                f"write {text(body)} in terms of {text(name)}"
            )
        if held:
            self.held.append(Default("", (variable, f" varies with {listed(held)} held constant")))

"""What the table of functions states of a call such as sin(u), at the arguments where it may help."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from symrisk.kernel import Is, Step
from symrisk.kernel.normal_form import calls
from symrisk.kernel.normal_form.assumptions import upward
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, total
from symrisk.kernel.normal_form.scalar_functions import PI
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.kernel.normal_form.sums import IndexRole, index
from symrisk.language.conditions import conditions
from symrisk.language.functions import FUNCTIONS
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.signs import scalar_sign

_MOST_MULTIPLE, _MOST_SUMMANDS = 8, 4
_SIGNS = {">": Is.POSITIVE, ">=": Is.NONNEGATIVE, "!=": Is.NONZERO}


def laws(known: Knowledge, atom: Atom, atoms: list[Atom]) -> Iterator[Step]:
    """The facts of a call, and then of the calls that those bring in."""
    names = {old: of(index(str(at), old.args[0], IndexRole.STANDARD)) for at, old in enumerate(atom.indices)}
    arguments = [other.args[0] for other in atoms if other.kind is Kind.CALL]
    pending = [call for call in substitute(of(atom), names).atoms() if call.kind is Kind.CALL]
    for call in pending:
        if FUNCTIONS[call.data].arity == 1 and known.is_new("function facts", call):
            for step in _facts(known, call.data, call.args[0], arguments):
                if FUNCTIONS[call.data].from_previous and _brings_in_call(step, call.data, atoms):
                    continue  # each Γ would lead to two more
                yield step
                pending += [inner for inner in nested_atoms(step.poly) if inner.kind is Kind.CALL]


def _brings_in_call(step: Step, name: str, atoms: list[Atom]) -> bool:
    return any(atom.data == name and atom not in atoms for atom in nested_atoms(step.poly))


def _facts(known: Knowledge, name: str, argument: Poly, others: list[Poly]) -> Iterator[Step]:
    for position, fact in enumerate(calls.facts(name)):
        pair = _split(argument, others) if calls.V in fact.free else (argument, argument)
        if pair is not None:
            yield from facts_at(known, name, position, *pair)


def facts_at(known: Knowledge, name: str, position: int, u: Poly, v: Poly) -> Iterator[Step]:
    """One fact of a row, if it is shown to be defined at these arguments."""
    values = {calls.U: u, calls.V: v}
    premises = [
        scalar_sign(known, _SIGNS[sign], calls.formula(left, values) - calls.formula(right, values))
        for left, sign, right in map(upward, conditions(calls.facts(name)[position]))
    ]
    if all(premises):
        yield known.infer("function_fact", list(filter(None, premises)), name, position, u, v)


def _split(argument: Poly, others: list[Poly]) -> tuple[Poly, Poly] | None:
    """Two simpler parts of an argument: a + b as a and b, 3x as x and 2x, and x as halves if x/2 occurs."""
    summands = list(argument.summands())
    if len(summands) != 1:
        return (summands[0], total(summands[1:])) if 1 < len(summands) <= _MOST_SUMMANDS else None
    ((monomial, number),) = argument.terms.items()
    multiples = [Fraction(other.terms[monomial]) for other in others if monomial in other.terms]
    denominator = max(multiple.denominator for multiple in (Fraction(number), *multiples))
    is_turn = monomial in of(PI).terms and number > 1
    step = Fraction(1, 1 if is_turn else denominator)
    if number <= step or number / step > _MOST_MULTIPLE:
        return None
    part = Poly({monomial: 1}) * constant(step)
    return part, argument - part

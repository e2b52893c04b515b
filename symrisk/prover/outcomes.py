"""Relations that hold at every outcome, and their means."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from symrisk.kernel import Goal, Is, Step
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.free_moments import Variables
from symrisk.kernel.normal_form.poly import Atom, Poly, of, total
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.prover import atom_equations
from symrisk.prover.completion import FAILURES
from symrisk.prover.knowledge import Knowledge
from symrisk.prover.tangents import exponent_hints

_MOST_REWRITES = 200


class Outcomes:
    """What is known around one claim about probabilities."""

    def __init__(self, goal: Goal) -> None:
        self.claim, self.context = goal.claim, goal.context()
        self.read, self.mean = self.context.read, self.context.read.randomness.expect
        self.free = goal.free
        self.goal = self.context.fact(goal.claim)
        self.known = Knowledge(self.context, goal.claim)
        self.given = [fact.poly for fact in self.context.given.values()]
        self._stated = set(nested_atoms(self.goal.poly, *self.given))
        moments = (atom for atom in nested_atoms(self.goal.poly, *self.given) if atom.kind is Kind.MOMENT)
        self.conditionings = list(dict.fromkeys(atom.randoms for atom in moments if atom.randoms))
        atom_equations.study(self.known, (Kind.ABS,), self.goal.poly)
        for _ in range(_MOST_REWRITES):
            if not self.known.advance(0):
                break

    def shown(self, kind: Is, poly: Poly, more: Sequence[Step] = ()) -> Step | None:
        """By arithmetic, with the shape of exp where that may help."""
        with suppress(*FAILURES):
            rest, bridge = self.known.simplified(poly)
            for exponents in ([], *_exponents(rest)):
                if step := self.known.by_arithmetic(kind, rest, more, exponents):
                    return self.known.infer("add", [step, bridge])
        return None

    def means(self, step: Step | None, conditionings: Iterable[Variables] = ()) -> Iterator[Step]:
        if step is None:
            return
        for given in dict.fromkeys((frozenset(), *conditionings)):
            with suppress(*FAILURES):
                yield self.known.infer("expect", [step], given)

    def has_stated_mean(self, poly: Poly) -> bool:
        """Whether its mean needs no moment but those that the problem mentions. Another may be infinite."""
        with suppress(*FAILURES):
            moments = (atom for atom in nested_atoms(self.mean(poly)) if atom.kind is Kind.MOMENT)
            return all(atom in self._stated or _is_bounded(atom.args[0]) for atom in moments)
        return False


def _is_bounded(body: Poly) -> bool:
    return all(atom.is_binary or not atom.randoms for atom in body.atoms())


def binary_atoms(*polys: Poly) -> list[Atom]:
    """The random scalar ones, those of the first poly first."""
    atoms = dict.fromkeys(atom for poly in polys for atom in nested_atoms(poly))
    return [
        atom for atom in atoms if atom.is_binary and atom.randoms and of(atom).is_scalar and not atom.indices
    ]


def _exponents(poly: Poly) -> Iterator[list[Poly]]:
    whole = [
        total(a.args[0] * power for a, power in scalars if a.kind is Kind.EXP) for scalars, _ in poly.terms
    ]
    if any(whole):
        yield list(dict.fromkeys(filter(None, whole)))
    elif any(atom.kind is Kind.LOG for atom in poly.atoms()):
        yield next(exponent_hints(poly, [poly]), [])

"""Wrong factors, found by putting an unknown in their place and solving for it on exact instances."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import combinations_with_replacement
from math import prod
from typing import NamedTuple

from flint import fmpq

from symrisk.budget import spend
from symrisk.kernel.univariate import fraction
from symrisk.language import ONE, Domain, Op, Problem, Term, build, law_statements
from symrisk.reading import Node, Tag, walk
from symrisk.refuter import matrices
from symrisk.refuter.valuation import Valuation
from symrisk.verdicts.repairs.edits import ClaimText, Edit, as_argument, bracketed, unsigned, written
from symrisk.verdicts.repairs.samples import Samples, truth, value
from symrisk.verdicts.repairs.slips import summands

_UNKNOWN = r"(\kappa_{99})"
_SPACING = re.compile(r"^(\s|\\[,;:! ]|\\cdot\b|\\times\b)+")
_STARTS_WITH_NUMBER = re.compile(r"[\d.]|\\[dt]?frac\s*\{?\d")
_TRIALS = (1, 2, 3)
_MOST_ATOMS, _MOST_DEGREE, _MOST_DIGITS = 9, 3, 7
_GUESSES = (Fraction(1), Fraction(2), Fraction(1, 2), Fraction(4), Fraction(1, 4))


class Factor(NamedTuple):
    """A number times atoms, each an atom's text with the exponent 1 or -1."""

    number: Fraction
    powers: tuple[tuple[str, int], ...] = ()

    def latex(self) -> str:
        """Without its sign."""
        top, bottom = self._level(abs(self.number.numerator), 1), self._level(self.number.denominator, -1)
        return top if bottom == "1" else rf"\frac{{{top}}}{{{bottom}}}"

    def times(self, rest: str) -> str:
        """Two numbers side by side would be read as one."""
        if rest and self.latex() == "1":
            return rest
        return (r" \cdot " if _STARTS_WITH_NUMBER.match(rest) else " ").join([self.latex(), rest]).strip()

    def _level(self, number: int, exponent: int) -> str:
        atoms = [atom for atom, power in self.powers if power == exponent]
        raised = [
            a + f"^{as_argument(str(atoms.count(a)))}" * (atoms.count(a) > 1) for a in dict.fromkeys(atoms)
        ]
        return " ".join([str(number)] * (number != 1 or not atoms) + raised)


class Fitter:
    def __init__(self, draft: ClaimText, samples: Samples, read: Callable[[str], Problem | None]) -> None:
        self.draft, self.samples, self.read = draft, samples, read

    def edits(self, side: Node) -> Iterator[Edit]:
        powers = (node for node in walk(side) if node.kind is Tag.SUPER and not node.args[0].is_name("e"))
        exponents = set(walk(*(power.args[1] for power in powers)))
        for summand in [*summands(self.draft, side), *[side] * (side.kind is Tag.ADD)]:
            if summand not in exponents:
                yield from self._of_summand(summand)

    def _of_summand(self, summand: Node) -> Iterator[Edit]:
        """The unknown takes the place of the number that the summand starts with, if there is one."""
        is_negative, body = unsigned(summand)
        first = self.draft.factors(body)[0]
        is_number = all(n.kind in (Tag.NUMBER, Tag.FRACTION) and not n.name.bold for n in walk(first))
        is_fraction = first.kind is Tag.FRACTION and first != body and not self.draft.may_be_matrix(first)
        rests = [_SPACING.sub("", body.source[first.end : body.end])] * (is_number or is_fraction)
        whole = bracketed(body) if body.kind is Tag.ADD else written(body)
        for rest in rests + [whole] * (not is_number):
            trial = self.read(self.draft.put(body, f"{_UNKNOWN} {rest}", "", 0).applied(body.source))
            for factor in self._solutions(trial.goal) if trial else ():
                text = factor.times(rest)
                cost = (
                    (1.6 if is_number else 2.1)
                    - 0.1 * (summand in self.draft.sides)
                    + 0.5 * len(factor.powers)
                    + (factor.number < 0)
                )
                if factor.number < 0:
                    yield self.draft.signed(summand, not is_negative, text, "a factor", cost)
                else:
                    yield self.draft.put(body, text, "a factor", cost)

    def _solutions(self, goal: Term) -> Iterator[Factor]:
        scopes, goal = self.samples.scopes, self.samples.evaluable(goal)
        unknowns = goal.free.difference(scopes[0].values) if scopes else ()
        if len(unknowns) != 1:
            return
        (unknown,) = unknowns
        if unknown.op is not Op.SYMBOL or not unknown.is_scalar:
            return  # a caller's reader may take the subscript for an index
        fitting = []
        for factor, values in [*self._solved(goal, unknown), *self._guesses]:
            trials = [scope.bind({unknown: v}) for scope, v in zip(scopes, values, strict=True)]
            if all(truth(trial, goal) is not False for trial in trials):
                fitting.append(
                    (len(factor.powers) if goal.data != "=" else 0, _slack(trials[0], goal), factor)
                )
        if fitting:
            yield min(fitting, key=lambda fit: fit[:2])[2]

    def _solved(self, goal: Term, unknown: Term) -> Iterator[tuple[Factor, list[fmpq]]]:
        gap, roots = _gap(goal), []
        for scope in self.samples.scopes:
            root = gap and _root(scope, gap, unknown)
            if not root or not truth(scope.bind({unknown: root}), goal):
                return
            roots.append(root)
        if match := self._monomials.get(tuple(root / roots[0] for root in roots)):
            number = roots[0] / match[1][0]
            if len(str(number)) <= _MOST_DIGITS:
                yield Factor(fraction(number), match[0]), roots

    @cached_property
    def _atoms(self) -> dict[str, list[fmpq]]:
        """Scalar letters, n ± 1 for a size and 1 - x for a number, with their values on the samples."""
        letters = [t for t in self.draft.letters.values() if t.is_scalar and t.op is not Op.FAMILY]
        atoms = {self.draft.spelled(letter): letter for letter in letters}
        for text, size in list(atoms.items()):
            if size.op is Op.SYMBOL and size.domain is Domain.SIZE:
                atoms[f"({text} - 1)"] = build.add(size, build.MINUS_ONE)
                atoms[f"({text} + 1)"] = build.add(size, ONE)
        for letter in letters:
            if letter.op is Op.SYMBOL and letter.domain is Domain.REAL:
                atoms[f"(1 - {self.draft.spelled(letter)})"] = build.subtract(ONE, letter)
        values = {text: [value(s, atom) for s in self.samples.scopes] for text, atom in atoms.items()}
        usable = [(t, row) for t, row in values.items() if all(isinstance(v, fmpq) and v != 0 for v in row)]
        return dict(usable[:_MOST_ATOMS])

    @cached_property
    def _monomials(self) -> dict[tuple[fmpq, ...], tuple[tuple[tuple[str, int], ...], list[fmpq]]]:
        """The simplest product of atoms for each pattern of values, up to a constant."""
        found: dict[tuple[fmpq, ...], tuple[tuple[tuple[str, int], ...], list[fmpq]]] = {}
        choices = [(text, exponent) for text in self._atoms for exponent in (1, -1)]
        for degree in range(_MOST_DEGREE + 1):
            for powers in combinations_with_replacement(choices, degree):
                spend(10)
                values = self._values(powers)
                found.setdefault(tuple(v / values[0] for v in values), (powers, values))
        return found

    def _values(self, powers: tuple[tuple[str, int], ...]) -> list[fmpq]:
        count = len(self.samples.scopes)
        return [prod((self._atoms[a][at] ** e for a, e in powers), start=fmpq(1)) for at in range(count)]

    @cached_property
    def _guesses(self) -> list[tuple[Factor, list[fmpq]]]:
        """For an unknown that cannot be solved for, as under an inverse or in an inequality."""
        factors = [Factor(number) for number in _GUESSES]
        factors += [Factor(Fraction(1), ((a, e),)) for a in self._atoms if a[0] != "(" for e in (1, -1)]
        return [
            (f, [v * fmpq(f.number.numerator, f.number.denominator) for v in self._values(f.powers)])
            for f in factors
        ]


def _gap(goal: Term) -> Term | None:
    """What must vanish for the goal to hold."""
    if goal.op is Op.LAW and law_statements.has_two_moments(goal):
        return build.subtract(build.variance(goal.args[0]), law_statements.moments(goal)[1])
    return build.subtract(*goal.args) if goal.op is Op.RELATION and goal.data == "=" else None


def _slack(scope: Valuation, goal: Term) -> fmpq:
    """How loose an inequality is, so that the tightest factor can be chosen."""
    gap = value(scope, build.subtract(*goal.args)) if goal.op is Op.RELATION else None
    return abs(gap) if isinstance(gap, fmpq) else fmpq(0)


def _root(scope: Valuation, gap: Term, unknown: Term) -> fmpq | None:
    """Where the gap vanishes, if it is a ratio of affine functions of the unknown."""
    arrays = [value(scope.bind({unknown: fmpq(trial)}), gap) for trial in _TRIALS]
    if any(array is None for array in arrays):
        return None
    for cells in zip(*map(matrices.entries, arrays), strict=True):
        if all(isinstance(cell, fmpq) for cell in cells) and len(set(cells)) == len(_TRIALS):
            # Such a function keeps cross-ratios.
            first, second, third = cells
            top, bottom = first * (third - second), third * (second - first)
            return (3 * top - bottom) / (top - bottom) if top != bottom else None
    return None

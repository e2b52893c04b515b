"""What every estimator is: a rule that maps the responses to coefficients, linearly up to a constant."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from symrisk.language import Term
from symrisk.language.build import add, multiply
from symrisk.linear_algebra.quantities import Quantity
from symrisk.models.letters import Letters


class AffineMap(NamedTuple):
    """The estimate `matrix`·y + `offset`. An ensemble also has its members, each with its weight."""

    matrix: Term
    offset: Term | None = None
    members: tuple[tuple[Term, AffineMap], ...] = ()

    def applied(self, responses: Term) -> Term:
        linear = multiply(self.matrix, responses)
        return linear if self.offset is None else add(linear, self.offset)

    def scaled(self, factor: Term) -> AffineMap:
        members = tuple((weight, rule.scaled(factor)) for weight, rule in self.members)
        return AffineMap(
            multiply(factor, self.matrix), self.offset and multiply(factor, self.offset), members
        )


def combined(weighted: Sequence[tuple[Term, AffineMap]]) -> AffineMap:
    rules = [rule.scaled(weight) for weight, rule in weighted]
    offsets = [rule.offset for rule in rules if rule.offset]
    return AffineMap(add(*(rule.matrix for rule in rules)), add(*offsets) if offsets else None)


class Estimator:
    """An estimate of β that is linear in the responses, up to a constant."""

    is_written_out = True  # otherwise its derivation calls its matrix A

    def rule(self, letters: Letters, design: Term) -> AffineMap:
        raise NotImplementedError

    def quantities(self) -> Iterator[Quantity]:
        for held in vars(self).values():
            for part in held if isinstance(held, list) else [held]:
                if isinstance(part, Estimator):
                    yield from part.quantities()
                elif isinstance(part, Quantity):
                    yield part

    def __repr__(self) -> str:
        shown = (f"{name}={_shown(held)}" for name, held in vars(self).items() if held not in (None, False))
        return f"{type(self).__name__}({', '.join(shown)})"


def _shown(held: Any) -> str:
    if isinstance(held, list):
        return f"[{', '.join(map(_shown, held))}]"
    return str(held)

"""Powers and resolvents of a matrix, taken apart along its spectrum."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from symrisk.kernel import Goal, Leaf
from symrisk.kernel.limits import step_of_powers, unused
from symrisk.kernel.normal_form.inverses import determinant
from symrisk.kernel.normal_form.poly import Poly, constant, identity, of, of_word, product, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.language import ONE, Op, Term, build, subterms
from symrisk.language.conditions import invertible
from symrisk.prover.closed_forms.roots import zeros_of
from symrisk.prover.closed_forms.stationary_points import inverses
from symrisk.prover.closed_forms.support import FAILURES, context_for, holds, tidied, written
from symrisk.prover.completion import UNIT
from symrisk.prover.goal_search import Prover
from symrisk.prover.identities import prove_zero
from symrisk.prover.knowledge import Knowledge


def guess_power(_: Prover, goal: Goal, term: Term) -> Iterator[Term]:
    """Sylvester's formula, for a matrix that is written out."""
    read = goal.context(True).read
    matrix, one = read(term.args[0]), read(build.identity(term.shape.rows))
    unknown = read.setting.atom(unused(build.symbol("x"), goal.asking(term)))
    values, parts = zeros_of(determinant(of(unknown) * one - matrix), unknown), []
    for value in values:
        others = ((matrix - other * one) * reciprocal(value - other) for other in values if other != value)
        projection, base = written(cancel(product([one, *others]))), written(value)
        parts.append(
            projection if base is ONE else build.multiply(build.power(base, term.args[1]), projection)
        )
    if parts:
        yield build.add(*parts)


def _factorings(pull: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write a matrix as UV."""
    groups = pull.by_word()
    for word, factor in groups.items() if len(groups) == 1 else ():
        for at in range(len(word) - 1, 0, -1):
            yield factor * of_word(word[:at]), of_word(word[at:])
    yield identity(pull.shape.rows), pull


@dataclass(frozen=True)
class PowerLimit:
    """Why Bᵗ → L, for B = I - UV. With M = I - VU, and a W for which I - L = U(I - M)W:

    BU = UM gives BᵗU = UMᵗ, and BL = L gives BᵗL = L. So Bᵗ = L + U Mᵗ(I - M) W, and Mᵗ(I - M) → 0.
    """

    power: Term  # Bᵗ
    value: Term  # L
    left: Term  # U
    middle: Term  # M
    right: Term  # W
    symbol: Term  # stands for Mᵗ(I - M)

    @property
    def continuity_parameters(self) -> tuple[Term, tuple[tuple[Term, Term, Term]]]:
        _, exponent = self.power.args
        form = build.add(self.value, build.multiply(self.left, self.symbol, self.right))
        return form, ((self.symbol, step_of_powers(self.middle, exponent), build.zeros(self.symbol.shape)),)

    def prove_form(self, goal: Goal) -> Leaf | None:
        """That Bᵗ = L + U Mᵗ(I - M) W."""
        context = context_for(goal, goal.claim)
        known, read = Knowledge(context, goal.claim), context.read
        base, exponent = map(read, self.power.args)
        value, left, middle, right = map(read, (self.value, self.left, self.middle, self.right))
        one = identity(base.shape.rows)
        written_one = read.written_out(one)
        rest = (read.written_out(identity(middle.shape.rows)) - middle) * right
        moves = prove_zero(known, base * left - left * middle)
        stays = prove_zero(known, base * value - value)
        splits = prove_zero(known, written_one - value - left * rest)
        if not (moves and stays and splits):
            return None
        parts = [
            known.times(UNIT, known.infer("intertwine", [moves], base, left, middle, exponent), rest),
            known.infer("intertwine", [stays], base, value, one, exponent),
            known.times(read(self.power), splits),
        ]
        whole = known.infer("add", [known.times(written_one, part) for part in parts])
        bridge = prove_zero(known, context.fact(goal.claim).poly - whole.poly)
        return Leaf(known.infer("add", [whole, bridge]), read.entrywise) if bridge else None


def power_limits(prover: Prover, goal: Goal, power: Term) -> Iterator[PowerLimit]:
    """Guesses at the limit of Bᵗ."""
    base, _ = power.args
    read = context_for(goal, base).read
    for left, right in _factorings(read(build.identity(base.shape.rows)) - read(base)):
        turned = written(right * left)
        one = build.identity(turned.shape.rows)
        twice = build.multiply(build.TWO, one)
        if holds(prover, goal, build.relation(turned, "<" if turned.is_scalar else "prec", twice)):
            for inverse in inverses(right * left):
                yield PowerLimit(
                    power,
                    value=written(identity(base.shape.rows) - left * inverse * right),
                    left=written(left),
                    middle=build.subtract(one, turned),
                    right=written(inverse * inverse * right),
                    symbol=unused(build.symbol("h", *turned.shape), goal, power),
                )


def opened_resolvents(prover: Prover, goal: Goal, body: Term, variable: Term) -> list[tuple[Term, Term]]:
    """Replacements that show the pole of (S + hI)⁻¹ at h = 0: it is (I - SS⁺)/h + S⁺(I + hS⁺)⁻¹."""
    pairs = []
    for part in subterms(body):
        if part.op is Op.POWER and not part.is_scalar and variable in part.args[0].free:
            with suppress(*FAILURES):
                pairs += _opened(prover, goal, part, variable)
    return pairs


def _opened(prover: Prover, goal: Goal, part: Term, variable: Term) -> list[tuple[Term, Term]]:
    read = goal.context().read
    matrix, power, unknown = read(part.args[0]), read(part.args[1]).number, read.setting.atom(variable)
    is_scaled = any(unknown in factor.symbols for word, factor in matrix.by_word().items() if word)
    scale = reciprocal(of(unknown)) if is_scaled else constant(1)  # yS + I is y(S + I/y)
    matrix = matrix * scale
    still = total((term for term in matrix.summands() if unknown not in term.symbols), matrix.shape)
    shift = (matrix - still).by_word()
    is_small = list(shift) == [()] and unknown not in (shift[()] * of(unknown)).symbols
    if not is_small or not still or (power or 0) >= 0 or holds(prover, goal, invertible(written(still))):
        return []
    *_, general = inverses(still)
    pseudo, small = written(general), written(shift[()])
    one = build.identity(part.shape.rows)
    pole = build.divide(build.subtract(one, tidied(prover, goal, written(general * still))), small)
    rest = build.multiply(pseudo, build.inverse(build.add(one, build.multiply(small, pseudo))))
    whole = build.multiply(written(scale), build.add(pole, rest))
    return [(part, whole if power == -1 else build.power(whole, -int(power or 0)))]

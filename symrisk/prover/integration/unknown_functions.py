"""Integrals of unknown functions. Each is stated to converge, and linearity relates them to one another."""

from __future__ import annotations

from collections.abc import Iterator

from symrisk.kernel.integrals import Range
from symrisk.kernel.normal_form.poly import Poly, Scalars, constant, total
from symrisk.kernel.normal_form.rational_functions import cancel, reciprocal
from symrisk.language import Op, Term, subterms
from symrisk.language.conditions import convergence, with_standard_variable
from symrisk.prover.closed_forms.support import written
from symrisk.prover.integration.kernels import grouped
from symrisk.prover.integration.plan import Multiple, Plan, Setting

Combination = dict[Term, Poly]  # the coefficient of each integral


def _alike(setting: Setting) -> list[Term]:
    """The integrals over the same range that are stated to converge, simplest first."""
    hypotheses, whole = setting.goal.hypotheses, setting.whole
    found = (part for part in subterms(*hypotheses, setting.goal.claim) if part.op is Op.INTEGRAL)
    bodies = (
        each
        for absolute in found
        for each in (absolute, *_without_bars(absolute))
        if convergence(each) in hypotheses
    )
    alike = [with_standard_variable(each) for each in bodies if each.args[2:] == (whole.first, whole.last)]
    return sorted(dict.fromkeys(alike), key=lambda each: len(list(subterms(each))))


def _without_bars(integral: Term) -> list[Term]:
    whole = Range(integral.op, *integral.args)
    is_absolute = whole.body.op is Op.FUNCTION and whole.body.data == "abs"
    return [whole._replace(body=whole.body.args[0]).term] if is_absolute else []


def by_other_integrals(setting: Setting) -> Iterator[tuple[list[Multiple], Poly]]:
    """The body as a combination of simpler bodies, by elimination, and what is left of it."""
    own, x = with_standard_variable(setting.whole.term), setting.atom
    pivots: list[tuple[Scalars, Poly, Combination]] = []

    def body_of(integral: Term) -> Term:
        return Range(integral.op, *integral.args).renamed(setting.variable).body

    for integral in _alike(setting):
        rest, used = setting.read(body_of(integral)), dict[Term, Poly]()
        for key, row, combination in pivots:  # `row` is the body of that combination, and has 1 at the key
            if weight := grouped(rest, lambda atom: x in atom.symbols).get(key):
                rest = cancel(rest - weight * row)
                for other, share in combination.items():
                    used[other] = total([used.get(other, constant(0)), weight * share])
        if integral is own:
            shares = {other: cancel(share) for other, share in used.items()}
            yield (
                [Multiple(written(c), body_of(other), Plan(other)) for other, c in shares.items() if c],
                rest,
            )
            return
        parts = grouped(rest, lambda atom: x in atom.symbols)
        if key := max(parts, key=lambda scalars: sum(atom.weight for atom, _ in scalars), default=()):
            scale = reciprocal(parts[key])
            combination = {integral: scale, **{other: -share * scale for other, share in used.items()}}
            pivots.append((key, rest * scale, combination))

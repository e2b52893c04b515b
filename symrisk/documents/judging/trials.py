"""A trial: one statement with one choice of context, tested numerically."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Condition, Fact
from symrisk.documents.context.rules import Rule
from symrisk.documents.judging.differences import lonely
from symrisk.documents.numeric.points import Setting, Spread
from symrisk.documents.numeric.samples import Sample
from symrisk.reading.resolver import (
    Misfit,
    Notation,
    Randomness,
    Shapes,
    Symbol,
    infer_randomness,
    infer_shapes,
    with_members_joined,
)
from symrisk.reading.resolver.tree import (
    ZERO,
    Declarations,
    Declared,
    Expr,
    Negate,
    Property,
    Relation,
    Variable,
)


class Background(NamedTuple):
    """What shapes and randomness are inferred from."""

    declared: Declarations
    notation: Notation


class Fit(NamedTuple):
    facts: tuple[Fact, ...]  # those whose shapes fit
    hypotheses: tuple[Expr, ...]
    shapes: Shapes
    randomness: Randomness


def rewritten(expr: Expr, rules: Iterable[Rule]) -> Expr:
    return reduce(lambda done, rule: rule.applied(done), rules, expr)


def _is_at_most_zero(bound: Expr) -> bool:
    """The usual samples are positive, and so would not meet this bound."""
    if not isinstance(bound, Relation) or bound.sign not in ("<", "<=", ">", ">="):
        return False
    low, high = bound.args if bound.sign[0] == "<" else bound.args[::-1]
    return isinstance(low, Variable) and trees.is_number(high) and (high == ZERO or isinstance(high, Negate))


@dataclass(frozen=True, eq=False)
class Trial:
    """`backgrounds` are tried in turn, so that a shape from another use of a letter costs no verdict."""

    statement: Expr
    backgrounds: Sequence[Background]
    rules: tuple[Rule, ...] = ()
    facts: tuple[Fact, ...] = ()  # taken as hypotheses

    @cached_property
    def goal(self) -> Expr:
        return self.rewritten(self.statement)

    def rewritten(self, statement: Expr) -> Expr:
        goal = rewritten(statement, self.rules)
        return with_members_joined([goal])[0] if trees.limit_symbols(goal) else goal

    @cached_property
    def fit(self) -> Fit | Misfit:
        misfits = []
        for background in self.backgrounds:
            try:
                return self._fit(background)
            except Misfit as misfit:
                misfits.append(misfit)
        return misfits[0]

    def _fit(self, background: Background) -> Fit:
        """A hypothesis that does not fit is left out."""
        fixed = [
            fact
            for fact in self.facts
            if isinstance(fact.statement, Property) and fact.statement.word == "fixed"
        ]
        facts = [fact for fact in self.facts if fact not in fixed]
        while True:
            hypotheses = [rewritten(f.statement, (r for r in self.rules if r.fact is not f)) for f in facts]
            try:
                shapes = infer_shapes([self.goal, *hypotheses], *background)
            except Misfit as misfit:
                if not misfit.position:
                    raise
                del facts[misfit.position - 1]
            else:
                held = {symbol: Declared(random=False) for fact in fixed for symbol in fact.names}
                randomness = infer_randomness([self.goal, *hypotheses], {**background.declared, **held})
                return Fit((*facts, *fixed), tuple(hypotheses), shapes, randomness)

    def sample_at(self, spread: Spread, seed: int = 0) -> Sample | None:
        if isinstance(self.fit, Misfit):
            return None
        setting = Setting.of(self.goal, self.fit.hypotheses, self.fit.shapes, self.fit.randomness.random)
        return Sample(self.goal, setting, spread, seed)

    @cached_property
    def sample(self) -> Sample | None:
        """One at which the goal has a value, if any is found."""
        first = (
            Spread.TAME if trees.is_equation(self.goal) or not hasattr(self.goal, "sign") else Spread.POSITIVE
        )
        has_negative = any(_is_at_most_zero(fact.statement) for fact in self.facts)
        sample = self.sample_at(Spread.SIGNED if has_negative else first)
        if sample is None or sample.value_of is None or sample.holds(self.goal) is not None:
            return sample
        other = self.sample_at(Spread.POSITIVE, seed=1)
        return other if other and other.holds(self.goal) is not None else sample

    @cached_property
    def holds(self) -> bool | None:
        names = (trees.symbol_of(side) for side in self.goal.args)
        is_free = trees.is_equation(self.goal) and any(
            name and name.stem in self.unexplained and name.letter not in "nNpd" for name in names
        )
        is_free |= bool(self.rules) and all(self.unexplained & trees.names(side) for side in self.goal.args)
        return False if is_free else self.holds_for(self.statement)

    @cached_property
    def unexplained(self) -> frozenset[Symbol]:
        """The names on one side that neither the other side nor a hypothesis speaks of.

        Sizes need no cause.
        """
        sizes = (size for known in self.backgrounds[0].declared.values() for size in known.sizes)
        spoken = (trees.names(self.rewritten(fact.statement)) | fact.names for fact in self.facts)
        return lonely(self.goal).difference(*spoken, trees.stems(*sizes))

    def holds_for(self, statement: Expr) -> bool | None:
        """Whether another statement, such as an edit of this one, holds in the same context."""
        goal = self.goal if statement is self.statement else self.rewritten(statement)
        return self.sample.holds(goal) if self.sample else None

    @property
    def fails(self) -> bool:
        """Whether it is false at its sample, or only one of its sides has a value there."""
        if self.holds is not None or self.sample is None:
            return self.holds is False
        return any(self.sample.holds(trees.equation(side, side)) for side in self.goal.args)

    @cached_property
    def _second_sample(self) -> Sample | None:
        return self.sample_at(self.sample.spread, seed=2) if self.sample else None

    def is_mended_by(self, statement: Expr) -> bool:
        """Sizes are small numbers, so that an edit can succeed by chance.

        It must do so at other sizes too.
        """
        if not self.holds_for(statement):
            return False
        second = self._second_sample
        return second is None or second.holds(self.rewritten(statement)) is not False

    @property
    def used(self) -> list[Fact]:
        hypotheses = () if isinstance(self.fit, Misfit) else self.fit.facts
        return list(dict.fromkeys([*(rule.fact for rule in self.rules), *hypotheses]))

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return tuple(dict.fromkeys(condition for fact in self.used for condition in fact.cost))

    def assuming(self, *facts: Fact) -> Trial:
        return replace(self, facts=(*self.facts, *facts))

    def without(self, fact: Fact) -> Trial:
        rules = tuple(rule for rule in self.rules if rule.fact is not fact)
        return replace(self, rules=rules, facts=tuple(other for other in self.facts if other is not fact))

    def pruned(self) -> Trial:
        """Without the hypotheses, and the unproved equations, that it holds without.

        Bounds are not tested.
        """
        trial = self
        for fact in reversed(self.used):
            is_bound = trees.is_equation(self.goal) and getattr(fact.statement, "sign", "=") != "="
            is_dear = fact.cost or fact in self.facts and not is_bound
            if is_dear and (leaner := trial.without(fact)).holds:
                trial = leaner
        return trial

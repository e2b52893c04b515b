"""The ordinary hypotheses that authors leave unsaid: symmetric, independent, centred, positive, full rank."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Context, Fact
from symrisk.documents.context.idioms import guessed
from symrisk.documents.judging.trials import Fit, Trial
from symrisk.documents.numeric.points import Spread
from symrisk.documents.prose.descriptions import Polarity, Trait
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    ONE,
    ZERO,
    Expr,
    Independent,
    Moment,
    Multiply,
    Power,
    Property,
    Relation,
    Transpose,
    Variable,
    walk,
)

_USUALLY_ORTHOGONAL = frozenset("QUV")
_USUALLY_DIAGONAL = frozenset({"D", "S", r"\Sigma", r"\Lambda"})  # beside those
_USUALLY_FIXED = frozenset({*"abcwxA", r"\alpha", r"\beta", r"\gamma", r"\theta", r"\mu"})
_MOST_CANDIDATES = 8


class Ordinary(NamedTuple):
    trait: Trait
    fact: Fact

    def is_excluded(self, context: Context) -> bool:
        """The text denies it, or has only just said all that it supposes of these names."""
        remarks = context.remarks_on(self.fact.names)
        is_denied = any(r.trait is self.trait and r.polarity is not Polarity.AFFIRMED for r in remarks)
        return is_denied or all(map(context.is_fresh, self.fact.names))

    def may_be_said(self, context: Context) -> bool:
        """Whether words that were not read may grant it."""
        remarks = context.remarks_on(self.fact.names)
        is_denied = any(r.trait is self.trait and r.polarity is not Polarity.AFFIRMED for r in remarks)
        return not is_denied and any(remark.trait is Trait.UNREAD for remark in remarks)


def _latex(name: Variable) -> str:
    return name.symbol.latex + (f"_{{{','.join(map(repr, name.args))}}}" if name.args else "")


def _said(name: Variable, trait: Trait, statement: Expr | None = None) -> Ordinary:
    words = f"has {trait}" if trait in (Trait.FULL_COLUMN_RANK, Trait.ORTHONORMAL_COLUMNS) else f"is {trait}"
    given = rf"{_latex(name)} \text{{ {words}}}"
    return Ordinary(
        trait, guessed(statement or Property((name,), trait.value), f"{_latex(name)} {words}", given)
    )


def _variables(trial: Trial, *more: Expr) -> list[Variable]:
    """One use of each free variable."""
    names = trees.names(trial.goal, *more)
    uses = (
        part for part in walk(trial.goal, *more) if isinstance(part, Variable) and part.symbol.stem in names
    )
    first: dict[Symbol, Variable] = {}
    for use in uses:
        first.setdefault(use.symbol, use)
    return list(first.values())


def sufficient(trial: Trial) -> list[Ordinary]:
    """Hypotheses under which a failing trial holds numerically, none of them spare."""
    if not isinstance(trial.fit, Fit):
        return []
    of_matrices = list(_of_matrices(trial, trial.fit))[:_MOST_CANDIDATES]
    independent = list(independence(trial, trial.fit))
    fixed = list(_parameters(trial, trial.fit))
    for needed in (
        fixed,
        [candidate for candidate in of_matrices if candidate.trait is Trait.SYMMETRIC] + independent,
        [*_centred(trial, trial.fit), *independent],
        *([_assuming_fixed(trial, fixed)] if fixed else ()),
        [candidate for candidate in of_matrices if candidate.trait is not Trait.SYMMETRIC],
    ):
        if needed and _holds(trial, needed):
            for candidate in needed[::-1]:
                others = [other for other in needed if other is not candidate]
                needed = others if others and _holds(trial, others) else needed
            return needed
    return []


def generously(trial: Trial, context: Context) -> Iterator[Trial]:
    """The trial with all the ordinary hypotheses of one kind, under which an edit may mend it."""
    if not isinstance(trial.fit, Fit):
        return
    of_matrices = list(_of_matrices(trial, trial.fit))
    orthogonal = [ordinary for ordinary in of_matrices if ordinary.trait is not Trait.SYMMETRIC]
    of_chance = (
        _assuming_fixed(trial, list(_parameters(trial, trial.fit)))
        if trees.is_about_chance(trial.goal)
        else []
    )
    for added in (
        orthogonal or of_matrices,
        [ordinary for ordinary in of_chance if ordinary.trait is not Trait.CENTRED],
    ):
        if added and not any(ordinary.is_excluded(context) for ordinary in added):
            yield trial.assuming(*(ordinary.fact for ordinary in added))


def _holds(trial: Trial, added: list[Ordinary]) -> bool:
    return bool(trial.assuming(*(ordinary.fact for ordinary in added)).holds)


def _of_matrices(trial: Trial, fit: Fit) -> Iterator[Ordinary]:
    """The X of (XᵀX)⁻¹ is square only by a slip, if at all, and so is not taken to be symmetric."""
    inverted = [part.base for part in walk(trial.goal) if isinstance(part, Power)]
    grams = (part.args for part in walk(*inverted) if isinstance(part, Multiply) and len(part.args) == 2)
    designs = {trees.names(*pair) for pair in grams if any(isinstance(factor, Transpose) for factor in pair)}
    variables = _variables(trial, *fit.hypotheses)
    is_decomposed = any(name.symbol.letter in _USUALLY_ORTHOGONAL for name in variables)
    for name in variables:
        shape = fit.shapes.of.get(name.symbol)
        if shape is None or ONE in shape or name.symbol.stem in fit.randomness.random:
            continue
        if shape.rows == shape.columns and trees.names(name) not in designs:
            yield _said(name, Trait.SYMMETRIC)
        if is_decomposed and name.symbol.letter in _USUALLY_DIAGONAL and shape.rows == shape.columns:
            yield _said(name, Trait.DIAGONAL)
        if name.symbol.letter in _USUALLY_ORTHOGONAL:
            yield _said(name, Trait.ORTHOGONAL if shape.rows == shape.columns else Trait.ORTHONORMAL_COLUMNS)


def _random(trial: Trial, fit: Fit) -> list[Variable]:
    return [name for name in _variables(trial) if name.symbol.stem in fit.randomness.random]


def _parameters(trial: Trial, fit: Fit) -> Iterator[Ordinary]:
    """Nothing says that these are random, and they have the letters of coefficients."""
    declared = trial.backgrounds[0].declared
    said = {symbol.stem for symbol, known in declared.items() if known.random}
    random = _random(trial, fit)
    usual = [
        n
        for n in random
        if n.symbol.letter in _USUALLY_FIXED and not n.symbol.accents and n.symbol.stem not in said
    ]
    for name in usual if len(usual) < len(random) else ():
        given = rf"{_latex(name)} \text{{ is fixed}}"
        yield Ordinary(
            Trait.FIXED, guessed(Property((name,), "fixed"), f"{_latex(name)} is not random", given)
        )


def _assuming_fixed(trial: Trial, fixed: list[Ordinary]) -> list[Ordinary]:
    rest = trial.assuming(*(ordinary.fact for ordinary in fixed))
    return (
        [*fixed, *_centred(rest, rest.fit), *independence(rest, rest.fit)]
        if isinstance(rest.fit, Fit)
        else []
    )


def independence(trial: Trial, fit: Fit) -> Iterator[Ordinary]:
    """An author who still writes a covariance on the right has not taken it to be zero."""
    if any(isinstance(part, Moment) and part.count == 2 for part in walk(*trial.statement.args[1:])):
        return
    random = _random(trial, fit)
    for name in (name for name in random if name.args):
        given = rf"{_latex(name)} \text{{ are independent}}"
        yield Ordinary(
            Trait.INDEPENDENT, guessed(Independent((name,)), f"the {_latex(name)} are independent", given)
        )
    if len(trees.names(*random)) == len(random) > 1:
        spelled = list(map(_latex, random))
        fact = guessed(
            Independent(tuple(random)), f"{', '.join(spelled)} are independent", r" \perp ".join(spelled)
        )
        yield Ordinary(Trait.INDEPENDENT, fact)


def _centred(trial: Trial, fit: Fit) -> Iterator[Ordinary]:
    kept = set(walk(*trial.statement.args[1:]))
    has_mean = {
        subject
        for fact in trial.facts
        for subject in fact.subjects
        if fact.is_about_chance and not isinstance(fact.statement, Independent)
    }
    has_mu = any(symbol.letter == r"\mu" for symbol in trees.mentioned(trial.statement))
    for name in () if has_mu else _random(trial, fit):
        mean = Moment((name,), "E")
        if mean not in kept and name.symbol.stem not in has_mean:
            words = f"E[{_latex(name)}] = 0"
            yield Ordinary(Trait.CENTRED, guessed(trees.equation(mean, ZERO), words, words))


def positivity(trial: Trial, fit: Fit) -> list[Ordinary]:
    """For each scalar that nothing bounds."""
    bounded = {fact.names for fact in trial.facts if isinstance(fact.statement, Relation)}
    scalars = (name for name in _variables(trial) if set(fit.shapes.of.get(name.symbol, ())) <= {ONE})
    free = (
        name for name in scalars if trees.names(name) not in bounded and name.symbol not in fit.shapes.sizes
    )
    return [_said(name, Trait.POSITIVE, Relation((name, ZERO), ">")) for name in free]


def needed_signs(trial: Trial, fit: Fit) -> list[Ordinary] | None:
    """Which scalars must be positive, if it holds for positive numbers. None if that is not enough."""

    def holds_with(added: list[Ordinary]) -> bool:
        sample = trial.assuming(*(ordinary.fact for ordinary in added)).sample_at(Spread.SIGNED)
        return sample is None or sample.holds(trial.goal) is not False

    if holds_with([]):
        return []
    needed = positivity(trial, fit)[:_MOST_CANDIDATES]
    if not holds_with(needed):
        return None
    for candidate in needed[::-1]:
        others = [other for other in needed if other is not candidate]
        needed = others if holds_with(others) else needed
    return needed

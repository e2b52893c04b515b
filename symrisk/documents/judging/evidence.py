"""Evidence that a link which fails is a slip, and not a sign that some of its context was missed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Context
from symrisk.documents.judging.differences import factors
from symrisk.documents.judging.edits import Edit, Kind, Weight, edits
from symrisk.documents.judging.hypotheses import Ordinary
from symrisk.documents.judging.trials import Fit, Trial
from symrisk.documents.reasons import Code
from symrisk.reading.resolver import Form, Misfit
from symrisk.reading.resolver.tree import (
    ZERO,
    Add,
    Call,
    Constant,
    Expr,
    Matrix,
    Opaque,
    Relation,
    Sum,
    Transpose,
    Unstated,
    Variable,
    rewritten,
    walk,
)

_MOST_EDITS, _MOST_TRANSPOSES = 260, 30


@dataclass(frozen=True)
class Evidence:
    code: Code
    trial: Trial  # in which the link fails
    edit: Edit | None = None  # that makes it hold there
    hypotheses: Sequence[Ordinary] = ()  # that would make it hold


def mending(trial: Trial, sides: Sequence[int], weight: Weight) -> Iterator[Edit]:
    """The edits after which it holds in the same context."""
    shapes = trial.fit.shapes.parts if isinstance(trial.fit, Fit) else {}
    scalars = {part for part, shape in shapes.items() if shape.form is Form.SCALAR}
    for edit in islice(edits(trial.statement, sides, weight, scalars), _MOST_EDITS):
        if trial.is_mended_by(edit.goal) and not _is_empty(edit, trial):
            yield edit


def _is_empty(edit: Edit, trial: Trial) -> bool:
    """Whether it holds only since both sides now vanish, although neither says 0.

    That comes about by chance.
    """
    value = trial.sample.value(trial.rewritten(edit.goal).args[0]) if trial.sample else None
    return value is not None and abs(value).max() < 1e-9 and ZERO not in edit.goal.args


def is_tautology(statement: Expr) -> bool:
    """Whether its sides are the same, but for the order of terms and for terms that are 0."""

    def tidied(part: Expr) -> Expr | None:
        if not isinstance(part, Add):
            return None
        kept = sorted(
            (rewritten(term, tidied) for term in part.args if trees.unsigned(term) != ZERO), key=repr
        )
        return kept[0] if len(kept) == 1 else Add(tuple(kept))

    left, right = (factors(rewritten(side, tidied)) for side in (statement.args[0], statement.args[-1]))
    return trees.is_equation(statement) and left == right


def one_edit(trial: Trial, sides: Sequence[int], weight: Weight) -> Iterator[Evidence]:
    """Many edits make an inequality true, so it must be drawn from an earlier one with the same left side."""
    statement = trial.statement
    if isinstance(statement, Relation) and statement.sign != "=":
        earlier = (fact.statement for fact in trial.facts if isinstance(fact.statement, Relation))
        is_drawn = any(
            bound.left == statement.left
            and bound.sign == statement.sign
            and trees.names(statement.right) <= trees.names(bound)
            and trees.size(statement.right) > 4
            for bound in earlier
        )
        if weight is not Weight.TELLING or not is_drawn or trees.is_number(statement.right):
            return
    yield from (Evidence(Code.EDIT, trial, edit) for edit in mending(trial, sides, weight))


def is_unspoken(trial: Trial, context: Context) -> bool:
    """Whether the trial uses all that has been said of its names, so that nothing is left to misread."""
    names, used = trees.names(trial.goal), set(trial.used)
    is_said = any(
        fact.names & names
        and fact not in used
        and fact.is_in_force
        and (fact.is_constraint or _defines(fact.statement, names))
        for fact in context.facts
    )
    return is_explicit(trial) and not is_said


def _defines(statement: Expr, names: frozenset[object]) -> bool:
    symbols = (trees.symbol_of(side) for side in statement.args)
    return trees.is_equation(statement) and any(symbol and symbol.stem in names for symbol in symbols)


def is_explicit(trial: Trial) -> bool:
    """Whether every part in which the sides differ has a known meaning."""
    differing = set(walk(trial.goal.args[0])) ^ set(walk(*trial.goal.args[1:]))
    return not any(isinstance(part, Opaque | Call) for part in differing)


def has_same_names(trial: Trial, context: Context) -> bool:
    """Whether it has the look of an identity: nothing is new, and what is lost may have been cancelled."""
    first, *rest = trial.goal.args
    left, right = (trees.mentioned(*sides) - trees.index_symbols(trial.goal) for sides in ([first], rest))
    described = trees.mentioned(*(fact.statement for fact in trial.facts if not fact.is_constraint))
    uses = Counter(map(trees.symbol_of, walk(first)))
    is_whole = all(uses[symbol] > 1 or context.is_fresh(symbol.stem) for symbol in left - right)
    is_open_ended = any(
        isinstance(part, Sum) and isinstance(part.last, Unstated) for part in walk(trial.goal)
    )
    is_left_over = not right and not all(context.is_fresh(symbol.stem) for symbol in left)
    return right <= left | described and is_whole and not (is_open_ended or is_left_over)


def transposed(trials: Sequence[Trial]) -> Evidence | None:
    """Shapes that do not fit, if one transpose makes the link hold."""
    if not trials or not isinstance(trials[0].fit, Misfit):
        return None
    for trial in (trial for trial in trials[:3] if isinstance(trial.fit, Misfit)):
        every = edits(trial.statement, range(len(trial.statement.args))[::-1], Weight.SUGGESTIVE)
        toggles = (
            e for e in every if e.change.kind is Kind.TRANSPOSE and isinstance(_bare(e.change.old), Variable)
        )
        if not any(
            isinstance(part, Transpose) for part in walk(trial.statement)
        ):  # then wx may be a dot product
            toggles = (
                edit for edit in toggles if any(s.is_capital for s in trees.mentioned(edit.change.old))
            )
        for edit in islice(toggles, _MOST_TRANSPOSES):
            if not is_tautology(edit.goal) and replace(trial, statement=edit.goal).holds:
                return Evidence(Code.SHAPES, trial, edit)
    return None


def _bare(factor: Expr) -> Expr:
    return factor.operand if isinstance(factor, Transpose) else factor


def sizes_clash(fit: Misfit) -> bool:
    """Sizes such as n and N, or p and p + 1, are often used for one another, and sums are often broadcast."""
    letters = [{symbol.letter.lower() for symbol in trees.mentioned(size)} for size in fit.sizes]
    are_unlike = len(letters) == 2 and all(letters) and not letters[0] & letters[1]
    has_members = any(symbol.indices for symbol in trees.mentioned(fit.expr))
    has_members |= any(isinstance(part, Constant) and part.args for part in fit.expr.args)
    has_members |= any(isinstance(part, Matrix) for part in walk(fit.expr))
    return are_unlike and not isinstance(fit.expr, Add) and not has_members

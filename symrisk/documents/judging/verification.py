"""Whether a statement holds, and on what: numbers choose the context, and the kernel proves."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Context, Fact, Standing
from symrisk.documents.judging import hypotheses
from symrisk.documents.judging.arithmetic import is_arithmetic, rounded
from symrisk.documents.judging.caveats import caveats, drops_a_dependence, is_misread
from symrisk.documents.judging.differences import lonely
from symrisk.documents.judging.hypotheses import Ordinary
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import counterexample, proof
from symrisk.documents.judging.search import Search
from symrisk.documents.judging.trials import Fit, Trial
from symrisk.documents.reasons import Code, Reason
from symrisk.documents.statements.chains import ROUNDED
from symrisk.reading.resolver.tree import Distributed, Expr, Limit, Number, Operation, Optimum, Power, walk

_MOST_PROOFS, _MOST_COMPARED = 3, 3
_SIGN_SENSITIVE = ("sqrt", "abs", "bars", "max", "min", "sign", "log")


@dataclass
class Outcome:
    """What came of looking for a context in which a statement holds."""

    trials: list[Trial]
    ruling: Ruling | None = None  # if it is settled
    held: Trial | None = None  # in which it holds numerically, with no proof
    failed: list[Trial] = field(default_factory=list)  # in which it holds only for some signs
    excluded: tuple[Trial, list[Ordinary]] | None = None  # hypotheses that would do, but may not be added

    @property
    def comparable(self) -> list[Trial]:
        """The failing trials whose sides are most nearly about the same things."""
        failing = [trial for trial in self.trials if _is_comparable(trial) and trial.fails]
        failing.sort(key=lambda trial: (len(trial.unexplained), bool(trial.conditions)))
        solved = [trial for trial in failing if any(fact.is_constraint for fact in trial.facts)]
        direct = [trial for trial in failing if trial not in solved]
        best = [*direct[:_MOST_COMPARED], *solved[: _MOST_COMPARED - 1]]
        return [*self.failed, *sorted(best, key=lambda trial: len(trial.unexplained))]


def _is_comparable(trial: Trial) -> bool:
    left, rest = trial.goal.args[0], trial.goal.args[1:]
    if trees.symbol_of(left) and trial.unexplained & trees.names(left):
        return False
    unexplained = trial.unexplained
    return not unexplained & trees.names(left) or not unexplained & trees.names(*rest) or len(unexplained) < 3


def verified(link: Link, search: Search, context: Context) -> Outcome:
    outcome = Outcome(search.made)
    asked: set[tuple[Expr, tuple[Fact, ...]]] = set()
    for whole in search.trials():
        if link.sign.meaning == ROUNDED and not is_arithmetic(whole):
            continue
        if (
            whole.holds
            or not whole.rules
            and whole.holds is not None
            and _is_beyond_numbers(whole)
            or _is_other_law(whole.goal)
        ):
            trial = whole.pruned() if whole.holds else whole
            if (trial.goal, trial.facts) not in asked:
                asked.add((trial.goal, trial.facts))
                outcome.ruling = _proved(trial, whole, context, outcome)
            if outcome.held and not trial.used:
                break  # it is an identity, and context would not help the kernel
        elif whole.holds is False and is_arithmetic(whole):
            outcome.ruling = rounded(link, whole)
        if outcome.ruling or len(asked) == _MOST_PROOFS:
            break
    return outcome


def conditional(outcome: Outcome, context: Context) -> Ruling | None:
    """The ruling if ordinary hypotheses prove it, and the text leaves room for them."""
    for trial in outcome.comparable[:2]:
        added = hypotheses.sufficient(trial)
        stronger = trial.assuming(*(ordinary.fact for ordinary in added))
        if any(ordinary.is_excluded(context) for ordinary in added):
            outcome.excluded = outcome.excluded or (trial, added)
        elif added:
            return _proved(stronger.pruned(), stronger, context, outcome)
    return None


def _is_beyond_numbers(trial: Trial) -> bool:
    """A limit or an optimum has no true value in a sample, so only the kernel can tell."""
    sides = [any(isinstance(part, Limit | Optimum) for part in walk(side)) for side in trial.goal.args]
    is_explicit = not any(symbol.arity for symbol in trees.mentioned(trial.goal))
    return (
        sum(sides) == 1
        and is_explicit
        and not trees.symbol_of(trial.goal.args[0])
        and len(lonely(trial.goal)) < 2
    )


def _is_other_law(goal: Expr) -> bool:
    return (
        isinstance(goal, Distributed)
        and goal.law not in ("normal", "any")
        and not trees.symbol_of(goal.subject)
    )


def _depends_on_signs(goal: Expr) -> bool:
    return not trees.is_equation(goal) or any(
        isinstance(part, Operation)
        and part.word in _SIGN_SENSITIVE
        or isinstance(part, Power)
        and not isinstance(trees.unsigned(part.exponent), Number)
        for part in walk(goal)
    )


def _proved(trial: Trial, whole: Trial, context: Context, outcome: Outcome) -> Ruling | None:
    """A sample is kinder than the hypotheses: its scalars are positive, and its noises independent."""
    if not isinstance(trial.fit, Fit) or drops_a_dependence(trial.goal, context):
        return None
    if is_misread(trial, context):
        return None
    depends_on_signs = bool(trial.holds) and _depends_on_signs(trial.goal)
    signs = hypotheses.needed_signs(trial, trial.fit) if depends_on_signs else []
    if (
        not trees.is_equation(trial.goal)
        and all(trees.symbol_of(side) or trees.is_number(side) for side in trial.statement.args)
        and (signs or trial.facts and len(trees.names(trial.goal)) < 2)
    ):
        return None  # "η > 0" says what it would have to assume
    is_excluded = any(ordinary.is_excluded(context) for ordinary in signs or ())
    if (
        is_excluded
        or signs is None
        and (not trees.is_equation(trial.goal) or counterexample(trial) is not None)
    ):
        outcome.failed.append(trial)
        outcome.excluded = outcome.excluded or ((trial, signs) if signs else None)
        return None
    signs = signs or []
    tacit = hypotheses.positivity(trial, trial.fit) if depends_on_signs else []
    tacit += hypotheses.independence(trial, trial.fit) if any(f.is_about_chance for f in trial.facts) else []
    tacit = [ordinary for ordinary in tacit if not ordinary.is_excluded(context)]
    fuller = replace(trial, facts=whole.facts) if trial.used and trial.facts != whole.facts else trial
    attempts = [(trial, signs), (fuller, tacit or signs)]
    for base, added in dict.fromkeys((base, tuple(added)) for base, added in attempts):
        if found := proof(base.assuming(*(ordinary.fact for ordinary in added)) if added else base):
            conditions = tuple(dict.fromkeys((*found.conditions, *caveats(base, context))))
            status = "conditional" if conditions else "proved"
            return Ruling(status, _reason(base), conditions, uses_values=any(f.is_value for f in base.used))
    outcome.held = outcome.held or (trial if trial.holds else None)
    return None


def _reason(trial: Trial) -> Reason:
    premises = [fact for fact in trial.facts if fact.is_constraint and fact.place]
    if not premises:
        return Reason()
    code = Code.STATIONARY if premises[0].standing is Standing.GUESSED else Code.FOLLOWS
    return code(line=premises[0].line)

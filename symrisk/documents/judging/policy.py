"""The one policy over evidence: what is passed over, what is a suspect, and what is an error.

An error has an exact counterexample in which nothing was abstracted, rests on nothing guessed or unproved,
and stands in prose that gives no ground for doubt. Any other evidence that counts makes a suspect.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Context, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.judging.caveats import is_misread
from symrisk.documents.judging.edits import Edit, Kind, Weight
from symrisk.documents.judging.evidence import Evidence, is_tautology
from symrisk.documents.judging.links import Link, Ruling
from symrisk.documents.judging.proofs import counterexample, proof
from symrisk.documents.judging.repair import Repair, repair_of
from symrisk.documents.judging.trials import Trial
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.prose.descriptions import Trait
from symrisk.documents.reasons import Code, Reason
from symrisk.documents.statements.chains import ROUNDED, Joint
from symrisk.reading.resolver import Misfit
from symrisk.reading.resolver.tree import (
    ZERO,
    Call,
    Constant,
    Distributed,
    Expr,
    Moment,
    Operation,
    Transpose,
    Variable,
    walk,
)

_CLAIMING = (Role.STATED, Role.CONCLUDED, Role.GOAL, Role.CITED)
_DISTINCTIVE = 12  # nodes: a formula so long is not met again by chance, even in another section
_MOST_CLAIMS = 2  # unproved ones that evidence may rest on
_ORDERS = ("O", "o", r"\mathcal{O}", r"\Theta")
_DOUBTS = {Topic.SETTING, Topic.REASON, Topic.INEXACT, Topic.OTHER_ARITHMETIC}


def silence(link: Link, statement: Expr) -> Reason | None:
    """Why nothing bad is said of a link, whatever the mathematics shows."""
    if link.role is Role.DENIED:
        return Code.DENIED()
    if link.sign.meaning == ROUNDED or Topic.INEXACT in link.topics and link.is_alone:
        return Code.INEXACT()
    if any(symbol.arity and symbol.letter in _ORDERS for symbol in trees.mentioned(statement)):
        return Code.INEXACT()
    is_short = link.is_alone and not link.statement.is_display
    has_unit = link.statement.has_unit and link.right is link.statement.chain.sides[-1]
    if (
        has_unit
        or Topic.SETTING in link.topics
        and link.is_alone
        and trees.is_number(statement)
        or Topic.OTHER_ARITHMETIC in link.topics
        and (is_short or trees.is_number(statement))
    ):
        return Code.OTHER_ARITHMETIC()
    return None


def has_unread_property(trial: Trial, context: Context) -> bool:
    remarks = context.remarks_on(trees.names(trial.goal) | trees.names(trial.statement))
    return any(remark.trait is Trait.UNREAD for remark in remarks)


def has_unread_grounds(link: Link, trial: Trial, context: Context) -> bool:
    """Whether words that were not understood may be why it holds."""
    has_reason = Topic.REASON in link.topics or bool(link.sign.remark or link.statement.chain.remark)
    return has_reason or has_unread_property(trial, context)


def counts(evidence: Evidence, link: Link, context: Context) -> bool:
    """Whether evidence points to a slip, given what the author does with the link."""
    trial, edit = evidence.trial, evidence.edit
    if evidence.code is Code.SHAPES:
        return link.role is not Role.CONDITION
    is_calculation = trees.is_number(trial.statement) and link.role is Role.EXPLANATION
    is_calculation |= link.role is Role.ASSUMED and link.statement.is_display and not _restates(link, trial)
    if link.role not in _CLAIMING and not is_calculation or _is_update(link, trial.statement):
        return False
    if (
        is_misread(trial, context)
        or Topic.CHANGE in link.topics
        and not all(fact.standing is Standing.DECLARED or fact.subjects for fact in trial.used)
    ):
        return False
    if trial.statement.args[-1] == ZERO and not link.is_first and any(c.claim for c in trial.conditions):
        return False  # f'(x) = 2x - 4 = 0 is to be solved, whatever x was in the last such equation
    if trees.is_number(trial.goal):
        return _is_plain_arithmetic(link, trial, context)
    has_values = any(fact.is_value or trees.is_number(trial.statement.args[-1]) for fact in trial.used)
    if has_values and not _values_are_near(trial, context):
        return False
    if has_values and isinstance(trial.statement, Distributed):
        return False  # X = 1 names an outcome, which says nothing against a law of X
    if sum(condition.claim is not None for condition in trial.conditions) > _MOST_CLAIMS:
        return False
    if edit is None:
        return True
    if not edit.change.old.at.written:  # the resolver supplied this part, so the author cannot mend it
        return False
    if edit.change.kind is Kind.MISSING_TERM and not all(fact.is_in_force for fact in trial.used):
        return False
    if edit.change.kind is Kind.FACTOR and edit.weight is Weight.TELLING and trial.conditions:
        return False
    if Topic.INEXACT in link.topics and edit.change.kind not in (Kind.SIGN, Kind.POWER, Kind.INVERSE):
        return False
    return not _restates(link, trial) or _is_a_copy(link, trial, edit, context)


def is_a_property(evidence: Evidence, link: Link, earlier: Sequence[Expr], context: Context) -> bool:
    """P² = P is one edit from saying nothing. That is how a property is stated, and no sign of a slip.

    The same goes for an edit that leads back to one of the `earlier` sides of the chain.
    """
    edit, trial = evidence.edit, evidence.trial
    if edit is None or not (is_tautology(edit.goal) or edit.side and edit.goal.args[-1] in earlier):
        return False
    if link.is_first and any(isinstance(part, Call) for part in walk(trial.goal)):
        return True  # f(x) = f(-x)
    is_all_said = all(map(context.is_fresh, trees.names(trial.goal))) and not has_unread_grounds(
        link, trial, context
    )
    return not is_all_said and (link.is_first or edit.change.kind not in (Kind.SIGN, Kind.NUMBER))


def _is_update(link: Link, statement: Expr) -> bool:
    """t = t + 1 is an assignment or an equation to be solved, and x = (x_1, x_2) names the entries."""
    left = statement.args[0]
    name = left.operand if isinstance(left, Transpose) else left
    return (
        link.is_first and isinstance(name, Variable) and name.symbol.stem in trees.stems(*statement.args[1:])
    )


def _values_are_near(trial: Trial, context: Context) -> bool:
    """A number that was only mentioned, or mentioned a while ago, may belong to another example."""
    is_spoken_of = context.remarks_on(trees.names(trial.statement))
    return not is_spoken_of and all(
        context.is_recent(fact) and fact.standing is not Standing.ASSUMED
        for fact in trial.used
        if fact.is_value
    )


def _is_plain_arithmetic(link: Link, trial: Trial, context: Context) -> bool:
    """A logarithm may have any base, and π may be a probability."""
    for part in walk(trial.goal):
        if (
            isinstance(part, Operation)
            and part.word == "log"
            or isinstance(part, Constant)
            and "0." in link.text
        ):
            return isinstance(part, Constant) and part.name == "e"
    is_shape = all(r"\times" in side.text for side in (link.left, link.right))
    is_new_value = isinstance(trial.statement.args[0], Variable) and all(fact.is_value for fact in trial.used)
    is_to_be_solved = (
        link.is_alone and link.role is not Role.CONCLUDED and not trees.is_number(trial.statement)
    )
    is_to_be_solved &= not (
        isinstance(trial.statement.args[0], Call) and all(map(trees.is_number, trial.statement.args[0].args))
    )
    is_relabelling = not any(side.args for side in map(trees.unsigned, trial.statement.args))
    return not (is_shape or is_new_value or is_to_be_solved or is_relabelling) and _values_are_near(
        trial, context
    )


def _restates(link: Link, trial: Trial) -> bool:
    """Whether it starts from the left side of an earlier equation, or may be one more equation of a
    system.
    """
    left = trial.statement.args[0]
    is_known = any(rule.instance(left) is not None for rule in trial.rules)
    is_known |= any(fact.statement.args[0] == left for fact in trial.facts)
    return link.is_first and (is_known or any(fact.is_constraint for fact in trial.facts))


def _is_a_copy(link: Link, trial: Trial, edit: Edit, context: Context) -> bool:
    """An author may mean a new thing by an old name, as with a loss that gains a factor of ½, or another
    case.
    """
    left, facts = trial.statement.args[0], [fact for fact in trial.used if fact.place]
    is_derived = (
        link.role is Role.CONCLUDED
        or link.is_goal
        or bool({Topic.SOLUTION, Topic.SUBSTITUTION} & link.topics)
    )
    is_distinctive = is_derived and trees.size(trial.statement) >= _DISTINCTIVE
    if not is_distinctive and not all(fact.is_in_force for fact in facts):
        return False
    is_new_value = trees.is_number(trial.statement.args[-1]) and any(
        f.statement.args[0] == left and trees.is_number(f.statement.args[-1]) for f in facts
    )
    if (
        is_new_value
        or context.last_variant == context.sentences
        or edit.side == 0
        and isinstance(left, Variable | Call | Moment)
    ):
        return False
    is_next_row = link.statement.chain.joint in (Joint.ROW, Joint.IMPLIES, Joint.IFF)
    if not (is_next_row or link.role is Role.CONCLUDED) and any(
        f.sentence == context.sentences for f in facts
    ):
        return False  # a list of cases
    if trees.symbol_of(left):
        is_far = edit.weight is Weight.WEAK or edit.change.kind in (Kind.OPERATOR, Kind.MISSING_TERM)
        is_overall = edit.change.old in trial.statement.args
        return not is_far and (
            is_derived or link.statement.is_display and not link.is_alone and not is_overall
        )
    return is_derived or (link.statement.is_display or is_next_row) and edit.weight is Weight.TELLING


def ruling(evidence: Evidence, link: Link, formulas: Formulas, may_be_misread: bool = False) -> Ruling:
    trial, edit, context = evidence.trial, evidence.edit, formulas.context
    repair = repair_of(edit, link, trial, formulas) if edit else None
    is_beyond_doubt = not (
        may_be_misread
        or trial.conditions
        or _DOUBTS & link.topics
        or has_unread_grounds(link, trial, context)
        or _may_have_unread_definition(trial, context)
    )
    if isinstance(trial.fit, Misfit):
        lines = _declared_shapes(trial, context)
        is_error = is_beyond_doubt and all(map(context.is_fresh, trees.names(trial.fit.expr)))
    else:
        found = None if evidence.code is Code.CARRIED_OVER else counterexample(trial)
        lines, is_error = (
            found or (),
            is_beyond_doubt and found is not None and not _restates_a_name(link, trial),
        )
    is_mended = edit is not None and is_error and proof(replace(trial, statement=edit.goal)) is not None
    is_error &= edit is None or is_mended and edit.weight is not Weight.WEAK
    status = "suspect" if not is_error else "ill-formed" if evidence.code is Code.SHAPES else "refuted"
    return Ruling(
        status,
        _reason(evidence, repair),
        trial.conditions,
        lines,
        repair.text if repair else "",
        repair.place if repair else None,
        ()
        if is_error
        else tuple(ordinary.fact.conditions[0].given for ordinary in evidence.hypotheses) or ("skip",),
        repaired=edit.goal if edit else None,
    )


def _may_have_unread_definition(trial: Trial, context: Context) -> bool:
    """A marked name such as ŷ or M_X is seldom arbitrary, so a counterexample may not choose its value."""
    marked = (name for name in trees.names(trial.goal) if name.accents or name.labels)
    return not all(map(context.is_fresh, marked))


def _restates_a_name(link: Link, trial: Trial) -> bool:
    """Only a variable, in a sentence that concludes, surely keeps its meaning."""
    left = trial.statement.args[0]
    is_sure = isinstance(left, Variable) and (link.role is Role.CONCLUDED or link.is_goal)
    return link.is_first and trees.is_name(left) and not is_sure


def _declared_shapes(trial: Trial, context: Context) -> tuple[str, ...]:
    declared = context.declared()
    sized = sorted((s for s in trees.mentioned(trial.goal) if s in declared and declared[s].sizes), key=repr)
    return tuple(f"{s.latex} is {' × '.join(size.at.written for size in declared[s].sizes)}" for s in sized)


def _reason(evidence: Evidence, repair: Repair | None) -> Reason:
    fit, edit = evidence.trial.fit, evidence.edit
    if isinstance(fit, Misfit):
        return Code.SHAPES(cause=repair.change if repair else fit.cause)
    if evidence.hypotheses:
        return Code.NEEDS_HYPOTHESIS(
            hypothesis=" and ".join(o.fact.conditions[0].words for o in evidence.hypotheses)
        )
    if edit is None or repair is None:
        return evidence.code()
    fields = {"kind": edit.change.kind.value, "change": repair.change}
    copied = next((fact for fact in evidence.trial.used if fact.statement == edit.goal), None)
    return Code.NEAR_COPY(line=copied.line, **fields) if copied else evidence.code(**fields)

"""How a hypothesis ends before its scope does, and takes with it what was derived since."""

from __future__ import annotations

from symrisk.documents.context import trees
from symrisk.documents.context.facts import Context, Fact, Standing
from symrisk.documents.prose.descriptions import Trait
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import Distributed, Expr, Independent, Moment, Property, Relation

_DIRECTIONS = {">": 1, ">=": 1, "<": -1, "<=": -1}


def suspend_all(context: Context) -> None:
    """After "otherwise" or "we drop this assumption", it is not known which still apply."""
    for fact in _with_consequences(_supposed(context), context):
        fact.is_replaced = True


def deny(stems: frozenset[Symbol], trait: Trait, context: Context) -> None:
    """The other hypotheses on these names may imply what is denied, and so are suspended."""
    about = [fact for fact in _supposed(context) if fact.subjects & stems]
    for fact in _with_consequences(about, context):
        fact.is_replaced = True
    _remove([fact for fact in about if _grants(fact.statement, trait)], context)


def supersede(statement: Expr, context: Context) -> None:
    """Make way for a hypothesis that contradicts earlier ones, as the next case does."""
    earlier = (fact for fact in _supposed(context) if fact.sentence < context.sentences)
    rivals = [fact for fact in earlier if _are_rivals(fact.statement, statement)]
    is_bound = isinstance(statement, Relation) and statement.sign in _DIRECTIONS
    # x > 0 and x < 1 may both be meant.
    _remove([f for f in rivals if not is_bound or {*f.statement.args} == {*statement.args}], context)
    for fact in _with_consequences(rivals, context):
        fact.is_replaced |= fact.standing is Standing.DERIVED


def _supposed(context: Context) -> list[Fact]:
    stated = (fact for fact in context.facts if fact.standing in (Standing.ASSUMED, Standing.DEFINED))
    return [
        fact
        for fact in stated
        if fact.scope.is_open and (fact.subjects or fact.is_value or fact.is_constraint)
    ]


def _with_consequences(ended: list[Fact], context: Context) -> list[Fact]:
    found: list[Fact] = []
    names: frozenset[Symbol] = frozenset()
    for fact in context.facts if ended else ():
        if fact in ended or fact.standing is Standing.DERIVED and fact.names & names:
            found.append(fact)
            names |= fact.names
    return found


def _remove(ended: list[Fact], context: Context) -> None:
    gone = set(_with_consequences(ended, context))
    context.facts = [fact for fact in context.facts if fact not in gone]


def _grants(statement: Expr, trait: Trait) -> bool:
    if isinstance(statement, Property):
        return statement.word == trait.value
    if isinstance(statement, Independent):
        return trait in (Trait.INDEPENDENT, Trait.UNCORRELATED, Trait.IID)
    is_bound = isinstance(statement, Relation) and statement.sign in _DIRECTIONS
    return is_bound and trait in (Trait.POSITIVE, Trait.NONNEGATIVE, Trait.NEGATIVE, Trait.NONPOSITIVE)


def _are_rivals(old: Expr, new: Expr) -> bool:
    if old == new:
        return False
    if isinstance(old, Distributed) and isinstance(new, Distributed):
        return old.subject == new.subject and "any" not in (old.law, new.law)
    if not isinstance(old, Relation) or not isinstance(new, Relation):
        return False
    if trees.is_equation(old) and trees.is_equation(new):
        return old.left == new.left and isinstance(old.left, Moment)
    subject = next((side for side in new.args if side in old.args and not trees.is_number(side)), None)
    return subject is not None and _direction(old, subject) * _direction(new, subject) < 0


def _direction(bound: Relation, subject: Expr) -> int:
    return _DIRECTIONS.get(bound.sign, 0) * (1 if bound.left == subject else -1)

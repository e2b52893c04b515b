"""What a sentence or a comment adds to the context, apart from its links."""

from __future__ import annotations

import re

from symrisk.documents.context import idioms, trees, withdrawals
from symrisk.documents.context.facts import Context, Fact, Objective, Remark, Scope, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.context.intake import Intake
from symrisk.documents.prose.clauses import Role, Topic
from symrisk.documents.prose.descriptions import Description, Polarity, Trait
from symrisk.documents.sources.text import Excerpt
from symrisk.documents.statements.chains import IID, LAW
from symrisk.documents.statements.outline import Sentence, Statement
from symrisk.errors import InputError
from symrisk.reading import Node, Tag, is_clause, parse
from symrisk.reading import Scope as Givens
from symrisk.reading.resolver.tree import (
    Call,
    Expr,
    Independent,
    Optimum,
    Property,
    Relation,
    walk,
)
from symrisk.reading.syntax import items

_TRAITS = {trait.value: trait for trait in Trait} | {"independent of": Trait.INDEPENDENT}
_CONDITIONED = re.compile(r"\\mid\b|(?<!\\)\|")
_UPDATES = (r"\leftarrow", r"\gets")


def _subjects(statement: Statement, formulas: Formulas) -> list[Expr]:
    side = statement.chain.sides[0]
    return _listed(side.text, formulas) if side else []


def _listed(text: str, formulas: Formulas) -> list[Expr]:
    return [formulas.tree(item) for item in formulas.listed(text)]


def _intake(statement: Statement, formulas: Formulas, scope: Scope) -> Intake:
    place = next(side for side in statement.chain.sides if side)
    return Intake(formulas.context, formulas, place, scope, Standing.ASSUMED)


def read_descriptions(sentence: Sentence, formulas: Formulas, scope: Scope) -> None:
    """A name that "let" or "for all" describes starts afresh.

    One that the words only speak of may be changed.
    """
    context, statements = formulas.context, sentence.statements
    context.normals_take_deviations |= {Topic.DEVIATION, Topic.PARAMETRISATION} <= sentence.topics
    described = {number for description in sentence.descriptions for number in description.subjects}
    for number, statement in enumerate(statements):
        is_membership = [sign.meaning for sign in statement.chain.signs] in ([r"\in"], [LAW], [IID])
        is_general = any(d.trait is Trait.ARBITRARY and number in d.subjects for d in sentence.descriptions)
        if (number in described or is_membership) and (statement.role is Role.ASSUMED or is_general):
            for stem in trees.names(*filter(trees.symbol_of, _subjects(statement, formulas))):
                context.introduce(stem, is_general)
        elif not statement.chain.signs and not statement.is_display and number not in described:
            _intake(statement, formulas, context.scopes[-1]).remark(
                _subjects(statement, formulas), Trait.ORDINARY
            )
    for description in sentence.descriptions:
        if not description.subjects:
            _deny_of_pronoun(description.trait, context, scope)
            continue
        first = statements[description.subjects[0]]
        subjects = [
            subject for number in description.subjects for subject in _subjects(statements[number], formulas)
        ]
        context.antecedents = subjects
        if first.role is Role.DENIED and description.polarity is Polarity.AFFIRMED:
            continue
        _intake(first, formulas, scope).describe(
            subjects, description, _value(description, statements, formulas)
        )


def _deny_of_pronoun(trait: Trait, context: Context, scope: Scope) -> None:
    stems = trees.names(*context.antecedents)
    withdrawals.deny(stems, trait, context)
    traits = (trait, Trait.INDEPENDENT) if trait is Trait.UNCORRELATED else (trait,)
    context.remarks += [Remark(stem, denied, Polarity.DENIED, scope) for stem in stems for denied in traits]


def read_changes(sentence: Sentence, context: Context) -> None:
    """What a sentence does to the suppositions before it, and what the one before does to this."""
    if Topic.CHANGE in sentence.topics:
        withdrawals.suspend_all(context)
    if Topic.UNREAD_ASSUMPTION in sentence.topics:
        stems = frozenset().union(*(fact.names for fact in context.facts if context.is_recent(fact)))
        context.remarks += [Remark(stem, Trait.UNREAD, Polarity.AFFIRMED, context.lasting) for stem in stems]
    if Topic.OTHER_NORM in sentence.topics:
        context.other_norm = context.lasting
    for statement in sentence.statements if Topic.FAULT_AHEAD in sentence.topics | context.topics else ():
        statement.role = statement.role if statement.role is Role.ASSUMED else Role.DENIED


def _value(description: Description, statements: list[Statement], formulas: Formulas) -> Node | None:
    value = description.value
    if value is None:
        return None
    if isinstance(value, str):
        return formulas.listed(value)[0]
    sides = statements[value].chain.sides
    return formulas.listed(sides[0].text)[0] if sides[0] else None


def read_formula(statement: Statement, topics: frozenset[Topic], formulas: Formulas, scope: Scope) -> None:
    """Memberships, statements such as X ⊥ Y, updates, and formulas that the text may go on to minimise."""
    chain, context = statement.chain, formulas.context
    if statement.marks or statement.role is Role.DENIED or not all(chain.sides):
        return
    intake, subjects = _intake(statement, formulas, scope), _subjects(statement, formulas)
    first_sign = chain.signs[0] if chain.signs else None
    if chain.signs and chain.signs[-1].meaning == r"\in":
        intake.membership(subjects, formulas.listed(chain.sides[-1].text)[0])
    elif first_sign and first_sign.place.text in _UPDATES:
        for subject in filter(trees.symbol_of, subjects):
            context.redefine(subject)
    elif first_sign and first_sign.meaning in (LAW, IID):
        varying, *conditions = _CONDITIONED.split(chain.sides[0].text, maxsplit=1)
        intake.describe(_listed(varying, formulas), Description((), Trait.RANDOM), None)
        for condition in conditions:  # held fixed for this sentence
            held = _intake(statement, formulas, context.scopes[-1])
            held.describe(_listed(condition, formulas), Description((), Trait.FIXED), None)
    elif not first_sign:
        for subject in subjects:
            if isinstance(subject, Independent | Property):
                intake.assume(subject)
    last = formulas.tree(chain.sides[-1].text)
    optima = [part.body for part in walk(last) if isinstance(part, Optimum)]
    is_function = first_sign and first_sign.meaning in ("=", ":=") and isinstance(subjects[0], Call)
    is_objective = is_function or Topic.OPTIMUM in topics and not first_sign and not trees.symbol_of(last)
    context.objectives += [Objective(body, intake.place) for body in optima or [last] * bool(is_objective)]
    del context.objectives[:-6]


def read_topics(sentence: Sentence, formulas: Formulas) -> None:
    """A decomposition gives its factors their properties. A sentence leaves its topics to the next."""
    context = formulas.context
    topics = sentence.topics | context.topics
    for statement in sentence.statements if Topic.DECOMPOSITION in topics else ():
        for side in statement.chain.sides if len(statement.chain.signs) == 1 else ():
            for hypothesis, words in idioms.decomposition(formulas.tree(side.text)) if side else ():
                guess = idioms.guessed(hypothesis, words)
                context.add(Fact(hypothesis, Standing.GUESSED, context.lasting, side, guess.conditions))
    context.topics = sentence.topics
    context.sentences += 1


def read_comment(given: Excerpt, formulas: Formulas) -> None:
    """A given that the author wrote for the checker. It must be readable."""
    try:
        clauses = parse(given.text).args
        if not is_clause(clauses[0]):
            raise InputError("write a given, or one of the words skip, false and reset")
    except InputError as error:
        raise InputError(f"{given.source.path}:{given.line}: in this symrisk comment: {error}") from None
    formulas.comments = Givens((*formulas.comments.givens, given.text))
    intake = Intake(formulas.context, formulas, given, formulas.context.scopes[0], Standing.DECLARED)
    for clause in clauses:
        _take(clause, intake, formulas)


def _take(clause: Node, intake: Intake, formulas: Formulas) -> None:
    has_subjects = clause.kind in (Tag.IN, Tag.PROPERTY, Tag.LAW, Tag.MAP)
    subjects = [formulas.tree(subject) for subject in items(clause.args[0], Tag.LIST)] if has_subjects else []
    if clause.kind is Tag.IN:
        intake.membership(subjects, clause.args[1])
    elif clause.kind is Tag.PROPERTY:
        value = clause.args[1] if clause.args[1:] else None
        intake.describe(subjects, Description((), _TRAITS.get(clause.text, Trait.UNREAD)), value)
    elif clause.kind is Tag.CHAIN:
        for link in clause.args:
            sides = tuple(map(formulas.tree, link.args))
            subjects += sides
            intake.assume(Relation(sides, "=" if link.text == ":=" else link.text))
    elif clause.kind in (Tag.LAW, Tag.INDEPENDENT):
        intake.assume(statement := formulas.tree(clause))
        subjects += statement.args
    formulas.commented |= trees.names(*subjects)

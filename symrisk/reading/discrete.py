"""Which random variables of a claim are discrete: only those have an entropy, or a value to condition on."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.errors import ReadError
from symrisk.language import Domain, Op, Problem, Term, events, subterms
from symrisk.language.events import Form
from symrisk.language.laws import LAWS
from symrisk.printing import text
from symrisk.reading.context import Names
from symrisk.reading.syntax import Node, Tag, core, items, name_of
from symrisk.reading.vocabulary import LAW_NAMES

_FIRST_CONDITION = {Form.PROBABILITY: 2, Form.MEAN: 2, Form.VARIANCE: 2, Form.COVARIANCE: 3}  # among the args


def discrete_names(clauses: Sequence[Node]) -> set[str]:
    """Of the variables that are said to be discrete, to be in a finite set, or to have a discrete law."""
    subjects = [subject for clause in filter(_makes_discrete, clauses) for subject in clause.args[0].args]
    firsts = [subject.args[0] if subject.kind is Tag.DOTTED else subject for subject in subjects]
    families = (subject.args[0] for subject in subjects if subject.kind is Tag.DOTTED)
    names = (name_of(node) for node in (*firsts, *(family.args[0] for family in families)))
    return {name.latex for name in names if name}


def _makes_discrete(clause: Node) -> bool:
    if clause.kind is Tag.LAW:
        law = LAW_NAMES.get(core(items(clause.args[1], Tag.ADJACENT)[0]).name.key)
        return law is not None and LAWS[law].is_discrete
    if clause.kind is Tag.IN:
        return clause.args[1].text == r"\{\}"
    return clause.kind is Tag.PROPERTY and clause.text == "discrete"


def is_discrete(context: Names, term: Term) -> bool:
    if events.form_of(term) is Form.INDICATOR:
        return True
    random = (variable for variable in term.free if variable.domain is Domain.RANDOM)
    return all(
        variable.name in context.discrete or variable.name in context.event_names for variable in random
    )


def require_no_null_condition(problem: Problem) -> None:
    """Given X = x for a continuous X, an author means the conditional law, and not a division by 0."""
    laws = (law for law in subterms(*problem.hypotheses) if law.op in (Op.LAW, Op.IID) and law.data != "any")
    continuous = {v for law in laws if not LAWS[law.data].is_discrete for v in law.args[0].free}
    for term in subterms(problem.goal, *problem.hypotheses) if continuous else ():
        form = events.form_of(term)
        first = _FIRST_CONDITION.get(form) if form else None
        for event in subterms(*term.args[first:]) if first else ():
            is_value = events.form_of(event) is Form.COMPARISON and event.args[1].data == "="
            if is_value and any(v in continuous and v.domain is Domain.RANDOM for v in event.free):
                relation = event.args[1]
                raise ReadError(
                    f"{text(relation)} has probability 0: condition on {text(relation.args[0])} itself"
                )

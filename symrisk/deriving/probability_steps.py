"""The steps of a derivation about probabilities."""

from __future__ import annotations

from symrisk.deriving.reasons import laws_used
from symrisk.deriving.rewrites import at_each
from symrisk.deriving.shortest_form import Shortener
from symrisk.express import express
from symrisk.kernel import Goal
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.language import Op, Term, events, subterms
from symrisk.language.events import Form, form_of
from symrisk.printing import Prose

_DEFINITIONS = {
    Form.PROBABILITY: "definition of conditional probability",
    Form.MEAN: "definition of the mean given an event",
    Form.VARIANCE: "the variance is the mean square less the squared mean",
    Form.COVARIANCE: "the covariance is the mean product less the product of the means",
    Form.ENTROPY: "definition of conditional entropy",
    Form.INFORMATION: "definition of mutual information",
}
_RULES = {Form.UNION: "inclusion–exclusion", Form.COMPLEMENT: "the probability of a complement"}


def is_about_probabilities(term: Term) -> bool:
    return any(form_of(part) or events.is_event(part) or events.of_indicator(part) for part in subterms(term))


def _is_basic(name: Term) -> bool:
    """Whether it is a probability or an entropy that is one mean."""
    return form_of(name) in (Form.PROBABILITY, Form.ENTROPY) and name.args[0].op is Op.EXPECTATION


def _open_condition(short: Shortener, name: Term, why: list[Prose]) -> Term:
    form = form_of(name)
    if _is_basic(name) or events.is_event(name) or form is Form.INDICATOR:
        return name
    if form is None and not any(form_of(part) in _DEFINITIONS for part in subterms(name)):
        return name
    why.append((_DEFINITIONS[form],) if form else ("definition of ", name))
    return open_conditions(short, name.args[0], why)


def _by_indicators(short: Shortener, name: Term, why: list[Prose]) -> Term:
    """A probability in terms of those of intersections, with no use of the givens."""
    rules = [_RULES[form] for part in subterms(name) if (form := form_of(part)) in _RULES]
    if form_of(name) is not Form.PROBABILITY or not rules or not name.free <= short.goal.free:
        return name
    binary = [
        h for h in short.goal.hypotheses if any(h is events.is_zero_or_one(v) for v in h.free if v.is_scalar)
    ]
    why += [(rule,) for rule in dict.fromkeys(rules)]
    return express(Goal(tuple(binary), name).context().read(name))


def _evaluate(short: Shortener, term: Term, why: list[Prose]) -> Term:
    is_mean = term.op is not Op.NAMED or _is_basic(term)
    if not is_mean or not term.free <= short.goal.free:
        return term
    poly = short.read(term)
    if form_of(term) and poly.atom and short.reduced(poly) == poly and poly.atom.kind is Kind.MOMENT:
        return term
    why += filter(None, laws_used(short, term.args[0] if term.op is Op.NAMED else term))
    return short.evaluated(term)


open_conditions = at_each((Op.NAMED,), _open_condition)
by_indicators = at_each((Op.NAMED,), _by_indicators)
evaluate = at_each((Op.NAMED, Op.EXPECTATION, Op.COVARIANCE), _evaluate)

"""Entropy and mutual information of discrete random variables, in nats.

The surprisal of some variables is minus the log of the probability of the values that they take. Its mean is
their joint entropy, and the rest is defined from that.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from symrisk.language import build
from symrisk.language.events import Form, written
from symrisk.language.term import ZERO, Op, Term


def joint(variables: Iterable[Term]) -> Term:
    """One term for each set of variables."""
    ordered = sorted(set(variables), key=repr)
    value = build.expectation(build.node(Op.SURPRISAL, *ordered)) if ordered else None
    return written(Form.ENTROPY, value, _group(ordered)) if value else ZERO


def entropy(variables: Sequence[Term], given: Sequence[Term] = ()) -> Term:
    whole = joint([*variables, *given])
    value = build.subtract(whole, joint(given)) if given else whole.args[0]
    return written(Form.ENTROPY, value, _group(variables), *given)


def information(one: Sequence[Term], other: Sequence[Term], given: Sequence[Term] = ()) -> Term:
    value = build.subtract(entropy(one, given), entropy(one, [*other, *given]))
    return written(Form.INFORMATION, value, _group(one), _group(other), *given)


def _group(variables: Sequence[Term]) -> Term:
    return build.node(Op.GROUP, *variables)

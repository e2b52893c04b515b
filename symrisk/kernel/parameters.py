"""What every rule may assume of its parameters: each has its annotated type, and each size is at least 1.

Otherwise an induction could start at 1/2, and the trace of an identity of size x would show that x > 0.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from types import UnionType
from typing import Any, get_args, get_origin

from symrisk.kernel.context import Context, Fact, Is, require
from symrisk.kernel.normal_form.poly import Poly
from symrisk.kernel.sequent import Goal, sizes_of
from symrisk.language import Domain, Op, Term, subterms


def check_parameters(goal: Goal, rule: Callable[..., object], parameters: tuple[object, ...]) -> None:
    """Too few or too many parameters make the call of the rule fail."""
    first, *declared = _signature(rule)
    is_inference = first.annotation is Context
    if is_inference:
        _premises, *declared = declared
    for position, value in enumerate(parameters):
        wanted = declared[min(position, len(declared) - 1)]  # the last may be *args
        require(_has_type(value, wanted.annotation), f"the parameter {wanted.name!r} has the wrong type")
    sizes = set(_sizes_of_inference(parameters) if is_inference else _sizes_in(_terms(parameters)))
    doubtful = {size for size in sizes if not _is_evident_size(size)}
    if doubtful:
        require(doubtful <= set(_sizes_in([goal.claim, *goal.hypotheses])), "a size may be less than 1")


@cache
def _signature(rule: Callable[..., object]) -> tuple[inspect.Parameter, ...]:
    return tuple(inspect.signature(rule, eval_str=True).parameters.values())


def _has_type(value: Any, annotation: Any) -> bool:
    if annotation is Fact:
        return isinstance(value, Fact) and isinstance(value.kind, Is) and isinstance(value.poly, Poly)
    container, members = get_origin(annotation), get_args(annotation)
    if container is None or container is UnionType:
        return isinstance(value, annotation)
    if not isinstance(value, container):
        return False
    if container is tuple and ... not in members:
        return len(value) == len(members) and all(map(_has_type, value, members))
    return all(_has_type(item, members[0]) for item in value)


def _terms(parameters: Iterable[object]) -> Iterator[Term]:
    for parameter in parameters:
        if isinstance(parameter, Term):
            yield parameter
        elif isinstance(parameter, tuple):
            yield from _terms(parameter)


def _sizes_of_inference(parameters: tuple[object, ...]) -> Iterator[Term]:
    """A rule that infers a fact takes a term only as a size."""
    yield from _terms(parameters)
    for parameter in parameters:
        if isinstance(parameter, Poly):
            yield from parameter.shape


def _sizes_in(terms: Iterable[Term]) -> Iterator[Term]:
    for term in subterms(*terms):
        yield from sizes_of(term)


def _is_evident_size(size: Term) -> bool:
    if size.op is Op.ADD:
        return all(map(_is_evident_size, size.args))
    if size.op is Op.NUMBER:
        return size.data >= 1 and size.data.denominator == 1
    return size.op is Op.SYMBOL and size.domain is Domain.SIZE

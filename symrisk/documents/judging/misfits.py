"""When shapes that do not fit are an error, and not a habit such as writing a gradient as a row."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise

from symrisk.documents.context import trees
from symrisk.documents.context.notation import is_small_letter, is_transpose
from symrisk.documents.context.setting import Setting, expression
from symrisk.documents.context.shape_solver import Misfit
from symrisk.documents.judging.links import Link, Ruling, sides_of
from symrisk.documents.judging.trials import Trials, tried
from symrisk.documents.statements.sentences import Cue
from symrisk.errors import InputError
from symrisk.reading import Node, Tag, mentions, walk

_MOST_EDITS = 40


def misfit(link: Link, setting: Setting, trials: Trials) -> Ruling | None:
    """`ill-formed`, if one transpose makes the link provable, or if sizes that the text declares clash."""
    misfits = [error for error in trials.errors if isinstance(error, Misfit)]
    is_strained = misfits or any(not trial.posed.is_whole for trial in trials.made)
    may_hold = any(trial.verdict.status == "tested" for trial in trials.made)
    if link.cue is Cue.DENIED or not is_strained or may_hold:
        return None
    is_hopeless = not trials.made and misfits == trials.errors
    return _transposed(link, setting) or (_declared(link, setting, misfits[0]) if is_hopeless else None)


def _transposed(link: Link, setting: Setting) -> Ruling | None:
    for side, offset in (("right", len(link.text) - len(link.right)), ("left", 0)):
        excerpt = getattr(link, side)
        tree = expression(excerpt.text)
        dotted = set(_dotted(tree, setting))
        toggles = ((node, new) for node, new in _toggles(tree, setting) if node not in dotted)
        for node, new in islice(toggles, _MOST_EDITS):
            parts = excerpt[: node.start], excerpt[node.start : node.end].replaced(new), excerpt[node.end :]
            edited = replace(link, **{side: excerpt.joined(parts)})
            with suppress(InputError):
                signatures = set(map(trees.signature, sides_of(edited.goal(setting.settler()))))
                if len(signatures) == 2 and tried(edited, setting).proof:
                    reason = f"the shapes do not fit: {node.written} should be {new}"
                    span = node.start + offset, node.end + offset
                    return Ruling("ill-formed", reason, repair=edited.text, edited=span)
    return None


def _dotted(side: Node, setting: Setting) -> Iterator[Node]:
    """The first of two vectors side by side, where that may be how the author writes a dot product."""
    products = (node for node in walk(side) if node.kind is Tag.ADJACENT)
    for first, second in (pair for product in products for pair in pairwise(product.args)):
        is_pair = all(is_small_letter(node) and not is_transpose(node) for node in (first, second))
        if is_pair and (first.written == second.written or not setting.habits.transposes_vectors):
            yield first


def _toggles(node: Node, setting: Setting) -> Iterator[tuple[Node, str]]:
    """Each transpose taken off or put on. Some authors' x_i is a row, and some write columns as (1, 2)."""
    inner = node.args[0] if is_transpose(node) else node
    is_tuple = inner.kind is Tag.GROUP and len(inner.args) > 1
    is_member = inner.kind is Tag.SUB and inner.args[1].is_name("i", "j")
    is_habit = is_member or is_tuple and not setting.habits.transposes_tuples
    if inner.kind in (Tag.NAME, Tag.GROUP, Tag.SUB) and not inner.text.isalpha() and not is_habit:
        yield node, f"{node.written}^T" if inner is node else inner.written
    for part in inner.args[:1] if inner.kind in (Tag.SUB, Tag.SUPER, Tag.SUM) else inner.args:
        if part.args or inner.kind not in (Tag.SUB, Tag.SUPER):
            yield from _toggles(part, setting)


def _declared(link: Link, setting: Setting, error: Misfit) -> Ruling | None:
    """Sizes such as n and N, or p and p + 1, are often used for one another."""
    letters = [{key.lower() for key in mentions(size)} for size in error.sizes]
    if len(letters) < 2 or not all(letters) or letters[0] & letters[1]:
        return None
    goal = link.goal(setting.settler())
    declared = [
        (name, traits) for key, name in trees.keys(goal).items() if (traits := setting.notes.of(key)).sizes
    ]
    is_established = (
        len(declared) > 1 or declared and trees.keys(goal).keys() & setting.notes.definitions.keys()
    )
    if not is_established or any(node.kind is Tag.SUM or trees.is_member(node) for node in walk(goal)):
        return None
    shapes = tuple(
        f"{name.name.latex} is {' × '.join(s.written for s in traits.sizes)}" for name, traits in declared
    )
    for _, traits in declared:
        traits.sizes = ()  # if a declaration is what is wrong, that is one error and not one for each use
    return Ruling("ill-formed", f"the shapes do not fit: {error.cause}", counterexample=shapes)

"""What some names mean to every reader, although the text does not define them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symrisk.documents.context import trees
from symrisk.documents.context.notation import Habits
from symrisk.reading import Node, Tag

_SAMPLE_MEAN = re.compile(r"\\bar\{(?P<sample>.+?)\}(?:_\{(?P<count>\w)\})?")
_MOMENT = re.compile(r"\\(?P<letter>mu|sigma)_\{(?P<variable>.+)\}")


def conventional(name: Node, habits: Habits, sides: Sequence[Node]) -> Node | None:
    """A bar is the mean of a sample. μ_X and σ_X are the mean and deviation of a random variable."""
    key = trees.stem(name.name.key)
    if mean := _SAMPLE_MEAN.fullmatch(key):
        count = habits.counts.get(mean["sample"]) or trees.keys(*sides).get("n")
        fits = count and count.kind is Tag.NAME and mean["count"] in (None, count.name.key)
        return _sample_mean(name, mean["sample"], count) if count and fits else None
    moment = _MOMENT.fullmatch(key)
    variable = moment and trees.has_moment(*sides) and trees.keys(*sides).get(moment["variable"])
    if not moment or not variable:
        return None
    if moment["letter"] == "mu":
        return trees.operation("E", variable)
    return trees.made(Tag.ROOT, name, trees.operation("Var", variable))


def _sample_mean(name: Node, sample: str, count: Node) -> Node:
    index, count = trees.letter(name, "i"), count._replace(text=trees.PLAIN)
    member = trees.subscripted(trees.letter(name, sample, sample + trees.MEMBER, name.text), index)
    return trees.made(Tag.FRACTION, name, trees.summed(index, member, count), count)

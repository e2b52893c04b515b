"""Beside the members x_i of a family, x_1 and x_n are members too, and no names of their own."""

from __future__ import annotations

from collections.abc import Sequence

from symrisk.reading.resolver import tree
from symrisk.reading.resolver.symbols import Level, Symbol
from symrisk.reading.resolver.tree import Expr


def with_members_joined(trees: Sequence[Expr]) -> list[Expr]:
    """A label becomes an index if it is a whole number, or a limit of a sum over that family."""
    parts = list(tree.walk(*trees))
    families = {part.symbol for part in parts if isinstance(part, tree.Variable) and len(part.args) == 1}
    ends: dict[tuple[Symbol, str], Expr] = {}
    for total in (part for part in parts if isinstance(part, tree.Sum | tree.Stacked)):
        members = [
            p.symbol
            for p in tree.walk(total.body)
            if isinstance(p, tree.Variable) and total.variable in p.args
        ]
        ends |= {(member, repr(end)): end for member in members for end in (total.first, total.last)}

    def change(expr: Expr) -> Expr | None:
        if not isinstance(expr, tree.Variable) or expr.args:
            return None
        for label in expr.symbol.labels:
            others = tuple(other for other in expr.symbol.labels if other is not label)
            family = expr.symbol._replace(labels=others, indices=(label.level,))
            text = label.latex.strip("()[]") if label.level is Level.SUPER else label.latex
            index = (
                tree.number(int(text), expr.at) if text in tuple("123456789") else ends.get((family, text))
            )
            if index and family in families:
                return tree.Variable((index,), family, at=expr.at)
        return None

    return [tree.rewritten(root, change) for root in trees] if families else list(trees)

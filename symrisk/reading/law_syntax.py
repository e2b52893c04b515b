"""The spellings of a law, in a syntax tree."""

from __future__ import annotations

from typing import NamedTuple

from symrisk.language.laws import LAWS, Form, LawRow
from symrisk.reading.syntax import Node, Tag, items, spanning


class LawSyntax(NamedTuple):
    row: LawRow
    parameters: tuple[Node, ...]
    size: Node | None  # p, in N_p(m, S)


def _spelling(head: Node) -> tuple[str, tuple[Node, ...]]:
    """The name with its superscript, and any subscript."""
    if head.kind not in (Tag.SUB, Tag.SUPER):
        return (head.name.key if head.kind is Tag.NAME else "?"), ()
    base, script = head.args
    name, below = _spelling(base)
    if head.kind is Tag.SUB:
        return name, (*below, script)
    return f"{name}^{'-' + script.args[0].text if script.kind is Tag.NEGATE else script.text}", below


def written_law(node: Node) -> LawSyntax | None:
    """Its parameters may be too few or too many."""
    *head, last = items(node, Tag.ADJACENT)
    has_bracket = last.kind is Tag.GROUP and last.text in ("()", "[]")
    if has_bracket and not head:
        return LawSyntax(LAWS["any"], last.args, None)
    parts = [_spelling(part) for part in (head if has_bracket else (*head, last))]
    spelling, below = (
        "".join(name for name, _ in parts),
        [script for _, scripts in parts for script in scripts],
    )
    listed = last.args if has_bracket else ()
    found = [
        LawSyntax(row, (*below, *listed), None)
        if row.has_subscript
        else LawSyntax(row, listed, next(iter(below), None))
        for row in LAWS.values()
        if spelling in row.spellings and len(below) <= 1
    ]
    fitting = [law for law in found if len(law.parameters) == len(law.row.parameters)]
    return next(iter(fitting or found), None)


def counts_in(law: Node) -> list[Node]:
    """The parameters that are whole numbers, in a law or in the parts of a mixture."""
    found = (written_law(part.law) for part in mixture_parts(law) or [MixturePart(law, law, None)])
    pairs = (zip(each.parameters, each.row.parameter_forms, strict=False) for each in found if each)
    return [parameter for pair in pairs for parameter, form in pair if form is Form.COUNT]


class MixturePart(NamedTuple):
    weight: Node
    law: Node
    indexed: Node | None  # the SUM whose body it is


def mixture_parts(node: Node) -> list[MixturePart] | None:
    """The summands of π N(0, 1) + (1 - π) N(μ, 1) or of Σ ρ_k N(m_k, S_k), if the node is such a sum."""
    if node.kind not in (Tag.ADD, Tag.SUM):
        return None
    parts = []
    for summand in items(node, Tag.ADD):
        indexed = summand if summand.kind is Tag.SUM and summand.text == "sum" else None
        body = summand.args[0] if indexed else summand
        factors = [factor for part in items(body, Tag.TIMES) for factor in items(part, Tag.ADJACENT)]
        cuts = range(len(factors) - 1, 0, -1)
        laws = {
            cut: factors[cut] if cut == len(factors) - 1 else spanning(Tag.ADJACENT, *factors[cut:])
            for cut in cuts
        }
        cut = next(
            (c for c in reversed(cuts) if (law := written_law(laws[c])) and law.row.name != "any"), None
        )
        if cut is None or any(factor.kind is Tag.OVER for factor in factors):
            return None
        parts.append(
            MixturePart(
                factors[0] if cut == 1 else spanning(Tag.ADJACENT, *factors[:cut]), laws[cut], indexed
            )
        )
    return parts

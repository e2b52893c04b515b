"""What stands after \\sim: the name of a law in the table, and its parameters."""

from __future__ import annotations

from typing import NamedTuple

from symrisk.language import Op, Term, build, law_statements
from symrisk.language.conditions import is_false
from symrisk.language.laws import LAWS
from symrisk.printing import text
from symrisk.reading.context import Names
from symrisk.reading.syntax import Node, Tag, items
from symrisk.reading.vocabulary import LAW_NAMES


class WrittenLaw(NamedTuple):
    name: str
    parameters: list[Term]
    size: Term | None  # p, in N_p(m, S)


def law_parts(context: Names, node: Node) -> WrittenLaw:
    *head, bracket = items(node, Tag.ADJACENT)
    size = None
    if head and head[0].kind is Tag.SUB:
        head[0], size = head[0].args[0], context.size(head[0].args[1])
    spelling = "".join(part.name.key if part.kind is Tag.NAME else "?" for part in head)
    name = LAW_NAMES.get(spelling) if head else "any"
    if name is None or bracket.text not in ("()", "[]"):
        known = ", ".join(f"{row.text}({', '.join(row.parameters)})" for row in LAWS.values() if row.text)
        raise node.refused(
            f"this law is outside the language: write {known}, or (mean, covariance) for any law"
        )
    row = LAWS[name]
    if len(bracket.args) != len(row.parameters):
        raise node.refused(f"this law takes {len(row.parameters)} parameter(s): {', '.join(row.parameters)}")
    parameters = [context.term(parameter) for parameter in bracket.args]
    if not row.by_moments:
        law = build.node(Op.LAW, build.symbol("x"), *parameters, data=name)
        for condition in filter(is_false, law_statements.ranges(law)):
            raise node.refused(f"a parameter of the {name} law is out of range: it needs {text(condition)}")
    return WrittenLaw(name, parameters, size)

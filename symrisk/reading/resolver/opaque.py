"""What identifies a piece of syntax that is not read."""

from __future__ import annotations

from symrisk.reading.syntax import Node, Tag, core


def outermost_names(node: Node) -> list[Node]:
    """The outermost names, with their scripts."""
    return (
        [node]
        if core(node).kind is Tag.NAME
        else [name for arg in node.args for name in outermost_names(arg)]
    )


def spelling(node: Node) -> str:
    """The same for two ways to type one formula."""
    if node.kind is Tag.OPAQUE:
        return node.text
    own = node.name.latex if node.kind in (Tag.NAME, Tag.MACRO) else node.text + "!" * node.name.bold
    return f"{node.kind.name.lower()} {own}({', '.join(map(spelling, node.args))})" if node.args else own

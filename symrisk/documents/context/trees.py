"""Settled syntax trees: those in which every variable, index, call and operator has been told apart.

A variable is a NAME, and a member is a SUB of a variable. Each key says what the variable is: `x` is a whole,
`x°` its bold namesake, `x·` a family with one index, and `f(2)` a function of two arguments.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symrisk.budget import spend
from symrisk.reading import Name, Node, Tag, walk
from symrisk.reading.vocabulary import OPERATORS

PLAIN, BOLD, CALL, OPERATOR = "variable", "bold variable", "call", "operation"
NORMAL = "normal law"
MEMBER, BOLD_NAMESAKE = "·", "°"
MOMENTS = ("E", "Var", "Cov", "Corr")


def made(kind: Tag, like: Node, *args: Node, text: str = "") -> Node:
    return Node(kind, like.source, like.start, like.end, args, text)


def letter(like: Node, latex: str, key: str = "", text: str = "") -> Node:
    return Node(Tag.NAME, like.source, like.start, like.end, (), text, Name(latex, key or latex))


def number(like: Node, value: int | str) -> Node:
    return made(Tag.NUMBER, like, text=str(value))


def bracketed(*items: Node) -> Node:
    return made(Tag.GROUP, items[0], *items, text="()")


def transposed(node: Node) -> Node:
    return made(Tag.SUPER, node, node, made(Tag.MARK, node, text=r"\top"))


def subscripted(base: Node, *indices: Node) -> Node:
    script = indices[0] if len(indices) == 1 else made(Tag.LIST, base, *indices)
    label = ",".join(index.name.key or index.text or index.written for index in indices)
    return made(Tag.SUB, base, base, script)._replace(name=Name(label, label))


def related(left: Node, sign: str, right: Node) -> Node:
    return made(Tag.CHAIN, left, made(Tag.RELATION, left, left, right, text=sign))


def described(subject: Node, meaning: str) -> Node:
    return made(Tag.PROPERTY, subject, made(Tag.LIST, subject, subject), text=meaning)


def operation(word: str, *arguments: Node) -> Node:
    return made(
        Tag.ADJACENT,
        arguments[0],
        letter(arguments[0], word, text=word),
        bracketed(*arguments),
        text=OPERATOR,
    )


def summed(index: Node, body: Node, last: Node | None, first: Node | None = None) -> Node:
    below = made(Tag.SENTENCE, index, related(index, "=", first or number(index, 1)) if last else index)
    return made(Tag.SUM, body, body, below, *([last] if last else []), text="sum")


def is_variable(node: Node) -> bool:
    return node.kind is Tag.NAME and node.text in (PLAIN, BOLD)


def is_member(node: Node) -> bool:
    return node.kind is Tag.SUB and is_variable(node.args[0])


def is_transposed(node: Node) -> bool:
    return node.kind is Tag.SUPER and node.args[1].is_mark(r"\top")


def indices_of(member: Node) -> tuple[Node, ...]:
    return member.args[1].args if member.args[1].kind is Tag.LIST else member.args[1:]


def word_of(node: Node) -> str:
    """The operator that a node applies, if it does."""
    if node.text != OPERATOR:
        return ""
    head = node.args[0]
    return OPERATORS[(head.args[0] if head.args else head).name.key]


def unbracketed(node: Node) -> Node:
    while node.kind is Tag.GROUP and len(node.args) == 1:
        node = node.args[0]
    return node


def head_of(node: Node) -> Node | None:
    """The variable that a name, a member or a call starts with."""
    node = node.args[0] if node.text == CALL else node
    node = node.args[0] if is_member(node) else node
    return node if is_variable(node) else None


def variables(*roots: Node) -> Iterator[Node]:
    return filter(is_variable, walk(*roots))


def keys(*roots: Node) -> dict[str, Node]:
    return {node.name.key: node for node in variables(*roots)}


def stem(key: str) -> str:
    """What a whole and its members have in common."""
    return key.rstrip(MEMBER + BOLD_NAMESAKE)


def is_capital(key: str) -> bool:
    return bool(re.match(r"(?:\\[a-z]+\{)*(?:\\[A-Z][a-z]+|[A-Z](?![A-Za-z]))", key))


def has_moment(*roots: Node) -> bool:
    return any(
        word_of(node) in MOMENTS or node.kind is Tag.LAW or node.text == NORMAL for node in walk(*roots)
    )


def rewritten(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """Apply `change` from the top down. Where it gives a node, that takes the place of the whole subtree."""
    spend(3)
    new = change(node)
    if new is not None or not node.args:
        return node if new is None else new
    return node._replace(args=tuple(rewritten(arg, change) for arg in node.args))


def signature(node: Node) -> str:
    """The same for two ways to write one formula, whatever their brackets, spaces and signs of product."""
    node = unbracketed(node)
    if not node.args:
        return node.name.key or node.text
    if node.text == OPERATOR:
        below = [signature(script) for script in node.args[0].args[1:]]
        return f"{word_of(node)}{below}({','.join(map(signature, node.args[1].args))})"
    is_product = node.kind in (Tag.TIMES, Tag.ADJACENT) and node.text != CALL
    label = "product" if is_product else node.kind.name + ("" if node.kind is Tag.GROUP else node.text)
    return f"{label}({','.join(map(signature, node.args))})"

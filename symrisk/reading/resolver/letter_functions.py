"""Γ, B, ψ, Φ and φ are functions of the table only in a problem that has no other use for the letter."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from symrisk.reading.syntax import Node, Tag, core, walk

_FUNCTIONS = {r"\Gamma": "gamma", "B": "beta", r"\psi": "digamma", r"\Phi": "Phi", r"\phi": "phi"}
_FUNCTIONS[r"\varphi"] = "phi"
_INVERSES = {"Phi": "probit"}
_DERIVATIVES = {"digamma": "trigamma"}


def function_letters(trees: Sequence[Node], declared: Collection[str]) -> set[str]:
    return called_letters(trees, declared, _FUNCTIONS)


def called_letters(trees: Sequence[Node], declared: Collection[str], keys: Collection[str]) -> set[str]:
    """Those of the keys that no given declares or defines, and that are called wherever they stand."""
    nodes = list(walk(*trees))
    pairs = (pair for node in nodes if node.kind is Tag.ADJACENT for pair in pairwise(node.args))
    called = {id(core(head)) for head, following in pairs if _is_call(head, following)}
    labelled = {id(node.args[0]) for node in nodes if node.kind is Tag.SUB}  # B_1 is another name than B
    letters = [node for node in nodes if node.is_name(*keys) and id(node) not in labelled]
    found = {node.name.key for node in letters} - {
        node.name.key for node in letters if id(node) not in called
    }
    return {key for key in found if key not in declared and key + "()" not in declared}


def _is_call(head: Node, following: Node) -> bool:
    bracket = core(following)
    if bracket.kind is not Tag.GROUP or bracket.text not in ("()", "[]") or core(head).name.bold:
        return False
    return not core(head).is_name("B") or len(bracket.args) == 2


def letter_function(head: Node, letters: Collection[str]) -> tuple[str, Node] | None:
    """The row that a factor names, and the factor without any script that is part of that name."""
    letter = core(head)
    if not letter.is_name(*letters) or any(node.kind is Tag.SUB for node in walk(head)):
        return None
    name = _FUNCTIONS[letter.name.key]
    if head.args[:1] == (letter,):
        if head.kind is Tag.PRIME and name in _DERIVATIVES:
            return _DERIVATIVES[name], letter
        if head.kind is Tag.SUPER and head.name.key == "-1" and name in _INVERSES:
            return _INVERSES[name], letter
    return name, head

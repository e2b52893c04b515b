"""A function is not a factor: refuse a letter that no given mentions and that looks like a function."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from symrisk.reading.event_syntax import is_event_call
from symrisk.reading.law_syntax import mixture_parts
from symrisk.reading.measure_syntax import entropy_letters, heads_of_measures
from symrisk.reading.resolver.letter_functions import function_letters
from symrisk.reading.syntax import Node, Tag, name_of, walk
from symrisk.reading.vocabulary import OPERATORS

_NEVER_FACTORS = frozenset({"f", "g", "h", r"\Phi"})  # even under a power, unlike the σ of σ²(a + b)
_USUAL_FUNCTIONS = frozenset(
    {*"fghpqFGHLPR", r"\ell", r"\phi", r"\varphi", r"\psi", r"\Phi", r"\Psi", r"\Gamma", r"\sigma"}
)
_OF_MATRICES = frozenset({r"\lambda", r"\sigma", r"\kappa", r"\rho"})
_SCRIPTS = (Tag.SUB, Tag.SUPER, Tag.PRIME)


def require_no_function_as_factor(
    trees: Sequence[Node], declared: Collection[str], events: Collection[str] = ()
) -> None:
    """`declared` has the keys of the names, families and functions that the givens declare or define."""
    nodes = list(walk(*trees))
    for product in (node for node in nodes if node.kind is Tag.OPERATION and node.text == "circ"):
        if any(side.is_name(*_NEVER_FACTORS) and side.name.key not in declared for side in product.args):
            raise product.refused(r"a composition is outside the language; an entrywise product is \odot")
    pairs = list(_before_brackets(nodes))
    measures = heads_of_measures(trees, entropy_letters(trees, declared)) if pairs else set()
    before_brackets = [
        pair for pair in pairs if not is_event_call(*pair, events) and id(pair[0]) not in measures
    ]
    if not before_brackets:
        return
    declared = {*declared, *(key + "()" for key in function_letters(trees, declared))}
    heads = {id(_letter(head)) for head, _ in pairs}
    scripted = {id(node.args[0]) for node in nodes if node.kind is Tag.SUB}
    elsewhere = {
        (node.name.key, id(node) in scripted)
        for node in nodes
        if node.kind is Tag.NAME and id(node) not in heads
    }
    for head, bracket in before_brackets:
        key, has_subscript = _letter(head).name.key, id(_letter(head)) in scripted
        if _is_value_with_argument(head, bracket, declared):
            raise head.refused(
                f"{head.written} is no function: leave out the brackets, or define it with its argument"
            )
        if _is_usual_call(head, bracket, declared):
            raise head.refused(
                f"no given defines {head.written} as a function; a factor needs no brackets here"
            )
        if (key, has_subscript) in elsewhere or _is_declared(key, has_subscript, declared):
            continue
        arguments = {"".join(b.written.split()) for h, b in before_brackets if h.written == head.written}
        has_matrix = any(node.kind is Tag.NAME and _is_capital(node) for node in walk(bracket))
        is_usual = key in _USUAL_FUNCTIONS or key.startswith(r"\mathcal") or len(arguments) > 1
        if key in _OF_MATRICES and has_matrix and (has_subscript or key in (r"\kappa", r"\rho")):
            raise head.refused(
                f"{head.written} of a matrix is outside the language; if it is a factor, declare it"
            )
        if is_usual and (head.kind is not Tag.SUPER or key in _NEVER_FACTORS):
            raise head.refused(
                f"no given declares or defines {head.written} as a function; if it is a factor, declare it"
            )


def _is_value_with_argument(head: Node, bracket: Node, declared: Collection[str]) -> bool:
    """L(w) after L := w². Nobody puts brackets around a factor that is one name."""
    name, (first, *more) = name_of(head), bracket.args
    is_value = name is not None and name.key in declared and name.key + "()" not in declared
    is_lone = not more and (name_of(first) is not None or first.kind is Tag.NUMBER)
    return is_value and is_lone and bracket.text == "()" and not head.is_name("E")


def _is_usual_call(head: Node, bracket: Node, declared: Collection[str]) -> bool:
    """σ(wx), even beside a number σ. Only a sum needs brackets to be a factor."""
    is_function = head.name.key + "()" in declared or head.name.key in OPERATORS
    is_product = bracket.text == "()" and [arg.kind for arg in bracket.args] == [Tag.ADJACENT]
    return (
        head.is_name("f", "g", "h", r"\sigma") and is_product and not is_function and _is_bare(head, bracket)
    )


def _is_bare(head: Node, bracket: Node) -> bool:
    """Whether no power or transpose follows, which would need the brackets."""
    return not head.source[bracket.end :].lstrip().startswith(("^", "'", "_"))


def _is_declared(key: str, has_subscript: bool, declared: Collection[str]) -> bool:
    if key in (*OPERATORS, r"\pi", "e", "I"):
        return True
    if has_subscript:
        is_vector = key in declared and key not in _OF_MATRICES
        return is_vector or any(name.startswith(key + "_") for name in declared)
    return any(name in (key, key + "()") or name.startswith((key + "^", key + "'")) for name in declared)


def _before_brackets(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    laws = {id(node.args[1]) for node in nodes if node.kind is Tag.LAW}
    mixtures = (mixture_parts(node.args[1]) or () for node in nodes if node.kind is Tag.LAW)
    heads = {id(head) for parts in mixtures for part in parts for head in part.law.args}
    for product in nodes:
        for head, following in pairwise(product.args if product.kind is Tag.ADJACENT else ()):
            bracket = _letter(following)
            is_spaced = any(space in head.source[head.end : bracket.start] for space in (r"\,", r"\;"))
            is_name = _letter(head).kind is Tag.NAME and not _letter(head).text
            if (
                is_name
                and bracket.text in ("()", "[]")
                and not is_spaced
                and id(product) not in laws
                and id(head) not in heads
            ):
                yield head, bracket


def _letter(node: Node) -> Node:
    while node.kind in _SCRIPTS:
        node = node.args[0]
    return node


def _is_capital(name: Node) -> bool:
    return name.name.key.lstrip("\\")[:1].isupper()

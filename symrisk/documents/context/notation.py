"""An author's habits of notation, taken from the whole document before any formula is given a meaning."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from symrisk.documents.context.trees import is_capital
from symrisk.reading import Node, Tag, indexed, mentions, name_of, walk
from symrisk.reading.statements import index_span
from symrisk.reading.syntax import items

_USUAL_FUNCTIONS = frozenset({"f", "g", r"\hat{f}", r"\ell", r"\mathcal{L}"})


@dataclass
class Habits:
    prime_transposes: bool = False
    speaks_of_symmetry: bool = False
    transposes_tuples: bool = False  # writes a column as (1, 2)ᵀ
    transposes_vectors: bool = False  # writes wᵀx, and so does not mean a dot product by wx
    functions: set[str] = field(default_factory=lambda: set(_USUAL_FUNCTIONS))
    namesakes: set[str] = field(default_factory=set)  # letters whose bold form is another thing
    squares: set[str] = field(default_factory=set)  # names, such as s², that are defined as a square
    indexed: set[tuple[str, str]] = field(default_factory=set)  # a name, and a letter that it is summed over
    designs: set[str] = field(default_factory=set)  # the X of (XᵀX)⁻¹, in LaTeX
    from_zero: set[str] = field(default_factory=set)  # names that have a subscript 0
    counts: dict[str, Node] = field(default_factory=dict)  # the upper limit of sums over a name

    @classmethod
    def of(cls, sides: Iterable[Node], left_sides: Iterable[Node]) -> Habits:
        habits, nodes = cls(), list(walk(*sides))
        for node in nodes:
            habits._observe(node)
        scripted = {id(node.args[0]) for node in nodes if indexed(node)}
        wholes = {n.name[1:] for n in nodes if n.kind is Tag.NAME and id(n) not in scripted}
        arrays = {node.args[0].name[1:] for node in nodes if is_transpose(node)}
        plain = wholes - arrays
        habits.namesakes = {key for key, bold in wholes if bold and (key, False) in plain and key.islower()}
        squared = {id(node.args[0]) for node in nodes if _is_square(node)}
        covered = squared | scripted
        bare = {name.key for n in nodes if id(n) not in covered and (name := name_of(n))}
        defined = (name_of(side.args[0]) for side in left_sides if _is_square(side))
        habits.squares = {
            name.key for name in defined if name and name.key.startswith((r"\hat{\s", "s", "S"))
        } - bare
        return habits

    @property
    def usual_count(self) -> Node | None:
        """How far a sum with no limits runs, if all the others agree."""
        counts = {count.written.strip("{}"): count for count in self.counts.values()}
        return next(iter(counts.values())) if len(counts) == 1 else None

    def _observe(self, node: Node) -> None:
        if (parts := indexed(node)) and parts[2].text == "0":
            self.from_zero.add(parts[0].key)
        if node.kind is Tag.DOTTED and (parts := indexed(node.args[1])):
            self.counts.setdefault(parts[0].key, parts[2])
        if is_transpose(node) and node.args[0].kind is Tag.GROUP and len(node.args[0].args) > 1:
            self.transposes_tuples = True
        if is_transpose(node) and is_small_letter(node.args[0]):
            self.transposes_vectors = True
        if node.kind is Tag.SUPER and node.args[1].kind is Tag.NEGATE and node.args[0].kind is Tag.GROUP:
            self.designs |= _squared_up(items(node.args[0].args[0], Tag.ADD)[0])
        if node.kind is Tag.SUM:
            self._observe_sum(node)
        for left, right in pairwise(node.args if node.kind is Tag.ADJACENT else ()):
            bracket = core(right)
            if left.kind is Tag.PRIME and (bracket.kind is not Tag.GROUP or left.args[0].kind is Tag.GROUP):
                self.prime_transposes |= not left.args[0].is_name("f", "g")
            if right.text == "()" and (name := name_of(left)) and is_argument_list(right, name.key):
                self.functions.add(name.key)

    def _observe_sum(self, node: Node) -> None:
        letters = bound_letters(node)
        for parts in filter(None, map(indexed, walk(node.args[0]))):
            self.indexed |= {(parts[0].key, key) for key in letters & mentions(parts[2])}
            if node.args[2:] and parts[2].is_name(*letters):
                self.counts.setdefault(parts[0].key, node.args[2])


def core(node: Node) -> Node:
    while node.kind in (Tag.SUB, Tag.SUPER, Tag.PRIME):
        node = node.args[0]
    return node


def is_small_letter(node: Node) -> bool:
    head = core(node)
    return head.kind is Tag.NAME and not head.text and not is_capital(head.name.key)


def is_transpose(node: Node) -> bool:
    return node.kind is Tag.SUPER and is_transpose_mark(node.args[1])


def is_transpose_mark(node: Node) -> bool:
    return node.is_mark(r"\top") or node.is_name("T")


def is_argument_list(bracket: Node, head: str) -> bool:
    """Whether nobody would write these brackets around a mere factor."""
    if len(bracket.args) > 1:
        return True
    first, *rest = items(bracket.args[0], Tag.ADJACENT)
    is_call = len(rest) == 1 and rest[0].text == "()" and is_argument_list(rest[0], "")
    return name_of(first) is not None and (not rest or is_call) and head not in ("n", "N")


def bound_letters(binder: Node) -> set[str]:
    """The indices of a sum."""
    found: set[str] = set()
    for clause in binder.args[1].args:
        if span := index_span(clause):
            found |= mentions(*span[0])
        elif clause.kind is Tag.CHAIN:
            sides = [side for link in clause.args for side in link.args if side.kind is Tag.NAME]
            found |= mentions(*sides[:1]) | (mentions(*sides) & set("ijk") if clause.args[1:] else set())
        else:
            found |= mentions(clause.args[0] if clause.kind is Tag.IN else clause)
    return found


def _squared_up(product: Node) -> set[str]:
    """The X of XᵀX or XXᵀ."""
    factors = items(product, Tag.ADJACENT)
    names = {core(factor).name.latex for factor in factors}
    return (
        names if len(factors) == 2 and len(names) == 1 and any(factor.args for factor in factors) else set()
    )


def _is_square(node: Node) -> bool:
    return node.kind is Tag.SUPER and node.args[1].text == "2"

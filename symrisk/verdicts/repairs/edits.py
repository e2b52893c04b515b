"""Edits to the user's own LaTeX, placed by its syntax tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from symrisk import tex
from symrisk.language import Domain, Op, Problem, Term, subterms
from symrisk.language.term import VARIABLES
from symrisk.reading import Node, Tag, name_of, walk
from symrisk.reading.syntax import items, spanning

_SIZED_BRACKET = re.compile(r"\\(left|[bB]igg?l?)\s*$")
_OPERATOR_LETTERS = ("E", "N", r"\mathbb{E}", r"\mathcal{N}")
SCRIPTED = (Tag.SUB, Tag.SUPER, Tag.PRIME)


class Edit(NamedTuple):
    """`cost` orders the edits: 1 is a slip of one sign, and 10 is a new side."""

    start: int
    end: int
    replacement: str
    kind: str
    change: str
    cost: float

    def applied(self, claim: str) -> str:
        return claim[: self.start] + self.replacement + claim[self.end :]

    def then(self, later: Edit, claim: str) -> Edit:
        """Both edits as one."""
        replacement = self.replacement + claim[self.end : later.start] + later.replacement
        kind, change = f"{self.kind} and {later.kind}", f"{self.change}, and {later.change}"
        return Edit(self.start, later.end, replacement, kind, change, self.cost + later.cost)


def start_of(node: Node) -> int:
    sized = _SIZED_BRACKET.search(node.source, max(0, node.start - 20), node.start)
    return sized.start() if sized else node.start


def written(node: Node) -> str:
    return node.source[start_of(node) : node.end]


def spliced(source: str, start: int, end: int, new: str, kind: str, change: str, cost: float) -> Edit:
    before, after = source[:start], source[end:]
    whole = tex.joined([before, new, after])
    return Edit(start, end, whole[start : len(whole) - len(after)], kind, change, cost)


def stem(node: Node) -> Node:
    return stem(node.args[0]) if node.kind in SCRIPTED else node


def bracketed(node: Node) -> str:
    """The text of a node, fit to take a superscript."""
    return written(node) if node.kind in (Tag.NAME, Tag.GROUP, Tag.BARS, Tag.SUB) else f"({written(node)})"


def as_argument(text: str) -> str:
    return text if tex.is_one_token(text) else f"{{{text}}}"


def is_transposed(node: Node) -> bool:
    return node.kind is Tag.SUPER and (node.args[1].is_mark(r"\top") or node.args[1].is_name("T"))


class ClaimText:
    """A claim as text, with what is known of its letters. `problem` may hold its givens only."""

    def __init__(self, tree: Node, problem: Problem) -> None:
        self.source = tree.source
        terms = list(subterms(*(d for g in problem.givens for d in g.declares), *problem.definitions))
        terms += [*problem.variables, *(size for term in terms for size in term.shape)]
        self.letters = {t.name: t for t in terms if t.op in VARIABLES or t.op is Op.NAMED and not t.args[1:]}
        calls = [t for t in subterms(problem.goal, *terms) if t.op is Op.APPLY or t.op is Op.NAMED]
        self._functions = {
            t.data if t.op is Op.APPLY else t.name for t in calls if t.op is Op.APPLY or t.data[1] == "call"
        }
        self.sides = list(dict.fromkeys(side for clause in tree.args for side in _sides(clause)))
        self.links = [link for clause in tree.args if clause.kind is Tag.CHAIN for link in clause.args]
        nodes = list(walk(tree))
        self._spellings = {name.latex: written(n) for n in nodes if (name := name_of(n))}
        self._arguments = {
            (argument.start, argument.end)
            for node in nodes
            for argument in {Tag.SUB: node.args[1:], Tag.SUPER: node.args[1:], Tag.SUM: node.args[2:],
                             Tag.FRACTION: node.args, Tag.ROOT: node.args[:1]}.get(node.kind, ())
        }  # fmt: skip
        self.transpose = next((self.source[n.args[0].end : n.end] for n in nodes if is_transposed(n)), "^T")

    def letter(self, node: Node) -> Term | None:
        name = name_of(node)
        return self.letters.get(name.latex) if name else None

    def spelled(self, letter: Term) -> str:
        return self._spellings.get(letter.name, letter.name)

    def is_whole(self, node: Node) -> bool:
        letter = self.letter(node)
        return (
            letter is not None and letter.op is Op.SYMBOL and letter.domain in (Domain.SIZE, Domain.NATURAL)
        )

    def is_operator(self, node: Node) -> bool:
        head = stem(node)
        is_word = (
            bool(head.text) or head.name.key in _OPERATOR_LETTERS and head.name.latex not in self.letters
        )
        return head.kind is Tag.NAME and (is_word or head.name.latex in self._functions)

    def may_be_matrix(self, node: Node) -> bool:
        if node.kind is Tag.BARS:
            return False
        if letter := self.letter(node):
            return not letter.is_scalar
        return node.kind is Tag.MATRIX or any(map(self.may_be_matrix, node.args))

    def factors(self, node: Node) -> list[Node]:
        """The factors of a product, with an operator such as tr and its operand as one."""
        found: list[Node] = []
        for factor in reversed([f for part in items(node, Tag.TIMES) for f in items(part, Tag.ADJACENT)]):
            found.append(
                spanning(Tag.ADJACENT, factor, found.pop()) if found and self.is_operator(factor) else factor
            )
        return found[::-1]

    def parts(self, node: Node) -> Iterator[Node]:
        """The nodes that stand for a value, parents first. Subscripts and bound variables are left out."""
        if self.is_operator(node):
            return
        if node.kind not in (Tag.LIST, Tag.CONDITION, Tag.OVER, Tag.MARK):
            yield node
        is_leaf = node.kind is Tag.SUB or self.letter(node) is not None
        only_first = node.kind in (Tag.SUM, Tag.DERIVATIVE, Tag.LIMIT, Tag.OPTIMUM) or is_transposed(node)
        for inner in () if is_leaf else node.args[:1] if only_first else node.args:
            yield from self.parts(inner)

    def put(self, node: Node, new: str, kind: str, cost: float) -> Edit:
        """The edit that writes `new` in place of a node."""
        start, change = start_of(node), f"{written(node)} should be {new}"
        is_braced = self.source[:start].rstrip().endswith("{") and self.source[
            node.end :
        ].lstrip().startswith("}")
        if (node.start, node.end) in self._arguments and not is_braced:
            new = as_argument(new)
        return spliced(self.source, start, node.end, new, kind, change, cost)

    def signed(self, summand: Node, is_negative: bool, body: str, kind: str, cost: float) -> Edit:
        """The edit that rewrites a summand together with the sign before it."""
        start, before = start_of(summand), self.source[: start_of(summand)].rstrip()
        has_plus = before.endswith("+") and summand.kind is not Tag.NEGATE
        follows = has_plus or any(
            summand in node.args[1:] for node in walk(*self.sides) if node.kind is Tag.ADD
        )
        if not follows:
            return self.put(summand, "-" * is_negative + body, kind, cost)
        start = len(before) - 1 if has_plus else start
        spacing = self.source[start + 1 : start_of(unsigned(summand)[1])]
        new = f"{'-' if is_negative else '+'}{spacing if spacing.isspace() else ''}{body}"
        change = f"{self.source[start : summand.end]} should be {new}"
        return spliced(self.source, start, summand.end, new, kind, change, cost)


def unsigned(summand: Node) -> tuple[bool, Node]:
    return (True, summand.args[0]) if summand.kind is Tag.NEGATE else (False, summand)


def _sides(clause: Node) -> list[Node]:
    if clause.kind is Tag.CHAIN:
        return [side for link in clause.args for side in link.args]
    if clause.kind is Tag.LAW:
        return [*clause.args[0].args, *items(clause.args[1], Tag.ADJACENT)[-1].args]
    return []

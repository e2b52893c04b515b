"""The tree that the parser makes. It has source positions and no shapes, and leaves ambiguous forms open."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto
from typing import NamedTuple

from symrisk.errors import InputError, Place, ReadError


class Tag(Enum):
    """Each comment gives a node's `args`, then its `text`."""

    NUMBER = auto()  # ; digits. It has a `name` when it is bold.
    NAME = auto()  # ; the word, if it is spelled as one, like Var. Has a `name`.
    MARK = auto()  # ; a sign that stands alone, such as \top, \infty, \dots or a label
    ADD = auto()  # *terms
    NEGATE = auto()  # term
    TIMES = auto()  # *factors joined by a sign
    OVER = auto()  # what follows a slash, among the factors of TIMES
    ADJACENT = auto()  # *factors side by side: a product, calls, or both
    FRACTION = auto()  # numerator, denominator
    ROOT = auto()  # radicand, and the degree if one is written
    GROUP = auto()  # *items, and last perhaps a CONDITION; the two brackets. ; and || are MARK items.
    CONDITION = auto()  # *items after a bar
    BARS = auto()  # inside; "abs", "norm" or "det"
    MATRIX = auto()  # *rows, each a LIST
    LIST = auto()  # *items
    SUB = auto()  # base, script; the script as a label. An entry, a member or a new name.
    SUPER = auto()  # base, script; the script as a label. A power, a transpose or an index.
    PRIME = auto()  # base. A transpose, a derivative or a new name.
    SUM = auto()  # body, SENTENCE below, and the upper limit if written; "sum" or "prod"
    DERIVATIVE = auto()  # body, *variables; "nabla", "nabla2", "operator", or the d or \partial of df/dx
    LIMIT = auto()  # body, variable, target; side
    OPTIMUM = auto()  # body, SENTENCE below, *SENTENCE of constraints; "min", "argmin" and so on
    INTEGRAL = auto()  # body, what follows the d, LIST of the limits that are written
    OPERATION = auto()  # *operands; the sign of an operation such as n! or A ⊗ B
    MACRO = auto()  # *arguments in braces. An undefined command; without arguments it is a NAME.
    BUILT = auto()  # ; the position of a term that the reader has built already
    OPAQUE = auto()  # *the letters in it; its tokens. Only the lenient parser makes one.

    SENTENCE = auto()  # *clauses, and last perhaps a QUANTIFIER. A clause may be a bare expression.
    QUANTIFIER = auto()  # *clauses
    CHAIN = auto()  # *RELATION, each sharing its left side with the right side of the one before
    RELATION = auto()  # left, right; sign
    RANGE = auto()  # LIST of indices, first, last
    DOTTED = auto()  # first, last, of x_1, ..., x_n
    IN = auto()  # LIST of subjects, set
    LAW = auto()  # LIST of subjects, law, and perhaps a CONDITION; "", "iid" or "independent"
    MAP = auto()  # LIST of subjects, domain, codomain
    PROPERTY = auto()  # LIST of subjects, and an object if it takes one; the property
    INDEPENDENT = auto()  # *groups


SCRIPTS = (Tag.SUB, Tag.SUPER, Tag.PRIME)
CALL_BRACKETS = ("()", "[]", r"\{\}")


class Name(NamedTuple):
    latex: str  # tidy, and safe to print
    key: str  # the same for every spelling
    bold: bool = False

    def labelled(self, mark: str, label: Name) -> Name:
        """The name with a subscript (mark "_") or a superscript (mark "^")."""
        stem = (
            f"{{{self.latex}}}" if mark in self.latex or (mark == "^" and "'" in self.latex) else self.latex
        )
        return Name(f"{stem}{mark}{{{label.latex}}}", f"{self.key}{mark}{{{label.key}}}", self.bold)

    def role(self, suffix: str) -> Name:
        """A letter can be a variable, a function (suffix "()") and a family ("_" or "^") at once."""
        return Name(self.latex, self.key + suffix, self.bold)


NO_NAME = Name("", "")


class Spelling(NamedTuple):
    """The parts of a NAME that has an accent or a raised label."""

    letter: str
    accents: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()


class Node(NamedTuple):
    kind: Tag
    source: str
    start: int
    end: int
    args: tuple[Node, ...] = ()
    text: str = ""
    name: Name = NO_NAME  # of a NAME; for SUB and SUPER, the script read as a label
    spelling: Spelling | None = None

    def __repr__(self) -> str:
        parts = [self.text or self.name.latex, *map(repr, self.args)]
        return f"{self.kind.name.lower()}({', '.join(filter(None, parts))})"

    @property
    def place(self) -> Place:
        return Place(self.source, self.start, self.end)

    @property
    def written(self) -> str:
        return self.source[self.start : self.end]

    def refused(self, cause: str) -> ReadError:
        return ReadError(cause, self.place)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Errors from the block that have no place yet get this one."""
        try:
            yield
        except InputError as error:
            error.place = error.place or self.place
            raise

    def is_mark(self, *texts: str) -> bool:
        return self.kind is Tag.MARK and self.text in texts

    def is_name(self, *keys: str) -> bool:
        return self.kind is Tag.NAME and self.name.key in keys


def spanning(kind: Tag, *args: Node, text: str = "") -> Node:
    start, end = args[0].start, args[0].end
    for arg in args[1:]:
        start, end = min(start, arg.start), max(end, arg.end)
    return Node(kind, args[0].source, start, end, args, text)


def walk(*roots: Node) -> Iterator[Node]:
    """Every node, parents first, from the left."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        if node.args:
            pending += node.args[::-1]


def items(node: Node, kind: Tag) -> tuple[Node, ...]:
    """The arguments of a node of this kind. Any other node is its own single item."""
    return node.args if node.kind is kind else (node,)


def core(node: Node) -> Node:
    """What stands under all the scripts of a node."""
    while node.kind in SCRIPTS:
        node = node.args[0]
    return node


def scripts_of(node: Node) -> list[Node]:
    """The scripts on a base, innermost first."""
    return [*scripts_of(node.args[0]), node] if node.kind in SCRIPTS else []


def name_of(node: Node) -> Name | None:
    """The name that a node spells if its scripts are labels: b_0, x', w^{(1)}."""
    if node.kind is Tag.NAME:
        return node.name
    if node.kind is Tag.PRIME and (base := name_of(node.args[0])):
        return Name(
            (f"{{{base.latex}}}" if "^" in base.latex else base.latex) + "'", base.key + "'", base.bold
        )
    if (parts := indexed(node)) and node.name.key:
        return parts[0].labelled(parts[1], node.name)
    return None


def square_of(name: Name) -> Name:
    """The name that s^2 := ... defines."""
    return name.labelled("^", Name("2", "2"))


def indexed(node: Node) -> tuple[Name, str, Node] | None:
    """The name, the mark and the index of x_i, x^{(i)} or x^{[i]}."""
    if node.kind is Tag.SUB:
        mark, index = "_", node.args[1]
    elif node.kind is Tag.SUPER and node.args[1].text in ("()", "[]") and len(node.args[1].args) == 1:
        mark, index = "^", node.args[1].args[0]
    else:
        return None
    base = name_of(node.args[0])
    return (base, mark, index) if base else None


def untransposed(node: Node) -> Node:
    """What stands under ^T or a prime. Any other node is returned as it is."""
    is_transposed = node.kind is Tag.SUPER and (node.args[1].is_name("T") or node.args[1].is_mark(r"\top"))
    return node.args[0] if is_transposed or node.kind is Tag.PRIME else node


def shifted(index: Node) -> tuple[Node, int] | None:
    """The letter and the offset of t, t + 1 or t - 1."""
    letter, *rest = items(index, Tag.ADD)
    if letter.kind is not Tag.NAME or len(rest) > 1:
        return None
    if not rest:
        return letter, 0
    amount, sign = (rest[0].args[0], -1) if rest[0].kind is Tag.NEGATE else (rest[0], 1)
    return (letter, sign * int(amount.text)) if amount.kind is Tag.NUMBER and amount.text.isdigit() else None


def mentions(*roots: Node) -> set[str]:
    """The keys of all the names in some trees, with and without their labels."""
    return {name.key for node in walk(*roots) if (name := name_of(node))}

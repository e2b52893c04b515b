"""The context at one point of a document, and the ways in which the text adds to it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from symrisk.documents.context import trees
from symrisk.documents.context.notation import Habits
from symrisk.documents.context.problem import Poser, Usage
from symrisk.documents.context.resolver import Reading, Settler
from symrisk.documents.context.symbol_table import MATRIX, SCALAR, VECTOR, Lasting, Notes, StatedEquation
from symrisk.errors import InputError
from symrisk.reading import Node, Scope, Tag, is_clause, parse
from symrisk.reading.statements import set_parts
from symrisk.reading.syntax import items

_NORMAL = ("N", r"\mathcal{N}", "Normal", "Gaussian", "MVN")
_OF_MATRICES = ("symmetric", "skew", "definite", "invertible", "ortho", "idempotent", "diagonal", "rank")
_MOMENTS = {"mean": "E", "variance": "Var", "deviation": "Var", "centred": "E"}


@lru_cache(maxsize=4096)
def _sentence(text: str) -> Node | InputError:
    try:
        return parse(text)
    except InputError as error:
        return error


def clauses_of(text: str) -> tuple[Node, ...]:
    found = _sentence(text)
    if isinstance(found, InputError):
        raise found.with_traceback(None)
    return found.args


def expression(text: str) -> Node:
    first, *more = clauses_of(text)
    if more or is_clause(first):
        raise first.refused("this side is a list or a statement, and no single formula")
    return first


class Setting:
    def __init__(self, habits: Habits, whole: Usage) -> None:
        self.habits, self.notes = habits, Notes()
        self.usages = [whole, Usage(described=set())]
        self.comments = Scope()  # the givens of the author's comments, exactly as written

    def poser(self, speaks_of_matrices: bool = False) -> Poser:
        return Poser(self.notes, self.habits, self.usages, speaks_of_matrices)

    def settler(self, reading: Reading = frozenset()) -> Settler:
        return Settler(self.habits, self.notes, reading)

    def end(self, passage: Lasting) -> None:
        self.notes.end(passage)
        if passage is Lasting.SECTION:
            self.usages[1] = Usage(described=set())

    def define(self, equation: StatedEquation, is_new: bool) -> None:
        head = trees.head_of(equation.left)
        if head is not None and (is_new or not self.notes.of(head.name.key).kind):
            with suppress(InputError):
                traits = self.notes.editing(head.name.key)
                traits.kind = traits.kind if traits.is_declared else ""
                traits.kind = traits.kind or self.poser().kind_of(
                    trees.related(equation.left, "=", equation.right)
                )
        self.notes.define(equation, is_new)

    def declare(self, subjects: Sequence[Node], space: Node, lasting: Lasting) -> None:
        """x ∈ R^n, and the like."""
        base, sign, powers = set_parts(space)
        sizes = [size for power in powers for size in items(trees.unbracketed(power), Tag.TIMES)]
        for subject in subjects:
            if base.is_name(r"\mathbb{R}", "R", r"\mathbb{S}") and len(sizes) < 3:
                self.shape(subject, [*sizes] * (1 + base.is_name(r"\mathbb{S}")))
            is_interval = space.kind is Tag.GROUP and len(space.args) == 2 and space.text != r"\{\}"
            if trees.is_variable(subject) and (is_interval or base.is_name(r"\mathbb{S}") or sign == "++"):
                self.notes.assume(
                    trees.made(Tag.IN, subject, trees.made(Tag.LIST, subject, subject), space), lasting
                )

    def shape(self, subject: Node, sizes: Sequence[Node]) -> None:
        if head := trees.head_of(subject):
            traits = self.notes.editing(head.name.key)
            sizes = sizes[:1] if sizes[1:] and sizes[1].text == "1" else sizes
            traits.kind, traits.sizes, traits.is_declared = (
                (SCALAR, VECTOR, MATRIX)[len(sizes)],
                tuple(sizes),
                True,
            )

    def law(self, subject: Node, law: Node, is_iid: bool, lasting: Lasting) -> None:
        self.describe([subject], "random", None, lasting)
        with suppress(InputError):
            is_family = is_iid and trees.is_member(subject)
            clause = law_of(self.settler(), subject, law)._replace(text="iid" * is_family)
            self.notes.assume(clause, lasting)
            if trees.is_variable(subject):
                traits = self.notes.editing(subject.name.key)
                traits.kind = traits.kind or self.poser().kind_of(clause)

    def describe(self, subjects: Sequence[Node], meaning: str, value: Node | None, lasting: Lasting) -> None:
        """Take in a word such as "symmetric", or "mean" with its value."""
        heads = [(subject, head) for subject in subjects if (head := trees.head_of(subject))]
        if meaning in ("independent", "independent of", "iid", "uncorrelated"):
            self._independent([subject for subject, _ in heads], meaning, value, lasting)
            return
        for subject, head in heads:
            traits = self.notes.editing(head.name.key)
            if (described := self.usages[-1].described) is not None:
                described.add(head.name.key)
            if meaning in ("random", "fixed"):
                traits.is_random = meaning == "random"
            elif meaning in (SCALAR, VECTOR, MATRIX):
                traits.kind = traits.kind if traits.sizes and meaning != SCALAR else meaning
            elif meaning == "shape" and value:
                self.shape(subject, items(trees.unbracketed(value), Tag.TIMES)[:2])
            elif meaning in _MOMENTS:
                self._moment(subject, meaning, value or trees.number(subject, 0), lasting)
            elif not any(word in meaning for word in _OF_MATRICES):
                self.notes.assume(trees.described(subject, meaning), lasting)
            elif traits.kind == MATRIX or trees.is_capital(head.name.key) and traits.kind != VECTOR:
                is_oblong = len({trees.signature(size) for size in traits.sizes}) == 2
                traits.kind = MATRIX
                meaning = "orthonormal columns" if meaning == "orthogonal" and is_oblong else meaning
                self.notes.assume(trees.described(subject, meaning), lasting)

    def _moment(self, subject: Node, meaning: str, value: Node, lasting: Lasting) -> None:
        if meaning == "deviation":
            value = trees.made(Tag.SUPER, value, trees.bracketed(value), trees.number(value, 2))
        self.describe([subject], "random", None, lasting)
        self.notes.assume(trees.related(trees.operation(_MOMENTS[meaning], subject), "=", value), lasting)

    def _independent(self, subjects: list[Node], meaning: str, other: Node | None, lasting: Lasting) -> None:
        groups = [*subjects, *([other] if other and trees.head_of(other) else [])]
        if len(groups) == 1 and not (trees.is_member(groups[0]) and other is None):
            return
        self.describe(subjects, "random", None, lasting)
        if len(groups) == 1 or meaning == "uncorrelated" and groups:
            listed = trees.made(Tag.LIST, groups[0], *groups)
            word = "uncorrelated" if meaning == "uncorrelated" else "independent"
            self.notes.assume(trees.made(Tag.PROPERTY, groups[0], listed, text=word), lasting)
        elif groups and all(self.notes.is_random(key) is not False for key in trees.keys(*groups)):
            self.notes.assume(trees.made(Tag.INDEPENDENT, groups[0], *groups), lasting)

    def comment(self, text: str) -> None:
        """A given that the author wrote for the checker. It must be readable."""
        found = clauses_of(text)
        self.comments = Scope((*self.comments.givens, text))
        for clause in found:
            with suppress(InputError):
                self.take(clause, Lasting.DOCUMENT)

    def take(self, clause: Node, lasting: Lasting) -> None:
        """Take in a clause of the statement language."""
        settler = self.settler()
        subjects = (
            [settler.settled(subject) for subject in items(clause.args[0], Tag.LIST)] if clause.args else []
        )
        if clause.kind is Tag.IN:
            self.declare(subjects, clause.args[1], lasting)
        elif clause.kind is Tag.LAW:
            for subject in subjects:
                self.law(subject, clause.args[1], bool(clause.text), lasting)
        elif clause.kind is Tag.PROPERTY and clause.text not in ("rows", "columns", "rank"):
            value = settler.settled(clause.args[1]) if clause.args[1:] else None
            self.describe(subjects, clause.text, value, lasting)
        elif clause.kind is Tag.INDEPENDENT:
            self.describe([settler.settled(group) for group in clause.args], "independent", None, lasting)
        elif clause.kind is Tag.CHAIN:
            for link in settler.settled(clause).args:
                self.suppose(link.args[0], link.text, link.args[1], lasting)

    def suppose(self, left: Node, sign: str, right: Node, lasting: Lasting) -> None:
        """Take a relation as a definition if it can be one, and otherwise as a hypothesis."""
        if sign in ("=", ":=") and is_definable(left, right):
            self.define(StatedEquation(left, right, lasting), is_new=True)
        else:
            self.notes.assume(trees.related(left, "=" if sign == ":=" else sign, right), lasting)


def is_definable(left: Node, right: Node) -> bool:
    """Whether an equation could say what its left side means."""
    head = trees.head_of(left)
    if head is None or head.name.key in trees.keys(right):
        return False
    if left.text == trees.CALL:
        return all(map(_is_parameter, left.args[1].args))
    is_family = head.name.key.endswith(trees.MEMBER)
    return left is head or is_family and all(index.kind is Tag.NAME for index in trees.indices_of(left))


def _is_parameter(node: Node) -> bool:
    """A name, or the σ² of ℓ(μ, σ²)."""
    is_square = node.kind is Tag.SUPER and node.args[1].text == "2"
    return trees.head_of(node.args[0] if is_square else node) is not None


def law_of(settler: Settler, subject: Node, law: Node) -> Node:
    *head, pair = items(law, Tag.ADJACENT)
    name = head and (head[0].args[0] if head[0].kind is Tag.SUB else head[0])
    if pair.kind is not Tag.GROUP or len(pair.args) != 2 or head[1:] or name and not name.is_name(*_NORMAL):
        raise law.refused(r"this law is outside the language, which has N(\mu, \Sigma) and (\mu, \Sigma)")
    moments = trees.bracketed(*map(settler.settled, pair.args))
    written = (
        trees.made(Tag.ADJACENT, law, trees.letter(law, "N", text=trees.NORMAL), moments) if name else moments
    )
    return trees.made(Tag.LAW, subject, trees.made(Tag.LIST, subject, subject), written)

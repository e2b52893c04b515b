"""The policy for documents: take the usual reading, report the others, and leave the unreadable opaque."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symrisk.errors import InputError, ReadError
from symrisk.reading.lenient_parser import parse_leniently
from symrisk.reading.readings import Choice, Readings
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.ellipses import in_equal_factors, is_dots, progression
from symrisk.reading.resolver.lenient_calls import CallReader
from symrisk.reading.resolver.notation import (
    Notation,
    looks_like_array,
    symbol_of,
)
from symrisk.reading.resolver.opaque import spelling
from symrisk.reading.resolver.structure import product
from symrisk.reading.resolver.symbols import Form
from symrisk.reading.resolver.tree import NOTHING_DECLARED, Declarations, Expr
from symrisk.reading.syntax import (
    Name,
    Node,
    Tag,
    core,
    indexed,
    items,
    scripts_of,
    spanning,
)
from symrisk.reading.vocabulary import LAW_NAMES

_USUAL = Readings()
_NUMBER_SETS = (r"\mathbb{R}", r"\mathbb{N}", r"\mathbb{Z}", r"\mathbb{C}")


class Resolved(NamedTuple):
    tree: Expr
    alternatives: tuple[Readings, ...]  # each differs from the readings used at one kind of place


def resolve(
    source: str | Node,
    notation: Notation | None = None,
    declared: Declarations = NOTHING_DECLARED,
    readings: Readings = _USUAL,
) -> Resolved:
    """The tree of one side or one clause. Without a notation, that of the text itself is taken."""
    node = parse_leniently(source) if isinstance(source, str) else source
    resolver = _LenientResolver(notation or Notation.of([node]), declared, readings)
    return Resolved(resolver.expr(node), tuple(resolver.alternatives))


class _LenientResolver(CallReader):
    def __init__(self, notation: Notation, declared: Declarations, readings: Readings) -> None:
        super().__init__(notation, declared, readings)
        self.alternatives: dict[Readings, None] = {}
        self.done: dict[tuple[int, frozenset[str]], tuple[Node, Expr]] = {}  # the node keeps its id in use

    def choose(self, choice: Choice, usual: bool, in_claims: bool | ReadError) -> bool:
        chosen = self.readings.at(choice)
        taken = usual if chosen is None else chosen
        self.alternatives[self.readings.choosing(choice, not taken)] = None
        return taken

    def expr(self, node: Node) -> Expr:
        """A script is looked at from several places, so each node is resolved once."""
        key = (id(node), self.bound)
        if key not in self.done:
            try:
                self.done[key] = node, self._read(node)
            except InputError:
                self.done[key] = node, self.opaque(node)
        return self.done[key][1]

    def _read(self, node: Node) -> Expr:
        if any(map(is_dots, node.args)):
            return self._with_dots(node)
        if node.kind is Tag.MATRIX and any(is_dots(cell) for row in node.args for cell in row.args):
            rows = [self._stacked(row, True) for row in node.args]
            return rows[0] if len(rows) == 1 else tree.Matrix(tuple(rows), 1, at=node)
        if node.kind in (Tag.ADD, Tag.TIMES) and any(map(self._lacks_argument, node.args[:-1])):
            raise node.refused("this operator may apply to what follows the sign")
        match node.kind:
            case Tag.RELATION if node.text == "in" and node.args[0].kind is Tag.GROUP:
                return self.opaque(node)
            case Tag.SENTENCE if len(node.args) == 1:
                return self.expr(node.args[0])
            case Tag.CHAIN if len(node.args) == 1:
                return self.expr(node.args[0])
            case Tag.CHAIN:
                return tree.Operation(self.all(node.args), "and", at=node)
            case Tag.MACRO:
                symbol = symbol_of(node)._replace(arity=len(node.args))
                return tree.Call(self.all(node.args), symbol, at=node)
            case Tag.OPERATION if node.text in ("kron", "hadamard", "circ"):
                return self._loose_product(node)
            case Tag.LAW | Tag.INDEPENDENT | Tag.PROPERTY | Tag.IN:
                return self._statement(node)
            case Tag.LIST:  # a row of a matrix
                return (
                    tree.Matrix(self.all(node.args), len(node.args), at=node)
                    if node.args[1:]
                    else self.expr(node.args[0])
                )
            case Tag.GROUP if node.text == r"\langle\rangle" and len(node.args) == 1:
                return self.moment("E", self.all(node.args), (), None, node)
            case Tag.GROUP if self._is_column(node):
                found = super().expr(node)
                is_tuple = isinstance(found, tree.Matrix) and found.at is node
                return tree.Matrix(found.args, 1, at=node) if is_tuple else found
            case Tag.DOTTED:
                return self.expr(_typical(node))
        return super().expr(node)

    def _lacks_argument(self, term: Node) -> bool:
        """As in ∇ · v and exp -x."""
        last = items(term, Tag.ADJACENT)[-1]
        return (last.kind is Tag.DERIVATIVE and not last.args) or bool(
            core(last).text and self.operator(last)
        )

    def _is_column(self, bracket: Node) -> bool:
        return not (self.notation.transposes_tuples or looks_like_array(bracket))

    def _with_dots(self, node: Node) -> Expr:
        if node.kind in (Tag.MATRIX, Tag.LIST) or node.text in ("()", "[]"):
            is_across = node.kind is Tag.LIST or (node.kind is Tag.GROUP and not self._is_column(node))
            return self._stacked(node, is_across)
        node = in_equal_factors(node) if node.kind is Tag.ADJACENT else node
        run = progression(node.args, self.bound) if node.kind in (Tag.ADD, Tag.TIMES, Tag.ADJACENT) else None
        # Matrices do not commute, so a product of them is left alone.
        if run is None or (node.kind is not Tag.ADD and (looks_like_array(run.body) or run.start)):
            raise node.refused("the dots stand for terms that are not written")
        at = spanning(node.kind, *node.args[run.start : run.stop])
        total = run.as_sum("sum" if node.kind is Tag.ADD else "prod", at)
        parts = (*node.args[: run.start], total, *node.args[run.stop :])
        return self.expr(node._replace(args=parts) if parts[1:] else total)

    def _stacked(self, node: Node, is_across: bool) -> Expr:
        run = progression(node.args, self.bound)
        if run is None or (run.start, run.stop, run.first.text) != (0, len(node.args), "1"):
            raise node.refused("the dots stand for entries that are not written")
        with self.binding([run.letter]):
            inside = self.all([run.letter, run.body])
        return tree.Stacked((*inside, *self.all([run.first, run.last])), is_across, at=node)

    def scripted(self, node: Node, base: Expr | None = None) -> Expr:
        mean, scripts = core(node), scripts_of(node)
        if (
            base is None
            and mean.text == r"\langle\rangle"
            and len(mean.args) == 1
            and scripts[0].kind is Tag.SUB
        ):
            return self.raised(self.moment("E", self.all(mean.args), (), scripts[0], scripts[0]), scripts[1:])
        if base is None and core(node).is_name(*_NUMBER_SETS):
            raise node.refused("this is a set")
        return super().scripted(node, base)

    def _loose_product(self, node: Node) -> Expr:
        """AB ⊗ C may be (AB) ⊗ C or A(B ⊗ C), and f ∘ g a composition or an entrywise product."""
        operands = [self.factors(operand) for operand in node.args]
        are_plain = all(sum(not _is_scale(factor) for factor in factors) < 2 for factors in operands)
        if are_plain and (node.text != "circ" or all(self._is_vector(factors[-1]) for factors in operands)):
            word = "kron" if node.text == "kron" else "hadamard"
            return tree.Operation(tuple(map(product, operands, node.args)), word, at=node)
        text = f" {node.text} ".join(" ".join("#" * len(factors)) for factors in operands)
        return tree.Opaque(tuple(factor for factors in operands for factor in factors), text, True, at=node)

    def is_known(self, letter: Node) -> bool:
        return letter.name.key in self.bound or letter.name.key not in ("i", "j", "k", "l", r"\ell", "s", "t")

    def dot_product(self, left: Expr, right: Expr, node: Node) -> Expr | None:
        are_vectors = self._is_vector(left) and self._is_vector(right)
        if are_vectors and r"\times" in node.written:
            raise node.refused("this may be a cross product")
        return tree.Operation((left, right), "inner", at=node) if are_vectors else None

    def _is_vector(self, expr: Expr) -> bool:
        match expr:
            case tree.Variable(symbol=symbol) if (form := self.form(symbol)) is not None:
                return form is Form.VECTOR
            case tree.Variable(symbol=symbol):
                is_array = (
                    symbol.is_marked or (core(expr.at).name.key, bool(expr.args)) in self.notation.arrays
                )
                return is_array and not symbol.is_capital
            case tree.Add() | tree.Negate():
                return any(map(self._is_vector, expr.args))
            case tree.Multiply():
                return sum(map(self._is_vector, expr.args)) == 1 and not any(
                    isinstance(factor, tree.Transpose) for factor in expr.args
                )
        return isinstance(expr, tree.Derivative) and r"\nabla" in expr.at.written

    def moment(
        self, word: str, arguments: Sequence[Expr], conditions: Sequence[Node], sub: Node | None, at: Node
    ) -> Expr:
        given = [self.expr(node) for node in conditions if not node.is_mark(";")]
        subscript = spelling(sub.args[1]) if sub else ""
        over = tuple(tree.symbols(self.opaque(sub.args[1]))) if sub else ()
        return tree.Moment((*arguments, *given), word, len(arguments), subscript, over, at=at)

    def constraints(self, clause: Node) -> list[Expr]:
        return list(self.all(items(clause, Tag.CHAIN)))

    def _statement(self, clause: Node) -> Expr:
        if clause.kind is Tag.INDEPENDENT and all(len(items(g, Tag.LIST)) == 1 for g in clause.args):
            return tree.Independent(self.all(items(group, Tag.LIST)[0] for group in clause.args), at=clause)
        subjects = self.all(clause.args[0].args)
        if clause.kind is Tag.PROPERTY and clause.text == "independent":
            return tree.Independent(subjects, at=clause)
        if clause.kind is Tag.INDEPENDENT or len(subjects) > 1:
            raise clause.refused("one subject is read at a time")
        if clause.kind is Tag.PROPERTY:
            return tree.Property((*subjects, *self.all(clause.args[1:])), clause.text, at=clause)
        if clause.kind is Tag.IN:
            return tree.Relation((*subjects, self.opaque(clause.args[1])), "in", at=clause)
        *head, bracket = items(clause.args[1], Tag.ADJACENT)
        law = LAW_NAMES.get(core(head[0]).name.key) if len(head) == 1 else None if head else "any"
        if law is None or bracket.kind is not Tag.GROUP:
            raise clause.refused("this law is outside the language")
        return tree.Distributed((*subjects, *self.all(bracket.args)), law, clause.text == "iid", at=clause)


def _is_scale(factor: Expr) -> bool:
    return all(symbol.is_usual_scalar for symbol in tree.symbols(factor)) and not any(
        isinstance(part, tree.Constant | tree.Matrix | tree.Opaque) for part in tree.walk(factor)
    )


def _typical(dotted: Node) -> Node:
    """x_i for x_1, ..., x_n."""
    first = dotted.args[0]
    if not indexed(first):
        raise dotted.refused("this list is outside the language")
    index = dotted._replace(kind=Tag.NAME, args=(), name=Name("i", "i"))
    script = index if first.kind is Tag.SUB else first.args[1]._replace(args=(index,))
    return first._replace(args=(first.args[0], script), name=index.name)

"""The problem that a link poses: its clauses, with a declaration for every name that the text left bare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, dropwhile
from typing import NamedTuple

from symrisk.documents.context import expansion, randomness, trees
from symrisk.documents.context.notation import Habits
from symrisk.documents.context.selection import Selection, quoted
from symrisk.documents.context.shape_solver import LIKELY_MATRIX, ONE, POINT, Misfit, Shapes, Size, inferred
from symrisk.documents.context.symbol_table import MATRIX, SCALAR, VECTOR, Notes, StatedEquation
from symrisk.documents.context.trees import made
from symrisk.errors import InputError
from symrisk.language import Problem
from symrisk.reading import Node, Scope, Tag, mentions, walk

_MOST_DROPPED = 6
_COUNTERS = frozenset("tknm")
_MATRIX_WORDS = ("tr", "det", "rank", "diag", "logdet")


class LinkProblem(NamedTuple):
    problem: Problem
    presumed_fixed: list[str]  # in LaTeX
    is_whole: bool  # nothing that was selected had to be left out


@dataclass
class Usage:
    """What the way in which names are used says about them."""

    arrays: set[str] = field(default_factory=set)  # transposed, or in a norm
    described: set[str] | None = None  # whose kind counts, beside those with declared sizes; None for all
    fixed: set[str] = field(default_factory=set)  # outside the expectations of some equation

    def observe(self, *sides: Node) -> None:
        bold = {node.name.key for node in walk(*sides) if node.text == trees.BOLD}
        self.arrays |= _arrays(sides) - bold  # bold speaks for itself wherever it stands
        sides = tuple(dropwhile(lambda side: not trees.has_moment(side), sides))
        if len(sides) > 1:
            self.fixed |= randomness.Places([made(Tag.LIST, sides[0], *sides)], {}).outside


def _arrays(clauses: Iterable[Node]) -> set[str]:
    found = set()
    for node in walk(*clauses):
        is_marked = trees.is_transposed(node) or node.kind is Tag.BARS and node.text == "norm"
        head = trees.head_of(node.args[0]) if is_marked else node if node.text == trees.BOLD else None
        found |= {head.name.key} if head else set()
    return found


@dataclass
class Poser:
    notes: Notes
    habits: Habits
    usages: Sequence[Usage]  # of the whole document, and then of the section, to fall back on
    speaks_of_matrices: bool = False

    def posed(self, goal: Node, selection: Selection, by_custom: bool = False) -> LinkProblem:
        """`by_custom` takes as fixed the names that other equations treat so."""
        for usage in self.usages[:-1]:
            try:
                return self._posed(goal, selection, usage, by_custom)
            except Misfit as misfit:
                if misfit.sizes:
                    raise
        return self._posed(goal, selection, self.usages[-1], by_custom)

    def kind_of(self, clause: Node) -> str:
        """Whether an equation or a law shows that its subject is a vector or a matrix."""
        clause = expansion.without_calls(clause, {})
        head = trees.head_of(clause.args[0].args[0])
        shape = self._shapes([clause], self.usages[0], True).of[head.name.key] if head else POINT
        return "" if shape == POINT else VECTOR if shape[1] == ONE else MATRIX

    def _posed(self, goal: Node, selection: Selection, usage: Usage, by_custom: bool) -> LinkProblem:
        clauses, is_whole = self._clauses(goal, selection, usage), True
        for _ in range(_MOST_DROPPED):
            try:
                return self._read(clauses, usage, selection.has_values, by_custom)._replace(is_whole=is_whole)
            except InputError as error:
                culprit = error.clause if isinstance(error, Misfit) else _blamed(clauses, error)
                if not culprit:
                    raise
                del clauses[culprit]
                is_whole = False
        raise goal.refused("too many of the earlier formulas about these names cannot be read")

    def _clauses(self, goal: Node, selection: Selection, usage: Usage) -> list[Node]:
        functions = dict(selection.definitions)
        forms = [form for form in selection.definitions.values() if not form.parameters]
        goal = quoted(goal, selection.quotes)
        present = trees.keys(goal, *(form.right for form in selection.definitions.values()))
        clauses = [goal]
        for form in forms:
            key = form.left.name.key
            is_sample = trees.is_variable(form.left) and key not in present and not self._is_array(key, usage)
            if is_sample and trees.stem(key) + trees.MEMBER in present:
                form = expansion.member_by_member(form, lambda name: name in self.habits.counts)
            clauses.append(trees.related(form.left, ":=", form.right))
        stems = set(map(trees.stem, present))
        clauses += (_among(clause, stems) for clause in selection.hypotheses)
        return [_without_calls(clause, functions) for clause in clauses]

    def _is_array(self, key: str, usage: Usage) -> bool:
        kind = self._said(key, usage)
        return kind != SCALAR if kind else key.partition(" at ")[0] in usage.arrays

    def _said(self, key: str, usage: Usage) -> str:
        traits = self.notes.of(key)
        return traits.kind if usage.described is None or traits.sizes or key in usage.described else ""

    def _shapes(self, clauses: Sequence[Node], usage: Usage, has_values: bool) -> Shapes:
        names, local, scalars = trees.keys(*clauses), _arrays(clauses), _scalars(clauses)
        kinds = {}
        for key in names:
            said, is_capital = self._said(key, usage), trees.is_capital(key) or key.endswith("entries2")
            if said and (said != SCALAR or key not in local):
                kinds[key] = said
            elif key in local or (self._is_array(key, usage) and key not in scalars):
                kinds[key] = MATRIX if is_capital else VECTOR
            elif key in scalars:
                kinds[key] = SCALAR
        if (
            self.speaks_of_matrices
            or set(kinds.values()) - {SCALAR}
            or any(map(_is_of_matrices, walk(*clauses)))
        ):
            capitals = (key for key in names if trees.is_capital(key) and key not in kinds and "(" not in key)
            kinds |= dict.fromkeys(
                (key for key in capitals if key != "N" and key[-1] != trees.MEMBER), LIKELY_MATRIX
            )
        return inferred(clauses, kinds, self.notes.of, has_values)

    def _read(self, clauses: list[Node], usage: Usage, has_values: bool, by_custom: bool) -> LinkProblem:
        clauses, held = randomness.without_shared_conditions(clauses, self.notes)
        shapes, definitions = self._shapes(clauses, usage, has_values), _definitions(clauses)
        if any(map(trees.is_member, walk(*clauses))):
            arrays = {key for key, shape in shapes.of.items() if shape != POINT}
            clauses = expansion.with_entries(clauses, set(definitions), arrays.__contains__)
            shapes, definitions = self._shapes(clauses, usage, has_values), _definitions(clauses)
        names = {key: node for key, node in reversed(trees.keys(*clauses).items()) if key not in definitions}
        sizes = mentions(
            *shapes.written.values(),
            *(n.args[2] for n in walk(*clauses) if n.kind is Tag.SUM and n.args[2:]),
        )
        places = randomness.Places(clauses, definitions)
        found = randomness.chance(
            places, self.notes, held | sizes, {*self.usages[0].fixed, "n"} if by_custom else ()
        )
        declarer = _Declarer(shapes, mentions(*clauses) | sizes, self.notes, _exponents(clauses))
        givens = list(declarer.pinned())
        for key, variable in reversed(names.items()):
            if key not in sizes:
                givens += declarer.declared(variable, trees.stem(key) in found.random)
        problem = Scope((*givens, *map(_with_distinct_indices, clauses[1:]))).problem(clauses[0])
        presumed = [node.name.latex for key, node in names.items() if trees.stem(key) in found.presumed_fixed]
        return LinkProblem(problem, presumed[::-1], True)


class _Declarer:
    def __init__(self, shapes: Shapes, taken: set[str], notes: Notes, exponents: set[str]) -> None:
        self.shapes, self.notes, self.exponents = shapes, notes, exponents
        spare = (letter + "'" * primes for primes in count() for letter in "npmqrds")
        self.spare = (name for name in spare if name not in taken)
        self.named: dict[Size, str] = {}

    def pinned(self) -> Iterator[Node]:
        for size, value in self.shapes.pinned.items():
            written = self.shapes.written[size]
            yield trees.related(written, "=", trees.number(written, value))

    def declared(self, variable: Node, is_random: bool) -> Iterator[Node]:
        key, subject = variable.name.key, variable
        if key in self.shapes.counts:
            ends = (trees.number(variable, 1), self._size(self.shapes.counts[key], variable))
            subject = made(Tag.DOTTED, variable, *(trees.subscripted(variable, end) for end in ends))
        shape = self.shapes.of.get(key, POINT)
        sizes = [
            self._size(size, variable) for size in (shape[:1] if shape[1] == ONE else shape) if shape != POINT
        ]
        sizes = list(self.notes.of(key).sizes) if self.shapes.pinned and self.notes.of(key).sizes else sizes
        space = trees.letter(
            variable, r"\mathbb{N}" if key in self.exponents and not is_random else r"\mathbb{R}"
        )
        if sizes:
            space = made(
                Tag.SUPER, variable, space, made(Tag.TIMES, variable, *sizes) if sizes[1:] else sizes[0]
            )
        yield made(Tag.IN, variable, made(Tag.LIST, variable, subject), space)
        if is_random:
            yield trees.described(subject, "random")

    def _size(self, size: Size, like: Node) -> Node:
        if isinstance(size, str):
            return self.shapes.written.get(size) or trees.number(like, size)
        if size not in self.named:
            self.named[size] = next(self.spare)
        return trees.letter(like, self.named[size])


def _without_calls(clause: Node, functions: dict[str, StatedEquation]) -> Node:
    if clause.kind is Tag.CHAIN and clause.args[0].text == ":=":
        left, right = clause.args[0].args
        return trees.related(left, ":=", expansion.without_calls(right, functions))
    return expansion.without_calls(clause, functions)


def _definitions(clauses: Sequence[Node]) -> dict[str, Node]:
    links = (
        clause.args[0] for clause in clauses[1:] if clause.kind is Tag.CHAIN and clause.args[0].text == ":="
    )
    return {head.name.key: link.args[1] for link in links if (head := trees.head_of(link.args[0]))}


def _among(clause: Node, stems: set[str]) -> Node:
    """A statement of independence, cut down to the variables in play."""
    if clause.kind is not Tag.INDEPENDENT:
        return clause
    groups = tuple(group for group in clause.args if stems & set(map(trees.stem, trees.keys(group))))
    return clause._replace(args=groups) if groups[1:] else clause


def _blamed(clauses: Sequence[Node], error: InputError) -> int:
    """The position of the given that the reader refused, or 0 if it is the goal."""
    for position, clause in enumerate(clauses):
        if error.place and any(node.source is error.place.text for node in walk(clause)):
            return position
    return 0


def _scalars(clauses: Sequence[Node]) -> set[str]:
    """The names that stand where only a scalar can: below a bar, in an exponent, or as a limit of a sum."""
    places = []
    for node in walk(*clauses):
        if node.kind in (Tag.FRACTION, Tag.OVER, Tag.SUPER) or node.kind is Tag.SUM and node.args[2:]:
            places += [
                part
                for part in walk(node.args[-1])
                if part is node.args[-1] or node.args[-1].kind is Tag.ADD and part in node.args[-1].args
            ]
    return {node.name.key for node in places if trees.is_variable(node)}


def _exponents(clauses: Sequence[Node]) -> set[str]:
    powers = (node for node in walk(*clauses) if node.kind is Tag.SUPER and not node.args[0].is_name("e"))
    return {key for power in powers for key in trees.keys(power.args[1]) if key in _COUNTERS}


def _is_of_matrices(node: Node) -> bool:
    is_identity = node.is_name("I") and not trees.is_variable(node)
    return (
        is_identity
        or trees.is_transposed(node)
        or trees.word_of(node) in _MATRIX_WORDS
        or node.text == "norm"
    )


def _with_distinct_indices(clause: Node) -> Node:
    """What is said of Cov(x_i, x_j) is meant for i ≠ j."""
    if (
        clause.kind is not Tag.CHAIN
        or clause.args[0].text != "="
        or not trees.word_of(clause.args[0].args[0])
    ):
        return clause
    members = [node for node in walk(clause) if trees.is_member(node) and node.args[1].is_name("i", "j")]
    indices = list({member.args[1].name.key: member.args[1] for member in members}.values())
    if len(indices) < 2:
        return clause
    return made(
        Tag.SENTENCE,
        clause,
        clause,
        made(Tag.QUANTIFIER, clause, trees.related(indices[0], "!=", indices[1])),
    )

"""An author's notation, taken from the whole document before any formula is given a meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from symrisk.reading.resolver.bound_variables import bound_keys
from symrisk.reading.resolver.symbols import Label, Level, Symbol
from symrisk.reading.syntax import (
    CALL_BRACKETS,
    SCRIPTS,
    Node,
    Spelling,
    Tag,
    core,
    indexed,
    items,
    mentions,
    name_of,
    scripts_of,
    shifted,
    walk,
)

_USUAL_FUNCTIONS = frozenset({"f", "g", r"\hat{f}", r"\ell", r"\mathcal{L}", r"\mathbb{P}"})
# Functions, if they never stand without a bracket.
LIKELY_FUNCTIONS = {*"hpqFGHJLOPR", r"\Gamma", r"\Phi", r"\phi", r"\varphi", r"\psi", r"\sigma", r"\delta"}
_PRIMES_AGAINST_T = 3


@dataclass
class Notation:
    """Each set holds the keys of letters, with their accents and without their scripts."""

    prime_transposes: bool = False
    writes_top: bool = False  # and never a plain T, which may then be an exponent
    has_matrices: bool = False  # so that a capital may be one
    transposes_tuples: bool = False  # writes a column as (1, 2)ᵀ
    functions: set[str] = field(default_factory=lambda: set(_USUAL_FUNCTIONS))  # also with their labels
    values: set[str] = field(default_factory=set)  # stand somewhere with nothing that they could apply to
    bold: set[str] = field(default_factory=set)  # whose plain form is the bold one, carelessly typed
    squares: set[str] = field(default_factory=set)  # names such as s, of which only the square is used
    timed: set[str] = field(default_factory=set)  # whose superscript counts steps, as in θ^{t+1}
    arrays: set[tuple[str, bool]] = field(default_factory=set)  # transposed or in a norm; with an index?
    indexed: set[tuple[str, str]] = field(default_factory=set)  # a letter, and a bound letter in its script

    @classmethod
    def of(cls, sides: Iterable[Node], left_sides: Iterable[Node] = ()) -> Notation:
        notation, nodes = cls(), list(walk(*sides))
        for node in nodes:
            notation._observe(node)
        notation._observe_primes(nodes)
        notation._observe_uses(nodes)
        notation._observe_bold(nodes)
        lefts = [items(side, Tag.SENTENCE)[0] for side in left_sides]
        notation._observe_squares(nodes, lefts)
        notation._observe_steps(nodes, lefts)
        marks = [
            n.args[1]
            for n in nodes
            if n.kind is Tag.SUPER and is_transpose_mark(n.args[1]) and looks_like_array(n.args[0])
        ]
        notation.writes_top = bool(marks) and not any(mark.is_name("T") for mark in marks)
        notation.has_matrices |= bool(notation.arrays)
        return notation

    def _observe(self, node: Node) -> None:
        is_transposed = node.kind is Tag.SUPER and is_transpose_mark(node.args[1])
        if is_transposed or (node.kind is Tag.BARS and node.text == "norm"):
            self._observe_array(node.args[0])
        if node.kind is Tag.SUM:
            letters = bound_keys(node)
            for parts in filter(None, map(indexed, walk(node.args[0]))):
                self.indexed |= {(parts[0].key, key) for key in letters & mentions(parts[2])}
        if (member := indexed(node)) and (step := shifted(member[2])) and step[1]:
            self.indexed.add((member[0].key, step[0].name.key))

    def _observe_array(self, node: Node) -> None:
        base = core(node)
        self.transposes_tuples |= base.kind is Tag.GROUP and len(base.args) > 1
        if base.kind is Tag.NAME:
            self.arrays.add((base.name.key, any(map(indexed, scripts_of(node)))))

    def _observe_steps(self, nodes: Sequence[Node], left_sides: Sequence[Node]) -> None:
        """Where one superscript is seen to count steps or samples, so do its like in the same formula."""
        updated = {
            core(side).name.key for side in left_sides if (step := _raised_letter(side)) and step[1] == 1
        }
        vectors = {key for key, _ in self.arrays if key.islower()}
        for whole in (node for node in nodes if node.kind in (Tag.ADD, Tag.SUM)):
            parts = list(walk(whole)) if any(map(_raised_letter, walk(whole.args[0]))) else []
            raised = [(core(part).name.key, step[0]) for part in parts if (step := _raised_letter(part))]
            calls = (right for part in parts if part.kind is Tag.ADJACENT for right in part.args[1:])
            arguments = [call.args[0] for call in calls if call.text == "()" and _raised_letter(call.args[0])]
            signs = [part for part in parts if core(part).name.key in vectors]
            if whole.kind is Tag.SUM:
                signs += arguments
            elif _raised_letter(whole.args[0]):
                own = core(whole.args[0]).name.key
                is_update = own in updated or any(core(argument).is_name(own) for argument in arguments)
                is_update |= any(part.kind is Tag.DERIVATIVE for part in parts)
                signs += whole.args[:1] if is_update else ()
            counters = {step[0] for sign in signs if (step := _raised_letter(sign))}
            self.timed |= {key for key, counter in raised if counter in counters}

    def _observe_primes(self, nodes: Sequence[Node]) -> None:
        """X'X, x'x and (y - Xb)'(y - Xb) show a transpose. u'v does not."""
        pairs = [pair for node in nodes if node.kind is Tag.ADJACENT for pair in pairwise(node.args)]
        primed = [(left.args[0], right) for left, right in pairs if left.kind is Tag.PRIME]
        signs = sum(_shows_transpose(left, right) for left, right in primed)
        has_gram_matrix = any(
            looks_like_array(left) and left.kind is Tag.NAME and left.name == right.name
            for left, right in primed
        )
        has_other = any(node.kind is Tag.SUPER and is_transpose_mark(node.args[1]) for node in nodes)
        self.prime_transposes = has_gram_matrix or signs >= (_PRIMES_AGAINST_T if has_other else 1)
        for left, right in primed if self.prime_transposes else ():
            if not is_argument_list(core(right)) and not core(left).is_name(*_USUAL_FUNCTIONS):
                self._observe_array(left)

    def _observe_uses(self, nodes: Sequence[Node]) -> None:
        called, applied = set(), set()
        for node in nodes:
            if node.kind is Tag.SUPER:
                applied.add(id(node.args[1]))
            if node.kind in (Tag.OPAQUE, Tag.ADJACENT):
                applied |= {id(core(factor)) for factor in node.args}
            for left, right in pairwise(node.args if node.kind is Tag.ADJACENT else ()):
                if core(right).kind is Tag.GROUP and core(right).text in CALL_BRACKETS:
                    called.add(id(core(left)))
                    if right.text == "()" and (name := name_of(left)) and is_argument_list(right):
                        self.functions.add(name.key)
        names = [node for node in nodes if node.kind is Tag.NAME]
        self.values = {node.name.key for node in names if id(node) not in applied}
        self.values |= {key for key, _ in self.arrays}
        self.functions -= {"n", "N"} & self.values
        self.functions |= LIKELY_FUNCTIONS - {node.name.key for node in names if id(node) not in called}

    def _observe_bold(self, nodes: Sequence[Node]) -> None:
        scripted = {id(node.args[0]) for node in nodes if indexed(node)}
        wholes = [node.name for node in nodes if node.kind is Tag.NAME and id(node) not in scripted]
        transposed = (
            node.args[0] for node in nodes if node.kind is Tag.SUPER and is_transpose_mark(node.args[1])
        )
        plain_arrays = {node.name.key for node in transposed if node.kind is Tag.NAME and not node.name.bold}
        self.bold = {name.key for name in wholes if name.bold} & plain_arrays

    def _observe_squares(self, nodes: Sequence[Node], left_sides: Sequence[Node]) -> None:
        squared = {id(core(node)) for node in nodes if _is_square(node)}
        bare = {node.name.key for node in nodes if node.kind is Tag.NAME and id(node) not in squared}
        defined = {core(side).name.key for side in left_sides if _is_square(side)}
        self.squares = (defined & {r"\hat{\sigma}", r"\tilde{\sigma}", "s", "S", "R"}) - bare


def symbol_of(letter: Node) -> Symbol:
    """The symbol of a NAME."""
    parts = letter.spelling or Spelling(letter.name.key)
    labels = tuple(Label(Level.SUPER, label) for label in parts.labels)
    return Symbol(parts.letter, parts.accents, labels, bold=letter.name.bold)


def is_transpose_mark(node: Node) -> bool:
    return node.is_mark(r"\top") or node.is_name("T")


def is_argument_list(bracket: Node) -> bool:
    """Whether nobody would write these brackets around a mere factor."""
    if bracket.kind is not Tag.GROUP:
        return False
    if len(bracket.args) > 1 or bracket.args[0].kind is Tag.CHAIN:
        return True
    first, *rest = items(bracket.args[0], Tag.ADJACENT)
    return name_of(first) is not None and (not rest or (len(rest) == 1 and is_argument_list(rest[0])))


def looks_like_array(node: Node) -> bool:
    """Whether it is bold, a capital, or brackets around something that is."""
    base = core(node)
    if base.kind is Tag.NAME:
        return base.name.bold or symbol_of(base).is_capital
    return base.kind is Tag.MATRIX or base.name.bold or any(map(looks_like_array, base.args))


def _shows_transpose(primed: Node, following: Node) -> bool:
    if is_argument_list(core(following)) or following.kind is Tag.PRIME:
        return False
    is_square = mentions(primed) == mentions(following)
    return is_square or looks_like_array(primed) or looks_like_array(following)


def _raised_letter(node: Node) -> tuple[str, int] | None:
    """The letter and the offset of the superscript in w^t or w^{k+1}, unless the base is a usual scalar."""
    step = shifted(node.args[1]) if node.kind is Tag.SUPER and core(node).kind is Tag.NAME else None
    if (
        step is None
        or not step[0].is_name(*"ijkt")
        or core(node).is_name("e")
        or symbol_of(core(node)).is_usual_scalar
    ):
        return None
    return step[0].name.key, step[1]


def _is_square(node: Node) -> bool:
    return node.kind in SCRIPTS and any(
        s.kind is Tag.SUPER and s.args[1].text == "2" for s in scripts_of(node)
    )

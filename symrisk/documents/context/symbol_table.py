"""What has been said so far: traits of names, definitions, values, hypotheses and earlier equations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from symrisk.documents.context import trees
from symrisk.reading import Node, Tag, walk

SCALAR, VECTOR, MATRIX = "scalar", "vector", "matrix"
_MOST_FORMS = 6
_MOST_HYPOTHESES = 200


class Lasting(IntEnum):
    PARAGRAPH = 1
    SECTION = 2
    DOCUMENT = 3


@dataclass
class Traits:
    kind: str = ""
    sizes: tuple[Node, ...] = ()  # declared rows, and perhaps columns
    is_declared: bool = False  # as opposed to worked out from a definition
    is_random: bool | None = None


class StatedEquation(NamedTuple):
    left: Node
    right: Node
    lasting: Lasting = Lasting.DOCUMENT
    is_sound: bool = True  # a definition, or proved

    @property
    def parameters(self) -> tuple[Node, ...]:
        return self.left.args[1].args if self.left.text == trees.CALL else ()

    @property
    def is_general(self) -> bool:
        """Whether a function's formula holds at other arguments too."""
        used = set(map(trees.stem, trees.keys(self.right)))
        used |= {trees.signature(node) for node in walk(self.right) if trees.head_of(node)}
        return all(trees.stem(trees.signature(parameter)) in used for parameter in self.parameters)

    def covers(self, use: Node) -> bool:
        if use.text != trees.CALL or self.is_general:
            return True
        return trees.signature(use.args[1]) == trees.signature(self.left.args[1])


class StatedHypothesis(NamedTuple):
    clause: Node
    subjects: frozenset[str]  # the stems that must all be in play for it to matter
    topic: str  # a later hypothesis on the same topic replaces it
    lasting: Lasting
    is_plain: bool  # a law, a moment, a sign or a property, as opposed to an equation to be solved


@dataclass
class Notes:
    traits: dict[str, Traits] = field(default_factory=dict)
    definitions: dict[str, list[StatedEquation]] = field(
        default_factory=dict
    )  # each form that a name was given
    values: dict[str, StatedEquation] = field(default_factory=dict)  # those of a worked example
    hypotheses: dict[str, StatedHypothesis] = field(default_factory=dict)
    quotable: dict[str, StatedEquation] = field(default_factory=dict)  # by the signature of the left side

    def of(self, key: str) -> Traits:
        """What is known of a variable. A call has the traits of its function."""
        return self.traits.get(key.partition(" at ")[0]) or Traits()

    def editing(self, key: str) -> Traits:
        return self.traits.setdefault(key, Traits())

    def forms(self, use: Node) -> list[StatedEquation]:
        head = trees.head_of(use)
        return [form for form in self.definitions.get(head.name.key, ()) if form.covers(use)] if head else []

    def define(self, equation: StatedEquation, is_new: bool) -> None:
        """A new definition rebinds its name. Otherwise this is one more form of the same thing."""
        key = (trees.head_of(equation.left) or equation.left).name.key
        if is_value(equation.right) and not equation.parameters:
            self.values[key] = equation._replace(lasting=min(equation.lasting, Lasting.SECTION))
            return
        self.values.pop(key, None)
        forms = self.definitions.get(key, [])
        if is_new and equation.is_general and self.forms(equation.left):
            self.rebind(key)
            forms = []
        self.definitions[key] = [*forms[:1], *forms[1:][-_MOST_FORMS:], equation]

    def rebind(self, key: str) -> None:
        """Forget a name's definition, and the equations that were about what it used to be."""
        self.definitions.pop(key, None)
        self.values.pop(key, None)
        stem = trees.stem(key)
        self.hypotheses = {t: h for t, h in self.hypotheses.items() if h.is_plain or stem not in h.subjects}
        self.quotable = {
            left: known for left, known in self.quotable.items() if key not in trees.keys(known.left)
        }

    def assume(self, clause: Node, lasting: Lasting = Lasting.DOCUMENT) -> None:
        subject = _subject(clause)
        is_moment = clause.kind is Tag.CHAIN and trees.word_of(subject) in trees.MOMENTS
        is_sign = clause.kind is Tag.CHAIN and _is_simple(clause.args[0])
        about = subject if is_moment or is_sign or clause.kind is Tag.LAW else clause
        is_value = clause.kind is Tag.LAW or (is_moment or is_sign) and clause.args[0].text == "="
        topic = f"{clause.kind.name} {trees.signature(subject if is_value else clause)}"
        self.hypotheses.pop(topic, None)
        subjects = frozenset(map(trees.stem, trees.keys(about)))
        is_plain = is_moment or is_sign or clause.kind is not Tag.CHAIN
        self.hypotheses[topic] = StatedHypothesis(clause, subjects, topic, lasting, is_plain)
        if len(self.hypotheses) > _MOST_HYPOTHESES:
            del self.hypotheses[next(iter(self.hypotheses))]

    def end(self, passage: Lasting) -> None:
        """Forget what was said only for a paragraph or a section."""
        self.values = {key: value for key, value in self.values.items() if value.lasting > passage}
        self.hypotheses = {topic: h for topic, h in self.hypotheses.items() if h.lasting > passage}
        if passage is Lasting.SECTION:
            self.quotable.clear()
        for key, forms in list(self.definitions.items()):
            if forms[-1].lasting <= passage:
                self.definitions[key] = [form for form in forms if form.lasting > passage]
                if not self.definitions[key]:
                    del self.definitions[key]

    def is_random(self, key: str, seen: Iterable[str] = ()) -> bool | None:
        """Whether a name is known to be random, or known not to be, by what was said or by its definition."""
        stem = trees.stem(key)
        for relative in (key, stem, stem + trees.BOLD_NAMESAKE, stem + trees.MEMBER):
            if (said := self.of(relative).is_random) is not None:
                return said
        seen = {*seen, key}
        forms = self.definitions.get(key.partition(" at ")[0]) or self.definitions.get(stem)
        if not forms or trees.has_moment(forms[0].right) or len(seen) > 4:
            return None
        return (
            any(self.is_random(part, seen) for part in trees.keys(forms[0].right) if part not in seen) or None
        )


def is_value(node: Node) -> bool:
    """Whether a side is a number, or a matrix of numbers."""
    return not any(part.kind is Tag.NAME or part.name.bold or part.kind is Tag.SUB for part in walk(node))


def _subject(clause: Node) -> Node:
    return clause.args[0].args[0] if clause.args[0].args else clause.args[0]


def _is_simple(relation: Node) -> bool:
    """Whether a relation sets one name, or its square, against a number: λ > 0, σ² = 2."""
    left, right = relation.args
    name = left.args[0] if left.kind is Tag.SUPER and left.args[1].text == "2" else left
    return trees.head_of(name) is not None and is_value(right)

"""Which of the things said so far to use for a link: none at first, and then ever more."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from symrisk.documents.context import trees
from symrisk.documents.context.conventions import conventional
from symrisk.documents.context.notation import Habits
from symrisk.documents.context.symbol_table import Notes, StatedEquation, is_value
from symrisk.reading import Node, Tag, walk

_MOST_DEFINITIONS, _MOST_HYPOTHESES, _MOST_EQUATIONS, _ROUNDS = 25, 12, 4, 3
_NOISES = (r"\varepsilon", r"\epsilon", "e", "u")


@dataclass(frozen=True)
class Selection:
    definitions: Mapping[str, StatedEquation] = field(default_factory=dict)
    hypotheses: tuple[Node, ...] = ()
    quotes: Mapping[str, StatedEquation] = field(
        default_factory=dict
    )  # earlier equations, used from left to right
    conventions: tuple[StatedEquation, ...] = ()  # definitions that the text does not state
    has_values: bool = False
    premises: tuple[Node, ...] = ()  # the rows before, which are among the hypotheses

    @property
    def identity(self) -> tuple[object, ...]:
        return (
            sorted(map(id, self.definitions.values())).__repr__(),
            tuple(map(id, self.hypotheses)),
            *self.quotes,
        )


def quoted(node: Node, quotes: Mapping[str, StatedEquation]) -> Node:
    def change(part: Node) -> Node | None:
        is_candidate = part.args and part.kind not in (Tag.GROUP, Tag.RELATION, Tag.CHAIN)
        found = quotes.get(trees.signature(part)) if is_candidate else None
        return found and trees.bracketed(found.right)

    return trees.rewritten(node, change) if quotes else node


class Selector:
    def __init__(
        self, notes: Notes, habits: Habits, sides: Sequence[Node], premises: Sequence[Node], is_goal: bool
    ) -> None:
        self.notes, self.habits, self.sides, self.premises = notes, habits, sides, tuple(premises)
        meanings = [forms[-1].right for side in sides for use in _uses(side) if (forms := notes.forms(use))]
        self.uses_values = bool(notes.values) and any(map(_is_numeric, [*sides, *meanings]))
        self.is_goal = is_goal  # a theorem may not rest on what was merely stated
        self.varied = _varied(sides)
        self._conventions: dict[str, StatedEquation] = {}

    def selections(self) -> Iterator[Selection]:
        seen = set()
        for selection in self._all():
            if selection.identity not in seen:
                seen.add(selection.identity)
                yield selection

    def _all(self) -> Iterator[Selection]:
        yield from self._growing(self.sides, -1)
        written = {trees.signature(node) for node in walk(*self.sides) if node.args}
        known = ((left, self.notes.quotable[left]) for left in sorted(written & self.notes.quotable.keys()))
        quotes = {left: form for left, form in known if form.is_sound or not self.is_goal}
        if quotes:
            sides = [quoted(side, quotes) for side in self.sides]
            yield from (replace(selection, quotes=quotes) for selection in self._growing(sides, -1))
        yield from self._growing(self.sides, 0)
        yield self.everything(-1)
        yield self.everything(0)

    def _growing(self, sides: Sequence[Node], form: int) -> Iterator[Selection]:
        """Unfold the names that only one side has, since those are what a step substitutes."""
        chosen: dict[str, StatedEquation] = {}
        under = [node.args[0] for node in walk(*sides) if node.kind in (Tag.DERIVATIVE, Tag.OPTIMUM)]
        self._unfold_all(under, chosen, form)
        for _ in range(_ROUNDS + 1):
            yield self._selection(sides, dict(chosen), False)
            halves = (sides, self.premises) if self.premises else (sides[:1], sides[1:])
            left, right = (self._reached(half, chosen) for half in halves)
            lonely = [use for key, use in (left | right).items() if (key in left) != (key in right)]
            if not [use for use in lonely if self._choose(use, chosen, form, sides)]:
                return

    def everything(self, form: int) -> Selection:
        chosen: dict[str, StatedEquation] = {}
        self._unfold_all([*self.sides, *self.premises], chosen, form)
        return self._selection(self.sides, chosen, True)

    def _unfold_all(self, roots: Sequence[Node], chosen: dict[str, StatedEquation], form: int) -> None:
        while [
            use for use in self._reached(roots, chosen).values() if self._choose(use, chosen, form, roots)
        ]:
            pass

    def _reached(
        self, roots: Sequence[Node], chosen: Mapping[str, StatedEquation], every: bool = False
    ) -> dict[str, Node]:
        """A use of each name that is left when the chosen definitions are written out."""
        found: dict[str, Node] = {}
        pending, opened = list(roots), set()
        while pending:
            for use in _uses(pending.pop()):
                key = (trees.head_of(use) or use).name.key
                if key not in chosen or every:
                    found.setdefault(key, use)
                if key in chosen and key not in opened:
                    opened.add(key)
                    pending.append(chosen[key].right)
        return found

    def _choose(self, use: Node, chosen: dict[str, StatedEquation], form: int, roots: Sequence[Node]) -> bool:
        key = (trees.head_of(use) or use).name.key
        if len(chosen) >= _MOST_DEFINITIONS or key in self.varied:
            return False
        for found in self._candidates(key, use, form):
            own = (trees.head_of(found.left) or use).name.key
            below = self._reached([found.right], chosen, every=True)
            is_circular = trees.stem(own) in map(trees.stem, below)
            is_usable = (found.is_sound or not self.is_goal) and not (self.varied and _is_model(found))
            if own not in chosen and is_usable and not is_circular:
                chosen[own] = found
                return True
        return False

    def _candidates(self, key: str, use: Node, form: int) -> list[StatedEquation]:
        notes, stem = self.notes, trees.stem(key)
        if self.uses_values and key in notes.values:
            return [notes.values[key]]
        forms = notes.forms(use)
        if not forms and key.endswith(trees.MEMBER):
            forms = notes.definitions.get(stem + trees.BOLD_NAMESAKE) or notes.definitions.get(stem, [])
        if not forms and trees.is_variable(use):  # the L of ∂L/∂w
            forms = next((found for n in "123" if (found := notes.definitions.get(f"{key}({n})"))), [])
        if not forms and trees.is_variable(use):
            if key not in self._conventions and (meaning := conventional(use, self.habits, self.sides)):
                self._conventions[key] = StatedEquation(use, meaning)
            forms = [self._conventions[key]] if key in self._conventions else []
        return forms[::-1] if form else forms

    def _selection(
        self, sides: Sequence[Node], chosen: dict[str, StatedEquation], with_equations: bool
    ) -> Selection:
        reached = self._reached([*sides, *self.premises], chosen, every=True)
        stems = set(map(trees.stem, reached))
        is_by_chance = trees.has_moment(*sides, *(form.right for form in chosen.values()))
        plain, equations = [], []
        for _ in range(2):  # a law brings in its parameters, and what is known of those matters too
            relevant = [
                h
                for h in self.notes.hypotheses.values()
                if h.subjects and _bears_on(h.clause, h.subjects, stems)
            ]
            relevant = [h for h in relevant if is_by_chance or not _is_about_chance(h.clause)]
            plain = [h.clause for h in relevant if h.is_plain][-_MOST_HYPOTHESES:]
            equations = [h.clause for h in relevant if not h.is_plain][-_MOST_EQUATIONS:]
            stems |= set(map(trees.stem, trees.keys(*plain)))
        if self.uses_values:
            chosen |= {key: value for key, value in self.notes.values.items() if key in stems - set(reached)}
        hypotheses = (*self.premises, *plain, *(equations if with_equations else ()))
        hypotheses = tuple({trees.signature(clause): clause for clause in hypotheses}.values())
        conventions = tuple(form for form in chosen.values() if form in self._conventions.values())
        has_values = any(self.notes.values.get(key) is form for key, form in chosen.items())
        return Selection(chosen, hypotheses, {}, conventions, has_values, self.premises)


def _varied(sides: Sequence[Node]) -> set[str]:
    binders = (node for node in walk(*sides) if node.kind in (Tag.DERIVATIVE, Tag.OPTIMUM, Tag.LIMIT))
    return {key for binder in binders for key in trees.keys(*binder.args[1:2])}


def _is_model(form: StatedEquation) -> bool:
    """Whether it says how data arise, as y = Xβ + ε does. The data stay put when β is varied."""
    noises = (trees.head_of(term) for term in _terms(form.right)[1:])
    return any(noise and trees.stem(noise.name.key) in _NOISES for noise in noises)


def _uses(root: Node) -> Iterator[Node]:
    """Names, members and calls."""
    pending = [root]
    while pending:
        node = pending.pop()
        if trees.head_of(node):
            yield node
        pending += node.args[1:] if trees.head_of(node) else node.args


def _terms(side: Node) -> Sequence[Node]:
    return side.args if side.kind is Tag.ADD else [side]


def _is_numeric(side: Node) -> bool:
    explicit = (n.kind is Tag.MATRIX or n.kind is Tag.GROUP and len(n.args) > 1 for n in _outside_calls(side))
    return is_value(side) or any(explicit)


def _outside_calls(node: Node) -> Iterator[Node]:
    yield node
    parts = node.args[1].args if node.text in (trees.CALL, trees.OPERATOR) else node.args
    for part in parts:
        yield from _outside_calls(part)


def _bears_on(clause: Node, subjects: frozenset[str], stems: set[str]) -> bool:
    return len(subjects & stems) > 1 if clause.kind is Tag.INDEPENDENT else subjects <= stems


def _is_about_chance(clause: Node) -> bool:
    return (
        trees.has_moment(clause)
        or clause.kind is Tag.INDEPENDENT
        or clause.text in ("independent", "uncorrelated")
    )

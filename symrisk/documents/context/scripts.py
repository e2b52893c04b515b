"""Names and their scripts: which are labels, which are indices, and which are powers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence

from symrisk.documents.context import trees
from symrisk.documents.context.notation import Habits, core, is_transpose_mark
from symrisk.documents.context.symbol_table import VECTOR, Notes
from symrisk.documents.context.trees import bracketed, made
from symrisk.reading import Name, Node, Tag, mentions, name_of

_SCRIPTS = (Tag.SUB, Tag.SUPER, Tag.PRIME)
_FREE_INDICES = frozenset("ij")


class Namer(ABC):
    def __init__(self, habits: Habits, notes: Notes) -> None:
        self.habits, self.notes = habits, notes
        self.bound: frozenset[str] = frozenset()  # the indices of the enclosing sums

    @abstractmethod
    def settled(self, node: Node) -> Node:
        """The settled form of any tree."""

    def _named(self, node: Node, arity: int | None = None) -> Node:
        """A name with its scripts: labels join the name, indices pick a member, and the rest are powers."""
        base, scripts = core(node), scripts_of(node)
        is_exponential = base.is_name("e") and scripts[:1] and _is_exponent_of_e(scripts[0])
        if base.is_name("I", r"\pi", *self.bound) and arity is None or is_exponential:
            return self._raised(base, scripts)
        name, powers = base.name, []
        indices: list[Node] = []
        for script in (part for whole in scripts for part in _separated(whole)):
            label = self._label(script, name)
            if label is None and script.kind is Tag.SUPER and name.key in self.habits.squares:
                name = name.labelled("^", Name("2", "2"))
            elif label is None:
                powers.append(script)
            else:
                found = [part for part in label if self._is_index(part, base.name.key)]
                indices = found + indices if script.kind is Tag.SUPER else indices + found
                name = _labelled(name, script, [part for part in label if part not in found], bool(found))
        if len(indices) > 1 and any(power.args[-1].kind is not Tag.NUMBER for power in powers):
            raise node.refused("the power may be of the entry or of the whole matrix")
        return self._raised(self._variable(node, name, indices, arity), powers)

    def _variable(self, node: Node, name: Name, indices: list[Node], arity: int | None) -> Node:
        base, key = core(node), name.key
        tag = trees.BOLD if name.bold or r"\vec" in key else trees.PLAIN
        if arity is None and not indices and (entry := self._entry(node)):
            return entry
        if indices or arity is not None:
            key += ("" if arity is None else f"({arity})") + trees.MEMBER * len(indices)
        elif name.bold and base.name.key in self.habits.namesakes:
            key += trees.BOLD_NAMESAKE
        variable = trees.letter(node, name.latex, key, tag)
        return trees.subscripted(variable, *indices) if indices else variable

    def _entry(self, node: Node) -> Node | None:
        """y_1, where y is known to be a vector and is not counted from 0."""
        subs = [script for script in scripts_of(node) if script.kind is Tag.SUB]
        base = core(node)
        if len(subs) != 1 or subs[0].args[1].text not in tuple("123456789") or base.name.bold:
            return None
        key, is_label = base.name.key, (name_of(subs[0]) or base.name).key in self.notes.traits
        if self.notes.of(key).kind != VECTOR or key in self.habits.from_zero or is_label:
            return None
        return trees.subscripted(
            trees.letter(base, base.name.latex, base.name.key, trees.PLAIN), subs[0].args[1]
        )

    def _label(self, script: Node, name: Name) -> Sequence[Node] | None:
        """The parts of a script that is no power and no transpose."""
        if script.kind is Tag.PRIME:
            return None if self.habits.prime_transposes else []
        inner = script.args[1]
        if script.kind is Tag.SUB:
            parts = inner.args if inner.kind in (Tag.LIST, Tag.ADJACENT) else (inner,)
            return [inner] if _is_word(inner) and not mentions(inner) <= self.bound | set("ijk") else parts
        if inner.kind is Tag.GROUP and inner.args[0].kind is not Tag.NEGATE:
            return inner.args
        return [inner] if _is_word(inner) and not inner.args[0].is_name(*self.bound) else None

    def _is_index(self, part: Node, owner: str) -> bool:
        if _is_word(part):
            return False
        if part.kind is Tag.NAME and part.name.key != "n" and (owner, part.name.key) in self.habits.indexed:
            return True
        return part.is_name(*_FREE_INDICES) or bool(mentions(part) & self.bound)

    def _raised(self, base: Node, scripts: Sequence[Node]) -> Node:
        for script in scripts:
            inner = script.args[-1]
            if script.kind is Tag.SUB:
                base = script._replace(args=(base, inner))
            elif script.kind is Tag.PRIME or is_transpose_mark(inner):
                if script.kind is Tag.PRIME and not self.habits.prime_transposes:
                    raise script.refused("this prime may be a derivative")
                base = trees.transposed(base)
            elif inner.kind is Tag.NEGATE and is_transpose_mark(inner.args[0]):
                minus_one = inner._replace(args=(trees.number(inner, 1),))
                base = trees.transposed(bracketed(made(Tag.SUPER, script, base, minus_one)))
            else:
                base = made(Tag.SUPER, script, base, trees.unbracketed(self.settled(inner)))
        return base


def scripts_of(node: Node) -> list[Node]:
    """The scripts on a base, innermost first."""
    return [*scripts_of(node.args[0]), node] if node.kind in _SCRIPTS else []


def _separated(script: Node) -> list[Node]:
    """x^{(i)T} has two scripts in one."""
    inner = script.args[-1]
    is_pair = script.kind is Tag.SUPER and inner.kind is Tag.ADJACENT and len(inner.args) == 2
    if is_pair and inner.args[0].kind is Tag.GROUP:
        return [script._replace(args=(script.args[0], part)) for part in inner.args]
    return [script]


def _labelled(name: Name, script: Node, parts: Sequence[Node], has_indices: bool) -> Name:
    if script.kind is Tag.PRIME:
        return Name(f"{{{name.latex}}}'", name.key + "'", name.bold)
    if not parts:
        return name
    written = ",".join(part.written for part in parts)
    label = script.name if script.name.key and not has_indices else Name(written, "".join(written.split()))
    return name.labelled("_" if script.kind is Tag.SUB else "^", label)


def _is_word(node: Node) -> bool:
    """Whether letters side by side, as in x_{ridge} or x^{ls}, spell a label."""
    letters = [part.name.key for part in node.args] if node.kind is Tag.ADJACENT else [""]
    is_spelled = all(len(key) == 1 for key in letters)
    return (
        is_spelled
        and not set(letters) <= set("ijklmnt")
        and (len(letters) > 2 or not set(letters) & set("ij"))
    )


def _is_exponent_of_e(script: Node) -> bool:
    inner = script.args[-1]
    is_whole = inner.kind is Tag.NUMBER and "." not in inner.text
    is_other = is_whole or is_transpose_mark(inner) or inner.text == "()" and name_of(inner.args[0])
    return script.kind is Tag.SUPER and not is_other

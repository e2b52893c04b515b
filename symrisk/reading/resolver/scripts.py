"""Scripts in a document: which are labels, which are indices, and which are powers and transposes."""

from __future__ import annotations

import re
from abc import ABC
from collections.abc import Sequence
from typing import NamedTuple

from symrisk.reading.readings import Readings
from symrisk.reading.resolver import tree
from symrisk.reading.resolver.notation import Notation, is_transpose_mark, looks_like_array, symbol_of
from symrisk.reading.resolver.operators import NORM_ORDERS
from symrisk.reading.resolver.structure import Resolver
from symrisk.reading.resolver.symbols import Form, Label, Level, Symbol
from symrisk.reading.resolver.tree import Declarations, Declared, Expr
from symrisk.reading.syntax import Node, Tag, core, items, mentions, scripts_of, shifted, walk

_USUAL_INDICES = frozenset("ijklt")
_INDEX_LETTERS = frozenset("ijklmnt")
_CONSTANTS = {"e": "e", r"\pi": "pi", "I": "identity"}
_WHOLE_LINE = (":", r"\cdot")


class ScriptedName(NamedTuple):
    symbol: Symbol
    indices: tuple[Expr, ...]
    powers: list[Node]  # the scripts that are no part of the name


class ScriptReader(Resolver, ABC):
    def __init__(self, notation: Notation, declared: Declarations, readings: Readings) -> None:
        super().__init__(readings)
        self.notation, self.declared = notation, declared

    def form(self, symbol: Symbol) -> Form | None:
        return self.declared.get(symbol, Declared()).form

    def scripted(self, node: Node, base: Expr | None = None) -> Expr:
        under, scripts = core(node), scripts_of(node)
        if base is None and under.kind is Tag.NAME:
            if (constant := self._constant(under, scripts)) is None:
                symbol, indices, powers = self.named(node)
                at = under if len(powers) == len(scripts) else node if not powers else _lowest(node, powers)
                return self.raised(tree.Variable(indices, symbol, at=at), powers)
            base = constant
        if under.text == "1" and base is None and (event := _event_below(scripts)):
            return self.raised(tree.Operation((self.expr(event),), "indicator", at=scripts[0]), scripts[1:])
        if under.kind is Tag.BARS or under.kind is Tag.NUMBER or under.is_name("I"):
            scripts.sort(key=lambda script: script.kind is not Tag.SUB)
        has_limits = under.text == "[]" and [s.kind for s in scripts[:2]] in (
            [Tag.SUB, Tag.SUPER],
            [Tag.SUPER, Tag.SUB],
        )
        if has_limits and not any(is_transpose_mark(script.args[1]) for script in scripts[:2]):
            raise node.refused("these may be the limits of an antiderivative")
        return self.raised(base or self.expr(under), scripts)

    def _constant(self, letter: Node, scripts: Sequence[Node]) -> Expr | None:
        key = letter.name.key
        if key not in _CONSTANTS or key in self.bound or (letter.name.bold and key != "I"):
            return None
        if key == "e":
            is_constant = bool(scripts) and self._is_exponent_of_e(scripts[0])
        elif key == "I":
            sizes = [script.args[1] for script in scripts if script.kind is Tag.SUB]
            is_constant = not mentions(*sizes) & (self.bound | {"i", "j"}) and not any(map(_is_word, sizes))
            is_constant &= self.form(symbol_of(letter)) is not Form.SCALAR
        else:
            is_label = any(script.kind is not Tag.SUPER or script.args[1].text == "()" for script in scripts)
            is_constant = not is_label and symbol_of(letter) not in self.declared
        return tree.Constant((), _CONSTANTS[key], at=letter) if is_constant else None

    def _is_exponent_of_e(self, script: Node) -> bool:
        inner = script.args[-1]
        if script.kind is not Tag.SUPER or is_transpose_mark(inner):
            return False
        if inner.kind is Tag.NUMBER:
            return inner.text != "2" and Symbol("e") not in self.declared  # e² may be a squared error
        return not (inner.text == "()" and inner.args[0].kind in (Tag.NAME, Tag.NUMBER))

    def named(self, node: Node) -> ScriptedName:
        """Labels join the name, indices pick a member, and the rest are powers."""
        letter = core(node)
        key, symbol = letter.name.key, symbol_of(letter)
        indices: dict[Level, list[Node]] = {Level.SUPER: [], Level.SUB: []}
        labels, powers = list(symbol.labels), []
        for script in (part for whole in scripts_of(node) for part in _separated(whole)):
            level = Level.SUB if script.kind is Tag.SUB else Level.SUPER
            if script.kind is Tag.PRIME and not self._prime_transposes(letter):
                symbol = symbol._replace(primes=symbol.primes + 1)
            elif script.kind is Tag.PRIME or (parts := self._parts(script, letter)) is None:
                powers.append(script)
            else:
                found = [part for part in parts if self._is_index(part, key, parts)]
                indices[level] += found
                labels += [Label(level, _label(script, part, parts)) for part in parts if part not in found]
        levels = tuple(level for level, found in indices.items() for _ in found)
        if len(indices[Level.SUB]) > 1 and any(power.args[-1].kind is Tag.NEGATE for power in powers):
            raise node.refused("the power may be of the entry or of the whole matrix")
        labels.sort(key=lambda label: label.level is Level.SUPER)
        bold = symbol.bold or (key in self.notation.bold and not levels)
        symbol = symbol._replace(labels=tuple(labels), indices=levels, bold=bold)
        return ScriptedName(
            symbol, tuple(self._index(n) for found in indices.values() for n in found), powers
        )

    def _prime_transposes(self, letter: Node) -> bool:
        is_array = looks_like_array(letter) or any(key == letter.name.key for key, _ in self.notation.arrays)
        is_declared = self.form(symbol_of(letter)) in (Form.VECTOR, Form.MATRIX)
        return self.notation.prime_transposes and (is_array or is_declared)

    def _parts(self, script: Node, letter: Node) -> Sequence[Node] | None:
        """The labels and indices in a script, unless it is a power or a transpose."""
        inner, key = script.args[1], letter.name.key
        if script.kind is Tag.SUB:
            if _is_word(inner) and not mentions(inner) <= self.bound:
                return [inner]
            is_multiple = inner.kind is Tag.ADJACENT and inner.args[0].text == "2" and len(inner.args) == 2
            return inner.args if inner.kind in (Tag.LIST, Tag.ADJACENT) and not is_multiple else [inner]
        if inner.kind is Tag.GROUP:
            is_label = all(
                item.kind in (Tag.NAME, Tag.NUMBER, Tag.ADJACENT) or shifted(item) for item in inner.args
            )
            return inner.args if is_label else None
        if is_transpose_mark(inner) or self._is_loose_transpose(inner, letter):
            return None
        is_count = inner.kind is Tag.NUMBER and inner.text in ("0", "1")
        is_vector = letter.name.bold and not symbol_of(letter).is_capital
        is_layer = (step := shifted(inner)) is not None and step[0].is_name("l", r"\ell", "L") and key != "e"
        if (key in self.notation.timed or is_vector or is_layer) and (is_count or shifted(inner)):
            return [inner]
        is_square = inner.text == "2" and key in self.notation.squares
        is_sign = inner.is_mark("+") and not looks_like_array(letter)
        is_word = _is_word(inner) and not mentions(inner) & self.bound
        return (
            [inner]
            if is_square or is_sign or (is_word and not mentions(inner) <= self.notation.values)
            else None
        )

    def _is_loose_transpose(self, script: Node, base: Node) -> bool:
        """X^t, where t is nothing else."""
        is_free = script.is_name("t") and "t" not in self.notation.values | self.bound
        return is_free and looks_like_array(base) and core(base).name.key not in self.notation.timed

    def _is_index(self, part: Node, owner: str, parts: Sequence[Node]) -> bool:
        if part.is_mark(*_WHOLE_LINE):
            return False
        if part.kind is Tag.NUMBER:
            beside_index = any(p.is_name("i", "j", *self.bound) for p in parts) and len(parts) == 2
            return part.text != "0" and beside_index and owner not in self.notation.functions
        keys = mentions(part)
        if _is_word(part):
            return False
        if part.is_name(*_USUAL_INDICES) or keys & self.bound or part.kind is Tag.ADD:
            return True
        return any((owner, key) in self.notation.indexed for key in keys) or bool(keys & {"i", "j"})

    def _index(self, node: Node) -> Expr:
        return tree.UNSTATED if node.is_mark(*_WHOLE_LINE) else self.expr(node)

    def raised(self, base: Expr, scripts: Sequence[Node]) -> Expr:
        for script in scripts:
            if script.kind is Tag.SUB:
                base = self._lowered(base, script)
            elif script.kind is Tag.SUPER:
                base = self._power(base, script)
            elif self.notation.prime_transposes:
                base = tree.Transpose((base,), at=script)
            else:
                raise script.refused("this prime may be a derivative")
        return base

    def _power(self, base: Expr, script: Node) -> Expr:
        lower, inner = script.args
        if inner.is_name("T") and not self._may_transpose(base, lower):
            return tree.Power((base, self.expr(inner)), at=script)
        if is_transpose_mark(inner) or self._is_loose_transpose(inner, lower):
            return tree.Transpose(
                (tree.Constant((), "ones", at=lower) if base == tree.ONE else base,), at=script
            )
        if inner.kind is Tag.NEGATE and is_transpose_mark(inner.args[0]):
            return tree.Transpose((tree.Power((base, tree.number(-1, inner)), at=script),), at=script)
        if inner.is_mark("+") and looks_like_array(lower):
            return tree.Operation((base,), "pseudoinverse", at=script)
        is_conjugate = inner.is_name("H") and looks_like_array(lower)
        if inner.kind in (Tag.MARK, Tag.OPAQUE) or is_conjugate or self.may_be_operator(inner):
            raise script.refused("this superscript is not read")
        if isinstance(base, tree.Constant) and base.name == "e":
            return tree.Operation((self.expr(inner),), "exp", at=script)
        return tree.Power((base, self.expr(inner)), at=script)

    def _may_transpose(self, base: Expr, lower: Node) -> bool:
        """Whether a plain T is a transpose, and not a number of steps."""
        if "T" not in self.notation.values | self.bound or looks_like_array(lower):
            return True
        scalars = [
            symbol.is_usual_scalar or self.form(symbol) is Form.SCALAR for symbol in tree.symbols(base)
        ]
        has_call = any(isinstance(part, tree.Call) for part in tree.walk(base))
        return not (self.notation.writes_top or (all(scalars) and not has_call and base != tree.ONE))

    def may_be_operator(self, node: Node) -> bool:
        """Whether a word or an undefined macro has not been seen to stand for a value."""
        letter = core(node)
        is_unknown = letter.kind is Tag.NAME and not symbol_of(letter).is_letter
        is_unknown = is_unknown and r"\bar" not in symbol_of(letter).accents
        return (
            is_unknown
            and letter.name.key not in self.notation.values
            and symbol_of(letter) not in self.declared
        )

    def _lowered(self, base: Expr, script: Node) -> Expr:
        inner = script.args[1]
        if isinstance(base, tree.Norm) and script.name.key in NORM_ORDERS:
            return tree.Norm(base.args, NORM_ORDERS[script.name.key], at=script)
        name = (
            base.name if isinstance(base, tree.Constant) else {tree.ZERO: "zeros", tree.ONE: "ones"}.get(base)
        )
        if name in ("identity", "zeros", "ones"):
            sizes = inner.args if inner.kind in (Tag.TIMES, Tag.LIST) else [inner]
            if len(sizes) > 2 or any(part.kind in (Tag.GROUP, Tag.OPAQUE, Tag.MARK) for part in walk(inner)):
                raise script.refused("this subscript is no size")
            return tree.Constant(self.all(sizes), name, at=script)
        parts = inner.args if inner.kind in (Tag.LIST, Tag.ADJACENT) else [inner]
        if inner.kind is Tag.NUMBER and len(inner.text) == 2:
            parts = [inner._replace(text=digit) for digit in inner.text]
        are_indices = all(
            part.is_name(*_INDEX_LETTERS, *self.bound) or part.is_mark(*_WHOLE_LINE) or part.text.isdigit()
            for part in parts
        )
        is_array = core(script).kind is not Tag.BARS and core(script).text != r"\langle\rangle"
        if not (are_indices and is_array) or len(parts) > 2 or any(part.text == "0" for part in parts):
            raise script.refused("this subscript is no index")
        return tree.Entry((base, *map(self._index, parts)), at=script)


def _event_below(scripts: Sequence[Node]) -> Node | None:
    """The x > 0 of 1_{{x > 0}}."""
    inside = items(scripts[0].args[-1], Tag.GROUP) if scripts and scripts[0].kind is Tag.SUB else ()
    return inside[0] if len(inside) == 1 and inside[0].kind is Tag.CHAIN else None


def _lowest(node: Node, powers: Sequence[Node]) -> Node:
    """The part of a scripted name that is left under its powers."""
    while node in powers:
        node = node.args[0]
    return node


def _separated(script: Node) -> list[Node]:
    """x^{(i)T} has two scripts in one."""
    parts = items(script.args[-1], Tag.ADJACENT)
    is_pair = script.kind is Tag.SUPER and len(parts) == 2 and parts[0].kind is Tag.GROUP
    if is_pair and (is_transpose_mark(parts[1]) or parts[1].kind is Tag.NUMBER):
        return [script._replace(args=(script.args[0], part)) for part in parts]
    return [script]


def _label(script: Node, part: Node, parts: Sequence[Node]) -> str:
    is_whole = len(parts) == 1 and script.name.key
    latex = script.name.latex if is_whole else part.name.latex if part.kind is Tag.NAME else part.written
    return re.sub(r"\\mathrm\{(\w+)\}", r"\1", latex)


def _is_word(node: Node) -> bool:
    """Whether letters side by side, as in x_{ols} or x^{ls}, spell a label."""
    letters = [part.name.key for part in node.args] if node.kind is Tag.ADJACENT else [""]
    is_spelled = all(len(key) == 1 and key.isalpha() for key in letters)
    return (
        is_spelled
        and not set(letters) <= _INDEX_LETTERS
        and (len(letters) > 2 or not set(letters) & set("ij"))
    )

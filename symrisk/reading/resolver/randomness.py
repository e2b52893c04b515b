"""Which names are random: as many as can be, while each side still has one value."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symrisk.reading.resolver import tree
from symrisk.reading.resolver.symbols import Symbol
from symrisk.reading.resolver.tree import NOTHING_DECLARED, Declarations, Expr

_USUAL_CONSTANTS = (r"\lambda", r"\sigma", r"\eta", "n")


class Randomness(NamedTuple):
    """Both hold stems."""

    random: frozenset[Symbol] = frozenset()
    presumed_fixed: tuple[Symbol, ...] = ()  # stand in a moment, and nothing says that they are fixed


def is_moment(expr: Expr) -> bool:
    return isinstance(expr, tree.Moment) or (isinstance(expr, tree.Operation) and expr.word == "Corr")


def infer_randomness(trees: Sequence[Expr], declared: Declarations = NOTHING_DECLARED) -> Randomness:
    """A name that also stands outside every moment is fixed, unless declared otherwise. The goal is first."""
    places = _Places(trees)
    said = {symbol.stem: known.random for symbol, known in declared.items() if known.random is not None}
    counters = places.counters.union(
        tree.symbols(*(size for known in declared.values() for size in known.sizes))
    )
    possible = [stem for stem in places.inside if said.get(stem, stem not in counters)]
    surely = {stem for stem in possible if stem in said or stem in places.varying}
    surely |= {
        stem for stem in possible if stem in places.alone and (stem.is_capital or stem not in places.outside)
    }
    doubtful = [stem for stem in possible if stem not in surely]
    presumed = [
        s for s in doubtful if s in places.outside or s in places.functions or s.letter in _USUAL_CONSTANTS
    ]
    if len(presumed) == len(possible):  # then every moment would be idle
        presumed = []
    present = {symbol.stem for symbol in tree.symbols(*trees)}
    random = set(possible).difference(presumed) | {stem for stem in present if said.get(stem)}
    random |= places.defined_by(random, said)
    return Randomness(
        frozenset(random), tuple(stem for stem in presumed if stem not in places.functions | random)
    )


class CommonLaw(NamedTuple):
    """What all the moments of a problem share. Without it they are plain moments, under another law."""

    conditions: frozenset[Expr]  # also those that are not random anyway
    subscript: str
    held: frozenset[Symbol]  # the stems that are fixed under that law


def common_law(trees: Sequence[Expr], randomness: Randomness) -> CommonLaw:
    parts = list(tree.walk(*trees))
    moments = [part for part in parts if isinstance(part, tree.Moment)]
    if not moments:
        return CommonLaw(frozenset(), "", frozenset())
    bound = {s.letter for part in parts if isinstance(part, tree.Binder) for s in tree.symbols(part.variable)}
    conditions = {condition for moment in moments for condition in moment.conditions}
    steady = {c for c in conditions if bound.isdisjoint(symbol.letter for symbol in tree.free_symbols(c))}
    idle = {c for c in conditions if isinstance(c, tree.Variable) and c.symbol.stem not in randomness.random}
    has_plain = any(_is_about_chance(p) or (is_moment(p) and not isinstance(p, tree.Moment)) for p in parts)
    shared = set() if has_plain else steady.intersection(*(moment.conditions for moment in moments))
    is_one = all(
        m.subscript == moments[0].subscript and bound.isdisjoint(s.letter for s in m.over) for m in moments
    )
    held = _heads(*(condition for condition in shared if not condition.args))
    return CommonLaw(frozenset(shared | idle), moments[0].subscript if is_one else "", frozenset(held))


class _Places:
    """The stems that stand inside moments, outside them, and alone in them."""

    def __init__(self, trees: Sequence[Expr]) -> None:
        self.inside: dict[Symbol, None] = {}
        self.outside: set[Symbol] = set()
        self.alone: set[Symbol] = set()
        self.varying: set[Symbol] = set()  # has a law, or is conditioned on or averaged over
        self.counters: set[Symbol] = set()  # indices, and limits of sums
        self.functions: set[Symbol] = set()  # that are no estimates
        self.equations = [
            root for root in trees[1:] if isinstance(root, tree.Relation) and root.sign in ("=", ":=")
        ]
        plain: list[tree.Relation] = []
        for position, root in enumerate(trees):
            if not position or any(is_moment(part) or _is_about_chance(part) for part in tree.walk(root)):
                self._visit(root, False)
            elif isinstance(root, tree.Relation) and root in self.equations:
                plain.append(root)
        for equation in plain + plain[::-1]:  # a name stands wherever one that it defines does
            if _heads(equation.left) & self.inside.keys():
                self._visit(equation.right, True)

    def _visit(self, expr: Expr, is_inside: bool) -> None:
        if isinstance(expr, tree.Variable | tree.Call):
            self._note(expr, is_inside)
        elif isinstance(expr, tree.Sum | tree.Stacked):
            self.counters |= _stems(expr.variable, expr.first, expr.last)
        elif isinstance(expr, tree.Constant):
            self.counters |= _stems(*expr.args)
        elif isinstance(expr, tree.Derivative | tree.Limit | tree.Optimum):
            self.outside |= _heads(expr.variable)
        elif _inverts_gram_matrix(expr):  # the X of (XᵀX)⁻¹ is a fixed design
            self.outside |= _stems(expr)
        if isinstance(expr, tree.Moment):
            self.alone |= _heads(*expr.arguments)
            sides = (part.left if isinstance(part, tree.Relation) else part for part in expr.conditions)
            self.varying |= _heads(*sides)
        if _is_about_chance(expr):
            subjects = expr.args if isinstance(expr, tree.Independent) else expr.args[:1]
            self.varying |= _heads(*subjects)
            for arg in expr.args:
                self._visit(arg, arg in subjects)
            return
        for arg in expr.args:
            self._visit(arg, is_inside or is_moment(expr))

    def _note(self, name: tree.Variable | tree.Call, is_inside: bool) -> None:
        stem = name.symbol.stem
        if is_inside:
            self.inside.setdefault(stem)
        else:
            self.outside.add(stem)
        self.counters |= _stems(*name.args[: len(name.symbol.indices)])
        if name.symbol.arity and not (stem.accents or stem.labels or stem.is_macro or name.symbol.indices):
            self.functions.add(stem)

    def defined_by(self, random: set[Symbol], said: dict[Symbol, bool]) -> set[Symbol]:
        """The y of y = Xβ + ε."""
        found = set(random)
        for equation in self.equations + self.equations[::-1]:
            if _unaveraged(equation.right) & found:
                found |= {stem for stem in _heads(equation.left) if said.get(stem, True)}
        return found


def _inverts_gram_matrix(expr: Expr) -> bool:
    is_inverse = isinstance(expr, tree.Power) and isinstance(expr.exponent, tree.Negate)
    return is_inverse and any(isinstance(part, tree.Transpose) for part in tree.walk(expr))


def _is_about_chance(expr: Expr) -> bool:
    is_measure = isinstance(expr, tree.Property) and expr.word in ("mean", "variance")
    return is_measure or isinstance(expr, tree.Distributed | tree.Independent)


def _unaveraged(expr: Expr) -> set[Symbol]:
    parts = expr.conditions if isinstance(expr, tree.Moment) else () if is_moment(expr) else expr.args
    return _heads(expr).union(*map(_unaveraged, parts))


def _heads(*exprs: Expr) -> set[Symbol]:
    return {expr.symbol.stem for expr in exprs if isinstance(expr, tree.Variable)}


def _stems(*exprs: Expr) -> set[Symbol]:
    return {symbol.stem for symbol in tree.symbols(*exprs)}

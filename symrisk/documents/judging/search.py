"""Least context first: the two sides alone, and then definitions and earlier results, the nearest first."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, islice

from symrisk.documents.context import idioms, probability, trees
from symrisk.documents.context.facts import Fact, Standing
from symrisk.documents.context.formulas import Formulas
from symrisk.documents.context.rules import DENSITIES, Rule
from symrisk.documents.judging.differences import lonely
from symrisk.documents.judging.trials import Background, Trial, rewritten
from symrisk.reading.resolver import Symbol
from symrisk.reading.resolver.tree import (
    Call,
    Derivative,
    Expr,
    Independent,
    Moment,
    Relation,
    Variable,
    walk,
)

_ROUNDS, _MOST_STATES, _MOST_MOVES, _MOST_DEPTH = 4, 7, 6, 5
_MOST_SOLVED = 6  # trials with premises, each of which must be solved numerically
_MOST_HYPOTHESES, _MOST_PREMISES, _LARGEST = 10, 3, 700

Rules = tuple[Rule, ...]


class Search:
    """`may_use` says which facts count. `premises` are tried before any that the facts supply."""

    def __init__(
        self,
        statement: Expr,
        formulas: Formulas,
        may_use: Callable[[Fact], bool] = lambda _: True,
        premises: Sequence[Sequence[Fact]] = (),
    ) -> None:
        self.statement, self.formulas, self.premises = statement, formulas, premises
        context, notation = formulas.context, formulas.notation
        self.facts = [fact for fact in context.nearest_first() if may_use(fact)]
        plain = replace(notation, arrays=set(), has_matrices=False)
        self.backgrounds = [Background(context.declared(), notation)]
        self.backgrounds.append(Background(context.declared(only_in_force=True), plain))
        self.backgrounds.append(Background(context.declared_afresh(), plain))
        self.made: list[Trial] = []
        self._seen: set[tuple[Expr, tuple[Fact, ...]]] = set()
        self._rules = formulas.rules
        self._conventions: dict[Expr, Rule] = {}

    def trials(self) -> Iterator[Trial]:
        solved = count()
        for rules, premises in self._choices():
            goal = rewritten(self.statement, rules)
            key = (goal, (*premises, *(rule.fact for rule in rules if rule.fact.is_value)))
            if key not in self._seen and trees.size(goal) <= _LARGEST:
                self._seen.add(key)
                facts = dict.fromkeys((*premises, *self._hypotheses(goal, rules)))
                trial = Trial(self.statement, self.backgrounds, rules, tuple(facts))
                if not premises or len(trial.unexplained) < 2 and next(solved) < _MOST_SOLVED:
                    self.made.append(trial)
                    yield trial

    def unfolded(self, trial: Trial) -> list[Trial]:
        """The trial, and the same with every definition put in."""
        return [trial, replace(trial, rules=self._unfolded((), trees.names))]

    def _choices(self) -> Iterator[tuple[Rules, tuple[Fact, ...]]]:
        yield (), ()
        if not self.premises and any(map(self._is_unheard_of, self.statement.args)):
            return
        start = self._unfolded((), lambda goal: trees.names(*_under_derivatives(goal)))
        yield start, ()
        if careless := tuple(idioms.fonts(self.statement)):
            yield careless, ()
        rules = start
        for _ in range(_ROUNDS):
            rules = self._round(rules, lonely(rewritten(self.statement, rules)))
            yield rules, ()
        yield from ((found, ()) for found in self._quoted())
        everything = self._unfolded(start, trees.names)
        yield everything, ()
        if any(map(trees.is_number, self.statement.args)):
            values = (rule for fact in self.facts if fact.is_value for rule in self._rules(fact))
            in_play = trees.names(
                *(f.statement for f in self._hypotheses(rewritten(self.statement, everything), ()))
            )
            yield (*everything, *(rule for rule in values if rule.fact.names <= in_play)), ()
        yield self._unfolded(tuple(idioms.gradients(self.statement, self.facts)), trees.names), ()
        for base in ((), rules):
            for idiom in (probability.means, probability.joints, probability.marginals):
                base = (*base, *idiom(rewritten(self.statement, base)))
                yield base, ()
        yield from ((found, ()) for found in islice(self._best_first(), _MOST_STATES))
        for premises in self.premises or self._premises(self.statement):
            yield from ((found, tuple(premises)) for found in self._towards(premises))
        for premises in self._premises(rewritten(self.statement, rules)) if rules != start else ():
            yield rules, tuple(premises)

    def _is_unheard_of(self, side: Expr) -> bool:
        symbol = trees.symbol_of(side)
        if symbol is None or symbol.letter in DENSITIES or symbol.stem not in lonely(self.statement):
            return False
        is_spoken_of = any(symbol.stem in trees.stems(fact.statement) for fact in self.facts)
        return not is_spoken_of and not self._rules_at(side, self.statement) and symbol.letter not in "nNpd"

    @cached_property
    def _by_head(self) -> dict[object, list[Rule]]:
        found: dict[object, list[Rule]] = {}
        for rule in (rule for fact in self.facts for rule in self._rules(fact)):
            found.setdefault(_head(rule.pattern), []).append(rule)
        return found

    def _rules_at(self, part: Expr, goal: Expr) -> list[Rule]:
        found = [rule for rule in self._by_head.get(_head(part), ()) if rule.instance(part) is not None]
        found = [self._at_one_place(rule, part) if rule.is_recurrence else rule for rule in found]
        if isinstance(part, Variable) and not found:
            found = [
                self._conventions.setdefault(rule.pattern, rule)
                for rule in idioms.conventions(part, goal, self.formulas.samples, self._whole_definition)
            ]
        return found

    def _at_one_place(self, rule: Rule, part: Expr) -> Rule:
        """Used everywhere, a recurrence would move both sides back by a step."""
        return self._conventions.setdefault(part, Rule(part, rule.applied(part), rule.fact, is_exact=True))

    def _whole_definition(self, symbol: Symbol) -> Rule | None:
        return next(iter(self._by_head.get(symbol, ())), None)

    def _round(self, rules: Rules, wanted: frozenset[Symbol], also: Sequence[Expr] = ()) -> Rules:
        """Put in the nearest definition of each of some names, unless it leads back to one already put in."""
        goal = rewritten(self.statement, rules)
        roots = [goal, *(rewritten(root, rules) for root in also)]
        varied = trees.mentioned(*(part.variable for part in walk(*roots) if isinstance(part, Derivative)))
        has_numbers = any(map(trees.is_number, goal.args))
        for part in dict.fromkeys(walk(*roots)):
            if isinstance(part, Variable | Call) and part.symbol.stem in wanted and part.symbol not in varied:
                gone = {rule.pattern for rule in rules if part.symbol in trees.mentioned(rule.value)}
                usable = (
                    rule
                    for rule in self._rules_at(part, goal)
                    if (has_numbers or not rule.fact.is_value) and gone.isdisjoint(walk(rule.value))
                    if not rule.is_backward
                    or rule.fact.standing is not Standing.DERIVED
                    and not isinstance(rule.value, Variable | Moment)
                    if all(other.fact is not rule.fact or other is rule or other.is_exact for other in rules)
                )
                rule = next(usable, None)
                if rule and not rule.is_exact and rules.count(rule) < 3 and rules[-1:] != (rule,):
                    rules = (*rules, rule)
                    roots = [rule.applied(root) for root in roots]
                    if trees.size(roots[0]) > _LARGEST:
                        return rules[:-1]
        return rules

    def _unfolded(self, rules: Rules, wanted: Callable[[Expr], frozenset[Symbol]]) -> Rules:
        for _ in range(_ROUNDS):
            before, rules = rules, self._round(rules, wanted(rewritten(self.statement, rules)))
            if rules == before:
                break
        return rules

    def _quoted(self) -> Iterator[Rules]:
        """Put in the nearest result for every part that only one side has, as in "plugging in (3) and
        (4)".
        """
        rules: Rules = ()
        for _ in range(_ROUNDS - 1):
            goal = rewritten(self.statement, rules)
            shared = set(walk(goal.args[0])) & set(walk(*goal.args[1:]))
            used = {rule.fact for rule in rules}
            for part in walk(*goal.args):
                if part not in shared and part.args and not isinstance(part, Variable) and part in walk(goal):
                    found = (
                        r for r in self._rules_at(part, goal) if r.fact not in used and not r.is_backward
                    )
                    if rule := next(found, None):
                        rules, goal = (*rules, rule), rule.applied(goal)
                        used.add(rule.fact)
            yield rules
        yield self._round(rules, lonely(rewritten(self.statement, rules)))

    def _best_first(self) -> Iterator[Rules]:
        """Single replacements, first those that leave the sides most alike."""
        order = count()
        pending: list[tuple[tuple[float, ...], int, Rules, Expr]] = [((0,), 0, (), self.statement)]
        met = {self.statement}
        while pending:
            _, _, rules, goal = heappop(pending)
            if (goal, ()) not in self._seen:
                yield rules
            for rule in islice(self._moves(goal, rules), _MOST_MOVES if len(rules) < _MOST_DEPTH else 0):
                new = rule.applied(goal)
                if new not in met and len(met) < 12 * _MOST_STATES and trees.size(new) <= _LARGEST:
                    met.add(new)
                    heappush(
                        pending, ((_distance(new) + 0.3 * len(rules),), next(order), (*rules, rule), new)
                    )

    def _moves(self, goal: Expr, rules: Rules) -> Iterator[Rule]:
        shared = set(walk(goal.args[0])) & set(walk(*goal.args[1:]))
        parts = sorted(dict.fromkeys(walk(*goal.args)), key=lambda part: part in shared)
        used = {rule.fact for rule in rules}
        found = (rule for part in parts for rule in self._rules_at(part, goal)[:4] if rule.fact not in used)
        return iter(dict.fromkeys(found))

    def _hypotheses(self, goal: Expr, rules: Rules) -> list[Fact]:
        """The nearest law, moment, bound or property of each kind, for the names in play."""
        names, is_by_chance = trees.names(goal), trees.is_about_chance(goal)
        found: dict[object, Fact] = {}
        for _ in range(2):  # a law brings in its parameters
            for fact in self.facts:
                statement = fact.statement
                if fact.subjects and _bears_on(fact, names) and (is_by_chance or not fact.is_about_chance):
                    is_simple = (
                        not isinstance(statement, Relation) or statement.sign == "=" or len(fact.names) == 1
                    )
                    if is_simple or not trees.is_equation(goal):
                        found.setdefault(_topic(statement), fact)
            names = names.union(*(fact.names for fact in found.values()))
        is_kept = (
            f
            for f in found.values()
            if not f.is_about_chance or rewritten(f.statement.args[0], rules) == f.statement.args[0]
        )
        return list(islice(is_kept, _MOST_HYPOTHESES))

    def _premises(self, goal: Expr) -> list[list[Fact]]:
        """The nearest equations that are about the same names: each alone, and then together."""
        names = trees.names(goal)

        def is_related(fact: Fact) -> bool:
            common = len(fact.names & names)
            is_part = fact.names <= names or 3 * common >= 2 * len(fact.names) and common > 1
            return bool(common) and (is_part or names <= fact.names and len(names) > 1)

        is_by_chance = trees.is_about_chance(goal)
        equations = (
            fact for fact in self.facts if fact.is_constraint and is_by_chance >= fact.is_about_chance
        )
        related = list(islice(filter(is_related, equations), _MOST_PREMISES))
        return [[fact] for fact in related] + [related] * (len(related) > 1)

    def _towards(self, premises: Sequence[Fact]) -> Iterator[Rules]:
        """Unfold the names that only the statement has, or only the premises."""
        rules: Rules = ()
        statements = [premise.statement for premise in premises]
        for _ in range(3):
            yield rules
            theirs = trees.names(*(rewritten(statement, rules) for statement in statements))
            rules = self._round(rules, trees.names(rewritten(self.statement, rules)) ^ theirs, statements)
        if not self.premises:
            yield self._round(rules, trees.names(self.statement), statements)


def _head(expr: Expr) -> object:
    return trees.symbol_of(expr) or (type(expr), expr.data)


def _under_derivatives(goal: Expr) -> list[Expr]:
    return [part.body for part in walk(goal) if isinstance(part, Derivative)]


def _distance(goal: Expr) -> float:
    """The names that only one side has, and the share of all parts that only one has."""
    left, right = set(walk(goal.args[0])), set(walk(*goal.args[1:]))
    return len(lonely(goal)) + 2 * len(left ^ right) / len(left | right)


def _bears_on(fact: Fact, names: frozenset[Symbol]) -> bool:
    if isinstance(fact.statement, Independent) and len(fact.subjects) > 1:
        return len(fact.subjects & names) > 1
    is_bound = isinstance(fact.statement, Relation) and fact.statement.sign != "="
    return fact.subjects <= names or is_bound and 2 * len(fact.subjects & names) > len(fact.subjects)


def _topic(statement: Expr) -> object:
    """A nearer fact on the same topic replaces a farther one."""
    if isinstance(statement, Relation):
        return statement.left if statement.sign == "=" else frozenset(statement.args)
    return (type(statement), statement.args[0]) if statement.args[1:] and statement.data else statement

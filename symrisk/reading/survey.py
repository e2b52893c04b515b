"""A first look at a whole problem, before any term is built, so that the order of givens does not matter.

It finds the sizes, the counters, the families that only a sum reveals, and the role of each clause.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from symrisk.language import Domain
from symrisk.reading.event_syntax import DECLARING, event_names, is_event_call, is_subscripted_indicator
from symrisk.reading.law_syntax import counts_in, written_law
from symrisk.reading.resolver.letter_functions import function_letters
from symrisk.reading.sets import index_span, set_parts, subscript_keys
from symrisk.reading.syntax import (
    Name,
    Node,
    Tag,
    indexed,
    items,
    mentions,
    name_of,
    shifted,
    square_of,
    walk,
)
from symrisk.reading.vocabulary import OPERATORS

_INDEX_LETTERS = frozenset({"i", "j", "k", "l", r"\ell"})
_ARITHMETIC = (Tag.NAME, Tag.NUMBER, Tag.ADD, Tag.NEGATE, Tag.ADJACENT)
_DECLARING = ("random", "discrete", *DECLARING)


class Role(Enum):
    STATEMENT = auto()
    NAME = auto()  # y := ...
    FUNCTION = auto()  # L(b) := ...
    FAMILY = auto()  # y_i := ...
    RECURRENCE = auto()  # b_{t+1} := ...
    SIZE = auto()  # n = p


@dataclass
class Clause:
    given: int
    node: Node
    conditions: tuple[Node, ...]
    role: Role = Role.STATEMENT
    name: Name = Name("", "")  # what it defines
    parameters: tuple[Node, ...] = ()

    @property
    def sides(self) -> tuple[Node, ...]:
        return self.node.args[0].args

    @property
    def is_equation(self) -> bool:
        return (
            self.node.kind is Tag.CHAIN and len(self.node.args) == 1 and self.node.args[0].text in ("=", ":=")
        )

    @property
    def subjects(self) -> tuple[Node, ...]:
        if self.node.kind is Tag.CHAIN and self.sides[0].kind is Tag.DOTTED:
            return self.sides[:1]
        has_subjects = self.node.kind in (Tag.IN, Tag.LAW, Tag.MAP, Tag.PROPERTY)
        return self.node.args[0].args if has_subjects else ()


@dataclass
class Survey:
    domains: dict[str, Domain] = field(default_factory=dict)
    declared: set[str] = field(default_factory=set)
    counts: dict[str, tuple[Name, Node]] = field(default_factory=dict)  # x_i under a sum to n: x_ and n
    operands: set[str] = field(default_factory=set)
    sequences: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)
    function_letters: set[str] = field(default_factory=set)

    def run(self, clauses: Sequence[Clause], goal: Sequence[Node], known: Iterable[str]) -> None:
        roots = [*(node for clause in clauses for node in (clause.node, *clause.conditions)), *goal]
        nodes = list(walk(*roots))
        exponents = {id(node.args[1]) for node in nodes if node.kind is Tag.SUPER}
        exponents |= {id(node.args[0]) for node in nodes if node.kind is Tag.NEGATE and id(node) in exponents}
        self.operands = {n.name.key for n in nodes if n.kind is Tag.NAME and id(n) not in exponents}
        self.declared = set(known) | {key for clause in clauses for key in _declared_keys(clause)}
        self.operands |= self.declared
        self.events = event_names([clause.node for clause in clauses])
        for node in nodes:
            if node.args and not is_subscripted_indicator(node, self.events):
                self._mark(_sizes_in(node, self.declared), Domain.SIZE)
        self.operands |= self.domains.keys()
        equations = (self._definition(*clause.sides) for clause in clauses if clause.is_equation)
        self.sequences = {found[1].key for found in equations if found and found[0] is Role.RECURRENCE}
        self.sequences -= self.declared
        self._assign_roles(clauses, set(known))
        defined = {clause.name.key for clause in clauses if clause.role is not Role.STATEMENT}
        for node in nodes if self.sequences else ():
            if (parts := indexed(node)) and parts[0].key + parts[1] in self.sequences and shifted(parts[2]):
                self._mark(parts[2:], Domain.NATURAL, self.declared | defined)
        for node in nodes:
            if node.kind is Tag.SUM:
                self._ranges(node.args[0], node.args[1].args, node.args[2:], defined)
        for clause in clauses:
            self._ranges(clause.node, clause.conditions, (), defined)
        self._count_through_definitions(clauses)
        for law in (node for node in nodes if node.kind is Tag.LAW):
            conditions = mentions(*law.args[2:])
            self._mark(counts_in(law.args[1]), Domain.NATURAL, self.declared | defined | conditions)
        for node in nodes:
            if node.kind is Tag.OPERATION and node.text in ("factorial", "binomial"):
                self._mark(node.args, Domain.NATURAL, self.declared | defined)
        self.function_letters = function_letters(roots, self.declared | defined)

    def is_start(self, node: Node) -> bool:
        """Whether a node is b_0 or b_1, for a sequence b."""
        parts = indexed(node)
        return parts is not None and parts[0].key + parts[1] in self.sequences and parts[2].text in ("0", "1")

    def _mark(self, nodes: Iterable[Node], domain: Domain, unless: Iterable[str] = ()) -> None:
        for node in nodes:
            if name := name_of(node):
                if name.key not in unless:
                    self.domains.setdefault(name.key, domain)
            else:
                self._mark(node.args, domain, unless)

    def _ranges(self, body: Node, below: Sequence[Node], upper: Sequence[Node], defined: set[str]) -> None:
        """An upper limit is a size, and it counts the families that the index is used on."""
        for clause in below:
            span, link = index_span(clause), clause.args[-1] if clause.kind is Tag.CHAIN else None
            if span:
                letters, first, last = span
            elif link and link.text == "=" and upper:
                letters, first, last = link.args[:1], link.args[1], upper[0]
            elif link and link.text == "<=" and len(clause.args) > 1:
                letters, first, last = (
                    [part.args[1] for part in clause.args[:-1]],
                    clause.args[0].args[0],
                    link.args[1],
                )
            elif upper:
                letters, first, last = [], clause, upper[0]
            else:
                continue
            self._mark([last], Domain.SIZE, self.declared | defined | {"i", "j"})
            if first.text == "1" and all(self.domains.get(key) is Domain.SIZE for key in mentions(last)):
                keys = [letter.name.key for letter in letters]
                for node in walk(body):
                    if (parts := indexed(node)) and parts[2].is_name(*keys) and not last.is_mark(r"\infty"):
                        self.counts.setdefault(parts[0].key + parts[1], (parts[0].role(parts[1]), last))

    def _count_through_definitions(self, clauses: Sequence[Clause]) -> None:
        """If e_i is summed to n and e_i = y_i - a, there are n of the y_i too."""
        families = {c.name.key: c for c in clauses if c.role is Role.FAMILY and len(c.parameters) == 1}
        pending = [key for key in families if key in self.counts]
        while pending:
            clause = families[pending.pop()]
            for parts in filter(None, map(indexed, walk(clause.sides[1]))):
                member = parts[0].role(parts[1])
                if parts[2].is_name(clause.parameters[0].name.key) and member.key not in self.counts:
                    self.counts[member.key] = (member, self.counts[clause.name.key][1])
                    pending += [member.key] if member.key in families else []

    def _assign_roles(self, clauses: Sequence[Clause], used: set[str]) -> None:
        """A name that only earlier definitions use can still be defined, unless that closes a circle."""
        needs: dict[str, set[str]] = {}
        for clause in clauses:
            if clause.is_equation:
                self._assign_role(clause, used | _reached(_used_keys(clause.sides[1]), needs))
                self._define_declared_function(clause, clauses)
            elif clause.node.kind is Tag.CHAIN and any(link.text == ":=" for link in clause.node.args):
                raise clause.node.refused("a definition cannot be part of a chain: state it on its own")
            if clause.role in (Role.FUNCTION, Role.FAMILY) or (
                clause.role is Role.NAME and name_of(clause.sides[0])
            ):
                needs[clause.name.key.removesuffix("()")] = _used_keys(clause.sides[1])
                used |= _used_keys(clause.sides[0])
            else:
                used |= _reached(_used_keys(clause.node), needs)

    def _define_declared_function(self, clause: Clause, clauses: Sequence[Clause]) -> None:
        """After f : ℝ → ℝ, f(x) = x² defines f, if x is a bare letter that nothing else is said of."""
        found = self._definition(*clause.sides)
        if clause.role is not Role.STATEMENT or found is None or found[0] is not Role.FUNCTION:
            return
        _, name, parameters = found
        stem, right = name.key.removesuffix("()"), mentions(clause.sides[1])
        others = [other for other in clauses if other is not clause and other.node.kind is Tag.CHAIN]
        keys = {parameter.name.key for parameter in parameters}
        are_bare = all(
            parameter.kind is Tag.NAME and "{" not in parameter.name.key for parameter in parameters
        )
        about_points = [other for other in others if not _is_about_a_function(other, keys)]
        is_only = not any(stem in mentions(other.sides[0]) for other in others)
        are_free = keys <= right and keys.isdisjoint(mentions(*(other.node for other in about_points)))
        if name.key in self.declared and stem not in right and are_bare and are_free and is_only:
            clause.role, clause.name, clause.parameters = found

    def _assign_role(self, clause: Clause, used: set[str]) -> None:
        (left, right), explicit = clause.sides, clause.node.args[0].text == ":="
        if any(
            (name := name_of(side)) and self.domains.get(name.key) is Domain.SIZE for side in (left, right)
        ):
            keys = {name.key for side in (left, right) for part in _letters(side) if (name := name_of(part))}
            if all(self.domains.get(key) is Domain.SIZE for key in keys) and not clause.conditions:
                clause.role = Role.SIZE
                return
            if (name := name_of(left)) and name.key in self.domains:
                return
        found = self._definition(left, right)
        if found is None and left.kind is Tag.SUPER and left.args[1].text == "2":
            root = name_of(left.args[0])
            is_statistic = any(node.kind in (Tag.SUM, Tag.BARS) for node in walk(right))
            if (
                root
                and root.key not in self.declared | mentions(right)
                and (explicit or is_statistic and root.key not in used)
            ):
                clause.role, clause.name = Role.NAME, square_of(root)
                return
        if found is None:
            if explicit:
                raise left.refused("the left side of := must be a name, a function of names, or a member")
            return
        role, name, parameters = found
        stem = name.key.removesuffix("()").rstrip("_^")
        parts = indexed(left)
        if role is Role.RECURRENCE:
            is_new = name.key not in self.declared
        elif role is Role.NAME:
            is_entry = parts and (parts[0].key in used or parts[0].key + parts[1] in used | self.declared)
            is_label = parts and not all(
                part.kind in _ARITHMETIC and not part.text.isalpha() for part in walk(parts[2])
            )
            is_own = bool(is_label) or not is_entry or self.is_start(left)
            is_new = is_own and name.key not in used and name.key != "I"
        else:
            is_new = not {stem, name.key} & used and stem not in OPERATORS and name.key not in self.declared
        if explicit or (is_new and (role is Role.RECURRENCE or name.key not in _used_keys(right))):
            clause.role, clause.name, clause.parameters = found

    def _definition(self, left: Node, right: Node) -> tuple[Role, Name, tuple[Node, ...]] | None:
        if left.kind is Tag.ADJACENT and len(left.args) == 2 and left.args[1].text in ("()", "[]"):
            name, parameters = name_of(left.args[0]), left.args[1].args
            is_call = name is not None and all(map(name_of, parameters))
            is_moment = _stem_key(left.args[0]) in OPERATORS or is_event_call(*left.args, self.events)
            return (
                (Role.FUNCTION, name.role("()"), parameters) if name and is_call and not is_moment else None
            )
        if is_subscripted_indicator(left, self.events):
            return None
        if parts := indexed(left):
            family, script = parts[0].role(parts[1]), parts[2]
            if (step := shifted(script)) and (step[1] or _steps_back(right, family, step[0])):
                is_size = self.domains.get(step[0].name.key) is Domain.SIZE
                if not is_size or _steps_back(right, family, step[0]):
                    return Role.RECURRENCE, family, (step[0],)
            letters = script.args if script.kind in (Tag.LIST, Tag.ADJACENT) else (script,)
            indices = _INDEX_LETTERS | subscript_keys(right) | ({"t"} & mentions(right))
            keys = {letter.name.key for letter in letters if letter.kind is Tag.NAME}
            taken = {key for key in keys if key in self.domains or key in self.declared and key not in "ijt"}
            if len(keys) == len(letters) <= 2 and keys <= indices and not taken:
                return Role.FAMILY, family, tuple(letters)
        name = name_of(left)
        return (Role.NAME, name, ()) if name else None


def _reached(keys: set[str], needs: dict[str, set[str]]) -> set[str]:
    """Some names, and those that their definitions use."""
    found, pending = set(keys), list(keys)
    while pending:
        new = needs.get(pending.pop(), set()) - found
        found |= new
        pending += new
    return found


def _is_about_a_function(clause: Clause, parameters: set[str]) -> bool:
    """Whether a clause is g(x) = …, in which x is a parameter too."""
    left = clause.sides[0]
    is_call = left.kind is Tag.ADJACENT and left.args[-1].text == "()"
    return clause.is_equation and is_call and parameters <= mentions(left.args[-1])


def _stem_key(node: Node) -> str:
    return _stem_key(node.args[0]) if node.kind is Tag.SUB else node.name.key


def _letters(node: Node) -> list[Node]:
    return [node] if name_of(node) else [part for arg in node.args for part in _letters(arg)]


def _steps_back(right: Node, family: Name, counter: Node) -> bool:
    members = (parts for node in walk(right) if (parts := indexed(node)))
    return any(
        base.key + mark == family.key and counter.name.key in mentions(index) for base, mark, index in members
    )


def _used_keys(root: Node) -> set[str]:
    """The names that a clause uses. A label does not use its stem: b_0 is not b."""
    found, pending = set(), [root]
    while pending:
        node = pending.pop()
        if name := name_of(node):
            found.add(name.key)
            if (parts := indexed(node)) and parts[2].kind is not Tag.NUMBER:
                found.add(parts[0].key + parts[1])
            if node.kind is Tag.PRIME:
                pending.append(node.args[0])
        else:
            pending.extend(node.args)
    return found


def _declared_keys(clause: Clause) -> list[str]:
    keys = []
    for subject in (
        clause.subjects if clause.node.kind is not Tag.PROPERTY or clause.node.text in _DECLARING else ()
    ):
        if subject.kind is Tag.DOTTED and (parts := indexed(subject.args[0])):
            keys.append(parts[0].key + parts[1])
        elif name := name_of(subject):
            keys.append(name.key + "()" * (clause.node.kind is Tag.MAP))
    return keys


def _sizes_in(node: Node, declared: set[str]) -> Sequence[Node]:
    if node.kind is Tag.IN:
        return set_parts(node.args[1])[2]
    if node.kind is Tag.INTEGRAL and len(limits := node.args[-1].args) == 1 and limits[0].kind is Tag.SUPER:
        return limits[0].args[1:]
    if node.kind is Tag.MAP:
        return [
            size for side in node.args[1:] for part in items(side, Tag.TIMES) for size in set_parts(part)[2]
        ]
    if node.kind is Tag.DOTTED and (parts := indexed(node.args[1])):
        return parts[2:]
    if node.kind is Tag.LAW and (law := written_law(node.args[1])) and law.size:
        return [law.size]
    if node.kind is Tag.SUB:
        base = node.args[0].args[0] if node.args[0].kind in (Tag.SUPER, Tag.PRIME) else node.args[0]
        is_own = "I" in declared or ((name := name_of(node)) and name.key in declared)
        if base.kind is Tag.NUMBER or (base.is_name("I") and not is_own):
            return node.args[1:]
    return ()

"""What each name stands for while a problem is being read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from symrisk.language import SCALAR, Domain, Op, Shape, Term, build, events, subterms
from symrisk.reading.readings import Readings
from symrisk.reading.resolver.tree import Expr
from symrisk.reading.sizes import Sizes
from symrisk.reading.syntax import Name, Node, Tag

INTEGERS = (Domain.INTEGER, Domain.NATURAL, Domain.SIZE)


class Template(NamedTuple):
    """A defined function or family, as a NAMED term over its parameters."""

    template: Term


class UnknownFunction(NamedTuple):
    latex: str
    arguments: tuple[Shape, ...]
    result: Shape


class Previous(NamedTuple):
    """A sequence inside its own recurrence, where only one member can be mentioned."""

    counter: tuple[str, int]  # the counter's key, and the offset
    state: Term


class Waiting(Exception):
    """Stands for a name whose given has not been read yet. Looking the name up raises it."""

    def __init__(self, job: Callable[[], None], clause: Node) -> None:
        self.job, self.clause = job, clause


class FreeIndex(Exception):
    """An index that nothing binds. Its statement is read again, for every value of it."""

    def __init__(self, index: Node) -> None:
        self.index = index


Binding = Term | Template | UnknownFunction | Previous


@dataclass
class Names(ABC):
    readings: Readings
    sizes: Sizes
    table: dict[str, dict[bool, Binding | Waiting]] = field(default_factory=dict)  # by key, then by boldness
    domains: dict[str, Domain] = field(default_factory=dict)
    random: dict[tuple[str, bool], Name] = field(default_factory=dict)
    undeclared: dict[str, Term] = field(default_factory=dict)
    bound: dict[str, Term] = field(default_factory=dict)
    vectors: set[Term] = field(default_factory=set)  # have entries even where their size is 1
    guessed_families: set[str] = field(default_factory=set)
    operands: set[str] = field(default_factory=set)  # the keys that occur other than as a whole exponent
    function_letters: set[str] = field(default_factory=set)  # Γ, Φ and the like, where they are functions
    entropy_letters: set[str] = field(default_factory=set)  # H and h, where they are entropies
    laws: dict[Term, Term] = field(default_factory=dict)  # those read so far, by subject
    sequences: set[str] = field(default_factory=set)
    events: set[str] = field(default_factory=set)  # the keys of named events
    discrete: set[str] = field(default_factory=set)  # the names of discrete random variables
    event_names: dict[str, str] = field(default_factory=dict)  # by the names of their indicators
    held: list[Term] = field(default_factory=list)
    free_indices: dict[str, Node] = field(default_factory=dict)
    expanded: int = 0

    @abstractmethod
    def term(self, node: Node) -> Term:
        """Resolve an expression and lower it."""

    @abstractmethod
    def lowered(self, expr: Expr) -> Term:
        """The term of a part of a resolved tree."""

    def hold(self, term: Term, at: Node) -> Node:
        """A leaf that stands for a term already built."""
        self.held.append(term)
        return Node(Tag.BUILT, at.source, at.start, at.end, (), str(len(self.held) - 1))

    def built(self, leaf: Node) -> Term:
        return self.held[int(leaf.text)]

    def declare(self, name: Name, binding: Binding | Waiting) -> None:
        self.table.setdefault(name.key, {})[name.bold] = binding

    def peek(self, name: Name) -> Binding | Waiting | None:
        """Bold is the same name, unless both forms are declared."""
        if (bound := self.bound.get(self._identity(name))) is not None:
            return bound
        forms = self.table.get(name.key)
        return forms.get(name.bold, forms.get(not name.bold)) if forms else None

    def lookup(self, name: Name) -> Binding | None:
        binding = self.peek(name)
        if isinstance(binding, Waiting):
            raise binding.with_traceback(None)
        return binding

    def is_bound(self, name: Name) -> bool:
        return self._identity(name) in self.bound

    def _identity(self, name: Name) -> str:
        return name.key + " bold" if name.bold and len(self.table.get(name.key, ())) > 1 else name.key

    @contextmanager
    def binding(self, values: Mapping[Name, Term]) -> Iterator[None]:
        outer = self.bound
        self.bound = outer | {self._identity(name): value for name, value in values.items()}
        try:
            yield
        finally:
            self.bound = outer

    def domain(self, name: Name, declared: Domain = Domain.REAL) -> Domain:
        one_form = (not name.bold) not in self.table.get(name.key, ())
        if (name.key, name.bold) in self.random or (one_form and (name.key, not name.bold) in self.random):
            return Domain.RANDOM
        surveyed = self.domains.get(name.key)
        return surveyed if surveyed and (surveyed is Domain.SIZE or declared is Domain.REAL) else declared

    def symbol(self, name: Name, shape: Shape = SCALAR, declared: Domain = Domain.REAL) -> Term:
        domain = self.domain(name, declared)
        if domain in INTEGERS and shape != SCALAR:
            domain = declared
        symbol = build.symbol(self.spelled(name), *shape, domain)
        return self.sizes.equal.get(symbol, symbol)

    def spelled(self, name: Name) -> str:
        """The name of a variable. That of an event is its indicator."""
        if name.key not in self.events:
            return name.latex
        indicator = events.indicator_name(name.latex)
        self.event_names[indicator] = name.latex
        return indicator

    def scalar(self, name: Name) -> Term:
        """The symbol of a name that no given declares."""
        if name.key not in self.undeclared:
            self.undeclared[name.key] = self.symbol(name)
        return self.undeclared[name.key]

    def size(self, node: Node) -> Term:
        return self.sizes.checked(self.term(node), node)

    def random_variables(self) -> list[Term]:
        found = []
        for name in self.random.values():
            is_member = name.key.endswith(("_", "^"))
            binding = self.lookup(name) or (None if is_member else self.scalar(name))
            if isinstance(binding, Term) and binding.op in (Op.SYMBOL, Op.FAMILY) and is_random(binding):
                found.append(binding)
        return list(dict.fromkeys(found))


def is_random(term: Term) -> bool:
    """Whether a term mentions a random variable."""
    return any(variable.domain is Domain.RANDOM for variable in term.free)


def is_integer(term: Term) -> bool:
    return all(map(_keeps_integers, subterms(term)))


def _keeps_integers(term: Term) -> bool:
    if term.op is Op.NUMBER:
        return term.data.denominator == 1
    if term.op is Op.SYMBOL:
        return term.domain in INTEGERS and term.is_scalar
    return term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.NAMED)


def index_variable(name: Name) -> Term:
    return build.symbol(name.latex, domain=Domain.INTEGER)

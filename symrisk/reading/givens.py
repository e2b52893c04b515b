"""One reading of a list of givens: sizes, then declarations, then definitions, then hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from symrisk.errors import InputError, ReadError
from symrisk.language import ONE, SCALAR, Domain, Given, Op, Term, build, subterms
from symrisk.language.term import VARIABLES
from symrisk.reading import calls, declarations, definitions, measures, sets, statements
from symrisk.reading.context import Binding, FreeIndex, Names, Template, UnknownFunction, Waiting, is_random
from symrisk.reading.discrete import discrete_names
from symrisk.reading.intent.functions import require_no_function_as_factor
from symrisk.reading.measure_syntax import entropy_letters
from symrisk.reading.parser import parse
from symrisk.reading.sizes import as_size, replace
from symrisk.reading.survey import Clause, Role, Survey
from symrisk.reading.syntax import Name, Node, Tag, indexed, name_of

_ROLE_SUFFIXES = {"plain": "", "call": "()", "subscript": "_"}


@dataclass
class _Draft:
    text: str
    statements: list[Term] = field(default_factory=list)
    declares: list[Name] = field(default_factory=list)
    defines: list[Name | Term] = field(default_factory=list)
    fixed: list[Term] = field(default_factory=list)


def split(sentence: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """The clauses of a sentence, and the conditions of its quantifier."""
    if sentence.args[-1].kind is Tag.QUANTIFIER:
        return sentence.args[:-1], sentence.args[-1].args
    return sentence.args, ()


def name_from(latex: str) -> Name:
    """The name of a symbol that was built elsewhere."""
    try:
        clauses = parse(latex, [latex] if latex.isalpha() else ()).args
    except InputError:
        return Name(latex, latex)
    name = name_of(clauses[0]) if len(clauses) == 1 else None
    return name._replace(latex=latex) if name else Name(latex, latex)


class GivensReader:
    def __init__(self, context: Names, givens: Sequence[Node | Given], goal: Sequence[Node]) -> None:
        self.context, self.sources, self.goal = context, givens, goal
        self.drafts = {k: _Draft(given.written if given.start else given.source)
                       for k, given in enumerate(givens) if isinstance(given, Node)}  # fmt: skip
        self.clauses = [
            Clause(k, clause, split(given)[1])
            for k, given in enumerate(givens)
            if isinstance(given, Node)
            for clause in split(given)[0]
        ]
        self.built = _built_names([given for given in givens if isinstance(given, Given)])
        self.renewed: dict[Term, Term] = {}
        self.waiting: list[Waiting] = []
        self.finished: set[Waiting] = set()
        self.survey = Survey({name.key: Domain.SIZE for name, term in self.built if _is_size(term)})
        self.survey.run(self.clauses, goal, [name.key for name, _ in self.built])
        context.domains, context.operands = self.survey.domains, self.survey.operands
        context.events = self.survey.events
        context.discrete = discrete_names([clause.node for clause in self.clauses])
        context.sequences, context.function_letters = self.survey.sequences, self.survey.function_letters

    def read(self) -> tuple[Given, ...]:
        self._equate_sizes()
        self._mark_random()
        self._adopt_built()
        self._declare_shapes()
        self._announce()
        self._settle_functions()
        self._guess_families()
        for waiting in self.waiting:
            self._complete(waiting)
        for clause in self.clauses:
            if clause.role is Role.STATEMENT:
                self._state(clause)
        return tuple(self._given(k, source) for k, source in enumerate(self.sources))

    def _equate_sizes(self) -> None:
        context = self.context
        context.undeclared |= {name.key: term for name, term in self.built if _is_size(term)}
        for clause in (clause for clause in self.clauses if clause.role is Role.SIZE):
            left, right = (as_size(replace(context.term(side), context.sizes.equal)) for side in clause.sides)
            pairs = [(a, b) for a, b in ((left, right), (right, left)) if a and b and a.op is Op.SYMBOL]
            size, value = next(((a, b) for a, b in pairs if a not in b.free), (None, None))
            if size and value:
                context.sizes.equate(size, value)
                self.drafts[clause.given].defines.append(build.named(size.name, value))
                if value.op is Op.ADD and value.args[-1].op is Op.NUMBER and value.args[-1].data < 0:
                    self.drafts[clause.given].statements.append(build.relation(value, ">=", ONE))
            elif left is None or left is not right:
                clause.role = Role.STATEMENT
        context.undeclared = {
            key: replace(term, context.sizes.equal) for key, term in context.undeclared.items()
        }

    def _mark_random(self) -> None:
        """Also settles which subjects are parts of a declared whole."""
        self.wholes = {name.key for name, term in self.built if not term.is_scalar or name.key[-1:] == "_"}
        self.wholes |= {c.name.key for c in self.clauses if c.role in (Role.FAMILY, Role.RECURRENCE)}
        shaped = [(c, s) for c in self.clauses if c.node.kind is Tag.IN for s in c.subjects]
        self.wholes |= {n.key for c, s in shaped if (n := name_of(s)) and sets.set_parts(c.node.args[1])[2]}
        dotted = [s for c in self.clauses for s in c.subjects if s.kind is Tag.DOTTED]
        self.own: set[str] = set()
        self.wholes |= {found[0].key for s in dotted if (found := self._target(s))}
        own = {name.key for c, s in shaped if (name := name_of(s)) and c.node.args[1].kind is not Tag.GROUP}
        self.own = own | {name.key for name, _ in self.built} | {c.name.key for c in self.clauses}
        for clause in self.clauses:
            for subject in declarations.random_subjects(clause):
                found = self._target(subject)
                name = found[0] if found else declarations.whole_of(subject, self.wholes)
                if (
                    name
                    and clause.node.kind is Tag.INDEPENDENT
                    and name.key not in self.survey.declared | self.own
                ):
                    name = name.role("_") if name.key + "_" in self.wholes else name
                if name and name.key in self.survey.domains:
                    raise subject.refused("a size or a counter cannot be random")
                if name:
                    self.context.random[name.key, name.bold] = name

    def _target(self, subject: Node) -> tuple[Name, Node | None] | None:
        """What a subject declares. A part of a declared whole declares nothing."""
        found = declarations.target(self.survey, subject)
        whole = declarations.whole_of(subject, self.wholes)
        if not found or not whole or (subject.kind is Tag.DOTTED and whole.key == found[0].key):
            return found
        if subject.kind is Tag.DOTTED:
            return None
        return found if found[1] is None and found[0].key in self.own else None

    def _stated_domains(self, name: Name) -> list[Domain]:
        """Those of the sets of numbers that a name is said to be in."""
        clauses = (c for c in self.clauses if c.node.kind is Tag.IN and not sets.set_parts(c.node.args[1])[2])
        own = (c for c in clauses if any((n := name_of(s)) and n.key == name.key for s in c.subjects))
        return [statements.space(self.context, clause.node.args[1]).domain for clause in own]

    def _adopt_built(self) -> None:
        context = self.context
        for name, term in self.built:
            if term.op in VARIABLES:
                resized = replace(term, context.sizes.equal)
                if resized.op in VARIABLES and context.domain(name) is Domain.RANDOM:
                    resized = Term(resized.op, resized.args, (resized.name, Domain.RANDOM), resized.shape)
                elif resized.op is Op.SYMBOL and resized.is_scalar and resized.domain is not Domain.RANDOM:
                    domain = declarations.narrowest(resized.domain, *self._stated_domains(name))
                    resized = context.symbol(name, SCALAR, domain) if resized is term else resized
                if resized is not term:
                    self.renewed[term] = resized
                if is_random(resized):
                    context.random[name.key, name.bold] = name
        for name, term in self.built:
            term = replace(term, self.renewed)
            if term.op is Op.APPLY:
                context.declare(
                    name, UnknownFunction(term.data, tuple(arg.shape for arg in term.args), term.shape)
                )
            else:
                context.declare(name, Template(term) if term.op is Op.NAMED and len(term.args) > 1 else term)

    def _declare_shapes(self) -> None:
        context = self.context
        explicit = [c for c in self.clauses if c.node.kind is Tag.IN]
        for clause in sorted(explicit, key=lambda c: c.node.args[1].kind is Tag.GROUP):
            where = statements.space(context, clause.node.args[1])
            for subject in clause.subjects:
                is_bound = where.base.kind is Tag.GROUP or where.sign
                if found := self._target(subject):
                    term = declarations.variable(context, *found, where.shape, where.domain)
                    term = declarations.declare(context, found[0], term, subject)
                    self.drafts[clause.given].declares.append(found[0])
                    if sets.set_parts(clause.node.args[1])[2]:
                        context.vectors.add(term)
                elif not is_bound and (call := declarations.called(subject)):
                    self._wait(call[0], partial(self._declare_call, subject, where), clause.node)
                elif not is_bound:
                    self.waiting.append(Waiting(partial(self._check_shape, clause, subject, where), subject))
        for clause in self.clauses:
            if clause.node.kind is Tag.MAP:
                declarations.declare_functions(context, clause)

    def _declare_call(self, subject: Node, where: statements.DeclaredSet) -> None:
        name, arguments = declarations.called(subject) or (subject.name, ())
        shapes = tuple(self.context.term(argument).shape for argument in arguments)
        self.context.declare(name, UnknownFunction(name.latex, shapes, where.shape))

    def _check_shape(self, clause: Clause, subject: Node, where: statements.DeclaredSet) -> None:
        """A set given for an expression or an entry declares nothing, but it must be true."""
        if where.domain is not Domain.REAL:
            raise subject.refused("only a name can be declared an integer")
        zero = self.context.hold(build.zeros(where.shape), clause.node.args[1])
        link = clause.node._replace(kind=Tag.RELATION, args=(subject, zero), text="=")
        statements.quantified(self.context, link._replace(kind=Tag.CHAIN, args=(link,)))

    def _wait(self, name: Name, job: Callable[[], None], clause: Node) -> None:
        self.waiting.append(Waiting(job, clause))
        self.context.declare(name, self.waiting[-1])

    def _announce(self) -> None:
        """Note who will bind each remaining name, so that a given can use one that comes later."""
        context, defined = self.context, set()
        for clause in self.clauses:
            is_rows = clause.node.kind is Tag.PROPERTY and clause.node.text in ("rows", "columns")
            if clause.role is Role.FAMILY and clause.name.key[:-1] in self.wholes:
                if definitions.defines_array(context, clause, self.clauses):
                    clause.name = clause.name._replace(key=clause.name.key[:-1])
                else:
                    clause.role = Role.STATEMENT
            if not is_rows and clause.role in (Role.STATEMENT, Role.SIZE):
                continue
            name = declarations.row_name(clause)[0] if is_rows else clause.name
            if (name.key, name.bold) in defined:
                raise clause.node.refused(f"{name.latex} is defined twice")
            if clause.role is Role.NAME and self._is_part(clause):
                clause.role = Role.STATEMENT
                continue
            defined.add((name.key, name.bold))
            forms = context.table.get(name.key, {})
            declared = forms.get(name.bold)
            self._wait(name, partial(self._define, clause, name, declared), clause.node)
            self.drafts[clause.given].defines.append(name)
        for clause in sorted(self.clauses, key=lambda clause: clause.node.kind is not Tag.LAW):
            for subject in declarations.random_subjects(clause) + [
                s for s in clause.subjects if s.kind is Tag.DOTTED
            ]:
                found = self._target(subject)
                is_family = (
                    found and clause.node.kind is Tag.INDEPENDENT and found[0].key + "_" in self.wholes
                )
                if found and context.peek(found[0]) is None and not is_family:
                    if found[1] is None and self._may_be_entry(clause, subject):
                        continue
                    self._wait(found[0], partial(self._declare_random, clause, *found), clause.node)
                    self.drafts[clause.given].declares.append(found[0])

    def _may_be_entry(self, clause: Clause, subject: Node) -> bool:
        """In e_1 ⟂ z or e_i ~ N(0, 1), e may be a vector that a law or a definition shapes."""
        parts = indexed(subject)
        if parts is None or self.context.peek(parts[0]) is None:
            return False
        return clause.node.kind is Tag.INDEPENDENT or parts[2].is_name("i", "j")

    def _is_part(self, clause: Clause) -> bool:
        """Whether x_1 = 0 is about an entry. With := it would make a new name."""
        is_plain = clause.node.args[0].text == "=" and not self.survey.is_start(clause.sides[0])
        return is_plain and declarations.whole_of(clause.sides[0], self.wholes) is not None

    def _define(self, clause: Clause, name: Name, declared: Binding | Waiting | None) -> None:
        declared = None if isinstance(declared, Waiting) else declared
        if clause.role is Role.STATEMENT:
            self.context.declare(name, declarations.rows_or_columns(self.context, clause))
        else:
            self.context.declare(name, definitions.define(self.context, clause, declared))

    def _declare_random(self, clause: Clause, name: Name, count: Node | None) -> None:
        is_law = clause.node.kind is Tag.LAW
        shape = SCALAR
        if is_law:
            letters = [
                p[2].name for s in clause.subjects if count and (p := indexed(s)) and p[2].kind is Tag.NAME
            ]
            with self.context.binding(
                {letter: build.symbol(letter.latex, domain=Domain.INTEGER) for letter in letters}
            ):
                shape = declarations.shape_from_law(self.context, clause.node.args[1], name)
        self.context.declare(name, declarations.variable(self.context, name, count, shape))

    def _guess_families(self) -> None:
        """An undeclared x_i under a sum to n is one of n scalars."""
        context = self.context
        for name, count in self.survey.counts.values():
            stem = name._replace(key=name.key[:-1])
            is_taken = (
                context.peek(name)
                or stem.key in ("I", *self.wholes)
                or isinstance(context.peek(stem), Waiting)
            )
            if not is_taken and not (context.peek(stem) and name.key[-1] == "^"):
                context.declare(name, declarations.variable(context, name, count, SCALAR))
                context.guessed_families.add(stem.key)

    def _complete(self, first: Waiting) -> None:
        """Run a job, and before it those that it turns out to need, without recursion."""
        stack = [first]
        while stack and stack[-1] not in self.finished:
            try:
                stack[-1].job()
            except Waiting as needed:
                if needed in stack:
                    raise needed.clause.refused("this given depends on itself") from None
                stack.append(needed)
            except FreeIndex as free:
                raise free.index.refused("nothing binds this index") from None
            except InputError as error:
                error.place = error.place or stack[-1].clause.place
                raise
            else:
                self.finished.add(stack.pop())

    def _state(self, clause: Clause) -> None:
        statement = statements.quantified(self.context, clause.node, self._conditions(clause))
        if clause.node.kind is Tag.PROPERTY and clause.node.text == "fixed":
            for subject in clause.subjects:
                is_list = subject.kind is Tag.DOTTED
                term = calls.whole_family(self.context, subject) if is_list else self.context.term(subject)
                if is_random(term):
                    raise subject.refused("this is said to be both fixed and random")
                self.drafts[clause.given].fixed += term.free
        if statement is not None:
            self.drafts[clause.given].statements.append(self.settled(statement, clause.node))
            measures.note_law(self.context, statement)

    def _conditions(self, clause: Clause) -> tuple[Node, ...]:
        """An iid law is about its whole family, so a range after it must be the whole range."""
        if clause.node.kind is not Tag.LAW or not clause.node.text:
            return clause.conditions
        for condition in clause.conditions:
            span = sets.index_span(condition)
            if not (condition.kind is Tag.NAME or span and span[1].text == "1"):
                raise condition.refused("independent copies are stated for a whole family")
        return clause.conditions

    def _settle_functions(self) -> None:
        declared = self.context.table.keys() | self.survey.domains.keys()
        trees = [*(clause.node for clause in self.clauses), *self.goal]
        self.context.entropy_letters = entropy_letters(trees, declared)
        require_no_function_as_factor(trees, declared, self.survey.events)

    def settled(self, term: Term, node: Node | None = None) -> Term:
        try:
            return self.context.sizes.settled(term, self.survey.operands, strict=node is not None)
        except ReadError as error:
            error.place = error.place or (node and node.place)
            raise

    def _given(self, position: int, source: Node | Given) -> Given:
        if isinstance(source, Given):
            parts = (source.statements, source.declares, source.defines, source.fixed)
            renewed = [tuple(replace(term, self.renewed) for term in terms) for terms in parts]
            return Given(source.text, *renewed) if self.renewed else source
        draft, table = self.drafts[position], self.context
        declared = [table.lookup(name) for name in draft.declares]
        defined = [table.lookup(name) if isinstance(name, Name) else name for name in draft.defines]
        templates = [found.template if isinstance(found, Template) else found for found in defined]
        return Given(
            draft.text,
            tuple(replace(statement, table.sizes.equal) for statement in draft.statements),
            tuple(
                dict.fromkeys(term for term in declared if isinstance(term, Term) and term.op in VARIABLES)
            ),
            tuple(self.settled(term) for term in templates if isinstance(term, Term)),
            tuple(sorted(draft.fixed, key=repr)),
        )


def _is_size(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.domain is Domain.SIZE


def _built_names(givens: Sequence[Given]) -> list[tuple[Name, Term]]:
    """The names that ready-made givens bring: their free variables, unknown functions and definitions."""
    found: dict[Term, Name] = {}
    for given in givens:
        roots = (*given.declares, *given.statements, *given.defines)
        free = {variable for root in (*given.declares, *given.statements) for variable in root.free}
        free |= {
            v
            for root in given.defines
            for v in root.free
            if v not in root.args[1:] or v.domain is not Domain.INTEGER
        }
        for term in sorted(free, key=lambda variable: (variable.name, variable.op)):
            found[term] = name_from(term.name).role("_" if term.op is Op.FAMILY else "")
        found |= {term: name_from(term.data).role("()") for term in subterms(*roots) if term.op is Op.APPLY}
        for term in given.defines:
            name, style = (term.data, "subscript") if term.op is Op.ITERATE else term.data
            found[term] = name_from(name).role(_ROLE_SUFFIXES[style])
    return [(name, term) for term, name in found.items()]

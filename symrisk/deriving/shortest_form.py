"""The shortest equal form of a term, in the user's own vocabulary. Nothing here is trusted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations_with_replacement, product

from symrisk.budget import budget, spend
from symrisk.deriving.folded_form import Writer
from symrisk.deriving.folds import KnownTerm, with_word_replaced
from symrisk.deriving.length import length
from symrisk.errors import BudgetSpent, ShapeError, Undecided
from symrisk.express import Expresser, express
from symrisk.kernel import Goal, Rejected
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.poly import Poly, constant, of, unit
from symrisk.kernel.normal_form.substitution import nested_atoms
from symrisk.language import ONE, Domain, Op, Term, build, events, rebuild, subterms
from symrisk.language.densities import is_written_out
from symrisk.language.term import BINDERS, STATEMENTS, VARIABLES
from symrisk.prover.identities import prepare
from symrisk.prover.knowledge import Knowledge

FAILURES = (Undecided, Rejected, ShapeError)
MOMENTS = (Op.EXPECTATION, Op.COVARIANCE)
CALCULUS = (Op.DERIVATIVE, Op.LIMIT, Op.OPTIMUM)
OPERATORS = (*MOMENTS, *CALCULUS, Op.ITERATE)
_FEW_TERMS, _MOST_GROWTH = 3, 1.5
_NEGLIGIBLE = 2  # a transpose
_WORK_TO_COMPLETE, _WORK_TO_RESUME, _WORK_TO_FOLD = 150_000, 3_000, 250_000


def contains(term: Term, *ops: Op) -> bool:
    return any(part.op in ops for part in subterms(term))


def needs_working_out(term: Term) -> bool:
    """Whether it holds an operator that is never left in a closed form, as a moment may be."""
    return contains(term, *CALCULUS, Op.ITERATE)


def preferred(written: Term, found: Term) -> Term:
    """A term as it is written, unless the other is worth a reader's while.

    The normal form turns products with a one-row matrix into scalars, which hides the general formula.
    """
    letters = (part for part in subterms(written) if part.op in (Op.SYMBOL, Op.NAMED))
    has_row = any(letter.shape.rows is ONE and not letter.is_scalar for letter in letters)
    cost = 2 * length(found) if has_row else length(found)
    is_better = cost + _NEGLIGIBLE < length(written)
    return found if is_better or found is build.zeros(found.shape) else written


class Shortener:
    """Writes terms under one goal's hypotheses. `names` are definitions that a result may use."""

    def __init__(self, goal: Goal, names: Sequence[Term] = ()) -> None:
        self.goal, self.names = goal, tuple(names)
        self.read = goal.context().read
        self._known = Knowledge(
            Goal((*goal.hypotheses, *_squared_norms(goal)), goal.claim).context(), goal.claim
        )
        self._work_to_complete = _WORK_TO_COMPLETE
        self._reduced: dict[Poly, Poly] = {}
        self._inner: dict[tuple[Term, ...], Shortener] = {}

    def within(self, term: Term) -> Shortener:
        """The shortener for the arguments of a node: inside a sum, it knows the range of the index."""
        if term.op is not Op.SUM:
            return self
        index, _, first, last = term.args
        bounds = (build.relation(index, ">=", first), build.relation(index, "<=", last))
        if bounds not in self._inner:
            self._inner[bounds] = Shortener(self.goal.assuming(*bounds), self.names)
        return self._inner[bounds]

    @cached_property
    def without_laws(self) -> Shortener:
        """It knows of independence, and of no moment."""
        kept = (h for h in self.goal.hypotheses if not contains(h, Op.LAW, Op.IID, *MOMENTS))
        return Shortener(Goal(tuple(kept), self.goal.claim), self.names)

    def reduced(self, poly: Poly) -> Poly:
        """A poly modulo the hypotheses and the laws of its inverses."""
        if poly not in self._reduced:
            self._reduced[poly] = poly
            self._complete(poly)
            with suppress(*FAILURES):
                self._reduced[poly] = self._normal(poly)
        return self._reduced[poly]

    def _normal(self, poly: Poly) -> Poly:
        return _with_projections_untransposed(self._known.normal(poly))

    def _complete(self, poly: Poly) -> None:
        """Equations that could not be completed once seldom can be later, so later tries are brief."""
        try:
            with suppress(*FAILURES), budget(self._work_to_complete):
                prepare(self._known, poly)
        except BudgetSpent:
            self._work_to_complete = _WORK_TO_RESUME

    def written(self, poly: Poly) -> Term:
        """Folded up, with no use of the equations among the hypotheses."""
        with suppress(BudgetSpent), budget(_WORK_TO_FOLD):
            return self._writer.write(poly)
        spend()
        return express(poly)

    def plain(self, term: Term) -> Term:
        return self.written(self.read(term))

    def best(self, poly: Poly) -> Term:
        """The shorter of the poly and its reduction. One without unknown moments wins outright."""
        reduced = self.reduced(poly)
        is_much_longer = len(poly.terms) > max(_FEW_TERMS, _MOST_GROWTH * len(reduced.terms))
        forms = [reduced] if is_much_longer or poly == reduced else [reduced, poly]
        found = []
        for form in [form for form in forms if not _has_unknown_moment(form)] or forms:
            with suppress(*FAILURES):
                found.append(self.written(form))
        if not found:
            raise Undecided("there is no notation for the result")
        return min(found, key=length)

    def evaluated(self, term: Term) -> Term:
        return self.best(self.read(term))

    def clearer(self, term: Term) -> Term:
        with suppress(*FAILURES):
            return preferred(term, self.evaluated(term))
        return term

    def shortest(self, term: Term) -> Term:
        """The term itself, unless the whole or its parts can be written shorter."""
        if term.op in VARIABLES or not term.args:
            return term
        options = [term]
        with suppress(*FAILURES):
            options.append(self.evaluated(term))
        if term.op not in (Op.NAMED, Op.MEMBER, *BINDERS, *MOMENTS) and length(options[-1]) > 3 * length(ONE):
            options.insert(1, rebuild(term, [self.shortest(arg) for arg in term.args]))
        return min(options, key=length)

    @cached_property
    def _writer(self) -> Writer:
        sources = (self.goal.claim, *self.names, *self.goal.hypotheses)
        known = []
        for term in dict.fromkeys(self._vocabulary(sources)):
            if any(map(is_written_out, subterms(term))) and (is_written_out(term) or term.op is not Op.NAMED):
                continue
            with suppress(*FAILURES):
                known += self._known_forms(term)
        return Writer(known, sources, self.goal.context())

    def _known_forms(self, term: Term) -> list[KnownTerm]:
        """The normal forms in which to recognise a term. A moment whose value is known has none."""
        poly = self.read(term)
        is_solved = contains(term, *MOMENTS) and not _has_unknown_moment(self.reduced(poly))
        if is_solved or not any(poly.atoms()):
            return []
        is_fixed_name = term.op is Op.NAMED and not poly.randoms
        forms = dict.fromkeys([poly, self.reduced(poly)]) if is_fixed_name else [poly]
        return [KnownTerm(term, form) for form in forms if any(form.atoms())]

    def _vocabulary(self, sources: Sequence[Term]) -> Iterator[Term]:
        """The user's names and subexpressions, and the statistics of their variables."""
        free = frozenset().union(*(source.free for source in sources))
        asked = {term for term in subterms(self.goal.claim) if term.op in MOMENTS}
        asked |= {term for term in subterms(*sources) if asked and is_substituted(term)}
        asked -= set(subterms(*filter(is_conditional_name, subterms(*sources))))
        parts = [t for t in subterms(*sources) if t.args and t.op not in (*STATEMENTS, Op.GROUP, Op.FAMILY)]
        for term in parts:
            is_unsolved = needs_working_out(term) or not asked.isdisjoint(subterms(term))
            if not is_unsolved and not events.is_event(term) and (term.free <= free or term.op is not Op.SUM):
                yield term
        variables = sorted(free, key=repr)
        yield from _covariances(variables)
        for name in (term for term in parts if term.op is Op.NAMED and contains(term, Op.ONES)):
            # The normal form breaks up J v where J is 11ᵀ/n, so J alone would never be recognised.
            fitting = (v for v in variables if v.op is Op.SYMBOL and v.shape == (name.shape.columns, ONE))
            yield from (build.multiply(name, vector) for vector in fitting if not vector.is_scalar)
        yield from _centred_sums([term for term in parts if term.op is Op.NAMED], variables)


def is_conditional(term: Term) -> bool:
    return term.op is Op.EXPECTATION and len(term.args) > 1


def is_conditional_name(term: Term) -> bool:
    """A name for a conditional mean is a random variable like any other."""
    return term.op is Op.NAMED and is_conditional(term.args[0])


def is_substituted(term: Term) -> bool:
    """Whether it is a name that is written out under an expectation. A design or a sample mean is not."""
    if term.op is not Op.NAMED or not (is_random(term) and term.is_column) or is_conditional_name(term):
        return False
    return _mean_of(term) is None


def _mean_of(name: Term) -> Term | None:
    """The family, if a name is a statistic of that family alone and is linear in it."""
    families = [variable for variable in name.free if variable.op is Op.FAMILY]
    is_alone = len(families) == 1 and name.free == families[0].free
    is_linear = not any(part.op in (Op.POWER, Op.NAMED, Op.NORM) for part in subterms(name.args[0]))
    return families[0] if is_alone and is_linear else None


def _squared_norms(goal: Goal) -> Iterator[Term]:
    """‖v‖ = 1 rewrites nothing, since only ‖v‖² ever occurs."""
    for hypothesis in goal.hypotheses:
        if hypothesis.op is Op.RELATION and hypothesis.data == "=" and hypothesis.args[0].op is Op.NORM:
            yield build.equation(*(build.power(side, 2) for side in hypothesis.args))


def _with_projections_untransposed(poly: Poly) -> Poly:
    """X⁺X and XX⁺ are symmetric, and rewriting may have left either as its transpose."""
    for atom in nested_atoms(poly):
        if atom.kind is Kind.PSEUDOINVERSE and not atom.args[0].is_scalar and (base := atom.args[0].atom):
            pair = (of(atom.T), of(base.T)) if base.flipped else (of(atom), of(base))
            for value in (pair[0] * pair[1], pair[1] * pair[0]):
                poly = with_word_replaced(poly, value.T, value)
    return poly


def _has_unknown_moment(poly: Poly) -> bool:
    return any(atom.kind is Kind.MOMENT for atom in nested_atoms(poly))


def _index(variables: Sequence[Term]) -> Term:
    taken = {variable.name for variable in variables}
    return build.symbol(next((name for name in "ijk" if name not in taken), "i'"), domain=Domain.INTEGER)


def _covariances(variables: Sequence[Term]) -> Iterator[Term]:
    random = [
        v for v in variables if v.domain is Domain.RANDOM and v.is_column and not events.of_indicator(v)
    ]
    for one, other in combinations_with_replacement([v for v in random if v.op is Op.SYMBOL], 2):
        yield build.variance(one) if one is other else build.covariance(one, other)
    for family in (v for v in random if v.op is Op.FAMILY and v.is_scalar):
        i = _index(variables)
        (count,) = family.args
        yield build.summation(i, build.variance(build.member(family, i)), ONE, count)


def _centred_sums(names: Sequence[Term], variables: Sequence[Term]) -> Iterator[Term]:
    """For names such as x̄, the sums of deviations from them times deviations or noise."""
    i = _index(variables)
    means = [(family, name) for name in names if name.is_scalar and (family := _mean_of(name))]
    deviations = [(family, build.subtract(build.member(family, i), name)) for family, name in means]
    noises = [
        (v, build.member(v, i)) for v in variables if v.op is Op.FAMILY and v.is_scalar and is_random(v)
    ]
    pairs = [*combinations_with_replacement(deviations, 2), *product(deviations, noises)]
    for (family, one), (other_family, other) in pairs:
        if family.args == other_family.args and one.is_scalar:
            body = build.power(one, 2) if one is other else build.multiply(one, other)
            (count,) = family.args
            yield build.summation(i, body, ONE, count)


def by_entries(goal: Goal, term: Term) -> Term:
    """A term with its explicit matrices multiplied out."""
    context = goal.context(entrywise=True)
    known, poly = Knowledge(context, term), context.read(term)
    prepare(known, poly)
    poly = known.normal(poly)
    writer: Expresser = Writer((), (term,), context)
    if any(size.op is not Op.NUMBER for size in poly.shape):
        return writer.inner(poly)
    rows, columns = ([unit(constant(at + 1), s) for at in range(int(s.data))] for s in poly.shape)
    return build.matrix(
        [[writer.inner(known.normal(row.T * poly * column)) for column in columns] for row in rows]
    )

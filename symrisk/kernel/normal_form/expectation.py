"""Expectation: linearity, the tower rule, stated independence, and then the stated laws."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from symrisk.errors import Undecided
from symrisk.kernel.normal_form import calls, intervals, transforms, wishart
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.free_moments import Variables, degree, moment, pull, termwise
from symrisk.kernel.normal_form.hierarchies import ConditionalLaw, Hierarchy
from symrisk.kernel.normal_form.indicators import is_indicator
from symrisk.kernel.normal_form.inverses import pseudoinverse
from symrisk.kernel.normal_form.means_by_law import (
    Found,
    by_cumulants,
    by_first_entry,
    by_outcomes,
    by_symmetry,
    by_tilting,
    by_transforms,
    degree_in,
)
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    evident_sign,
    of,
    of_scalars,
    of_size,
    product,
    total,
    trace,
)
from symrisk.kernel.normal_form.poly import variable as make_variable
from symrisk.kernel.normal_form.rational_functions import cancel, is_evidently_nonzero, reciprocal
from symrisk.kernel.normal_form.record import Known, Record
from symrisk.kernel.normal_form.stated_laws import Law
from symrisk.kernel.normal_form.substitution import needs, nested_atoms, substitute
from symrisk.kernel.normal_form.sums import sum_over
from symrisk.language import ONE, ZERO, Term, law_statements
from symrisk.language.auxiliary import auxiliary
from symrisk.language.laws import LAWS


@dataclass(frozen=True)
class Randomness:
    law: Callable[[Atom], Law | None]
    independences: tuple[tuple[Variables, ...], ...]  # in each, the groups are mutually independent
    entails: Callable[[Poly], bool]  # whether an integer is known to be 0 or more
    record: Record
    hierarchy: Hierarchy
    signs: intervals.Signs
    spent: frozenset[Term] = frozenset()  # conditional laws in use, which may otherwise go round in a circle

    def blocks(self, variables: Variables) -> list[Variables]:
        """The finest split into mutually independent sets that the statements give."""
        for groups in self.independences:
            parts = [part for group in groups if (part := group & variables)]
            if len(parts) > 1 and sum(map(len, parts)) == len(variables) == len(frozenset().union(*parts)):
                return sorted((block for part in parts for block in self.blocks(part)), key=sorted)
        return [variables]

    def expect(self, poly: Poly, given: Variables = frozenset()) -> Poly:
        return termwise(
            poly, lambda atom: not atom.randoms <= given, lambda term: self._of_monomial(term, given)
        )

    def mean(self, poly: Poly, given: Variables) -> Poly:
        """The expectation, if there is one: averaging one variable at a time can hide that there is not."""
        result = self.expect(poly, given)
        if not any(atom.kind is Kind.INFINITE for atom in result.atoms()):
            still = {v: law.mean for v in poly.randoms - given if (law := self.law(v)) and not law.covariance}
            for term in substitute(poly, still).summands():
                self._require_integrable(term, given)
        return result

    def _require_integrable(self, term: Poly, given: Variables) -> None:
        named = {v: law for v in sorted(term.randoms - given) if (law := self.law(v)) and _is_named(law)}
        for variable, law in named.items():
            if (order := _order_of_growth(term, variable)) is not None:
                law.require_order(order)
            elif not transforms.is_integrable(term, variable, law):
                raise Undecided(f"the mean of this function of {variable.data.name} may not exist")
        risky = [
            (atom, v) for atom, v in self._unbounded(term, given) if not _is_tilt(atom) and v not in named
        ]
        for variable in dict.fromkeys(variable for _, variable in risky):
            law = self.law(variable)
            is_centred = law is not None and law.is_normal and law.entry is not None and not law.entry[0]
            if is_centred and wishart.is_integrable(term, variable, self.entails):
                continue
            if law is None or not (
                self._by_radius(term, variable, law) or transforms.is_integrable(term, variable, law)
            ):
                raise Undecided(f"the mean of this function of {variable.data.name} may not exist")

    def are_normal(self, variables: Variables) -> bool:
        """Whether they are jointly normal: each is normal alone, or about an affine function of others."""
        laws = [self.law(variable) for variable in variables]
        if all(law and law.is_normal for law in laws) and all(len(b) <= 1 for b in self.blocks(variables)):
            return True
        return any(
            self._after(found).are_normal(variables - {variable} | found.parents)
            for variable, found in self.conditional_laws(variables, variables)
            if found.law.is_normal and is_affine(found.law.mean) and not found.law.covariance.randoms
        )

    def conditional_laws(
        self, candidates: Variables, among: Variables
    ) -> Iterator[tuple[Atom, ConditionalLaw]]:
        """Each law of a candidate that also holds given all the others."""
        for variable in sorted(candidates):
            for found in self.hierarchy.laws(variable):
                (block,) = (block for block in self.blocks(among | found.parents) if variable in block)
                others = block - found.parents - {variable}
                is_usable = not others or self.hierarchy.separates(found.parents, variable, others)
                if is_usable and found.statement not in self.spent:
                    yield variable, found

    def _after(self, found: ConditionalLaw) -> Randomness:
        return replace(self, spent=self.spent | {found.statement})

    def _over_one(self, term: Poly, laws: Mapping[Atom, Law]) -> Poly | None:
        """The mean over one of these variables, given all the others."""
        for method in (
            by_cumulants,
            by_outcomes,
            by_tilting,
            by_symmetry,
            self._by_rotation,
            self._by_radius,
            self._by_tails,
            by_transforms,
            by_first_entry,
        ):
            for variable, law in laws.items():
                if found := method(term, variable, law):
                    result, theorem = found
                    self.record.note(theorem, variable.data)
                    return result
        return None

    def _through_hierarchy(self, term: Poly, given: Variables) -> Poly | None:
        """The mean given the parents of a variable, or given the component of a mixture, and then of that."""
        for variable, found in self.conditional_laws(term.randoms - given, term.randoms | given):
            if (result := self._over_one(term, {variable: found.law})) is not None:
                self.record.note(Known.TOTAL_EXPECTATION, variable.data)
                self._after(found)._require_spread(term, variable, found, given)
                return self._after(found).mean(result, given)
        for variable in sorted(term.randoms - given):
            parts = self.hierarchy.components(variable)
            if parts and frozenset([variable]) in self.blocks(term.randoms | given):
                means = [self._over_one(term, {variable: part.law}) for part in parts]
                sums = [
                    sum_over(m * p.weight, p.indices)
                    for m, p in zip(means, parts, strict=True)
                    if m is not None
                ]
                if len(sums) == len(parts):
                    self.record.note(Known.TOTAL_EXPECTATION, variable.data)
                    return self.expect(total(sums, term.shape), given)
        return None

    def _require_spread(self, term: Poly, variable: Atom, found: ConditionalLaw, given: Variables) -> None:
        """A moment can vanish given the parents, and not exist. An even one above it must be finite."""
        (((scalars, word), _),) = term.terms.items()
        stated, order = found.statement.args[0], _order_of_growth(term, variable)
        low, _ = law_statements.ends(stated)
        own = of_scalars(item for item in scalars if variable in item[0].randoms)
        has_one_sign = low in (ZERO, ONE) or (not word and evident_sign(own) is not Sign.UNKNOWN)
        if has_one_sign or order == 0 or found.parents <= given:
            return
        found.law.require_order(2)
        if found.law.covariance.randoms - given:
            if order is None:
                raise Undecided(f"the mean of this function of {variable.data.name} may not exist")
            bound = trace(found.law.covariance) ** ((order + 1) // 2)
            rest = of_scalars(item for item in scalars if variable not in item[0].randoms)
            self.mean(bound + bound * rest, given)

    def _require_no_heavy_tails(self, term: Poly, given: Variables) -> None:
        """A moment that is left as it is counts as finite."""
        for variable in sorted(term.randoms - given):
            law, order = self.law(variable), _order_of_growth(term, variable)
            is_named = law is not None and _is_named(law)
            is_heavy = LAWS[law.name].finite_below if law else self.hierarchy.has(variable)
            if order != 0 and (is_heavy or (is_named and order is None)):
                raise Undecided(f"there is no rule for the mean of this function of {variable.data.name}")

    def regress(self, poly: Poly, observed: Poly) -> Poly:
        """The mean given an affine function w of normal vectors.

        Each vector v is K(w - Ew) plus a part independent of w, where K = Cov(v, w) Cov(w)⁺.
        """
        variables = poly.randoms | observed.randoms
        if not (self.are_normal(variables) and is_affine(observed) and all(v.is_column for v in variables)):
            raise Undecided("only variables, or one affine function of normal ones, can be conditioned on")
        self.record.note(Known.NORMAL_CONDITIONING)
        centred = observed - self.expect(observed)
        precision = pseudoinverse(self.expect(centred * centred.T))
        seen = make_variable(auxiliary("observed", observed.shape), observed.shape)
        gains = {v: self.expect(of(v) * centred.T) * precision for v in variables}
        split = substitute(poly, {v: of(v) + gain * (of(seen) - centred) for v, gain in gains.items()})
        return cancel(substitute(self.expect(split), {seen: centred}))

    def _of_monomial(self, term: Poly, given: Variables) -> Poly:
        if term.randoms <= given:
            return term
        simpler = self._by_tower_rule(term, given)
        if simpler is not None:
            self.record.note(Known.TOWER_RULE)
            return self.expect(simpler, given)
        blocks = [block for block in self.blocks(term.randoms | given) if not block <= given]
        if (result := self._by_normal_tails(term, given, blocks)) is not None:
            return result
        laws = {v: law for v, *others in blocks if not others and (law := self.law(v))}
        if (result := self._over_one(term, laws)) is not None:
            return self.expect(result, given)
        if (result := self._through_hierarchy(term, given)) is not None:
            return result
        self._require_no_heavy_tails(term, given)
        for _, variable in self._unbounded(term, given):
            # Moments are taken to be finite only where no law settles the matter.
            raise Undecided(f"there is no rule for the mean of this function of {variable.data.name}")
        functions = _arguments_of_functions(term)
        blocks = [
            part for block in blocks for part in self.hierarchy.parts(block, given) if not part <= given
        ]
        for block in _joined(blocks, [arguments - given for arguments in functions]):
            # A given variable that is independent of the block still matters inside a function of both.
            over = block - given
            term = moment(term, over, block.union(*(a for a in functions if a & over)) & given)
        return term

    def _by_tower_rule(self, term: Poly, given: Variables) -> Poly | None:
        """Condition on what the conditional means in a monomial condition on; then drop a lone one."""
        parts = [
            a.upright for atom in term.atoms() for a in (atom.data if atom.kind is Kind.TRACE else [atom])
        ]
        means = sorted({atom for atom in parts if atom.kind is Kind.MOMENT and not atom.randoms <= given})
        finest = frozenset().union(*(atom.randoms for atom in means))
        if not means or not given <= finest:
            return None
        if not term.randoms <= finest:
            return self.expect(term, finest)
        lone = means[0]
        if len(means) == 1 and degree(term, lambda a: a.upright == lone, lambda a: lone in a) == 1:
            return pull(term, lone)(lone.args[0])
        return None

    def _by_normal_tails(self, term: Poly, given: Variables, blocks: list[Variables]) -> Poly | None:
        """The probability of an interval, for an affine function of normal variables that are not given."""
        is_unconditional = given.isdisjoint(term.randoms.union(*blocks))
        if not (any(map(is_indicator, term.atoms())) and is_unconditional and self.are_normal(term.randoms)):
            return None
        result = intervals.over_normals(term, is_affine, self.expect, self.signs)
        if result is not None:
            self.record.note(Known.NORMAL_TAILS)
        return result

    def _by_tails(self, term: Poly, variable: Atom, law: Law) -> Found:
        result = intervals.over_variable(term, variable, law, self.signs)
        return None if result is None else (result, Known.NORMAL_TAILS if law.is_normal else Known.NAMED_LAW)

    def _by_rotation(self, term: Poly, variable: Atom, law: Law) -> Found:
        if law.is_normal and law.entry and not law.entry[0]:
            return wishart.integrate(term, variable, law.entry[1], self.entails)
        return None

    def _by_radius(self, term: Poly, variable: Atom, law: Law) -> Found:
        """The length r of v ~ N(0, s I) is independent of its direction, and r²/s is chi-squared."""
        (((scalars, word), number),) = term.terms.items()
        square = (of(variable).T * of(variable)).atom if variable.is_column and not variable.is_row else None
        times = -dict(scalars).get(square, 0) if square else 0
        spread = Poly(law.covariance.terms) if list(law.covariance.by_word()) == [()] else None
        if times <= 0 or law.mean or not law.is_normal or spread is None or not is_evidently_nonzero(spread):
            return None
        rest = Poly({(tuple(item for item in scalars if item[0] != square), word): number}, term.shape)
        order, size = degree_in(rest, variable), of_size(variable.shape.rows)
        if (
            order is None
            or any(atom.height for atom in rest.atoms())
            or not self.entails(size + order - 2 * times - 1)
        ):
            return None
        factors = (reciprocal(spread * (size + order - 2 * k)) for k in range(1, times + 1))
        return rest * product(factors), Known.CHI_SQUARED

    def _unbounded(self, term: Poly, given: Variables) -> list[tuple[Atom, Atom]]:
        """The atoms that may outgrow every polynomial, each beside a variable in it that has known tails."""
        steep = [a for a in nested_atoms(term) if _is_steep(a)]
        pairs = ((atom, v) for atom in (*needs(term), *steep) for v in sorted(atom.randoms - given))
        return [(atom, v) for atom, v in pairs if (law := self.law(v)) and law.has_known_tails]


def _is_named(law: Law) -> bool:
    return law.has_known_tails and not law.is_normal


def _order_of_growth(term: Poly, variable: Atom) -> int | None:
    """The degree in the variable, once bounded functions are left out."""

    def bounded(atom: Atom) -> bool:
        return atom.kind is Kind.CALL and calls.is_bounded(atom)

    if any(bounded(atom) and power < 0 for scalars, _ in term.terms for atom, power in scalars):
        return None
    return degree(term, lambda a: a.upright == variable, lambda a: variable in a.randoms and not bounded(a))


def _is_steep(atom: Atom) -> bool:
    if atom.kind is Kind.CALL:
        return not calls.is_bounded(atom)
    return atom.kind in (Kind.EXP, Kind.PSEUDOINVERSE, Kind.POWER)


def _arguments_of_functions(term: Poly) -> list[Variables]:
    """The random variables of each factor that a mean cannot take apart."""
    factors = (item for scalars, word in term.terms for item in (*scalars, *((a, 1) for a in word)))
    return [
        atom.randoms
        for outer, power in factors
        for atom in (outer.data if outer.kind is Kind.TRACE and power > 0 else [outer])
    ]


def _joined(blocks: list[Variables], functions: list[Variables]) -> list[Variables]:
    """Merge the blocks that meet inside a function, where they cannot be integrated one by one."""
    for arguments in functions:
        met = [block for block in blocks if block & arguments]
        if len(met) > 1:
            blocks = [frozenset().union(*met), *(block for block in blocks if block not in met)]
    return blocks


def _is_tilt(atom: Atom) -> bool:
    return atom.kind is Kind.EXP and is_affine(atom.args[0])


def is_affine(poly: Poly) -> bool:
    def is_variable(atom: Atom) -> bool:
        return atom.kind is Kind.VARIABLE and bool(atom.randoms)

    return degree(poly, is_variable, lambda atom: bool(atom.randoms)) in (0, 1)

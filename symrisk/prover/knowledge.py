"""Everything that search has found out in one context."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from symrisk.kernel import Context, Fact, Is, Step
from symrisk.kernel.normal_form.atoms import Kind, Sign
from symrisk.kernel.normal_form.indicators import is_indicator
from symrisk.kernel.normal_form.poly import Atom, Poly, of_size, unit
from symrisk.kernel.normal_form.poly import of as poly_of
from symrisk.kernel.normal_form.rational_functions import is_evidently_nonzero, reciprocal
from symrisk.kernel.normal_form.substitution import nested_atoms, substitute
from symrisk.kernel.normal_form.sums import IndexRole, index
from symrisk.kernel.real_arithmetic import follows, is_evident
from symrisk.kernel.sequent import moment_equations
from symrisk.language import Op, Term, law_statements, subterms
from symrisk.language.term import STATEMENTS
from symrisk.prover.completion import FAILURES, UNIT, Completion
from symrisk.prover.sample_point import has_counterexample

_MOST_TERMS_FOR_A_DIVISOR = 14  # beyond that the solver is slow, and rarely helps


class Knowledge(Completion):
    """Equations as rewrite rules, and beside them the facts about signs."""

    def __init__(self, context: Context, claim: Term) -> None:
        super().__init__(context, self.is_nonzero)
        self.terms = (claim, *context.hypotheses)
        self.signs: list[Step] = []
        self.in_question: set[Atom] = set()  # the sign of an atom may not rest on itself
        self._visited: set[tuple[str, object]] = set()
        self._facts: set[Fact] = set()
        self._nonzero: dict[tuple[Poly, int], bool] = {}
        built_in = _moments_built_in(context)
        for position, statement in enumerate(context.hypotheses):
            if statement not in built_in and context.hypothesis(position):
                self.learn(self.infer("given", (), position))

    def is_new(self, purpose: str, subject: object) -> bool:
        """True the first time that it is asked."""
        count = len(self._visited)
        self._visited.add((purpose, subject))
        return len(self._visited) > count

    @staticmethod
    def opened(atom: Atom) -> tuple[Poly, list[Atom]]:
        """The body of a SUM atom, over indices that are named the same in every run."""
        renamed = {bound: index(bound.data.name, bound.args[0], IndexRole.STANDARD) for bound in atom.data}
        return substitute(atom.args[0], {old: poly_of(new) for old, new in renamed.items()}), list(
            renamed.values()
        )

    def learn(self, step: Step) -> None:
        if step.fact in self._facts or not (step.poly or step.fact.says(Is.NONZERO)):
            return
        self._facts.add(step.fact)
        if step.fact.kind is Is.ZERO:
            self.add(step)
        else:
            self.signs.append(step)
            if step.fact.says(Is.INVERTIBLE):
                self.vouchers.append(step)
            if step.fact.says(Is.NONNEGATIVE) and step.poly != step.poly.T:
                self.add(self.infer("symmetric", [step]))
        with suppress(*FAILURES):
            for consequence in self._in_bulk(step):
                self.learn(consequence)

    def _in_bulk(self, step: Step) -> list[Step]:
        """What holds at every index, restated for whole vectors and matrices; and the reverse, entrywise."""
        poly, kind = step.poly, step.fact.kind
        is_concrete = not poly.is_scalar and all(size.op is Op.NUMBER for size in poly.shape)
        if kind is Is.ZERO and self.context.read.entrywise and is_concrete:
            rows, columns = ([unit(UNIT * (at + 1), s) for at in range(int(s.data))] for s in poly.shape)
            return [self.times(row.T, step, column) for row in rows for column in columns]
        if (
            poly.randoms
            and kind in (Is.NONNEGATIVE, Is.POSITIVE)
            and step.rule == "given"
            and not poly.indices
        ):
            return [self.infer("expect", [step], frozenset())]
        sizes = {of_size(a.shape.rows): a.shape.rows for a in nested_atoms(poly) if a.kind is Kind.UNIT}
        if (
            not poly.indices
            or kind in (Is.NONZERO, Is.INVERTIBLE)
            or any(i.args[0] not in sizes for i in poly.indices)
        ):
            return []
        bases = [unit(poly_of(position), sizes[position.args[0]]) for position in poly.indices]
        spread = [step]
        if kind is not Is.ZERO:
            spread += (
                [self.infer("congruence", [step], bases[0].T)] if poly.is_scalar and len(bases) == 1 else []
            )
        elif len(bases) == 2 and poly.is_scalar:
            spread.append(self.times(bases[0], step, bases[1].T))
        elif len(bases) == 1:
            spread += [self.times(UNIT, step, bases[0].T)] if poly.shape.columns.data == 1 else []
            spread += [self.times(bases[0], step, bases[0].T)] if poly.is_scalar else []
        for position in poly.indices:
            spread = [self.infer("sum_up", [part], position) for part in spread]
        return spread

    def subexpressions(self, op: Op | None = None) -> list[Poly]:
        """The user's own groupings in normal form: all, or those directly under one kind of node."""
        found = []
        free = frozenset().union(*(term.free for term in self.terms))
        for term in subterms(*self.terms):
            for arg in term.args if op in (None, term.op) else ():
                if arg.free <= free and arg.op not in STATEMENTS:
                    with suppress(*FAILURES):
                        found.append(self.context.read(arg))
        return [poly for poly in dict.fromkeys(found) if poly and not self.context.missing(poly)]

    def scalar_facts(self, around: Poly | None = None, more: Sequence[Step] = ()) -> list[Step]:
        """The facts about scalars, in normal form; with `around`, those that bear on it."""
        steps = [equation.step for equation in self.equations if equation.step.poly.is_scalar]
        for step in (*self.signs, *more):
            if step.poly.is_scalar:
                with suppress(*FAILURES):
                    steps += [self.rewritten(part) for part in self._instances(step, around)]
        steps = list({step.fact: step for step in steps if not is_evident(step.fact)}.values())
        if around is None:
            return steps
        reached, chosen = _unknowns(around), []
        while found := [step for step in steps if step not in chosen and _unknowns(step.poly) & reached]:
            chosen += found
            reached = reached.union(*(_unknowns(step.poly) for step in found))
        return chosen

    def _instances(self, step: Step, around: Poly | None) -> list[Step]:
        """A fact that holds at every index, at the positions that a poly mentions."""
        places = [] if around is None else [a.args[0] for a in nested_atoms(around) if a.kind is Kind.UNIT]
        steps = [step]
        for position in step.poly.indices if places else ():
            fitting = [p for p in dict.fromkeys(places) if self.context.read.is_within(p, position.args[0])]
            fitting = [place for place in fitting if around is not None and place.symbols <= around.symbols]
            steps = [
                self.infer("instantiate", [part], position, place) for part in steps for place in fitting
            ]
        return steps

    def by_arithmetic(
        self, kind: Is, poly: Poly, more: Sequence[Step] = (), exponents: Sequence[Poly] = ()
    ) -> Step | None:
        goal = Fact(kind, poly)
        with suppress(*FAILURES):
            if is_evident(goal):
                return self.infer("arithmetic", (), kind, poly)
            facts = self.scalar_facts(sum(exponents, poly) if exponents else poly, more)
            known = [step.fact for step in facts]
            if not _is_hopeless(goal, known) and follows(goal, known, exponents):
                return self.infer("arithmetic", facts, kind, poly, *exponents)
        return None

    def is_nonzero(self, scalar: Poly) -> bool:
        if is_evidently_nonzero(scalar) or not self.context.missing(
            reciprocal(scalar), [s.fact for s in self.vouchers]
        ):
            return True
        key = (scalar, len(self.signs) + sum(equation.step.poly.is_scalar for equation in self.equations))
        if key not in self._nonzero:
            size = sum(len(step.poly.terms) for step in self.scalar_facts(scalar))
            is_small = size <= _MOST_TERMS_FOR_A_DIVISOR
            step = self.by_arithmetic(Is.NONZERO, scalar) if is_small else None
            self._nonzero[key] = step is not None
            if step:
                self.vouchers.append(step)
        return self._nonzero[key]


def _moments_built_in(context: Context) -> set[Term]:
    """The equations that the normal form takes from a law anyway. They would be read, slowly, as 0 = 0."""
    laws = [law for subject, law in context.read.setting.laws.items() if subject.op is Op.SYMBOL]
    return {
        equation
        for law in laws
        if law.op is Op.LAW and law_statements.has_two_moments(law)
        for equation in moment_equations(law)
    }


def _unknowns(poly: Poly) -> set[Atom]:
    found = set()
    for atom in poly.atoms():
        found.add(atom)
        if atom.kind in (Kind.FACTOR, Kind.ABS, Kind.LOG, Kind.EXP, Kind.POWER) or is_indicator(atom):
            found.update(*map(_unknowns, atom.args))
        elif atom.kind is Kind.TRACE:
            found.update(*(_unknowns(letter.args[0]) for letter in atom.data if letter.kind is Kind.UNIT))
    return found


def _is_hopeless(goal: Fact, facts: list[Fact]) -> bool:
    """One atom that nothing is known about, or a goal that fails at a sample point."""
    atom = goal.poly.atom
    is_unknown = not facts and atom is not None and atom.sign < Sign.POSITIVE and atom.kind is not Kind.ABS
    is_unknown &= atom is None or not atom.is_binary
    return is_unknown or has_counterexample(goal, facts)

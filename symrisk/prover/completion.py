"""Noncommutative Gröbner completion: turning equations into rewrite rules that agree with each other."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from symrisk.errors import Undecided
from symrisk.kernel import Context, Fact, Is, Rejected, Step, infer
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.inverses import selector
from symrisk.kernel.normal_form.poly import (
    Atom,
    Poly,
    Word,
    constant,
    of,
    of_scalars,
    of_word,
    product,
    total,
    word_weight,
)
from symrisk.kernel.normal_form.rational_functions import (
    factorise,
    power_of_factor,
    reciprocal,
    split_content,
    together,
)
from symrisk.kernel.normal_form.rewrite import Rewriter, RewriteRule, find, order, readings
from symrisk.kernel.normal_form.sums import settle
from symrisk.prover.nested_atoms import may_contain

UNIT = constant(1)
FAILURES = (Undecided, Rejected)


def first_of(*methods: Callable[[], Step | None]) -> Step | None:
    """The step from the first method that gives one."""
    for method in methods:
        with suppress(*FAILURES):
            if step := method():
                return step
    return None


@dataclass(eq=False)
class Equation:
    step: Step
    rule: RewriteRule
    is_live: bool = True

    @property
    def lead(self) -> Poly:
        return Poly({(self.rule.scalars, self.rule.word): 1}, self.step.poly.shape)


class Completion:
    def __init__(self, context: Context, is_nonzero: Callable[[Poly], bool]) -> None:
        self.context = context
        self.equations: list[Equation] = []
        self.vouchers: list[Step] = []  # facts that show some inverse to exist
        self._inverse_letters: dict[Atom, Atom] = {}  # the pairs that cancel as they are multiplied
        self._is_nonzero = is_nonzero
        self._queue: list[tuple[int, int, Callable[[], Step | None]]] = []
        self._serial = count()
        self._seen: set[Poly] = set()

    def infer(self, name: str, premises: Iterable[Step] = (), *parameters: object) -> Step:
        """A kernel step, with the premises added that vouch for the inverses in its parameters."""
        return infer(self.context, name, self._vouched(list(premises), parameters), *parameters)

    def _vouched(self, steps: list[Step], parameters: tuple[object, ...]) -> list[Step]:
        for poly in (parameter for parameter in parameters if isinstance(parameter, Poly)):
            missing = self.context.missing(poly, [step.fact for step in steps])
            for voucher in self.vouchers if missing else ():
                left = self.context.missing(poly, [step.fact for step in (*steps, voucher)])
                if len(left) < len(missing):
                    steps, missing = [*steps, voucher], left
                if not missing:
                    break
        return steps

    def _rewritten(self, poly: Poly) -> tuple[Poly, list[Step]]:
        rewriter = Rewriter([equation.rule for equation in self.equations], self.context.read)
        normal = rewriter.normal(poly)
        return normal, [self.equations[at].step for at in sorted(rewriter.used)]

    def normal(self, poly: Poly) -> Poly:
        return self._rewritten(poly)[0]

    def simplified(self, poly: Poly) -> tuple[Poly, Step]:
        """The normal form, and the step that says the poly less it is 0."""
        normal, used = self._rewritten(poly)
        premises = tuple(self._vouched(list(used), (poly,)))
        if self.context.missing(poly, [step.fact for step in premises]):
            raise Undecided("an inverse is not known to exist")
        step = Step("difference", premises, (poly, len(used)), Fact(Is.ZERO, settle(poly - normal)))
        if used:
            self.vouchers.append(step)
        return normal, step

    def rewritten(self, step: Step) -> Step:
        normal, used = self._rewritten(step.poly)
        if normal == step.poly:
            return step
        return Step("rewrite", (step, *used), (), Fact(step.fact.kind, settle(normal)))

    def times(self, left: Poly, step: Step, right: Poly = UNIT) -> Step:
        return step if left == UNIT == right else self.infer("multiply", [step], left, right)

    def placed(self, step: Step, left: Word, right: Word, is_traced: bool) -> Step:
        step = self.times(of_word(left), step, of_word(right))
        return self.infer("trace", [step]) if is_traced else step

    def add(self, step: Step) -> None:
        self.later(0, lambda: step)

    def later(self, weight: int, make: Callable[[], Step | None]) -> None:
        heapq.heappush(self._queue, (weight, next(self._serial), make))

    def advance(self, most_weight: float = float("inf")) -> bool:
        """Take one more equation in. False if none that light is waiting."""
        while self._queue and self._queue[0][0] <= most_weight:
            with suppress(*FAILURES):
                step = heapq.heappop(self._queue)[2]()
                if (
                    step is not None
                    and (step := self.rewritten(step)).poly
                    and self._insert(self._monic(step))
                ):
                    return True
        return False

    def _monic(self, step: Step) -> Step:
        """Divide out the factors that are known not to be 0."""
        numerator, denominator = together(step.poly)
        if not numerator:
            raise Undecided("the equation says nothing")
        step = self.times(of_scalars((atom, -power) for atom, power in denominator), step)
        if step.poly.is_scalar:
            return self._monic_scalar(step)
        groups = step.poly.by_word()
        lead = groups[max(groups, key=lambda word: (word_weight(word), word))]
        common = self._nonzero_part(lead)
        if common != lead and len(groups) > 1:
            common = self._nonzero_part(split_content(step.poly)[0])
        return self.times(reciprocal(common), step)

    def _nonzero_part(self, scalar: Poly) -> Poly:
        number, factors = factorise(scalar)
        return product(
            [constant(number), *(power_of_factor(f, k) for f, k in factors if self._is_nonzero(f))]
        )

    def _monic_scalar(self, step: Step) -> Step:
        factors = factorise(step.poly)[1]
        kept = [(f, k) for f, k in factors if not self._is_nonzero(f)] if len(factors) > 1 else factors
        if any(power != 1 for _, power in kept) and kept:
            return self.infer("arithmetic", [step, *self.vouchers], Is.ZERO, product(f for f, _ in kept))
        if kept != factors:
            step = self.times(
                reciprocal(product(power_of_factor(*f) for f in factors if f not in kept)), step
            )
        ranked = order(max(step.poly.terms, key=order))[2]
        if len(ranked) > 1:
            _, atom, power = ranked[0]
            tops = [
                (dict(scalars), n) for (scalars, _), n in step.poly.terms.items() if (atom, power) in scalars
            ]
            coefficient = total(of_scalars({**powers, atom: 0}.items()) * n for powers, n in tops)
            if self._nonzero_part(coefficient) == coefficient:
                return self.times(reciprocal(coefficient), step)
        return step

    def _insert(self, step: Step) -> bool:
        if not step.poly or step.poly in self._seen:
            return False
        self._seen.add(step.poly)
        new = Equation(step, RewriteRule(step.poly))
        alone = Rewriter([new.rule], self.context.read)
        parts = [letter.upright for letter in (*new.rule.word, *(atom for atom, _ in new.rule.scalars))]
        for old in self.equations:
            lead = old.lead
            may_change = new.rule.indices or all(
                any(may_contain(atom, part) for atom in lead.atoms()) for part in parts
            )
            if may_change and alone.normal(lead) != lead:
                old.is_live = False
                self._seen.discard(old.step.poly)
                self.add(old.step)
        self.equations = [*(old for old in self.equations if old.is_live), new]
        self.vouchers += [step] if self.context.missing(step.poly) else []
        self._queue_consequences(new)
        return True

    def _queue_consequences(self, new: Equation) -> None:
        step, word = new.step, new.rule.word
        if not step.poly.is_scalar:
            self.later(0, lambda: self.infer("transpose", [step]) if word else self.infer("trace", [step]))
        self._queue_cancellations(new)
        for inner in (atom for atom in step.poly.atoms() if atom.kind is Kind.TRACE and word):
            for spelling in readings(inner.data):
                for at in find(spelling, word):
                    self.later(0, partial(self.placed, step, spelling[:at], spelling[at + len(word) :], True))
        for start, end in _columns_in(word):
            self.later(word_weight(word), partial(self.placed, step, (), word[start:end], False))
        for old in self.equations:
            for first, second in [(new, new)] if old is new else [(new, old), (old, new)]:
                for before, after in _overlaps(first.rule, second.rule):
                    weight = word_weight(first.rule.word + after) or 2 * max(
                        a.weight for a in first.lead.atoms()
                    )
                    self.later(weight, partial(self._critical_pair, first, second, before, after))

    def note_inverse(self, inverse: Atom) -> None:
        """A letter and its inverse cancel with no equation, so their overlaps are queued apart."""
        inverted = inverse.args[0].atom
        if inverted is not None and inverse not in self._inverse_letters:
            for one, other in ((inverse, inverted), (inverse.T, inverted.T)):
                self._inverse_letters.update({one: other, other: one})
            for equation in self.equations:
                self._queue_cancellations(equation)

    def _queue_cancellations(self, equation: Equation) -> None:
        step, word = equation.step, equation.rule.word
        for left in self._undoing(word[0].T) if word else ():
            self.later(word_weight(word), partial(self.times, left.T, step))
        for right in self._undoing(word[-1]) if word else ():
            self.later(word_weight(word), partial(self.times, UNIT, step, right))

    def _undoing(self, letter: Atom) -> list[Poly]:
        """The letters that multiplication cancels against this one, from the right."""
        if letter.kind is Kind.BLOCK and letter.flipped:
            return [selector(letter.data[0], part) for part in range(len(letter.data[0]))]
        return [of(self._inverse_letters[letter])] if letter in self._inverse_letters else []

    def _critical_pair(self, first: Equation, second: Equation, left: Word, right: Word) -> Step | None:
        if not (first.is_live and second.is_live):
            return None
        powers = [dict(equation.rule.scalars) for equation in (first, second)]
        both = {atom: max(own.get(atom, 0) for own in powers) for atom in (*powers[0], *powers[1])}
        one, other = (
            of_scalars((atom, power - own.get(atom, 0)) for atom, power in both.items())
            * reciprocal(constant(equation.step.poly.terms[equation.rule.scalars, equation.rule.word]))
            for own, equation in zip(powers, (first, second), strict=True)
        )
        sides = [self.times(one, first.step, of_word(right)), self.times(-other * of_word(left), second.step)]
        return self.infer("add", sides)


def _columns_in(word: Word) -> list[tuple[int, int]]:
    """The subwords that end at the column of an outer product, and that the word can multiply."""
    ends = [at for at, letter in enumerate(word) if at and letter.is_row]
    return [(at, end) for end in ends for at in range(end) if word[at].shape.rows is word[-1].shape.columns]


def _overlaps(first: RewriteRule, second: RewriteRule) -> Iterator[tuple[Word, Word]]:
    """The words with `first.word + right == left + second.word`."""
    if not first.is_usable or not second.is_usable:
        return
    if not first.word and not second.word:
        shared = {atom for atom, _ in first.scalars} & {atom for atom, _ in second.scalars}
        if shared and first.scalars < second.scalars:
            yield (), ()
    shortest = min(len(first.word), len(second.word))
    for size in range(1, shortest + (first.scalars != second.scalars)):
        if first.word[-size:] == second.word[:size]:
            yield first.word[:-size], second.word[size:]

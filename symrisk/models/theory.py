"""The linear model as a problem for the engine. No formula for a risk is written here, or anywhere."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from symrisk.caches import across_calls
from symrisk.deriving import Derivation, derivation, shortest
from symrisk.deriving.rewrites import added
from symrisk.deriving.shortest_form import MOMENTS, Shortener, contains
from symrisk.errors import Undecided
from symrisk.express import express
from symrisk.kernel import Theorem, root_goal
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import SCALAR, ZERO, Given, Op, Problem, Term, build, substitute, subterms
from symrisk.language.traverse import rebuild
from symrisk.printing import Line, summands, text
from symrisk.prover.theorems import theorem

LABELS = ("squared bias", "variance", "noise")


@dataclass(frozen=True)
class Premises:
    hypotheses: tuple[Term, ...]
    names: tuple[Term, ...]

    def problem(self, goal: Term) -> Problem:
        return Problem((Given("", self.hypotheses, defines=self.names),), goal)


@dataclass(frozen=True)
class Prediction(Premises):
    """A prediction of a target, under the hypotheses. `fixed` are the random variables beside the noises."""

    value: Term
    signal: Term
    target: Term
    fixed: tuple[Term, ...]

    @property
    def error(self) -> Term:
        return build.subtract(self.value, self.target)

    @property
    def risk(self) -> Term:
        return mean_square(self.error)

    @property
    def parts(self) -> tuple[Term, ...]:
        """The squared bias, the variance and the noise, as they are defined."""
        mean = build.expectation(self.value, self.fixed)
        pairs = ((mean, self.signal), (self.value, mean), (self.target, self.signal))
        return tuple(mean_square(build.subtract(*pair)) for pair in pairs)


class RiskParts(NamedTuple):
    """Closed forms of the three parts. The theorems say so of each, and then that they add up to the risk."""

    parts: tuple[Term, ...]
    theorems: tuple[Theorem, ...]


def mean_square(term: Term) -> Term:
    return build.expectation(build.power(term, 2))


def proved(prediction: Premises, claim: Term) -> Theorem | None:
    return theorem(root_goal(prediction.problem(claim)))


def certified(prediction: Premises, claim: Term) -> Theorem:
    if found := proved(prediction, claim):
        return found
    raise Undecided(f"the kernel could not confirm that {text(claim)}")


@across_calls
def closed_form(prediction: Premises, moment: Term) -> tuple[Term, Theorem]:
    """Multiplied out, which is quick to find and to evaluate."""
    return _closed_form(prediction, moment)


def _closed_form(prediction: Premises, moment: Term) -> tuple[Term, Theorem]:
    short = Shortener(root_goal(prediction.problem(moment)))
    found = express(short.reduced(short.read(moment)))
    if contains(found, *MOMENTS):
        raise Undecided(f"the model does not settle {text(moment)}: it comes to {text(found)}")
    return found, certified(prediction, build.equation(moment, found))


@across_calls
def without_expanding(prediction: Premises, moment: Term, equal_to: Term) -> Term:
    """A closed form of the moment, found from another form of it whose sums of constants are kept whole."""
    sums = (part for part in subterms(equal_to) if part.op is Op.ADD and not is_random(part))
    letters = {part: build.symbol(rf"G_{{\text{{sum {at}}}}}", *part.shape) for at, part in enumerate(sums)}

    def hidden(term: Term) -> Term:
        return letters.get(term) or rebuild(term, list(map(hidden, term.args)))

    found = closed_form(prediction, hidden(equal_to))[0]
    formula = substitute(found, {letter: part for part, letter in letters.items()})
    certified(prediction, build.equation(moment, formula))
    return formula


@across_calls
def folded(prediction: Premises, moment: Term) -> Term:
    """A closed form as it would be written by hand."""
    found = shortest(root_goal(prediction.problem(moment)), moment, prediction.names)
    return closed_form(prediction, moment)[0] if found is moment else found


@across_calls
def split(prediction: Prediction) -> RiskParts:
    """The parts are found in one call, so that they share their work."""
    parts, theorems = zip(*(_closed_form(prediction, part) for part in prediction.parts), strict=True)
    return RiskParts(
        parts, (*theorems, certified(prediction, build.equation(prediction.risk, build.add(*parts))))
    )


@across_calls
def worked(prediction: Prediction) -> tuple[Derivation, tuple[Term, ...]]:
    """The steps from the risk to its labelled parts, and those parts. A label is put on only once proved."""
    steps = derivation(prediction.problem(prediction.risk))
    parts = None
    for count in range(len(steps.lines), 0, -1):  # the last lines may have merged the parts
        term = steps.lines[count - 1].term
        if not contains(term, *MOMENTS) and (parts := _recognised(prediction, summands(term))):
            steps = replace(steps, lines=steps.lines[:count], theorems=steps.theorems[:count])
            break
    parts = parts or tuple(folded(prediction, part) for part in prediction.parts)
    # A product of one factor prints in brackets, and so takes one brace.
    braced = {
        label: build.node(Op.MULTIPLY, part) if part.op is Op.ADD else part
        for label, part in zip(LABELS, parts, strict=True)
        if part is not ZERO
    }
    if not braced:
        return steps, parts
    if summands(steps.term) != list(braced.values()):
        last = build.add(*braced.values())
        step = certified(prediction, build.equation(steps.term, last))
        line = Line("=", last, ("group by source",))
        steps = replace(steps, lines=(*steps.lines, line), theorems=(*steps.theorems, step))
    return steps.labelled(list(braced)), parts


def _recognised(prediction: Prediction, written: list[Term]) -> tuple[Term, ...] | None:
    """The three parts, if the summands are those parts in order. A part that is 0 has no summand."""
    parts = []
    for definition in prediction.parts:
        runs = (added(written[:count], SCALAR) for count in (1, 0, *range(2, len(written) + 1)))
        part = next((run for run in runs if proved(prediction, build.equation(definition, run))), None)
        if part is None:
            return None
        parts.append(part)
        written = written[0 if part is ZERO else len(summands(part)) :]
    return None if written else tuple(parts)

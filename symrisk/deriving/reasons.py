"""The words beside a line. What a step used is read off its certificate and its random variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from symrisk.deriving.length import MARK, length
from symrisk.deriving.rewrites import factors_of, unsigned
from symrisk.deriving.shortest_form import FAILURES, Shortener
from symrisk.kernel import Goal, Leaf, Proof, Step, Theorem, subgoals
from symrisk.kernel.check import in_order
from symrisk.kernel.normal_form.free_moments import degree
from symrisk.kernel.normal_form.inverses import inverse
from symrisk.kernel.normal_form.poly import Atom, Poly
from symrisk.kernel.normal_form.record import Known
from symrisk.language import Domain, Op, Term, build, law_statements, subterms, transform
from symrisk.language.auxiliary import auxiliary
from symrisk.printing import Prose, summands

DEFINITION, RECURRENCE = "definition of ", "by the recurrence"
_LONGEST_FORMULA = 9 * MARK
_RULES = {
    "penrose": "the Penrose conditions",
    "determinant_of_product": "det(AB) = det(A) det(B)",
    "determinant_of_update": "Sylvester's determinant identity",
}
# How each theorem is cited, and whether the variable follows. For one variable only the first is cited.
_THEOREMS = {
    Known.TOTAL_EXPECTATION: ("total expectation, by the law of ", True),
    Known.NORMAL_TAILS: ("the normal distribution function", False),
    Known.INVERSE_WISHART: ("inverse-Wishart mean", False),
    Known.ROTATION: ("rotation invariance of ", True),
    Known.CHI_SQUARED: ("the chi-squared law of the squared length of ", True),
    Known.NORMAL_GENERATING_FUNCTION: ("the normal moment generating function", False),
    Known.NORMAL_ABSOLUTE_MOMENTS: ("the normal law of ", True),
    Known.ISSERLIS: ("Isserlis' theorem for the normal ", True),
    Known.NAMED_LAW: ("the law of ", True),
    Known.CUMULANTS: ("the cumulants of ", True),
}


def listed(clauses: Iterable[Prose], separator: str = ", ", last: str | None = None) -> Prose:
    """Clauses in a row, each once."""
    distinct = [clause for clause in dict.fromkeys(clauses) if clause]
    joints = ["", *[separator] * (len(distinct) - 2), last or separator]
    return tuple(
        part for joint, clause in zip(joints, distinct, strict=False) for part in (joint, *clause) if part
    )


def named(terms: Iterable[Term]) -> Prose:
    return listed(((term,) for term in terms), ", ", " and ")


def is_brief(term: Term) -> bool:
    return length(term) <= _LONGEST_FORMULA


def leaves(goal: Goal, proof: Proof) -> Iterator[tuple[Goal, Leaf]]:
    if isinstance(proof, Leaf):
        yield goal, proof
    else:
        for subgoal, part in zip(subgoals(goal, proof.rule, *proof.parameters), proof.parts, strict=True):
            yield from leaves(subgoal, part)


def givens_used(theorem: Theorem, stated: Sequence[Term]) -> list[Prose]:
    cited = (
        goal.hypotheses[step.parameters[0]]
        for goal, leaf in leaves(theorem.goal, theorem.proof)
        for step in in_order(leaf.last)
        if step.rule == "given"
    )
    return [_without_ranges(hypothesis) for hypothesis in dict.fromkeys(cited) if hypothesis in stated]


def facts_used(theorem: Theorem, stated: Sequence[Term], short: Shortener) -> list[Prose]:
    """The givens that a certificate cites, and then the laws of inverses and determinants."""
    steps = [step for _, leaf in leaves(theorem.goal, theorem.proof) for step in in_order(leaf.last)]
    laws = [_inverse_law(step, short, theorem.goal.claim) for step in steps if step.rule == "inverse_law"]
    laws += [(_RULES[step.rule],) for step in steps if step.rule in _RULES]
    return [clause for clause in dict.fromkeys([*givens_used(theorem, stated), *laws]) if clause]


def _without_ranges(statement: Term) -> Prose:
    """A statement about every index, as people write it."""
    if statement.op is not Op.FOR_ALL:
        return (statement,)
    guards = named(statement.args[4:])
    return (*_without_ranges(statement.args[1]), *((" for ", *guards) if guards else ()))


def _inverse_law(step: Step, short: Shortener, claim: Term) -> Prose:
    with suppress(*FAILURES):
        written = short.written(inverse(step.premises[0].poly))
        for power in (part for part in subterms(written) if part.op is Op.POWER and not part.is_scalar):
            power = build.inverse(unsigned(power.args[0])[1])
            if power in subterms(*claim.args[1:]) and (law := _shifted_law(power)):
                return (law,)
            law = build.equation(build.multiply(power, power.args[0]), build.identity(power.shape.rows))
            return (law,) if length(law) < 1.6 * _LONGEST_FORMULA else ("an inverse cancels",)
    return ()


def _shifted_law(power: Term) -> Term | None:
    """(G + λI)⁻¹G - I = -λ(G + λI)⁻¹: the law of an inverse that stays in the line."""
    *rest, shift = summands(power.args[0])
    *scales, unit = factors_of(shift)
    if not rest or unit.op is not Op.IDENTITY:
        return None
    gap = build.subtract(build.multiply(power, build.add(*rest)), unit)
    return build.equation(gap, build.negate(build.multiply(*scales, power)))


def projections(short: Shortener, old: Term, new: Term) -> list[Prose]:
    """What a reader wants to hear of a named projection that a line has made simpler."""
    found: list[Prose] = []
    for name in (t for t in subterms(old) if t.op is Op.NAMED and t.is_square and not t.is_scalar):
        square, trace = build.power(name, 2), build.trace(name)
        if short.reduced(short.read(square) - short.read(name)) or old is square:
            continue
        if _highest_power(short, old, name) > max(1, _highest_power(short, new, name)):
            found.append((build.equation(square, name),))
        is_traced = [
            any(t.op is Op.TRACE and name in subterms(t) for t in subterms(side)) for side in (old, new)
        ]
        if (
            found
            and is_traced == [True, False]
            and is_brief(value := short.evaluated(trace))
            and value is not trace
        ):
            found.append((build.equation(trace, value),))
    return found


def _highest_power(short: Shortener, term: Term, name: Term) -> int:
    letter = auxiliary("0", name.shape)
    return degree_in(short.read(transform(term, lambda part: letter if part is name else part)), letter) or 0


def random_variables(*terms: Term) -> list[Term]:
    """In the order in which they are written."""
    return [t for t in subterms(*terms) if t.op in (Op.SYMBOL, Op.FAMILY) and t.domain is Domain.RANDOM]


def degree_in(poly: Poly, variable: Term) -> int | None:
    """None if the poly is no polynomial in the variable."""

    def has_it(atom: Atom) -> bool:
        return any(symbol.data is variable for symbol in atom.symbols)

    return degree(poly, lambda atom: atom.data is variable and not atom.args, has_it)


def independence(short: Shortener, variables: Sequence[Term]) -> Prose:
    """What is given about the independence of these variables."""
    atoms = {short.read.setting.atom(variable): variable for variable in variables}
    blocks = short.read.randomness.blocks(frozenset(atoms))
    groups = [[variable for atom, variable in atoms.items() if atom in block] for block in blocks]
    groups.sort(key=lambda group: [variables.index(variable) for variable in group])
    if len(groups) < 2:
        return ()
    return (build.independent(*(g[0] if len(g) == 1 else build.node(Op.GROUP, *g) for g in groups)),)


def _is_centred(short: Shortener, law: Term) -> bool:
    return law.op is not Op.FOR_ALL and not short.read(law_statements.mean(law))


def zero_means(short: Shortener, products: Sequence[tuple[Term, Term]]) -> Prose:
    """For each product, one variable of mean 0 that it is linear in."""
    laws = short.read.setting.laws
    centred: list[Term] = []
    for left, right in products:
        own = [v for v in random_variables(right, left) if v in laws and _is_centred(short, laws[v])]
        linear = [v for v in own if {degree_in(short.read(side), v) for side in (left, right)} == {0, 1}]
        centred += [] if set(linear) & set(centred) else linear[:1]
    if len(centred) == 1 and centred[0].op is Op.SYMBOL:
        return (build.equation(build.expectation(centred[0]), build.zeros(centred[0].shape)),)
    return ("zero means",) if centred else ()


def is_by_named_law(short: Shortener, moment: Term) -> bool:
    """If so, its value is no given, and cannot be its own reason."""
    short.read(moment)
    return any(
        use.theorem in (Known.NAMED_LAW, Known.TOTAL_EXPECTATION) for use in short.read.record.behind(moment)
    )


def laws_used(short: Shortener, moment: Term) -> list[Prose]:
    """The theorems by which the normal form found a mean or a covariance, as it recorded them."""
    short.read(moment)
    uses = short.read.record.behind(moment)
    variables = random_variables(*moment.args[: 2 if moment.op is Op.COVARIANCE else 1])
    theorems = {v: [use.theorem for use in uses if use.variable is v] for v in variables}
    plain = [variable for variable in variables if theorems[variable] == [Known.GIVEN_MOMENTS]]
    found: list[Prose] = [("the mean and variance of ", *named(plain))] if plain else []
    for variable in variables:
        deepest = next((theorem for theorem in _THEOREMS if theorem in theorems[variable]), None)
        if deepest is not None:
            words, names_variable = _THEOREMS[deepest]
            found.append((words, variable) if names_variable else (words,))
    found.append(independence(short, variables))
    others = dict.fromkeys(use.theorem for use in uses if use.variable is None)
    return [*found, *((str(theorem),) for theorem in others)]

"""Rules that show which named law a function of some variables has."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symrisk.kernel.context import Rejected, require
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.atoms import Kind
from symrisk.kernel.normal_form.differentiation import RULES, derivative
from symrisk.kernel.normal_form.expectation import is_affine
from symrisk.kernel.normal_form.free_moments import degree
from symrisk.kernel.normal_form.poly import Atom, Poly, constant, of, total
from symrisk.kernel.normal_form.rational_functions import cancel, is_zero, reciprocal
from symrisk.kernel.normal_form.scalar_functions import exp, log_abs
from symrisk.kernel.normal_form.stated_laws import Formulas
from symrisk.kernel.normal_form.substitution import map_atoms, needs, nested_atoms, rebuild, substitute
from symrisk.kernel.normal_form.sums import settle
from symrisk.kernel.normal_form.translate import Translator
from symrisk.kernel.sequent import Goal, moment_equations, replaced
from symrisk.language import ZERO, Domain, Op, Term, build, law_statements, unfold
from symrisk.language.conditions import is_integer
from symrisk.language.laws import LAWS, Form
from symrisk.language.table_formulas import Expr, term_of


def claimed_law(goal: Goal) -> tuple[Term, Sequence[Term]]:
    """The LAW in the claim, and what it is conditional on."""
    law, *given = goal.claim.args if goal.claim.op is Op.CONDITIONAL else [goal.claim]
    require(law.op is Op.LAW, "the claim is not the law of one subject")
    parameters = list(zip(law.args[1:], LAWS[law.data].parameter_forms, strict=True))
    require(
        all(law_statements.is_function_of(term, given) for term, _ in parameters), "a parameter is random"
    )
    counts = [term for term, form in parameters if form is Form.COUNT]
    require(all(_is_whole(goal, count) for count in counts), "a count may not be a whole number")
    return law, given


def _is_whole(goal: Goal, term: Term) -> bool:
    if term.op in (Op.ADD, Op.NEGATE, Op.MULTIPLY, Op.NAMED):
        return all(_is_whole(goal, part) for part in (term.args[:1] if term.op is Op.NAMED else term.args))
    laws = (h.args[0] if h.op is Op.CONDITIONAL else h for h in goal.hypotheses)
    return is_integer(term) or any(
        h.op is Op.LAW and h.args[0] is term and LAWS[h.data].is_discrete for h in laws
    )


def same_law(goal: Goal, stated: Term) -> list[Goal]:
    """A hypothesis gives this law, with a subject and parameters that are equal to those claimed."""
    law, given = claimed_law(goal)
    known, *conditions = stated.args if stated.op is Op.CONDITIONAL else [stated]
    known = law_statements.marginal(known, law.args[0]) or known
    is_alike = known.op is Op.LAW and known.data == law.data and set(conditions) == set(given)
    require(stated in goal.hypotheses and is_alike, "no hypothesis gives this law")
    pairs = zip(law.args, known.args, strict=True)
    return [goal.asking(build.equation(one, other)) for one, other in pairs if one is not other]


def generalise(goal: Goal, term: Term, symbol: Term) -> list[Goal]:
    """What holds of any variable with the law of a term holds of that term."""
    has_law = any(h.op is Op.LAW and h.args[0] is term and h.data != "any" for h in goal.hypotheses)
    require(has_law and is_random(term), "the term has no law")
    is_like = symbol.op is Op.SYMBOL and symbol.domain is Domain.RANDOM and symbol.shape == term.shape
    require(is_like and symbol.name not in {v.name for v in goal.free}, "this is no new random variable")
    hypotheses = (replaced(h, term, symbol) for h in goal.hypotheses)
    return [Goal(tuple(dict.fromkeys(hypotheses)), replaced(goal.claim, term, symbol))]


def apart(goal: Goal) -> list[Goal]:
    """Functions of independent variables are independent."""
    require(goal.claim.op is Op.INDEPENDENT and len(goal.claim.args) > 1, "the claim is no independence")
    read = goal.fresh_context().read
    groups = [frozenset(read.setting.atom(v) for v in part.free if is_random(v)) for part in goal.claim.args]
    blocks = read.randomness.blocks(frozenset().union(*groups))
    require(
        all(sum(not block.isdisjoint(g) for g in groups) <= 1 for block in blocks), "they may be dependent"
    )
    return []


def _near_zero(goal: Goal, count: int) -> tuple[Translator, list[Atom]]:
    """A translator to which some new variables are as near to 0 as need be."""
    read = goal.fresh_context().read
    small = [read.setting.atom(build.symbol(f"small variable {at}")) for at in range(count)]
    read.setting.near_zero = tuple(small)
    return read, small


def _without_magnitudes(poly: Poly, small: Sequence[Atom]) -> Poly:
    """Near 0, |f| is f or -f if f is a number other than 0 there."""

    def image(atom: Atom) -> Poly | None:
        if atom.symbols.isdisjoint(small) or not atom.args:
            return None
        is_magnitude = atom.kind is Kind.ABS and not needs(atom.args[0])
        if is_magnitude and (number := substitute(atom.args[0], dict.fromkeys(small, constant(0))).number):
            return atom.args[0] * (1 if number > 0 else -1)
        return rebuild(atom, lambda inner: _without_magnitudes(inner, small))

    return map_atoms(poly, image)


def _of_power(atom: Atom, along: Callable[[Poly], Poly]) -> Poly:
    """A derivative that keeps the power as a factor. The base of one in a transform is not 0."""
    base, exponent = atom.args
    return of(atom) * exponent * along(base) * reciprocal(base)


def _require_proportional(one: Poly, other: Poly, variable: Atom) -> None:
    """Two transforms that agree at 0 are equal if their logarithms have one derivative."""
    is_known = not any(atom.kind in (Kind.MOMENT, Kind.INFINITE) for atom in nested_atoms(one, other))
    rules = {**RULES, Kind.POWER: _of_power}
    gap = derivative(one, variable, rules) * other - one * derivative(other, variable, rules)
    require(is_known and one and other and is_zero(cancel(gap)), "the transforms differ")


def generating_function(goal: Goal) -> list[Goal]:
    """Given c, X has the generating function M if exp(tX) - M(t) is orthogonal to exp(u·c) near u = 0."""
    law, given = claimed_law(goal)
    formula = LAWS[law.data].generating_function
    if formula is None or not all(
        term.is_scalar and term.op is not Op.FAMILY for term in (law.args[0], *given)
    ):
        raise Rejected("this is no law of a scalar with a generating function")
    read, (t, *others) = _near_zero(goal, 1 + len(given))
    tilt = exp(total(of(u) * read(term) for u, term in zip(others, given, strict=True)))
    formulas = Formulas(read, law)
    formulas.require(LAWS[law.data].converges, of(t))
    actual, claimed = (
        read.randomness.mean(value * tilt, frozenset())
        for value in (exp(of(t) * read(law.args[0])), formulas.at(formula, of(t)))
    )
    _require_proportional(
        _without_magnitudes(actual, [t, *others]), _without_magnitudes(claimed, [t, *others]), t
    )
    return []


def power_means(goal: Goal) -> list[Goal]:
    """The means of |X - c|ˢ near s = 0 fix the law of |X - c|, and so that of a one-sided or symmetric X."""
    law, given = claimed_law(goal)
    row = LAWS[law.data].power_mean
    if row is None or given or not law.args[0].is_scalar:
        raise Rejected("this is no law of a scalar whose power means are known")
    read, (s,) = _near_zero(goal, 1)
    offset = build.subtract(law.args[0], term_of(row.centre(*law_statements.parameters(law))))
    formulas, value = Formulas(read, law), cancel(read(offset))
    formulas.require(row.converges, of(s))
    actual = read.randomness.mean(exp(of(s) * log_abs(value)), frozenset())
    _require_proportional(actual, formulas.at(row.value, of(s)), s)
    if not row.is_symmetric:
        return [goal.asking(build.relation(offset, ">=", ZERO))]
    require(any(_is_odd_in(read, value, v) for v in value.randoms), "the subject may not be symmetric")
    return []


def _is_odd_in(read: Translator, value: Poly, variable: Atom) -> bool:
    """Whether the value changes its sign with that of a variable that is symmetric given the rest."""
    is_alone = frozenset([variable]) in read.randomness.blocks(value.randoms)
    laws = [found.law for _, found in read.randomness.conditional_laws(frozenset([variable]), value.randoms)]
    for law in filter(None, [*laws, read.randomness.law(variable) if is_alone else None]):
        row = LAWS[law.name].power_mean
        if law.formulas and row and row.is_symmetric and of(variable).is_scalar:
            return is_zero(value + substitute(value, {variable: law.formulas(row.centre) * 2 - of(variable)}))
    return False


def gradient_form(read: Translator, one: Poly, other: Poly) -> Poly:
    """∇fᵀ Σ ∇g, for two polynomials of degree at most 2 in independent normal columns of covariance Σ."""
    variables = one.randoms | other.randoms
    degrees = [
        degree(poly, lambda a: a.upright in variables, lambda a: bool(a.randoms)) for poly in (one, other)
    ]
    laws = {v: law for v in variables if (law := read.randomness.law(v)) and law.is_normal and v.is_column}
    is_normal = len(laws) == len(variables) and all(len(b) <= 1 for b in read.randomness.blocks(variables))
    require(is_normal and set(degrees) <= {1, 2}, "this is not quadratic in independent normal columns")
    forms = (derivative(one, v).T * law.covariance * derivative(other, v) for v, law in laws.items())
    return settle(total(forms, constant(0).shape))


def _require_gradient_form(goal: Goal, one: Term, other: Term, form: Term) -> None:
    read = goal.fresh_context().read
    is_it = (
        one.is_scalar
        and other.is_scalar
        and is_zero(read(form) - gradient_form(read, read(one), read(other)))
    )
    require(is_it, "this is not the product of the gradients")


def quadratic_form(goal: Goal, form: Term) -> list[Goal]:
    """If ∇QᵀΣ∇Q is 4cQ, then Q/c is a sum of squares of independent N(m, 1). Two moments make each m 0."""
    law, given = claimed_law(goal)
    require(law.data in ("chi-squared", "gamma", "exponential") and not given, "this is no gamma law")
    subject, (mean, variance) = law.args[0], map(Expr, law_statements.moments(law))
    _require_gradient_form(goal, subject, subject, form)
    return goal.showing((Expr(form) * mean).equals(2 * variance * Expr(subject)).term, *moment_equations(law))


def orthogonal(goal: Goal, form: Term) -> list[Goal]:
    """A polynomial that does not change along Σa depends only on what is independent of aᵀx."""
    parts = goal.claim.args
    require(goal.claim.op is Op.INDEPENDENT and len(parts) == 2, "the claim is no independence of two")
    read = goal.fresh_context().read
    require(any(is_affine(read(part)) for part in parts), "neither is affine")
    one, other = parts
    _require_gradient_form(goal, one, other, form)
    return goal.showing(build.equation(form, ZERO))


def least_of_two(goal: Goal) -> list[Goal]:
    """The least of independent variables exceeds x if each does."""
    law, given = claimed_law(goal)
    subject = unfold(law.args[0])
    require(subject.op is Op.FUNCTION and subject.data == "min" and not given, "the subject is no minimum")
    point = build.symbol(
        "point of the support", domain=Domain.NATURAL if LAWS[law.data].is_discrete else Domain.REAL
    )
    stated = {unfold(h.args[0]): h for h in _single_laws(goal)}
    laws = [law, *(stated[part] for part in subject.args if part in stated)]
    tails = [
        law_statements.survival(build.node(Op.LAW, point, *each.args[1:], data=each.data)) for each in laws
    ]
    is_alike = all(
        each.data == law.data and law_statements.ends(each) == law_statements.ends(law) for each in laws
    )
    require(len(laws) == 3 and is_alike and None not in tails, "the laws have no tails on one support")
    whole, *parts = filter(None, tails)
    inside = goal.assuming(*law_statements.support(build.node(Op.LAW, point, *law.args[1:], data=law.data)))
    independence = build.independent(*(each.args[0] for each in laws[1:]))
    return [goal.asking(independence), *inside.showing(build.equation(whole, build.multiply(*parts)))]


def _single_laws(goal: Goal) -> list[Term]:
    return [h for h in goal.hypotheses if h.op is Op.LAW and not any(map(is_random, h.args[1:]))]

"""A law of (u, v)ᵀ is the law of one vector, whose entries or blocks u and v name."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from symrisk.language import Domain, Given, Op, Problem, Shape, Term, build, subterms, transform
from symrisk.language.problem import Default
from symrisk.language.term import VARIABLES
from symrisk.language.traverse import fresh
from symrisk.reading.intent.dependence import written_out


def with_stacks_named(problem: Problem) -> Problem:
    for _ in problem.hypotheses:
        laws = [hypothesis for hypothesis in problem.hypotheses if hypothesis.op is Op.LAW]
        stacked = (law for law in laws if _is_only_law_of(_parts(law.args[0]), law, laws))
        if (law := next(stacked, None)) is None:
            break
        problem = _named(problem, law)
    return problem


def _parts(subject: Term) -> tuple[Term, ...]:
    stack = subject.args[0] if subject.op is Op.TRANSPOSE else subject
    return stack.args if stack.op is Op.MATRIX else ()


def _is_only_law_of(parts: tuple[Term, ...], law: Term, laws: list[Term]) -> bool:
    are_letters = all(p.op is Op.SYMBOL and p.is_column and p.domain is Domain.RANDOM for p in parts)
    elsewhere = {v for other in laws if other is not law for v in other.args[0].free}
    return are_letters and len(set(parts)) == len(parts) > 0 and elsewhere.isdisjoint(parts)


def _part_of(vector: Term, parts: tuple[Term, ...], letter: Term) -> Term:
    if all(part.is_scalar for part in parts):
        return build.entry(vector, build.number(parts.index(letter) + 1))
    rows = letter.shape.rows
    blocks = [
        build.identity(rows) if part is letter else build.zeros(Shape(rows, part.shape.rows))
        for part in parts
    ]
    return build.multiply(build.matrix([blocks]), vector)


def _named(problem: Problem, law: Term) -> Problem:
    subject = law.args[0]
    everything = subterms(problem.goal, *problem.hypotheses, *problem.definitions)
    taken = [part for part in everything if part.op in (*VARIABLES, Op.NAMED)]
    vector = fresh(build.symbol("z", *subject.shape, Domain.RANDOM), taken)
    names = {
        letter: build.named(letter.name, _part_of(vector, _parts(subject), letter))
        for letter in _parts(subject)
    }
    problem = problem.mapped(lambda term: transform(term, lambda part: vector if part is subject else part))
    for letter in names:
        problem = problem.mapped(partial(written_out, letter=letter, value_of=names.get))
    return replace(
        problem,
        givens=(*problem.givens, Given("", declares=(vector,), defines=tuple(names.values()))),
        defaults=(*problem.defaults, Default("", (vector, " stands for ", subject))),
    )

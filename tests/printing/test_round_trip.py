"""What is printed reads back as the same term."""

import json
from pathlib import Path

import pytest
import strategies as s
from hypothesis import given

from symrisk.errors import InputError
from symrisk.language import ONE, Op, build, subterms, transform
from symrisk.printing import latex
from symrisk.printing.structure import factors, summands
from symrisk.reading import read_problem


def respelt(term):
    """One spelling for what prints alike: fractions, signs of products, and nested sums and products."""
    if term.op is Op.NUMBER and (term.data < 0 or term.data.denominator > 1):
        top, bottom = map(build.number, (abs(term.data.numerator), term.data.denominator))
        size = top if bottom is ONE else build.divide(top, bottom)
        return build.negate(size) if term.data < 0 else size
    if term.op is Op.MULTIPLY:
        first, *rest = factors(term)
        if first.op is Op.NEGATE:
            return build.negate(respelt(build.multiply(*([] if first.args[0] is ONE else first.args), *rest)))
        return build.multiply(first, *rest)
    return build.add(*summands(term))


def assert_reads_back(term, givens):
    assert transform(read_problem(latex(term), givens).goal, respelt) is transform(term, respelt), latex(term)


@s.quick(300)
@given(s.terms())
def test_any_term(term):
    if any(part.data in ("step", "iszero") for part in subterms(term)):
        return  # it prints as an event with the sides in their usual order: see test_events.py
    assert_reads_back(
        term,
        (
            *s.GIVENS,
            r"X, A, K, M, y, h, \beta, x, a, c, \sigma \text{ are fixed}",
            r"w_1, \dots, w_n \text{ are fixed}",
        ),
    )


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent.parent / "claims").glob("*.jsonl")), ids=lambda p: p.stem
)
def test_claims_and_hypotheses_of_the_corpus(path):
    count = 0
    for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        try:
            problem = read_problem(record["claim"], record["given"])
        except InputError:
            continue
        for statement in (problem.goal, *problem.hypotheses):
            assert_reads_back(statement, record["given"])
        count += 1
    assert count > 20


@pytest.mark.parametrize("written", [r"\sum_{i=1}^n \sum_{j=1, j \neq i}^n x_i x_j", r"\min_a (a^2 + a)"])
def test_what_prints_as_it_was_written(written):
    assert latex(read_problem(written, [r"x \in \mathbb{R}^n"]).goal) == written

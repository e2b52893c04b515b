"""Refusing what only looks decided because a given is missing."""

from __future__ import annotations

import re

from symrisk.errors import ReadError
from symrisk.language import Op, Problem, Term
from symrisk.printing import text
from symrisk.reading.intent.dependence import listed, varying_operators
from symrisk.reading.intent.equations import letters_in

_ACCENTED = re.compile(r"\\(?P<accent>d?dot|bar|overline)\{(?P<stem>.+)\}")
_LABELLED = re.compile(r"(?P<stem>.+)_\{(?P<label>\w+)\}")


def mentioned_letters(problem: Problem) -> set[Term]:
    stated = (term for given in problem.givens for term in (*given.declares, *given.statements, *given.fixed))
    return {variable for term in stated for variable in term.free}


def require_no_idle_derivative(problem: Problem) -> None:
    """dz/dx is 0 if nothing is said of z, and then every chain rule holds, the false ones too."""
    known = mentioned_letters(problem).union(*(name.free for name in problem.definitions))
    for derivative in (operator for operator in varying_operators(problem) if operator.op is Op.DERIVATIVE):
        variable, body = derivative.args[:2]
        letters = letters_in(body)
        if letters and variable not in body.free and known.isdisjoint(letters):
            raise ReadError(
                f"no given says how {listed(letters)} depends on {text(variable)}: "
                "define it, or say that it is fixed"
            )


def require_no_loose_members(problem: Problem) -> None:
    """Without a count, X_i is one name and X_1 another, and what is given of the first misses the second."""
    labelled = {
        v: found for v in problem.variables if v.op is Op.SYMBOL and (found := _LABELLED.fullmatch(v.name))
    }
    stated = {variable for hypothesis in problem.hypotheses for variable in hypothesis.free}
    typical = {found["stem"]: v for v, found in labelled.items() if v in stated and found["label"] in "ijk"}
    for letter, found in labelled.items():
        is_member = found["label"].isdigit() or len(found["label"]) == 1
        if is_member and found["stem"] in typical and letter not in stated:
            stem = found["stem"]
            raise ReadError(
                f"what is given of {text(typical[stem])} may be meant of {text(letter)} too: "
                rf"declare the family, as in {stem}_1, \dots, {stem}_n"
            )


def require_no_loose_accents(problem: Problem) -> None:
    """Beside y, an ẏ that no given mentions is its derivative, and beside a sample, x̄ is its mean."""
    names = {
        part.name: part for part in (*problem.variables, *problem.definitions) if part.op is not Op.ITERATE
    }
    for letter in (v for v in problem.variables if v not in mentioned_letters(problem)):
        found = _ACCENTED.fullmatch(letter.name)
        stem = names.get(found["stem"]) if found else None
        is_sample = stem is not None and (stem.op is Op.FAMILY or not stem.is_scalar)
        if found and stem is not None and ("dot" in found["accent"] or is_sample):
            raise ReadError(f"no given says what {text(letter)} has to do with {found['stem']}: define it")

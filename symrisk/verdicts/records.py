"""Verdicts and derivations as plain data, with formulas in LaTeX."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from symrisk.printing import latex, prose
from symrisk.refuter import Counterexample
from symrisk.verdicts.report import counterexample_lines
from symrisk.verdicts.verdict import Verdict

if TYPE_CHECKING:
    from symrisk.deriving import Derivation
    from symrisk.verdicts.repairs import Repair


def derivation_record(derivation: Derivation) -> dict[str, Any]:
    steps = [
        {"sign": line.sign, "formula": latex(line.term), "reason": prose(line.reason)}
        for line in derivation.lines
    ]
    return {
        "result": latex(derivation.term),
        "defaults": [prose(default.words, "text") for default in derivation.problem.defaults],
        "conditions": [latex(condition) for condition in derivation.conditions],
        "steps": steps,
        "latex": derivation.latex(),
    }


def counterexample_record(example: Counterexample) -> dict[str, Any]:
    instance = example.instance
    return {
        "values": {
            latex(name): latex(instance.value(value).term()) for name, value in instance.assignments()
        },
        "left": example.left and latex(example.left.term()),
        "right": example.right and latex(example.right.term()),
        "description": [prose(line, "text") for line in counterexample_lines(example)],
    }


def repair_record(repair: Repair) -> dict[str, Any]:
    fields = ("claim", "start", "end", "replacement", "given", "description", "weakens")
    return {field: getattr(repair, field) for field in fields}


def verdict_record(verdict: Verdict) -> dict[str, Any]:
    place, example = verdict.place, verdict.counterexample
    return {
        "status": verdict.status,
        "claim": verdict.problem and latex(verdict.problem.goal),
        "reason": verdict.reason,
        "place": place and {"text": place.text, "start": place.start, "end": place.end},
        "defaults": verdict.defaults,
        "conditions": [latex(condition) for condition in verdict.conditions],
        "unneeded": [{"given": given.text, "only_normality": partly} for given, partly in verdict.unneeded],
        "classical": list(verdict.classical),
        "steps": verdict.steps.latex() if verdict.steps else None,
        "counterexample": example and counterexample_record(example),
        "repair": verdict.repair and repair_record(verdict.repair),
    }

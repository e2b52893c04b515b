"""`explore`: one HTML file with the formula, a slider for each parameter, and curves that move with them."""

from __future__ import annotations

import html
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from symrisk.deriving import length
from symrisk.deriving.chain import has_explicit_matrix
from symrisk.deriving.reasons import named
from symrisk.errors import InputError
from symrisk.evaluation.array_names import arrays_in, is_array
from symrisk.files import PAGE, check_target, write_whole
from symrisk.kernel.limits import INFINITIES
from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.language import Term, build, substitute
from symrisk.linear_algebra.numerical_note import numerical_note
from symrisk.models import Risk, theory
from symrisk.optima import description
from symrisk.optima.curve import UNDEFINED, Curve, Piece
from symrisk.optima.floats import Numerics, bounds, is_whole
from symrisk.optima.optimum import Optimum
from symrisk.optima.study import Study, free_symbols
from symrisk.optima.study_input import PARTS
from symrisk.plots.axes import axis_of, thresholds
from symrisk.plots.curves import best_places, curves_study, drawable, proved_minimum, styles
from symrisk.plots.sliders import Slider, sliders_for
from symrisk.plots.step_table import Program
from symrisk.printing import Prose, latex, text
from symrisk.printing.mathml import mathml

_LONGEST_FORMULA, _MOST_ENTRIES = 700, 16


def explore(
    subject: Any,
    variable: Any,
    over: Sequence[Any] | None = None,
    *,
    path: str | Path,
    given: Any = (),
    values: Mapping[Any, Any] | None = None,
    sliders: Mapping[Any, Sequence[Any]] | None = None,
    log: bool | None = None,
    title: str = "",
) -> Path:
    """Write a page that works offline, for the same subjects as `plot`, and return its path.

    Each symbol that `values` does not fix gets a slider. `sliders` maps some of them to (low, high) or
    (low, high, start).
    """
    check_target(path, PAGE)
    study, numerics = curves_study(subject, variable, given, values), Numerics()
    (symbol,) = study.variables
    knobs = sliders_for(study, sliders or {})
    start = {parameter: slider.start for parameter, slider in knobs.items()}
    optimum = proved_minimum(subject, variable, given, values, study)
    marks = [*best_places(optimum, start), *thresholds(study, start)]
    axis = axis_of(symbol, over, log, bounds(symbol, study.constraints), marks)
    program = Program([symbol, *knobs], numerics)
    data = {
        "axis": {"name": text(symbol), **axis._asdict()},
        "sliders": [slider._asdict() for slider in knobs.values()],
        "curves": [
            {"label": curve.label, "pieces": _pieces(curve, program), **style._asdict()}
            for curve, style in zip(study.curves, styles(study), strict=True)
        ],
        "domain": list(map(program.add, study.constraints)),
        "assumptions": [
            [program.add(h), text(h)] for h in study.hypotheses if set(free_symbols(h)) <= set(knobs)
        ],
        "cases": _cases(optimum, program),
        "is_numerical": study.is_numerical,
        "steps": program.steps,
    }
    notes = [numerical_note(study.measured)] if study.is_numerical else []
    fields = {
        "title": html.escape(title or f"Exploring {text(symbol)}"),
        "formulas": "\n".join(_formulas(subject, study)),
        "sliders": "\n".join(_slider(at, *pair) for at, pair in enumerate(knobs.items())),
        "optimum": "\n".join(
            f"<p>{_running(words)}</p>"
            for words in [*map(description.summary, optimum.cases if optimum else ()), *notes]
        ),
        "data": json.dumps(data, allow_nan=False).replace("<", "\\u003c"),  # so that no label ends the script
        "script": _asset("arithmetic.js") + _asset("page.js"),
    }
    return write_whole(path, Template(_asset("page.html")).substitute(fields))


def _asset(name: str) -> str:
    return files("symrisk.plots").joinpath(name).read_text(encoding="utf-8")


def _pieces(curve: Curve, program: Program) -> list[dict[str, Any]]:
    return [{"value": program.add(p.value), "where": list(map(program.add, p.where))} for p in curve.pieces]


def _cases(optimum: Optimum | None, program: Program) -> list[dict[str, Any]]:
    """The cases that the script can compute. Elsewhere it marks the lowest point that it draws."""
    found = []
    for at, outcome in enumerate(optimum.cases if optimum else ()):
        case = outcome.case
        if case.value is not None and (case.points or case.is_complete):
            with suppress(InputError):
                value = None if case.value in INFINITIES else program.add(drawable(case.value, outcome))
                points = [program.add(drawable(point, outcome)) for (point,) in case.points]
                found.append(
                    {
                        "at": at,
                        "where": list(map(program.add, case.conditions)),
                        "value": value,
                        "points": points,
                    }
                )
    return found


def _running(parts: Prose) -> str:
    return "".join(html.escape(part) if isinstance(part, str) else _typeset(part) for part in parts)


def _typeset(term: Term) -> str:
    if term is UNDEFINED:
        return "undefined"
    if arrays_in(term):
        return "(a formula in measured data)"
    return mathml(latex(term)) if length(term) <= _LONGEST_FORMULA else "(a long formula)"


def _slider(at: int, symbol: Term, slider: Slider) -> str:
    name, step = _typeset(symbol), 1 if is_whole(symbol) else "any"
    return (
        f'<label for="slider{at}">{name}</label><input type="range" id="slider{at}" '
        f'min="{slider.low}" max="{slider.high}" step="{step}" value="{slider.start}">'
        f'<output id="shown{at}"></output>'
    )


def _formulas(subject: Any, study: Study) -> Iterator[str]:
    curves, notes = _of_risk(subject) if isinstance(subject, Risk) else (study.curves, [])
    names = {value: symbol for symbol, value in study.values.items() if is_array(value)}
    names = {array: build.symbol(names[array].name, *array.shape) for array in names}
    for curve in curves:
        for at, piece in enumerate(curve.changed(lambda term: substitute(term, names)).pieces):
            where = ("if ", *named(piece.where)) if piece.where else ("otherwise",) * (at > 0)
            label, formula = html.escape(curve.label) * (at == 0), _typeset(piece.value)
            yield f"<tr><th>{label}</th><td>{formula} <span>{_running(where)}</span></td></tr>"
    fixed = [build.equation(s, value) for s, value in study.values.items() if s.shape == value.shape]
    stated = [
        t
        for t in (*notes, *fixed, *dict.fromkeys([*study.constraints, *study.hypotheses, *study.inherited]))
        if t.free and not arrays_in(t) and length(t) <= _LONGEST_FORMULA
    ]
    if stated:
        yield f"<tr><th>where</th><td>{_running(named(stated))}</td></tr>"


def _of_risk(risk: Risk) -> tuple[list[Curve], list[Term]]:
    """The parts with the values put in if those are short, and otherwise over letters that are explained."""
    letters = risk.setting.letters
    is_small = not letters.is_numerical and all(q.count <= _MOST_ENTRIES for q in letters.values.values())
    parts = [risk.setting.letters.term(getattr(risk, name)) for name in list(PARTS.values())[:-1] if is_small]
    notes: list[Term] = []
    if not parts or any(length(part) > _LONGEST_FORMULA // 2 or has_explicit_matrix(part) for part in parts):
        steps, parts = risk.derivation, list(theory.worked(risk.setting.shown)[1])
        used = [name for name in steps.definitions if not is_random(name)]
        notes = [*(build.equation(name, name.args[0]) for name in used), *steps.values]
    return [Curve(label, (Piece(part),)) for label, part in zip(PARTS, parts, strict=False)], notes

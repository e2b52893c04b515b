"""`plot`: the parts of a risk against one parameter, for a paper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from symrisk.errors import InputError
from symrisk.evaluation.spectral import spectrum
from symrisk.files import PICTURE, check_target, write_whole
from symrisk.kernel.limits import INFINITIES
from symrisk.models import Risk
from symrisk.optima.floats import Numerics, bounds
from symrisk.optima.optimum import Optimum
from symrisk.optima.study import Study
from symrisk.optima.study_input import is_risk
from symrisk.plots.axes import Axis, axis_of, heights_shown, rising, thresholds
from symrisk.plots.curves import best_places, curves_study, drawable, proved_minimum, styles
from symrisk.plots.simulation import STANDARD_ERRORS, ModelTrials, SimulatedRisk, Trial, simulated
from symrisk.printing import text

if TYPE_CHECKING:
    from symrisk.plots.paper import PaperFigure

FORMATS = ("pdf", "svg", "png")
_SIMULATED_PLACES = 13
_LONGEST_CONDITIONS = 36
_GREY = "#555555"
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # a user's words are not markup


def plot(
    subject: Any,
    variable: Any,
    over: Sequence[Any] | None = None,
    *,
    given: Any = (),
    values: Mapping[Any, Any] | None = None,
    path: str | Path | None = None,
    log: bool | None = None,
    simulate: bool | Trial = False,
    trials: int = 2000,
    seed: int = 0,
    title: str = "",
    xlabel: str | None = None,
    ylabel: str | None = None,
    ylim: Sequence[float] | None = None,
) -> PaperFigure:
    """A matplotlib figure of a risk's parts, a formula, or a dictionary of labelled formulas.

    The minimum of the last curve is marked. `over` is the range (low, high), and `values` fixes every other
    symbol. `simulate` adds estimates with error bars: True draws from a LinearModel's own laws, and a
    function of the variable's value and a NumPy generator returns one loss. `path` is a PDF, SVG or PNG.
    """
    from symrisk.plots.paper import PaperFigure  # matplotlib takes half a second to import

    if path is not None and Path(path).suffix[1:].lower() not in FORMATS:
        raise InputError(f"the name of a figure ends in .pdf, .svg or .png, and {path} does not")
    if path is not None:
        check_target(path, PICTURE)
    ylim = None if ylim is None else list(map(float, rising(ylim, "ylim")))
    study, numerics = curves_study(subject, variable, given, values), Numerics()
    (symbol,) = study.variables
    _require_values(study, numerics)
    optimum = proved_minimum(subject, variable, given, values, study)
    marks, joints = best_places(optimum, {}), thresholds(study, {})
    axis = axis_of(symbol, over, log, bounds(symbol, study.constraints), [*marks, *joints])
    marks, places = [x for x in marks if axis.low <= x <= axis.high], _places(axis, joints)
    heights = _heights(study, numerics, places)
    figure = PaperFigure(figsize=(5.4, 3.4), layout="constrained")
    axes = figure.add_subplot()
    bottom, top = heights_shown(heights)
    shown = _spread([x for x, y in zip(places, heights[-1], strict=True) if y < top])
    estimates = simulated(_trial(simulate, subject, study), shown, trials, seed) if simulate else []
    _frame(axes, axis, ylim or (bottom, _with_room(top, estimates)))
    handles = _draw_curves(axes, study, places, heights, axis.is_whole)
    handles += [_draw_estimates(axes, estimates)] if estimates else []
    handles += _draw_optimum(axes, study, optimum, marks, places, heights[-1])
    axes.set_xlabel(
        text(symbol) if xlabel is None else xlabel, style="normal" if xlabel else "italic", **_PLAIN
    )
    axes.set_ylabel("risk" * is_risk(subject) if ylabel is None else ylabel, **_PLAIN)
    axes.set_title(title, **_PLAIN)
    _legend(figure, [*handles, *_conditions_entry(axes, study)])
    figure.optimum = optimum
    if path is not None:
        write_whole(path, figure.as_bytes(Path(path).suffix[1:].lower()))
    return figure


def _conditions_entry(axes: Any, study: Study) -> list[tuple[Any, str]]:
    words = ", ".join(map(text, study.conditions))
    label = f"where {words}" if len(words) <= _LONGEST_CONDITIONS else "where the risk's conditions hold"
    ranks = "".join(
        f", {text(name)} of rank {spectrum(m).rank}" for name, m in list(study.measured.items())[:1]
    )
    labels = [*[label] * bool(words), *[f"numerical{ranks}"] * study.is_numerical]
    return [(axes.fill([], [], visible=False)[0], label) for label in labels]


def _places(axis: Axis, joints: Sequence[float]) -> list[Any]:
    """A peak at a joint is narrow, so even spacing may step over it."""
    inside = [round(x) if axis.is_whole else x for x in joints if axis.low <= x <= axis.high]
    return sorted({*axis.samples(), *inside})


def _with_room(top: float, estimates: Sequence[SimulatedRisk]) -> float:
    """Room for the error bars, but not for the wild ones beside a pole."""
    highest = max((1.02 * (estimate.mean + estimate.margin) for estimate in estimates), default=top)
    return max(top, min(highest, 1.25 * top))


def _require_values(study: Study, numerics: Numerics) -> None:
    if study.parameters:
        raise InputError(
            f"a figure needs a number for {', '.join(map(text, study.parameters))}: pass values="
        )
    for hypothesis in study.hypotheses:
        if not numerics.holds([hypothesis], {}):
            raise InputError(f"the values break an assumption, which comes to {text(hypothesis)}")


def _heights(study: Study, numerics: Numerics, places: Sequence[Any]) -> list[Any]:
    return [numerics.heights(curve, study.constraints, study.variables[0], places) for curve in study.curves]


def _frame(axes: Any, axis: Axis, heights: Sequence[float]) -> None:
    axes.set_xscale("log" if axis.is_log else "linear")
    axes.set(xlim=(axis.low, axis.high), ylim=heights)
    axes.spines[["top", "right"]].set_visible(False)
    if axis.is_whole and not axis.is_log:
        axes.locator_params("x", integer=True, steps=[1, 2, 5, 10])


def _draw_curves(axes: Any, study: Study, places: Any, heights: Any, is_whole: bool) -> list[tuple[Any, str]]:
    handles, (bottom, top) = [], axes.get_ylim()
    for curve, style, row in zip(study.curves, styles(study), heights, strict=True):
        shown = np.array(row)
        with np.errstate(invalid="ignore"):  # a line must not be drawn across a pole
            shown[1:][
                ((shown[1:] > top) & (shown[:-1] < bottom)) | ((shown[1:] < bottom) & (shown[:-1] > top))
            ] = np.nan
        marker = "." if is_whole and len(places) <= 30 else ""
        look = {
            "color": style.colour,
            "linewidth": style.width,
            "marker": marker,
            "markersize": 3 * style.width,
        }
        (line,) = axes.plot(places, shown, linestyle=(0, style.dashes) if style.dashes else "-", **look)
        handles.append((line, curve.label))
    infinite = np.isposinf(heights[-1])
    for run in np.split(np.arange(len(places)), np.flatnonzero(np.diff(infinite)) + 1):
        if infinite[run[0]]:
            low, high = places[run[0]] - is_whole / 2, places[run[-1]] + is_whole / 2
            axes.axvspan(low, high, color="#dddddd", zorder=0)
            axes.text((low + high) / 2, top, "∞", ha="center", va="bottom", **_PLAIN)
    return handles


def _trial(simulate: bool | Trial, subject: Any, study: Study) -> Trial | ModelTrials:
    if callable(simulate):
        return simulate
    if not isinstance(subject, Risk):
        raise InputError(
            "simulate=True needs the risk of a LinearModel; or pass a function that returns one loss"
        )
    return ModelTrials(subject, study.variables[0], study.values)


def _spread(places: Sequence[Any]) -> list[Any]:
    picks = np.linspace(0, len(places) - 1, _SIMULATED_PLACES + 2)[1:-1]
    return [places[at] for at in sorted({round(pick) for pick in picks})] if places else []


def _draw_estimates(axes: Any, estimates: Sequence[SimulatedRisk]) -> tuple[Any, str]:
    at, means, margins = zip(*estimates, strict=True)
    look = {"color": _GREY, "markerfacecolor": "white", "markersize": 3.5, "linewidth": 0.9, "capsize": 2}
    return axes.errorbar(at, means, margins, fmt="o", zorder=3, **look), f"simulated, ±{STANDARD_ERRORS} s.e."


def _draw_optimum(
    axes: Any, study: Study, optimum: Optimum | None, marks: list[float], places: Any, heights: Any
) -> list[tuple[Any, str]]:
    """A star is the global minimum. A hollow diamond is only the lowest point that was drawn."""
    name, outcome = text(study.variables[0]), optimum and optimum.cases[0]
    level, (bottom, top) = None, axes.get_ylim()
    if outcome and outcome.case.value and outcome.case.value not in INFINITIES:
        level = float(Numerics().value(drawable(outcome.case.value, outcome), {}))
    if marks and level is not None:
        is_outside = not bottom <= level <= top  # unclipped, it would squeeze the axes to make room
        axes.vlines(marks, bottom, level, color=_GREY, linewidth=0.6)
        look = {"color": "black", "markerfacecolor": "#f0e442", "markersize": 12, "markeredgewidth": 0.8}
        (star,) = axes.plot(marks, [level] * len(marks), "*", zorder=4, clip_on=is_outside, **look)
        kind = "numerical minimum" if study.is_numerical else "minimum"
        return [(star, f"{kind} {_short(level)} at {name} = {', '.join(map(_short, marks))}")]
    if outcome and level is not None and not outcome.case.points:
        return [(axes.axhline(level, color=_GREY, linewidth=0.6), f"infimum {_short(level)}")]
    if not np.isfinite(heights).any() or not bottom <= np.nanmin(heights) <= top:
        return []
    at = int(np.nanargmin(heights))
    (mark,) = axes.plot(places[at], heights[at], "D", color="black", markerfacecolor="white", clip_on=False)
    return [(mark, f"lowest drawn, at {name} = {_short(places[at])}")]


def _short(number: Any) -> str:
    return (str(round(number)) if 1000 <= abs(number) < 1e9 else f"{number:.3g}").replace("-", "−")


def _legend(figure: Any, handles: Sequence[tuple[Any, str]]) -> None:
    """Below the axes, where it hides nothing."""
    columns = 3 if max(len(label) for _, label in handles) <= 32 else 2
    look = {"frameon": False, "fontsize": 8.5, "handlelength": 2.8, "columnspacing": 1.4}
    legend = figure.legend(
        [h for h, _ in handles], [" "] * len(handles), loc="outside lower center", ncols=columns, **look
    )
    for entry, (_, label) in zip(legend.get_texts(), handles, strict=True):
        entry.set(text=label, **_PLAIN)

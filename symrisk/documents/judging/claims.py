"""The ruling on a link that claims something."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symrisk.documents.context import trees
from symrisk.documents.context.setting import Setting
from symrisk.documents.judging import alarms
from symrisk.documents.judging.decimals import rounded
from symrisk.documents.judging.hypotheses import Ordinary, sufficient
from symrisk.documents.judging.links import Link, Ruling, sides_of
from symrisk.documents.judging.misfits import misfit
from symrisk.documents.judging.trials import Trial, Trials, tried
from symrisk.documents.statements.chains import ROUNDED
from symrisk.errors import ShapeError
from symrisk.language import build
from symrisk.printing import latex, text
from symrisk.reading import Node, walk

FOLLOWS = "it follows from an equation before it"
QUOTES = "it rests on an earlier equation, which was not proved"


def ruling_on(
    link: Link, setting: Setting, premises: Sequence[Node] = (), is_new_name: bool = False
) -> Ruling:
    """`premises` are the rows before. An equation for a new name can only follow from those."""
    own = Trials() if is_new_name and premises else tried(link, setting)
    if own.proof:
        return _verified(own.proof)
    attempts = []
    for premise in premises:
        attempts.append(tried(link, setting, [premise]))
        if proof := attempts[-1].proof:
            return _verified(proof, reason=FOLLOWS)
    following = attempts[0] if attempts else Trials()
    if ill_formed := misfit(link, setting, own):
        return ill_formed
    if not own.made and not following.made:
        error = (own.errors or following.errors)[-1]
        return Ruling("unknown", "as the names were read, " * isinstance(error, ShapeError) + error.cause)
    refuted = own.refuted or following.refuted
    sides = sides_of(link.goal(setting.settler()))
    if refuted and (ruling := rounded(link, sides, refuted[-1].posed.problem)):
        return ruling
    is_false = link.sign.meaning != ROUNDED and all(t.always_fails for t in (own, following) if t.made)
    alarm = is_false and (alarms.slip(link, setting, own) or alarms.slip(link, setting, following))
    conditional = _conditional(own.made or following.made, setting)
    if alarm and not (conditional and _may_be_implicit(alarm, conditional, link, sides, setting)):
        return alarm
    return conditional or replace(_open(own.made or following.made, sides, setting), always_fails=is_false)


def _may_be_implicit(
    alarm: Ruling, conditional: Ruling, link: Link, sides: tuple[Node, Node], setting: Setting
) -> bool:
    """Whether a hypothesis explains a link better than a slip does, where either would."""
    if all(condition.endswith("is positive") for condition in conditional.conditions):
        return True
    if not alarm.reason.startswith("a transpose"):
        replaced = link.text[slice(*alarm.edited)] if alarm.edited else ""
        return alarm.reason.startswith("a factor") and not replaced.strip("+- ")[:1].isdigit()
    transposed = trees.keys(*(node.args[0] for node in walk(*sides) if trees.is_transposed(node)))
    matrices = {key for key in trees.keys(*sides) if trees.is_capital(key) and "(" not in key}
    is_forgotten = matrices <= setting.usages[-1].arrays and matrices.isdisjoint(transposed)
    return setting.habits.speaks_of_symmetry or not is_forgotten or len(alarm.repair) < len(link.text)


def _verified(trial: Trial, added: Sequence[Ordinary] = (), reason: str = "") -> Ruling:
    conditions = [hypothesis.words for hypothesis in added]
    givens = [hypothesis.given for hypothesis in added]
    for name in trial.posed.presumed_fixed:
        conditions.append(f"{text(build.symbol(name))} is not random")
        givens.append(rf"{name} \text{{ is fixed}}")
    for definition in trial.posed.problem.definitions:
        if any(definition.name == form.left.name.latex for form in trial.selection.conventions):
            conditions.append(f"{text(definition)} = {text(definition.args[0])}")
            givens.append(f"{latex(definition)} := {latex(definition.args[0])}")
    if not reason and not all(form.is_sound for form in trial.selection.quotes.values()):
        reason = QUOTES
    return Ruling("conditional" if conditions else "proved", reason, tuple(conditions), givens=tuple(givens))


def _conditional(trials: list[Trial], setting: Setting) -> Ruling | None:
    for trial in trials[:1] + trials[1:][-1:]:
        if added := sufficient(trial.posed.problem, setting.habits.designs):
            return _verified(trial, added)
    return None


def _is_bare(key: str, setting: Setting) -> bool:
    return key not in setting.notes.definitions and key not in setting.notes.values and key not in ("n", "N")


def _open(trials: list[Trial], sides: tuple[Node, Node], setting: Setting) -> Ruling:
    undecided = [trial.verdict for trial in trials if trial.verdict.status != "refuted"]
    if undecided:
        verdict = min(undecided, key=lambda verdict: verdict.status != "tested")
        return Ruling("tested" if verdict.status == "tested" else "unknown", verdict.reason)
    left, right = map(trees.keys, sides)
    lonely = [node for key, node in (left | right).items() if (key in left) != (key in right)]
    bare = [node.name.latex for node in lonely if _is_bare(node.name.key, setting)]
    if not bare:
        return Ruling("unknown", "it is no identity, so it is a condition or rests on something not read")
    names = ", ".join(bare[:4])
    return Ruling(
        "unknown", f"nothing that was read ties {names} to the other side", givens=(rf"{bare[-1]} := \dots",)
    )

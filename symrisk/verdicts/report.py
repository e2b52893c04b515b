"""A verdict in words, as plain text, Markdown or LaTeX."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symrisk.language import ZERO, Op, Term
from symrisk.printing import Prose, prose
from symrisk.refuter import Counterexample, JointLaw, Value
from symrisk.verdicts.decision import Decision


def condition_words(condition: Term) -> Prose:
    """A condition as people say it: "XXᵀ is invertible" rather than a determinant."""
    if condition.op is Op.RELATION and condition.data == "!=" and condition.args[1] is ZERO:
        left = condition.args[0]
        if left.op is Op.DETERMINANT:
            return (left.args[0], " is invertible")
    return (condition,)


def listed(items: Iterable[Prose], separator: str = ", ") -> Prose:
    return tuple(part for at, item in enumerate(items) for part in (*[separator] * bool(at), *item))


def _value_words(value: Value) -> Prose:
    return (value.term(),) if value.is_exact else ("about ", value.term())


def _law_lines(law: JointLaw) -> Iterator[Prose]:
    for probability, values in law.rows:
        pairs = [(name, " = ", value) for name, value in zip(law.variables, values, strict=True)]
        yield (*listed(pairs), " with probability ", probability)


def counterexample_lines(example: Counterexample) -> list[Prose]:
    """The values, and then what each side comes to."""
    lines = example.instance.describe()
    fixed = [(line,) for line in lines if isinstance(line, Term) and line.op is Op.RELATION]
    written = [listed(fixed)] if fixed else []
    for line in lines:
        if isinstance(line, JointLaw):
            written += _law_lines(line)
        elif line.op is not Op.RELATION:
            written.append((line,))
    if example.at:
        written.append(("at ", *listed((name, " = ", *_value_words(value)) for name, value in example.at)))
    for name, side in (("left", example.left), ("right", example.right)):
        written += [] if side is None else [(f"{name} side: ", *_value_words(side))]
    return written + [(example.note,)] * bool(example.note)


class _Page:
    def __init__(self, form: str) -> None:
        self.form = form
        self.blocks: list[str] = []

    def heading(self, status: str, rest: Prose) -> None:
        bold = {"text": "{}", "markdown": "**{}**", "latex": r"\noindent\textbf{{{}}}"}[self.form]
        self.blocks.append(bold.format(status.capitalize()) + prose(rest, self.form))

    def sentence(self, *parts: str | Term) -> None:
        self.blocks.append(prose(parts, self.form))

    def items(self, title: str, lines: list[Prose]) -> None:
        marker = {"text": "  ", "markdown": "- ", "latex": r"\item "}[self.form]
        rows = [marker + prose(line, self.form) for line in lines]
        if self.form == "latex":
            rows = [r"\begin{itemize}", *rows, r"\end{itemize}"]
        self.blocks.append("\n".join([title + "\n" * (self.form == "markdown"), *rows]))

    def verbatim(self, lines: str) -> None:
        if self.form == "latex":
            self.sentence("In: ", lines.split("\n")[0])
        else:
            self.blocks.append("\n".join(f"    {line}" for line in lines.split("\n")))

    def written(self) -> str:
        return ("\n" if self.form == "text" else "\n\n").join(self.blocks)


def report(verdict: Decision, repair: Prose, form: str) -> str:
    page = _Page(form)
    page.heading(
        verdict.status, (": ", verdict.problem.goal) if verdict.problem else (f": {verdict.reason}",)
    )
    if verdict.place:
        page.verbatim(verdict.place.marked())
    if verdict.problem:
        if verdict.problem.defaults:
            page.sentence(*verdict.problem.reading)
        _SECTIONS[verdict.status](page, verdict)
    if verdict.conditions:
        page.sentence("Where defined, that is where ", *listed(map(condition_words, verdict.conditions)), ".")
    if repair:
        page.sentence("Repair (proved): ", *repair, ".")
    return page.written()


def _proof(page: _Page, verdict: Decision) -> None:
    if steps := verdict.steps:
        page.blocks.append(
            {"text": steps.__str__, "markdown": steps.markdown, "latex": steps.latex}[page.form]()
        )
    spare = [
        ("that ", item.given.statements[0].args[0], " is normal")
        if item.only_normality
        else item.given.statements
        for item in verdict.unneeded
    ]
    if spare:
        page.sentence("Not needed: ", *listed(spare, "; "), ".")
    if verdict.classical:
        page.sentence(f"Taken as known: {'; '.join(verdict.classical)}.")


def _refutation(page: _Page, verdict: Decision) -> None:
    example = verdict.counterexample
    if example and verdict.problem:
        if example.link is not verdict.problem.goal:
            is_part = verdict.problem.goal.op in (Op.ALL, Op.FOR_ALL)
            page.sentence("The part that fails: " if is_part else "It comes to ", example.link, ".")
        page.items("Counterexample:", counterexample_lines(example))


def why_ill_formed(verdict: Decision) -> Prose:
    if verdict.impossible is None:
        return (verdict.reason,)
    needs = condition_words(verdict.impossible)
    return (f"{verdict.reason}: it needs that ", *needs, ", which never holds under the givens")


def _ill_formed(page: _Page, verdict: Decision) -> None:
    first, *rest = why_ill_formed(verdict)
    page.sentence(str(first).capitalize(), *rest, ".")


def _tested(page: _Page, verdict: Decision) -> None:
    count, sizes = verdict.findings.held if verdict.findings else (0, 0)
    where = f"{count} exact instance{'s' * (count != 1)}" + f", at {sizes} different sizes" * (sizes > 1)
    page.sentence(f"It held on {where}, but {verdict.reason}.")


_SECTIONS = {
    "proved": _proof,
    "refuted": _refutation,
    "ill-formed": _ill_formed,
    "tested": _tested,
    "unknown": lambda page, verdict: page.sentence(f"Not decided, because {verdict.reason}."),
}

"""One section of the course. Its formulas come from symrisk, and its givens go along as comments.

Prose is LaTeX by the script's author. `symrisk check` reads the comments, and proves each step again.
"""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import sympy as sp

import symrisk
from symrisk.deriving import Calculation, Derivation
from symrisk.deriving.derivation import holds_where
from symrisk.language import Op, Term
from symrisk.models.presentation import RiskDerivation
from symrisk.printing import declaration, definition, latex, prose
from symrisk.verdicts.report import counterexample_lines, why_ill_formed


class Page:
    """`part` opens a new part of the course before this section."""

    def __init__(self, title: str, part: str = "") -> None:
        self.blocks = [rf"\part{{{part}}}"] * bool(part) + [rf"\section{{{title}}}"]
        self.givens: list[str] = []
        self.figures: dict[str, Callable[[], Any]] = {}
        self._commented: list[str] | None = None

    def latex(self) -> str:
        return "\n".join(self.blocks) + "\n"

    def text(self, words: str, *, new_paragraph: bool = False) -> None:
        """Prose. It goes on from a display without a break, unless it opens a new paragraph."""
        self.blocks.append("\n" * new_paragraph + textwrap.dedent(words).strip())

    def paragraph(self, words: str) -> None:
        self.text(words, new_paragraph=True)

    def given(self, *givens: str) -> None:
        """Start afresh with these givens, in LaTeX. They are not shown: say them in the prose."""
        self.givens = list(givens)
        self._comment(self.givens)

    def also(self, *givens: str) -> None:
        self.given(*self.givens, *givens)

    def derive(self, expression: str, labels: Sequence[str | None] = ()) -> Derivation:
        """Show the steps to a closed form, with any labels under the summands of the last line."""
        found = symrisk.derive(expression, self.givens)
        self.show(found.labelled(labels) if labels else found)
        return found

    def calculation(self, start: str) -> Calculation:
        """Begin steps of your own under the givens; hand them to `show`."""
        return symrisk.calculation(start, self.givens)

    def show(self, typeset: Any) -> None:
        """A derivation, a calculation or the steps of a proof, made under the givens."""
        self._comment(self.givens)
        self.blocks.append(typeset.latex())

    def prove(self, *claims: str) -> list[symrisk.Verdict]:
        """Display claims side by side, without steps. The build fails unless each is proved."""
        verdicts = [self._decided(claim, "proved") for claim in claims]
        self._display([verdict.problem.goal for verdict in verdicts])
        return verdicts

    def state(self, claim: str) -> None:
        """Display a proved claim as it is written, with its own braces and brackets."""
        self._decided(claim, "proved")
        self.blocks.append(f"\\[\n{claim}\n\\]")

    def refute(self, claim: str) -> symrisk.Verdict:
        """Display a false or ill-formed claim, and then its counterexample or its error."""
        verdict = self._decided(claim, "refuted", "ill-formed")
        shown = latex(verdict.problem.goal) if verdict.problem else claim
        self.blocks += ["% symrisk: false", f"\\[\n{shown} \\tag*{{(wrong)}}\n\\]"]
        if verdict.counterexample:
            lines = [prose(line) for line in counterexample_lines(verdict.counterexample)]
            self._aside("Counterexample.", "; ".join(lines))
        else:
            self._aside("Ill-formed:", prose(why_ill_formed(verdict)))
        return verdict

    def risk(self, risk: symrisk.Risk, *, steps: bool = True) -> None:
        """Show how a model's risk is derived; without `steps`, only the formula and the values."""
        found = risk.derivation if steps else risk.derivation.brief()
        self._comment(_givens_of(found))
        self.blocks.append(found.steps())
        self.blocks += [prose(note) for note in holds_where(found.assumed) if found.evaluated]

    def values(self, risk: symrisk.Risk) -> None:
        """Display the values that the letters of a risk stand for."""
        self._comment(_givens_of(risk.derivation))
        self._display(risk.derivation.values)

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        """The headings are LaTeX, and the cells are LaTeX, numbers or SymPy expressions."""

        def written(cell: Any) -> str:
            return cell if isinstance(cell, str) else f"${sp.latex(cell, fold_short_frac=True)}$"

        body = [" & ".join(map(written, row)) + r" \\" for row in rows]
        opening = rf"\begin{{center}}\begin{{tabular}}{{{'c' * len(headings)}}}"
        self.blocks += [opening, " & ".join(headings) + r" \\ \hline", *body, r"\end{tabular}\end{center}"]

    def figure(self, name: str, draw: Callable[[], Any], caption: str) -> None:
        """`draw` returns a matplotlib figure, and is called only when the PDF is made."""
        self.figures[name] = draw
        picture = rf"\includegraphics[width=0.8\linewidth]{{{name}.pdf}}"
        self.blocks += [
            r"\begin{figure}[htbp]",
            r"\centering",
            picture,
            rf"\caption{{{caption}}}",
            r"\end{figure}",
        ]

    def _display(self, statements: Sequence[Term]) -> None:
        self.blocks.append("\\[\n" + ", \\qquad ".join(map(latex, statements)) + "\n\\]")

    def _decided(self, claim: str, *statuses: str) -> symrisk.Verdict:
        verdict = symrisk.prove(claim, self.givens)
        if verdict.status not in statuses:
            raise ValueError(f"the page needs this to be {' or '.join(statuses)}: {claim}\n{verdict}")
        self._comment(self.givens)
        return verdict

    def _aside(self, heading: str, words: str) -> None:
        """Its equations are values, and no claims."""
        self.blocks += [
            "% symrisk: reset",
            rf"\begin{{quote}}\small\raggedright\emph{{{heading}}} {words}.\end{{quote}}",
        ]
        self._commented = None

    def _comment(self, givens: list[str]) -> None:
        known = self._commented
        if known is None or givens[: len(known)] != known:
            self.blocks.append("% symrisk: reset")
            known = []
        self.blocks += [f"% symrisk: {' '.join(given.split())}" for given in givens[len(known) :]]
        self._commented = list(givens)


def _givens_of(found: RiskDerivation) -> list[str]:
    """The setting of a risk, in the statement language."""
    values = {value.args[0].name: value for value in found.values if value.args[0].op is Op.SYMBOL}
    defined = {*values, *(name.name for name in found.definitions)}
    letters = [term for term in found.letters if term.name not in defined]
    return [
        *map(latex, found.sizes),
        *map(declaration, letters),
        *(f"{name} := {latex(value.args[1])}" for name, value in values.items()),
        *(latex(value) for value in found.values if value.args[0].op is not Op.SYMBOL),
        *map(definition, found.definitions),
        *map(latex, dict.fromkeys([*found.problem.hypotheses, *found.assumed])),
    ]

"""How each construct is spelt, in LaTeX and in plain text. Where brackets go is decided in `formula`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symrisk.language import Term
from symrisk.language.functions import FUNCTIONS
from symrisk.language.laws import LAWS
from symrisk.printing.unicode_names import script, unicode_name

# Each entry is (LaTeX, text).
_SPELLINGS = {
    "e": ("e", "e"),
    "pi": (r"\pi", "π"),
    "infinity": (r"\infty", "∞"),
    "+": ("+", "+"),
    "-": ("-", "−"),
    "=": ("=", "="),
    ":=": (":=", ":="),
    "!=": (r"\neq", "≠"),
    "<": ("<", "<"),
    "<=": (r"\le", "≤"),
    ">": (">", ">"),
    ">=": (r"\ge", "≥"),
    "prec": (r"\prec", "≺"),
    "preceq": (r"\preceq", "⪯"),
    "succ": (r"\succ", "≻"),
    "succeq": (r"\succeq", "⪰"),
    "~": (r"\sim", "∼"),
    "iid": (r"\overset{\text{iid}}{\sim}", "∼ iid"),
    "in": (r"\in", "∈"),
    "to": (r"\to", "→"),
    "against": (r"\,\|\,", "‖"),
    "KL": (r"\operatorname{KL}", "KL"),
    "propto": (r"\propto", "∝"),
    "simplex": (r"\Delta", "Δ"),
    "open": (r"^\circ", "°"),
    "given": (r"\mid", "|"),
    "independent": (r"\perp", "⊥"),
    "times": (r" \times ", "×"),
    "dot": (r"\cdot", "·"),
    "dots": (r"\dots", "…"),
    "transposed": (r"^\top", "ᵀ"),
    "pseudoinverted": ("^+", "⁺"),
    "dagger": (r"^\dagger", "†"),  # for a scalar, where + would be the positive part
    "ones": (r"\mathbf{1}", "𝟏"),
    "reals": (r"\mathbb{R}", "ℝ"),
    "integers": (r"\mathbb{Z}", "ℤ"),
    "naturals": (r"\mathbb{N}", "ℕ"),
    "E": (r"\mathbb{E}", "E"),
    "P": ("P", "P"),
    "H": ("H", "H"),
    "I": ("I", "I"),
    "intersection": (r"\cap", "∩"),
    "union": (r"\cup", "∪"),
    "every": (r"\bigcap", "⋂"),
    "some": (r"\bigcup", "⋃"),
    "sum": (r"\sum", "∑"),
    "product": (r"\prod", "∏"),
    "integral": (r"\int", "∫"),
    "differential": (r"\, d", "d"),
    "nabla": (r"\nabla", "∇"),
    "partial": (r"\partial ", "∂"),
    "argmin": (r"\arg\min", "argmin"),
    "argmax": (r"\arg\max", "argmax"),
    **{name: (f"\\{name}", name) for name in ("det", "inf", "sup", "lim")},
    **{
        name: (row.latex, name if row.is_word else unicode_name(row.latex)) for name, row in FUNCTIONS.items()
    },
    **{f"{name} law": (row.latex, row.text) for name, row in LAWS.items()},
    **{name: (rf"\operatorname{{{name}}}", name) for name in ("tr", "rank", "diag", "Var", "Cov")},
}
_FENCES = {
    "round": (("(", ")"), "()"),
    "square": (("[", "]"), "[]"),
    "set": ((r"\{", r"\}"), "{}"),
    "norm": ((r"\|", r"\|"), "‖‖"),
    "abs": (("|", "|"), "||"),
    "angle": ((r"\langle ", r"\rangle"), "⟨⟩"),
    "at": ((".", "|"), "[]"),
}
_TALL = re.compile(r"\\(frac|binom|int|sum|prod|begin|lim|min_|max_|inf_|sup_)")
_STARTS_WITH_WORD = re.compile(rf"[∑∏∫∇]|E[\[_]|(tr|det|rank|diag|Var|Cov|{'|'.join(FUNCTIONS)})\(|d/d")
_MOST_PMATRIX_COLUMNS = 10


@dataclass(frozen=True)
class Latex:
    slashes: bool = False  # a/b in place of a built-up fraction
    most_entries: int | None = None  # rows and columns of a matrix to show before dots take over

    def spell(self, key: str) -> str:
        return _SPELLINGS[key][0]

    def name(self, name: str) -> str:
        return name

    def words(self, words: str) -> str:
        return rf"\text{{ {words} }}"

    def script(self, mark: str, content: str) -> str:
        if mark + content == "^T":  # it would read as a transpose
            content = r"1 \cdot T"
        return mark + (content if len(content) == 1 else f"{{{content}}}")

    def fence(self, kind: str, content: str) -> str:
        opening, closing = _FENCES[kind][0]
        # Plain bars neither nest nor tell TeX that a minus after them is a sign.
        unclear = opening == closing and ("|" in content or content.startswith("-"))
        if unclear or kind == "at" or _TALL.search(content):
            return rf"\left{opening.strip()} {content} \right{closing}"
        return f"{opening}{content}{closing}"

    def fraction(self, top: str, bottom: str) -> str:
        if top.startswith("d") and bottom.startswith("d "):  # it would read as a derivative
            bottom = rf"d \cdot{bottom[1:]}"
        return rf"\frac{{{top}}}{{{bottom}}}"

    def root(self, content: str) -> str:
        return rf"\sqrt{{{content}}}"

    def binomial(self, top: str, bottom: str) -> str:
        return rf"\binom{{{top}}}{{{bottom}}}"

    def matrix(self, blocks: Sequence[Sequence[Term]], show: Callable[[Term], str]) -> str:
        kept = _abridged(blocks, self.most_entries) if self.most_entries else blocks
        rows = [[entry if isinstance(entry, str) else show(entry) for entry in row] for row in kept]
        gap = r" \\[3pt] " if any(r"\frac" in entry for row in rows for entry in row) else r" \\ "
        body = gap.join(" & ".join(row) for row in rows)
        if len(rows[0]) > _MOST_PMATRIX_COLUMNS:
            return rf"\left( \begin{{array}}{{{'c' * len(rows[0])}}} {body} \end{{array}} \right)"
        return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"

    def beside(self, left: str, right: str) -> str:
        """What goes between two factors."""
        mixed_number = left[-1].isdigit() and re.match(r"\\frac\{\d+\}\{\d+\}", right)
        return r" \cdot " if right[0].isdigit() or mixed_number else " "


def _abridged(rows: Sequence[Sequence[Term | str]], most: int) -> Sequence[Sequence[Term | str]]:
    if len(rows[0]) > most:
        rows = [[*row[: most - 1], r"\cdots", row[-1]] for row in rows]
    if len(rows) > max(most, _MOST_PMATRIX_COLUMNS):
        dots = [r"\ddots" if entry == r"\cdots" else r"\vdots" for entry in rows[0]]
        rows = [*rows[: max(most - 1, 1)], dots, rows[-1]]
    return rows


@dataclass(frozen=True)
class Text:
    slashes: bool = True

    def spell(self, key: str) -> str:
        return _SPELLINGS[key][1]

    def name(self, name: str) -> str:
        return unicode_name(name)

    def words(self, words: str) -> str:
        return words

    def script(self, mark: str, content: str) -> str:
        return script(mark, content)

    def fence(self, kind: str, content: str) -> str:
        opening, closing = _FENCES[kind][1][0], _FENCES[kind][1][1]
        return f"{opening}{content}{closing}"

    def fraction(self, top: str, bottom: str) -> str:
        return f"{top}/{bottom}"

    def root(self, content: str) -> str:
        return f"√{content}" if len(content) == 1 or content.isdigit() else f"√({content})"

    def binomial(self, top: str, bottom: str) -> str:
        return f"C({top}, {bottom})"

    def matrix(self, blocks: Sequence[Sequence[Term]], show: Callable[[Term], str]) -> str:
        return "[" + "; ".join(", ".join(map(show, row)) for row in blocks) + "]"

    def beside(self, left: str, right: str) -> str:
        if right[0] in "0123456789":
            return "·"
        ends_in_label = re.search(r"[_^]\w+$|√\w+$|[A-Za-z]{3}$", left)
        return " " if ends_in_label or _STARTS_WITH_WORD.match(right) else ""


Notation = Latex | Text

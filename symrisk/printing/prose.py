"""Words, alone or mixed with formulas. The words stay words in every form."""

from __future__ import annotations

import re
import unicodedata

from symrisk.language import Term
from symrisk.printing.formula import latex, text
from symrisk.printing.unicode_names import LETTERS

Prose = tuple[str | Term, ...]

_IN_MATH = {
    **{letter: f"\\{name}" for name, letter in LETTERS.items()},
    **{character: character for character in "<>|"},
    "\\": r"\backslash",
    "~": r"\sim",
    "^": r"\hat{\ }",
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\neq",
    "∈": r"\in",
    "→": r"\to",
    "∞": r"\infty",
    "⊥": r"\perp",
    "‖": r"\|",
    "≻": r"\succ",
    "⪰": r"\succeq",
    "ℝ": r"\mathbb{R}",
    "²": "{}^2",
    "ᵀ": r"{}^\top",
}
_LATEX_ESCAPES = {
    **{character: f"${command}$" for character, command in _IN_MATH.items()},
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{character: character for character in "–—‘’“”…ßøØ"},
}
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0303\u0308\u030a\u0327]")


def escape_text(words: str, form: str = "latex") -> str:
    """A user's words, on one line and with no power as markup, in the form "latex", "markdown" or "text"."""
    words = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", words)
    if form == "markdown":
        return re.sub(r"([\\`*_\[\]<>$|#&~])", r"\\\1", words)
    return words if form == "text" else "".join(map(_latex_character, words))


def _latex_character(character: str) -> str:
    if character in _LATEX_ESCAPES:
        return _LATEX_ESCAPES[character]
    is_latin = character <= "ÿ" and _ACCENTED.fullmatch(unicodedata.normalize("NFD", character))
    # pdfLaTeX stops at a character that its fonts lack.
    return character if character.isascii() or is_latin else f"[U+{ord(character):04X}]"


def prose(parts: Prose, form: str = "latex") -> str:
    """Words and formulas as running text, in the form "latex", "markdown" or "text"."""

    def written(part: str | Term) -> str:
        if isinstance(part, str):
            return escape_text(part, form)
        return text(part) if form == "text" else f"${latex(part)}$"

    return "".join(map(written, parts))

r"""Text that `print` can write, whatever the encoding of standard output.

Windows encodes redirected output in cp1252, which has no σ. A library must not reconfigure its caller's
stream, so a result spells such characters in LaTeX instead: σ²Iₙ becomes \sigma^2 I_n.
"""

from __future__ import annotations

import re
import sys
import unicodedata
from itertools import groupby

_SIGNS = dict(
    pair.split(":")
    for pair in r"""−:- –:- —:-- ′:' ‘:' ’:' “:" ”:" …:... ⋯:... ‖:\| ×:\times ·:\cdot ±:\pm ≠:\ne ≤:\le ≥:\ge
    ≺:\prec ≻:\succ ⪯:\preceq ⪰:\succeq ∼:\sim ≈:\approx ∈:\in ∀:\forall ⊥:\perp ⫫:\perp →:\to ←:\gets
    ↦:\mapsto ⇒:\implies ∞:\infty √:\sqrt ∑:\sum ∏:\prod ∫:\int ∂:\partial ∇:\nabla ⟨:\langle ⟩:\rangle
    ⊙:\odot ⊗:\otimes †:\dagger ℓ:\ell ℝ:\mathbb{R} ℕ:\mathbb{N} ℤ:\mathbb{Z} 𝟏:\mathbf{1} λ:\lambda Λ:\Lambda
    ϵ:\epsilon ε:\varepsilon ϕ:\phi φ:\varphi ϑ:\vartheta ϱ:\varrho ς:\varsigma ϖ:\varpi""".split()  # noqa: SIM905
)
_ACCENTS = {
    "\u0302": "hat",
    "\u0303": "tilde",
    "\u0304": "bar",
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u030c": "check",
    "\u20d7": "vec",
}
_SCRIPT_MARKS = {"<super>": "^", "<sub>": "_"}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)")
_ENDS_OPEN = re.compile(r"(\\[A-Za-z]+|[\^_]\w)$")


def printable(text: str) -> str:
    """The text itself if standard output can encode it, and otherwise with its symbols in LaTeX."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        return _in_latex(text, encoding).encode(encoding, "backslashreplace").decode(encoding)
    return text


def _in_latex(text: str, encoding: str) -> str:
    pieces: list[str] = []
    for mark, run in groupby(text, _script_mark):
        if mark:
            script = unicodedata.normalize("NFKC", "".join(run)).replace("−", "-")
            pieces.append(mark + (script if len(script) == 1 else f"{{{script}}}"))
        else:
            for character in run:
                _add_character(pieces, character, encoding)
    spaced = (
        f"{piece} " if following[:1].isalnum() and _ENDS_OPEN.search(piece) else piece
        for piece, following in zip(pieces, [*pieces[1:], ""], strict=True)
    )
    return "".join(spaced)


def _script_mark(character: str) -> str:
    return _SCRIPT_MARKS.get(unicodedata.decomposition(character).partition(" ")[0], "")


def _add_character(pieces: list[str], character: str, encoding: str) -> None:
    if character in _SIGNS:
        pieces.append(_SIGNS[character])
    elif character.encode(encoding, "ignore"):
        pieces.append(character)
    else:
        for part in unicodedata.normalize("NFD", character):
            if part in _ACCENTS and pieces:
                pieces[-1] = rf"\{_ACCENTS[part]}{{{pieces[-1]}}}"
            elif greek := _GREEK.fullmatch(unicodedata.name(part, "")):
                case, name = greek.groups()
                pieces.append("\\" + (name.lower() if case == "SMALL" else name.capitalize()))
            else:
                pieces.append(part)

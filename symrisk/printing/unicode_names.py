"""The names of symbols, which terms hold in LaTeX, as Unicode text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from symrisk import tex

_LOWER = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon"
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_VARIANTS = "phi chi psi omega varepsilon vartheta varphi varrho varsigma varpi ell"
LETTERS = dict(
    zip(
        f"{_LOWER} {_UPPER} {_VARIANTS}".split(),
        "αβγδϵζηθικλμνξπρστυ" + "ΓΔΘΛΞΠΣΥΦΨΩ" + "ϕχψωεϑφϱςϖℓ",
        strict=True,
    )
)
ACCENTS = {
    "hat": "\u0302",
    "widehat": "\u0302",
    "tilde": "\u0303",
    "widetilde": "\u0303",
    "bar": "\u0304",
    "overline": "\u0304",
    "dot": "\u0307",
    "ddot": "\u0308",
    "check": "\u030c",
    "vec": "\u20d7",
}
_MARKS = {"star": "*", "ast": "*", "prime": "′", "perp": "⊥", "infty": "∞", "odot": "⊙", "emptyset": "∅"}
_RAISED = dict(
    zip(
        "0123456789+−-()abcdefghijklmnoprstuvwxyz*†′",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ*†′",
        strict=True,
    )
)
_LOWERED = dict(zip("0123456789+−-=aehijklmnoprstuvx*", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ*", strict=True))
_FONT = re.compile("(math|text|bold|operatorname)[a-z]*|bm|pmb|rm|bf|it|left|right|underline")


def script(mark: str, content: str) -> str:
    """A superscript ("^") or subscript ("_"), in small letters where Unicode has them all."""
    small = _RAISED if mark == "^" else _LOWERED
    tight = content.replace(" ", "")
    if all(character in small for character in tight):
        return "".join(small[character] for character in tight)
    is_one_word = content.isalnum() and (mark == "_" or len(content) == 1)
    return f"{mark}{content}" if is_one_word else f"{mark}({content})"


@lru_cache(maxsize=4096)
def unicode_name(name: str) -> str:
    return unicodedata.normalize("NFC", _group(iter(tex.tokens(name))))


def _group(tokens: Iterator[str]) -> str:
    return "".join(_item(token, tokens) for token in iter(lambda: next(tokens, "}"), "}"))


def _argument(tokens: Iterator[str]) -> str:
    return _item(next((token for token in tokens if token != " "), ""), tokens)


def _item(token: str, tokens: Iterator[str]) -> str:
    if token == "{":
        return _group(tokens)
    if token in ("^", "_"):
        return script(token, _argument(tokens))
    if not token.startswith("\\"):
        return {"'": "′", " ": ""}.get(token, token)
    command = token[1:]
    if command in ACCENTS:
        base = _argument(tokens)
        return base[:1] + ACCENTS[command] + base[1:]
    return LETTERS.get(command) or _MARKS.get(command) or ("" if _FONT.fullmatch(command) else command)

"""The signs at which a formula is cut, and what each means."""

from __future__ import annotations

import re
from enum import Enum, auto

from symrisk.reading.vocabulary import RELATIONS, SIGNS

LAW, IID, ROUNDED, SET, OTHER = "~", "~iid", "≈", "set=", "other"
LIMIT_LAW = "limit law"  # convergence in distribution


class Joint(Enum):
    """How a chain follows the one before it in its formula."""

    START = auto()
    ROW = auto()
    COMMA = auto()
    WORDS = auto()
    IMPLIES = auto()
    IFF = auto()


def _all(spellings: str) -> list[str]:
    return spellings.split()


MEANINGS = {
    **{sign: sign for sign in RELATIONS if not sign.isalpha()},
    **{spelling: sign for spelling, sign in SIGNS.items() if sign in RELATIONS},
    **dict.fromkeys(_all(r"\approx ≈ \simeq \cong \approxeq \thickapprox \fallingdotseq"), ROUNDED),
    **dict.fromkeys(_all(r"\sim ∼ \thicksim"), LAW),
    **dict.fromkeys(_all(r"\in ∈"), r"\in"),
    **dict.fromkeys(_all(r"\doteq \defeq \eqdef \Coloneqq"), ":="),
    **dict.fromkeys(
        _all(r"\leftarrow \longleftarrow \gets ← \propto ∝ \asymp \ll \gg << >> <<< >>> \notin ∉ \ni"), OTHER
    ),
    **dict.fromkeys(_all(r"\subset \subseteq \subsetneq \supset \supseteq \lesssim \gtrsim \gtrless"), OTHER),
    **dict.fromkeys(_all(r"\to \rightarrow \longrightarrow -> → \mapsto \longmapsto"), OTHER),
    **dict.fromkeys(_all(r"\leftrightarrow \xrightarrow \xleftarrow \nleq \ngeq \nsim"), OTHER),
    **dict.fromkeys(_all(r"\rightsquigarrow \leadsto"), LIMIT_LAW),
    "==": "=",
    r"\not=": "!=",
    r"\xlongequal": "=",
}
ARROWS = {
    **dict.fromkeys(
        _all(r"\Rightarrow \Longrightarrow \implies \therefore \xRightarrow => ⇒ ⟹ ∴"), Joint.IMPLIES
    ),
    **dict.fromkeys(_all(r"\Leftrightarrow \Longleftrightarrow \iff \xLeftrightarrow <=> ⇔ ⟺"), Joint.IFF),
}
COMPOUNDS = r"\\not\s*=|<=>|:\s*=|=:|[<>=]=|(?<=\s)!=|=>|->|<<<?|>>>?"  # signs of several tokens


_TENDS = _all(r"\to \rightarrow \longrightarrow \xrightarrow →")


def meaning_of(sign: str, label: str) -> str:
    """The meaning of a sign, with any label over or under it, such as "def", "iid" or "!"."""
    meaning = MEANINGS[sign]
    if not label:
        return meaning
    word = re.sub(r"\\(?:text\w*|math\w+|rm|[,;! ])|[^\w!?]|_", "", label).lower()
    if sign in _TENDS and word in ("d", "l", "dist", "law"):
        return LIMIT_LAW
    if meaning == LAW:
        return IID if word in ("iid", "ind", "indep") else OTHER
    if meaning != "=":
        return meaning
    if word in ("!", "set"):
        return SET
    if "?" in word or word in ("d", "p", "dist", "law", "c", "cdot"):  # in law, or up to a constant
        return OTHER
    return ":=" if word in ("def", "delta", "triangle", "vartriangle") else meaning

"""Names as records, and what a text can declare of one."""

from __future__ import annotations

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from symrisk.reading.vocabulary import GREEK

_USUAL_SCALARS = frozenset({"lambda", "eta", "gamma", "sigma", "rho", "tau", "kappa", "pi", "n", "N"})


class Level(StrEnum):
    SUB = "_"
    SUPER = "^"


class Label(NamedTuple):
    """A script that is part of a name, such as the 0 of β₀ or the star of w*."""

    level: Level
    latex: str


class Symbol(NamedTuple):
    """A variable, a family or a function. x, x_i, x^{(i)} and x(t) have four different symbols."""

    letter: str  # x, \beta, \mathcal{L}, a word such as RSS, or an undefined macro
    accents: tuple[str, ...] = ()  # innermost first
    labels: tuple[Label, ...] = ()
    primes: int = 0
    bold: bool = False
    indices: tuple[Level, ...] = ()  # where the indices of a member stand
    arity: int = 0  # of a function

    def __repr__(self) -> str:
        marks = "".join(f"{level.value}·" for level in self.indices)
        return self.latex + marks + (f"({self.arity})" if self.arity else "")

    @property
    def latex(self) -> str:
        """Without indices or arguments."""
        is_word = not self.is_letter and not self.is_macro
        latex = rf"\operatorname{{{self.letter}}}" if is_word else self.letter
        if self.bold:
            latex = rf"\mathbf{{{latex}}}" if len(latex) == 1 else rf"\boldsymbol{{{latex}}}"
        for accent in self.accents:
            latex = f"{accent}{{{latex}}}"
        latex += "'" * self.primes
        for level in reversed(Level):
            if labels := [label.latex for label in self.labels if label.level is level]:
                latex += f"{level.value}{{{','.join(labels)}}}"
        return latex

    @property
    def stem(self) -> Symbol:
        """What a whole, its bold form, its members and its values have in common."""
        return Symbol(self.letter, self.accents, self.labels, self.primes)

    @property
    def is_capital(self) -> bool:
        name = self.letter.removeprefix("\\")
        return self.is_letter and name[0].isupper()

    @property
    def is_letter(self) -> bool:
        """As opposed to a word or an undefined macro."""
        return len(self.letter) == 1 or (self.letter[0] == "\\" and not self.is_macro)

    @property
    def is_macro(self) -> bool:
        name = self.letter[1:]
        return self.letter[0] == "\\" and name.isalpha() and name not in GREEK

    @property
    def is_marked(self) -> bool:
        """Whether it is written as a vector or a matrix."""
        return self.bold or r"\vec" in self.accents

    @property
    def is_usual_scalar(self) -> bool:
        return self.letter.removeprefix("\\") in _USUAL_SCALARS and not self.is_marked


class Form(Enum):
    SCALAR = auto()
    VECTOR = auto()  # a column
    MATRIX = auto()

"""The author's macros. They are substituted as text; nothing is run."""

from __future__ import annotations

import re
from typing import NamedTuple

from symrisk.documents.sources.text import Excerpt, argument
from symrisk.errors import LimitError
from symrisk.reading.vocabulary import GREEK

MOST_DEPTH = 30
MOST_EXPANDED = 100_000
DEFINER = (
    r"\\(?:(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator"
    r"|DeclarePairedDelimiter|[gex]?def|let)(?![A-Za-z])\*?"
)
_COMMAND = re.compile(rf"(?P<definer>{DEFINER})|\\[A-Za-z]+|\\.", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_PARAMETERS = re.compile(r"(?:\s*#\d)*\s*=?")
_STAR = re.compile(r"\*|\[\\[Bb]igg?\]")
_BOLD_LETTER = re.compile(rf"\\(?:bf?|v|m(?=[A-Z]))(?:([A-Za-z])|({'|'.join(sorted(GREEK))}))")
_TAKEN = (r"\bf", r"\bm", r"\beta")
_COMMENT = re.compile(r"(?<!\\)%.*")


class Macro(NamedTuple):
    body: str
    count: int = 0  # type: ignore[assignment]
    default: str | None = None  # of the first argument, if that is optional
    is_final: bool = False  # \let gave it the meaning of a command that is no macro


# What these mean in nearly every preamble, for a file that comes without its own.
_USUAL = {
    r"\E": Macro(r"\mathbb{E}"),
    r"\var": Macro(r"\operatorname{Var}"),
    r"\cov": Macro(r"\operatorname{Cov}"),
    r"\trace": Macro(r"\operatorname{tr}"),
    r"\T": Macro(r"\top"),
    r"\RR": Macro(r"\mathbb{R}"),
    r"\eps": Macro(r"\varepsilon"),
    r"\pdv": Macro(r"\frac{\partial #1}{\partial #2}", 2),
    r"\dv": Macro(r"\frac{d #1}{d #2}", 2),
    r"\norm": Macro(r"\lVert #1\rVert", 1),
    r"\abs": Macro(r"\lvert #1\rvert", 1),
}


class Macros:
    def __init__(self) -> None:
        self.table = dict(_USUAL)

    def define(self, definer: str, text: str, position: int) -> int:
        """Record the definition that follows a command such as \\newcommand, and say where it ends."""
        start, end, position = argument(text, position)
        name, options = text[start:end].strip(), []
        if definer.endswith(("def", "let")) and (parameters := _PARAMETERS.match(text, position)):
            options, position = [str(parameters[0].count("#"))], parameters.end()
        while len(options) < 2 and (option := _OPTION.match(text, position)):
            options, position = [*options, option[1]], option.end()
        start, end, position = argument(text, position)
        body = _COMMENT.sub("", text[start:end])
        count = int(options[0]) if options and re.fullmatch("[0-9]", options[0]) else 0
        macro = Macro(body, count, options[1] if options[1:] else None)
        if "Operator" in definer:
            macro = Macro(rf"\operatorname{{{body}}}")
        elif "Paired" in definer:
            start, end, position = argument(text, position)
            macro = Macro(rf"\left{body} #1\right{text[start:end]}", 1)
        elif definer == r"\let":
            macro = self.table.get(body, Macro(body, is_final=True))
        if "provide" not in definer or self.table.get(name) is _USUAL.get(name):
            self.table[name] = macro
        return position

    def expanded(self, formula: Excerpt) -> Excerpt:
        self._room = MOST_EXPANDED
        return self._expand(formula, ())

    def _expand(self, formula: Excerpt, within: tuple[str, ...]) -> Excerpt:
        parts, done, position = [], 0, 0
        while command := _COMMAND.search(formula.text, position):
            position = command.end()
            if command["definer"]:
                parts.append(formula[done : command.start()])
                done = position = self.define(command[0], formula.text, position)
            elif macro := self.table.get(command[0]) or _bold_letter(command[0]):
                body, position = _substituted(macro, formula, command)
                self._room -= len(body)
                if len(within) >= MOST_DEPTH:
                    raise LimitError(f"the macro {command[0]} calls itself, or nests {MOST_DEPTH} deep")
                if self._room < 0:
                    raise LimitError(f"the macros of a formula may expand to {MOST_EXPANDED:,} characters")
                inner = body if macro.is_final else self._expand(body, (*within, command[0]))
                parts += [formula[done : command.start()], inner]
                done = position
        return formula.joined([*parts, formula[done:]]) if parts else formula


def _bold_letter(command: str) -> Macro | None:
    """\\bX, \\bfx or \\bbeta, where the preamble that defines them is not at hand."""
    found = _BOLD_LETTER.fullmatch(command)
    if found is None or command in _TAKEN:
        return None
    return Macro(r"\boldsymbol{" + (found[1] or "\\" + found[2]) + "}")


def _substituted(macro: Macro, formula: Excerpt, command: re.Match[str]) -> tuple[Excerpt, int]:
    text, position, values = formula.text, command.end(), []
    if macro.default is not None:
        option = _OPTION.match(text, position)
        own = formula[command.start() : position].replaced(macro.default)
        values.append(formula[option.start(1) : option.end(1)] if option else own)
        position = option.end() if option else position
    elif macro.count and (star := _STAR.match(text, position)):
        position = star.end()
    while len(values) < macro.count:
        start, end, position = argument(text, position)
        values.append(formula[start:end])
    call = formula[command.start() : position]
    parts = [call.replaced(" ")]
    for piece in re.split(r"(#[1-9])", macro.body):
        is_parameter = re.fullmatch("#[1-9]", piece) and int(piece[1]) <= len(values)
        parts.append(values[int(piece[1]) - 1] if is_parameter else call.replaced(piece))
        if re.search(r"\\[A-Za-z]+$", parts[-1].text[-30:]):
            parts.append(call.replaced(" "))  # or the letter that follows would join the command
    if not macro.count and not macro.is_final and text[: command.start()].endswith(("_", "^")):
        parts = [call.replaced("{"), *parts, call.replaced("}")]
    return formula.joined(parts), position

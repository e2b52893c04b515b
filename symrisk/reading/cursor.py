"""A position in the tokens of one formula, and the small moves that the parser is made of."""

from __future__ import annotations

from functools import cached_property

from symrisk.errors import LimitError, Place, ReadError
from symrisk.reading.syntax import NO_NAME, Name, Node, Tag
from symrisk.reading.tokens import Token
from symrisk.reading.vocabulary import ACCENTS, CLOSERS, CLOSING, OUTSIDE

MOST_NESTING = 40

_LABEL_SIGNS = {
    sign: sign
    for sign in ("*", "+", "-", ",", "(", ")", "[", "]", "|", ":", "'", "/", ">", "<", "=", "{", "}")
}
_LABEL_SIGNS |= {sign: sign + " " for sign in (r"\cdot", r"\times", r"\infty", r"\perp", r"\mid", r"\top")}
_LABEL_SIGNS |= {">=": r"\ge ", "<=": r"\le ", "_": "_", "^": "^", r"\mathbf": "", r"\boldsymbol": ""}
_LABEL_SIGNS |= {accent: accent + " " for accent in ACCENTS}


class Cursor:
    def __init__(self, source: str, tokens: list[Token]) -> None:
        self.source = source
        self.tokens = tokens
        self.position = 0
        self.depth = 0

    @property
    def token(self) -> Token:
        return self.tokens[self.position]

    def peek(self, ahead: int = 1) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def advance(self) -> Token:
        token = self.token
        self.position += token.kind != "end"
        return token

    def at(self, *texts: str, kind: str = "sign") -> bool:
        token = self.tokens[self.position]
        return token.text in texts and token.kind == kind

    def take(self, *texts: str, kind: str = "sign") -> bool:
        token = self.tokens[self.position]
        found = token.text in texts and token.kind == kind
        self.position += found
        return found

    def expect(self, *texts: str) -> Token:
        if not self.at(*texts):
            raise self.unexpected(texts[0])
        return self.advance()

    def refused(self, cause: str) -> ReadError:
        return ReadError(cause, Place(self.source, self.token.start, self.token.end))

    def unexpected(self, wanted: str) -> ReadError:
        token = self.token
        if token.kind == "end":
            return self.refused(f"the formula ends where {wanted} should come")
        if token.text in OUTSIDE:
            return self.refused(f"{OUTSIDE[token.text]} is outside the language")
        written = token.text if token.kind == "prose" else self.source[token.start : token.end]
        return self.refused(f"cannot read “{written}” here: expected {wanted}")

    def admit(self, cause: str = "") -> None:
        """Refuse the next token if a claim may not use it. A document may use anything."""
        if cause:
            raise self.refused(cause)
        if self.token.text in OUTSIDE:
            raise self.unexpected(")")

    def deeper(self, levels: int = 1) -> None:
        self.depth += levels
        if self.depth > MOST_NESTING:
            place = Place(self.source, self.token.start, self.token.end)
            raise LimitError(f"a formula may nest {MOST_NESTING} levels deep", place)

    def node(self, kind: Tag, start: int, *args: Node, text: str = "", name: Name = NO_NAME) -> Node:
        """A node that runs from `start` to the last token taken."""
        return Node(kind, self.source, start, self.tokens[self.position - 1].end, args, text, name)

    def argument_end(self) -> int:
        """The position after the next TeX argument: one token, or a pair of braces."""
        if self.token.kind == "end":
            raise self.unexpected("an argument")
        level = 0
        for position in range(self.position, len(self.tokens)):
            text = self.tokens[position].text
            level += (text == "{") - (text == "}")
            if level < 0:
                raise self.unexpected("an argument")
            if level == 0 and text not in ACCENTS and text not in (r"\mathbf", r"\boldsymbol"):
                return min(position + 1, len(self.tokens) - 1)
        raise self.refused("this brace is never closed")

    def skip_argument(self) -> str:
        """Pass over a remark, and return its letters."""
        first, self.position = self.position, self.argument_end()
        return "".join(t.text for t in self.tokens[first : self.position] if t.text not in "{}.").lower()

    def label(self, first: int, last: int) -> Name:
        """Some tokens as a label, or NO_NAME if they could not be printed as one."""
        tokens = self.tokens[first:last]
        if tokens and tokens[0].text == "{":
            tokens = tokens[1:-1]
        latex = []
        for token in tokens:
            if token.kind in ("word", "prose"):
                latex.append(f"\\mathrm{{{token.text}}}")
            elif token.kind != "sign":
                latex.append(token.text + " " * (token.text[0] == "\\" and token.text[-1] != "}"))
            elif token.text in _LABEL_SIGNS:
                latex.append(_LABEL_SIGNS[token.text])
            else:
                return NO_NAME
        key = "".join(t.text for t in tokens if t.text not in ("{", "}", r"\mathbf", r"\boldsymbol"))
        return Name("".join(latex).strip(), key)

    @cached_property
    def unpaired_bars(self) -> set[int]:
        """Where the bars start that have an even number of bars after them inside the same brackets."""
        found, counts = set(), [0]
        for token in reversed(self.tokens):
            if token.text in CLOSING:
                counts.append(0)
            elif token.text in CLOSERS and len(counts) > 1:
                counts.pop()
            elif token.text == "|":
                counts[-1] += 1
                if counts[-1] % 2:
                    found.add(token.start)
        return found

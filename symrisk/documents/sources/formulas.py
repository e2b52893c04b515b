"""Reading one formula up to its closing mark, with its macros expanded."""

from __future__ import annotations

from symrisk.documents.sources import packages
from symrisk.documents.sources.expansion import MOST_EXPANDED
from symrisk.documents.sources.macros import begin_of, end_of
from symrisk.documents.sources.segments import Part, Segment
from symrisk.documents.sources.state import ReadingState
from symrisk.documents.sources.stream import LEXER, Stream, is_comment, is_paragraph_break
from symrisk.documents.sources.text import Excerpt, Token
from symrisk.reading.vocabulary import ACCENTS

MOST_CHARACTERS = {Part.INLINE: 2_000, Part.DISPLAY: 20_000, Part.COMMENT: 20_000}
NEVER_CLOSED = "this formula is never closed"
# The environments that only arrange a formula, and how many arguments each takes.
DISPLAYS = {
    **dict.fromkeys(
        ("equation", "displaymath", "math", "align", "flalign", "gather", "multline", "eqnarray"), 0
    ),
    **dict.fromkeys(("aligned", "gathered", "multlined", "split", "dmath", "dgroup", "autobreak"), 0),
    **dict.fromkeys(("alignat", "alignedat", "xalignat", "xxalignat", "IEEEeqnarray", "empheq"), 1),
}
_OVERRUN = 100_000  # how far the end of an overlong display is sought, so that it is not taken for a start
_TAKES_ONE_TOKEN = frozenset({"^", "_", r"\sqrt", *ACCENTS})
_NEVER_INSIDE = frozenset({r"\[", r"\section", r"\subsection", r"\chapter", r"\item", end_of("document")})


def environment(token: Token, stream: Stream) -> Token:
    """\\begin or \\end with the name that follows it, as one token. Any other token is returned as it is."""
    if token.text not in (r"\begin", r"\end") or stream.peek() != "{":
        return token
    edge = begin_of if token.text == r"\begin" else end_of
    return Token(edge(stream.word()), token.start, max(token.end, stream.end), token.depth)


def environment_name(token: Token) -> str:
    return token.text.partition("{")[2].removesuffix("}")


def too_long(part: Part) -> str:
    return f"a formula of this kind may have {MOST_CHARACTERS[part]:,} characters"


def add_formula(state: ReadingState, part: Part, text: Excerpt) -> None:
    """Add a formula or a comment whose extent is known."""
    if len(text) > MOST_CHARACTERS[part]:
        add_unread(state, part, text, too_long(part))
    else:
        FormulaReader(state, Stream(text, state.expander.allowance), part).read(None)


def add_unread(state: ReadingState, part: Part, text: Excerpt, trouble: str) -> None:
    state.notice(text, trouble)
    state.structure.add(Segment(part, text[: MOST_CHARACTERS[Part.INLINE]], trouble))


def add_comment(state: ReadingState, comment: Token, stream: Stream) -> None:
    start = comment.start + comment.text.index(":") + 1
    add_formula(state, Part.COMMENT, stream.excerpt.source.excerpt(start, comment.end))


class FormulaReader:
    def __init__(self, state: ReadingState, stream: Stream, part: Part) -> None:
        self.state, self.stream, self.part = state, stream, part
        self.tokens: list[Token] = []
        self.comments: list[Token] = []
        self.trouble = ""

    def read(self, closer: str | None, opener: str = "") -> bool:
        """Add the formula that ends at `closer`, or with the stream. If it never does, nothing is read."""
        mark, expander = self.stream.mark(), self.state.expander
        expander.in_formula = True
        # A dollar within braces belongs to \text{…}, unless the braces do not match.
        for minds_braces in (True, False) if closer in ("$", "$$") else (False,):
            self.tokens, self.comments, self.trouble = [], [], ""
            if is_closed := self._collect(closer, opener, minds_braces):
                break
            self.stream.rewind(mark)
        expander.in_formula = False
        if is_closed:
            self._add()
        return is_closed

    def _collect(self, closer: str | None, opener: str, minds_braces: bool) -> bool:
        stream, depth = self.stream, 0
        last = stream.position + MOST_CHARACTERS[self.part]
        reach = last + _OVERRUN * (self.part is Part.DISPLAY)
        while token := stream.next():
            token = environment(token, stream)
            is_outside = depth <= 0 or not minds_braces
            if is_outside and (token.text == closer or (token.text + "$" == closer and stream.take("$"))):
                return True
            if closer and (token.text in _NEVER_INSIDE or (token.text == opener and is_outside)):
                return False
            if closer and self.part is Part.INLINE and is_paragraph_break(token):
                return False
            if stream.position > last or len(self.tokens) > 2 * MOST_EXPANDED:
                self.trouble = self.trouble or too_long(self.part)
            if stream.position > reach or len(self.tokens) > 2 * MOST_EXPANDED:
                return closer is None
            if is_comment(token):
                self.comments.append(token)
            elif not (token.text[0] == "\\" and self._is_carried_out(token)):
                depth += (token.text == "{") - (token.text == "}")
                self.tokens.append(token)
        return closer is None

    def _is_carried_out(self, token: Token) -> bool:
        expander, stream = self.state.expander, self.stream
        if token.text == r"\require":
            self.state.use_package(stream.word())
            return True
        if expander.execute(token, stream):
            return True
        macro = expander.macro(token.text)
        if macro is None or environment_name(token).rstrip("*") in DISPLAYS:
            return False
        before = next((earlier.text for earlier in self.tokens[:-3:-1] if not earlier.text.isspace()), "")
        if before in _TAKES_ONE_TOKEN and not macro.parameters and not macro.is_final:
            stream.push([token.respelled("{"), token, token.respelled("}")])
            return True
        is_expanded = expander.expand(token, stream)
        self.trouble = self.trouble or expander.runaways.get(token.text, "")
        return is_expanded

    def _add(self) -> None:
        state, source = self.state, self.stream.excerpt.source
        for comment in self.comments if self.part is not Part.COMMENT else ():
            add_comment(state, comment, self.stream)
        formula = source.spelled(self.tokens)
        if self.trouble:
            add_unread(state, self.part, source.excerpt(*formula.span), self.trouble)
            return
        if formula.text.strip():
            state.structure.add(Segment(self.part, formula))
        for token in self.tokens:
            is_command = token.text[0] == "\\" and LEXER.fullmatch(token.text)
            if is_command and not packages.is_standard(token.text) and not state.expander.macro(token.text):
                state.undefined.setdefault(token.text, source.excerpt(token.start, token.end))

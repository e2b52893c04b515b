"""The parser for documents. What it cannot read becomes an opaque node, out to the enclosing brackets."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from symrisk.errors import LimitError, ReadError
from symrisk.reading import vocabulary as known
from symrisk.reading.double_bars import with_double_bars
from symrisk.reading.parser import Parser
from symrisk.reading.syntax import Name, Node, Spelling, Tag, core, items, spanning
from symrisk.reading.tokens import Token, scanned, tokenize

# Commands that the grammar reads, and those that join formulas. Any other is an undefined macro.
_COMMANDS = {*known.SIGNS.values(), *known.OUTSIDE, *known.ACCENTS, *known.CLOSERS, *known.CLOSING}
_COMMANDS |= known.LEFT | known.RIGHT
_COMMANDS |= set(
    r"""\quad \qquad \underset \substack \bf \not \oplus \ominus \oslash \wedge \vee \land \lor \neg \lnot
    \mod \bmod \pmod \over \atop \supset \supseteq \ni \exists \parallel \backslash \rfloor \rceil \doteq
    \bigcup \bigcap \bigoplus \bigotimes \iiint \limsup \liminf \Leftarrow \leftrightarrow""".split()  # noqa: SIM905
)
_PAIRS = {r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
_OPENING, _CLOSING = {*known.CLOSERS, *_PAIRS}, {*known.CLOSING, *_PAIRS.values()}
_OTHER_SPELLINGS = {r"\dbinom": r"\binom", r"\tbinom": r"\binom", r"\triangledown": r"\nabla"}
_END_MARKS = (r"\checkmark", r"\blacksquare", r"\qed", "✓", "∎")
_FONTS = (r"\mathcal", r"\mathscr", r"\mathbb", r"\mathfrak")
_SEPARATORS = (",", ";", "||", r"\mid")
_SPELLED_WORD = re.compile(r"(?=.*[aeiou])[A-Za-z][a-z]{3,}")


def parse_leniently(source: str) -> Node:
    """The SENTENCE that some text spells. At worst its one item is opaque."""
    whole = Node(Tag.OPAQUE, source, 0, len(source), (), " ".join(source.split()))
    with suppress(ReadError, LimitError):
        whole = _LenientParser(source, with_double_bars(tokenize(source, scan=_scanned), _nesting)).whole()
    return whole if whole.kind is Tag.SENTENCE else spanning(Tag.SENTENCE, whole)


def _scanned(match: re.Match[str], words: Collection[str]) -> Iterable[Token]:
    text = match[0]
    if match.lastgroup == "number":
        return [Token("number", text, *match.span())] if len(text) < 1000 else scanned(match, words)
    if match.lastgroup == "scientific":
        return [Token("sign", text, *match.span())]
    if match.lastgroup == "letters" and text not in known.PROSE and _is_word(match):
        return [Token("word", text, *match.span())]
    if text in _END_MARKS:
        return []
    if text in _OTHER_SPELLINGS:
        return [Token("sign", _OTHER_SPELLINGS[text], *match.span())]
    tokens = list(scanned(match, words))
    prose = [token.text for token in tokens if token.kind == "prose"]
    if match.lastgroup == "upright" and prose and not _is_sentence(prose):
        return [Token("word", " ".join(match["text"].split()), *match.span())]
    return [token._replace(kind="macro") if _is_macro(token) else token for token in tokens]


def _is_word(match: re.Match[str]) -> bool:
    """Whether letters spell a word such as softmax, and not a product such as abcd."""
    text = match[0]
    if len(text) > 2 and text in known.GREEK | known.WORD_COMMANDS | {"sum"}:
        return True
    return bool(_SPELLED_WORD.fullmatch(text)) and list(text) != sorted(text)


def _is_sentence(words: list[str]) -> bool:
    return words[0] in known.CONNECTIVES | known.FILLERS | {"or", "otherwise", "iid", "then", "else", "as"}


def _is_macro(token: Token) -> bool:
    is_command = token.kind == "sign" and token.text[0] == "\\" and token.text[1:].isalpha()
    return is_command and token.text not in _COMMANDS


def _as_mean(node: Node) -> Node:
    """A bar over a product of letters, as in the mean of xy, makes one name."""
    under = re.fullmatch(r"\\\w+ \{ ((?:[a-hm-zA-Z] |\^ [0-9] )+)\}", node.text)
    if under is None:
        return node
    letters = under[1].replace(" ", "")
    name = Name(rf"\overline{{{letters}}}", rf"\bar{{{letters}}}")
    return node._replace(kind=Tag.NAME, args=(), text="", name=name, spelling=Spelling(letters, (r"\bar",)))


def _nesting(token: Token) -> int:
    opens = token.text in _OPENING or token.text.startswith(r"\begin{")
    return opens - (token.text in _CLOSING or token.text.startswith(r"\end{"))


class _LenientParser(Parser):
    set_operators = ()

    def __init__(self, source: str, tokens: list[Token]) -> None:
        super().__init__(source, tokens)
        self.written = tuple(tokens)  # the grammar splits and drops tokens as it goes

    def admit(self, cause: str = "") -> None:
        pass

    def whole(self) -> Node:
        return self.recovering(super().whole, (), lambda: len(self.tokens) - 1)

    def predicate(self, subjects: Node, leading: bool = False) -> list[Node]:
        """The condition of u | X ~ N(0, 1) is passed over."""
        law = self.end((r"\sim", r"\overset")) if self.at("|", r"\mid") else len(self.tokens) - 1
        if self.tokens[law].text in (r"\sim", r"\overset"):
            self.position = law
        return super().predicate(subjects, leading)

    def listed(self) -> list[Node]:
        found = super().listed()
        while found[-1].kind is Tag.CHAIN and self.take("and", kind="prose"):
            found += super().listed()
        return found

    def item(self) -> Node:
        return self.recovering(
            super().item, ("|", "and", *_SEPARATORS, *_CLOSING), lambda: self.end(_SEPARATORS)
        )

    def enclosed(self, inside: Callable[[], Node], closer: str = "}") -> Node:
        if closer in ("|", r"\|") or closer.startswith(r"\end"):
            return super().enclosed(inside, closer)
        return super().enclosed(lambda: self.recovering(inside, (closer,), self.end), closer)

    def atom(self) -> Node:
        token = self.token
        if token.kind == "macro":
            return self.macro()
        if self.take(r"\dots"):
            return self.node(Tag.MARK, token.start, text=r"\dots")
        if token.kind == "sign" and token.text[0].isdigit():  # 2e-3 may be a power of ten
            return self.opaque(self.advance().start)
        if token.text in _PAIRS or token.text.startswith(r"\begin{") or token.text in known.ACCENTS:
            node = self.recovering(super().atom, (), self.argument_or_pair_end)
            return (
                _as_mean(node)
                if node.kind is Tag.OPAQUE and known.ACCENTS.get(token.text) == r"\bar"
                else node
            )
        return super().atom()

    def starts_factor(self) -> bool:
        text = self.token.text
        return super().starts_factor() or text in _PAIRS or text.startswith(r"\begin{") or self.at_dots()

    def at_dots(self) -> bool:
        return self.at(r"\dots") and self.peek().text not in (",", "&", "\\\\")

    def macro(self) -> Node:
        token, arguments = self.advance(), []
        while self.at("{"):
            arguments.append(self.argument())
        letters = items(arguments[0], Tag.ADJACENT) if len(arguments) == 1 else ()
        if token.text in _FONTS and letters and all(letter.kind is Tag.NAME for letter in letters):
            word = "".join(letter.name.key for letter in letters)
            if word.isalpha():
                return self.node(
                    Tag.NAME, token.start, text=word, name=Name(rf"\operatorname{{{word}}}", word)
                )
        name = Name(token.text, token.text, bool(self.font))
        return self.node(Tag.MACRO if arguments else Tag.NAME, token.start, *arguments, name=name)

    def superscript(self, base: Node) -> Node:
        if self.at("-") and self.peek().kind != "number" and self.peek().text != "{":
            return self.node(Tag.SUPER, base.start, base, self.node(Tag.MARK, self.advance().start, text="-"))
        return super().superscript(base)

    def script(self, base: Node) -> Node:
        if base.kind is Tag.ADJACENT:  # in print, the script of {ab}^2 is on b
            return spanning(Tag.ADJACENT, *base.args[:-1], super().script(base.args[-1]))
        return super().script(base)

    def fraction(self, start: int) -> Node:
        """A derivative that is not read may be an operator, so it takes in the product after it."""
        first, state = self.position, (self.depth, self.font, self.bar)
        try:
            node = super().fraction(start)
            if node.kind is not Tag.FRACTION or not core(items(node.args[0], Tag.ADJACENT)[0]).is_mark(
                r"\partial"
            ):
                return node
        except ReadError:
            if self.position == first:
                raise
        self.position, (self.depth, self.font, self.bar) = first, state
        self.position = self.argument_end()
        self.position = self.argument_end()
        if self.starts_factor():
            self.position = self.end(("+", "-", *_SEPARATORS, *known.RELATIONS, "&", "\\\\", self.bar))
        return self.opaque(start)

    def recovering(
        self, rule: Callable[[], Node], followers: Collection[str], end: Callable[[], int]
    ) -> Node:
        """What the rule reads, if one of `followers` comes next. Otherwise all up to `end` is opaque."""
        first, start, state = self.position, self.token.start, (self.depth, self.font, self.bar)
        with suppress(ReadError):
            node = rule()
            if not followers or self.token.text in followers:
                return node
        self.position, (self.depth, self.font, self.bar) = first, state
        self.position = end()
        if self.position == first:
            raise self.unexpected("a formula")
        return self.opaque(start)

    def end(self, stops: Collection[str] = (), first: int | None = None) -> int:
        """The position of the next stop at this level of brackets, or of the bracket that closes it."""
        level = 0
        for position in range(self.position if first is None else first, len(self.tokens)):
            level += _nesting(self.tokens[position])
            if level < 0 or (level == 0 and self.tokens[position].text in stops):
                return position
        return len(self.tokens) - 1

    def argument_or_pair_end(self) -> int:
        if self.token.text in known.ACCENTS:
            return self.argument_end()
        return min(self.end(first=self.position + 1) + 1, len(self.tokens) - 1)

    def opaque(self, start: int) -> Node:
        """All from `start` to the last token taken."""
        end = self.tokens[self.position - 1].end
        first, last = (
            bisect_left(self.written, edge, key=lambda token: token.start) for edge in (start, end)
        )
        tokens = self.written[first:last]
        letters = (
            Node(Tag.NAME, self.source, token.start, token.end, name=Name(token.text, token.text))
            for token in tokens
            if token.kind in ("letter", "macro")
        )
        text = re.sub(r"\{ (\S+) \}", r"\1", " ".join(token.text for token in tokens))
        return self.node(Tag.OPAQUE, start, *letters, text=self.font + text)

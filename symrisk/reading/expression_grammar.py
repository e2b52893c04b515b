"""The grammar of expressions: sums, products, scripts, brackets and names."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable

from symrisk.errors import ReadError
from symrisk.reading.cursor import Cursor
from symrisk.reading.event_syntax import SET_OPERATIONS, is_indicator_sign
from symrisk.reading.syntax import NO_NAME, Name, Node, Spelling, Tag, core, indexed, items, spanning
from symrisk.reading.vocabulary import ACCENTS, CLOSERS, COMBINING, MATRICES, RELATIONS

_BARS = {"|": "abs", r"\lvert": "abs", r"\|": "norm", r"\lVert": "norm"}
_MARKS = (r"\infty", r"\top", r"\partial")
_FONTS = (r"\mathbf", r"\boldsymbol")
_STARTS = {*CLOSERS, *_BARS, *_MARKS, *_FONTS, *ACCENTS, r"\frac", r"\sqrt", r"\sum", r"\prod", r"\nabla"}
_STARTS |= {r"\underbrace", r"\underset", r"\int", r"\binom", *(f"\\begin{{{name}}}" for name in MATRICES)}
# These bind less tightly than a product, and more tightly than a sum.
_LOOSE_PRODUCTS = {r"\otimes": "kron", r"\odot": "hadamard", r"\circ": "circ"}
_LOOSE_PRODUCTS |= {r"\cap": "intersection", r"\cup": "union", r"\setminus": "difference"}


class FormulaParser(Cursor, ABC):
    font = ""  # the bold command in force
    bar = ""  # the bar that would close the innermost bracket, or the d of an integral

    @abstractmethod
    def operator(self) -> Node | None:
        """A sum, derivative, limit, optimum or fraction, if one starts here."""

    @abstractmethod
    def item(self) -> Node:
        """What stands between commas inside brackets."""

    def expression(self) -> Node:
        terms = [self.signed(self.product)]
        while self.at("+", "-"):
            terms.append(self.signed(self.product))
        if len(terms) == 1:
            return terms[0]
        return spanning(Tag.ADD, *terms)

    def signed(self, operand: Callable[[], Node]) -> Node:
        if not self.at("+", "-"):
            return operand()
        sign = self.advance()
        self.deeper()
        inner = self.signed(operand)
        self.depth -= 1
        return inner if sign.text == "+" else self.node(Tag.NEGATE, sign.start, self.visible(inner))

    def product(self) -> Node:
        node, depth = self.times(), self.depth
        sign = self.token.text
        while self.at(*_LOOSE_PRODUCTS):
            if _LOOSE_PRODUCTS[self.token.text] not in SET_OPERATIONS:
                self.admit()
            self.deeper()
            if not self.take(sign):
                raise self.refused("it is not clear which product comes first: add brackets")
            node = spanning(Tag.OPERATION, node, self.signed(self.times), text=_LOOSE_PRODUCTS[sign])
        self.depth = depth
        return node

    def times(self) -> Node:
        factors, depth = [self.adjacent()], self.depth
        while self.at(r"\cdot", r"\times", "*", "/"):
            sign = self.advance()
            if sign.text != "/" and self.at_differential():
                break
            is_over = sign.text == "/"
            self.deeper(is_over)  # each slash divides all that stands before it
            factor = self.signed(self.adjacent)
            factors.append(self.node(Tag.OVER, sign.start, self.visible(factor)) if is_over else factor)
        self.depth = depth
        return factors[0] if len(factors) == 1 else spanning(Tag.TIMES, *map(self.visible, factors))

    def adjacent(self) -> Node:
        factors = list(items(self.factor(), Tag.ADJACENT))
        while self.starts_factor():
            factors.extend(items(self.factor(), Tag.ADJACENT))
        return factors[0] if len(factors) == 1 else spanning(Tag.ADJACENT, *map(self.visible, factors))

    def visible(self, operand: Node) -> Node:
        """A sum can be an operand only by way of braces, which the printed formula does not show."""
        if operand.kind is Tag.ADD:
            raise operand.refused("braces do not show: put brackets around this sum")
        return operand

    def at_differential(self) -> bool:
        """Whether the dx that closes an integral comes next."""
        if self.bar != "d" or not self.at("d", kind="letter"):
            return False
        return self.peek().kind in ("letter", "macro") or self.peek().text in (*_FONTS, *ACCENTS, "{")

    def starts_factor(self) -> bool:
        token = self.token
        if token.kind != "sign":
            return token.kind in ("number", "letter", "word", "macro") and not self.at_differential()
        if token.text == "|" and self.bar != "|":
            return token.start not in self.unpaired_bars
        return token.text in _STARTS and token.text != self.bar

    def factor(self) -> Node:
        depth = self.depth
        self.deeper()
        node = self.operator() or self.atom()
        while self.at("^", "_", "'", "!"):
            self.deeper()
            node = self.script(node)
        self.depth = depth
        return node

    def script(self, base: Node) -> Node:
        self.admit()
        if base.kind in (Tag.ADJACENT, Tag.ADD, Tag.TIMES, Tag.NEGATE):
            raise base.refused("braces do not show: put brackets around what the script applies to")
        mark = self.advance().text
        if mark == "!":
            if base.text == "factorial":
                raise base.refused("a double factorial is outside the language")
            return self.node(Tag.OPERATION, base.start, base, text="factorial")
        if mark == "'":
            return self.node(Tag.PRIME, base.start, base)
        if mark == "^":
            return self.superscript(base)
        first, last = self.position, self.argument_end()
        label = self.label(first, last)
        is_event = is_indicator_sign(base) and self.compares(first, last) and self.take("{")
        script = self.enclosed(self.item) if is_event else self.subscript(last, label)
        return self.node(Tag.SUB, base.start, base, script, name=label)

    def compares(self, first: int, last: int) -> bool:
        return any(token.text in RELATIONS or token.text == r"\in" for token in self.tokens[first:last])

    def subscript(self, last: int, label: Name) -> Node:
        """Indices if they parse as such, or else a mere label."""
        start, state = self.token.start, (self.depth, self.font, self.bar)
        if self.token.kind == "number":
            return self.argument()
        try:
            return self.enclosed(self.indices) if self.take("{") else self.argument()
        except ReadError:
            if not label.key or any(part in label.key for part in ("_", "^", *ACCENTS)):
                raise
        self.position, (self.depth, self.font, self.bar) = last, state
        return self.node(Tag.MARK, start, text=label.key)

    def indices(self) -> Node:
        start = self.token.start
        found: list[Node] = []
        while not found or not self.at("}"):
            if self.at(r"\cdot", ":", "*", "."):
                found.append(self.node(Tag.MARK, self.advance().start, text=":"))
            elif self.peek().text in (r"\cdot", "*") and self.peek(2).text == "}":
                found.append(self.atom())
            else:
                found.append(self.expression())
            if self.take("|", r"\mid"):
                found.append(self.condition())
            self.take(",")
        return found[0] if len(found) == 1 else self.node(Tag.LIST, start, *found)

    def superscript(self, base: Node) -> Node:
        first, braced = self.position, self.take("{")
        while (
            self.at("*", r"\dagger", "'") or self.at("+") and (not braced or self.peek().text in _AFTER_PLUS)
        ):
            base = self.raised_mark(base)
            if not braced or self.take("}"):
                return base._replace(end=self.tokens[self.position - 1].end)
        if self.at(r"\circ") and core(base).is_name(r"\Delta") and (not braced or self.peek().text == "}"):
            mark = self.node(Tag.MARK, self.advance().start, text=r"\circ")
            self.position += braced
            return self.node(Tag.SUPER, base.start, base, mark)
        if self.token.kind in ("word", "prose") and (not braced or self.peek().text == "}"):
            self.position += 1 + braced
            return self.with_label(base, self.label(first, self.position))
        script = self.enclosed(self.expression) if braced else self.signed(self.argument)
        return self.node(Tag.SUPER, base.start, base, script, name=self.label(first, self.position))

    def raised_mark(self, base: Node) -> Node:
        token = self.advance()
        if token.text == "*":
            return self.with_label(base, Name("*", "*"))
        if token.text == "'":
            return self.node(Tag.PRIME, base.start, base)
        return self.node(Tag.SUPER, base.start, base, self.node(Tag.MARK, token.start, text="+"))

    def with_label(self, base: Node, label: Name) -> Node:
        renamed = _rename(base, lambda letter: _labelled(letter, label))
        return renamed._replace(end=self.tokens[self.position - 1].end)

    def enclosed(self, inside: Callable[[], Node], closer: str = "}") -> Node:
        outer, self.bar = self.bar, closer
        node = inside()
        self.expect(closer)
        self.bar = outer
        return node

    def argument(self, of_fraction: bool = False) -> Node:
        """One TeX argument: a pair of braces, or one token."""
        token = self.token
        if token.kind == "number" and len(token.text) > 1:
            if not of_fraction or not token.text.isdigit():
                raise self.refused(f"TeX takes only the first digit here: write {{{token.text}}}")
            self.tokens[self.position] = token._replace(text=token.text[1:], start=token.start + 1)
            return Node(Tag.NUMBER, self.source, token.start, token.start + 1, (), token.text[0])
        self.deeper()
        fraction = self.operator() if self.at(r"\frac") else None
        node = fraction or (self.enclosed(self.expression) if self.take("{") else self.atom())
        self.depth -= 1
        return node

    def atom(self) -> Node:
        token = self.token
        if token.kind in ("letter", "word"):
            return self.letter()
        if token.kind == "number":
            self.advance()
            name = Name(token.text, token.text, True) if self.font else NO_NAME
            return self.node(Tag.NUMBER, token.start, text=token.text, name=name)
        if self.take(*_MARKS):
            return self.node(Tag.MARK, token.start, text=token.text)
        if token.kind == "sign" and (rule := _ATOMS.get(token.text)):
            return rule(self)
        raise self.unexpected("a number, a name or a bracket")

    def letter(self) -> Node:
        token = self.advance()
        latex = f"\\operatorname{{{token.text}}}" if token.kind == "word" else token.text
        if self.font and token.kind == "letter":
            latex = (self.font if len(latex) == 1 else r"\boldsymbol") + f"{{{latex}}}"
        word = token.text if token.kind == "word" else ""
        node = self.node(Tag.NAME, token.start, text=word, name=Name(latex, token.text, bool(self.font)))
        while self.at(*COMBINING):
            accent = self.advance()
            node = _accented(node, COMBINING[accent.text])._replace(end=accent.end)
        return node

    def accent(self) -> Node:
        token = self.advance()
        renamed = _rename(self.argument(), lambda letter: _accented(letter, token.text))
        return renamed._replace(start=token.start, end=self.tokens[self.position - 1].end)

    def bold(self) -> Node:
        token, outer = self.advance(), self.font
        self.font = token.text
        self.deeper()
        node = self.atom()
        self.font, self.depth = outer, self.depth - 1
        return node._replace(start=token.start)

    def braces(self) -> Node:
        start, outer = self.advance().start, self.font
        if self.take(r"\bf"):
            self.font = r"\mathbf"
        node = self.enclosed(self.expression)
        self.font = outer
        return node._replace(start=start, end=self.tokens[self.position - 1].end)

    def underbrace(self) -> Node:
        self.advance()
        node = self.argument()
        if self.take("_", "^"):
            self.skip_argument()
        return node

    def binomial(self) -> Node:
        start = self.advance().start
        top, bottom = self.argument(of_fraction=True), self.argument(of_fraction=True)
        return self.node(Tag.OPERATION, start, top, bottom, text="binomial")

    def root(self) -> Node:
        start = self.advance().start
        degree = [self.enclosed(self.expression, "]")] if self.take("[") else []
        return self.node(Tag.ROOT, start, self.argument(), *degree)

    def group(self) -> Node:
        opener, outer = self.advance(), self.bar
        self.bar = ""
        found = self.listed()
        if self.take("|", r"\mid"):
            found.append(self.condition())
        closer = self.expect(*CLOSERS[opener.text])
        self.bar = outer
        return self.node(Tag.GROUP, opener.start, *found, text=opener.text + closer.text)

    def condition(self) -> Node:
        return spanning(Tag.CONDITION, *self.listed())

    def listed(self) -> list[Node]:
        found = [self.item()]
        while self.at(",", ";", "||"):
            if (separator := self.advance()).text != ",":
                found.append(self.node(Tag.MARK, separator.start, text=separator.text))
            found.append(self.item())
        return found

    def bars(self) -> Node:
        opener = self.advance()
        inside = self.enclosed(self.expression, CLOSERS.get(opener.text, (opener.text,))[0])
        node = self.node(Tag.BARS, opener.start, inside, text=_BARS[opener.text])
        if inside.kind is Tag.BARS and inside.text == node.text == "abs":  # ||x||
            return node._replace(args=inside.args, text="norm")
        return node

    def matrix(self) -> Node:
        opener = self.advance()
        closer = opener.text.replace("begin", "end")

        def rows() -> Node:
            found = [self.row()]
            while self.take("\\\\") and not self.at(closer):
                found.append(self.row())
            return spanning(Tag.MATRIX, *found)

        node = self.node(Tag.MATRIX, opener.start, *self.enclosed(rows, closer).args)
        return spanning(Tag.BARS, node, text="det") if "vmatrix" in closer else node

    def row(self) -> Node:
        cells = [self.expression()]
        while self.take("&"):
            cells.append(self.expression())
        return spanning(Tag.LIST, *cells)


_AFTER_PLUS = ("}", "T", r"\top")
_ATOMS: dict[str, Callable[[FormulaParser], Node]] = {
    **dict.fromkeys(("(", "[", r"\{", r"\langle"), FormulaParser.group),
    **dict.fromkeys(_BARS, FormulaParser.bars),
    **dict.fromkeys(ACCENTS, FormulaParser.accent),
    **dict.fromkeys(_FONTS, FormulaParser.bold),
    **{f"\\begin{{{name}}}": FormulaParser.matrix for name in MATRICES},
    "{": FormulaParser.braces,
    r"\underbrace": FormulaParser.underbrace,
    r"\sqrt": FormulaParser.root,
    r"\binom": FormulaParser.binomial,
}


def _accented(letter: Node, accent: str) -> Node:
    name, parts = letter.name, letter.spelling or Spelling(letter.name.key)
    name = Name(f"{accent}{{{name.latex}}}", f"{ACCENTS[accent]}{{{name.key}}}", name.bold)
    parts = parts._replace(accents=(*parts.accents, ACCENTS[accent]))
    return letter._replace(name=name, text="", spelling=parts)


def _labelled(letter: Node, label: Name) -> Node:
    parts = letter.spelling or Spelling(letter.name.key)
    parts = parts._replace(labels=(*parts.labels, label.key))
    return letter._replace(name=letter.name.labelled("^", label), text="", spelling=parts)


def _rename(node: Node, change: Callable[[Node], Node]) -> Node:
    """Put an accent or a label on a name, under its subscript if it has one."""
    if node.kind is Tag.SUB or indexed(node):
        return node._replace(args=(_rename(node.args[0], change), node.args[1]))
    if node.kind is not Tag.NAME:
        raise node.refused("an accent or a label goes on a single name")
    return change(node)

"""The macros in force, and the commands that TeX carries out while it reads: definitions and conditionals."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from symrisk.documents.sources import macros, packages
from symrisk.documents.sources.macros import DEFINERS, NO_VALUE, TRUE, Macro
from symrisk.documents.sources.stream import Allowance, Mark, Stream
from symrisk.documents.sources.text import Source, Token, text_of
from symrisk.reading.vocabulary import GREEK

MOST_DEPTH = 100
MOST_EXPANDED = 100_000
FINAL = -1  # the depth of a token that keeps the meaning it had before any macro took its name
_TEX_CONDITIONALS = re.compile(
    r"\\if(?:x|num|dim|odd|case|cat|defined|csname|[hvm]mode|true|false|eof|void)?"
)
_VALUE_TEST = re.compile(r"\\If(NoValue|Value|Boolean|Blank)(TF|T|F)")
_NUMBERS = re.compile(r"\s*(\d{1,9})\s*([<=>])\s*(\d{1,9})")


@dataclass
class _OuterCall:
    """A macro in the text itself, with all that its expansion has made so far."""

    call: Token
    stream: Stream
    start: Mark
    reached: int = -1  # how far into the text its arguments have gone
    tokens: int = 0


class Expander:
    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.guesses: dict[str, Macro] = {}  # used only where the table has nothing
        self.runaways: dict[str, str] = {}  # the macros that broke a limit, and which
        self.allowance = Allowance()
        self.in_formula = False
        self._scopes: list[dict[str, Macro | None]] = []  # what each open group has overwritten
        self._switches: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False}
        self._conditionals: list[bool] = []  # for each open one, whether it was decided
        self._outer: _OuterCall | None = None
        self._primitives: dict[str, Callable[[Token, Stream], None]] = {
            r"\let": self._let,
            r"\newif": self._new_switch,
            r"\expandafter": self._expand_after,
            r"\csname": self._command_from_name,
            r"\ifthenelse": self._if_then_else,
            r"\ifstrempty": self._if_empty,
            r"\ifblank": self._if_empty,
            r"\@ifstar": lambda _, stream: _choose(stream, lambda: stream.take("*")),
            r"\mathchoice": lambda _, stream: stream.push([stream.argument() for _ in range(4)][0]),
        }

    def macro(self, name: str) -> Macro | None:
        return (
            self.table.get(name) or self.guesses.get(name) or _usual().get(name) or packages.bold_letter(name)
        )

    @property
    def is_in_doubt(self) -> bool:
        """Whether what is being read depends on a conditional that could not be decided."""
        return not all(self._conditionals)

    def load(self, definitions: str) -> None:
        """Take in TeX text that holds only definitions."""
        stream = Stream(Source("", definitions).whole, self.allowance)
        while token := stream.next():
            self.execute(token, stream)

    def begin_group(self) -> None:
        self._scopes.append({})

    def end_group(self) -> None:
        """A new name outlives its group: it can only be used later if its definition was global."""
        for name, earlier in self._scopes.pop().items():
            if earlier is not None:
                self.table[name] = earlier
            elif packages.is_standard(name) and not name.endswith("}"):
                self.table.pop(name, None)

    def define(self, name: str, macro: Macro, is_global: bool = False) -> None:
        if self._scopes and not is_global:
            self._scopes[-1].setdefault(name, self.table.get(name))
        self.table[name] = macro
        self.runaways.pop(name, None)

    def expand(self, call: Token, stream: Stream) -> bool:
        """Put the body of a macro in place of its call. False if it is none that can be expanded."""
        macro = self.macro(call.text)
        if macro is None or call.depth == FINAL or call.text in self.runaways or self._uses_internals(macro):
            return False
        outer = self._outer
        if outer is None or outer.stream is not stream or outer.reached != stream.position:
            outer = self._outer = _OuterCall(call, stream, stream.mark())
        body = macros.substituted(macro, call, stream)
        if body is None:
            return False
        outer.reached = stream.position
        outer.tokens += len(body)
        if call.depth < MOST_DEPTH and outer.tokens <= MOST_EXPANDED:
            stream.push([token._replace(depth=FINAL) for token in body] if macro.is_final else body)
            return True
        name, self._outer = outer.call.text, None
        is_deep = call.depth >= MOST_DEPTH
        cause = (
            f"calls itself, or nests {MOST_DEPTH} deep" if is_deep else f"makes over {MOST_EXPANDED:,} tokens"
        )
        self.runaways[name] = f"the macro {name} {cause}"
        stream.rewind(outer.start)
        stream.push([outer.call])
        return True

    def _uses_internals(self, macro: Macro) -> bool:
        return any(
            "@" in text[1:] and text not in self._primitives and not self.macro(text) for text in macro.body
        )

    def execute(self, token: Token, stream: Stream) -> bool:
        """Carry out a definition or a conditional. False if the token is neither."""
        name = token.text
        if name in DEFINERS:
            stream.take("*")
            for defined, macro in DEFINERS[name](stream):
                if "provide" not in name.lower() or not self._is_defined(defined):
                    self.define(defined, macro, is_global=name in (r"\gdef", r"\xdef"))
        elif name in self._primitives:
            self._primitives[name](token, stream)
        elif test := _VALUE_TEST.fullmatch(name):
            _test_value(test[1], test[2], stream)
        elif name.endswith(("true", "false")) and _switch_of(name) in self._switches:
            self._switches[_switch_of(name)] = name.endswith("true")
        else:
            return self._conditional(token, stream)
        return True

    def _is_defined(self, name: str) -> bool:
        return name in self.table or name[1:] in GREEK

    def _let(self, _: Token, stream: Stream) -> None:
        name = stream.word()
        stream.take("=")
        meaning = stream.word()
        if meaning in (r"\relax", r"\undefined", r"\@undefined"):
            self.table.pop(name, None)
        elif meaning in self._switches:
            self._switches[name] = self._switches[meaning]
        else:
            self.define(name, self.macro(meaning) or macros.spelled(meaning)._replace(is_final=True))

    def _new_switch(self, _: Token, stream: Stream) -> None:
        self._switches[stream.word()] = False

    def _expand_after(self, _: Token, stream: Stream) -> None:
        first, second = stream.next_visible(), stream.next_visible()
        is_expandable = second is not None and second.text not in (r"\expandafter", *DEFINERS)
        if second and not (is_expandable and (self.execute(second, stream) or self.expand(second, stream))):
            stream.push([second])
        stream.push([first] if first else [])

    def _command_from_name(self, token: Token, stream: Stream) -> None:
        name = stream.until([r"\endcsname"], 100)
        if name is not None:
            stream.push([Token("\\" + text_of(name).strip(), token.start, stream.end, token.depth)])

    def _if_empty(self, _: Token, stream: Stream) -> None:
        is_empty = not stream.word()
        _choose(stream, lambda: is_empty)

    def _if_then_else(self, token: Token, stream: Stream) -> None:
        test = stream.word().replace(" ", "")
        if pair := re.fullmatch(r"\\(?:equal\{(.*)\}|isempty())\{(.*)\}", test):
            _choose(stream, lambda: (pair[1] or "") == pair[3])
        elif self.in_formula:
            stream.push([token.respelled(r"\conditional")])

    def _conditional(self, token: Token, stream: Stream) -> bool:
        """Both branches of a conditional that cannot be decided are read. In a formula, it stays in place."""
        if token.text in (r"\else", r"\fi"):
            is_decided = bool(self._conditionals) and self._conditionals[-1]
            if token.text == r"\fi" or (is_decided and self._skip_branch(stream)):
                del self._conditionals[-1:]
            return is_decided
        if not self._is_conditional(token.text, stream):
            return False
        holds = self._test(token.text, stream)
        ending = self._skip_branch(stream) if holds is False else None
        if ending != r"\fi":
            self._conditionals.append(bool(holds or ending))
        return bool(holds or ending)

    def _is_conditional(self, name: str, stream: Stream) -> bool:
        if name in self._switches or _TEX_CONDITIONALS.fullmatch(name):
            return True
        return name.startswith(r"\if") and name != r"\iff" and name not in self.table and stream.peek() != "{"

    def _test(self, name: str, stream: Stream) -> bool | None:
        if name == r"\ifmmode":
            return self.in_formula
        if name in (r"\ifhmode", r"\ifvmode") and self.in_formula:
            return False
        if name in (r"\ifx", r"\if"):
            tokens = [token.text for token in (stream.next_visible(), stream.next_visible()) if token]
            if r"\undefined" in tokens or r"\@undefined" in tokens:
                return not any(map(self.table.get, tokens))
            is_unknown = name == r"\if" and any(text.startswith("\\") for text in tokens)
            return None if is_unknown else len({self.table.get(text, text) for text in tokens}) == 1
        if name == r"\ifdefined":
            return stream.word() in self.table or None  # the command line may define it
        if name == r"\ifnum" and not stream.pending:
            numbers = _NUMBERS.match(stream.excerpt.text, stream.position)
            if numbers and stream.skip_raw(_NUMBERS):
                left, right = int(numbers[1]), int(numbers[3])
                return {"<": left < right, "=": left == right, ">": left > right}[numbers[2]]
        return self._switches.get(name)

    def _skip_branch(self, stream: Stream) -> str | None:
        """Pass over a branch, and return the \\else or \\fi that ends it. Without one, nothing is skipped."""
        mark, depth = stream.mark(), 0
        while token := stream.next():
            if token.text in (r"\else", r"\fi") and not depth:
                return token.text
            if token.text == r"\newif":
                stream.next_visible()
            depth += self._is_conditional(token.text, stream) - (token.text == r"\fi")
        stream.rewind(mark)
        return None


def _switch_of(setter: str) -> str:
    """\\ifdraft for \\drafttrue."""
    return (
        r"\if" + setter[1:].removesuffix("true").removesuffix("false") if setter[1:3] != "if" else setter[1:]
    )


def _choose(stream: Stream, test: Callable[[], bool]) -> None:
    """Read two branches, and go on with one. The test may look at what follows them."""
    yes, no = stream.argument(), stream.argument()
    stream.push(yes if test() else no)


def _test_value(test: str, branches: str, stream: Stream) -> None:
    value = stream.word()
    holds = {"NoValue": value == NO_VALUE, "Value": value != NO_VALUE, "Boolean": value == TRUE}.get(
        test, not value
    )
    bodies = {branch: stream.argument() for branch in branches}
    stream.push(bodies.get("T" if holds else "F", []))


@cache
def _usual() -> dict[str, Macro]:
    stream = Stream(Source("", packages.USUAL).whole, Allowance())
    table: dict[str, Macro] = {}
    while token := stream.next():
        if token.text in DEFINERS:
            table.update(DEFINERS[token.text](stream))
    return table

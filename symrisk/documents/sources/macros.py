"""What a macro is, how it takes its arguments, and how definitions are written. Nothing is run."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from symrisk.documents.sources.stream import LEXER, Stream, is_comment
from symrisk.documents.sources.text import Token, text_of

NO_VALUE, TRUE, FALSE = r"\NoValue", r"\BooleanTrue", r"\BooleanFalse"


class Takes(Enum):
    GROUP = auto()  # or one token
    UNTIL = auto()  # everything before some tokens
    OPTION = auto()  # what stands between two tokens, if the first comes next
    FLAG = auto()  # whether one token comes next
    NOTHING = auto()  # tokens that must come next, and fill no parameter


class Parameter(NamedTuple):
    takes: Takes = Takes.GROUP
    delimiters: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    is_final: bool = False  # \let gave it the meaning of a command that is no macro


Definition = tuple[str, Macro]
_ENDS_FORMULA = (r"\end", r"\]", r"\)")  # never an argument, if one has been left out
_STAR = Parameter(Takes.FLAG, ("*",))
_DIGITS = tuple("123456789")
_OPTION = Parameter(Takes.OPTION, ("[", "]"))


def spelled(body: str, count: int = 0, default: str | None = None) -> Macro:
    """The macro of \\newcommand{…}[count][default]{body}."""
    parameters = [Parameter()] * min(count, 9)
    if default is not None and parameters:
        parameters[0] = _OPTION._replace(default=tuple(LEXER.findall(default)))
    return Macro(tuple(LEXER.findall(body)), tuple(parameters))


def begin_of(environment: str) -> str:
    return rf"\begin{{{environment}}}"


def end_of(environment: str) -> str:
    return rf"\end{{{environment}}}"


def substituted(macro: Macro, call: Token, stream: Stream) -> list[Token] | None:
    """The body, with arguments read from the stream. None if they do not fit, and then nothing is read."""
    mark, values = stream.mark(), []
    stream.end = call.end
    for parameter in macro.parameters:
        value = _value(parameter, stream)
        if value is None:
            stream.rewind(mark)
            return None
        if parameter.takes is not Takes.NOTHING:
            values.append(value)
    made = Token("", call.start, max(call.end, stream.end), call.depth + 1)
    tokens: list[Token] = []
    body = iter(macro.body)
    for text in body:
        following = next(body, "") if text == "#" else ""
        if following and following in "123456789"[: len(values)]:
            value = values[int(following) - 1]
            tokens += [made.respelled(part) if isinstance(part, str) else part for part in value]
        else:
            tokens += map(made.respelled, [text] if following in ("", "#") else [text, following])
    return tokens


def _value(parameter: Parameter, stream: Stream) -> Sequence[Token | str] | None:
    match parameter.takes:
        case Takes.GROUP:
            return [] if stream.peek() in _ENDS_FORMULA else stream.argument()
        case Takes.UNTIL:
            return stream.until(parameter.delimiters)
        case Takes.FLAG:
            return [TRUE if stream.take(*parameter.delimiters) else FALSE]
        case Takes.NOTHING:
            return [] if all(map(stream.take, parameter.delimiters)) else None
    opener, *closer = parameter.delimiters
    if opener == "{":
        return stream.argument() if stream.peek() == "{" else parameter.default
    if not closer:
        return stream.argument() if stream.take(opener) else parameter.default
    value = stream.option(opener, *closer)
    return parameter.default if value is None else value


def _texts(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens if not is_comment(token))


def _counted(stream: Stream) -> tuple[Parameter, ...]:
    """The parameters that [2][default] declares."""
    count, default = text_of(stream.option() or []).strip(), stream.option()
    number = int(count) if count in _DIGITS else 0
    return spelled("", number, None if default is None else text_of(default)).parameters


def _specified(stream: Stream) -> tuple[Parameter, ...]:
    """The parameters that a list such as {s O{2} m} declares."""
    stream.push([*stream.argument(), Token("}", 0, 0)])
    parameters = []
    while (token := stream.next_visible()) and token.text != "}":
        letter = token.text
        if letter in ">=":
            stream.argument()  # it processes the argument
        elif letter in "mv":
            parameters.append(Parameter())
        elif letter in "st":
            parameters.append(_STAR if letter == "s" else Parameter(Takes.FLAG, (stream.word(),)))
        elif letter == "e":
            parameters += [Parameter(Takes.OPTION, (mark,)) for mark in stream.word()]
        elif letter.lower() in "ogdr":
            pair = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower()) or (stream.word(), stream.word())
            default = _texts(stream.argument()) if letter.isupper() else (NO_VALUE,)
            parameters.append(Parameter(Takes.OPTION, pair, default))
    return tuple(parameters)


def _command(stream: Stream) -> Iterator[Definition]:
    name, parameters = stream.word(), _counted(stream)
    yield name, Macro(_texts(stream.argument()), parameters)


def _command_with_options(stream: Stream) -> Iterator[Definition]:
    """\\newcommandx{\\name}[2][1=a,2=b]{…}"""
    name, count = stream.word(), text_of(stream.option() or []).strip()
    defaults = dict(re.findall(r"(\d)\s*(?:=\s*(\{[^{}]*\}|[^,]*))?", text_of(stream.option() or [])))
    parameters = [
        _OPTION._replace(default=tuple(LEXER.findall(defaults[digit]))) if digit in defaults else Parameter()
        for digit in "123456789"[: int(count) if count in _DIGITS else 0]
    ]
    yield name, Macro(_texts(stream.argument()), tuple(parameters))


def _document_command(stream: Stream) -> Iterator[Definition]:
    name, parameters = stream.word(), _specified(stream)
    yield name, Macro(_texts(stream.argument()), parameters)


def _primitive(stream: Stream) -> Iterator[Definition]:
    """\\def\\name(#1,#2){…}"""
    name = stream.word()
    runs: list[list[str]] = [[]]  # the tokens before the first parameter, and after each
    while stream.peek() not in ("{", "}", "$") and len(runs[-1]) < 20 and (token := stream.next_visible()):
        if token.text != "#":
            runs[-1].append(token.text)
        elif stream.peek().isdigit():
            stream.next_visible()
            runs.append([])
    parameters = [Parameter(Takes.NOTHING, tuple(runs[0]))] if runs[0] else []
    parameters += [Parameter(Takes.UNTIL if run else Takes.GROUP, tuple(run)) for run in runs[1:]]
    if stream.peek() == "{":
        yield name, Macro(_texts(stream.argument()), tuple(parameters))


def _operator(stream: Stream) -> Iterator[Definition]:
    name = stream.word()
    yield name, Macro((r"\operatorname", "{", *_texts(stream.argument()), "}"))


def _paired(stream: Stream) -> Iterator[Definition]:
    name, left, right = stream.word(), stream.word(), stream.word()
    yield name, _sized(spelled(rf"\left{left} #1\right{right}", 1))


def _paired_with_body(stream: Stream) -> Iterator[Definition]:
    name, count = stream.word(), len(_counted(stream))
    left, right, body = stream.word(), stream.word(), stream.word()
    yield name, _sized(spelled(rf"\left{left} {body}\right{right}", count))


def _paired_with_surroundings(stream: Stream) -> Iterator[Definition]:
    name, count = stream.word(), len(_counted(stream))
    before, left, right, after, body = (stream.word() for _ in range(5))
    yield name, _sized(spelled(rf"{before}\left{left} {body}\right{right}{after}", count))


def _sized(macro: Macro) -> Macro:
    """The same macro, after a star or a size such as [\\big]. These become the first two parameters."""
    body = [
        str(int(text) + 2) if before == "#" and text in tuple("1234567") else text
        for before, text in zip(("", *macro.body), macro.body, strict=False)
    ]
    return Macro(tuple(body), (_STAR, _OPTION, *macro.parameters))


def _environment(stream: Stream, declared: Callable[[Stream], tuple[Parameter, ...]]) -> Iterator[Definition]:
    name, parameters = stream.word(), declared(stream)
    yield begin_of(name), Macro(_texts(stream.argument()), parameters)
    yield end_of(name), Macro(_texts(stream.argument()))


def _environment_with_body(stream: Stream) -> Iterator[Definition]:
    """\\NewEnviron{name}{… \\BODY …}"""
    name, parameters, code = stream.word(), _counted(stream), _texts(stream.argument())
    if r"\BODY" in code:
        yield begin_of(name), Macro(code[: code.index(r"\BODY")], parameters)
        yield end_of(name), Macro(code[code.index(r"\BODY") + 1 :])


def _names(commands: str, reader: Callable[[Stream], Iterator[Definition]]) -> dict[str, Definer]:
    return {"\\" + command: reader for command in commands.split()}


Definer = Callable[[Stream], Iterator[Definition]]
DEFINERS = {
    **_names("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd", _command),
    **_names("newcommandx renewcommandx", _command_with_options),
    **_names("def gdef edef xdef", _primitive),
    **_names("NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand", _document_command),
    **_names("DeclareDocumentCommand NewExpandableDocumentCommand", _document_command),
    **_names("DeclareMathOperator", _operator),
    **_names("DeclarePairedDelimiter", _paired),
    **_names("DeclarePairedDelimiterX", _paired_with_body),
    **_names("DeclarePairedDelimiterXPP", _paired_with_surroundings),
    **_names("newenvironment renewenvironment", lambda stream: _environment(stream, _counted)),
    **_names("NewDocumentEnvironment RenewDocumentEnvironment", lambda s: _environment(s, _specified)),
    **_names("NewEnviron RenewEnviron", _environment_with_body),
}

"""`symrisk explore`."""

from __future__ import annotations

import argparse
import sys
from fractions import Fraction
from functools import partial

from symrisk.cli import status
from symrisk.errors import InputError, Undecided

_LARGEST_NUMBER = 1e300  # so that the width of a range is a finite float


def register(commands: argparse._SubParsersAction) -> None:
    summary = "write a page with sliders, curves and their minimum"
    parser = commands.add_parser(
        "explore",
        help=summary,
        description=summary.capitalize() + ". It works offline.",
        epilog=status.epilog("0 written, 2 bad usage, 3 undecided"),
    )
    parser.add_argument("formula", metavar="FORMULA", help="the objective, in LaTeX")
    parser.add_argument("variable", metavar="VARIABLE", help="the symbol along the horizontal axis")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="the HTML file to write")
    parser.add_argument("-g", "--given", action="append", default=[], help="a given, in LaTeX; repeatable")
    parser.add_argument("--over", metavar="LOW:HIGH", type=_numbers, help="the range of the variable")
    add_pair = partial(parser.add_argument, nargs=2, action="append", default=[])
    add_pair("--curve", metavar=("LABEL", "FORMULA"), help="draw another curve; repeatable")
    add_pair("--value", metavar=("SYMBOL", "VALUE"), help="fix a symbol at a value in LaTeX; repeatable")
    parser.add_argument(
        "--slider",
        metavar="SYMBOL=LOW:HIGH[:START]",
        type=_slider,
        action="append",
        default=[],
        help="the range of a slider; repeatable",
    )
    parser.add_argument("--log", action=argparse.BooleanOptionalAction, help="a logarithmic horizontal axis")
    parser.add_argument("--title", default="", help="the page's heading")
    parser.set_defaults(run=_explore)


def _numbers(word: str) -> list[Fraction]:
    complaint = f"{word.strip()!r} is not numbers with colons between, such as 0.1:10"
    try:
        numbers = [float(part) for part in word.split(":")]
    except ValueError:
        raise argparse.ArgumentTypeError(complaint) from None
    if not all(abs(number) < _LARGEST_NUMBER for number in numbers):
        raise argparse.ArgumentTypeError(complaint)
    return [Fraction(str(number)) for number in numbers]


def _slider(word: str) -> tuple[str, list[Fraction]]:
    name, sign, ends = word.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{word!r} is not of the form sigma=0.1:2")
    return name, _numbers(ends)


def _explore(options: argparse.Namespace) -> int:
    from symrisk.plots import explore

    curves = [*options.curve, ("objective", options.formula)]
    if len(dict(curves)) < len(curves):
        raise InputError('each curve needs a label of its own, and "objective" is taken')
    try:
        path = explore(
            dict(curves),
            options.variable,
            options.over,
            path=options.output,
            given=options.given,
            values=dict(options.value),
            sliders=dict(options.slider),
            log=options.log,
            title=options.title,
        )
    except Undecided as error:
        print(f"Unknown: {error}", file=sys.stderr)
        return status.UNDECIDED
    print(path)
    return status.SUCCESS

"""`symrisk explore`."""

from __future__ import annotations

import argparse
import sys
from fractions import Fraction
from typing import Any

from symrisk.cli import status
from symrisk.errors import InputError, Undecided


def register(commands: Any) -> None:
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
    for option, names, words in (
        ("--curve", ("LABEL", "FORMULA"), "draw another curve"),
        ("--value", ("SYMBOL", "VALUE"), "fix a symbol at a value in LaTeX"),
    ):
        parser.add_argument(
            option, nargs=2, metavar=names, action="append", default=[], help=f"{words}; repeatable"
        )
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
    parts = word.split(":")
    try:
        if all(abs(float(part)) < 1e300 for part in parts):
            return [Fraction(str(float(part))) for part in parts]
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{word.strip()!r} is not numbers with colons between, such as 0.1:10")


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

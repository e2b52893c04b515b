"""`symrisk prove` and `symrisk derive`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from symrisk.budget import DEFAULT_WORK
from symrisk.cli import status
from symrisk.errors import IllFormed, InputError, Undecided
from symrisk.files import check_target, write_whole

_EXITS = status.epilog("0 {}, 1 {}ill-formed, 2 bad usage, 3 undecided")


def register(commands: Any) -> None:
    for name, subject, run, summary, exits in (
        ("prove", "CLAIM", _prove, "prove a claim, or refute it", _EXITS.format("proved", "refuted or ")),
        ("derive", "EXPRESSION", _derive, "find a closed form, with steps", _EXITS.format("derived", "")),
    ):
        parser = commands.add_parser(name, help=summary, description=summary.capitalize() + ".", epilog=exits)
        parser.add_argument("formula", metavar=subject, help="in LaTeX")
        parser.add_argument(
            "-g", "--given", action="append", default=[], help="a given, in LaTeX; repeatable"
        )
        forms = parser.add_mutually_exclusive_group()
        for form, words in (
            ("json", "print one JSON object"),
            ("latex", "print a LaTeX fragment"),
            ("standalone", "print a whole LaTeX document"),
            ("markdown", "print Markdown"),
        ):
            forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=words)
        parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")
        parser.add_argument("--work", type=positive, default=DEFAULT_WORK, help="the budget (%(default)s)")
        parser.set_defaults(run=run)


def positive(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a positive whole number")
    return int(word)


def _prove(options: argparse.Namespace) -> int:
    from symrisk.api import prove
    from symrisk.verdicts.records import verdict_record

    _check_output(options)
    verdict = prove(options.formula, options.given, work=options.work)
    _emit(
        options,
        _as_json(verdict_record(verdict)) if options.form == "json" else _written(verdict, options.form),
    )
    return status.OF_RESULT[verdict.status]


def _derive(options: argparse.Namespace) -> int:
    from symrisk.api import derive
    from symrisk.verdicts.records import derivation_record

    _check_output(options)
    try:
        derivation = derive(options.formula, options.given, work=options.work)
    except (InputError, Undecided) as error:
        outcome = "ill-formed" if isinstance(error, IllFormed) else "unknown"
        if options.form == "json":
            _emit(options, _as_json({"status": outcome, "reason": str(error)}))
        else:
            print(f"{outcome.capitalize()}: {error}", file=sys.stderr)
        return status.OF_RESULT[outcome]
    if options.form == "json":
        _emit(options, _as_json({"status": "derived", **derivation_record(derivation)}))
    else:
        _emit(options, _written(derivation, options.form))
    return status.SUCCESS


def _as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2, ensure_ascii=False)


def _written(result: Any, form: str | None) -> str:
    if form in ("latex", "standalone"):
        return result.latex(standalone=form == "standalone")
    return result.markdown() if form else str(result)


def _check_output(options: argparse.Namespace) -> None:
    if options.output:
        check_target(options.output)


def _emit(options: argparse.Namespace, content: str) -> None:
    if options.output:
        write_whole(options.output, content + "\n")
    else:
        print(content)

"""`symrisk prove` and `symrisk derive`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import TYPE_CHECKING, Any

from symrisk.budget import DEFAULT_WORK
from symrisk.cli import status
from symrisk.errors import IllFormed, InputError, Undecided
from symrisk.files import check_text_target, write_whole

if TYPE_CHECKING:
    from symrisk.deriving import Derivation
    from symrisk.verdicts import Verdict


_FORMS = {
    "json": "print one JSON object",
    "latex": "print a LaTeX fragment",
    "standalone": "print a whole LaTeX document",
    "markdown": "print Markdown",
}
_SUFFIXES = {"json": ".json", "latex": ".tex", "standalone": ".tex", "markdown": ".md", None: ".txt"}


def register(commands: argparse._SubParsersAction) -> None:
    prove = commands.add_parser(
        "prove",
        help="prove a claim, or refute it",
        description="Prove a claim, or refute it.",
        epilog=status.epilog("0 proved, 1 refuted or ill-formed, 2 bad usage, 3 undecided"),
    )
    _add_arguments(prove, "CLAIM")
    prove.set_defaults(run=_prove)
    derive = commands.add_parser(
        "derive",
        help="find a closed form, with steps",
        description="Find a closed form, with steps.",
        epilog=status.epilog("0 derived, 1 ill-formed, 2 bad usage, 3 undecided"),
    )
    _add_arguments(derive, "EXPRESSION")
    derive.set_defaults(run=_derive)


def _add_arguments(parser: argparse.ArgumentParser, subject: str) -> None:
    parser.add_argument("formula", metavar=subject, help="in LaTeX")
    parser.add_argument("-g", "--given", action="append", default=[], help="a given, in LaTeX; repeatable")
    forms = parser.add_mutually_exclusive_group()
    for form, summary in _FORMS.items():
        forms.add_argument(f"--{form}", dest="form", action="store_const", const=form, help=summary)
    parser.add_argument("-o", "--output", metavar="FILE", help="write to a file")
    parser.add_argument("--work", type=positive, default=DEFAULT_WORK, help="the budget (%(default)s)")


def positive(word: str) -> int:
    if not word.isdecimal() or not int(word):
        raise argparse.ArgumentTypeError(f"{word!r} is not a positive whole number")
    return int(word)


def _prove(options: argparse.Namespace) -> int:
    from symrisk.api import prove
    from symrisk.verdicts.records import verdict_record

    _check_output(options)
    verdict = prove(options.formula, options.given, work=options.work)
    if options.form == "json":
        _emit(options, _as_json(verdict_record(verdict)))
    elif options.output and verdict.problem is None:  # what was not read replaces no file
        print(verdict, file=sys.stderr)
    else:
        _emit(options, _written(verdict, options.form))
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


def _written(result: Verdict | Derivation, form: str | None) -> str:
    if form in ("latex", "standalone"):
        return result.latex(standalone=form == "standalone")
    return result.markdown() if form == "markdown" else str(result)


def _check_output(options: argparse.Namespace) -> None:
    if options.output:
        check_text_target(options.output, _SUFFIXES[options.form])


def _emit(options: argparse.Namespace, content: str) -> None:
    if options.output:
        write_whole(options.output, content + "\n")
    else:
        print(content)

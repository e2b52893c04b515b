"""The command line. Each command's module adds its own options, and imports its work only when run."""

from __future__ import annotations

import argparse
import gc
import io
import os
import sys
import textwrap
import traceback
from collections.abc import Sequence

from symrisk.cli import check_command, explore_command, formula_commands, status
from symrisk.errors import BudgetSpent, InputError, Undecided

_COMMANDS = (formula_commands, check_command, explore_command)
_LONGEST_CAUSE = 200
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def command() -> int:
    """`main`, as a process of its own. Nearly all its objects come from imports, and never become garbage."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    outcome = main()
    gc.freeze()  # or Python looks through them all as it exits
    return outcome


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
        outcome = options.run(options)
        print(end="", flush=True)  # so that a full disk is reported here, and not as Python exits
        return outcome
    except KeyboardInterrupt:
        return _stop("interrupted", status.INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return status.BAD_USAGE
    except (InputError, OSError) as error:
        return _stop(str(error), status.BAD_USAGE)
    except (Undecided, BudgetSpent) as error:
        return _stop(f"undecided: {error}", status.UNDECIDED)
    except Exception as error:  # Python's own status would be 1, which here means "refuted"
        return _stop(_internal_error(error), status.INTERNAL_ERROR)


def _parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="symrisk", description="Derive, check and typeset the mathematics of statistical learning."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        module.register(commands)
    return parser.parse_args(words if words[:1] == ["check"] else list(map(_as_value, words)))


def _as_value(word: str) -> str:
    """A formula such as -x^2 is no option, and a leading space tells argparse so."""
    return f" {word}" if word.startswith("-") and not word.startswith("--") and len(word) > 2 else word


def _stop(message: str, outcome: int) -> int:
    print(f"symrisk: {message}", file=sys.stderr)
    return outcome


def _internal_error(error: Exception) -> str:
    if sys.flags.dev_mode:
        traceback.print_exception(error)
    cause = textwrap.shorten(f"{type(error).__name__}: {error}", _LONGEST_CAUSE)
    return (
        f"internal error: {cause}\n"
        "This is a bug in symrisk, and says nothing about your mathematics. "
        "Set PYTHONDEVMODE=1 to see the traceback."
    )

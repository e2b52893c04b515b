"""The command line. Each command's module adds its own options, and imports its work only when run."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

from symrisk.cli import check_command, explore_command, formula_commands
from symrisk.errors import SymriskError

BAD_USAGE, INTERRUPTED = 2, 130
_COMMANDS = (formula_commands, check_command, explore_command)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="symrisk", description="Derive, check and typeset the mathematics of statistical learning."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in _COMMANDS:
        module.register(commands)
    words = list(sys.argv[1:] if arguments is None else arguments)
    options = parser.parse_args(words if words[:1] == ["check"] else list(map(_as_value, words)))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return options.run(options)
    except KeyboardInterrupt:
        print("symrisk: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return BAD_USAGE
    except (SymriskError, OSError) as error:
        print(f"symrisk: {error}", file=sys.stderr)
        return BAD_USAGE


def _as_value(word: str) -> str:
    """A formula such as -x^2 is no option, and a leading space tells argparse so."""
    return f" {word}" if word.startswith("-") and not word.startswith("--") and len(word) > 2 else word

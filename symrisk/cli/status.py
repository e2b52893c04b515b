"""The exit statuses, which mean the same in every command."""

SUCCESS = 0
WRONG = 1  # the mathematics is refuted, ill-formed or flagged
BAD_USAGE = 2
UNDECIDED = 3
INTERNAL_ERROR = 70  # EX_SOFTWARE in sysexits.h
INTERRUPTED = 130

OF_RESULT = {
    "proved": SUCCESS,
    "refuted": WRONG,
    "ill-formed": WRONG,
    "tested": UNDECIDED,
    "unknown": UNDECIDED,
}


def epilog(own: str) -> str:
    """The last line of a command's help, from the statuses that it words in its own way."""
    return f"Exit status: {own}, {INTERNAL_ERROR} an internal error."

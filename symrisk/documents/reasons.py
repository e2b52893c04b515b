"""Why a link has its status: a code with fields. Decisions read the code, and people read its words."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class Code(Enum):
    """Each has its message, and for an undecided link a few words for the summary."""

    NONE = "", ""
    # Verified.
    FOLLOWS = "it follows from the equation on line {line}", ""
    ROUNDED = "it is correctly rounded to {places}", ""
    STATIONARY = "the derivative of the objective on line {line} vanishes there", ""
    # Given.
    DEFINITION = "a definition", ""
    ASSUMPTION = "an assumption", ""
    REPEAT = "it repeats line {line}", ""
    # Evidence of a slip.
    EDIT = "{kind}: {change}", ""
    NEIGHBOURS = "this side equals neither of its neighbours, which equal each other", ""
    FALSE = "this step is false", ""
    NEEDS_HYPOTHESIS = "it holds if {hypothesis}, which the text does not grant", ""
    NEAR_COPY = "it is line {line} again, but for {kind}: {change}", ""
    CARRIED_OVER = "a part of the side before returns with a change in {kind}: {change}", ""
    REPAIRED = "{repair}", ""
    MIXED_READINGS = "it holds only if a power after E(…) is read otherwise than on line {line}", ""
    ILL_FORMED = "{cause}", ""
    SHAPES = "the shapes do not fit: {cause}", ""
    BOUND_TWICE = "the index {index} is bound twice", ""
    UNUSED_INDEX = "nothing in this sum depends on its index {index}", ""
    FREE_INDEX = "{index} is free on one side only", ""
    SAME_OPERANDS = "{part} is {operation} itself", ""
    DOUBLED_SIGN = "two signs stand together", ""
    # Comments.
    EXPECTED = "false, as its comment says", ""
    UNEXPECTED = "a comment calls this false, but it is proved", ""
    # Undecided.
    UNREADABLE = "{cause}", "cannot be read"
    OPAQUE = "it rests on {part}, whose meaning was not read", "notation that is not known"
    UNRELATED = "nothing that was read ties {names} to the other side", "names that nothing defines"
    NO_IDENTITY = "it is no identity, so it is a condition or rests on something not read", "no identity"
    NO_PROOF = "{cause}", "no proof found"
    INEXACT = "it is not meant exactly, and only a rounded number is checked", "an approximation"
    ROUNDING = "the sides are close, and the numbers in them may be rounded", "rounding"
    OTHER_ARITHMETIC = "the numbers may have units, or be meant in another arithmetic", "units"
    DENIED = "the text denies it, or asks it", "denied or asked"
    FAULT = "symrisk itself failed on this link: {cause}", "a fault in symrisk"
    UNPROVED_ROW = (
        "it follows only from a row of its proof that is not proved",
        "an unproved row of its proof",
    )
    AFTER_SLIP = "it stands or falls with a step before it, which was pointed out", "after a slip"

    def __new__(cls, message: str, summary: str) -> Code:
        code = object.__new__(cls)
        code._value_ = len(cls.__members__)  # two codes may share their words
        return code

    def __init__(self, message: str, summary: str) -> None:
        self.message, self.summary = message, summary

    def __call__(self, **fields: str | int) -> Reason:
        return Reason(self, tuple(fields.items()))

    @property
    def label(self) -> str:
        """As it is written in a record."""
        return "" if self is Code.NONE else self.name.lower().replace("_", "-")


class Reason(NamedTuple):
    code: Code = Code.NONE
    fields: tuple[tuple[str, str | int], ...] = ()

    def __str__(self) -> str:
        return self.code.message.format(**dict(self.fields))

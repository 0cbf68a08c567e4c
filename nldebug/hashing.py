"""Python's hash seed, which decides the order of a set of strings and is set only at start-up."""

import os
import sys

VARIABLE = "PYTHONHASHSEED"
DEFAULT = "6640"

_AT_START = "" if sys.flags.ignore_environment else os.environ.get(VARIABLE, "")


def seed() -> str:
    """The user's number, or else the default."""
    given = os.environ.get(VARIABLE, "")
    return given if given.isdecimal() else DEFAULT


def is_fixed() -> bool:
    """Whether this process was started with a number."""
    return _AT_START.isdecimal()

"""Python's hash seed, which decides the order of a set of strings and is set only at start-up."""

import os
import sys
lazy import subprocess

lazy from nldebug.errors import BadInput

VARIABLE = "PYTHONHASHSEED"
DEFAULT = "6640"
"""What Dask gives its workers, so that they agree with local ones."""

_AT_START = "" if sys.flags.ignore_environment else os.environ.get(VARIABLE, "")
_in_force: set[str] = set()


def seed() -> str:
    """The user's number, or else the default."""
    given = os.environ.get(VARIABLE, "")
    return given if given.isdecimal() else DEFAULT


def is_fixed() -> bool:
    """Whether this process was started with a number."""
    return _AT_START.isdecimal()


def demand(wanted: str) -> None:
    """Refuse to be a worker whose sets have another order than those of local workers."""
    if wanted not in _in_force:
        # The environment is no evidence: Dask sets the variable in processes that are running.
        command = [sys.executable, "-S", "-c", "print(hash('nldebug'))"]
        expected = subprocess.check_output(command, env=os.environ | {VARIABLE: wanted})
        if int(expected) != hash("nldebug"):
            raise BadInput(
                f"A worker has another hash seed than {wanted}, so its sets of strings would have "
                f"another order. Start the workers with {VARIABLE}={wanted}."
            )
        _in_force.add(wanted)

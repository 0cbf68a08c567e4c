"""`nobody`, which is both a constant of the language and a value in a run."""

from nldebug.netlogo.builtin import types


class Nobody:
    """The type of `nobody`. Its negative id makes it test as a dead agent does."""

    __slots__ = ()
    id = -1
    kind = types.NOBODY


NOBODY = Nobody()

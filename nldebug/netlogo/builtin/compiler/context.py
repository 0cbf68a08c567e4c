"""What an emitter needs of the program that it writes code for."""

from typing import Protocol

from nldebug.netlogo.builtin.syntax.nodes import Node, Procedure, Slot
from nldebug.netlogo.builtin.syntax.structure import Structure


class ProgramContext(Protocol):
    """The names and inferred types that all of a model's procedures share. `Program` is one."""

    structure: Structure
    version: int
    numbers: dict[Procedure, int]
    names: dict[str, object]
    uses_every: bool

    def name_of(self, thing: object) -> str:
        """The global by which generated code reaches a function or constant."""

    def fresh_name(self) -> str:
        """A name for one more generated function."""

    def relies_on(self, slot: Slot, procedure: Procedure) -> None:
        """Have the procedure compiled again if the slot's type widens."""

    def widen(self, slot: Slot, mask: int) -> None:
        """Note that the slot can hold these types too."""

    def revisit(self, procedure: Procedure) -> None:
        """Have the procedure compiled again."""

    def drop_inferred_types(self) -> None:
        """Give up all inferred types."""

    def note_every(self) -> None:
        """Note that the model uses `every`."""

    def needs_concurrent(self, procedure: Procedure) -> None:
        """Have the procedure also compiled for `ask-concurrent`."""


class ProbedContext(ProgramContext, Protocol):
    """The context of code with probes, in which statements have numbers. `ProbedProgram` is one."""

    site_numbers: dict[Node, int]

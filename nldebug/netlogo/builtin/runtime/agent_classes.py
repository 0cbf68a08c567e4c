"""The agent classes of one model: each of its variables is a slot, read as a plain attribute."""

from collections.abc import Iterable
from typing import Any

from nldebug.netlogo.builtin.runtime.agents import Link, Observer, Patch, Turtle
from nldebug.netlogo.builtin.syntax.nodes import Variable
from nldebug.netlogo.builtin.syntax.structure import Structure
from nldebug.netlogo.builtin.types import LINK, OBSERVER, PATCH, TURTLE

_INHERITED = (
    "world", "x", "y", "heading", "patch", "color", "shape", "label", "label_color", "breed",
    "hidden", "size", "pen_size", "pen_mode", "step_heading", "step",
)  # fmt: skip


def own_slots(variables: Iterable[Variable]) -> tuple[str, ...]:
    return tuple(variable.slot for variable in variables if not variable.built_in)


class AgentClasses:
    """A model's subclasses of the four kinds of agent, shared by all its runs."""

    def __init__(self, structure: Structure) -> None:
        self.structure = structure
        self.observer = self._subclass(Observer, OBSERVER)
        self.turtle = self._subclass(Turtle, TURTLE)
        self.patch = self._subclass(Patch, PATCH)
        self.link = self._subclass(Link, LINK)

    def _subclass(self, base: type, kind: int) -> Any:
        common = own_slots(self.structure.variables[kind])
        breeds = [breed for breed in self.structure.breeds if breed.kind == kind]
        slots = {*common, *(slot for breed in breeds for slot in own_slots(breed.variables))}
        # Straight-line code is several times faster than a loop over `setattr`.
        lines = ["def reset(self):", "    pass", *(f"    self.{slot} = 0.0" for slot in common)]
        if kind == TURTLE:
            lines += ["def clone(self):", "    child = type(self)()"]
            lines += [f"    child.{slot} = self.{slot}" for slot in (*_INHERITED, *common)]
            for breed in filter(lambda breed: breed.variables, breeds):
                lines.append(f"    if self.breed.index == {breed.index}:")
                lines += [f"        child.{s} = self.{s}" for s in own_slots(breed.variables)]
            lines.append("    return child")
        members: dict[str, Any] = {"__slots__": tuple(sorted(slots))}
        exec("\n".join(lines), {}, members)
        return type(base.__name__, (base,), members)

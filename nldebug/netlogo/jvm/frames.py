"""A frame of running NetLogo code: its agent, its locals, and code run in it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from nldebug.netlogo.jvm.conversion import to_python
from nldebug.netlogo.jvm.jobs import Actor, Jobs
from nldebug.netlogo.jvm.machine import member, scala_list
from nldebug.netlogo.jvm.scope import NO_ARGUMENTS, JvmScope
from nldebug.netlogo.jvm.stack import Call, agent_name, named_procedure
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.outline import declared_at, names_in_scope
from nldebug.netlogo.language.values import Arguments, Value


class JvmFrame(JvmScope):
    """Implements `Activation` with one of NetLogo's activation records."""

    def __init__(self, jobs: Jobs, call: Call, site: int | None, actor: Actor) -> None:
        super().__init__(jobs, actor)
        self._call = call
        self.site = site
        self.procedure = call.body.name
        self._activation = call.activation

    @property
    def agent(self) -> str:
        assert self._actor is not None
        return agent_name(self._actor.agent)

    @property
    def asked_by(self) -> str | None:
        assert self._actor is not None
        return None if self._actor.asker is None else agent_name(self._actor.asker)

    def locals(self) -> Mapping[str, Value]:
        return {name: to_python(value) for name, value in self._own_inputs().items()}

    def run(self, commands: str, arguments: Arguments = NO_ARGUMENTS) -> None:
        """The code runs on copies of the locals, which are then written back."""
        job = self._job(commands, arguments)
        try:
            self._jobs.run(job, own_generator=False)
        finally:
            for name, where in self.variables.items():
                if isinstance(where, int):
                    self._activation.args[where] = job[name]
                else:
                    self._activation.binding.setLet(where, job[name])

    @cached_property
    def variables(self) -> dict[str, Any]:
        """Each local's index among the activation's inputs, or else its `Let`."""
        body = self._call.body
        offset = self._call.offset
        lets: dict[str, Any] = {}
        for pair in reversed(scala_list(self._activation.binding.allLets())):
            lets[folded(str(pair.productElement(0).name()))] = pair.productElement(0)
        procedure = named_procedure(member(self._activation, "procedure"))
        inputs = [folded(str(name)) for name in scala_list(procedure.args())]
        found = {}
        for name in body.parameters if offset is None else names_in_scope(body, offset):
            slots = [index for index, each in enumerate(inputs) if each == name]
            if len(slots) > 1:  # Blocks side by side may each have a `let` of this name.
                slots = slots[: self._declarations_so_far(name)]
            slots = [index for index in slots if self._activation.args[index] is not None]
            if name in lets or slots:
                found[name] = lets[name] if name in lets else slots[-1]
        return found

    def _declarations_so_far(self, name: str) -> int:
        words = self._call.body.words
        offset = self._call.offset or 0
        return sum(name in declared_at(words, i) for i, w in enumerate(words) if w.offset < offset)

    def _own_names(self) -> Sequence[str]:
        return list(self.variables)

    def _own_inputs(self) -> dict[str, Any]:
        activation = self._activation
        return {
            name: activation.args[at] if isinstance(at, int) else activation.binding.getLet(at)
            for name, at in self.variables.items()
        }

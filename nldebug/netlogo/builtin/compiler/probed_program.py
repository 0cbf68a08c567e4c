"""A model compiled for sessions that can stop inside a step.

Each procedure has a fast version, which relies on inferred types, and a careful one, which relies
on none and runs while any site is armed. A god event can therefore store anything in a step that
stopped at a breakpoint. Only a pause finds fast code running, and `would_break` protects that.
"""

from collections.abc import Iterator, Mapping

from nldebug.netlogo.builtin.compiler.listing import Unit
from nldebug.netlogo.builtin.compiler.probed_emitter import CAREFUL, ProbedEmitter
from nldebug.netlogo.builtin.compiler.program import FURTHER_CODE, SNIPPET, Program, VocabularyMaker
from nldebug.netlogo.builtin.syntax import nodes
from nldebug.netlogo.builtin.syntax.nodes import Local, Node, Procedure, Slot, Variable
from nldebug.netlogo.builtin.types import ANY
from nldebug.netlogo.files.model import ModelFile


class _TrialInference:
    """Inference for some commands, starting from earlier types, which it leaves as they were."""

    def __init__(self, commands: Procedure, earlier: Mapping[Slot, int]) -> None:
        self._commands = commands
        self.stale = {commands}
        self._actual = {slot: slot.type for slot in earlier}
        self.broken: Local | Variable | None = None
        for slot, mask in earlier.items():
            slot.type = mask

    def widen(self, slot: Slot, mask: int) -> None:
        if isinstance(slot, Variable) or (
            isinstance(slot, Local) and slot in self._commands.inputs
        ):
            self.broken = self.broken or slot
            return
        self._actual.setdefault(slot, slot.type)
        slot.type |= mask
        self.stale |= {self._commands if each is FURTHER_CODE else each for each in slot.readers}

    def undo(self) -> None:
        for slot, mask in self._actual.items():
            slot.type = mask


class ProbedProgram(Program):
    """A program whose procedures have probes, each in a fast and a careful version."""

    def __init__(self, model: ModelFile, vocabulary_of: VocabularyMaker) -> None:
        self.statements: list[tuple[Node, Procedure]] = []
        """The sites, in order."""
        self.site_numbers: dict[Node, int] = {}
        self.widenings: list[tuple[Slot, int]] = []
        """Each slot that outgrew a type on which code relied, and that type."""
        self._relied_on: set[Slot] = set()
        """By code that can be running at a visit."""
        self._is_inferring = True
        self._trial: _TrialInference | None = None
        super().__init__(model, vocabulary_of)

    def relies_on(self, slot: Slot, procedure: Procedure) -> None:
        super().relies_on(slot, procedure)
        if procedure.name or not (procedure.is_reporter or isinstance(slot, Local)):
            self._relied_on.add(slot)

    def widen(self, slot: Slot, mask: int) -> None:
        if not (self._is_inferring and mask & ANY & ~slot.type):
            return
        if self._trial:
            self._trial.widen(slot, mask & ANY)
            return
        if slot in self._relied_on:
            self.widenings.append((slot, slot.type))
        super().widen(slot, mask)

    def drop_inferred_types(self) -> None:
        if self._trial:
            for _, variable, _ in self.structure.declared:
                self.widen(variable, variable.declared_type)
        elif self._is_inferring:
            super().drop_inferred_types()

    def let_be_set(self, code: str, kind: int, parameters: Mapping[str, Local | int]) -> None:
        """Be ready for commands to give new values to the locals that are their parameters."""
        with self.lock:
            inputs = self._parsed(code, False, kind, tuple(parameters)).inputs
            for copy, local in zip(inputs, parameters.values(), strict=True):
                if copy.reassigned and isinstance(local, Local):
                    self.widen(local, ANY)
            self._settle()

    def would_break(
        self, since: int, code: str, kind: int, parameters: Mapping[str, Local | int]
    ) -> Local | Variable | None:
        """A variable to which compiled commands could give a type that older code does not expect.

        That code was current after `since` widenings. A parameter is a local, or has a known type.
        """
        with self.lock:
            commands = self._parsed(code, False, kind, tuple(parameters))
            self._trial = trial = _TrialInference(commands, dict(reversed(self.widenings[since:])))
            for copy, given in zip(commands.inputs, parameters.values(), strict=True):
                copy.type = given.type if isinstance(given, Local) else given
            try:
                while trial.stale and not trial.broken:
                    self._emit(trial.stale.pop())
            finally:
                trial.undo()
                self._trial = None
                self._stale = {}
            return trial.broken

    def _parse_procedures(self) -> None:
        super()._parse_procedures()
        for procedure in self.structure.procedures:  # They are in the order of their sources.
            sites = sorted(_sites(procedure), key=lambda node: node.token.offset)
            self.statements += [(node, procedure) for node in sites]
        self.site_numbers = {node: number for number, (node, _) in enumerate(self.statements)}

    def _emit(self, procedure: Procedure) -> Unit:
        unit = Unit()
        number = self.numbers.get(procedure)
        name = SNIPPET if number is None else f"p{number}"
        ProbedEmitter(self, procedure, unit).define_fast(name, self._careful_name(procedure, unit))
        return unit

    def _complete(self, procedure: Procedure, unit: Unit) -> None:
        """Careful code stores only what the fast code would, so it tells nothing about types."""
        self._is_inferring = False
        try:
            if name := self._careful_name(procedure, unit):
                ProbedEmitter(self, procedure, unit).define_careful(name)
            if procedure in self._concurrent:
                name = f"c{self.numbers[procedure]}"
                ProbedEmitter(self, procedure, unit).define_careful(name, concurrent=True)
        finally:
            self._is_inferring = True

    def _careful_name(self, procedure: Procedure, unit: Unit) -> str | None:
        if procedure.name:
            return f"{CAREFUL}{self.numbers[procedure]}"
        return None if procedure.is_reporter else f"{SNIPPET}{unit.number}"


def _sites(procedure: Procedure) -> Iterator[Node]:
    blocks = [n.args for top in procedure.body for n in top.walk() if n.op == nodes.COMMANDS]
    for block in procedure.body, *blocks:
        yield from (node for node in block if node.op != "loop" or not node.args[0].args)

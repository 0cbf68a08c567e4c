"""The `Engine` protocol, over the compiler and the runtime."""

import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

from nldebug.errors import BadInput, Failure, Halted, ModelError, OutOfMemory
from nldebug.netlogo.builtin.catalog import vocabulary_of
from nldebug.netlogo.builtin.compiler.program import Program
from nldebug.netlogo.builtin.conversion import to_logo, to_python
from nldebug.netlogo.builtin.machine import Function, Machine, refusal
from nldebug.netlogo.builtin.runtime.errors import CAUGHT
from nldebug.netlogo.builtin.runtime.model_io import ModelIO, encoded
from nldebug.netlogo.builtin.runtime.values import type_of
from nldebug.netlogo.builtin.runtime.world import NO_TICKS, VERSIONS, World
from nldebug.netlogo.builtin.syntax.lexer import CONSTANTS, CompileError, MissingFeature
from nldebug.netlogo.builtin.syntax.nodes import Variable
from nldebug.netlogo.builtin.types import LINK, OBSERVER, PATCH, TURTLE, Logo
from nldebug.netlogo.builtin.unsupported import check_model, check_reach
from nldebug.netlogo.builtin.utf16 import from_utf16, to_utf16
from nldebug.netlogo.files.includes import Includes
from nldebug.netlogo.files.model import ModelFile, WidgetCode
from nldebug.netlogo.language.declarations import Breed, Declarations
from nldebug.netlogo.language.outline import Outline
from nldebug.netlogo.language.source import Source
from nldebug.netlogo.language.values import Arguments, Value, ValueHandle
from nldebug.netlogo.model_files import ModelFiles
from nldebug.netlogo.slices import SAVED_VALUE, Plan, SliceResult
lazy from nldebug.debugger.capabilities import Snapshot
lazy from nldebug.netlogo import probing
lazy from nldebug.netlogo.builtin.compiler.probed_program import ProbedProgram
lazy from nldebug.netlogo.builtin.frames import Executor
lazy from nldebug.netlogo.builtin.netlogo5 import modernised
lazy from nldebug.netlogo.builtin.probes import BuiltinProbes
lazy from nldebug.netlogo.builtin.runtime.exporting import exported_world
lazy from nldebug.netlogo.builtin.snapshots import Snapshotter
lazy from nldebug.netlogo.builtin.world_view import BuiltinWorldReader
lazy from nldebug.netlogo.world_view import WorldReader

_DEEPEST_RECURSION = 50_000
_NO_ARGUMENTS: Arguments = frozendict()
_KEPT_PROGRAMS = 8
_programs: dict[tuple[type[Program], Path, str, str], Program] = {}
_programs_lock = threading.Lock()


def _compiled[P: Program](model: ModelFile, kind: type[P]) -> P:
    """The model's program; that of an earlier opening if nothing has changed since."""
    key = kind, model.path, model.code.text, repr((model.controls, model.code.lines, model.is_xml))
    with _programs_lock:
        program = _programs.pop(key, None)
        included = program.structure.included.items() if program else ()
        now = Includes(model)
        if not program or any(not now.exists(p) or now.text(p) != text for p, text in included):
            program = kind(model, vocabulary_of)
        _programs[key] = program
        if len(_programs) > _KEPT_PROGRAMS:
            del _programs[next(iter(_programs))]
    return cast("P", program)


@contextmanager
def _compiling() -> Iterator[None]:
    try:
        yield
    except MissingFeature as error:
        raise refusal(error) from None
    except CompileError as error:
        token = error.token
        place = f"{token.source.place(token.offset)}: " if token.source else ""
        raise BadInput(from_utf16(f"{place}{error}")) from None
    except RecursionError:
        raise BadInput("The code is nested too deeply.") from None


class BuiltinEngine:
    """Runs one model in this process, with no Java."""

    name: Literal["builtin"] = "builtin"

    def __init__(
        self,
        model: ModelFile,
        output: Callable[[str], None],
        notice: Callable[[str], None] = lambda _: None,
    ) -> None:
        check_model(model)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _DEEPEST_RECURSION))
        with _compiling():
            if model.version < (6,):
                model = modernised(model)
            self._program = program = _compiled(model, Program)
        self._files = ModelFiles(model, notice, lambda: self._machine.here())
        world = World(model, program.agent_classes, ModelIO(model.path, output, self._files))
        self._machine = Machine(program, world)
        self._interrupted = self._running = False
        self._halt_lock = threading.Lock()
        self._model = model
        self._probes: BuiltinProbes | None = None
        self._slice_so_far: Callable[[], SliceResult] | None = None
        for variable in program.structure.variables[OBSERVER]:
            if variable.control:
                setattr(world.observer, variable.slot, to_logo(world, variable.control.value))
        self._outline = Outline(self.sources)
        check_reach(self._outline, "startup")
        self._plots_epoch: int | None = None
        self._compile_plots()

    def _compile_plots(self) -> None:
        """Ahead of need, since compiling can widen types that running code relies on."""
        while self._plots_epoch != self._program.epoch:
            self._plots_epoch = self._program.epoch
            for code in self._model.plot_codes:
                self._compile_plot_code(code.text)

    def _compile_plot_code(self, text: str) -> None:
        try:
            with _compiling():
                self._machine.function(to_utf16(text), False)
        except BadInput as error:
            self._machine.broken_plot_code[text] = Failure(str(error))
        else:
            check_reach(self._outline, text)

    @property
    def version(self) -> str:
        return VERSIONS[self._machine.world.version]

    @property
    def sources(self) -> Sequence[Source]:
        return self._program.structure.sources

    @property
    def declarations(self) -> Declarations:
        def names(variables: Sequence[Variable]) -> list[str]:
            return [from_utf16(variable.name) for variable in variables]

        structure = self._program.structure
        declared = sorted(structure.breeds[2:], key=lambda breed: breed.kind)
        breeds = [Breed(b.plural, b.singular, names(b.variables), b.kind == LINK) for b in declared]
        common = {kind: names(variables) for kind, variables in structure.variables.items()}
        return Declarations(common[OBSERVER], common[TURTLE], common[PATCH], common[LINK], breeds)

    @property
    def ticks(self) -> float | None:
        ticks = self._machine.world.ticks
        return None if ticks == NO_TICKS else ticks

    def is_reporter(self, word: str) -> bool:
        meaning = self._program.vocabulary.words.get(to_utf16(word))
        return word in CONSTANTS or bool(meaning and meaning.syntax.result)

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None:
        self._function(code, reporter, *parameters)
        check_reach(self._outline, code)

    def check_syntax(self, reporter: str) -> None:
        with _compiling():
            self._program.check_syntax(to_utf16(reporter))

    def report_plot_errors(self, listener: Callable[[WidgetCode, Failure], None]) -> None:
        self._machine.plot_listener = listener
        for code in self._model.plot_codes:
            if failure := self._machine.broken_plot_code.get(code.text):
                listener(code, failure)

    def run(self, commands: str, arguments: Arguments = _NO_ARGUMENTS) -> None:
        function = self._function(commands, False, *arguments)
        world = self._machine.world
        inputs = [to_logo(world, value) for value in arguments.values()]
        if self._probes:
            given = dict(zip(arguments, map(type_of, inputs), strict=True))
            self._probes.require_type_safe(commands, OBSERVER, given)
        with self._executing(), self._changing():
            function(world.observer, world.observer, *inputs)

    def observe(self, reporter: str, arguments: Arguments = _NO_ARGUMENTS) -> Value:
        value = self.hold(reporter, arguments).native
        with self._executing():
            return to_python(value)

    def hold(self, reporter: str, arguments: Arguments = _NO_ARGUMENTS) -> ValueHandle:
        function = self._function(reporter, True, *arguments)
        inputs = [to_logo(self._machine.world, value) for value in arguments.values()]
        with self._executing():
            return ValueHandle(self._run_as_observation(function, *inputs))

    def repeat(
        self,
        plan: Plan,
        saved_values: Sequence[ValueHandle | None],
        steps: int | None,
        wall_seconds: float,
    ) -> SliceResult:
        self._interrupted = False
        go, guards, sampled = self._prepared(plan)
        observer = self._machine.world.observer
        deadline = time.monotonic() + wall_seconds
        kept = list(saved_values)
        done = 0
        stopped = False
        needs_attention = False
        rows: list[list[Value]] = []
        self._slice_so_far = lambda: SliceResult(done, False, False, rows[:], kept[:])
        try:
            with self._executing(), self._changing():
                while True:
                    self._machine.world.last_times.clear()
                    stopped = bool(go(observer, observer))
                    done += 1
                    # After a stop inside the step, the guards may rely on outdated types.
                    needs_attention = stopped or self._interrupted
                    needs_attention = needs_attention or not self._check_and_sample(
                        guards, sampled, kept, rows
                    )
                    if needs_attention or done == steps:
                        break
                    if time.monotonic() >= deadline:
                        break
        except (ModelError, Halted) as error:
            return SliceResult(done, False, False, rows, kept, error)
        finally:
            self._slice_so_far = None
        return SliceResult(done, stopped, needs_attention, rows, kept)

    def probes(self) -> probing.Probes:
        with _compiling():
            self._program = program = _compiled(self._model, ProbedProgram)
        listener = self._machine.plot_listener
        self._machine = Machine(program, self._machine.world)
        self._machine.plot_listener = listener
        self._plots_epoch = None
        methods = (
            self._function,
            self._executing,
            self._run_as_observation,
            self._suspended,
            self._end_slice,
        )
        self._probes = BuiltinProbes(program, self._machine, Executor(*methods))
        self._compile_plots()
        return self._probes

    def connect(self, inputs: probing.ExternalInputs) -> None:
        self._machine.world.model_io.external_inputs = inputs

    def mute(self, muted: bool) -> None:
        self._files.close_all()
        self._files.is_muted = muted

    def flush_files(self) -> None:
        self._files.flush_all()

    def close_files(self) -> None:
        self._files.close_all()

    def snapshot(self) -> Snapshot | None:
        return self._snapshotter.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        self._snapshotter.restore(snapshot)

    @cached_property
    def _snapshotter(self) -> Snapshotter:
        return Snapshotter(self._machine.world)

    def world_reader(self) -> WorldReader:
        return BuiltinWorldReader(lambda: self._machine.world)

    def label(self, run_number: int, experiment: str, updates_plots: bool) -> None:
        world = self._machine.world
        world.run_number = float(run_number)
        world.experiment_name = to_utf16(experiment)
        world.updates_plots = updates_plots

    def renew(self) -> bool:
        return False  # The program is kept, so opening again costs no more.

    def export_world(self, path: Path) -> None:
        with self._executing():
            self._files.protect_model(path)
            path.write_bytes(encoded(exported_world(self._machine.world)))

    def halt(self) -> None:
        with self._halt_lock:
            self._machine.set_halting(self._running)

    def close(self) -> None:
        self._files.close_all()

    def _end_slice(self) -> SliceResult | None:
        self._interrupted = True
        return self._slice_so_far() if self._slice_so_far else None

    def _changing(self) -> AbstractContextManager[None]:
        return self._probes.running() if self._probes else nullcontext()

    def _suspended(self, listener: Callable[[probing.Visit], None], visit: probing.Visit) -> None:
        """Other code may run meanwhile. The running code then finds all as it left it."""
        machine = self._machine
        world = self._machine.world
        rng = world.rng
        last_times = world.last_times
        world.last_times = {}
        with self._halt_lock:
            halting = world.model_io.halting
            self._running = False
            machine.set_halting(False)
        world.rng = world.main_rng
        try:
            listener(visit)
        finally:
            world.rng = rng
            world.last_times = last_times
            with self._halt_lock:
                self._running = True
                machine.set_halting(halting)

    def _function(
        self, code: str, reporter: bool, *parameters: str, kind: int = OBSERVER
    ) -> Function:
        while True:
            with _compiling():
                function = self._machine.function(to_utf16(code), reporter, kind, parameters)
            if self._plots_epoch == self._program.epoch:
                return function
            self._compile_plots()

    def _prepared(
        self, plan: Plan
    ) -> tuple[Function, list[tuple[Function, Function | None]], list[Function]]:
        while True:
            epoch = self._program.epoch
            go = self._function(plan.go, False)
            guards = [
                (
                    self._function(guard.condition, True, SAVED_VALUE),
                    self._function(guard.saved_expression, True, SAVED_VALUE)
                    if guard.saved_expression
                    else None,
                )
                for guard in plan.guards
            ]
            sampled = [self._function(code, True) for code in plan.sampled]
            if epoch == self._program.epoch:
                return go, guards, sampled

    def _check_and_sample(
        self,
        guards: Sequence[tuple[Function, Function | None]],
        sampled: Sequence[Function],
        saved_values: list[ValueHandle | None],
        rows: list[list[Value]],
    ) -> bool:
        """Remember and sample a step, unless it needs attention."""
        remembered = []
        try:
            for (condition, saved_expression), memory in zip(guards, saved_values, strict=True):
                before = memory.native if memory else False
                if self._run_as_observation(condition, before) is not False:
                    return False
                remembered.append(
                    ValueHandle(self._run_as_observation(saved_expression, before))
                    if saved_expression
                    else memory
                )
            row = [self._run_as_observation(function) for function in sampled]
        except CAUGHT:
            return False
        if row:
            if any(type(value) not in (float, str, bool) for value in row):
                return False
            rows.append([to_python(value) for value in row])
        saved_values[:] = remembered
        return True

    def _run_as_observation(self, function: Function, *inputs: Logo) -> Logo:
        """Evaluate with a copy of the run's generator."""
        world = self._machine.world
        world.rng = world.main_rng.borrow()
        was_observed = world.model_io.is_observed
        world.model_io.is_observed = True
        try:
            return function(world.observer, world.observer, *inputs)
        finally:
            world.rng = world.main_rng
            world.model_io.is_observed = was_observed

    @contextmanager
    def _executing(self) -> Iterator[None]:
        machine = self._machine
        self._running = True
        machine.world.last_times.clear()
        try:
            yield
        except CAUGHT as error:
            raise ModelError(machine.failure(error)) from None
        except MemoryError as error:
            traceback.clear_frames(error.__traceback__)  # They may hold what filled it.
            raise OutOfMemory(Failure("The model ran out of memory.")) from None
        finally:
            with self._halt_lock:
                self._running = False
                machine.set_halting(False)
            machine.world.rng = machine.world.main_rng

"""A NetLogo model as the debugger's target, written once over either engine."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.capabilities import Risks, Snapshot
from nldebug.debugger.file_system import DISK
from nldebug.debugger.statements import Listing, Place, StackFrame, StepRequest
from nldebug.debugger.target import (
    AdvanceResult,
    Check,
    CheckResults,
    Column,
    Entity,
    Launch,
    Limit,
    Mark,
    Pace,
    Table,
    TargetIO,
)
from nldebug.errors import BadInput, WriteFailed
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.engines import EngineChoice
from nldebug.netlogo.files import read_model
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language import values
from nldebug.netlogo.language.lexer import terms
from nldebug.netlogo.probing import Scope
from nldebug.netlogo.target import digests, inspection, seeding
from nldebug.netlogo.target.conditions import grouped
from nldebug.netlogo.target.external_inputs import RecordedInputs
from nldebug.netlogo.target.interface import Interface
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.settings import VALUE, known_name, read_value, to_netlogo
from nldebug.netlogo.target.statements import SavedProbes, StatementDebugger
from nldebug.netlogo.target.statements.writers import BUILT_IN_VARIABLES
from nldebug.netlogo.target.step_runner import Count, StepRunner
from nldebug.netlogo.target.widget_errors import WidgetErrors
lazy from nldebug.debugger.display import (
    ButtonWidget,
    InputWidget,
    MonitorValue,
    PlotData,
    Span,
    WorldPicture,
)
lazy from nldebug.debugger.session import Session
lazy from nldebug.netlogo.target.highlighting import spans
lazy from nldebug.netlogo.target.value_parts import NetLogoValueParts

_OBSERVER = (None, "", "observer", "globals")
_AGENT = "__nldebug-agent"
_OWN = "__nldebug-own-value"


@dataclass(frozen=True)
class _SavedState:
    """The contents of a target's snapshot."""

    loaded: LoadedModel
    runner: StepRunner
    count: Count
    probe_manager: SavedProbes
    engine_snapshot: Snapshot


class NetLogoTarget:
    """Implements `Target`, and the optional protocols that apply to NetLogo.

    `StepRunner` takes the steps, `StatementDebugger` stops inside them, and `Interface` reads what
    a window draws.
    """

    _loaded: LoadedModel

    def __init__(self, launch: Launch, io: TargetIO) -> None:
        self._launch = launch
        self._io = io
        self._is_muted = False
        self._keeps_drawing = False
        model = read_model(Path(launch.model), io.files or DISK)
        self._choice = EngineChoice(launch, model, io)
        self._widget_errors = WidgetErrors(io)
        loaded = self._open(model)
        self._statements = StatementDebugger(launch, io, loaded)
        self._attach(loaded)
        self.about = self._choice.about(loaded.engine)
        for remark in loaded.remarks():
            io.notice(remark)

    @property
    def steps(self) -> int:
        return self._runner.count.steps

    @property
    def time(self) -> float | None:
        return self._runner.time

    def reset(self) -> None:
        self._make_fresh()
        self._loaded.set_up(self._io.notice)
        self._loaded.engine.flush_files()

    def begin_setup(self) -> None:
        self._make_fresh()
        self._statements.begin_setup()

    def relaunch(self, launch: Launch) -> None:
        self.close_files()
        model = self._loaded.model
        engine = self._loaded.engine
        if not (self._is_fresh or engine.renew()):
            old = engine
            engine = self._new_engine(model)
            old.close()
        self._launch = launch
        self._attach(LoadedModel(model, engine, launch, self._loaded))

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        advance = self._advance(limit, checks, sampled)
        if not self._statements.is_suspended:
            try:
                self._loaded.engine.flush_files()
            except WriteFailed as error:
                error.is_between_steps = advance.steps > 0 and advance.error is None
                return replace(advance, finished=False, error=error)
        return advance

    def pace(self) -> Pace:
        return self._runner.pace()

    def validate(self, watched: Check | str) -> None:
        if isinstance(watched, str):
            self._scope(watched, reporter=True).compile(watched, reporter=True)
            frame = self._statements.selected
            self._loaded.purity.require_pure(watched, frame.locals() if frame else ())
        elif watched.is_inside:
            self._statements.validate(watched)
        else:
            self._runner.compile_check(watched)

    def check(self, checks: Sequence[Check]) -> CheckResults:
        return self._runner.evaluate([check for check in checks if not check.is_inside], {})

    def evaluate(self, expression: str) -> Any:
        return self._scope(expression, reporter=True).observe(expression)

    def format(self, value: Any) -> str:
        return values.written(value)

    def plain(self, value: Any) -> Any:
        return values.plain(value)

    def names(self) -> Sequence[str]:
        declared = self._loaded.engine.declarations
        singulars = [breed.singular for breed in declared.breeds]
        variables = [*declared.globals, *inspection.agent_variables(declared)]
        return sorted({*self.groups(), *singulars, *variables, *self._loaded.outline.procedures})

    def value_parts(self, session: Session) -> NetLogoValueParts:
        return NetLogoValueParts(session)

    def groups(self) -> Sequence[str]:
        breeds = self._loaded.engine.declarations.breeds
        return ["turtles", "patches", "links", *(breed.plural for breed in breeds)]

    def inspect(self, what: str | None) -> Entity | Table:
        if what is None or what.strip().lower() in _OBSERVER:
            return inspection.observer(self._loaded.engine)
        self.validate(what)
        held = self._scope(what, reporter=True).hold(what)
        return inspection.inspect(self._loaded.engine, what, held)

    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        name = self._variable(entity, variable)
        if isinstance(value, Column):
            value = value.values
            setting = f"[ [{_AGENT} {_OWN}] -> {_setting(_AGENT, name, _OWN)} ]"
            commands = f"(foreach sort {grouped(str(entity))} {VALUE} {setting})"
        else:
            value = read_value(name, value, self._loaded.model.controls, self._loaded.engine)
            commands = _setting(entity, name, VALUE)
        arguments = {VALUE: to_netlogo(value)}
        self._scope(commands, reporter=False, parameters=[VALUE]).run(commands, arguments)

    def assign(self, text: str) -> None:
        variable, entity, value = _assignment(text)
        self.execute(_setting(entity, self._variable(entity, variable), grouped(value)))

    def execute(self, code: str) -> None:
        self._scope(code, reporter=False).run(code)
        self._loaded.engine.flush_files()

    def export_world(self, path: Path) -> None:
        self._loaded.engine.export_world(path)

    def halt(self) -> None:
        self._loaded.engine.halt()

    def close(self) -> None:
        self._statements.abandon_step()
        try:
            self._loaded.engine.close()
        finally:
            self._statements.close()

    def close_files(self) -> None:
        self._loaded.engine.close_files()

    def digest(self) -> str:
        return digests.digest(self._loaded.engine)

    def may_fix_seed(self) -> bool:
        return bool(self._loaded.fixed_seeds())

    def reset_finding_seeds(self) -> Sequence[str]:
        self.reset()
        return self._loaded.fixed_seeds()

    def may_vary_later(self, expressions: Sequence[str]) -> bool:
        code = "\n".join([self._loaded.go, *expressions])
        return bool(self.risks().reads) or seeding.may_vary(self._loaded.outline, code)

    def world_digest(self) -> str:
        return self.digest()

    def generator_states(self) -> Sequence[object]:
        return [self._loaded.engine.observe("__random-state")]

    def mute(self, muted: bool) -> None:
        if muted != self._is_muted:
            self._is_muted = muted
            self._loaded.engine.mute(muted)

    def risks(self) -> Risks:
        return self._loaded.risks

    def files(self) -> Mapping[Path, str]:
        model = self._loaded.model
        included = self._loaded.engine.sources[1:]
        saved = f"{model.code.text} {model.widgets}"
        return {model.path: digests.text_digest(saved)} | {
            model.path.parent / each.name: digests.text_digest(each.text) for each in included
        }

    def reread(self) -> bool:
        old = self._loaded
        new = self._open(read_model(old.model.path, old.model.files))
        self._replace(new)
        return not new.has_same_code(old)

    def snapshot(self) -> Snapshot | None:
        snapshot = self._loaded.engine.snapshot()
        if snapshot is None:
            return None
        probe_manager = self._statements.probe_manager
        state = _SavedState(self._loaded, self._runner, self._runner.count, probe_manager, snapshot)
        return replace(snapshot, state=state)

    def restore(self, snapshot: Snapshot) -> None:
        self._statements.abandon_step()
        state = cast(_SavedState, snapshot.state)
        if state.loaded is not self._loaded:
            self._loaded.engine.close()
            self._loaded = state.loaded
            self._interface = Interface(state.loaded, self._widget_errors)
        self._runner = state.runner
        self._runner.count = state.count
        self._statements.reattach(state.loaded, state.probe_manager)
        self._loaded.engine.mute(self._is_muted)
        self._loaded.engine.restore(state.engine_snapshot)
        self._is_fresh = False

    # Stopping inside a step.

    def set_step_request(self, request: StepRequest | None) -> None:
        self._statements.set_step_request(request)

    def interrupt(self) -> None:
        self._statements.interrupt()

    def place(self) -> Place | None:
        return self._statements.place()

    def frames(self) -> Sequence[StackFrame]:
        return self._statements.frames()

    def select(self, frame: int | None) -> None:
        self._statements.select(frame)

    def anchored(self, expression: str) -> str:
        return self._statements.anchored(expression)

    def locate(self, place: str) -> Place:
        return self._statements.locate(place)

    def listings(self) -> Sequence[Listing]:
        return self._statements.listings()

    def lines_run(self) -> Mapping[str, frozenset[int]]:
        return self._statements.lines_run()

    def mark(self) -> Mark | None:
        return self._statements.mark()

    def mark_before(self, agent: str | None) -> Mark | None:
        return self._statements.mark_before(agent)

    # What a window draws.

    def keep_drawing(self) -> None:
        self._keeps_drawing = True
        self._loaded.engine.world_reader().keep_drawing(self._loaded.model)

    def world(self) -> WorldPicture:
        return self._interface.world()

    def button_widgets(self) -> Sequence[ButtonWidget]:
        return self._interface.button_widgets()

    def input_widgets(self) -> Sequence[InputWidget]:
        return self._interface.input_widgets()

    def monitor_values(self) -> Sequence[MonitorValue]:
        return self._interface.monitor_values()

    def plot_data(self) -> Sequence[PlotData]:
        return self._interface.plot_data()

    def stock_variables(self) -> Collection[str]:
        return BUILT_IN_VARIABLES

    def expression(self, entity: str | None, variable: str) -> str:
        return variable if entity in (None, "observer") else f"[{variable}] of {entity}"

    def spans(self, line: str) -> Sequence[Span]:
        return spans(line)

    def _advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        if self._statements.is_enabled:
            return self._statements.advance(self._runner, limit, checks, sampled)
        work = self._runner.begin(limit, checks, sampled)
        if isinstance(work, AdvanceResult):
            return work
        return self._runner.end(work(), limit, checks, sampled)

    def _new_engine(self, model: ModelFile) -> Engine:
        engine = self._choice.open(model)
        if self._io.files and (reason := digests.unseen_writes(engine)):
            try:
                self._io.files.bypass(reason)
            except BaseException:
                engine.close()
                raise
        engine.connect(RecordedInputs(self._io))
        engine.mute(self._is_muted)
        self._widget_errors.listen_to(engine, model)
        if self._keeps_drawing:
            engine.world_reader().keep_drawing(model)
        return engine

    def _open(self, model: ModelFile) -> LoadedModel:
        return LoadedModel(model, self._new_engine(model), self._launch)

    def _attach(self, loaded: LoadedModel) -> None:
        self._loaded = loaded
        self._runner = StepRunner(loaded)
        self._interface = Interface(loaded, self._widget_errors)
        self._is_fresh = True
        self._statements.attach(loaded)

    def _replace(self, loaded: LoadedModel) -> None:
        self._statements.abandon_step()
        old = self._loaded
        self._attach(loaded)
        old.engine.close()

    def _make_fresh(self) -> None:
        """`clear-all` would leave widgets, the world's shape and extensions' state as they are."""
        if not self._is_fresh:
            loaded = self._open(self._loaded.model)
            if not loaded.has_same_code(self._loaded):
                loaded.engine.close()
                raise BadInput("An included file has changed on disk. Use `reload` or `reset`.")
            self._replace(loaded)
        self._is_fresh = False

    def _scope(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> Scope:
        """The selected frame, unless this is code that only the observer can run."""
        frame = self._statements.selected
        if frame is None:
            return self._loaded.engine
        try:
            frame.compile(code, reporter=reporter, parameters=parameters)
        except BadInput:
            with suppress(BadInput):
                self._loaded.engine.compile(code, reporter=reporter, parameters=parameters)
                return self._loaded.engine
            raise
        return frame

    def _variable(self, entity: str | None, variable: str) -> str:
        declared = self._loaded.engine.declarations
        owned = inspection.agent_variables(declared)
        if entity not in _OBSERVER:
            return known_name(variable, owned, "agent variable")
        if frame := self._statements.selected:
            known = [*declared.globals, *owned, *frame.locals()]
            return known_name(variable, known, "variable")
        return known_name(variable, declared.globals, "global variable")


def _setting(entity: str | None, name: str, value: str) -> str:
    command = f"set {name} {value}"
    return command if entity in _OBSERVER else f"ask {grouped(str(entity))} [ {command} ]"


def _assignment(text: str) -> tuple[str, str | None, str]:
    """The variable, agents and value in `speed 3` or `[speed] of turtle 0 to 3`."""
    match terms(text):
        case [variable, "of", *rest] if len(rest) >= 2:
            marks = [index for index, term in enumerate(rest) if term in ("to", "=")]
            if marks:
                agents = rest[: marks[0]]
                value = rest[marks[0] + 1 :]
            else:
                agents = rest[:-1]
                value = rest[-1:]
            return variable.strip("[] "), " ".join(agents), " ".join(value)
        case [variable, "to" | "=", *value] | [variable, *value] if value:
            return variable, None, " ".join(value)
    raise BadInput("Write `set NAME VALUE`, or `set NAME of AGENTS to VALUE`.")

"""What passes between an experiment and its workers. All of it is plain data."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

from nldebug.api import formalism_of
from nldebug.debugger import describe
from nldebug.debugger.events import Stop
from nldebug.debugger.formalism import Formalism
from nldebug.debugger.repeating import Causes, Scheduled, limit_options
from nldebug.debugger.target import About, Check, Launch
from nldebug.errors import Failure
from nldebug.experiments.design import SEED, Design, Run
from nldebug.experiments.isolation.access import FileAccess
from nldebug.experiments.sweeps import shown


class SpecialVariables:
    """The variables of an experiment that are no settings of the model. This default has none."""

    def applied(self, launch: Launch, design: Design, run: Run) -> Launch:
        return launch

    def edges(self, settings: Mapping[str, Any]) -> list[int]:
        """Those of the world, for the header of BehaviorSpace's layouts."""
        return [0, 0, 0, 0]


@dataclass(frozen=True)
class ExperimentSpec:
    """An experiment on one model. The launch holds the first seed and the fixed settings."""

    launch: Launch
    design: Design
    special_variables: SpecialVariables = field(default_factory=SpecialVariables)
    about: About = field(default_factory=lambda: About("", ""))
    """Known once a worker has opened the model."""
    copy: str | None = None
    """Where a worker on another machine finds the model."""

    @property
    def formalism(self) -> Formalism:
        return formalism_of(self.launch.model)

    def launch_of(self, run: Run) -> Launch:
        """Opened by any front end, this gives the same run."""
        design = self.design
        given = {**self.launch.settings, **run.settings}
        settings = {name: value for name, value in given.items() if name.lower() != SEED}
        launch = replace(
            self.launch,
            seed=run.seed,
            settings=settings,
            setup=design.setup,
            go=design.go,
            trial=None,
        )
        return self.special_variables.applied(launch, design, run)

    def command(self, verb: str, run: Run, stop: Stop, commands: Sequence[Scheduled] = ()) -> str:
        """`commands` are what the experiment did to the run besides taking steps."""
        design = self.design
        checks = [Check(each, assertion=True) for each in design.assertions]
        format = self.formalism.written
        scheduled = list(commands)
        if stop.expression is not None:
            time = None if self.formalism.has_ticks else stop.time
            scheduled.append(Scheduled(stop.step, f"print {stop.expression}", time))
        elif stop.reason == "timeout" and stop.abandoned == "step":
            # The engine measures within its loop, so the halt may have fallen in a metric.
            measured = design.metrics if design.every_step else [design.metric_condition]
            for each in filter(None, measured):
                scheduled.append(Scheduled(stop.step, f"print {each}", last_step=stop.step + 1))
        # `run` refuses a stop condition with effects, which is among the commands instead.
        is_scheduled = any(each.command == f"print {design.until}" for each in commands)
        until = None if is_scheduled else design.until
        limits = limit_options(design.steps, design.until_time, until)
        causes = Causes(design.timeout, limits, scheduled)
        launch = self.launch_of(run)
        return describe.command(verb, launch, self.about, stop, checks, format, causes)

    def fault(self, run: Run, stop: Stop, commands: Sequence[Scheduled] = ()) -> Fault:
        assert stop.failure is not None
        repeat = self.command("run", run, stop, commands)
        debug = self.command("debug", run, stop, commands)
        lines = [*describe.stop(stop, run.seed, repeat, ()), f"Debug it with:  {debug}"]
        step = describe.failed_step(stop)
        details = asdict(stop.failure)
        return Fault(step=step, repeat=repeat, debug=debug, explanation="\n".join(lines), **details)

    def fault_at_unknown_step(self, run: Run, failure: Failure) -> Fault:
        """As after a time-out, the commands keep the experiment's own limits."""
        fault = self.fault(run, Stop("timeout", 0, None, failure=failure))
        lines = [
            failure.message,
            f"Repeat it with: {fault.repeat}",
            f"Debug it with:  {fault.debug}",
        ]
        return replace(fault, step=None, explanation="\n".join(lines))


class Row(NamedTuple):
    """One measurement of all the metrics."""

    step: int
    time: float | None
    values: Sequence[Any]


@dataclass(frozen=True)
class Fault:
    """Why a run failed, and the commands that get there again."""

    message: str
    file: str | None
    line: int | None
    agent: str | None
    stack: Sequence[Mapping[str, Any]]
    step: int | None
    repeat: str
    debug: str
    explanation: str


@dataclass(frozen=True)
class Outcome:
    """One run. `reason` is as in `nldebug run`, or `lost` if its worker died."""

    number: int
    seed: int
    settings: Mapping[str, Any]
    reason: str
    steps: int = 0
    time: float | None = None
    rows: Sequence[Row] = ()
    fault: Fault | None = None
    seconds: float = 0
    output: str = ""
    notices: Sequence[str] = ()
    is_out_of_memory: bool = False
    access: FileAccess | None = None
    """Until a run that used files is committed."""

    @classmethod
    def of(cls, run: Run, reason: str, **details: Any) -> Self:
        settings = {name: shown(value) for name, value in run.settings.items()}
        return cls(run.number, run.seed, settings, reason, **details)

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        fault = saved["fault"] and Fault(**saved["fault"])
        rows = [Row(*row) for row in saved["rows"]]
        access = saved.get("access") and FileAccess.from_json(saved["access"])
        return cls(**saved | {"rows": rows, "fault": fault, "access": access})

    def to_json(self) -> str:
        return json.dumps(vars(self), default=vars, separators=(",", ":"))

    def as_failure(self) -> dict[str, Any]:
        fault = {name: value for name, value in vars(self.fault).items() if name != "explanation"}
        which = {"run": self.number, "seed": self.seed, "settings": self.settings}
        return {**which, "reason": self.reason, **fault}

    @property
    def title(self) -> str:
        values = (f"{name}={value}" for name, value in self.settings.items() if name != SEED)
        return ", ".join([f"run {self.number}", f"seed {self.seed}", *values])


@dataclass(frozen=True)
class Prepared:
    """What a worker found on opening the model."""

    about: About
    notices: Sequence[str] = ()
    output: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The globals that the commands before the experiment changed."""
    access: FileAccess | None = None
    """What those commands did to files."""

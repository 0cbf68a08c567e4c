"""A NetLogo model as the debugger's target, written once over either engine."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.target import (
    Advance,
    Check,
    Console,
    Entity,
    Findings,
    Launch,
    Limit,
    Pace,
    Sample,
    Table,
)
from nldebug.errors import BadInput, ModelError
from nldebug.netlogo import checks as checking
from nldebug.netlogo import inspection, text
from nldebug.netlogo.engine import Guard, Held, Lap, Plan
from nldebug.netlogo.engines import EngineChoice
from nldebug.netlogo.files import read_model
from nldebug.netlogo.opened import Opened
from nldebug.netlogo.settings import VALUE, known_name, read_value, to_netlogo
from nldebug.netlogo.shown import Shown
from nldebug.netlogo.values import number
from nldebug.netlogo.words import terms

_OBSERVER = (None, "", "observer", "globals")
_TIME_MOVERS = frozenset(["tick", "tick-advance", "run", "system-dynamics-go"])


class NetLogoTarget(Shown):
    def __init__(self, launch: Launch, console: Console) -> None:
        self._launch, self._console = launch, console
        self._path = Path(launch.model).absolute()
        model = read_model(Path(launch.model))
        self._choice = EngineChoice(launch, model, console)
        self._opened = Opened(model, self._choice.open(model), launch)
        self._is_fresh = True
        self._questions: dict[Check, checking.Question] = {}
        self._frames, self._frames_a_step = 0.0, 1.0
        self.about = self._choice.about(self._opened.engine)
        self.steps = 0
        for remark in self._opened.remarks():
            console.notice(remark)

    @property
    def time(self) -> float | None:
        ticks = self._opened.engine.ticks
        return None if ticks is None else number(ticks)

    def reset(self) -> None:
        if not self._is_fresh:
            # `clear-all` leaves widgets, the world's shape and extensions' state as they are.
            model = read_model(self._path)
            old, self._opened = self._opened, Opened(model, self._choice.open(model), self._launch)
            old.engine.close()
            if not self._opened.has_same_code(old):
                self._console.notice("The model has changed on disk. This is the new version.")
        self._is_fresh, self.steps, self._frames = False, 0, 0.0
        self._opened.set_up(self._console.notice)

    def relaunch(self, launch: Launch) -> None:
        model, engine = self._opened.model, self._opened.engine
        if not (self._is_fresh or engine.renew()):
            old, engine = engine, self._choice.open(model)
            old.close()
        self._launch, self._opened, self._is_fresh = launch, Opened(model, engine, launch), True

    def advance(self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]) -> Advance:
        time_guards = self._time_guards(limit.time)
        if self._has_reached(limit.time):
            return Advance(0, reached_time=True)
        engine, asked = self._opened.engine, [self._question(check) for check in checks]
        memories: list[Held | None] = []
        for each in asked:
            try:
                memories.append(engine.hold(each.guard.remember) if each.guard.remember else None)
            except ModelError as error:
                return Advance(0, findings={each.check: checking.classified(error)})
        ticks = engine.ticks
        clock = ["ticks"] if sampled and ticks is not None else []
        guards = (*(each.guard for each in asked), *time_guards)
        plan = Plan(self._opened.go, guards, (*sampled, *clock))
        memories += [None] * len(time_guards)
        lap = engine.repeat(plan, memories, self._steps_allowed(limit), limit.wall_seconds)
        samples = [
            Sample(
                self.steps + index + 1, cast(float, row[-1]) if clock else None, row[: len(sampled)]
            )
            for index, row in enumerate(lap.rows)
        ]
        self._count(lap, ticks)
        findings: Findings = {}
        if lap.unsettled:
            findings = self._ask(asked, lap.memories)
            if sampled:
                samples.append(Sample(self.steps, self.time, [self._try(each) for each in sampled]))
        reached = self._has_reached(limit.time)
        return Advance(lap.steps, lap.stopped, reached, findings, samples, lap.error)

    def pace(self) -> Pace:
        seconds = self._frames / self._opened.frame_rate
        return Pace(seconds, seconds)

    def accept(self, watched: Check | str) -> None:
        if isinstance(watched, Check):
            self._question(watched)
        else:
            self._opened.engine.compile(watched, reporter=True)
            self._opened.purity.demand(watched)

    def check(self, checks: Sequence[Check]) -> Findings:
        return self._ask([self._question(check) for check in checks], [None] * len(checks))

    def evaluate(self, expression: str) -> Any:
        return self._opened.engine.observe(expression)

    def format(self, value: Any) -> str:
        return text.written(value)

    def plain(self, value: Any) -> Any:
        return text.plain(value)

    def names(self) -> Sequence[str]:
        declared = self._opened.engine.declarations
        singulars = [breed.singular for breed in declared.breeds]
        variables = [*declared.globals, *inspection.agent_variables(declared)]
        return sorted({*self.groups(), *singulars, *variables, *self._opened.outline.procedures})

    def groups(self) -> Sequence[str]:
        breeds = self._opened.engine.declarations.breeds
        return ["turtles", "patches", "links", *(breed.plural for breed in breeds)]

    def inspect(self, what: str | None) -> Entity | Table:
        if what is None or what.strip().lower() in _OBSERVER:
            return inspection.observer(self._opened.engine)
        self.accept(what)
        return inspection.inspect(self._opened.engine, what)

    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        engine = self._opened.engine
        name = self._variable(entity, variable)
        value = read_value(name, value, self._opened.model.controls, engine)
        engine.run(_setting(entity, name, VALUE), {VALUE: to_netlogo(value)})

    def assign(self, text: str) -> None:
        variable, entity, value = _assignment(text)
        name = self._variable(entity, variable)
        self._opened.engine.run(_setting(entity, name, checking.grouped(value)))

    def execute(self, code: str) -> None:
        self._opened.engine.run(code)

    def export_world(self, path: Path) -> None:
        self._opened.engine.export_world(path)

    def halt(self) -> None:
        self._opened.engine.halt()

    def close(self) -> None:
        self._opened.engine.close()

    def _question(self, check: Check) -> checking.Question:
        if check not in self._questions:
            opened = self._opened
            self._questions[check] = checking.question(check, opened.engine, opened.purity)
        return self._questions[check]

    def _ask(self, asked: Sequence[checking.Question], memories: Sequence[Held | None]) -> Findings:
        answers = {
            each.check: checking.ask(each, self._opened.engine, memory)
            for each, memory in zip(asked, memories, strict=False)
        }
        return {check: answer for check, answer in answers.items() if answer is not None}

    def _try(self, expression: str) -> Any:
        try:
            return self.evaluate(expression)
        except ModelError as error:
            return error

    def _has_reached(self, time: float | None) -> bool:
        ticks = None if time is None else self.time
        return time is not None and ticks is not None and ticks >= time

    def _time_guards(self, time: float | None) -> list[Guard]:
        if time is None or not math.isfinite(time):
            return []
        if self.time is None or not self._opened.go_uses(_TIME_MOVERS):
            raise BadInput("This model's go never ticks, so no time would be reached. Count steps.")
        return [Guard(f"ticks >= {float(time)!r}")]

    def _steps_allowed(self, limit: Limit) -> int | None:
        if limit.due_by is None:
            return limit.steps
        frames_behind = limit.due_by * self._opened.frame_rate - self._frames
        due = 1 + max(int(frames_behind / self._frames_a_step), 0)
        return min(due, limit.steps or due)

    def _count(self, lap: Lap, ticks_before: float | None) -> None:
        """A tick lasts one frame. So does a step in which no time passes."""
        ticks = self._opened.engine.ticks
        passed = 0 if ticks is None or ticks_before is None else ticks - ticks_before
        frames = passed if passed > 0 else lap.steps
        self.steps += lap.steps
        self._frames += frames
        if lap.steps:
            self._frames_a_step = frames / lap.steps

    def _variable(self, entity: str | None, variable: str) -> str:
        declared = self._opened.engine.declarations
        if entity in _OBSERVER:
            return known_name(variable, declared.globals, "global variable")
        return known_name(variable, inspection.agent_variables(declared), "agent variable")


def _setting(entity: str | None, name: str, value: str) -> str:
    command = f"set {name} {value}"
    return command if entity in _OBSERVER else f"ask {checking.grouped(str(entity))} [ {command} ]"


def _assignment(text: str) -> tuple[str, str | None, str]:
    """The variable, agents and value in `speed 3` or `[speed] of turtle 0 to 3`."""
    match terms(text):
        case [variable, "of", *rest] if len(rest) >= 2:
            marks = [index for index, term in enumerate(rest) if term in ("to", "=")]
            agents, value = (
                (rest[: marks[0]], rest[marks[0] + 1 :]) if marks else (rest[:-1], rest[-1:])
            )
            return variable.strip("[] "), " ".join(agents), " ".join(value)
        case [variable, "to" | "=", *value] | [variable, *value] if value:
            return variable, None, " ".join(value)
    raise BadInput("Write `set NAME VALUE`, or `set NAME of AGENTS to VALUE`.")

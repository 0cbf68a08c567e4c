"""Questions, which change nothing.

Inside a step, and after an error, `frame` says whose view to take: 0 is the innermost frame, with
its agent and locals, and None is the model as a whole.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

lazy import pandas as pd

from nldebug.debugger.arguments import texts
from nldebug.debugger.capabilities import JudgesByEffect, SupportsExport, SupportsSmallSteps
from nldebug.debugger.events import Event, Sampled
from nldebug.debugger.session.running import Running
from nldebug.debugger.statements import Listing, Place, StackFrame, SupportsStatements
from nldebug.debugger.target import Entity, Sample, Table, Target
from nldebug.errors import BadInput, NldebugError
from nldebug.outputs import refuse_overwrites, replacing


class Looking(Running):
    def validate(self, expression: str) -> None:
        """Raise BadInput unless the expression compiles, and HasEffects if it has any."""
        self._in_frame(None, lambda target: target.validate(expression))

    def evaluate(
        self, expression: str, *, frame: int | None = 0, allow_effects: bool = False
    ) -> Any:
        """The value of an expression. What it would change is refused or undone, by default."""

        def evaluate(target: Target) -> Any:
            if not allow_effects:
                target.validate(expression)
            elif isinstance(target, JudgesByEffect):
                return target.evaluate_with_effects(expression)
            return target.evaluate(expression)

        return self._in_frame(frame, evaluate)

    def inspect(self, what: str | None = None, *, frame: int | None = 0) -> Entity | Table:
        """The variables of one entity, of a group, or by default of the model as a whole."""
        return self._in_frame(frame, lambda target: target.inspect(what))

    def table(self, group: str, *, frame: int | None = 0) -> pd.DataFrame:
        """The variables of a group's members, one row for each."""
        found = self.inspect(group, frame=frame)
        if isinstance(found, Entity):
            found = Table([found.name], {name: [value] for name, value in found.variables.items()})
        return pd.DataFrame(dict(found.columns), index=pd.Index(found.names, name="entity"))

    def groups(self) -> Sequence[str]:
        return self._ask(lambda debugger: debugger.target.groups())

    def names(self) -> Sequence[str]:
        """The model's own words, for completion."""
        return self._ask(lambda debugger: debugger.target.names())

    def position(self) -> str | None:
        """The phase that comes next, or None between steps."""
        if not self.can(SupportsSmallSteps):
            return None
        return self._ask(lambda debugger: cast(SupportsSmallSteps, debugger.target).position())

    def frames(self) -> Sequence[StackFrame]:
        """The stack inside a step or after an error, innermost first. Empty between steps."""
        return (
            self._ask_statements(lambda target: target.frames())
            if self.can(SupportsStatements)
            else ()
        )

    def locate(self, place: int | str) -> Place:
        """The first statement of a line, `FILE:LINE` or procedure."""
        return self._ask_statements(lambda target: target.locate(str(place)))

    def listings(self) -> Sequence[Listing]:
        """The model's code, by file."""
        return self._ask_statements(lambda target: target.listings())

    def lines_run(self) -> Mapping[str, frozenset[int]]:
        """By file, in a session that was opened with coverage."""
        return self._ask_statements(lambda target: target.lines_run())

    def export_world(self, path: str | Path) -> None:
        self._require(SupportsExport, "This kind of model has no world to export.")
        refuse_overwrites({"Exporting to": Path(path)}, self.inputs())
        with replacing(Path(path)) as draft:
            self._ask(lambda debugger: cast(SupportsExport, debugger.target).export_world(draft))

    @property
    def watched(self) -> list[str]:
        return list(self._watches)

    def watch(self, expression: str, *, frame: int | None = 0) -> str:
        """Gives the watch's text. For a variable of the frame's agent, that names the agent."""
        expression = self._anchored(expression, frame)
        self.validate(expression)
        if expression not in self._watches:
            self._watches.append(expression)
        return expression

    def unwatch(self, expression: str, *, frame: int | None = 0) -> None:
        if expression not in self._watches:
            expression = self._anchored(expression, frame)
        if expression not in self._watches:
            raise BadInput(f"`{expression}` is not being watched.")
        self._watches.remove(expression)

    def watches(self) -> dict[str, Any]:
        """Each watch with its value now. One that fails has its error in place of a value."""
        watched = list(self._watches)
        values = self._ask(lambda debugger: debugger.stride.sample(watched).values)
        return dict(zip(watched, values, strict=True))

    def sample(self, expressions: Sequence[str], *, must_succeed: bool = False) -> None:
        """Send these expressions' values to listeners: now, if set up, and after every step."""
        self._ask(lambda debugger: debugger.sample(texts(expressions), must_succeed))

    def record(
        self, *expressions: str | Iterable[str], steps: int | None = None, **limits: Any
    ) -> pd.DataFrame:
        """Run as `run` does, and give the expressions' values at the start and after each step.

        A value is missing where its expression failed.
        """
        columns = [text for each in expressions for text in texts(each)]
        samples: list[Sample] = []

        def collect(event: Event) -> None:
            if isinstance(event, Sampled):
                samples.extend(event.samples)

        before, strictly = self._debugger.sampled, self._debugger.samples_must_succeed
        unsubscribe = self.subscribe(collect)
        try:
            self.sample(columns)
            self.run(steps, **limits)
        finally:
            unsubscribe()
            self.sample(before, must_succeed=strictly)
        rows = [
            [row.time, *(None if isinstance(v, NldebugError) else v for v in row.values)]
            for row in samples
        ]
        index = pd.Index([row.step for row in samples], name="step")
        return pd.DataFrame(rows, index=index, columns=["time", *columns])

"""Running code on real NetLogo, as the observer or as some agent."""

from collections.abc import Sequence
from typing import Any

from nldebug.netlogo.jvm.conversion import to_java, to_python
from nldebug.netlogo.jvm.jobs import Actor, Job, Jobs
from nldebug.netlogo.language.values import Arguments, Value, ValueHandle

NO_ARGUMENTS: Arguments = frozendict()
_RESULT = "__nldebug-result"


class JvmScope:
    """Implements `Scope`. With no actor, code runs as the observer."""

    def __init__(self, jobs: Jobs, actor: Actor | None = None) -> None:
        self._jobs = jobs
        self._actor = actor

    def compile(self, code: str, *, reporter: bool, parameters: Sequence[str] = ()) -> None:
        commands = _storing(code) if reporter else code
        result = [_RESULT] if reporter else []
        inputs = (*self._own_names(), *result, *parameters)
        kind = self._actor.kind if self._actor else "observer"
        self._jobs.compile(commands, inputs, kind, not reporter)

    def check_syntax(self, reporter: str) -> None:
        self.compile(reporter, reporter=True)

    def run(self, commands: str, arguments: Arguments = NO_ARGUMENTS) -> None:
        self._jobs.run(self._job(commands, arguments), own_generator=False)

    def observe(self, reporter: str, arguments: Arguments = NO_ARGUMENTS) -> Value:
        return to_python(self.hold(reporter, arguments).native)

    def hold(self, reporter: str, arguments: Arguments = NO_ARGUMENTS) -> ValueHandle:
        job = self._job(_storing(reporter), {_RESULT: None, **arguments}, generate=False)
        self._jobs.run(job, own_generator=True)
        return ValueHandle(job[_RESULT])

    def _job(self, commands: str, arguments: Arguments, *, generate: bool = True) -> Job:
        given = {name: to_java(value, self._jobs.world) for name, value in arguments.items()}
        return self._jobs.prepare(
            commands, self._own_inputs() | given, self._actor, generate=generate
        )

    def _own_names(self) -> Sequence[str]:
        return ()

    def _own_inputs(self) -> dict[str, Any]:
        return {}


def _storing(reporter: str) -> str:
    return f"set {_RESULT} ({reporter}\n)"

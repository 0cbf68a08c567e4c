"""`--after`: commands that `run` and `debug` carry out on the way."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from nldebug.debugger.events import Stop
from nldebug.debugger.repeating import Scheduled, read_json, read_value
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.target import RawValue
from nldebug.errors import BadInput, Failure, ModelError, NldebugError
lazy from nldebug.prompt.commands.modify import read_injection


class Schedule:
    """Takes a session through setup and the scheduled commands, and on to a step.

    `run` takes a number of steps, or None for no limit, and may stop sooner.
    """

    def __init__(
        self,
        session: Session,
        commands: Sequence[Scheduled],
        run: Callable[[int | None], Stop],
        say: Callable[[str], None],
    ) -> None:
        self._session = session
        self._commands = commands
        self._run = run
        self._say = say

    def follow(self, last_step: int | None) -> Stop:
        """Raises RunFailed if the model or a command fails."""
        session = self._session
        stop = self._set_up()
        if stop.reason == "paused":
            return stop
        mark = None
        expanded = (each.by_step() for each in self._commands)
        for each in heapq.merge(*expanded, key=lambda each: each.step):
            if each.step > session.step:
                stop = self._run(each.step - session.step)
                mark = None
                if stop.step < each.step:
                    return stop
            if each.mark is not None and each.mark != mark:
                stop = session.run_to_mark(each.mark)
                mark = each.mark
            if each.time is not None:
                session.idle_until(each.time)
            self._carry_out(each)
        if session.status.mode == "finished" or stop.reason in ("until", "time", "paused"):
            return stop
        return self._run(None if last_step is None else max(last_step - session.step, 0))

    def _set_up(self) -> Stop:
        try:
            return self._session.reset()
        except RunFailed as failed:
            is_expected = Scheduled(0, "setup", may_fail=True) in self._commands
            if is_expected and failed.stop.reason == "error":
                return failed.stop
            raise

    def _carry_out(self, scheduled: Scheduled) -> None:
        verb, *rest = scheduled.command.split(maxsplit=1)
        text = "".join(rest)
        try:
            self._perform(verb, text, scheduled.frame)
        except BadInput as error:
            raise BadInput(f"--after `{scheduled}`: {error}") from None
        except RunFailed as failed:
            if not (scheduled.may_fail and failed.stop.reason == "error"):
                raise
        except NldebugError as error:
            if scheduled.may_fail and isinstance(error, ModelError):
                return
            session = self._session
            stop = Stop("error", session.step, session.time)
            if verb == "print":
                stop = replace(stop, expression=text)
            raise RunFailed(session, failed_in(text, error, stop)) from None

    def _perform(self, verb: str, text: str, frame: int | None) -> None:
        session = self._session
        match verb:
            case "advance":
                session.advance()
            case "assert":
                session.require(text)
            case "print":
                value = session.evaluate(text, frame=frame, allow_effects=True)
                self._say(f"{text} = {session.format(value)}")
            case "do":
                session.do(text, frame=frame)
            case "set" if text.startswith("{"):
                given = _arguments(text, "variable")
                session.set(given["variable"], given["value"], of=given.get("of"), frame=frame)
            case "set":
                session.assign(text, frame=frame)
            case "inject" if text.startswith("{"):
                given = _arguments(text, "port")
                session.inject(given["port"], given["value"], at=given.get("at"))
            case "inject":
                port, value, time = read_injection(text)
                session.inject(port, value, at=time)


def failed_in(code: str, error: NldebugError, stop: Stop) -> Stop:
    """The stop, as a failure of code that is not the model's own."""
    failure = error.failure if isinstance(error, ModelError) else Failure(str(error))
    failure = replace(failure, message=f"`{code}` failed: {failure.message}")
    return replace(stop, reason="error", failure=failure)


def _arguments(text: str, required: str) -> dict[str, Any]:
    match given := read_json(text):
        case {"typed": str(typed)} if required in given:
            return {**given, "value": RawValue(typed)}
        case {"value": encoded} if required in given:
            return {**given, "value": read_value(encoded)}
    raise BadInput(f'It needs the keys "{required}" and "value".')

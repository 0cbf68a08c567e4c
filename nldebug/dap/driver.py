"""Moves one session, and tells the editor where it came to rest."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from nldebug.dap.asking import ConsoleUser
from nldebug.dap.breakpoints import BreakpointMap
from nldebug.dap.configuration import Configuration
from nldebug.dap.editor import THREAD, Editor, error_text
from nldebug.dap.messages import Json
from nldebug.dap.variable_tree import VariableTree
from nldebug.debugger import describe
from nldebug.debugger.events import Stop
from nldebug.debugger.request import future_of
from nldebug.debugger.session import Session
from nldebug.debugger.statements import SupportsStatements
from nldebug.errors import BadInput, WriteFailed
from nldebug.prompt.shell import Shell

SHORT_WAIT = 0.5
"""Seconds after which something is no longer taken to be about to end."""
PAUSE_ATTEMPTS = 4


@dataclass
class _Job:
    """A run or a command in progress, with the editor's requests that are answered beside it."""

    work: Future[Any]
    can_resume: bool = False
    is_pausing: bool = False
    is_held: bool = False
    """Paused only so that a request could be answered."""
    requests: list[Future[Any]] = field(default_factory=list)


class Driver:
    """Starts and pauses one session's runs for an editor, and sends it their stops."""

    def __init__(
        self,
        session: Session,
        begin: Callable[[], Future[Stop]],
        configuration: Configuration,
        editor: Editor,
        breakpoints: BreakpointMap,
        post: Callable[[Callable[[], object]], None],
    ) -> None:
        """`post` has the thread that answers requests do something, in its turn."""
        self.session = session
        self.configuration = configuration
        self.title = f"{Path(session.launch.model).name}, seed {session.seed}"
        self.shell = Shell(session, editor.say, editor.warn)
        self.shell.follows = configuration.follow == "agent"
        self._begin = begin
        self._editor = editor
        self._breakpoints = breakpoints
        self.questions = ConsoleUser(session, editor)
        self._post = post
        self._tree = VariableTree(session, editor)
        self._job: _Job | None = None
        # Commands of the prompt and the editor's questions block. Runs and going back do not.
        self._commands = ThreadPoolExecutor(1)
        self._requests = ThreadPoolExecutor(1)
        session.user = self.questions

    @property
    def is_running(self) -> bool:
        return self._job is not None

    @property
    def tree(self) -> VariableTree:
        self.require_rest()
        return self._tree

    def require_rest(self) -> None:
        if self._job:
            raise BadInput("The model is running. Pause it first.")

    def begin(self) -> None:
        self._start(self._begin, self._begun)

    def go_on(self, steps: int | None = None) -> None:
        if self.session.status.mode in ("finished", "not set up"):
            self._end()
        else:
            self._start(partial(self.session.start, steps), self._ran).can_resume = steps is None

    def motion(self, work: Callable[[], Future[Stop]]) -> Callable[[], object]:
        """What starts the work, which is refused now if it cannot start."""
        self.require_rest()
        return partial(self._start, work, self._arrived)

    def command(self, work: Callable[[], object], done: Callable[[Exception | None], None]) -> None:
        """A command of the prompt. It may or may not move the model, and may never end."""
        before = self.session.last_stop

        def ended(job: _Job, error: Exception | None) -> None:
            done(error)
            self._breakpoints.follow_reload()
            if not self.shell.is_open:
                self._end()
            elif is_long or self.session.last_stop is not before:
                self._stopped(is_explained=True)
            else:
                self._tree.forget_values()
                self._breakpoints.follow_session()
                self._editor.refresh_variables()

        job = self._job = _Job(self._commands.submit(work))
        if is_long := not wait([job.work], SHORT_WAIT).done:
            self._editor.send_event("continued", threadId=THREAD, allThreadsContinued=True)
            self._when_done(job, ended)
        else:
            self._finish_job(job, ended)

    def pause(self) -> None:
        """A step that can be neither ended nor parked is abandoned only at the second request."""
        if (job := self._job) is None:
            return
        is_second_request = job.is_pausing
        job.is_pausing = True
        for _ in range(PAUSE_ATTEMPTS):  # A command may not have reached the session yet.
            self.session.pause()
            self.questions.answer(None)
            if wait([job.work], SHORT_WAIT).done:
                return
            if is_second_request or self.session.status.mode.is_at_rest:
                self.session.halt()
        if not job.work.done():
            self._editor.warn("The step has not ended yet. Pause again to abandon it.")

    def beside_run(self, request: Callable[[], object]) -> None:
        """A step that keeps the request waiting is parked for it, and then goes on."""
        job = self._job
        assert job is not None

        def hold() -> None:
            job.is_held = True
            self.session.pause()

        def answer() -> None:
            timer = threading.Timer(SHORT_WAIT, hold if job.can_resume else lambda: None)
            timer.start()
            request()
            timer.cancel()
            timer.join()

        job.requests.append(self._requests.submit(answer))

    def close(self) -> None:
        job = self._job
        self._job = None
        self.questions.close()
        try:
            self.session.close()
        except WriteFailed as error:
            self._editor.warn(error_text(error))
        wait(job.requests if job else (), SHORT_WAIT)
        for pool in (self._commands, self._requests):
            pool.shutdown(wait=False)

    def _start(self, work: Callable[[], Future[Stop]], then: Callable[[_Job], None]) -> _Job:
        def ended(job: _Job, error: Exception | None) -> None:
            if error is None:
                then(job)
            elif self.session.status.mode == "not set up":
                self._editor.warn(error_text(error))
                self._end(getattr(error, "exit_status", 1))
            else:
                self._editor.warn(error_text(error))
                self._stopped(is_explained=True)

        job = self._job = _Job(future_of(work))
        self._when_done(job, ended)
        return job

    def _when_done(self, job: _Job, ended: Callable[[_Job, Exception | None], None]) -> None:
        job.work.add_done_callback(lambda _: self._post(partial(self._finish_job, job, ended)))

    def _finish_job(self, job: _Job, ended: Callable[[_Job, Any], None]) -> None:
        if job is self._job:
            wait(job.requests)
            self._job = None
            ended(job, job.work.exception())

    def _begun(self, job: _Job) -> None:
        wanted = self.configuration
        if self.session.last_stop.reason != "reset" or wanted.replay:
            self._arrived(job)
        elif job.is_pausing:
            self._enter("pause")
        elif wanted.stop_on_entry and not (wanted.no_debug or wanted.steps):
            self._enter("entry")
        else:
            self.go_on(wanted.steps)

    def _ran(self, job: _Job) -> None:
        stop = self.session.last_stop
        is_paused = stop.reason == "paused" and not stop.abandoned
        if is_paused and job.is_held and not job.is_pausing:
            self.go_on()
        elif (stop.reason == "finished" and not self._stops_at("end")) or (
            stop.reason == "steps" and self.configuration.no_debug
        ):
            self._end()
        elif is_paused and job.is_pausing and not stop.inside:
            self._enter("pause")
        else:
            self._arrived(job)

    def _enter(self, reason: str) -> None:
        """On to the next step's first statement, so that the editor has a line to show."""
        if self.session.can(SupportsStatements):
            self._start(self.session.start_small_step, partial(self._arrived, reason=reason))
        else:
            self._stopped(reason)

    def _arrived(self, _: _Job, reason: str | None = None) -> None:
        if self.session.last_stop.failure and not self._stops_at("error"):
            self._end()
        else:
            self._stopped(reason)

    def _stops_at(self, what: str) -> bool:
        return what in self._breakpoints.filters and not self.configuration.no_debug

    def _stopped(self, reason: str | None = None, *, is_explained: bool = False) -> None:
        stop = self.session.last_stop
        self._tree = VariableTree(self.session, self._editor, self._tree)
        self.shell.frame = 0
        if not is_explained and needs_explanation(stop):
            self._explain()
        self._breakpoints.follow_session()
        self._editor.send_event("stopped", **stopped_event(stop, self._breakpoints, reason))

    def _end(self, status: int | None = None) -> None:
        if status is None:
            self._explain()
            status = int(self.session.last_stop.failure is not None)
        try:
            self.session.close_files()
        except WriteFailed as error:
            self._editor.warn(error_text(error))
            status = status or error.exit_status
        self._editor.send_event("exited", exitCode=status)
        self._editor.send_event("terminated")

    def _explain(self) -> None:
        say = self._editor.warn if self.session.last_stop.failure else self._editor.say
        say(self.session.explain())


_REASONS = {"paused": "pause", "reset": "entry", "change": "data breakpoint", "finished": "end"}


def stopped_event(stop: Stop, breakpoints: BreakpointMap, reason: str | None) -> Json:
    """`reason` stands in for that of a plain step."""
    body: Json = {"threadId": THREAD, "allThreadsStopped": True}
    if stop.failure:
        about = {"description": f"Failed {when_stopped(stop)}", "text": stop.failure.message}
        return body | about | {"reason": "exception"}
    if stop.hits:
        found = [breakpoints.find(hit.breakpoint.number) for hit in stop.hits]
        body["hitBreakpointIds"] = [point.id for point in found if point]
        is_data = stop.hits[0].breakpoint.check.changes
        reason = "data breakpoint" if is_data else found[0].kind if found[0] else "breakpoint"
    elif reason is None or stop.reason == "finished":
        reason = _REASONS.get(stop.reason, "step")
    verb = "Finished" if stop.reason == "finished" else "Paused"
    return body | {"reason": reason, "description": f"{verb} {when_stopped(stop)}"}


def when_stopped(stop: Stop) -> str:
    if "setup" in (stop.inside, stop.abandoned):
        return "in setup"
    if stop.inside or stop.abandoned:
        return f"in {describe.moment(stop.step + 1, stop.time)}"
    return f"at {describe.moment(stop.step, stop.time)}"


def needs_explanation(stop: Stop) -> bool:
    """Whether there is more to say than the current line shows."""
    has_details = any(hit.details or not hit.breakpoint.check.place for hit in stop.hits)
    is_unusual = stop.failure or stop.remark or stop.abandoned or stop.reason == "finished"
    return bool(has_details or is_unusual or stop.small_step)

"""Compiling code into a procedure with inputs, and running it.

The procedure's inputs are an array that Python shares with the running code. Arguments, results
and the limit of a loop all pass through it, so the model's own variables are never touched.

Code runs on NetLogo's job thread. While that is held at a visit, it runs on the caller's instead.
"""

import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Protocol

import jpype

from nldebug.errors import BadInput, Failure, Halted, ModelError, OutOfMemory
from nldebug.netlogo.jvm.heap import heap
from nldebug.netlogo.jvm.instructions import as_if_generated
from nldebug.netlogo.jvm.machine import (
    CapturedStream,
    compiling,
    java,
    member,
    private_field,
    scala_object,
    system_streams,
    use_system_loader,
)
from nldebug.netlogo.jvm.sources import Sources
from nldebug.netlogo.jvm.stack import read_failure
from nldebug.netlogo.jvm.world_size import RESIZE, guard_resizing
from nldebug.netlogo.slices import SliceResult

_REMOVED = 2
_POLL_MILLISECONDS = 10


@dataclass(frozen=True)
class Actor:
    """The Java agent that runs a job, and the one that is its `myself`, if any."""

    agent: Any
    asker: Any

    @property
    def kind(self) -> str:
        return str(self.agent.kind().toString()).lower()


@dataclass(frozen=True)
class Timeout:
    """What to call, once, if a job is still running after so many seconds."""

    seconds: float
    callback: Callable[[], None]


class Job:
    """One run of some code. `job[name]` is one of its inputs, before, during and after."""

    def __init__(self, procedure: Any, inputs: Mapping[str, Any], actor: Actor | None) -> None:
        self.procedure = procedure
        self.actor = actor
        self.slots = jpype.JArray(java("java.lang.Object"))(int(procedure.size()))
        self._places = {name: place for place, name in enumerate(inputs)}
        for name, value in inputs.items():
            self[name] = value

    def __getitem__(self, name: str) -> Any:
        return self.slots[self._places[name]]

    def __setitem__(self, name: str, value: Any) -> None:
        self.slots[self._places[name]] = value


class RunningLoop(Protocol):
    """The job that is taking a slice of steps."""

    job: Job

    @property
    def begun(self) -> int:
        """How many steps it has begun."""

    @property
    def is_in_go(self) -> bool:
        """False while it evaluates guards and samples."""

    def cut_short(self) -> SliceResult:
        """Make the step in progress the last, and give what was done before it."""


class Jobs:
    """Compiles, runs and halts the jobs of one workspace."""

    def __init__(
        self,
        workspace: Any,
        sources: Sources,
        printed: CapturedStream,
        output: Callable[[str], None],
    ) -> None:
        self._workspace = workspace
        self.world = workspace.world()
        self._sources = sources
        self._printed = printed
        self._output = output
        heap().keep_reserve()
        self._manager = member(workspace, "jobManager")
        self._owner = workspace.defaultOwner()
        self._thread = private_field(self._manager, "thread").get(self._manager)
        self._halt_wanted = self._is_visiting = False
        self._running: list[tuple[Job, bool]] = []
        self._caller_thread: Any = None
        self._halting = threading.Lock()
        self._forwarding = threading.Lock()
        self.compile = lru_cache(maxsize=512)(self.compile_anew)
        self.after_compiling: Callable[[str, Any], None] = lambda _code, _procedure: None
        self.explain: Callable[[ModelError], BaseException] = lambda error: error
        self.report_plot_errors: Callable[[], None] = lambda: None
        self.loop: RunningLoop | None = None
        self.last_failure: tuple[Any, Any] | None = None
        """The context and the instruction."""

    @property
    def is_observing(self) -> bool:
        job, own_generator = self._running[-1]
        return own_generator or bool(self.loop and job is self.loop.job and not self.loop.is_in_go)

    def current_step(self) -> object:
        return self._running[-1][0], self.loop.begun if self.loop else 0

    def prepare(
        self,
        commands: str,
        inputs: Mapping[str, Any],
        actor: Actor | None = None,
        *,
        generate: bool = True,
    ) -> Job:
        kind = actor.kind if actor else "observer"
        procedure = self.compile(commands, tuple(inputs), kind, generate)
        return Job(procedure, inputs, actor)

    def run(
        self,
        job: Job,
        *,
        own_generator: bool,
        timeout: Timeout | None = None,
    ) -> None:
        """Run a job to its end."""
        self._running.append((job, own_generator))
        try:
            if self._is_visiting or job.actor:
                self._run_here(job, own_generator)
            else:
                self._run_on_job_thread(job, own_generator, timeout)
        except ModelError as error:
            raise self.explain(error) from None
        finally:
            self._running.pop()

    @contextmanager
    def visiting(self) -> Iterator[None]:
        was_visiting = self._is_visiting
        self._is_visiting = True
        self.forward_output()
        try:
            yield
        except Halted:
            self._halt_wanted = True  # `carefully` would swallow the exception alone.
            self._manager.finishJobs(self._owner)
            raise
        finally:
            self._is_visiting = was_visiting

    def halt(self) -> None:
        with self._halting:
            if self._caller_thread is not None:
                self._caller_thread.interrupt()
                self.world.comeUpForAir = True
            elif not self._is_visiting:
                self._halt_wanted = True

    def forward_output(self) -> None:
        with self._forwarding:
            if text := self._printed.take():
                self._output(text)
            self.report_plot_errors()

    def compile_anew(
        self, commands: str, inputs: Sequence[str], kind: str | None, generate: bool
    ) -> Any:
        workspace = self._workspace
        hint = f"__{kind}code" if kind else ""
        use_system_loader()
        try:
            with compiling(generate=generate):
                compiled = workspace.compiler().compileMoreCode(
                    f"to __nldebug [{' '.join(inputs)}] {hint} {commands}\n__done end",
                    scala_object("scala.None"),
                    self.world.program(),
                    workspace.procedures(),
                    workspace.getExtensionManager(),
                    workspace.getLibraryManager(),
                    workspace.getCompilationEnvironment(),
                )
        except jpype.JException as error:
            raise BadInput(str(error.getMessage() or "NetLogo cannot compile this.")) from None
        procedure = compiled.head()
        procedure.init(workspace)
        if not generate and "-on" in commands.lower():
            for command in procedure.code():
                as_if_generated(command)
        if RESIZE in commands.lower():
            guard_resizing(workspace, procedure)
        self.after_compiling(commands, procedure)
        return procedure

    def _java_job(self, kind: str, job: Job, own_generator: bool) -> Any:
        world = self.world
        workspace = self._workspace
        actor = job.actor
        random = world.mainRNG().clone() if own_generator else world.mainRNG()
        agents = (
            java("org.nlogo.agent.AgentSet").fromAgent(actor.agent) if actor else world.observers()
        )

        def under(parent: Any) -> Any:
            make, flags = _job_class(kind)
            return make(self._owner, agents, job.procedure, 0, parent, workspace, random, *flags)

        # A job takes its inputs from its parent, without copying them. This parent never runs.
        inputs = java("org.nlogo.nvm.Activation")(job.procedure, None, job.slots, 0)
        asker = actor.asker if actor and actor.asker is not None else world.observer()
        return under(java("org.nlogo.nvm.Context")(under(None), asker, 0, inputs, workspace))

    def _run_here(self, job: Job, own_generator: bool) -> None:
        if job.actor and job.actor.agent.id() == -1:
            raise ModelError(Failure(f"That {job.actor.agent.classDisplayName()} is dead."))
        thread = java("java.lang.Thread")
        outer = self._caller_thread
        self._caller_thread = thread.currentThread()
        try:
            self._java_job("ExclusiveJob", job, own_generator).run()
        except java("org.nlogo.nvm.HaltException"):
            raise Halted from None
        except java("org.nlogo.nvm.EngineException") as error:
            where = error.context(), error.responsibleInstructionOrNull()
            raise ModelError(read_failure(*where, str(error.getMessage()), self._sources)) from None
        except jpype.JException as error:
            raise ModelError(_internal(error)) from None
        finally:
            with self._halting:
                self._caller_thread = outer
                if thread.interrupted():
                    self.world.comeUpForAir = False
            self.forward_output()

    def _run_on_job_thread(self, job: Job, own_generator: bool, timeout: Timeout | None) -> None:
        self._halt_wanted = halted = is_full = False
        running = self._java_job("ConcurrentJob", job, own_generator)
        self._manager.addJob(running, False)
        deadline = time.perf_counter() + timeout.seconds if timeout else None
        while not self._has_ended(running):
            if not self._thread.isAlive():
                raise self._job_thread_failure()
            if is_full:
                continue  # Some primitives cannot be halted, and any other call may need memory.
            if not self._is_visiting and heap().is_nearly_full():
                self._halt_wanted = is_full = True
            self.forward_output()
            if timeout and deadline is not None and time.perf_counter() >= deadline:
                timeout.callback()
                deadline = None
            if self._halt_wanted:
                halted = True
                self._ask_to_halt()
        was_abandoned = isinstance(running.result, java("org.nlogo.nvm.HaltException"))
        try:
            self._conclude(running, halted or was_abandoned, own_generator)
        except Halted:
            if not is_full:
                raise
            self.last_failure = None
            raise OutOfMemory(Failure(heap().full_message)) from None

    def _has_ended(self, running: Any) -> bool:
        with jpype.synchronized(running):
            if running.state != _REMOVED:
                running.wait(_POLL_MILLISECONDS)
            return bool(running.state == _REMOVED)

    def _ask_to_halt(self) -> None:
        """As the workspace's `halt`, which would block if the model did not respond."""
        self._manager.finishJobs(self._owner)
        self._manager.interrupt()
        self.world.comeUpForAir = True

    def _conclude(self, running: Any, halted: bool, own_generator: bool) -> None:
        self.forward_output()
        java_output = system_streams().take()
        report = self._workspace.lastErrorReport()
        if report is not None:
            getattr(self._workspace, "lastErrorReport_$eq")(None)
        if halted:
            self.world.comeUpForAir = False
            while self._manager.isInterrupted() and self._thread.isAlive():
                time.sleep(0.001)  # It would hit the next job.
            raise Halted
        if not own_generator and (report is not None or running.result is not None):
            self.last_failure = report and (report.context(), report.instruction())
        if report is not None:
            where = report.context(), report.instruction()
            raise ModelError(read_failure(*where, str(report.ex().getMessage()), self._sources))
        if running.result is not None:
            raise ModelError(_internal(running.result))
        if java_output:
            self._output(java_output)

    def _job_thread_failure(self) -> ModelError:
        heap().release_reserve()
        self.forward_output()
        java_output = system_streams().take()
        if "OutOfMemoryError" in java_output or heap().is_nearly_full():
            return OutOfMemory(Failure(heap().full_message))
        reason = java_output.partition("\n")[0].partition('"JobThread" ')[2]
        why = f" ({reason})" if reason else ""
        return ModelError(Failure(f"NetLogo has stopped working{why}. Reset to go on."))


@cache
def _job_class(kind: str) -> tuple[Any, list[bool]]:
    """NetLogo 7's exclusive jobs also take whether to keep the parent's `myself`."""
    make = java(f"org.nlogo.nvm.{kind}")
    return make, [False] * (make.class_.getConstructors()[0].getParameterCount() - 7)


def _internal(exception: Any) -> Failure:
    if isinstance(exception, java("java.lang.StackOverflowError")):
        return Failure("stack overflow (recursion too deep)")
    return Failure(f"NetLogo or an extension failed: {exception.toString()}")

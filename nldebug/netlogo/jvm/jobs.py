"""Compiling code into a procedure with inputs, and running it on NetLogo's job thread.

The procedure's inputs are an array that Python shares with the running code. Arguments, results
and the limit of a loop all pass through it, so the model's own variables are never touched.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import jpype

from nldebug.errors import BadInput, Failure, Halted, ModelError
from nldebug.netlogo.jvm.failures import read_failure
from nldebug.netlogo.jvm.machine import (
    Printed,
    java,
    member,
    private_field,
    scala_object,
    system_streams,
)
from nldebug.netlogo.jvm.sources import Sources

_REMOVED = 2
_POLL_MILLISECONDS = 10


class Job:
    """One run of some code. `job[name]` is one of its inputs, before, during and after."""

    def __init__(self, procedure: Any, inputs: Mapping[str, Any]) -> None:
        self.procedure = procedure
        self.slots = jpype.JArray(java("java.lang.Object"))(int(procedure.size()))
        self._places = {name: place for place, name in enumerate(inputs)}
        for name, value in inputs.items():
            self[name] = value

    def __getitem__(self, name: str) -> Any:
        return self.slots[self._places[name]]

    def __setitem__(self, name: str, value: Any) -> None:
        self.slots[self._places[name]] = value


class Jobs:
    def __init__(
        self, workspace: Any, sources: Sources, printed: Printed, output: Callable[[str], None]
    ) -> None:
        self._workspace, self._world, self._sources = workspace, workspace.world(), sources
        self._printed, self._output = printed, output
        self._manager = member(workspace, "jobManager")
        self._owner = workspace.defaultOwner()
        self._thread = private_field(self._manager, "thread").get(self._manager)
        self._halt_wanted = False
        self.compile = lru_cache(maxsize=512)(self._compile)

    def prepare(self, commands: str, inputs: Mapping[str, Any]) -> Job:
        return Job(self.compile(commands, tuple(inputs)), inputs)

    def run(
        self,
        job: Job,
        *,
        own_generator: bool,
        alarm: tuple[float, Callable[[], None]] | None = None,
    ) -> None:
        """Run a job to its end. `alarm` is a delay, and what to call if it outlasts that."""
        self._halt_wanted = False
        running = self._java_job(job, own_generator)
        self._manager.addJob(running, False)
        ring_at = time.perf_counter() + alarm[0] if alarm else None
        halted = False
        while not self._has_ended(running):
            self.pass_on_output()
            if not self._thread.isAlive():
                raise ModelError(Failure(self._cause_of_death()))
            if alarm and ring_at is not None and time.perf_counter() >= ring_at:
                alarm[1]()
                ring_at = None
            if self._halt_wanted:
                halted = True
                self._ask_to_halt()
        self._conclude(running, halted)

    def halt(self) -> None:
        self._halt_wanted = True

    def pass_on_output(self) -> None:
        if text := self._printed.take():
            self._output(text)

    def _compile(self, commands: str, inputs: Sequence[str]) -> Any:
        workspace = self._workspace
        source = f"to __nldebug [{' '.join(inputs)}] __observercode {commands}\n__done end"
        try:
            procedure = (
                workspace.compiler()
                .compileMoreCode(
                    source,
                    scala_object("scala.None"),
                    self._world.program(),
                    workspace.procedures(),
                    workspace.getExtensionManager(),
                    workspace.getLibraryManager(),
                    workspace.getCompilationEnvironment(),
                )
                .head()
            )
        except jpype.JException as error:
            raise BadInput(str(error.getMessage() or "NetLogo cannot compile this.")) from None
        procedure.init(workspace)
        return procedure

    def _java_job(self, job: Job, own_generator: bool) -> Any:
        world, workspace = self._world, self._workspace
        random = world.mainRNG().clone() if own_generator else world.mainRNG()

        def under(parent: Any) -> Any:
            return java("org.nlogo.nvm.ConcurrentJob")(
                self._owner, world.observers(), job.procedure, 0, parent, workspace, random
            )

        # A job takes its inputs from its parent, without copying them. This parent never runs.
        inputs = java("org.nlogo.nvm.Activation")(job.procedure, None, job.slots, 0)
        parent = java("org.nlogo.nvm.Context")(under(None), world.observer(), 0, inputs, workspace)
        return under(parent)

    def _has_ended(self, running: Any) -> bool:
        with jpype.synchronized(running):
            if running.state != _REMOVED:
                running.wait(_POLL_MILLISECONDS)
            return bool(running.state == _REMOVED)

    def _ask_to_halt(self) -> None:
        """As the workspace's `halt`, which would block if the model did not respond."""
        self._manager.finishJobs(self._owner)
        self._manager.interrupt()
        self._world.comeUpForAir = True

    def _conclude(self, running: Any, halted: bool) -> None:
        self.pass_on_output()
        chatter = system_streams().take()
        report = self._workspace.lastErrorReport()
        if report is not None:
            getattr(self._workspace, "lastErrorReport_$eq")(None)
        if halted:
            self._world.comeUpForAir = False
            while self._manager.isInterrupted() and self._thread.isAlive():
                time.sleep(0.001)  # It would hit the next job.
            raise Halted
        if report is not None:
            raise ModelError(read_failure(report, self._sources))
        if running.result is not None:
            raise ModelError(
                Failure(f"NetLogo or an extension failed: {running.result.toString()}")
            )
        if chatter:
            self._output(chatter)

    def _cause_of_death(self) -> str:
        last_words = system_streams().take()
        if "OutOfMemoryError" in last_words:
            return "NetLogo ran out of memory. Reset to go on."
        reason = last_words.partition("\n")[0].partition('"JobThread" ')[2]
        return f"NetLogo has stopped working{f' ({reason})' if reason else ''}. Reset to go on."

"""Stopping at the statements of a NetLogo model, inside a step."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from nldebug.debugger.statements import Listing, Place, StackFrame, StepRequest
from nldebug.debugger.target import AdvanceResult, Check, Launch, Limit, Mark, TargetIO
from nldebug.errors import BadInput, Halted, ModelError
from nldebug.netlogo.probing import Activation
from nldebug.netlogo.target.loaded_model import LoadedModel
from nldebug.netlogo.target.step_runner import StepRunner
lazy from nldebug.netlogo.target.statements.line_breakpoints import uses_myself
lazy from nldebug.netlogo.target.statements.probe_manager import ProbeManager, Suspended
lazy from nldebug.netlogo.target.statements.step_thread import StepThread

type SavedProbes = ProbeManager | None
"""For a snapshot. An alias, as a dataclass would load a lazy import that its annotations name."""

LONGEST_SEARCH = 2
"""A step request gives up when this many steps have ended and its agent has not run again."""


class StatementDebugger:
    """Runs steps that can be suspended at a statement, and gives the frames of such a step.

    Its public methods are mostly those of `SupportsStatements`. They raise BadInput if the launch
    has no probes.
    """

    def __init__(self, launch: Launch, io: TargetIO, loaded: LoadedModel) -> None:
        self._io = io
        self._loaded = loaded
        self._step_thread = StepThread() if launch.probes else None
        self._covered: set[tuple[str, int]] | None = set() if launch.coverage else None
        self.probe_manager: ProbeManager | None = None
        self.selected: Activation | None = None
        """The frame in which the user's code runs. None is the observer, outside any call."""
        self._failed_in: Sequence[Activation] = ()
        self._setup_is_next = False
        self._steps_to_search: int | None = None

    @property
    def is_enabled(self) -> bool:
        return self._step_thread is not None

    @property
    def is_suspended(self) -> bool:
        return self._step_thread is not None and self._step_thread.is_suspended

    def attach(self, loaded: LoadedModel) -> None:
        """Go on with a model that has just been loaded."""
        self._loaded = loaded
        if self._step_thread:
            log = self._io.log or self._io.output
            self.probe_manager = ProbeManager(loaded, self._step_thread.suspend, log, self._covered)

    def reattach(self, loaded: LoadedModel, probe_manager: SavedProbes) -> None:
        """Go on with a model that was attached before, and the probe manager that it had."""
        self._loaded = loaded
        self.probe_manager = probe_manager

    def close(self) -> None:
        if self._step_thread:
            self._step_thread.close()

    def begin_setup(self) -> None:
        self._setup_is_next = True

    def validate(self, check: Check) -> None:
        self._manager.validate(check)

    def set_step_request(self, request: StepRequest | None) -> None:
        self._manager.set_step_request(request)
        if request is None:
            self._steps_to_search = None
        elif self._manager.visit is None:
            self._steps_to_search = LONGEST_SEARCH - 1  # No suspended step has to end first.
        else:
            self._steps_to_search = LONGEST_SEARCH

    def interrupt(self) -> None:
        self._manager.interrupt()

    def place(self) -> Place | None:
        visit = self._manager.visit
        return self._manager.places.place(visit.site, visit.agent_name) if visit else None

    def frames(self) -> Sequence[StackFrame]:
        def place(frame: Activation) -> Place:
            if frame.site is None:
                return Place(frame.procedure, agent=frame.agent)
            return self._manager.places.place(frame.site, frame.agent)

        return [StackFrame(place(each), each.asked_by, each.locals()) for each in self._frames()]

    def select(self, frame: int | None) -> None:
        frames = () if frame is None else self._frames()
        if frame and not 0 <= frame < len(frames):
            raise BadInput(f"There is no frame {frame}.")
        self.selected = frames[frame or 0] if frames else None

    def anchored(self, expression: str) -> str:
        engine = self._loaded.engine
        frame = self.selected
        if frame is None:
            return expression
        if not uses_myself(expression, self._loaded.outline):
            for candidate in (expression, f"[{expression}] of {frame.agent}"):
                with suppress(BadInput):
                    engine.compile(candidate, reporter=True)
                    return candidate
        frame.compile(expression, reporter=True)
        raise BadInput(
            f"`{expression}` has a meaning only in this call, so it cannot be followed over time. "
            "To see it each time a line runs: log LINE EXPR"
        )

    def locate(self, place: str) -> Place:
        return self._manager.places.place(self._manager.places.find(place))

    def listings(self) -> Sequence[Listing]:
        return self._manager.places.listings()

    def lines_run(self) -> Mapping[str, frozenset[int]]:
        covered = self._covered or set()
        return {
            source.name: frozenset(line for name, line in covered if name == source.name)
            for source in self._loaded.engine.sources
        }

    def mark(self) -> Mark | None:
        visit = self._manager.visit
        return self._manager.marks.mark(visit) if visit else None

    def mark_before(self, agent: str | None) -> Mark | None:
        return self._manager.marks.before(self._manager.visit, agent)

    def abandon_step(self) -> None:
        self._failed_in = ()
        self._setup_is_next = False
        while self._step_thread and self._step_thread.is_suspended:
            with suppress(Halted, ModelError):
                self._step_thread.resume(abandon=True)

    def advance(
        self, runner: StepRunner, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        """As `Target.advance`, with the steps taken on the step thread."""
        manager = self._manager
        step_thread = cast(StepThread, self._step_thread)
        between = [check for check in checks if not check.is_inside]
        manager.prepare([check for check in checks if check.is_inside], limit.marks)
        if manager.visit and (marks := manager.marks.reached(manager.visit)):
            return AdvanceResult(0, marks=marks)
        work: AdvanceResult | Callable[[], Any] = self._set_up
        if not (step_thread.is_suspended or self._setup_is_next):
            steps = 1 if manager.needs_single_steps else limit.steps
            work = runner.begin(replace(limit, steps=steps), between, sampled)
        if isinstance(work, AdvanceResult):
            return work
        self._failed_in = ()
        manager.is_live = True
        try:
            outcome = step_thread.resume() if step_thread.is_suspended else step_thread.start(work)
        except (ModelError, Halted) as error:
            outcome = error
        finally:
            manager.is_live = False
            if not step_thread.is_suspended:
                self._setup_is_next = False
        if isinstance(outcome, Suspended):
            advance = replace(
                runner.suspend(outcome.slice_so_far),
                findings=outcome.findings,
                arrived=outcome.arrived,
                marks=outcome.marks,
            )
        else:
            advance = self._ended(runner, outcome, limit, between, sampled)
        logged = manager.logged
        manager.logged = Counter()
        return replace(advance, logged=logged)

    @property
    def _manager(self) -> ProbeManager:
        if self.probe_manager is None:
            raise BadInput("This session cannot stop inside a step.")
        return self.probe_manager

    def _frames(self) -> Sequence[Activation]:
        visit = self._manager.visit
        return visit.frames() if visit else self._failed_in

    def _ended(
        self,
        runner: StepRunner,
        outcome: Any,
        limit: Limit,
        checks: Sequence[Check],
        sampled: Sequence[str],
    ) -> AdvanceResult:
        if outcome is None or isinstance(outcome, ModelError | Halted):  # It was setup.
            advance = AdvanceResult(0, error=outcome)
        else:
            advance = runner.end(outcome, limit, checks, sampled)
        if isinstance(advance.error, ModelError):
            self._failed_in = self._manager.probes.post_mortem()
        if advance.error:
            return advance
        if self._steps_to_search is not None:
            self._steps_to_search -= 1
        findings = {**advance.findings, **self._manager.step_ended()}
        return replace(advance, findings=findings, arrived=self._steps_to_search == 0)

    def _set_up(self) -> None:
        self._loaded.set_up(self._io.notice)

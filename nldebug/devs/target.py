"""A DEVS model as a target of the debugger."""

import builtins
import math
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from nldebug.debugger.rewinding import Risks, Snapshot
from nldebug.debugger.target import (
    About,
    Advance,
    Check,
    Console,
    Entity,
    Findings,
    Launch,
    Limit,
    Pace,
    Sample,
    SmallStep,
    Table,
)
from nldebug.devs.debugging import god, purity, stage, views
from nldebug.devs.debugging.changes import Changes
from nldebug.devs.debugging.expressions import Expression, Scope
from nldebug.devs.debugging.failures import MODEL_FAULTS, failure_of
from nldebug.devs.debugging.stepper import Stepper
from nldebug.devs.esiml.loader import EsimlFile, is_esiml
from nldebug.devs.history import outside, snapshots
from nldebug.devs.history.digests import Digest
from nldebug.devs.history.holders import Holders
from nldebug.devs.kernel.agenda import not_after
from nldebug.devs.kernel.phases import PHASES, Kernel
from nldebug.devs.kernel.rules import TimeStandsStill
from nldebug.devs.kernel.structure import INFINITY
from nldebug.devs.loading.imports import Modules
from nldebug.devs.loading.python_file import ModelFile, bad_syntax, constant
from nldebug.devs.loading.sources import Sources
from nldebug.errors import BadInput, Halted, HasEffects, ModelError, NldebugError

if TYPE_CHECKING:
    from nldebug.debugger.pictures import StructurePicture

T = TypeVar("T")


class DevsTarget:
    def __init__(self, launch: Launch, console: Console) -> None:
        if launch.setup is not None or launch.go is not None:
            raise BadInput("--setup and --go are for NetLogo. A DEVS model takes --set.")
        self._launch = launch
        self._file = (EsimlFile if is_esiml(launch.model) else ModelFile)(launch.model)
        self._stage = stage.Stage(console.output, console.notice)
        self._sources = Sources()
        self._sources.read(self._file.path)
        self._dealings = outside.Dealings()
        if launch.history_budget is not None:
            outside.listen()
            self._stage.witness = lambda text, has_effect: self._dealings.note(text, has_effect)
        self._changes = Changes(lambda: self._scope)
        self._stepper = Stepper(self._perform)
        self._compiled = lru_cache(maxsize=1024)(Expression)
        self._modules: Modules | None = None
        self._loaded: Scope | None = None
        self._writers: set[str] | None = None
        self._messages_watched = False
        self._outcome: SmallStep | NldebugError | None = None

    @property
    def about(self) -> About:
        return About("devs", "nldebug's DSDEVS kernel")

    @property
    def steps(self) -> int:
        return self._loaded.kernel.steps if self._loaded else 0

    @property
    def time(self) -> float:
        return self._loaded.kernel.agenda.now if self._loaded else 0.0

    def reset(self) -> None:
        self.close()
        self._modules = modules = Modules(self._file.path.parent, self._sources)
        self._stepper.send("fail")

        def load() -> None:
            stage.seed(self._launch.seed)
            simulator, names = self._file.load(modules, self._launch.settings)
            simulator.classic |= self._launch.classic
            if simulator.ignored:
                self._stage.notice(f"Ignored the model's {', '.join(simulator.ignored)}.")
            kernel = simulator.kernel()
            kernel.notice = self._stage.notice
            self._loaded = Scope(kernel, names, self._compiled)
            kernel.start()

        self._dealings.in_setup = True
        try:
            self._run(load)
        finally:
            self._dealings.in_setup = False
        self._stepper.send("reset")

    def relaunch(self, launch: Launch) -> None:
        self.close()
        self._launch = launch

    def close(self) -> None:
        if self._modules is not None:
            self._modules.close()
        self._modules = self._loaded = self._writers = None

    def halt(self) -> None:
        self._stage.halt()

    # Running

    def advance(self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]) -> Advance:
        self._refuse_if_broken()
        while self._stepper.position is not None:
            if (advance := self.small_step(checks, sampled).advance) is not None:
                return advance
        kernel, first = self._kernel, self.steps
        kernel.recording = self._messages_watched or limit.steps == 1
        samples: list[Sample] = []
        findings: Findings = {}
        last = sys.maxsize if limit.steps is None else first + limit.steps
        end = INFINITY if limit.time is None else limit.time

        def run() -> tuple[bool, bool]:
            nonlocal findings
            deadline, horizon = perf_counter() + limit.wall_seconds, end
            later = end if limit.due_by is None else min(end, limit.due_by)
            watched = bool(checks or sampled)
            step: Callable[[float], bool] = kernel.step
            if self._changes.watch(checks, mid_step=False):
                step = partial(self._changes.during, step)
            while kernel.steps < last:
                try:
                    if not step(horizon):
                        break
                except BaseException as error:
                    if not isinstance(error, TimeStandsStill):
                        self._stepper.send("fail")
                    raise
                if watched:
                    findings = self._observe(checks, sampled, samples)
                    values = samples[-1].values if sampled else ()
                    if findings or any(isinstance(value, NldebugError) for value in values):
                        break
                if perf_counter() > deadline:
                    break
                horizon = later
            if kernel.finished:
                return True, False
            reached = not not_after(kernel.agenda.next_time(), end)
            if reached and not findings and kernel.steps < last:
                kernel.agenda.idle_until(end)
                return False, True
            return False, False

        try:
            finished, reached = self._run(run)
        except (ModelError, Halted) as error:
            return Advance(self.steps - first, samples=samples, error=error)
        return Advance(self.steps - first, finished, reached, findings, samples)

    def small_step(self, checks: Sequence[Check], sampled: Sequence[str]) -> SmallStep:
        self._refuse_if_broken()
        name = self._stepper.position or PHASES[0]
        self._kernel.recording = True
        self._run(lambda: self._changes.watch(checks, mid_step=name != PHASES[0]))
        self._stepper.send("small step")
        outcome = self._outcome
        if outcome is None:
            self._stepper.send("nothing due")
            return SmallStep(name, {"imminent": []}, Advance(0, finished=True))
        if not isinstance(outcome, SmallStep):
            self._stepper.send("nothing due" if name == PHASES[0] else "fail")
            if not isinstance(outcome, ModelError | Halted):
                raise outcome
            return SmallStep(name, {}, Advance(0, error=outcome))
        if name != PHASES[-1]:
            return outcome
        samples: list[Sample] = []
        findings, finished = self._run(
            lambda: (self._observe(checks, sampled, samples), self._kernel.finished)
        )
        return SmallStep(name, outcome.found, Advance(1, finished, False, findings, samples))

    def position(self) -> str | None:
        return self._stepper.position

    def pace(self) -> Pace:
        mid_step = self._stepper.position is not None
        return Pace(self.time, self.time if mid_step else self._kernel.agenda.next_time())

    def idle_until(self, seconds: float) -> None:
        if self._stepper.position is None and not self._stepper.broken:
            self._kernel.agenda.idle_until(min(seconds, self._kernel.end_time))

    # Looking

    def accept(self, watched: Check | str) -> None:
        if isinstance(watched, str):
            return self._accept(watched, ())
        if watched.changes is not None:
            self._messages_watched = True
            self._accept(watched.changes, ())
        if watched.among is not None and watched.among.endswith((")", "]")):
            self._accept(watched.among, ())
        if watched.condition is not None:
            self._accept(watched.condition, ("self", "state") if watched.among else ())
        return None

    def check(self, checks: Sequence[Check]) -> Findings:
        return self._run(lambda: self._scope.findings(checks, after_step=False)) if checks else {}

    def evaluate(self, expression: str) -> Any:
        return self._run(lambda: self._scope.kept_value(expression))

    def format(self, value: Any) -> str:
        return views.written(value)

    def plain(self, value: Any) -> Any:
        return views.plain(value)

    def names(self) -> Sequence[str]:
        if self._loaded is None:
            return []
        return [*self._loaded.words(), *(node.path for node in self._kernel.root.walk())]

    def groups(self) -> Sequence[str]:
        return self._scope.groups()

    def inspect(self, what: str | None) -> Entity | Table:
        scope, kernel = self._scope, self._kernel
        if what is None:
            return self._run(lambda: views.entity(kernel, kernel.root))
        if what.endswith((")", "]")):
            self._accept(what, ())

        def look() -> Entity | Table:
            named = views.locate(kernel, what)
            nodes = [named] if named else scope.members(what)
            single = not what.isidentifier() and hasattr(named or scope.value(what), "_devs")
            if named or single or what == "model":
                return views.entity(kernel, nodes[0])
            return views.table(kernel, nodes)

        return self._run(look)

    def structure(
        self, most: int, wanted: Collection[str], folded: Collection[str], after: str | None
    ) -> "StructurePicture":
        from nldebug.devs.debugging.picture import picture

        return self._run(lambda: picture(self._kernel, most, wanted, folded, after))

    # Changing

    def expression(self, entity: str | None, variable: str) -> str:
        from nldebug.devs.debugging.picture import expression

        return self._run(lambda: expression(self._kernel, entity, variable))

    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        self._intervene(lambda: god.modify(self._scope, entity, variable, constant(value)))

    def assign(self, text: str) -> None:
        self._intervene(lambda: god.assign(self._scope, text))

    def execute(self, code: str) -> None:
        self._intervene(lambda: god.execute(self._scope, code))

    def inject(self, port: str, value: Any, time: float | None) -> None:
        self._refuse_if_broken()
        owner, _, name = port.rpartition(".")
        kernel = self._kernel
        node = views.locate(kernel, owner) if owner else kernel.root
        if node is None:
            raise BadInput(f"There is no model named {owner}.")
        ports = {str(each.name): each for each in node.ports if each.is_input}
        if name not in ports:
            known = ", ".join(ports) or "none"
            raise BadInput(f"{node.path} has no input port named {name}. It has {known}.")
        when = self.time if time is None else float(time)
        if not math.isfinite(when) or not not_after(self.time, when):
            raise BadInput(f"Cannot inject at {when:g}: the time is {self.time:.12g} already.")
        self._run(lambda: kernel.inject(ports[name], constant(value), max(when, self.time)))

    # Going back

    def digest(self) -> str:
        if self._loaded is None or self._modules is None:
            return ""
        kernel, holders, randomness = self._kernel, self._holders(), self._stage.randomness
        digest = self._run(lambda: Digest(kernel, holders, randomness))
        self._dealings.may_hold_a_file |= digest.met_opaque
        return digest.text

    def mute(self, muted: bool) -> None:
        """Python code cannot be kept from its files, so `risks` has the user asked first."""

    def risks(self) -> Risks:
        return self._dealings.risks(self._sources.python(), past_setup=self.steps > 0)

    def files(self) -> Mapping[Path, str]:
        return self._sources.hashes()

    def expect(self, files: Sequence[Path]) -> None:
        for path in filter(Path.is_file, files):
            self._sources.read(path)

    def reread(self) -> bool:
        file = type(self._file)(self._launch.model)
        try:
            sources = self._sources.afresh()
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None
        has_changed = sources.hashes() != self._sources.hashes()
        self._file, self._sources, self._writers = file, sources, None
        if has_changed:
            self._dealings = outside.Dealings()
        return has_changed

    def snapshot(self) -> Snapshot | None:
        kernel, holders = self._kernel, self._holders()
        if self._stepper.broken or not (
            frozen := self._run(lambda: snapshots.freeze(kernel, holders))
        ):
            return None
        imported, names = holders.modules.imported(), self._scope.globals
        state = frozen, holders, imported, names, self._stage.randomness
        return Snapshot(state, frozen.size + stage.RANDOM_STATE_BYTES)

    def restore(self, snapshot: Snapshot) -> None:
        frozen, holders, imported, names, randomness = cast(Any, snapshot.state)
        self.close()
        self._modules = holders.modules
        holders.modules.return_to(imported)
        kernel = frozen.thaw(holders)
        kernel.agenda.now = kernel.instant  # Idling is no part of a step. The journal has it.
        self._loaded, self._stage.randomness = Scope(kernel, names, self._compiled), randomness
        self._stepper.send("reset")

    def _holders(self) -> Holders:
        return Holders(cast(Modules, self._modules), self._stage)

    @property
    def _scope(self) -> Scope:
        if self._loaded is None:
            raise BadInput("The model has not been built. Mend it or its settings, then reset.")
        return self._loaded

    @property
    def _kernel(self) -> Kernel:
        return self._scope.kernel

    def _run(self, work: Callable[[], T]) -> T:
        try:
            return self._stage.run(work)
        except NldebugError:
            raise
        except MODEL_FAULTS as error:
            raise ModelError(failure_of(error, self.time)) from None

    def _perform(self, phase: str) -> None:
        def perform() -> SmallStep | None:
            if self._changes.during(getattr(self._kernel, phase)) is False:
                return None
            return SmallStep(phase, views.found_by(self._kernel, phase))

        try:
            self._outcome = self._run(perform)
        except NldebugError as error:
            self._outcome = error

    def _observe(
        self, checks: Sequence[Check], sampled: Sequence[str], samples: list[Sample]
    ) -> Findings:
        if sampled:
            samples.append(Sample(self.steps, self.time, [self._sample(each) for each in sampled]))
        return {**self._scope.findings(checks, after_step=True), **self._changes.findings()}

    def _sample(self, expression: str) -> Any:
        try:
            return self._scope.kept_value(expression)
        except (ModelError, BadInput) as error:
            return error

    def _accept(self, text: str, bound: Sequence[str]) -> None:
        expression = self._compiled(text)
        self._messages_watched |= bool(expression.names & {"inputs", "outputs"})
        if self._writers is None:
            self._writers = purity.writers(self._sources.python())
        if (effect := purity.effect(expression.tree, self._writers)) is not None:
            raise HasEffects(f"`{text}` could change the model, through {effect}. Use do for that.")
        if self._loaded is not None:
            known = {*self._loaded.words(), *self._loaded.globals, *vars(builtins), *bound}
            if unknown := expression.free - known:
                raise BadInput(
                    f"Nothing is named {min(unknown)}. Start from time, model, transitioned, "
                    "outputs, inputs, atomics or find(name)."
                )

    def _intervene(self, work: Callable[[], None]) -> None:
        self._refuse_if_broken()
        if self._stepper.position is not None:
            raise BadInput("A god event needs a consistent model: finish this step with advance.")
        self._run(work)

    def _refuse_if_broken(self) -> None:
        if self._stepper.broken:
            raise BadInput(
                "The last step did not complete, so the run cannot go on. Go back, or reset."
            )

"""A DEVS model as a target of the debugger."""

import math
import pickle
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

from nldebug.debugger.capabilities import Replayer, Risks, Snapshot, Uncheckable
from nldebug.debugger.target import (
    About,
    AdvanceResult,
    Check,
    CheckResults,
    Entity,
    Launch,
    Limit,
    Pace,
    SmallStep,
    Table,
    TargetIO,
)
from nldebug.devs.debugging import god_events, randomness, views
from nldebug.devs.debugging.checks import results_of
from nldebug.devs.debugging.loaded_model import LoadedModel
from nldebug.devs.debugging.randomness import STATE_BYTES, borrowed
from nldebug.devs.debugging.step_runner import StepRunner
from nldebug.devs.debugging.values import plain, written
from nldebug.devs.esiml.loader import EsimlFile
from nldebug.devs.history import snapshots
from nldebug.devs.history.digests import PREFIX, Digest
from nldebug.devs.kernel.messages import IMMUTABLE, duplicate
from nldebug.devs.kernel.model import BaseDEVS
from nldebug.devs.kernel.scheduler import not_after
from nldebug.devs.kernel.structure import DEVSException
from nldebug.devs.loading.python_file import constant
from nldebug.errors import BadInput, HasEffects, ModelError, number_text
lazy from nldebug.debugger.display import StructurePicture
lazy from nldebug.debugger.session import Session
lazy from nldebug.devs.debugging import fixed_seeds, picture
lazy from nldebug.devs.debugging.value_parts import DevsValueParts
lazy from nldebug.devs.history.generators import DigestWithoutGenerators
lazy from nldebug.devs.history.legacy_digests import LegacyDigest


class DevsTarget:
    """A DEVS model behind `Target`, and every optional protocol but statements and exports."""

    def __init__(self, launch: Launch, console: TargetIO) -> None:
        self._model = LoadedModel(launch, console)
        self._runner = StepRunner(self._model)
        self._obstacle: str | None = None
        self._is_replaying = False

    # Loading

    @property
    def about(self) -> About:
        return About("devs", "nldebug's DSDEVS kernel")

    def reset(self) -> None:
        if self._is_replaying:
            self._model.files.exit_handlers.discard()
        self._model.close()
        self._runner.fail()
        self._model.load()
        self._runner.reset()

    def relaunch(self, launch: Launch) -> None:
        self._model.close()
        self._model.launch = launch

    def close(self) -> None:
        self._model.close()

    def close_files(self) -> None:
        self._model.close_files()

    # Running

    @property
    def steps(self) -> int:
        return self._model.steps

    @property
    def time(self) -> float:
        return self._model.time

    def advance(
        self, limit: Limit, checks: Sequence[Check], sampled: Sequence[str]
    ) -> AdvanceResult:
        return self._runner.advance(limit, checks, sampled)

    def small_step(self, checks: Sequence[Check], sampled: Sequence[str]) -> SmallStep:
        return self._runner.small_step(checks, sampled)

    def position(self) -> str | None:
        return self._runner.position()

    def pace(self) -> Pace:
        return self._runner.pace()

    def idle_until(self, seconds: float) -> None:
        self._runner.idle_until(seconds)

    def halt(self) -> None:
        self._model.context.halt()

    # Inspecting, which changes nothing

    def validate(self, watched: Check | str) -> None:
        if isinstance(watched, str):
            return self._validate_expression(watched, ())
        if watched.changes is not None:
            self._validate_expression(watched.changes, ())
        if watched.among is not None and watched.among.endswith((")", "]")):
            self._validate_expression(watched.among, ())
        if watched.condition is not None:
            is_of_members = watched.among or watched.event
            self._validate_expression(watched.condition, ("self", "state") if is_of_members else ())
        return None

    def check(self, checks: Sequence[Check]) -> CheckResults:
        if not checks:
            return {}

        def ask() -> CheckResults:
            return {
                **results_of(self._model.scope, checks, after_step=False),
                **self._refusals(checks),
            }

        return self._look(ask)

    @property
    def is_disturbed(self) -> bool:
        return self._model.is_disturbed

    def undo_looks_with(self, replayer: Replayer) -> None:
        self._model.guard_host.replayer = replayer

    def evaluate_unless_effects(self, expression: str) -> Any:
        return self._look(lambda: self._model.scope.kept_value(expression, once=False))

    def evaluate_with_effects(self, expression: str) -> Any:
        with self._model.scope.guard.suspended():
            return self.evaluate(expression)

    def evaluate(self, expression: str) -> Any:
        return self._look(lambda: self._model.scope.kept_value(expression, once=True))

    def format(self, value: Any) -> str:
        return self._shown(written, value)

    def in_full(self, value: Any) -> str:
        return self._shown(partial(written, whole=True), value)

    def plain(self, value: Any) -> Any:
        return self._shown(plain, value)

    def names(self) -> Sequence[str]:
        if not self._model.is_built:
            return []
        return [*self._model.scope.words(), *(node.path for node in self._model.kernel.root.walk())]

    def value_parts(self, session: Session) -> DevsValueParts:
        return DevsValueParts(session)

    def groups(self) -> Sequence[str]:
        return self._model.scope.groups()

    def members(self, group: str) -> list[str]:
        return self._look_once(
            lambda: [node.path for node in self._model.scope.members(group)], group
        )

    def stock_variables(self) -> Collection[str]:
        if isinstance(self._model.file, EsimlFile):
            return "elapsed", "time_next", "priority", "variables", "agenda"
        return "elapsed", "time_next"

    def inspect(self, what: str | None) -> Entity | Table:
        scope = self._model.scope
        kernel = self._model.kernel
        if what is None:
            return self._look_once(lambda: views.entity(kernel, kernel.root), "model")
        if what.endswith((")", "]")):
            self._validate_expression(what, ())

        def look() -> Entity | Table:
            named = views.locate(kernel, what)
            nodes = [named] if named else scope.members(what)
            is_one = (
                not what.isidentifier()
                and not named
                and isinstance(scope.value(what), BaseDEVS | str)
            )
            if named or is_one or what == "model":
                return views.entity(kernel, nodes[0])
            return views.table(kernel, nodes)

        return self._look_once(look, what)

    def structure(
        self, most: int, wanted: Collection[str], folded: Collection[str], after: str | None
    ) -> StructurePicture:
        return self._look_once(
            lambda: picture.picture(self._model.kernel, most, wanted, folded, after), "model"
        )

    def expression(self, entity: str | None, variable: str) -> str:
        return self._model.run(lambda: picture.expression(self._model.kernel, entity, variable))

    def _look[T](self, task: Callable[[], T]) -> T:
        """What the guard could not put back is undone by replay, before anyone else looks."""
        try:
            return self._model.run(task)
        finally:
            if self.is_disturbed and self._model.guard_host.replayer is not None:
                self._model.guard_host.replayer.replay_to_here()

    def _look_once[T](self, task: Callable[[], T], text: str) -> T:
        return self._look(lambda: self._model.scope.guard.show(task, f"`{text}`"))

    def _shown[T](self, write: Callable[[Any], T], value: Any) -> T:
        """On any thread. A class's own `__repr__` may change its instance, or anything else."""
        scope = self._model.scope_if_built
        if type(value) in IMMUTABLE or scope is None or not scope.guard.has_operators:
            return write(value)

        def write_copy() -> T:
            with suppress(DEVSException):
                return write(duplicate(value))
            return write(value)

        return self._model.context.run_if_idle(
            lambda: scope.guard.show(lambda: write(value)), write_copy
        )

    def _refusals(self, checks: Sequence[Check]) -> CheckResults:
        """For those checks on a change whose expression itself changes the model."""
        found = {}
        for check in checks:
            try:
                if check.changes is not None:
                    self._model.scope.value(check.changes)
            except HasEffects as error:
                found[check] = error
            except ModelError, BadInput:
                pass  # It may have a value later.
        return found

    def _validate_expression(self, text: str, bound: Sequence[str]) -> None:
        expression = self._model.compiled(text)
        self._runner.are_messages_watched |= bool(expression.names & {"inputs", "outputs"})
        if self._model.is_built:
            self._model.scope.refuse_unknown(expression.free.difference(bound))

    # God events and injection

    def modify(self, entity: str | None, variable: str, value: Any) -> None:
        self._intervene(
            lambda: god_events.modify(self._model.scope, entity, variable, constant(value))
        )

    def assign(self, text: str) -> None:
        self._intervene(lambda: god_events.assign(self._model.scope, text))

    def execute(self, code: str) -> None:
        self._intervene(lambda: god_events.execute(self._model.scope, code))

    def inject(self, port: str, value: Any, time: float | None) -> None:
        self._runner.refuse_if_broken()
        owner, _, name = port.rpartition(".")
        kernel = self._model.kernel
        node = views.locate(kernel, owner) if owner else kernel.root
        if node is None:
            raise BadInput(f"There is no model named {owner}.")
        ports = {str(each.name): each for each in node.ports if each.is_input}
        if name not in ports:
            known = ", ".join(ports) or "none"
            raise BadInput(f"{node.path} has no input port named {name}. It has {known}.")
        when = self.time if time is None else float(time)
        if not math.isfinite(when) or not not_after(self.time, when):
            raise BadInput(
                f"Cannot inject at {number_text(when)}: "
                f"the time is {number_text(self.time)} already."
            )
        with self._model.scope.guard.suspended():
            message = self._model.run(lambda: god_events.message(self._model.scope, value))
        self._model.run(lambda: kernel.inject(ports[name], message, max(when, self.time)))

    def _intervene(self, task: Callable[[], None]) -> None:
        self._runner.refuse_if_broken()
        if self.position() is not None:
            raise BadInput("A god event needs a consistent model: finish this step with advance.")
        with self._model.scope.guard.suspended():
            self._model.run(task)

    # Going back and reloading

    def digest(self) -> str:
        if not self._model.is_built:
            return ""
        digest = self._digest(Digest, self._model.context.randomness)
        self._model.side_effects.may_hold_a_file |= digest.met_opaque
        return digest.text

    def matches_legacy(self, digest: str) -> bool:
        if digest.startswith(PREFIX) or not self._model.is_built:
            return False
        legacy = self._digest(LegacyDigest, self._model.context.randomness)
        if legacy.text != digest and legacy.doubt is not None:
            raise Uncheckable(legacy.doubt)
        return legacy.text == digest

    def mute(self, muted: bool) -> None:
        """Python code cannot be kept from its files, so `risks` has the user asked first."""
        self._is_replaying = muted

    def risks(self) -> Risks:
        return self._model.side_effects.risks(
            self._model.sources.python(), past_setup=self.steps > 0
        )

    def files(self) -> Mapping[Path, str]:
        return self._model.sources.hashes()

    def expect(self, files: Sequence[Path]) -> None:
        for path in filter(Path.is_file, files):
            self._model.sources.read(path)

    def reread(self) -> bool:
        return self._model.reread()

    def snapshot(self) -> Snapshot | None:
        kernel = self._model.kernel
        hidden_state = self._model.hidden_state()
        self._obstacle = None
        if self._runner.is_broken:
            return None

        def freeze() -> snapshots.FrozenRun:
            with borrowed():  # Making the copy of a generator counts as seeding one.
                return snapshots.freeze(kernel, hidden_state)

        try:
            frozen = self._model.run(freeze)
        except snapshots.SnapshotError as error:
            self._obstacle = str(error)
            return None
        if self._model.files.open_files.is_writing:  # A library, such as logging, holds it.
            self._obstacle = "The model has a file open for writing, which cannot be copied."
            return None
        if self._model.files.exit_handlers.has_callbacks:
            self._obstacle = "The model has registered an exit handler, which cannot be copied."
            return None
        imported = hidden_state.modules.imported()
        names = self._model.scope.globals
        folder = self._model.files.working_folder.path
        state = frozen, hidden_state, imported, names, self._model.context.randomness, folder
        return Snapshot(state, frozen.size + STATE_BYTES)

    def snapshot_obstacle(self) -> str | None:
        return self._obstacle

    def restore(self, snapshot: Snapshot) -> None:
        frozen, hidden_state, imported, names, randomness, folder = cast(Any, snapshot.state)
        self._model.files.exit_handlers.discard()
        self.close()
        self._model.files.exit_handlers.classes = hidden_state.modules.classes
        self._model.files.working_folder.path = folder
        self._model.modules = hidden_state.modules
        hidden_state.modules.return_to(imported)
        kernel = self._model.context.run_unhalted(lambda: frozen.thaw(hidden_state))
        kernel.scheduler.now = kernel.instant  # Idling is no part of a step. The journal has it.
        self._model.adopt(kernel, hidden_state.modules, names)
        self._model.context.randomness = randomness
        self._runner.reset()

    def _digest[T: Digest](self, kind: type[T], generators: randomness.State | None) -> T:
        model = self._model
        return model.run(partial(kind, model.kernel, model.hidden_state(), generators))

    # Whether the seed decides a run

    def may_fix_seed(self) -> bool:
        path = self._model.file.path
        return path.suffix.lower() == ".py" and fixed_seeds.may_fix_seed(path)

    def reset_finding_seeds(self) -> Sequence[str]:
        with fixed_seeds.watching() as calls:
            self.reset()
        return [f"{name}() at {place}" for place, name in calls.items()]

    def may_vary_later(self, expressions: Sequence[str]) -> bool:
        return True  # Any library could draw on a global generator.

    def world_digest(self) -> str:
        return self._without_generators().text

    def own_generator_states(self) -> Set[object]:
        return self._without_generators().generators

    def generator_states(self) -> Sequence[object]:
        state = self._model.context.randomness
        assert state is not None
        return state.python, pickle.dumps(state.numpy), state.entropy

    def _without_generators(self) -> DigestWithoutGenerators:
        return self._digest(DigestWithoutGenerators, randomness.neutral())

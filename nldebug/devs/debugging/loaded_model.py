"""Loading a DEVS model, and running its code so that a failure is told in the modeller's terms."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, cast

from nldebug.debugger.file_system import DISK
from nldebug.debugger.target import Launch, TargetIO
from nldebug.devs.debugging import model_context, randomness
from nldebug.devs.debugging.expressions import Expression, Scope
from nldebug.devs.debugging.failures import MODEL_FAULTS, failure_of
from nldebug.devs.debugging.guard_host import GuardHost
from nldebug.devs.effects.guard import Guard
from nldebug.devs.esiml.loader import EsimlFile, is_esiml
from nldebug.devs.files.model_files import ModelFiles
from nldebug.devs.history import side_effects
from nldebug.devs.history.hidden_state import HiddenState
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.loading.imports import Modules, plain_sum
from nldebug.devs.loading.mode import choose_mode
from nldebug.devs.loading.python_file import ModelFile, bad_syntax, misspellings
from nldebug.devs.loading.sources import Sources
from nldebug.errors import BadInput, ModelError, NldebugError, WriteFailed
lazy from nldebug.devs.debugging.reseeding import reseed


class LoadedModel:
    """A model's sources, its modules and its present run."""

    def __init__(self, launch: Launch, console: TargetIO) -> None:
        if launch.setup is not None or launch.go is not None:
            raise BadInput("--setup and --go are for NetLogo. A DEVS model takes --set.")
        self.launch = launch
        files = console.files or DISK
        file_type = EsimlFile if is_esiml(launch.model) else ModelFile
        self.file = file_type(launch.model, files)
        self.files = ModelFiles(console.files, lambda file: self.sources.has_code(file))
        self.context = model_context.ModelContext(console.output, console.notice, self.files)
        self.sources = Sources(files)
        self.sources.read(self.file.path)
        self.side_effects = side_effects.SideEffects()
        if launch.history_budget is not None:
            side_effects.listen()
            self.context.effect_listener = lambda text, has_effect: self.side_effects.note(
                text, has_effect
            )
        self.compiled = lru_cache(maxsize=1024)(Expression)
        self.modules: Modules | None = None
        self.scope_if_built: Scope | None = None
        self.guard_host = GuardHost(self.context)

    @property
    def is_built(self) -> bool:
        return self.scope_if_built is not None

    @property
    def is_disturbed(self) -> bool:
        """Whether an expression has changed the state, so that only going back restores it."""
        return self.scope_if_built is not None and self.scope_if_built.guard.is_disturbed

    @property
    def steps(self) -> int:
        return self.scope_if_built.kernel.steps if self.scope_if_built else 0

    @property
    def time(self) -> float:
        return self.scope_if_built.kernel.scheduler.now if self.scope_if_built else 0.0

    def load(self) -> None:
        """Run the model's code and build it. The last load must have been closed."""
        self.modules = modules = Modules(self.file.path.parent, self.sources)
        self.files.prepare(modules.builtins, modules.classes)
        if self.launch.plain_sum:
            modules.builtins["sum"] = plain_sum

        def build() -> None:
            randomness.seed(self.launch.seed)
            simulator, names = self.file.load(modules, self.launch)
            choose_mode(simulator, self.launch, modules)
            if self.launch.reseed:
                reseed(simulator.model, modules, self.launch.seed)
            if simulator.ignored:
                self.context.notice(f"Ignored the model's {', '.join(simulator.ignored)}.")
            for warning in misspellings(modules.loaded()):
                self.context.notice(warning)
            kernel = simulator.kernel()
            kernel.notice = self.context.notice
            self.adopt(kernel, modules, names)
            kernel.start()

        self.side_effects.in_setup = True
        try:
            self.run(build)
        finally:
            self.side_effects.in_setup = False

    def reread(self) -> bool:
        file = type(self.file)(self.launch.model, self.sources.file_system)
        try:
            sources = self.sources.afresh()
        except (SyntaxError, ValueError) as error:
            raise bad_syntax(error) from None
        has_changed = sources.hashes() != self.sources.hashes()
        self.file = file
        self.sources = sources
        if has_changed:
            self.side_effects = side_effects.SideEffects()
        return has_changed

    def adopt(self, kernel: Kernel, modules: Modules, names: dict[str, Any]) -> None:
        """Make this the present run, and `names` its globals."""
        guard = Guard(self.guard_host, kernel, modules, names)
        self.scope_if_built = Scope(kernel, names, self.compiled, guard)

    def close(self) -> None:
        try:
            self.close_files()  # While the model still holds them, so that wrappers are found.
        finally:
            if self.modules is not None:
                self.modules.close()
            self.modules = None
            self.scope_if_built = None

    def close_files(self) -> None:
        handlers = self.files.exit_handlers
        try:
            if not handlers.is_empty and (error := self.context.run_to_end(handlers.run)):
                raise WriteFailed(failure_of(error))
        finally:
            if not self.files.open_files.is_empty:
                self.context.run_unhalted(self.files.close)

    @property
    def scope(self) -> Scope:
        if self.scope_if_built is None:
            raise BadInput("The model has not been built. Mend it or its settings, then reset.")
        return self.scope_if_built

    @property
    def kernel(self) -> Kernel:
        return self.scope.kernel

    def hidden_state(self) -> HiddenState:
        return self.guard_host.hidden_state(cast(Modules, self.modules))

    def run[T](self, task: Callable[[], T]) -> T:
        """Do a task that calls the model's code. Its exceptions become a ModelError."""
        self.context.models = len(self.scope_if_built.kernel.atomics) if self.scope_if_built else 0
        try:
            return self.context.run(task)
        except NldebugError:
            raise
        except MODEL_FAULTS as error:
            raise ModelError(failure_of(error, self.time)) from None

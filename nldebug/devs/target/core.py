"""Loading the model, and running its code so that a failure is told in the modeller's terms."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from nldebug.debugger.file_system import DISK
from nldebug.debugger.target import About, Launch, TargetIO
from nldebug.devs.debugging import model_context, randomness
from nldebug.devs.debugging.changes import Changes
from nldebug.devs.debugging.expressions import Expression, Scope
from nldebug.devs.debugging.failures import MODEL_FAULTS, failure_of
from nldebug.devs.debugging.stepper import PhaseStepper
from nldebug.devs.effects.guard import Guard
from nldebug.devs.esiml.loader import EsimlFile, is_esiml
from nldebug.devs.files.model_files import ModelFiles
from nldebug.devs.history import side_effects
from nldebug.devs.kernel.phases import Kernel
from nldebug.devs.loading.imports import Modules, plain_sum
from nldebug.devs.loading.mode import choose_mode
from nldebug.devs.loading.python_file import ModelFile
from nldebug.devs.loading.sources import Sources
from nldebug.devs.loading.spelling import misspellings
from nldebug.devs.target.guarding import GuardHost
from nldebug.errors import BadInput, ModelError, NldebugError
lazy from nldebug.devs.debugging.reseeding import reseed


class Core:
    def __init__(self, launch: Launch, console: TargetIO) -> None:
        if launch.setup is not None or launch.go is not None:
            raise BadInput("--setup and --go are for NetLogo. A DEVS model takes --set.")
        self._launch = launch
        files = console.files or DISK
        self._file = (EsimlFile if is_esiml(launch.model) else ModelFile)(launch.model, files)
        self._files = ModelFiles(console.files, lambda file: self._sources.has_code(file))
        self._stage = model_context.ModelContext(console.output, console.notice, self._files)
        self._sources = Sources(files)
        self._sources.read(self._file.path)
        self._dealings = side_effects.SideEffects()
        if launch.history_budget is not None:
            side_effects.listen()
            self._stage.witness = lambda text, has_effect: self._dealings.note(text, has_effect)
        self._stepper = PhaseStepper()
        self._changes = Changes(lambda: self._scope)
        self._compiled = lru_cache(maxsize=1024)(Expression)
        self._modules: Modules | None = None
        self._loaded: Scope | None = None
        self._host = GuardHost(self._stage)
        self._messages_watched = False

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
        self._files.prepare(modules.builtins)
        if self._launch.plain_sum:
            modules.builtins["sum"] = plain_sum
        self._stepper.send("fail")

        def load() -> None:
            randomness.seed(self._launch.seed)
            simulator, names = self._file.load(modules, self._launch)
            choose_mode(simulator, self._launch, modules)
            if self._launch.reseed:
                reseed(simulator.model, modules, self._launch.seed)
            if simulator.ignored:
                self._stage.notice(f"Ignored the model's {', '.join(simulator.ignored)}.")
            for doubt in misspellings(modules.loaded()):
                self._stage.notice(doubt)
            kernel = simulator.kernel()
            kernel.notice = self._stage.notice
            self._loaded = self._new_scope(kernel, modules, names)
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
        try:
            self.close_files()  # While the model still holds them, so that wrappers are found.
        finally:
            if self._modules is not None:
                self._modules.close()
            self._modules = self._loaded = None

    def close_files(self) -> None:
        if not self._files.open_files.is_empty:
            self._stage.run_unhalted(self._files.close)

    def halt(self) -> None:
        self._stage.halt()

    @property
    def _scope(self) -> Scope:
        if self._loaded is None:
            raise BadInput("The model has not been built. Mend it or its settings, then reset.")
        return self._loaded

    @property
    def _kernel(self) -> Kernel:
        return self._scope.kernel

    def _new_scope(self, kernel: Kernel, modules: Modules, names: dict[str, Any]) -> Scope:
        return Scope(kernel, names, self._compiled, Guard(self._host, kernel, modules, names))

    def _run[T](self, work: Callable[[], T]) -> T:
        self._stage.models = len(self._loaded.kernel.atomics) if self._loaded else 0
        try:
            return self._stage.run(work)
        except NldebugError:
            raise
        except MODEL_FAULTS as error:
            raise ModelError(failure_of(error, self.time)) from None

    def _refuse_if_broken(self) -> None:
        if self._loaded is not None and self._loaded.guard.is_disturbed:
            raise BadInput(
                "An expression has changed the model, so the run cannot go on. Go back, or reset."
            )
        if self._stepper.broken:
            raise BadInput(
                "The last step did not complete, so the run cannot go on. Go back, or reset."
            )

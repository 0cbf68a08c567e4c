"""A model on an engine, with its setup, go and settings worked out and checked."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from nldebug.debugger.capabilities import Risks
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput
from nldebug.netlogo.engine import Engine
from nldebug.netlogo.engines import advising_netlogo
from nldebug.netlogo.files.model import Button, ModelFile
from nldebug.netlogo.language.lexer import folded
from nldebug.netlogo.language.outline import Outline
from nldebug.netlogo.language.purity import Purity
from nldebug.netlogo.language.values import written
from nldebug.netlogo.target import buttons, seeding
from nldebug.netlogo.target.digests import risks
from nldebug.netlogo.target.settings import VALUE, read_settings

USUAL_FRAME_RATE = 30.0


class LoadedModel:
    """A model file, the engine that has compiled it, and the code of its setup and go."""

    def __init__(
        self, model: ModelFile, engine: Engine, launch: Launch, earlier: LoadedModel | None = None
    ) -> None:
        """What was learnt of the code in an `earlier` opening on the same engine is kept."""
        self.model = model
        self.engine = engine
        self._launch = launch
        self.frame_rate = model.view.frame_rate if model.view.frame_rate > 0 else USUAL_FRAME_RATE
        try:
            if not -(2**31) <= launch.seed < 2**31:
                raise BadInput("A NetLogo seed must be between -2147483648 and 2147483647.")
            if earlier and earlier.engine is engine:
                self.outline: Outline = earlier.outline
                self.purity: Purity = earlier.purity
            else:
                self.outline = Outline(engine.sources)
                self.purity = Purity(self.outline, engine.declarations, engine.is_reporter)
            self.setup = self._code("setup", launch.setup, buttons.find_setup)
            self.go = self._code("go", launch.go, buttons.find_go)
            self._settings = read_settings(launch.settings, model.controls, engine)
        except BaseException:
            engine.close()
            raise

    def set_up(self, warn: Callable[[str], None]) -> None:
        run = self.engine.run
        if trial := self._launch.trial:
            self.engine.label(trial.number, trial.experiment or "", trial.updates_plots)
        in_behaviorspace = trial is not None and trial.experiment is not None
        if "startup" in self.outline.procedures and not in_behaviorspace:
            self._seed()
            run("startup")
        for name, value in self._settings.items():
            run(f"set {name} {VALUE}", {VALUE: value})
        self._seed()
        run(self.setup)
        if self._launch.reseed:
            self._seed()
        widgets = {folded(control.name) for control in self.model.controls}
        for name, value in self._settings.items():
            if (now := written(self.engine.observe(name))) != written(value):
                changed = f"Setup changed {name} from {written(value)} to {now}"
                if name not in widgets and not in_behaviorspace:
                    raise BadInput(
                        f"{changed}, so the setting had no effect. `clear-all` resets every "
                        "global that has no widget: give it one, or set it after setup."
                    )
                warn(f"{changed}.")

    def remarks(self) -> Iterator[str]:
        """What a user should know before trusting the run."""
        for role, code in (("setup", self.setup), ("go", self.go)):
            if getattr(self._launch, role) is None and code.lower() != role:
                yield f"Taking {role} to be: {' '.join(code.split()) or 'nothing but startup'}"
        startup = "startup" if "startup" in self.outline.procedures else ""
        code = self.go if self._launch.reseed else f"{self.setup}\n{self.go}\n{startup}"
        calls = seeding.seeding_calls(self.outline, code)
        if call := next((each for each in calls if each.command == "random-seed"), None):
            yield (
                f"The model calls random-seed {call.place}. "
                "Once that has run, --seed does not decide the run."
            )

    @cached_property
    def risks(self) -> Risks:
        return risks(self.engine, self.outline, self.go)

    def fixed_seeds(self) -> list[str]:
        """Where setup can set the generator. What `startup` does to it is undone before setup."""
        calls = seeding.seeding_calls(self.outline, self.setup)
        return [f"{each.command} {each.place}" for each in calls if not each.takes_new_seed]

    def go_uses(self, wanted: Collection[str]) -> bool:
        return self.outline.uses(self.go, wanted)

    def has_same_code(self, other: LoadedModel) -> bool:
        return self.model.text == other.model.text and self.engine.sources == other.engine.sources

    def _seed(self) -> None:
        self.engine.run(f"random-seed {VALUE}", {VALUE: self._launch.seed})

    def _code(self, role: str, given: str | None, find: Callable[..., Button]) -> str:
        if given is None:
            button = find(self.model.buttons, self.outline)
            code = buttons.observer_code(button)
            owner = f'button "{button.label.strip()}"'
        else:
            code = given
            owner = f"--{role}"
        try:
            with advising_netlogo():
                self.engine.compile(code, reporter=False)
        except BadInput as error:
            raise BadInput(f"{owner}: {error}") from None
        return code

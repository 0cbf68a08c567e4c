"""A launch configuration, and the session that it opens."""

import os
from collections.abc import Callable
from concurrent.futures import Future
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, ConfigDict, Field

from nldebug import api
from nldebug.dap.editor import Editor
from nldebug.dap.messages import Arguments
from nldebug.debugger.events import Stop
from nldebug.debugger.session import Session
from nldebug.debugger.target import Launch
from nldebug.errors import BadInput

_DECIDED_BY_A_REPLAY = (
    "seed",
    "settings",
    "setup",
    "go",
    "classic",
    "parallel",
    "reseed",
    "netlogo",
    "steps",
)
_Settings = Annotated[dict[str, Any], BeforeValidator(lambda given: given or {})]
_Version = Annotated[str | None, BeforeValidator(lambda given: str(given) if given else None)]


class Configuration(Arguments):
    """The arguments of `launch`: which model or replay file to open, and how."""

    model_config = ConfigDict(extra="allow")  # Editors add keys of their own.

    model: str | None = Field(None, validation_alias=AliasChoices("model", "program"))
    replay: str | None = None
    cwd: str | None = None
    seed: int | None = None
    settings: _Settings = Field(default_factory=dict)
    setup: str | None = None
    go: str | None = None
    classic: bool = False
    parallel: bool = False
    reseed: bool = False
    engine: Literal["auto", "netlogo", "builtin"] = "auto"
    netlogo: _Version = None
    netlogo_home: str | None = None
    assertions: list[str] = Field(default_factory=list)
    stop_on_entry: bool = False
    steps: int | None = Field(None, ge=0)
    follow: Literal["agent", "any"] = "agent"
    history_mb: float = api.HISTORY_MB
    allow_repeated_effects: bool = False
    no_debug: bool = False

    def open(self, editor: Editor, folder: Path) -> tuple[Session, Callable[[], Future[Stop]]]:
        """The session, and what sets it up or takes it to the recorded moment."""
        self._warn_of_typos(editor)
        if self.cwd:
            try:
                os.chdir(folder / Path(self.cwd).expanduser())
            except OSError as error:
                raise BadInput(f"`cwd`: {self.cwd}: {error.strerror}.") from None
        session, begin = self._load(editor)
        try:
            for condition in self.assertions:
                session.require(condition)
        except BaseException:
            session.close()
            raise
        if self.allow_repeated_effects:
            session.allow_repeated_effects()
        return session, begin

    def _load(self, editor: Editor) -> tuple[Session, Callable[[], Future[Stop]]]:
        home = Path(self.netlogo_home).expanduser() if self.netlogo_home else None
        model = str(Path(self.model).expanduser().absolute()) if self.model else None
        if self.replay:
            for name in self.model_fields_set.intersection(_DECIDED_BY_A_REPLAY):
                raise BadInput(f"`{name}` cannot go with `replay`: the replay file decides it.")
            file = Path(self.replay).expanduser()
            session, recording = api.load_recorded(file, model, self.engine, home, [editor.listen])
            return session, lambda: session.start_replay(recording)
        if model is None:
            raise BadInput("The launch configuration needs a `model`, or a `replay` file.")
        launch = Launch(
            model=model,
            seed=api.choose_seed(self.seed),
            settings=self.settings,
            engine=self.engine,
            netlogo_home=home,
            setup=self.setup,
            go=self.go,
            classic=self.classic,
            parallel=self.parallel,
            reseed=self.reseed,
            netlogo_version=self.netlogo,
        )
        if not self.no_debug:
            launch = api.interactive(launch, self.history_mb)
        session = api.load(launch, [editor.listen])
        return session, session.start_reset

    def _warn_of_typos(self, editor: Editor) -> None:
        known = [field.alias or name for name, field in Configuration.model_fields.items()]
        for name in self.model_extra or ():
            if close := get_close_matches(name, known, n=1, cutoff=0.75):
                editor.warn(f"Ignored `{name}` in the configuration. Did you mean `{close[0]}`?")

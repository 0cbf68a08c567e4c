"""Opening a model: the one place that knows which target a file needs."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from random import SystemRandom
from typing import Any, Literal

from nldebug.debugger.arguments import texts
from nldebug.debugger.events import Event, Notice, Output
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.target import Launch, Target, TargetIO
from nldebug.debugger.target_thread import Listener
from nldebug.errors import BadInput
from nldebug.netlogo.files import SUFFIXES as NETLOGO_SUFFIXES
lazy from nldebug.debugger.formalism import Formalism
lazy from nldebug.debugger.history import replay_file
lazy from nldebug.debugger.history.replay_file import Recording
lazy from nldebug.devs.formalism import DevsFormalism
lazy from nldebug.netlogo.formalism import NetLogoFormalism

HISTORY_MB = 500


def open(
    model: str | os.PathLike[str],
    *,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    engine: Literal["auto", "netlogo", "builtin"] = "auto",
    netlogo_home: str | os.PathLike[str] | None = None,
    netlogo_version: str | None = None,
    setup: str | None = None,
    go: str | None = None,
    classic: bool = False,
    parallel: bool = False,
    reseed: bool = False,
    assertions: Sequence[str] = (),
    history_mb: float | None = HISTORY_MB,
    listener: Listener | None = None,
) -> Session:
    """Open a model and set it up. The session is paused at step 0.

    The options are those of the command line. With no seed, one is chosen at random. Unless a
    listener takes the events, the model's output is printed and warnings go to standard error.
    """
    launch = Launch(
        model=os.fspath(model),
        seed=choose_seed(seed),
        settings=dict(settings or {}),
        engine=engine,
        netlogo_home=None if netlogo_home is None else Path(netlogo_home),
        setup=setup,
        go=go,
        classic=classic,
        parallel=parallel,
        reseed=reseed,
        netlogo_version=netlogo_version,
    )
    session = load(interactive(launch, history_mb), [listener or print_events])
    with _closed_on_error(session):
        for condition in texts(assertions):
            session.require(condition)
        session.reset()
    return session


def replay(
    file: str | os.PathLike[str],
    *,
    model: str | os.PathLike[str] | None = None,
    engine: Literal["auto", "netlogo", "builtin"] = "auto",
    netlogo_home: str | os.PathLike[str] | None = None,
    allow_repeated_effects: bool = False,
    listener: Listener | None = None,
) -> Session:
    """Open a replay file where it was saved. A recorded failure is in the session's `last_stop`."""
    home = None if netlogo_home is None else Path(netlogo_home)
    named = None if model is None else os.fspath(model)
    session, recording = load_recorded(Path(file), named, engine, home, [listener or print_events])
    if allow_repeated_effects:
        session.allow_repeated_effects()
    with _closed_on_error(session):
        try:
            session.replay(recording)
        except RunFailed as failed:
            if failed.stop.reason == "diverged":
                raise
    return session


def load_recorded(
    file: Path, model: str | None, engine: str, home: Path | None, listeners: Sequence[Listener]
) -> tuple[Session, Recording]:
    """A session for a replay file's model, on a NetLogo that gives the same run."""
    recording = replay_file.read(file)
    major = recording.versions.get("netlogo", "").partition(".")[0] or None
    launch = replace(recording.launch(model), engine=engine, netlogo_home=home)
    try:
        session = load(interactive(replace(launch, netlogo_version=major)), listeners)
    except BadInput as error:
        needs = f"{launch.model}" + (f" on NetLogo {major}" if major else "")
        raise BadInput(f"{file} is a run of {needs}. {error}") from None
    session.protected.add(file.absolute())
    for name in session.read(recording.changed_files).result():
        for listener in listeners:
            listener(Notice(f"{name} has changed since this run was recorded."))
    return session, recording


def interactive(launch: Launch, history_mb: float | None = HISTORY_MB) -> Launch:
    """Able to stop inside a step, and unless `history_mb` is None, to go back."""
    if history_mb is not None and not 0 <= history_mb < 2**40:
        raise BadInput(f"The memory for history must be from 0 MB up, not {history_mb:g}.")
    budget = None if history_mb is None else int(history_mb * 2**20)
    return replace(launch, probes=True, notes_files=True, history_budget=budget)


@contextmanager
def _closed_on_error(session: Session) -> Iterator[None]:
    try:
        yield
    except RunFailed:
        raise  # It carries the session, so that the world can be inspected.
    except BaseException:
        session.close()
        raise


def load(launch: Launch, listeners: Sequence[Listener] = ()) -> Session:
    """A session that is not set up yet."""
    return Session(launch, lambda console: load_target(launch, console), listeners)


def choose_seed(seed: int | None) -> int:
    if seed is None:
        return SystemRandom().randrange(2**31)
    if not isinstance(seed, Integral):
        raise BadInput(f"The seed must be a whole number, not {seed!r}.")
    return int(seed)


def print_events(event: Event) -> None:
    if isinstance(event, Output):
        sys.stdout.write(event.text)
    elif isinstance(event, Notice):
        print(f"nldebug: {event.text}", file=sys.stderr)


def load_target(launch: Launch, io: TargetIO) -> Target:
    """A bare target, for a caller that drives it on its own thread."""
    return formalism_of(launch.model).open(launch, io)


def formalism_of(model: str) -> Formalism:
    name = model.lower()
    if name.endswith(NETLOGO_SUFFIXES):
        return NetLogoFormalism()
    if any(each.endswith((".py", ".esiml")) for each in (name, name.rpartition(":")[0])):
        return DevsFormalism()
    raise BadInput(f"{model} is not a model: its name must end in .nlogo, .nlogox, .esiml or .py.")

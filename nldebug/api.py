"""Opening a model: the one place that knows which target a file needs."""

import os
import sys
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from random import SystemRandom
from typing import Any, Literal

from nldebug.debugger.events import Event, Notice, Output
from nldebug.debugger.owner import Listener
from nldebug.debugger.session import RunFailed, Session
from nldebug.debugger.target import Console, Launch, Target
from nldebug.errors import BadInput
from nldebug.netlogo.files import SUFFIXES as NETLOGO_SUFFIXES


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
    assertions: Sequence[str] = (),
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
        netlogo_version=netlogo_version,
    )
    session = load(launch, [listener or print_events])
    try:
        for condition in assertions:
            session.require(condition)
        session.reset()
    except RunFailed:
        raise  # It carries the session, so that the world can be inspected.
    except BaseException:
        session.close()
        raise
    return session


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


def load_target(launch: Launch, console: Console) -> Target:
    """A bare target, for a caller that drives it on its own thread."""
    name = launch.model.lower()
    if name.endswith(NETLOGO_SUFFIXES):
        from nldebug.netlogo.target import NetLogoTarget

        return NetLogoTarget(launch, console)
    if name.endswith(".py") or name.rpartition(":")[0].endswith(".py"):
        from nldebug.devs.target import DevsTarget

        return DevsTarget(launch, console)
    raise BadInput(f"{launch.model} is not a model: its name must end in .nlogo, .nlogox or .py.")

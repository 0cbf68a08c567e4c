"""Opening a model or a replay file, with its views. It may take seconds."""

from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nldebug import api
from nldebug.debugger.display import HasDrawing
from nldebug.debugger.history.replay_file import Recording
from nldebug.debugger.session import Session
from nldebug.debugger.target import Launch
from nldebug.errors import NldebugError
from nldebug.ui.bus import Refused
from nldebug.ui.pane import Pane
from nldebug.ui.view import find_views

REPLAY_SUFFIXES = (".nlreplay", ".json")


@dataclass(frozen=True)
class Loaded:
    """A session that is not set up yet, with the recording and views that go with it."""

    session: Session
    events: deque[Any]
    """What the session's listener appends to."""
    recording: Recording | None
    views: tuple[type[Pane], ...] = ()


def is_replay(name: str) -> bool:
    return name.lower().endswith(REPLAY_SUFFIXES)


def load(launch: Launch, view: Path | None, history_mb: float) -> Loaded:
    events: deque[Any] = deque()
    recording = None
    if is_replay(launch.model):
        session, recording = api.load_recorded(
            Path(launch.model), None, launch.engine, launch.netlogo_home, [events.append]
        )
    else:
        session = api.load(api.interactive(launch, history_mb), [events.append])
    if session.can(HasDrawing):
        session.read(lambda target: target.keep_drawing()).result()
    loaded = Loaded(session, events, recording)
    try:
        return replace(loaded, views=tuple(find_views(session.launch.model, view)))
    except NldebugError as error:
        events.append(Refused(str(error)))
        return loaded

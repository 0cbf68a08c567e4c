"""What the pytest plugin does once a test opens a model."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from nldebug import api
from nldebug.debugger import describe
from nldebug.debugger.session import RunFailed, Session


class Models:
    """The sessions of one test. Calling it is `nldebug.open`, with the test's seed."""

    def __init__(self, seed: int, folder: str, defaults: Mapping[str, Any]) -> None:
        self._seed = seed
        self._folder = folder
        self._defaults = defaults
        self.sessions: list[Session] = []

    def __call__(self, model: str | os.PathLike[str], **options: Any) -> Session:
        """A relative path starts at the test's own folder."""
        path = os.path.join(self._folder, model)  # noqa: PTH118  (`file.py:Name` is no path)
        is_below = path.startswith(os.getcwd() + os.sep)  # noqa: PTH109
        options = {"seed": self._seed, **self._defaults, **options}
        try:
            session = api.open(os.path.relpath(path) if is_below else path, **options)
        except RunFailed as failed:
            self.sessions.append(failed.session)
            raise
        self.sessions.append(session)
        return session

    def describe(self) -> Iterator[str]:
        """Where each session stands, and how to get there again."""
        for session in self.sessions:
            stop = session.last_stop
            place = describe.moment(session.step, session.time)
            about = session.about.description
            yield f"{session.launch.model} on {about}: seed {session.seed}, {place}"
            yield f"Repeat it with: {session.repeat_command(stop)}"
            # After a failure of the test's own, the state that it looked at is the one to open.
            there = stop if stop.failure else replace(stop, step=stop.step + 1)
            yield f"Debug it with:  {session.repeat_command(there, 'debug')}"

    def close(self) -> None:
        with ExitStack() as stack:  # One that fails to close must not leave the others open.
            for session in self.sessions:
                stack.callback(session.close)

import pytest

import nldebug
from tests.modelling import write_model


@pytest.fixture
def builtin(tmp_path):
    """Opens some code, with or without setup and go, on the built-in engine."""
    sessions = []

    def open_(code="", *widgets, suffix=".nlogo", **options):
        path = write_model(tmp_path / f"model{suffix}", code, *widgets)
        options = {"seed": 1, "engine": "builtin", "setup": "reset-ticks", "go": "tick"} | options
        sessions.append(nldebug.open(path, **options))
        return sessions[-1]

    yield open_
    for session in sessions:
        session.close()

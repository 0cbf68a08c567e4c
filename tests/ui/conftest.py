import shutil

import pytest


@pytest.fixture(scope="session")
def screen():
    """Each test process has a screen of its own, so no test sees another's mouse."""
    pytest.importorskip("tkinter", reason="this Python has no Tk")
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        pytest.skip(f"the window's tests need {' and '.join(missing)}")
    from tests.ui.window_driver import start_screen

    return start_screen()


@pytest.fixture
def desk(screen, monkeypatch):
    """Opens the window on a model, and waits until it is set up."""
    from tests.ui.window_driver import WindowDriver

    monkeypatch.setenv("DISPLAY", screen)
    desks = []

    def open_(*arguments, **options):
        desks.append(WindowDriver(*arguments, **options))
        return desks[-1]

    yield open_
    while desks:
        desks.pop().close()


@pytest.fixture
def on_engine(engine, version):
    return {"engine": engine, "netlogo_version": version if engine == "netlogo" else None}

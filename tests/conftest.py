import io
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest

import nldebug
from nldebug.cli import main
from nldebug.netlogo.jvm.installations import choose
from tests.modelling import write_model

ROOT = Path(__file__).parents[1]


def pytest_addoption(parser):
    parser.addoption(
        "--netlogo",
        default="6",
        help="the NetLogo that this process runs: 6 with .nlogo files, 7 with .nlogox files",
    )


@pytest.fixture(scope="session", autouse=True)
def _own_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("settings")))
        patch.delenv("CI", raising=False)  # Failures would leave replay files behind.
        # Most tests are over before Java's optimising compiler would pay for itself.
        patch.setenv("NLDEBUG_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
        yield


@pytest.fixture(scope="session")
def version(request):
    return request.config.getoption("--netlogo")


@pytest.fixture(scope="session")
def suffix(version):
    return ".nlogox" if version.startswith("7") else ".nlogo"


@pytest.fixture(scope="session")
def real_netlogo(version):
    try:
        return choose(None, version.startswith("7"), version)
    except nldebug.BadInput:
        pytest.skip(f"real NetLogo {version} is not installed")


@pytest.fixture(params=["netlogo", "builtin"])
def engine(request):
    if request.param == "netlogo":
        request.getfixturevalue("real_netlogo")
    return request.param


@pytest.fixture
def model(tmp_path, suffix):
    """Writes a model in the format of the NetLogo under test."""

    def write(code, *widgets, name="model", **options):
        return write_model(tmp_path / f"{name}{suffix}", dedent(code).strip(), *widgets, **options)

    return write


@pytest.fixture
def line_of():
    """The line of a file on which a text first stands."""
    return lambda path, text: path.read_text("utf-8").partition(text)[0].count("\n") + 1


@pytest.fixture
def events():
    return []


@pytest.fixture
def start(events):
    """Like `opened`, for models on the DEVS kernel, which have no choice of engine."""
    sessions = []

    def open_(path, **options):
        sessions.append(nldebug.open(path, **{"seed": 1, "listener": events.append} | options))
        return sessions[-1]

    yield open_
    for session in sessions:
        session.close()


@pytest.fixture
def opened(engine, version, events):
    sessions = []

    def open_(path, **options):
        options = {"seed": 1, "engine": engine, "listener": events.append} | options
        options["netlogo_version"] = version if options["engine"] == "netlogo" else None
        sessions.append(nldebug.open(path, **options))
        return sessions[-1]

    yield open_
    for session in sessions:
        session.close()


@dataclass
class Done:
    status: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs the command line in this process, which saves starting Java each time."""

    def run(*words, stdin=""):
        monkeypatch.setattr(sys, "argv", ["nldebug", *map(str, words)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(dedent(stdin)))
        with pytest.raises(SystemExit) as ended:
            main()
        return Done(ended.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def engine_options(engine, version):
    return ["--engine", engine, *(["--netlogo", version] if engine == "netlogo" else [])]


@pytest.fixture
def process():
    """Starts Python, or with `-m nldebug` the command line, in a process of its own."""
    started = []

    def start(*words, env=None):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        environment = os.environ | (env or {})
        words = [sys.executable, *map(str, words)]
        started.append(subprocess.Popen(words, text=True, env=environment, **pipes))
        return started[-1]

    yield start
    for child in started:
        with child:
            child.kill()

"""The pytest plugin, as a project that has installed nldebug meets it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from xml.etree import ElementTree

EXAMPLES = Path(__file__).parents[2] / "examples"


def pytest_in(folder, *words):
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-q", *map(str, words)]
    return subprocess.run(command, cwd=folder, text=True, capture_output=True, check=False)


def test_a_failure_shows_seed_step_and_command(walk, tmp_path, command, monkeypatch):
    tests = f"""
        import pytest

        @pytest.mark.seeds([3, 4])
        def test_own_assert(open_model, model_seed):
            model = open_model({walk.name!r}, settings={{"walkers": 2}})
            model.run(5)
            assert model.seed == model_seed == 3

        def test_invariant(open_model):
            open_model({walk.name!r}, assertions=["total < 20"]).run(100)
    """
    (tmp_path / "test_walk.py").write_text(dedent(tests))
    done = pytest_in(tmp_path, "--model-engine=builtin", "--junitxml=report.xml")
    assert "2 failed, 1 passed" in done.stdout
    assert "raise RunFailed" not in done.stdout
    assert f"nldebug{os.sep}debugger" not in done.stdout
    own, invariant = (
        each.text for each in ElementTree.parse(tmp_path / "report.xml").iter("failure")
    )
    assert "seed 4, step 5" in own
    assert "pytest 'test_walk.py::test_own_assert[seed4]' --model-engine=builtin" in own
    monkeypatch.chdir(tmp_path)
    debug = shlex.split(own.partition("Debug it with:")[2].splitlines()[0])
    assert command(*debug[1:], stdin="print list ticks walkers").out.endswith("[5 2]\n")
    repeat = shlex.split(invariant.rpartition("Repeat it with:")[2].splitlines()[0])
    assert "Assertion failed: total < 20" in command(*repeat[1:]).err


def test_it_loads_nothing_until_a_model_is_opened(tmp_path):
    tests = """
        import sys

        def test_seeds(model_seed):
            assert model_seed in (7, 8)
            assert "pytest_nldebug" in sys.modules
            assert "nldebug" not in sys.modules
    """
    (tmp_path / "test_nothing.py").write_text(dedent(tests))
    assert "2 passed" in pytest_in(tmp_path, "--model-seeds=7..8").stdout


def test_the_example_passes():
    done = pytest_in(EXAMPLES / "tested_model", "--model-engine=builtin", "--model-seeds=1")
    assert done.returncode == 0, done.stdout


def test_pytest_leaves_java_its_handler_of_faults(walk, real_netlogo, version, tmp_path):
    """Else pytest removes it as it ends, and then crashes as often as not."""
    tests = f"""
        import faulthandler

        def test_real(open_model):
            assert faulthandler.is_enabled()
            open_model({walk.name!r}).run(3)
            assert not faulthandler.is_enabled()
    """
    (tmp_path / "test_real.py").write_text(dedent(tests))
    done = pytest_in(tmp_path, "--model-engine=netlogo", f"--model-netlogo={version}")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout

"""`nldebug doctor`: what is installed, what would be used, and how to mend it."""

import json
import platform
import sys
from pathlib import Path
lazy import subprocess
lazy from importlib.metadata import version

import typer

from nldebug.cli import options
from nldebug.errors import BadInput
lazy from nldebug.netlogo.jvm import installations
lazy from nldebug.netlogo.jvm.installations import Installation

TRIAL_SECONDS = 120
_TRIAL_MODEL = Path(__file__).with_name("trial.nlogo")


def doctor(netlogo_home: options.NetLogoHome = None) -> None:
    """Say which NetLogo and Java were found, try them, and say how to mend what is missing."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("nldebug", "pynetlogo", "JPype1"))
    print(
        f"{packages}\nPython {platform.python_version()} on {sys.platform} {platform.machine()}\n"
    )
    named = installations.named_home(netlogo_home)
    if named:
        found = list(filter(None, [installations.installation_in(named)]))
    elif not (found := installations.find_installations()):
        folders = ", ".join(map(str, installations.search_folders()))
        print(f"No NetLogo was found in: {folders}\n{installations.HOW_TO_INSTALL}\n")
    failed = {each: problem for each in found if (problem := _examine(each))}
    is_refused = bool(named) and len(failed) == len(found)
    for suffix in (".nlogo", ".nlogox"):
        try:
            choice = installations.consider(netlogo_home, suffix == ".nlogox", None, failed)
            if named and not choice.installation:
                raise choice.refusal
        except BadInput as error:
            print(f"{suffix} files would be refused. {error}")
        else:
            print(f"{suffix} files would run on {choice.installation or 'the built-in engine'}.")
    raise typer.Exit(2 if is_refused else 0)


def _examine(installation: Installation) -> str | None:
    """Gives the problem, if there is one."""
    print(installation, flush=True)
    problem = installation.problem()
    if problem is None:
        for java in installation.unusable_javas():
            print(f"  Passed over: {java}")
        print(f"  {installation.usable_javas()[0]}", flush=True)
        problem = _run_trial_model(installation)
    print(f"  Problem: {problem}\n" if problem else "  It ran a trial model.\n")
    return problem


def _run_trial_model(installation: Installation) -> str | None:
    """In a process of its own, since each process can start only one Java."""
    command = [sys.executable, "-m", "nldebug", "run", str(_TRIAL_MODEL), "--steps", "1", "--json"]
    command += ["--netlogo-home", str(installation.home)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=TRIAL_SECONDS)
    except subprocess.TimeoutExpired:
        return f"It did not start within {TRIAL_SECONDS} s."
    if done.returncode == 0:
        return None
    try:
        refusal = str(json.loads(done.stdout)["error"])
        return refusal.removeprefix(f"{installation} cannot be used. ")
    except ValueError, KeyError:
        return f"It crashed. Set JAVA_HOME to a 64-bit Java 17.\n  {done.stderr.strip()[-400:]}"

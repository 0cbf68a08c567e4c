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
    broken = {each for each in found if not _examine(each)}
    healthy = True
    for suffix in (".nlogo", ".nlogox"):
        try:
            chosen = installations.choose(netlogo_home, suffix == ".nlogox")
            healthy &= chosen not in broken
            print(f"{suffix} files would run on {chosen}.")
        except BadInput as error:
            healthy &= not named or bool(set(found) - broken)
            instead = f"would be refused. {error}" if named else "would run on the built-in engine."
            print(f"{suffix} files {instead}")
    raise typer.Exit(0 if healthy else 2)


def _examine(installation: Installation) -> bool:
    print(installation, flush=True)
    problem = installation.problem()
    if problem is None:
        java = installation.usable_javas()[0]
        print(f"  Java {java.version or '(version not stated)'} in {java.home}", flush=True)
        problem = _trial(installation)
    print(f"  Problem: {problem}\n" if problem else "  It ran a trial model.\n")
    return problem is None


def _trial(installation: Installation) -> str | None:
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
        return str(json.loads(done.stdout)["error"])
    except ValueError, KeyError:
        return f"It crashed. Set JAVA_HOME to a 64-bit Java 17.\n  {done.stderr.strip()[-400:]}"

"""Starting the command again with a fixed hash seed, before anything slow is imported."""

import os
import signal
import sys
lazy import subprocess
lazy import threading
lazy from pathlib import Path

lazy import psutil

from nldebug import hashing

_PARENT = "NLDEBUG_PARENT"
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_HEAD_BYTES = 4096
_CAN_EXEC = os.name == "posix"


def fix_hash_seed() -> None:
    """Return only in a process that has a fixed hash seed, or needs none."""
    if not hashing.is_fixed() and _may_open_devs(sys.argv[1:]):
        if _CAN_EXEC:
            _replace_process()
        sys.exit(_run_child())
    if _CAN_EXEC:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _SIGNALS)
    if parent := os.environ.pop(_PARENT, None):
        threading.Thread(target=_end_with, args=[int(parent)], daemon=True).start()


def _may_open_devs(words: list[str]) -> bool:
    match words:
        case ["gui" | "dap", *_]:
            return True  # They open any model later.
        case ["run" | "debug" | "experiment", *rest]:
            text = " ".join(rest).lower()
        case ["replay" | "compare", *rest]:
            text = " ".join([*rest, *map(_head, rest)]).lower()
        case _:
            return False
    return ".py" in text or ".esiml" in text or ".nlogo" not in text


def _head(word: str) -> str:
    """A replay file names its model near the start, and a mapping file is short."""
    if ".nlogo" in word.lower():
        return ""
    try:
        if not Path(word).is_file():  # A pipe could be read only once.
            return ""
        with Path(word).open("rb") as file:
            head = file.read(_HEAD_BYTES).decode("latin-1")
    except OSError:
        return ""
    return head if len(head) < _HEAD_BYTES or '"nldebug replay"' in head else ".py"


def _command() -> tuple[list[str], dict[str, str]]:
    """This process's command line and environment, with the hash seed."""
    words = [sys.executable, *sys.orig_argv[1:]]
    environment = dict(os.environ)
    if sys.flags.ignore_environment:
        # pipx starts Python with -E, which would ignore the hash seed too.
        environment = {k: v for k, v in environment.items() if not k.startswith("PYTHON")}
        options = range(1, len(words) - len(sys.argv) + 1)
        for index in reversed(options):
            if words[index].startswith("-") and words[index][1:2] not in "XW-":
                words[index] = words[index].replace("E", "").replace("I", "sP")
            if words[index] == "-":
                del words[index]
    environment[hashing.VARIABLE] = hashing.seed()
    return words, environment


def _replace_process() -> None:
    # A signal waits for the new process's handlers, where it would show a traceback before them.
    signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    os.execve(sys.executable, *_command())


def _run_child() -> int:
    """Windows cannot replace a process. Its console sends Ctrl-C to the child too."""
    words, environment = _command()
    environment[_PARENT] = str(os.getpid())
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(words, env=environment)


def _end_with(parent: int) -> None:
    """Whoever kills the waiting parent means to end the command."""
    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)

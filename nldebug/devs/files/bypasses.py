"""Noticing that a model is about to reach the disk in a way that no hook redirects."""

import os
import sys
from functools import cache
from typing import Any

from nldebug.debugger.file_system import FileSystem
from nldebug.devs.files import hooks
from nldebug.devs.files.redirection import Redirection, models_path

_PROGRAMS = """os.system os.exec os.fork os.forkpty os.spawn os.posix_spawn os.startfile
subprocess.Popen _posixsubprocess.fork_exec _winapi.CreateProcess""".split()
_CHANGES = """os.remove os.rmdir os.mkdir os.rename os.link os.symlink os.chmod os.chown os.chflags
os.utime os.setxattr os.removexattr _winapi.CopyFile2""".split()
_REASONS = {
    **dict.fromkeys(_PROGRAMS, "runs another program"),
    **{event: f"changes files with {event}" for event in _CHANGES},
    "_thread.start_new_thread": "starts a thread",
    "_thread.start_joinable_thread": "starts a thread",
    "ctypes.dlopen": "loads a compiled library",
}
_EVENTS = frozenset([*_REASONS, "open", "os.chdir", "sqlite3.connect", "import"])
_COMPILED_WRITERS = frozenset(
    """h5py h5netcdf netCDF4 pyarrow tables duckdb polars cv2 osgeo fiona pyogrio rasterio geopandas
    lmdb torch igraph vtk soundfile dbm""".split()
)
"""Libraries that open files without Python."""


@cache
def listen() -> None:
    sys.addaudithook(_audit)


def check_import(files: FileSystem, module: str) -> None:
    if (library := module.partition(".")[0]) in _COMPILED_WRITERS:
        with hooks.using(None):
            files.bypass(f"uses {library}, which opens files by itself")


def check_event(files: FileSystem, event: str, arguments: tuple[Any, ...]) -> None:
    if event == "import":
        check_import(files, arguments[0])
        return
    with hooks.using(None):
        if reason := _reason(files, event, arguments):
            files.bypass(reason)


def _reason(files: FileSystem, event: str, arguments: tuple[Any, ...]) -> str | None:
    if event in _REASONS:
        return _REASONS[event]
    if event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        is_file = name and ":memory:" not in name and "mode=memory" not in name
        return f"opens the database {name}" if is_file else None
    if (path := models_path(arguments[0])) is None:
        return None
    if event == "os.chdir":
        return None if path.is_dir() else "changes to a folder that it has made"
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        is_code = path.suffix in (".py", ".pyc")  # Tracebacks and warnings read it.
        if is_code or files.for_reading(path) == path:
            return None
    return f"opens {path.name} without `open`"


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _EVENTS and (active := hooks.handlers.get()) and "audit" in active:
        # `open` with the model's own opener is judged by what that opener calls.
        is_opener = event == "open" and sys._getframe(1).f_code is Redirection.open_file.__code__
        if not (is_opener or hooks.is_importing()):
            active["audit"](event, arguments)

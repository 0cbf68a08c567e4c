"""Reading model files. Nothing here writes one."""

from dataclasses import replace
from pathlib import Path

from nldebug.debugger.file_system import DISK, FileSystem
from nldebug.errors import BadInput
from nldebug.inputs import read_text
from nldebug.netlogo.files.model import ModelFile, View
from nldebug.netlogo.language.limits import world_fault
lazy from nldebug.netlogo.files.nlogo import read_nlogo
lazy from nldebug.netlogo.files.nlogox import read_nlogox

SUFFIXES = (".nlogo", ".nlogo3d", ".nlogox", ".nlogox3d")


def read_model(path: Path, files: FileSystem = DISK) -> ModelFile:
    text = read_text(path, location=files.for_reading(path.absolute()))
    read = read_nlogox if path.suffix.lower().startswith(".nlogox") else read_nlogo
    model = replace(read(path.absolute(), text), files=files)
    if not any(isinstance(widget, View) for widget in model.widgets):
        raise BadInput(f"{path.name} is damaged: it has no view, which gives the world's size.")
    view = model.view
    if not (view.min_pxcor <= 0 <= view.max_pxcor and view.min_pycor <= 0 <= view.max_pycor):
        raise BadInput(f"{path.name} is damaged: its world does not include the point (0, 0).")
    if fault := world_fault((view.min_pxcor, view.max_pxcor, view.min_pycor, view.max_pycor)):
        raise BadInput(f"{path.name}: {fault}")
    model.code.check()
    return model

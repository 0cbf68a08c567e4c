"""Reading model files. Nothing here writes one."""

from pathlib import Path

from nldebug.errors import BadInput
from nldebug.netlogo.files.model import ModelFile, View
from nldebug.netlogo.files.source import read_text

SUFFIXES = (".nlogo", ".nlogo3d", ".nlogox", ".nlogox3d")


def read_model(path: Path) -> ModelFile:
    text = read_text(path)
    if path.suffix.lower().startswith(".nlogox"):
        from nldebug.netlogo.files.nlogox import read_nlogox as read
    else:
        from nldebug.netlogo.files.nlogo import read_nlogo as read
    model = read(path.absolute(), text)
    if not any(isinstance(widget, View) for widget in model.widgets):
        raise BadInput(f"{path.name} is damaged: it has no view, which gives the world's size.")
    return model

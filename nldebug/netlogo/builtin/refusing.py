"""What is refused before a run begins, although the parser could take it."""

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.primitives.lacking import PICTURES, no_pictures
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language.outline import Outline

_REDEFINED = ("hsb", "extract-hsb", "approximate-hsb")
"""NetLogo rewrites these words as it opens a model from before 5.2."""


def check_model(model: ModelFile) -> None:
    for lacking, needed in ("3D", model.is_3d), ("System Dynamics", model.has_system_dynamics):
        if needed:
            raise Unsupported(f"The built-in engine does not support {lacking} models.")
    if model.version < (5, 2):
        for word in model.code.words:
            if word.text in _REDEFINED:
                raise Unsupported(
                    f"{model.code.place(word.offset)}: The built-in engine does not support "
                    f"what {word.text} meant before NetLogo 5.2."
                )


def check_reach(outline: Outline, code: str) -> None:
    """Models tend to keep pictures behind a button, so only code that is to run is refused."""
    for body in outline.reach(code):
        for word in body.words:
            if word.text in PICTURES:
                place = f"{body.place(word)}: " if body.source else ""
                raise Unsupported(place + no_pictures(word.text))

"""What is refused before a run begins, although the parser could take it."""

from nldebug.errors import Unsupported
from nldebug.netlogo.builtin.primitives.lacking import PICTURES, no_pictures
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.outline import Outline

_REDEFINED_IN = {"hsb": (5, 2), "extract-hsb": (5, 2), "approximate-hsb": (5, 2), "range": (6, 0)}
"""NetLogo rewrites these words as it opens an older model."""


def check_model(model: ModelFile) -> None:
    for lacking, needed in ("3D", model.is_3d), ("System Dynamics", model.has_system_dynamics):
        if needed:
            raise Unsupported(f"The built-in engine does not support {lacking} models.")
    if model.version < max(_REDEFINED_IN.values()):
        for word in model.code.words:
            if model.version < (since := _REDEFINED_IN.get(word.text, ())):
                raise Unsupported(
                    f"{model.code.place(word.offset)}: The built-in engine does not support "
                    f"what {word.text} meant before NetLogo {'.'.join(map(str, since))}."
                )


def check_reach(outline: Outline, code: str) -> None:
    """Models tend to keep pictures behind a button, so only code that is to run is refused."""
    for body in outline.reach(code):
        for word in body.words:
            if word.text in PICTURES:
                place = f"{body.place(word)}: " if body.source else ""
                raise Unsupported(place + no_pictures(word.text))

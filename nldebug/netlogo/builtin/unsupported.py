"""What NetLogo can run and the built-in engine cannot. It is refused before a run begins."""

import re

from nldebug.errors import Unsupported
from nldebug.netlogo.files.model import ModelFile
from nldebug.netlogo.language.outline import Outline

_FEATURES = {
    r"(__)?hubnet-.*": "HubNet",
    r"(__)?system-dynamics-.*": "System Dynamics",
    r"movie-(cancel|close|grab-.*|set-frame-rate|start|status)|"
    r"histogram-from|random-or-random-float": "a primitive that NetLogo has dropped",
    r"(distance|face|set)xyz(-nowrap)?|(min|max|random)-p?zcor|"
    r"towards-pitch.*|link-pitch|patch-at-heading-pitch-and-distance"
    r"|dz|neighbors6|world-depth|zoom|(orbit|roll|tilt)-(up|down|left|right)|load-shapes-3d"
    r"|__o([xyz]cor|heading|pitch|roll)": "3D",
    r"matrix:(rank|cond|eigenvectors|(real|imaginary)-eigenvalues"
    r"|forecast-(compound|continuous)-growth)": "this part of the matrix extension",
    r"__(?!nldebug-).*": "this undocumented primitive",
}

PICTURES = (
    "export-view", "export-interface", "__export-drawing", "import-pcolors", "import-pcolors-rgb",
)  # fmt: skip


def no_pictures(word: str) -> str:
    return f"The built-in engine does not support pictures ({word})."


def missing_feature(word: str) -> str | None:
    """The feature that an unknown word belongs to, if NetLogo would know the word."""
    return next((name for words, name in _FEATURES.items() if re.fullmatch(words, word)), None)


_REDEFINED = ("hsb", "extract-hsb", "approximate-hsb")
"""NetLogo rewrites these words as it opens a model from before 5.2."""


def check_model(model: ModelFile) -> None:
    for feature, needed in ("3D", model.is_3d), ("System Dynamics", model.has_system_dynamics):
        if needed:
            raise Unsupported(f"The built-in engine does not support {feature} models.")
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

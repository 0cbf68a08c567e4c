"""The words of NetLogo that the built-in engine refuses when a model is opened."""

import re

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


def lacking(word: str) -> str | None:
    """The feature that an unknown word belongs to, if NetLogo would know the word."""
    return next((name for words, name in _FEATURES.items() if re.fullmatch(words, word)), None)

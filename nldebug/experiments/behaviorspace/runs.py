"""What is particular to NetLogo in an experiment's runs."""

from collections.abc import Mapping
from typing import Any

from nldebug.errors import BadInput
from nldebug.netlogo.files import SUFFIXES
from nldebug.netlogo.files.model import View
from nldebug.netlogo.language.text import written
from nldebug.netlogo.language.values import Agent, AgentSet, Opaque

BOUNDS = ("min-pxcor", "max-pxcor", "min-pycor", "max-pycor")
_SIZES = {"world-width": BOUNDS[:2], "world-height": BOUNDS[2:]}
DIMENSIONS = frozenset([*BOUNDS, *_SIZES])
_PLURALS = {"turtle": "turtles", "patch": "patches", "link": "links"}


def is_netlogo(model: str) -> bool:
    return model.lower().endswith(SUFFIXES)


def bounds(view: View, settings: Mapping[str, Any]) -> list[int]:
    """The world's edges, once the settings that are its dimensions have been applied."""
    saved = view.min_pxcor, view.max_pxcor, view.min_pycor, view.max_pycor
    edges = dict(zip(BOUNDS, saved, strict=True))
    for given, value in settings.items():
        if (name := given.lower()) not in DIMENSIONS:
            continue
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise BadInput(f"{name} takes a number, not {value}.")
        size = int(value)
        if name in edges:
            edges[name] = size
            continue
        low, high = _SIZES[name]
        if size >= 1 and edges[low] == -edges[high] and size % 2:
            edges[low], edges[high] = -(size // 2), size // 2
        elif size >= 1 and edges[low] == 0 != edges[high]:
            edges[high] = size - 1
        elif size >= 1 and edges[high] == 0 != edges[low]:
            edges[low] = 1 - size
        else:
            raise BadInput(
                f"{name} cannot be {size}: the origin must be at an edge, or in the middle of an "
                f"odd number of patches. Vary {low} and {high} instead."
            )
    return list(edges.values())


def exported(value: Any) -> Any:
    """A value that JSON can hold, with agents written as BehaviorSpace writes them."""
    match value:
        case list():
            return [exported(item) for item in value]
        case Agent():
            return f"{{{value}}}"
        case AgentSet(name=str(name)):
            return f"{{all-{name}}}" if name == _PLURALS[value.kind] else f"{{breed {name}}}"
        case AgentSet():
            return f"{{{' '.join([_PLURALS[value.kind], *map(_member, value)])}}}"
        case dict() | Opaque():
            return written(value)
    return value


def _member(agent: Agent) -> str:
    key = " ".join(map(str, agent.key))
    if agent.kind == "link":
        return f"[{key} {{{'all-links' if agent.breed == 'link' else f'breed {agent.breed}'}}}]"
    return key if agent.kind == "turtle" else f"[{key}]"

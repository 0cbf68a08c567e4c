"""The functions of a model that Python runs with no call in the source."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from nldebug.devs.effects.caches import is_cached
from nldebug.devs.history.hidden_state import HiddenState

_FOR_ANY_ATTRIBUTE = ("__getattr__", "__getattribute__", "__get__")
_NEVER_IMPLICIT = ("__init_subclass__", "__post_init__", "__annotate__", "__annotate_func__")


class ImplicitFunctions:
    """The operators and properties of the model's classes."""

    def __init__(self, classes: Iterable[type], hidden_state: HiddenState) -> None:
        self.for_any_attribute: list[Any] = []
        self.operators: list[Any] = []
        """All other special methods, such as `__len__` and `__repr__`."""
        self.by_attribute: dict[str, list[Any]] = {}
        """The accessors of properties, or a property itself if it has a cache."""
        for kind in classes:
            for name, member in vars(kind).items():
                if isinstance(member, property):
                    getter = member if is_cached(member.fget) else member.fget
                    accessors = filter(None, (getter, member.fset, member.fdel))
                    self.by_attribute.setdefault(name, []).extend(accessors)
                elif isinstance(member, cached_property):
                    self.by_attribute.setdefault(name, []).append(member)
                elif _is_special(kind, name) and _is_written_by_modeller(member, hidden_state):
                    group = self.for_any_attribute if name in _FOR_ANY_ATTRIBUTE else self.operators
                    group.append(getattr(member, "__func__", member))


def _is_special(kind: Any, name: str) -> bool:
    if name == "__init__":  # Copying an object calls it only through a recipe of the class's own.
        return kind.__reduce__ is not object.__reduce__
    return name.startswith("__") and name.endswith("__") and name not in _NEVER_IMPLICIT


def _is_written_by_modeller(member: Any, hidden_state: HiddenState) -> bool:
    """Those that a dataclass generates only read its fields."""
    if not callable(member):
        return False
    return hidden_state.is_modellers(member) or hidden_state.is_modellers(
        getattr(member, "__wrapped__", 0)
    )

"""A misspelt method is no error in Python: the model just inherits one that does nothing."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from inspect import isfunction
from types import ModuleType

from nldebug.devs.kernel.model import AtomicDEVS, BaseDEVS

_METHODS = (
    "timeAdvance outputFnc intTransition extTransition confTransition modelTransition".split()
)


def misspellings(modules: Iterable[ModuleType]) -> Iterator[str]:
    kinds = {
        kind: None
        for module in modules
        for kind in vars(module).values()
        if isinstance(kind, type) and issubclass(kind, BaseDEVS)
    }
    for kind in kinds:
        for name, member in vars(kind).items():
            if not isfunction(member) or name in _METHODS or name[0] == "_":
                continue
            for meant in get_close_matches(name, _METHODS, 1, 0.85):
                if getattr(kind, meant, None) is getattr(AtomicDEVS, meant):
                    yield f"{kind.__name__} has {name}, but no {meant}. Is it misspelt?"
